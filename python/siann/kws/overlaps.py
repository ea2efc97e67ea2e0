"""Keeping one of the hits that are the same occurrence."""

import numpy as np

from siann.acoustic.viterbi import overlap
from siann.compiling import kernel


def without_overlaps(labels: np.ndarray, starts: np.ndarray, ends: np.ndarray, scores: np.ndarray) -> np.ndarray:
    """The indices that remain when each is dropped for any better one of the same label that it overlaps."""
    order = np.lexsort((starts, -scores, labels))
    return order[
        _unclaimed(labels[order].astype(np.int64), starts[order].astype(np.int64), ends[order].astype(np.int64))
    ]


@kernel()
def _unclaimed(labels: np.ndarray, starts: np.ndarray, ends: np.ndarray) -> np.ndarray:
    """In order of label, and the best first."""
    kept, rivals, count = np.zeros(len(labels), np.bool_), np.empty(len(labels), np.int64), 0
    for i in range(len(labels)):
        if i and labels[i] != labels[i - 1]:
            count = 0
        for rival in rivals[:count]:
            if overlap(starts[i], ends[i], starts[rival], ends[rival]):
                break
        else:
            kept[i], rivals[count], count = True, i, count + 1
    return kept
