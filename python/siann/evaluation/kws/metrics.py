"""Detection metrics. A trial is a (keyword, utterance) pair, so scores and truth are matrices of that shape."""

from collections.abc import Iterable, Mapping, Sequence
from typing import Any, NamedTuple

import numpy as np

from siann.evaluation.statistics import bootstrap

FALSE_ALARM_COST = 999.9
MATCH_SECONDS = 0.5


class Curve:
    """Misses and false alarms at every threshold. A trial without a candidate scores minus infinity."""

    def __init__(self, scores: np.ndarray, truth: np.ndarray) -> None:
        order = np.argsort(-scores.ravel(), kind="stable")
        ranked = scores.ravel()[order]
        self._keywords, self._utterances, self._truth = len(scores), order % scores.shape[1], truth.ravel()[order]
        self._steps = np.flatnonzero(np.append(ranked[1:] != ranked[:-1], True))
        self.thresholds = np.append(np.inf, ranked[self._steps])

    def counts(self, weights: np.ndarray | None = None) -> tuple[np.ndarray, np.ndarray]:
        """Hits and false alarms at each threshold, with each utterance counted `weights` times."""
        each = np.ones(len(self._truth)) if weights is None else weights[self._utterances]
        hits = np.append(0, np.cumsum(each * self._truth)[self._steps])
        return hits, np.append(0, np.cumsum(each)[self._steps]) - hits

    def rates(self, weights: np.ndarray | None = None) -> tuple[np.ndarray, np.ndarray]:
        hits, alarms = self.counts(weights)
        with np.errstate(invalid="ignore"):
            return 1 - hits / hits[-1], alarms / alarms[-1]

    def equal_error_rate(self, weights: np.ndarray | None = None) -> float:
        misses, alarms = self.rates(weights)
        # Trials that no threshold accepts stay misses.
        misses = np.maximum(misses, misses[self.thresholds > -np.inf][-1])
        return 100 * float(np.interp(0, alarms - misses, misses)) if not np.isnan(misses[0] + alarms[0]) else np.nan

    def equal_error_threshold(self) -> float:
        misses, alarms = self.rates()
        return float(
            self.thresholds[1:][np.argmin(np.where(self.thresholds > -np.inf, np.maximum(misses, alarms), 2)[1:])]
        )

    def _last_within(self, alarms: np.ndarray, per_hour: float, hours: float) -> int:
        return int(np.flatnonzero((alarms <= per_hour * self._keywords * hours) & (self.thresholds > -np.inf))[-1])

    def recall(self, per_hour: float, hours: float, weights: np.ndarray | None = None) -> float:
        """In percent, at `per_hour` false alarms for each keyword and hour."""
        hits, alarms = self.counts(weights)
        return 100 * hits[self._last_within(alarms, per_hour, hours)] / hits[-1] if hits[-1] else np.nan

    def threshold_for(self, per_hour: float, hours: float) -> float:
        """Halfway from the last score that can be accepted to the first that cannot."""
        last = self._last_within(self.counts()[1], per_hour, hours)
        return float(np.mean([t for t in self.thresholds[last : last + 2] if np.isfinite(t)] or [0]))


class Detection(NamedTuple):
    keyword: int
    utterance: int
    start: float
    end: float
    score: float


def term_weighted_values(
    detections: Iterable[Detection],
    references: Mapping[tuple[int, int], Sequence[tuple[float, float]]],
    seconds: float,
    threshold: float,
) -> tuple[float, float]:
    """ATWV at `threshold`, and MTWV. Detections claim references one to one, the best first."""
    occurrences: dict[int, int] = {}
    for (keyword, _), spans in references.items():
        occurrences[keyword] = occurrences.get(keyword, 0) + len(spans)
    unclaimed = {key: [(start + end) / 2 for start, end in spans] for key, spans in references.items()}
    value, values = 0.0, {np.inf: 0.0}
    for hit in sorted((d for d in detections if occurrences.get(d.keyword)), key=lambda d: -d.score):
        middles, count = unclaimed.get((hit.keyword, hit.utterance), []), occurrences[hit.keyword]
        distances = [abs(middle - (hit.start + hit.end) / 2) for middle in middles]
        if distances and min(distances) <= MATCH_SECONDS:
            middles.pop(distances.index(min(distances)))
            value += 1 / count
        else:
            value -= FALSE_ALARM_COST / (seconds - count)
        values[hit.score] = value / len(occurrences)
    if not occurrences:
        return np.nan, np.nan
    return values[min(score for score in values if score >= threshold)], max(values.values())


def summary(scores: np.ndarray, truth: np.ndarray, accepted: np.ndarray, hours: float) -> dict[str, Any]:
    """Intervals come from resampling utterances."""
    curve, utterances = Curve(scores, truth), scores.shape[1]
    return {
        "keywords": len(scores),
        "utterances": utterances,
        "hours": hours,
        "positives": int(truth.sum()),
        "eer": bootstrap(curve.equal_error_rate, utterances),
        "recall": bootstrap(lambda weights: curve.recall(1, hours, weights), utterances),
        "recall_at": {str(rate): curve.recall(rate, hours) for rate in (0.1, 5, 10)},
        "accepted_recall": 100 * accepted[truth].mean() if truth.any() else np.nan,
        "accepted_alarms": accepted[~truth].sum() / len(scores) / hours,
    }
