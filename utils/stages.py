#!/usr/bin/env python3
"""Begins and ends a recipe's stages for utils/stages.sh. A stage works in private, and is then published."""

from __future__ import annotations

import argparse
import fcntl
import itertools
import json
import re
import sys
from collections.abc import Collection
from pathlib import Path

import option_memory
import records
import workspace
from ownership import Entry, Ledger, digest, exists, listing, move, set_aside
from records import Record, Stage

OWNER_MARK = ".siann"
# Of the files that a record of format 1 lists, those that would mislead if they stayed beside newer results.
OLD_RESULTS = re.compile(
    r"\d+\.wav|(ali|lat|trans|feats)\.\d+.*|nbest_.*|final\..*|segments|.*\.(onnx|npz)|\w+_results\.json"
    r"|RESULTS\.md|report\.html|comparisons\.md|hits\.tsv|pronunciations\.txt"
)


class Replacement:
    """What gives way to a stage's new results: its old ones, and the reports that rested on them."""

    def __init__(self, stage: Stage) -> None:
        self.stage, self.ledger, every = stage, Ledger(stage.data, stage.exp), records.load_all(stage)
        self.outdated = [r for r in every if r.key == stage.key or (r.is_report and r.number > stage.number)]
        owned = self.ledger.files_of({stage.key, *(record.key for record in self.outdated)})
        sources = [Path(path).resolve() for path in stage.reads if path]
        sources = [path for path in sources if any(path.is_relative_to(top.resolve()) for top in self.ledger.folders)]
        dated = {path for record in self.outdated for path in record.dates}
        # An option may name a result as the stage's input, and then that stays.
        self.kept = {p for p in owned | dated if any(p.resolve().is_relative_to(source) for source in sources)}
        self.owned, self.dated = owned - self.kept, self.ledger.unknown(dated - self.kept)
        self._redated = self.ledger.unknown(_redated(every))

    def obstacles(self, new: Collection[Path]) -> set[Path]:
        """The user's files that would be lost."""
        old_edits = {p for p in self._redated if p in new or (p in self.dated and p.parent not in self.ledger.folders)}
        added = {path for path in self.ledger.unknown(new) if not self._is_from_format_1(path)}
        folders = {folder for parent in {path.parent for path in new} for folder in (parent, *parent.parents)}
        not_folders = {folder for folder in folders if exists(folder) and not folder.is_dir()} - self.owned
        return self.ledger.edited({*self.owned, *new}) | old_edits | added | not_folders

    def _is_from_format_1(self, path: Path) -> bool:
        """Whether the folder was begun without a ledger, and so holds results that no list names, such as logs."""
        return not Path(*path.parts[:2], OWNER_MARK).stat().st_size and (path.is_symlink() or not path.is_dir())

    def publish(self, source: Path, new: Collection[Path], inputs: dict[str, str] | None) -> None:
        """In an order that leaves the ledger true, and the stage unfinished, wherever the run is killed."""
        entries = {path: Entry(self.stage.key, digest(source / path)) for path in new}
        if obstacles := self.obstacles(entries):
            sys.exit(
                f"Stage {self.stage.number} changed nothing, as its results would replace files that you added or "
                f"edited. Move them, and run with --stage {self.stage.number}:{listing(obstacles)}"
            )
        for record in self.outdated:
            self.stage.record_path(record.key).unlink()
        unproven = {path for path in self.ledger.unknown(new) if digest(path) != entries[path].digest}
        unproven |= {path for path in self.dated - entries.keys() if OLD_RESULTS.fullmatch(path.name)}
        for folder in self.ledger.folders:
            set_aside([path for path in unproven if path.is_relative_to(folder)], folder)
        self.ledger.remove({*self.owned, *new})
        self.ledger.entries |= entries
        self.ledger.save()
        for path in new:
            move(source / path, path)
        if inputs is not None:
            records.save(self.stage, inputs, {*new, *self.kept})


def _redated(every: list[Record]) -> set[Path]:
    """Files that are not of the date in a record of format 1. If that is all of a stage's, it was only copied."""
    redated, unchanged = set(), set()
    for record in every:
        same = {path for path, date in record.dates.items() if exists(path) and path.lstat().st_mtime_ns == date}
        redated |= record.dates.keys() - same if same else set()
        unchanged |= same
    return redated - unchanged


