"""Runs the chosen comparisons, and prints each row as soon as it is measured."""

import argparse
import tempfile
from pathlib import Path

import applying
import growth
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
        growth.commands,
        growth.recipes,
    )
}

if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("corpus", type=lambda text: Path(text).absolute())
    parser.add_argument("jobs", nargs="+", choices=["all", *JOBS])
    for option in ("--kaldi", "--words", "--placenames"):
        parser.add_argument(option, type=lambda text: Path(text).absolute())
    given = parser.parse_args()
    with tempfile.TemporaryDirectory() as scratch:
        bench = Bench(given.corpus, Path(scratch), given.kaldi, given.words, given.placenames)
        print(f"{len(bench.test)} test utterances, {bench.test_seconds / 60:.0f} minutes")
        columns: tuple[str, ...] = ()
        for job in JOBS if "all" in given.jobs else given.jobs:
            for row in JOBS[job](bench):
                if row._fields != columns:
                    columns = row._fields
                    print("\n|", " | ".join(columns).replace("_", " "), "|\n" + "| --- " * len(columns) + "|")
                print("|", " | ".join(row), "|", flush=True)
