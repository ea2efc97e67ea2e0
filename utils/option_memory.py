"""Where a run keeps its options. A call's options are on trial until it has finished a stage."""

from __future__ import annotations

import json
import re
import sys
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from ownership import save_json
from records import AUDIO

Options = dict[str, list[str]]

KEPT, ON_TRIAL = ".siann-options.json", ".siann-options.new.json"
# The option behind the file that a stage's record lists, by recipe and stage.
FILES_READ = {("kws_tw", 6): "lattices", ("kws_tw", 7): "alignments", ("stress_en", 6): "alignments"}
SHARED_EXAMPLES, TRAINED_NETWORK = "/network/examples/examples.json", "/network/training"


def propose(exp: Path, options: str) -> None:
    """Those of a call that was killed stay, so that it can be resumed."""
    keep(exp)
    save_json(exp / ON_TRIAL, json.loads(options))


def keep(exp: Path) -> None:
    if (exp / ON_TRIAL).exists():
        (exp / ON_TRIAL).replace(exp / KEPT)


def withdraw(exp: Path) -> None:
    if (exp / ON_TRIAL).exists():
        if _read(exp / ON_TRIAL) != (_read(exp / KEPT) if (exp / KEPT).exists() else {}):
            print("No stage finished, so the options of this call are not remembered", file=sys.stderr)
        (exp / ON_TRIAL).unlink()


def recall(exp: Path, given: Options) -> Options:
    path = next((exp / name for name in (ON_TRIAL, KEPT) if (exp / name).exists()), None)
    return _read(path) if path else dict(_recover(exp, given))


def _read(path: Path) -> Options:
    try:
        stored: Options = json.loads(path.read_text())
        if all(isinstance(values, list) and "\0" not in "".join(values) for values in stored.values()):
            return stored
    except (ValueError, TypeError, AttributeError):
        pass
    sys.exit(f"{path}: is damaged; delete it, and give the run's options again")


def _recover(exp: Path, given: Options) -> Iterator[tuple[str, list[str]]]:
    """From the stage records of a run that has no memory. They name its options, but list its files without theirs."""
    records = list(_records(exp))
    marks = {pair for record in records if record["number"] == 0 for pair in record["inputs"].items()}
    for record in records:
        number, inputs = record["number"], record["inputs"]
        files = [value.partition(" ")[2] for name, value in inputs.items() if name.startswith("file")]
        if number == 0:
            yield from _corpus_options(files, record["written"], given)
            continue
        yield from ((name[2:], [value[1:-1]]) for name, value in inputs.items() if name.startswith("--"))
        if number == 1:
            names = [name for name in ("dict", "lang") if (f"--{name}", "'given'") in marks]
        elif number == 5:
            names = ["share-with" if file.endswith(SHARED_EXAMPLES) else "network" for file in files]
            files = [file.removesuffix(SHARED_EXAMPLES).removesuffix(TRAINED_NETWORK) for file in files]
        else:
            shared = {2: ["mfcc-config", "pitch-config"], 3: ["gmm"]}
            names = shared.get(number, [FILES_READ.get((Path.cwd().name, number), "")])
        # A relative path is a default, such as conf/mfcc.conf.
        pairs = zip(names, files)  # noqa: B905 (Python 3.9 has no `strict`)
        yield from ((name, [file]) for name, file in pairs if name and Path(file).is_absolute())
    yield from _last_search(exp)


def _records(exp: Path, pattern: str = "[0-9].json") -> Iterator[dict[str, Any]]:
    """The newest comes last."""
    for path in sorted(exp.glob(f"stages/{pattern}"), key=lambda path: path.stat().st_mtime_ns):
        try:
            record = json.loads(path.read_text())
            yield {key: record[key] for key in ("number", "inputs", "written")}
        except (ValueError, KeyError, TypeError):
            continue


def _corpus_options(files: list[str], written: list[str], given: Options) -> Iterator[tuple[str, list[str]]]:
    """Stage 0 lists the corpus, then whichever it had of --more-train, --unseen, --labels and --lexicon."""
    yield "corpus", files[:1]
    speech = []
    for file in files[1:]:
        named = (name for name in ("more-train", "unseen", "labels", "lexicon") if file in given.get(name, []))
        kind = next(named, None) or _kind_of(Path(file))
        if kind in ("labels", "lexicon"):
            yield kind, [file]
        else:
            speech.append(file)
    if speech and any(name.split("/")[2].startswith("unseen") for name in written):
        yield "unseen", [speech.pop()]
    yield "more-train", speech


def _kind_of(path: Path) -> str:
    if not path.is_file():
        return "speech"
    with path.open(errors="replace") as file:
        start = file.read(1 << 16)
    if re.search(r"word.?index", start, re.IGNORECASE):
        return "labels"
    names_audio = any(map(AUDIO.search, re.split(r"[\s,;|\"]+", start)))
    return "speech" if names_audio or path.suffix.lower() in (".csv", ".tsv", ".jsonl", ".ndjson") else "lexicon"


def _last_search(exp: Path) -> Iterator[tuple[str, list[str]]]:
    """Its method is only in the report. A list that is gone was needed by no other stage."""
    for record in list(_records(exp, "9.*-*.json"))[-1:]:
        if (keywords := Path(record["inputs"].get("file 0", "").partition(" ")[2])).is_file():
            yield "keywords", [str(keywords)]
        report = (exp / "RESULTS.md").read_text(errors="replace") if (exp / "RESULTS.md").is_file() else ""
        yield "method", re.findall(r"^Command: .* --method ([\w+-]+)", report, re.MULTILINE)[:1]
