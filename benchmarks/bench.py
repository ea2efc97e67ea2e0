"""The audio, scratch folders and stopwatch that every comparison uses."""

import os
import shlex
import subprocess
import sys
import time
from collections.abc import Sequence
from dataclasses import replace
from functools import cached_property
from pathlib import Path
from typing import NamedTuple

from siann.audio.source import SAMPLE_RATE
from siann.corpora import speechocean
from siann.corpora.prepare import with_plain_audio
from siann.files import write_lines
from siann.kaldi.data import Utterance, by_speaker, read_utterances, spread, write_data_dir

ROOT = Path(__file__).absolute().parent.parent
PEERS = f"{sys.executable} {ROOT}/benchmarks/peers.py"
TEST_SPEAKERS = 20


class Timing(NamedTuple):
    seconds: float
    megabytes: float
    output: str


class Row(NamedTuple):
    job: str
    siann: str
    peer: str
    times_as_fast: str
    accuracy: str


class Bench:
    """`ours` and `stock` are recipe folders that share data/ and exp/, one with each set of scripts."""

    def __init__(
        self, corpus: Path, scratch: Path, kaldi: Path | None, words: Path | None, placenames: Path | None
    ) -> None:
        self.corpus, self.words, self.placenames = corpus, words, placenames
        self.ours, self.stock = scratch / "ours", scratch / "stock" if kaldi else None
        for name in ("data", "exp"):
            (self.ours / name).mkdir(parents=True)
        for name in ("steps", "utils", "path.sh", "egs/stress_en/conf"):
            (self.ours / Path(name).name).symlink_to(ROOT / name)
        if kaldi and self.stock:
            self.stock.mkdir()
            for target in (
                *(kaldi / "egs/wsj/s5" / name for name in ("steps", "utils")),
                *(self.ours / name for name in ("data", "exp", "conf")),
            ):
                (self.stock / target.name).symlink_to(target)
            (self.stock / "path.sh").write_text("export PATH=$PWD/utils:$PATH\n")
        self.splits = speechocean.load(corpus).splits
        write_lines(self.ours / "taiwanese", (ROOT / "egs/kws_tw/keywords/demo.txt").read_text().splitlines()[:21])

    def write(self, name: str, utterances: Sequence[Utterance]) -> list[Utterance]:
        """As WAV, which every peer reads, under data/<name>."""
        write_data_dir(self.ours / "data" / name, with_plain_audio(utterances, self.ours / "wav" / name, [], 2)[0])
        return read_utterances(self.ours / "data" / name)

    @cached_property
    def test(self) -> list[Utterance]:
        speakers = by_speaker(self.splits["test"])
        return self.write(
            "test",
            [
                u
                for first in spread([spoken[0] for spoken in speakers.values()], TEST_SPEAKERS)
                for u in speakers[first.speaker]
            ],
        )

    @cached_property
    def tenfold(self) -> str:
        copies = [replace(u, id=f"{n}{u.id}", speaker=f"{n}{u.speaker}") for n in range(10) for u in self.test]
        write_data_dir(self.ours / "data/tenfold", copies)
        return "data/tenfold"

    @cached_property
    def test_seconds(self) -> float:
        return sum(Path(u.source.location).stat().st_size / 2 / SAMPLE_RATE for u in self.test)

    def run(self, command: str, *, cores: int = 1, stock: bool = False) -> Timing:
        """Wall-clock time of the whole command, start-up included."""
        allowed = sorted(os.sched_getaffinity(0))[:cores]
        with (self.ours / "out").open("w") as output, (self.ours / "log").open("w") as log:
            started = time.perf_counter()
            process = subprocess.Popen(
                ["bash", "-eo", "pipefail", "-c", f". ./path.sh; {command}" if stock else command],
                cwd=self.stock if stock else self.ours,
                stdout=output,
                stderr=log,
                preexec_fn=lambda: os.sched_setaffinity(0, allowed),
            )
            _, status, usage = os.wait4(process.pid, 0)
            seconds = time.perf_counter() - started
        messages = (self.ours / "log").read_text()
        # A few of the learners do not say their sentence, which is a result like any other.
        mismatches = messages.count("audio does not match")
        if status and not messages.endswith(f"\n{mismatches} could not be processed\n"):
            sys.exit(f"{command}\nfailed:\n{messages[-2000:]}")
        return Timing(seconds, usage.ru_maxrss / 1024, (self.ours / "out").read_text())

    def warm_up(self, command: str) -> None:
        """Compiles the kernels of a command that takes audio and its text."""
        self.run(f"{command} {self.test[0].source.location} {shlex.quote(self.test[0].text)}")

    def speed(self, timing: Timing, copies: int = 1) -> str:
        return f"{copies * self.test_seconds / timing.seconds:,.0f} × real time"


def ratio(ours: Timing, *peers: Timing) -> str:
    return f"{min(peer.seconds for peer in peers) / ours.seconds:.1f}"
