"""First pass A of the paper: keywords against a loop of the filler models fi_init and fi_final.

Each has three states, and each state is a mixture of the acoustic model's own pdfs, so that a GMM and a network
both have fillers on their own scale.
"""

from collections.abc import Sequence
from functools import cache

import numpy as np

from siann.acoustic.aligned import AlignedWord
from siann.acoustic.viterbi import Graph, best_path
from siann.kws.states import loop_graph

STATES = 3
PENALTIES = (0.0, 2.0, 5.0, 10.0)
KEYWORD_FLOOR = -120.0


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


@cache
def _loop(penalty: float) -> tuple[Graph, np.ndarray, np.ndarray]:
    return loop_graph([range(STATES), range(STATES, 2 * STATES), [2 * STATES]], penalty)


def filler_scores(deficits: np.ndarray, pause_column: int, weights: np.ndarray, penalty: float) -> np.ndarray:
    """Each frame's score on the best path through the fillers and silence, with the penalty for entering each."""
    loglikes = np.column_stack([np.log(np.exp(deficits[:, : weights.shape[1]]) @ weights.T), deficits[:, pause_column]])
    graph, _, is_first = _loop(penalty)
    path = best_path(loglikes, graph, 0, np.inf)
    entered = is_first[path] & (np.diff(path, prepend=-1) != 0)
    return (loglikes[np.arange(len(path)), graph.columns[path]] - penalty * entered).astype(np.float32)
