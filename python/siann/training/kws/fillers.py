"""The weights of the paper's filler models, from aligned speech."""

from collections.abc import Sequence

import numpy as np

from siann.acoustic.aligned import AlignedWord
from siann.kws.paper.fillers import STATES

PENALTIES = (-6.0, -2.0, 0.0, 2.0, 6.0)


def filler_counts(words: Sequence[AlignedWord], pdfs: np.ndarray, pdf_count: int) -> np.ndarray:
    """Relabels each initial fi_init and each final fi_final, and counts the aligned pdfs in each third of it."""
    counts = np.zeros((2 * STATES, pdf_count), np.int32)
    for syllable in (syllable for word in words for syllable in word.syllables):
        for filler, (start, end) in enumerate(((syllable.start, syllable.nucleus), (syllable.nucleus, syllable.end))):
            np.add.at(
                counts, (STATES * filler + np.arange(end - start) * STATES // max(1, end - start), pdfs[start:end]), 1
            )
    return counts


def filler_weights(counts: np.ndarray) -> np.ndarray:
    return ((counts + 0.01) / (counts + 0.01).sum(axis=1, keepdims=True)).astype(np.float32)
