#!/usr/bin/env python3
"""Records what each recipe stage used and wrote, so that a stale or half-written result is never built on."""

import argparse
import fcntl
import hashlib
import json
import os
import re
import sys
from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import Any

FORMAT = 1
AUDIO = re.compile(r"\.(wav|flac|mp3|ogg|opus|sph|m4a)$", re.IGNORECASE)
NOT_RESULTS = re.compile(r"log|split\d+|tmp|\..*")
SAMPLED_BYTES = 1 << 20
OWNER_MARK = ".siann"


def files_under(path: Path) -> Iterator[Path]:
    if path.is_file():
        yield path
    for folder, children, names in os.walk(path):
        children[:] = sorted(child for child in children if not NOT_RESULTS.fullmatch(child))
        yield from (Path(folder, name) for name in sorted(names) if not name.startswith("."))


def signature(path: Path) -> str:
    """Content for text and models. Reading all audio at every start would be too slow, so its date stands in."""
    try:
        status = path.stat()
        if AUDIO.search(path.name):
            return f"{status.st_size}@{status.st_mtime_ns}"
        with path.open("rb") as file:
            digest = hashlib.sha1(
                file.read(64 * SAMPLED_BYTES if path.suffix not in (".ark", ".npy") else SAMPLED_BYTES)
            )
        return f"{status.st_size}:{digest.hexdigest()}"
    except OSError:
        return "missing"


def listed_audio(path: Path) -> Iterator[Path]:
    """A wav.scp may name recordings anywhere, also inside commands."""
    for line in path.read_text(errors="replace").splitlines() if path.name == "wav.scp" and path.is_file() else ():
        entry = "".join(line.split(maxsplit=1)[1:]).strip()
        names = [name for name in (entry.split() if entry.endswith("|") else [entry]) if AUDIO.search(name)]
        yield from (base / name for name in names for base in (path.parent, Path()))


def combined(paths: Iterable[Path], extra: str = "") -> str:
    signatures = (f"{file.name} {signature(file)}" for file in paths)
    return hashlib.sha1("\n".join([extra, *signatures]).encode(errors="replace")).hexdigest()


def results_of(record: Any) -> str:
    """Converted audio and TextGrids follow from the stage's inputs, so the thousands of them need no looking at."""
    names = (name for name in record["written"] if not AUDIO.search(name) and not name.endswith(".TextGrid"))
    return combined(map(Path, names), " ".join(value.split()[0] for value in record["inputs"].values()))


def load(path: Path) -> Any:
    try:
        record = json.loads(path.read_text())
    except (OSError, ValueError):
        return None
    if record["format"] > FORMAT:
        sys.exit(f"{path}: was written by a newer siann; upgrade this checkout")
    return record


def inputs_of(stage: argparse.Namespace) -> dict[str, str]:
    """What a stage depends on, under names that read well in a message."""
    inputs = {}
    for setting in stage.options:
        name, _, value = setting.partition("=")
        inputs[f"--{name}"] = f"'{value}'"
    for path in filter(None, stage.reads):
        inputs[f"file {len(inputs)}"] = (
            f"{combined(own for file in files_under(Path(path)) for own in (file, *listed_audio(file)))} {path}"
        )
    for number in stage.after:
        earlier = load(stage.records / f"{number}.json")
        inputs[f"stage {number}"] = results_of(earlier) if earlier else "missing"
    return inputs


def why_not_current(stage: argparse.Namespace) -> str:
    record = load(stage.records / f"{stage.number}.json")
    if not record:
        return "has not been run to its end"
    if missing := [name for name in record["written"] if not Path(name).exists()]:
        return f"wrote {missing[0]}, which is gone"
    now = inputs_of(stage)
    for name in {**record["inputs"], **now}:
        before, after = record["inputs"].get(name, "none none"), now.get(name, "none none")
        if name.startswith("--") and before != after:
            return f"was run with {name} {before}, not {after} (repeat that option to keep its results)"
        if name.startswith("file") and name not in now:
            return f"was run with {before.partition(' ')[2]} too (repeat the first run's options to keep its results)"
        if name.startswith("file") and before.split()[0] != after.split()[0]:
            return f"was run before {after.partition(' ')[2]} changed"
        if name.startswith("stage") and before != after:
            return f"was run before the results of {name} changed"
    return ""


def begin(stage: argparse.Namespace) -> None:
    """Removes what the stage wrote last time, and the reports that rested on it. Nothing else is touched."""
    own = stage.records / f"{stage.number}{stage.variant}.json"
    protected = [Path(path).resolve() for path in stage.reads if path]
    for path in sorted(stage.records.glob("*.json")):
        record = load(path)
        if record and (path == own or (record["is_report"] and record["number"] > stage.number)):
            path.unlink()
            for name, date in record["written"].items():
                is_untouched = Path(name).exists() and Path(name).stat().st_mtime_ns == date
                if is_untouched and not any(Path(name).resolve().is_relative_to(source) for source in protected):
                    Path(name).unlink()
    (stage.records / ".begun").write_text(json.dumps(inputs_of(stage)))


def finish(stage: argparse.Namespace) -> None:
    begun = stage.records / ".begun"
    dates = {str(file): file.stat().st_mtime_ns for path in stage.writes for file in files_under(Path(path))}
    started = begun.stat().st_mtime_ns
    record = {
        "format": FORMAT,
        "number": stage.number,
        "is_report": stage.report,
        "inputs": json.loads(begun.read_text()),
    }
    record["written"] = {name: date for name, date in dates.items() if date >= started}
    begun.write_text(json.dumps(record))
    begun.replace(stage.records / f"{stage.number}{stage.variant}.json")


def claim(folders: list[str]) -> None:
    """A recipe writes only to folders that it made."""
    for folder in map(Path, folders):
        if folder.exists() and any(folder.iterdir()) and not (folder / OWNER_MARK).exists():
            sys.exit(f"{folder}: holds files that this recipe did not write; choose other folders with --name")
    for folder in map(Path, folders):
        folder.mkdir(parents=True, exist_ok=True)
        (folder / OWNER_MARK).touch()


def lock(descriptor: int, folder: str) -> None:
    """Locks a file that the calling shell holds open, so the lock ends exactly when the run does."""
    try:
        fcntl.flock(descriptor, fcntl.LOCK_EX | fcntl.LOCK_NB)
    except BlockingIOError:
        sys.exit(f"{folder}: another run is using it; wait for that run, or choose other folders with --name")


def main(action: str, *arguments: str) -> None:
    if action == "claim":
        return claim(list(arguments))
    if action == "lock":
        return lock(int(arguments[0]), arguments[1])
    parser = argparse.ArgumentParser()
    parser.add_argument("records", type=Path)
    parser.add_argument("number", type=int)
    for name in ("after", "reads", "writes", "options"):
        parser.add_argument(f"--{name}", nargs="*", default=[])
    parser.add_argument("--report", action="store_true")
    parser.add_argument("--variant", default="")
    stage = parser.parse_args(arguments)
    stage.records.mkdir(exist_ok=True)
    if action == "check":
        return print(why_not_current(stage))
    return {"begin": begin, "finish": finish}[action](stage)


if __name__ == "__main__":
    try:
        main(*sys.argv[1:])
    except OSError as error:
        sys.exit(f"{error.filename or 'stages'}: {error.strerror}")
