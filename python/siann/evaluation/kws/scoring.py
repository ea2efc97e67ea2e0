"""Measuring a spotter against transcripts."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np

from siann.acoustic.align import Aligner
from siann.acoustic.aligned import AlignedWord
from siann.audio.windows import FRAME_SECONDS
from siann.errors import SiannError
from siann.evaluation.kws.metrics import Detection, summary, term_weighted_values
from siann.kaldi.data import Utterance
from siann.kws.hearing import Hearing
from siann.kws.methods import THRESHOLD
from siann.kws.spotter import Spotter
from siann.text.words import Language
from siann.training.kws.curve import Curve
from siann.training.kws.trials import left_out_matrix, marked, occurrences

CURVE_POINTS = 120


@dataclass
class Searched:
    """One utterance: its length, the times of its transcript's terms, and each spotter's hits."""

    seconds: float
    term_times: np.ndarray
    hits: list[np.ndarray]


def aligned_words(aligner: Aligner, hearing: Hearing, utterance: Utterance) -> list[AlignedWord]:
    """Nothing, if the transcript cannot be aligned."""
    try:
        return aligner.force(hearing.scores.loglikes, utterance.text)
    except SiannError:
        return []


def term_times(words: Sequence[AlignedWord], language: Language) -> np.ndarray:
    spans: list[tuple[int, int]] = []
    for word in words:
        syllables = (
            [(syllable.start, syllable.end) for syllable in word.syllables] if language.matches_syllables else []
        )
        spans += syllables or [(word.bounds[0], word.bounds[-1])]
    return np.array(spans).reshape(-1, 2) * FRAME_SECONDS


class Trials:
    """The trials of spotter number `which` in `searched`."""

    def __init__(
        self, spotter: Spotter, utterances: Sequence[Utterance], searched: Sequence[Searched], which: int = 0
    ) -> None:
        self._keywords, self._searched = spotter.keywords, searched
        self._occurrences = occurrences(spotter.keywords, utterances, spotter.language)
        self._hits = [found.hits[which] for found in searched]
        shape = (len(spotter.keywords), len(utterances))
        self.truth = marked(self._occurrences, shape)
        self.scores, self.accepted = np.full(shape, -np.inf), np.zeros(shape, bool)
        for index, hits in enumerate(self._hits):
            np.maximum.at(self.scores[:, index], hits["keyword"], np.where(hits["score"] > 0, hits["score"], -np.inf))
            self.accepted[hits["keyword"][hits["accepted"]], index] = True
        self._left_out = left_out_matrix(spotter.keywords, utterances, spotter.language)
        # The scores of the pairs that are trials.
        self._counted = np.where(self._left_out, np.nan, self.scores)

    def figures(self, chosen: np.ndarray | None = None) -> dict[str, Any]:
        """Over all utterances, or over those whose indices are `chosen`."""
        chosen = np.arange(len(self._searched)) if chosen is None else chosen
        seconds, kept = sum(self._searched[index].seconds for index in chosen.tolist()), set(chosen.tolist())
        references = {
            (keyword, index): [self._times(index, first, last) for first, last in spans]
            for (keyword, index), spans in self._occurrences.items()
            if index in kept
        }
        detections = (
            Detection(keyword, index, start * FRAME_SECONDS, end * FRAME_SECONDS, score)
            for index in kept
            for keyword, start, end, score in self._hits[index][["keyword", "start", "end", "score"]].tolist()
            if not self._left_out[keyword, index]
        )
        atwv, mtwv = term_weighted_values(detections, references, seconds, THRESHOLD)
        matrices = (matrix[:, chosen] for matrix in (self._counted, self.truth, self.accepted & ~self._left_out))
        return {**summary(*matrices, seconds / 3600), "atwv": atwv, "mtwv": mtwv}  # type: ignore[call-arg, arg-type]

    def curve(self) -> dict[str, np.ndarray]:
        curve = Curve(self._counted, self.truth)
        misses, alarms = curve.rates()
        wanted = np.concatenate(
            [np.searchsorted(alarms, np.geomspace(1e-5, 1, CURVE_POINTS)), np.flatnonzero(np.diff(misses)) + 1]
        )
        points = np.unique(wanted.clip(1, len(alarms) - 1))
        points = points[curve.thresholds[points] > 0]
        return {
            "thresholds": curve.thresholds[points],
            "misses": 100 * misses[points],
            "alarms": 100 * alarms[points],
        }

    def by_keyword(self) -> list[dict[str, Any]]:
        rows = zip(self._keywords, self._counted, self.truth, self.accepted & ~self._left_out, strict=True)
        return [
            {
                "keyword": keyword.text,
                "positives": int(truth.sum()),
                "found": int((accepted & truth).sum()),
                "false_alarms": int((accepted & ~truth).sum()),
                "eer": Curve(scores[None], truth[None]).equal_error_rate(),
            }
            for keyword, scores, truth, accepted in rows
        ]

    def _times(self, index: int, first: int, last: int) -> tuple[float, float]:
        """An utterance that could not be aligned has its keyword anywhere in it."""
        found = self._searched[index]
        return (
            (found.term_times[first, 0], found.term_times[last, 1])
            if last < len(found.term_times)
            else (0.0, found.seconds)
        )
