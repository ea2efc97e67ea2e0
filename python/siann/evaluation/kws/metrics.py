"""Detection metrics. A trial is a (keyword, utterance) pair, so scores and truth are matrices of that shape."""

from collections.abc import Iterable, Mapping, Sequence
from typing import Any, NamedTuple

import numpy as np

from siann.evaluation.statistics import bootstrap
from siann.training.kws.curve import Curve

FALSE_ALARM_COST = 999.9
MATCH_SECONDS = 0.5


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
