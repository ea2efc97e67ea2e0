"""Where Kaldi's recipes keep what belongs to a model."""

import os
from pathlib import Path

from siann.errors import SiannError
from siann.kaldi.options import read_options

# As from exp/chain/tdnn1a to the recipe's folder, with one to spare.
MOST_LEVELS_UP = 4


def surroundings(source: Path) -> list[Path]:
    """The directory and those above it, nearest first: as it was named, and then without links."""
    places = (Path(os.path.normpath(source.absolute())), source.resolve())
    return list(dict.fromkeys(top for place in places for top in (place, *place.parents[:MOST_LEVELS_UP])))


def online_options(source: Path) -> dict[str, str] | None:
    """Those of an online decoding directory."""
    path = source / "conf/online.conf"
    return read_options(path) if path.is_file() else None


def named_file(source: Path, path: str) -> Path:
    """An online directory's own file. Its options name it by the path that it had where the directory was made."""
    parts = Path(path).parts
    for tail in (parts[-2:], parts[-1:]):
        if ".." not in tail and (found := source.joinpath(*tail)).is_file():
            return found
    raise SiannError(f"{source}: its conf/ names {path}, but it holds no such file; copy the whole directory")
