"""Which of a path's words to believe, how far, and what speech they leave untranscribed.

Evidence is a log-likelihood ratio of the transcript against any other text. Its weights are rounded from logistic
regressions on development speech, whose deficits count in frames of filler.
"""

import math
from collections.abc import Iterator, Sequence
from dataclasses import replace
from itertools import pairwise
from typing import NamedTuple

import numpy as np

from siann.acoustic.aligned import AlignedWord
from siann.audio.windows import FRAME_SECONDS
from siann.kaldi.timings import Interval

# Frames count by what they gain over the filler. Phones count too, since a wrong text hurries through those it lacks.
PER_GAIN, PER_PHONE, PER_MEAN_DEFICIT, WORST_PHONE = 0.06, 0.55, 0.42, -2.5
# Any text matches some speech by chance, the more so the more there is to choose from.
CHANCE_PER_LOG_FRAME, CHANCE_OF_SKIP, CHANCE_PER_LOG_WORD = 0.45, 2.2, 0.6
# Each run needs more evidence if both the speech and the text are largely left over.
LEAST_EVIDENCE, PER_ODDS_LEFT_OVER = -0.6, 1.5
# Fitted on right words against others put in their place, with the odds set at nine to one.
CONFIDENCE_BIAS, PER_EVIDENCE, PER_FRAME_LEFT_NEARBY, NEARBY_FRAMES = 1.7, 2.0, -0.29, 20
UNCHECKED = 0.5
FRAMES_PER_LETTER = 10
LEAST_UNTRANSCRIBED_FRAMES = 25
UNTRANSCRIBED = "untranscribed"


class _Run(NamedTuple):
    """Words with no gap between them. Its `start` and `end` count frames of speech only."""

    words: range
    evidence: float
    start: float
    end: float


def word_evidence(words: Sequence[AlignedWord], deficits: np.ndarray, filler: np.ndarray) -> list[float]:
    """From each frame's deficit on the path, and the filler's."""
    spoken, filled = (np.append(0, np.cumsum(frames, dtype=float)).tolist() for frames in (deficits, filler))
    evidence = []
    for word in words:
        phones = [(spoken[b] - spoken[a], filled[b] - filled[a], b - a) for a, b in pairwise(word.bounds)]
        gain = PER_GAIN * sum(deficit - fill for deficit, fill, _ in phones)
        fit = sum(PER_PHONE + PER_MEAN_DEFICIT * max(deficit / frames, WORST_PHONE) for deficit, _, frames in phones)
        # An unknown word takes any speech, as a gap does, and is as suspect if it takes more than its letters need.
        spare = sum(frames for *_, frames in phones) - FRAMES_PER_LETTER * len(word.word.text)
        evidence.append(gain + (fit if word.pronunciation else -CHANCE_PER_LOG_FRAME * math.log(max(spare, 3))))
    return evidence


def believed(
    words: Sequence[AlignedWord], evidence: Sequence[float], is_speech: np.ndarray, is_gap: np.ndarray
) -> tuple[list[AlignedWord], float]:
    """The words, but without times if they match no better than chance; and the evidence for them all."""
    speech, gaps = (np.append(0, np.cumsum(frames)) for frames in (is_speech, is_gap))
    runs: list[_Run] = []
    for index, word in enumerate(words):
        if word.bounds:
            run = _Run(range(index, index + 1), evidence[index], speech[word.bounds[0]], speech[word.bounds[-1]])
            if runs and runs[-1].words.stop == index and gaps[word.bounds[0]] == gaps[words[index - 1].bounds[-1]]:
                last = runs.pop()
                run = _Run(range(last.words.start, index + 1), last.evidence + run.evidence, last.start, run.end)
            runs.append(run)

    kept = [_Run(range(0), 0, 0, 0)]
    for run in [*runs, _Run(range(len(words), len(words)), 0, speech[-1], speech[-1])]:
        while len(kept) > 1 and _is_chance(kept[-2], kept[-1], run):
            kept.pop()
        kept.append(run)
    total = sum(run.evidence for run in kept) - sum(_chance(before, after) for before, after in pairwise(kept))
    spoken = {index for run in kept for index in run.words}
    transcribed = sum(run.end - run.start for run in kept)
    left_over = min(len(words) / max(1, len(spoken)), speech[-1] / max(1, transcribed)) - 1
    if total < LEAST_EVIDENCE + PER_ODDS_LEFT_OVER * max(0, left_over) * (len(kept) - 2):
        spoken.clear()
    return [word if index in spoken else AlignedWord(word.word, (), ()) for index, word in enumerate(words)], total


def with_confidences(
    words: Sequence[AlignedWord], evidence: Sequence[float], is_left: np.ndarray
) -> Iterator[AlignedWord]:
    """`is_left` marks the speech that no word takes. A wrong word often takes only the part that suits it."""
    for word, support in zip(words, evidence, strict=True):
        if word.bounds:
            left = np.count_nonzero(is_left[max(0, word.bounds[0] - NEARBY_FRAMES) : word.bounds[-1] + NEARBY_FRAMES])
            log_odds = CONFIDENCE_BIAS + PER_EVIDENCE * support + PER_FRAME_LEFT_NEARBY * left
            word = replace(word, confidence=(1 + math.tanh(log_odds / 2)) / 2 if word.pronunciation else UNCHECKED)
        yield word


def untranscribed(words: Sequence[AlignedWord], is_unmatched_speech: np.ndarray) -> list[Interval]:
    """Between each two spoken words, from the first frame of such speech to the last."""
    edges = [bound for word in words if word.bounds for bound in (word.bounds[0], word.bounds[-1])]
    frames = np.flatnonzero(is_unmatched_speech)
    spans = np.searchsorted(frames, [0, *edges, len(is_unmatched_speech)]).reshape(-1, 2)
    return [
        Interval(int(frames[first]) * FRAME_SECONDS, int(frames[last - 1] + 1) * FRAME_SECONDS, UNTRANSCRIBED)
        for first, last in spans.tolist()
        if last - first >= LEAST_UNTRANSCRIBED_FRAMES
    ]


def _chance(before: _Run, after: _Run) -> float:
    """The evidence that a path can find by chance if it may leave this gap between two runs."""
    frames, words = after.start - before.end, after.words.start - before.words.stop
    in_speech = CHANCE_PER_LOG_FRAME * math.log(frames) if frames >= LEAST_UNTRANSCRIBED_FRAMES else 0
    return in_speech + (CHANCE_OF_SKIP + CHANCE_PER_LOG_WORD * math.log(words) if words else 0)


def _is_chance(before: _Run, run: _Run, after: _Run) -> bool:
    return run.evidence < _chance(before, run) + _chance(run, after) - _chance(before, after)
