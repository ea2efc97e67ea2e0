"""First pass A of the paper: keywords against a loop of the filler models fi_init and fi_final.

Each has three states, and each state is a mixture of the acoustic model's own pdfs, so that a GMM and a network
both have fillers on their own scale.
"""

from functools import cache

import numpy as np

from siann.acoustic.viterbi import Graph, best_path
from siann.kws.states import loop_graph
from siann.model.keyword_head import Fillers

STATES = 3
KEYWORD_FLOOR = -120.0


@cache
def _loop(penalty: float) -> tuple[Graph, np.ndarray, np.ndarray]:
    return loop_graph([range(STATES), range(STATES, 2 * STATES), [2 * STATES]], penalty)


def filler_scores(deficits: np.ndarray, pause_column: int, fillers: Fillers) -> np.ndarray:
    """Each frame's score on the best path through the fillers and silence, with the penalty for entering each."""
    weights, penalty = fillers.weights, fillers.penalty
    loglikes = np.column_stack([np.log(np.exp(deficits[:, : weights.shape[1]]) @ weights.T), deficits[:, pause_column]])
    graph, _, is_first = _loop(penalty)
    path = best_path(loglikes, graph, 0, np.inf)
    entered = is_first[path] & (np.diff(path, prepend=-1) != 0)
    return (loglikes[np.arange(len(path)), graph.columns[path]] - penalty * entered).astype(np.float32)
