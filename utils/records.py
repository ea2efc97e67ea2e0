"""What each finished stage used and wrote, so that a stale or half-written result is never built on."""

from __future__ import annotations

import hashlib
import json
import os
import re
import sys
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field
from pathlib import Path

from ownership import save_json

FORMAT = 2
AUDIO = re.compile(r"\.(wav|flac|mp3|ogg|opus|sph|m4a)$", re.IGNORECASE)
NOT_RESULTS = re.compile(r"log|split\d+|tmp|\..*")
SAMPLED_BYTES = 1 << 20


@dataclass(frozen=True)
class Stage:
    """One declaration, as utils/stages.sh describes it."""

    data: Path
    exp: Path
    number: int
    title: str
    after: list[str]
    reads: list[str]
    writes: list[Path]
    options: list[str]
    report: bool
    variant: str

    @property
    def key(self) -> str:
        return f"{self.number}{self.variant}"

    def record_path(self, key: str) -> Path:
        return self.exp / "stages" / f"{key}.json"


@dataclass(frozen=True)
class Record:
    key: str
    number: int
    is_report: bool
    inputs: dict[str, str]
    written: list[Path]
    run_name: str
    # Format 1 knew its files only by date, and took for its own whatever was saved while the stage ran.
    dates: dict[Path, int] = field(default_factory=dict)

    def results(self) -> Iterator[Path]:
        return (path for path in self.written if not any(map(NOT_RESULTS.fullmatch, path.parts[2:])))


def load(stage: Stage, key: str) -> Record | None:
    path = stage.record_path(key)
    try:
        stored = json.loads(path.read_text())
        if stored["format"] > FORMAT:
            sys.exit(f"{path}: was written by a newer siann; upgrade this checkout")
        # A copy under another --name must not act on the files of its original.
        folders = {"data": stage.data, "exp": stage.exp}
        places = {name: name.split("/", 2) for name in stored["written"]}
        paths = {name: folders[top] / rest for name, (top, _, rest) in places.items()}
        written, run_name = list(paths.values()), next((place[1] for place in places.values()), stage.exp.name)
        dates = {path: stored["written"][name] for name, path in paths.items()} if stored["format"] == 1 else {}
        if dates and stored["number"] == 3:
            written.append(stage.exp / "kaldi/final")  # Format 1 did not list links.
        return Record(key, stored["number"], stored["is_report"], stored["inputs"], written, run_name, dates)
    except (OSError, ValueError, KeyError, TypeError):
        return None


def load_all(stage: Stage) -> list[Record]:
    keys = (path.stem for path in sorted(stage.exp.glob("stages/[0-9]*.json")))
    return [record for key in keys if re.fullmatch(r"\d+(\..+-\d+)?", key) and (record := load(stage, key))]


def save(stage: Stage, inputs: dict[str, str], written: Iterable[Path]) -> None:
    path = stage.record_path(stage.key)
    path.parent.mkdir(exist_ok=True)
    heading = {"format": FORMAT, "number": stage.number, "is_report": stage.report}
    save_json(path, {**heading, "inputs": inputs, "written": sorted(map(str, written))})


def is_per_recording(path: Path) -> bool:
    return bool(AUDIO.search(path.name)) or path.suffix == ".TextGrid"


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


def results_of(record: Record) -> str:
    """Converted audio and TextGrids follow from the stage's inputs, so the thousands of them need no looking at."""
    paths = (path for path in record.results() if not is_per_recording(path) and not path.is_dir())
    return combined(paths, " ".join(value.split()[0] for value in record.inputs.values()))


def inputs_of(stage: Stage) -> dict[str, str]:
    """What a stage depends on, under names that read well in a message."""
    inputs = {}
    for setting in stage.options:
        name, _, value = setting.partition("=")
        inputs[f"--{name}"] = f"'{value}'"
    for path in filter(None, stage.reads):
        files = (read for file in files_under(Path(path)) for read in (file, *listed_audio(file)))
        inputs[f"file {len(inputs)}"] = f"{combined(files)} {path}"
    for number in stage.after:
        earlier = load(stage, number)
        inputs[f"stage {number}"] = results_of(earlier) if earlier else "missing"
    return inputs


def why_not_current(stage: Stage) -> str:
    record = load(stage, stage.key)
    if not record:
        return "has not been run to its end"
    if not stage.data.with_name(record.run_name).exists():
        return f"was run with --name {record.run_name}, and its files still refer to those folders"
    if missing := [path for path in record.results() if not path.exists()]:
        return f"wrote {missing[0]}, which is gone"
    now = inputs_of(stage)
    for name in {**record.inputs, **now}:
        before, after = record.inputs.get(name, "none none"), now.get(name, "none none")
        if name.startswith("--") and before != after:
            return f"was run with {name} {before}, not {after} (give the earlier value to keep its results)"
        if name.startswith("file") and name not in now:
            return f"was run with {before.partition(' ')[2]} too (give it again to keep its results)"
        if name.startswith("file") and name not in record.inputs:
            earlier = {value.partition(" ")[2] for value in record.inputs.values()}
            added = next((path for path in stage.reads if path and path not in earlier), after.partition(" ")[2])
            return f"was run without {added}"
        if name.startswith("file") and before.split()[0] != after.split()[0]:
            old, new = before.partition(" ")[2], after.partition(" ")[2]
            return f"was run before {new} changed" if old == new else f"was run with {old}, which differs from {new}"
        if name.startswith("stage") and before != after:
            return f"was run before the results of {name} changed"
    return ""
