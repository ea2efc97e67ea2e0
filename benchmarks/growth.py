"""Each command, Python call and recipe stage on an input, and on ten times as much."""

import re
import shutil
import sys
from collections.abc import Iterator
from dataclasses import replace
from typing import NamedTuple

import numpy as np
from bench import ROOT, Bench, Timing
from siann.audio.source import SAMPLE_RATE, Source, read_audio, wav_bytes
from siann.corpora import placenames
from siann.files import write_lines
from siann.kaldi.data import write_data_dir

COMMANDS = {"stress": "stress", "align": "align", "spot": "spot --keywords taiwanese", "pitch": "pitch"}
CALLS = f"{sys.executable} {ROOT}/benchmarks/calls.py"
SHORT_MINUTES = 3


class Growth(NamedTuple):
    job: str
    input: str
    small: str
    ten_times_as_much: str
    growth_in_time: str


def _growth(job: str, what: str, small: Timing, large: Timing) -> Growth:
    cells = (f"{timing.seconds:.1f} s, {timing.megabytes:.0f} MB" for timing in (small, large))
    return Growth(job, what, *cells, f"{large.seconds / small.seconds:.1f}")  # type: ignore[call-arg]


def commands(bench: Bench) -> Iterator[Growth]:
    def grown(job: str, what: str, command: str, *inputs: str) -> Growth:
        return _growth(job, what, *(bench.run(f"{command} {given}") for given in inputs))

    many, long = f"{len(bench.test)} utterances", f"one recording of {SHORT_MINUTES} minutes"
    folders = ("data/test", bench.tenfold)
    recordings = [_one_recording(bench, minutes) for minutes in (SHORT_MINUTES, 10 * SHORT_MINUTES)]
    for name, command in COMMANDS.items():
        yield grown(f"`siann {name}`", many, f"siann {command} --data", *folders)
        yield grown(f"`siann {name}`", long, f"siann {command} --data", *recordings)
        yield grown(f"{name} in Python", many, f"{CALLS} {name}", *folders)
    yield grown("a stream in Python, in 50 ms chunks", long, f"{CALLS} stream", *recordings)
    # Its status is 1 if a transcript holds an unknown word.
    yield grown("`siann validate`", many, "siann validate", *(f"{folder} || [ $? = 1 ]" for folder in folders))
    for copies in (1, 10):
        rows = (f"{copy}{u.id}\t{u.source.location}\t{u.text}" for copy in range(copies) for u in bench.test)
        write_lines(bench.ours / f"{copies}.tsv", ["id\taudio\ttext", *rows])
    yield grown("`siann prepare`", many, "siann prepare", "1.tsv data/prepared1", "10.tsv data/prepared10")


def _one_recording(bench: Bench, minutes: int) -> str:
    clips, texts, left = [], [], minutes * 60 * SAMPLE_RATE
    for utterance in bench.test * 10:
        if left > 0:
            clips.append(read_audio(utterance.source))
            texts.append(utterance.text)
            left -= len(clips[-1])
    path = bench.ours / f"{minutes}.wav"
    path.write_bytes(wav_bytes(np.concatenate(clips)))
    whole = replace(bench.test[0], source=Source(str(path)), text=" ".join(texts))
    write_data_dir(bench.ours / f"data/{minutes}_minutes", [whole])
    return f"data/{minutes}_minutes"


def recipes(bench: Bench) -> Iterator[Growth]:
    """With default options, on two cores."""
    checkout = bench.ours / "checkout"
    shutil.copytree(ROOT / "egs", checkout / "egs", True, shutil.ignore_patterns("data", "exp", "downloads"))
    for name in ("steps", "utils", "local", "path.sh", "cmd.sh"):
        (checkout / name).symlink_to(ROOT / name)
    corpora = [("stress_en", bench.corpus, bench.splits)]
    if bench.placenames:
        corpora.append(("kws_tw", bench.placenames, placenames.load(bench.placenames).splits))
    for recipe, whole, splits in corpora:
        tenth = bench.ours / f"tenth_{recipe}"
        for split, utterances in splits.items():
            write_data_dir(tenth / split, utterances[::10])
        runs = [bench.run(f"checkout/egs/{recipe}/run.sh --corpus {corpus} 2>&1", cores=2) for corpus in (tenth, whole)]
        small, large = (map(int, re.findall(r"Stage \d+ took (\d+) s", run.output)) for run in runs)
        for (number, title), a, b in zip(re.findall(r"Stage (\d+): (.*)", runs[0].output), small, large, strict=True):
            yield Growth(f"stage {number}", title, f"{a} s", f"{b} s", f"{b / max(1, a):.1f}")
        yield _growth(f"all of `{recipe}`", f"a tenth of {whole.name}", *runs)
