"""How well heard stress matches known stress, and verdicts match listeners' labels."""

from typing import Any

import numpy as np

from siann.evaluation.statistics import area_under_curve, bootstrap, share
from siann.stress.table import Table

# Balanced accuracy is the mean over these syllable counts and stressed places.
BALANCED_CLASSES = ((2, 0), (2, 1), (3, 0), (3, 1))


def accuracies(table: Table, heard: np.ndarray) -> dict[str, Any]:
    """Over the words whose stress is known."""
    counts, stressed = table.words["count"], table.words["stressed"]
    right, known = heard == stressed, stressed >= 0
    classes = [right[(counts == count) & (stressed == place)] for count, place in BALANCED_CLASSES]
    return {
        "accuracy": share(right[known]),
        "balanced": 100 * np.mean([words.mean() for words in classes if len(words)] or [np.nan]),
        "by_count": {count: share(right[known & (counts == count)]) for count in (2, 3, 4)},
    }


def wrong_stress_auc(table: Table, misstress: np.ndarray) -> dict[str, Any]:
    judged = table.words["is_wrong"] >= 0
    scores, is_wrong = misstress[judged], table.words["is_wrong"][judged] == 1
    if not is_wrong.any():
        return {"value": None}
    return {
        **bootstrap(lambda weights: area_under_curve(scores, is_wrong, weights), len(scores)),
        "count": int(is_wrong.sum()),
    }
