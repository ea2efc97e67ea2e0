"""Runs the chosen comparisons, and prints each row as soon as it is measured."""

import argparse
import tempfile
from pathlib import Path

import applying
from bench import Bench
from training import training

JOBS = {
    job.__name__: job
    for job in (
        applying.keywords,
        applying.pitch,
        applying.alignment,
        applying.stress,
        applying.start_up,
        applying.scaling,
        training,
    )
}

if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("corpus", type=lambda text: Path(text).absolute())
    parser.add_argument("jobs", nargs="+", choices=["all", *JOBS])
    for option in ("--kaldi", "--words"):
        parser.add_argument(option, type=lambda text: Path(text).absolute())
    given = parser.parse_args()
    with tempfile.TemporaryDirectory() as scratch:
        bench = Bench(given.corpus, Path(scratch), given.kaldi, given.words)
        print(f"{len(bench.test)} test utterances, {bench.test_seconds / 60:.0f} minutes\n")
        print("| job | siann | peer | times as fast | accuracy |\n| --- | --- | --- | --- | --- |")
        for job in JOBS if "all" in given.jobs else given.jobs:
            for row in JOBS[job](bench):
                print("|", " | ".join(row), "|", flush=True)
