"""Kaldi's option files, such as mfcc.conf and splice_opts."""

from pathlib import Path

from siann.errors import SiannError
from siann.files import read_lines


def read_options(path: Path) -> dict[str, str]:
    """The options that the file sets; none if it does not exist, as in Kaldi's exp directories."""
    options = {}
    for where, line in read_lines(path) if path.exists() else ():
        for setting in line.partition("#")[0].split():
            if not setting.startswith("--"):
                raise SiannError(f"{where}: write each option as --name=value")
            name, _, value = setting[2:].partition("=")
            options[name.replace("_", "-").lower()] = value or "true"
    return options
