"""Kaldi's option files, such as mfcc.conf and splice_opts."""

from pathlib import Path

from siann.errors import SiannError
from siann.files import read_lines
from siann.kaldi.programs import KaldiError, run_kaldi


def read_options(path: Path) -> dict[str, str]:
    """The options that the file sets; none if it does not exist, as in Kaldi's exp directories."""
    options = {}
    for where, line in read_lines(path) if path.exists() else ():
        for setting in line.partition("#")[0].split():
            if not setting.startswith("--"):
                raise SiannError(f"{where}: write each option as --name=value")
            name, _, value = setting[2:].partition("=")
            options[name.replace("_", "-").lower()] = value.strip("\"'") or "true"
    return options


def checked_options(program: str, path: Path) -> list[str]:
    """The file's options, as a feature program accepts them. Kaldi's own reader stumbles on what editors add."""
    if not path.is_file():
        raise SiannError(f"{path}: no such file; give a file of options for {program}")
    options = [f"--{name}={value}" for name, value in read_options(path).items()]
    try:
        # With no audio the program always fails, but it says ERROR only if the options are wrong.
        run_kaldi(program, *options, "ark:/dev/null", "ark:/dev/null")
    except KaldiError as error:
        if error.reason:
            raise SiannError(f"{path}: {program} refuses it: {error.reason}; correct that option") from None
    return options
