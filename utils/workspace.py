"""A stage's private copy of the recipe's folder, made of links. Every real file in it is one that the stage wrote."""

import os
import re
import shutil
import tempfile
from collections.abc import Collection, Iterable, Iterator
from pathlib import Path

from jobs import RECIPE_LINK
from records import Stage, is_per_recording

RUNNING = ".running"


def _base(folder: Path, name: str) -> Path:
    """Beside data/ and exp/, unless the results belong on another disk."""
    is_here = folder.stat().st_dev == Path().stat().st_dev
    return (Path(RUNNING, name) if is_here else folder / RUNNING).absolute()


def create(stage: Stage, earlier_files: Collection[Path]) -> Path:
    """Paths are the same inside as outside, so those that a stage writes into its files stay right."""
    recipe, base = Path.cwd(), _base(stage.exp, stage.exp.name)
    base.mkdir(parents=True, exist_ok=True)
    # A new name each time, as a killed run's cluster jobs may still be writing to the last one.
    workspace = Path(tempfile.mkdtemp(prefix=f"stage{stage.number}.", dir=base))
    workspace.chmod(base.stat().st_mode)
    for folder in (stage.data, stage.exp):
        (workspace / folder).parent.mkdir()
        storage = _base(folder, stage.exp.name) / workspace.name / folder
        storage.mkdir(parents=True)
        if storage != workspace / folder:
            (workspace / folder).symlink_to(storage)
    private = {Path(RUNNING), stage.data, stage.exp, stage.data.parent, stage.exp.parent}
    others = {path for folder in (Path(), stage.data.parent, stage.exp.parent) for path in folder.iterdir()}
    earlier = _fewest_links(earlier_files)
    for path in (others - private) | earlier:
        if earlier.isdisjoint(path.parents):
            (workspace / path).parent.mkdir(parents=True, exist_ok=True)
            (workspace / path).symlink_to(recipe / path)
    (workspace / RECIPE_LINK).symlink_to(recipe)
    return workspace


def _fewest_links(files: Collection[Path]) -> set[Path]:
    """One link will do for a folder that holds only a stage's audio or TextGrids, since no later stage adds to it."""
    recordings = set(filter(is_per_recording, files))
    folders = {path.parent for path in recordings}
    whole = {folder for folder in folders if folder.is_dir() and recordings.issuperset(folder.iterdir())}
    return whole | {path for path in files if path.parent not in whole}


def written_files(stage: Stage, workspace: Path) -> Iterator[Path]:
    """Without the splits of data directories, which every step makes afresh."""
    recipe = Path.cwd()
    for top in (stage.data, stage.exp):
        for folder, children, names in os.walk(workspace / top):
            children[:] = (child for child in children if not re.fullmatch(r"split\d+", child))
            for path in (Path(folder, name) for name in names + children):
                name = path.relative_to(workspace)
                if path.readlink() != recipe / name if path.is_symlink() else path.is_file():
                    yield name


def correct_paths(workspace: Path, files: Iterable[Path]) -> None:
    """A list of audio may name it in full, and so by way of the workspace."""
    for path in (workspace / file for file in files if file.name == "wav.scp"):
        path.write_bytes(path.read_bytes().replace(bytes(workspace.resolve()) + b"/", b""))


def unlink_logs(stage: Stage) -> None:
    for folder, children, names in os.walk(stage.exp, topdown=False):
        if Path(folder).name == "log":
            links = [path for name in names if (path := Path(folder, name)).is_symlink()]
            live = [link for link in links if RUNNING in link.readlink().parts]
            for link in live:
                link.unlink()
            if live and len(live) == len(names + children):
                Path(folder).rmdir()


def discard_all(stage: Stage) -> None:
    unlink_logs(stage)
    for folder in (stage.data, stage.exp):
        shutil.rmtree(_base(folder, stage.exp.name), ignore_errors=True)
