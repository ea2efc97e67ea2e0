"""Keeping one of the hits that are the same occurrence."""

import numpy as np

from siann.compiling import kernel


def without_overlaps(labels: np.ndarray, starts: np.ndarray, ends: np.ndarray, scores: np.ndarray) -> np.ndarray:
    """The indices that remain when each is dropped for any better one of the same label that it overlaps."""
    order = np.lexsort((starts, -scores, labels))
    return order[
        _unclaimed(labels[order].astype(np.int64), starts[order].astype(np.int64), ends[order].astype(np.int64))
    ]


@kernel()
def _unclaimed(labels: np.ndarray, starts: np.ndarray, ends: np.ndarray) -> np.ndarray:
    kept = np.zeros(len(labels), np.bool_)
    claimed_by = np.full(ends.max() if len(ends) else 0, -1)
    for i in range(len(labels)):
        # Occurrences in a row may share a few frames at their edges.
        edge = (ends[i] - starts[i]) // 5
        kept[i] = not (claimed_by[starts[i] + edge : ends[i] - edge] == labels[i]).any()
        if kept[i]:
            claimed_by[starts[i] : ends[i]] = labels[i]
    return kept
