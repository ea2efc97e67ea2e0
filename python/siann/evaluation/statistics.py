"""Confidence intervals, and the area under the ROC curve."""

from collections.abc import Callable

import numpy as np

RESAMPLES = 200


def share(correct: np.ndarray) -> dict[str, float | None]:
    """A percentage with its count and Wilson's 95 % interval."""
    count, z = len(correct), 1.96
    if not count:
        return {"value": None, "count": 0}
    p = float(np.mean(correct))
    centre, reach = p + z * z / (2 * count), z * np.sqrt(p * (1 - p) / count + (z / (2 * count)) ** 2)
    low, high = (100 * (centre + sign * reach) / (1 + z * z / count) for sign in (-1, 1))
    return {"value": 100 * p, "low": max(0.0, low), "high": high, "count": count}


def bootstrap(measure: Callable[[np.ndarray], float], items: int) -> dict[str, float | None]:
    """`measure` takes how often each item was drawn, and returns NaN where it is undefined."""
    value = measure(np.ones(items))
    if np.isnan(value):
        return {"value": None}
    random = np.random.default_rng(0)
    draws = [measure(np.bincount(random.integers(items, size=items), minlength=items)) for _ in range(RESAMPLES)]
    low, high = np.nanpercentile(draws, [2.5, 97.5])
    return {"value": float(value), "low": float(low), "high": float(high)}


def area_under_curve(scores: np.ndarray, is_positive: np.ndarray, weights: np.ndarray | None = None) -> float:
    """The chance that a positive outscores a negative; a tie counts half."""
    weights = np.ones(len(scores)) if weights is None else weights
    levels = np.unique(scores, return_inverse=True)[1]
    positives, negatives = (np.bincount(levels, weights * side) for side in (is_positive, ~is_positive))
    pairs = positives.sum() * negatives.sum()
    return float(positives @ (np.cumsum(negatives) - negatives / 2) / pairs) if pairs else np.nan