def check(stages: list[Stage], first: int) -> None:
    """Refuses a run that starts at stage `first`, before it changes anything."""
    problems: dict[str, str] = {}
    for stage in stages:
        problem = next(filter(None, map(problems.get, stage.after)), "")
        if stage.number >= first and problem:
            sys.exit(f"Cannot run stage {stage.number}: {problem}")
        if stage.number < first and not problem and (reason := records.why_not_current(stage)):
            problem = f"stage {stage.number} ({stage.title}) {reason}; run with --stage {stage.number}"
        problems[str(stage.number)] = problem
    workspace.unlink_logs(stages[0])
    to_run = (stage for stage in stages if stage.number >= first)
    if paths := {path for stage in to_run for path in Replacement(stage).obstacles(set(stage.writes))}:
        sys.exit(
            "Nothing was changed, as this run would replace files that you added or edited. Move them, choose other "
            f"folders with --name, or give a --stage after the one that wrote them:{listing(paths)}"
        )


def begin(stage: Stage) -> None:
    workspace.discard_all(stage)
    if not records.load(stage, stage.key):
        # What a failed attempt left would only hide the new logs.
        ledger = Ledger(stage.data, stage.exp)
        left = ledger.files_of({stage.key})
        ledger.remove(left - ledger.edited(left))
    earlier = [path for record in records.load_all(stage) if record.number < stage.number for path in record.written]
    folder = workspace.create(stage, earlier)
    (folder / ".inputs.json").write_text(json.dumps(records.inputs_of(stage)))
    print(folder)


def end(stage: Stage, folder: Path, *, has_failed: bool) -> None:
    """A failed stage is published only for its logs, and never over finished results."""
    if has_failed:
        option_memory.withdraw(stage.exp)
    if has_failed and records.load(stage, stage.key):
        sys.exit(f"Stage {stage.number} failed, and its earlier results stand. The files named above are in {folder}")
    workspace.unlink_logs(stage)
    new = set(workspace.written_files(stage, folder))
    workspace.correct_paths(folder, new)
    Replacement(stage).publish(folder, new, None if has_failed else json.loads((folder / ".inputs.json").read_text()))
    option_memory.keep(stage.exp)
    workspace.discard_all(stage)


def claim(folders: list[Path]) -> None:
    """A recipe writes only to folders that it made."""
    unmarked = [folder for folder in folders if not (folder / OWNER_MARK).exists()]
    for folder in unmarked:
        if folder.exists() and any(folder.iterdir()):
            sys.exit(f"{folder}: holds files that this recipe did not write; choose other folders with --name")
    for folder in unmarked:
        folder.mkdir(parents=True, exist_ok=True)
        (folder / OWNER_MARK).write_text(f"{records.FORMAT}\n")


def lock(descriptor: int, folder: str) -> None:
    """Locks a file that the calling shell holds open, so the lock ends exactly when the run does."""
    try:
        fcntl.flock(descriptor, fcntl.LOCK_EX | fcntl.LOCK_NB)
    except BlockingIOError:
        sys.exit(f"{folder}: another run is using it; wait for that run, or choose other folders with --name")


def parse_stage(arguments: list[str]) -> Stage:
    parser = argparse.ArgumentParser()
    for name, kind in (("data", Path), ("exp", Path), ("number", int), ("title", str)):
        parser.add_argument(name, type=kind)
    for name in ("after", "reads", "options", "writes"):
        parser.add_argument(f"--{name}", nargs="*", default=[], type=Path if name == "writes" else str)
    parser.add_argument("--report", action="store_true")
    parser.add_argument("--variant", default="")
    return Stage(**vars(parser.parse_args(arguments)))


def main(action: str, arguments: list[str]) -> None:
    if action == "claim":
        claim([Path(folder) for folder in arguments])
    elif action == "lock":
        lock(int(arguments[0]), arguments[1])
    elif action == "check":
        groups = itertools.groupby(arguments[1:], ";".__eq__)
        check([parse_stage(list(words)) for is_separator, words in groups if not is_separator], int(arguments[0]))
    elif action == "propose":
        option_memory.propose(Path(arguments[0]), arguments[1])
    elif action == "begin":
        begin(parse_stage(arguments))
    else:
        end(parse_stage(arguments[1:]), Path(arguments[0]), has_failed=action == "fail")


if __name__ == "__main__":
    try:
        main(sys.argv[1], sys.argv[2:])
    except OSError as error:
        sys.exit(f"{error.filename or 'stages'}: {error.strerror}")
    except KeyboardInterrupt:
        sys.exit(130)
