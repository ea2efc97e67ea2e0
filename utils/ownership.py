#!/usr/bin/env python3
"""Which files of a folder are ours to replace: those that we wrote, and that still hold what we wrote.

As a program, it guards a step that is called alone: `ownership.py clear|note FOLDER`, with the names of the step's
results on standard input. JOB in a name stands for any job number. `ownership.py list FOLDER` prints the names of those
that are ours.
"""

import fcntl
import hashlib
import itertools
import json
import os
import re
import shutil
import sys
from collections.abc import Collection, Iterable
from contextlib import suppress
from pathlib import Path
from typing import Any, NamedTuple

LEDGER = ".siann-files.json"
FILES_SHOWN = 10


class Entry(NamedTuple):
    owner: str
    digest: str


def exists(path: Path) -> bool:
    return os.path.lexists(path)


def digest(path: Path) -> str:
    if path.is_symlink():
        return f"link to {path.readlink()}"
    if not path.is_file():
        return "not a file"
    content = hashlib.sha1()
    with path.open("rb") as file:
        while block := file.read(1 << 20):
            content.update(block)
    return content.hexdigest()


def save_json(path: Path, value: Any) -> None:
    scratch = path.with_name(f".{os.getpid()}.{path.name}")
    scratch.write_text(json.dumps(value))
    scratch.replace(path)


def move(source: Path, target: Path) -> None:
    """The target is never seen half written, even on another disk."""
    target.parent.mkdir(parents=True, exist_ok=True)
    try:
        source.replace(target)
    except OSError:
        Path(shutil.move(source, target.with_name(f".{os.getpid()}.{target.name}"))).replace(target)


def listing(paths: Iterable[Path]) -> str:
    names = sorted(map(str, set(paths)))
    more = [f"and {len(names) - FILES_SHOWN} more"] if len(names) > FILES_SHOWN else []
    return "".join(f"\n  {line}" for line in names[:FILES_SHOWN] + more)


def set_aside(paths: Collection[Path], folder: Path) -> None:
    """For files that are in the way, when nothing says whose they are."""
    if paths:
        attic = next(path for n in itertools.count(1) if not exists(path := folder / "set_aside" / str(n)))
        for path in paths:
            move(path, attic / path.relative_to(folder))
        print(f"  earlier files that you may have edited ({len(paths)}) are now in {attic}", file=sys.stderr)


class Ledger:
    """Each folder holds its own list, so that it can be copied, renamed or deleted without the others."""

    def __init__(self, *folders: Path) -> None:
        self.folders = folders
        self.entries: dict[Path, Entry] = {}
        for folder in folders:
            try:
                listed = json.loads((folder / LEDGER).read_text()) if (folder / LEDGER).exists() else {}
                self.entries |= {folder / name: Entry(*entry) for name, entry in listed.items()}
            except (ValueError, TypeError, AttributeError):
                sys.exit(f"{folder / LEDGER}: is damaged; restore it, or write to another folder")

    def files_of(self, owners: Collection[str]) -> set[Path]:
        return {path for path, entry in self.entries.items() if entry.owner in owners}

    def edited(self, paths: Iterable[Path]) -> set[Path]:
        return {p for p in paths if p in self.entries and exists(p) and digest(p) != self.entries[p].digest}

    def unknown(self, paths: Iterable[Path]) -> set[Path]:
        return {path for path in paths if path not in self.entries and exists(path)}

    def remove(self, paths: Iterable[Path]) -> None:
        """The caller has made sure that none is edited. Folders go with the last of their files."""
        emptied = set()
        for path in self.entries.keys() & paths:
            path.unlink(missing_ok=True)
            del self.entries[path]
            emptied.add(path.parent)
        for folder in emptied:
            while (
                folder not in self.folders and folder.is_dir() and not folder.is_symlink() and not any(folder.iterdir())
            ):
                folder.rmdir()
                folder = folder.parent

    def save(self) -> None:
        for folder in self.folders:
            depth = len(folder.parts)
            inside = {"/".join(p.parts[depth:]): e for p, e in self.entries.items() if p.parts[:depth] == folder.parts}
            save_json(folder / LEDGER, inside)


def guard_step(action: str, folder: Path, names: Collection[str]) -> None:
    found = {
        path
        for subfolder in {Path(name).parent for name in names}
        for path in (folder / subfolder).glob("*")
        if {(name := str(subfolder / path.name)), re.sub(r"\d+(?=(\.[a-z]+)?$)", "JOB", name)}.intersection(names)
    }
    ledger = Ledger(folder)
    if action == "note":
        ledger.entries |= {path: Entry("step", digest(path)) for path in found}
    elif edited := ledger.edited(found):
        sys.exit(f"This step would replace files that you edited; move them, or name another folder:{listing(edited)}")
    else:
        set_aside(ledger.unknown(found), folder)
        ledger.remove(found)
    ledger.save()


def main(action: str, folder: Path) -> None:
    if action == "list":
        ledger = Ledger(folder)
        for path in ledger.entries.keys() - ledger.edited(ledger.entries):
            print(path.relative_to(folder))
        return
    # Steps that run side by side may share a folder, as data sets share mfcc/. Some file systems lock no folders.
    with suppress(OSError):
        fcntl.flock(os.open(folder, os.O_RDONLY), fcntl.LOCK_EX)
    guard_step(action, folder, {name for name in sys.stdin.read().split("\n") if name})


if __name__ == "__main__":
    try:
        main(sys.argv[1], Path(sys.argv[2]))
    except OSError as error:
        sys.exit(f"{error.filename or sys.argv[2]}: {error.strerror}")
