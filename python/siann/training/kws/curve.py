"""The detection curve that thresholds are read from. Scores and truth have a row a keyword, a column an utterance."""

import numpy as np

# Thresholds are read among the first false alarms, so every step is kept there.
EXACT_FALSE_ALARMS = 50_000


class Curve:
    """Misses and false alarms at every threshold. A trial without a candidate scores minus infinity.

    A pair that is no trial scores NaN.
    """

    def __init__(self, scores: np.ndarray, truth: np.ndarray) -> None:
        # Only a step that adds a hit, and the one before it, can change a figure. The false alarms between two such
        # steps are counted together for each utterance, which keeps resampling quick for millions of trials.
        is_trial = ~np.isnan(scores)
        levels, ranks = np.unique(-scores[is_trial], return_inverse=True)
        is_true, utterances = truth[is_trial], np.nonzero(is_trial)[1]
        has_hit = np.bincount(ranks, is_true, len(levels)) > 0
        is_kept = has_hit | np.append(has_hit[1:] | np.isinf(levels[1:]), True)
        is_kept |= np.cumsum(np.bincount(ranks, ~is_true, len(levels))) <= EXACT_FALSE_ALARMS
        steps = (np.cumsum(is_kept) - is_kept)[ranks]
        cells, self._sizes = np.unique((2 * steps + is_true) * scores.shape[1] + utterances, return_counts=True)
        self._cells, self._utterances = np.divmod(cells, scores.shape[1])
        self._keywords, self.thresholds = len(scores), np.append(np.inf, -levels[is_kept])

    def counts(self, weights: np.ndarray | None = None) -> tuple[np.ndarray, np.ndarray]:
        """Hits and false alarms at each threshold, with each utterance counted `weights` times."""
        each = self._sizes if weights is None else self._sizes * weights[self._utterances]
        added = np.bincount(self._cells + 2, each, 2 * len(self.thresholds))
        return np.cumsum(added[1::2]), np.cumsum(added[::2])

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
