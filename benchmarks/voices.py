"""Keyword search on one set of voices, for all of its fair keywords: as recorded, and as users' recordings degrade it.

Usage: python benchmarks/voices.py [--model M] [--speakers A,B] [--noise DIR] [--rows REGEX] DATA
A keyword's twin has another tone on its first syllable. A spoken keyword flips if cutting 3 or 10 ms from the
start of its recording changes whether it is accepted.
"""

import argparse
import re
from pathlib import Path

import numpy as np
from siann.acoustic.align import Aligner
from siann.audio.source import read_audio
from siann.corpora.corpus import audio_files
from siann.corpora.layouts import read_speech
from siann.evaluation.document import number
from siann.evaluation.kws import conditions
from siann.evaluation.kws.experiment import search, sentences
from siann.evaluation.kws.report import FIGURES, figure_cells
from siann.evaluation.kws.scoring import Trials
from siann.evaluation.statistics import share
from siann.kaldi.data import spread
from siann.kws.spotter import Spotter
from siann.training.kws.trials import commonest_words, tone_twins

SHIFTS = (48, 160)
NOISE_SNR = 10


def print_row(name: str, trials: Trials) -> None:
    print(f"| {name} |", " | ".join(map(number, figure_cells(trials.figures()))), "|", flush=True)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("data", type=Path)
    parser.add_argument("--model", default="tw")
    parser.add_argument("--method")
    parser.add_argument("--speakers", help="only these, with commas between")
    parser.add_argument("--sentences", action="store_true", help="only utterances of three or more words")
    parser.add_argument("--noise", type=Path, help="a folder of real noise that the model has not trained on")
    parser.add_argument("--rows", default="", help="only the rows whose names match this")
    parser.add_argument("--utterances", type=int, default=1 << 30, help="at most this many, evenly spaced")
    parser.add_argument("--keywords", type=int, default=1 << 30, help="at most this many, the commonest")
    parser.add_argument("--nj", type=int, default=1)
    given = parser.parse_args()
    aligner, utterances = Aligner(given.model), read_speech(given.data)[0]
    chosen = [u for u in utterances if not given.speakers or u.speaker in given.speakers.split(",")]
    utterances = spread(sentences(chosen, aligner.language) if given.sentences else chosen, given.utterances)
    keywords = commonest_words(utterances, aligner.language, given.keywords)

    def trials(change: conditions.Change | None = None, *, listed: list = keywords, every: bool = True) -> Trials:
        spotter = Spotter(listed, aligner.model, method=given.method, near_misses=every)
        return Trials(spotter, utterances, search(aligner, utterances, [spotter], given.nj, change=change)[0])

    changes = dict(conditions.CHANNELS)
    if given.noise:
        recordings = list(map(read_audio, audio_files(given.noise)))
        changes[f"real noise at {NOISE_SNR} dB"] = conditions.noise(NOISE_SNR, recordings)
    print("| speech |", " | ".join(FIGURES), "|\n|" + " --- |" * (1 + len(FIGURES)))
    print_row("as recorded", clean := trials())
    for name in filter(re.compile(given.rows).search, changes):
        print_row(name, trials(changes[name]))
    if re.search(given.rows, "twins") and (twins := tone_twins(keywords, aligner.language)):
        found = trials(listed=list(twins.values()), every=False)
        accepted = found.accepted[clean.truth[list(twins)] & ~found.truth]
        print(f"\nTwins accepted: {number(share(accepted))} % of {len(accepted)}")
    if re.search(given.rows, "flips"):
        shifted = [trials(conditions.shift(count), every=False).accepted for count in SHIFTS]
        flips = np.any([accepted != clean.accepted for accepted in shifted], axis=0)[clean.truth]
        print(f"\nSpoken keywords that flip: {number(share(flips))} % of {len(flips)}")


if __name__ == "__main__":
    main()
