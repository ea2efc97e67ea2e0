"""The detection curve that thresholds are read from. Scores and truth have a row a keyword, a column an utterance."""

import numpy as np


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


def trial_scores(
    keywords: np.ndarray, utterances: np.ndarray, scores: np.ndarray, shape: tuple[int, ...]
) -> np.ndarray:
    """Each trial's best candidate's."""
    best = np.full(shape, -np.inf)
    np.maximum.at(best, (keywords, utterances), scores)
    return best
