"""Every file under a user's folder, through links, with what could not be looked at."""

import os
from collections import defaultdict, deque
from collections.abc import Iterable
from pathlib import Path

from siann.errors import Problem, note, some_of

# What file managers leave behind. macOS puts a "._" twin beside each file on foreign disks.
LITTER = ("._", ".DS_Store", "Thumbs.db", "desktop.ini")


def list_files(folder: Path) -> tuple[list[Path], list[Problem]]:
    """The files in order, and the links and folders that cannot be read. What is hidden, or seen twice, is noted."""
    files, hidden, problems = [], [], []
    seen = {parent: parent for parent in folder.resolve().parents}
    waiting = deque([folder])
    while waiting:
        current = waiting.popleft()
        if (first := seen.setdefault(current.resolve(), current)) is not current:
            note(current, f"is not followed, as it links back to {first}")
            continue
        try:
            with os.scandir(current) as listing:
                entries = sorted(listing, key=lambda entry: entry.name)
        except OSError as error:
            problems.append(Problem(str(current), f"cannot be listed ({error.strerror}); make it readable"))
            continue
        for entry in (entry for entry in entries if not entry.name.startswith(LITTER)):
            path = current / entry.name
            try:
                if entry.name.startswith("."):
                    hidden.append(str(path.relative_to(folder)))
                elif entry.is_dir():
                    # Links wait until last, so that a folder is read under its own name.
                    (waiting.append if entry.is_symlink() else waiting.appendleft)(path)
                else:
                    entry.stat()
                    files.append(path)
            except OSError as error:
                remedy = "mend or remove the link" if entry.is_symlink() else "make its folder readable"
                problems.append(Problem(str(path), f"cannot be read ({error.strerror}); {remedy}"))
    if hidden:
        note(folder, f"hidden, so not used: {some_of(sorted(hidden))}")
    return sorted(files), sorted(problems)


def note_unused(folder: Path, paths: Iterable[Path], reason: str) -> None:
    """By ending, so that a thousand files of one kind do not bury one of another."""
    by_ending = defaultdict(list)
    for path in paths:
        by_ending[path.suffix.lower()].append(str(path.relative_to(folder)))
    for names in by_ending.values():
        note(folder, f"{reason}, so not used: {some_of(names)}")
