"""First pass B of the paper: matching a keyword's phones inside decoded phone strings."""

import numpy as np

from siann.acoustic.viterbi import END
from siann.compiling import kernel
from siann.kws.overlaps import without_overlaps
from siann.kws.paths import NO_CANDIDATES, Paths
from siann.model.keyword_head import CostTables


def match_phones(nbest: list[np.ndarray], paths: Paths, costs: CostTables) -> np.ndarray:
    """Candidates whose score is minus the distance: for each path, the best among those that overlap."""
    tables = (costs.substitution, costs.insertion, costs.deletion)
    found = [_matches(hypothesis, paths.phones, paths.phone_offsets, *tables) for hypothesis in nbest]
    candidates = np.concatenate([NO_CANDIDATES, *found])
    return candidates[
        without_overlaps(candidates["label"], candidates["start"], candidates["end"], candidates["score"])
    ]


@kernel()
def mismatch(
    decoded: np.ndarray, keyword: np.ndarray, sub: np.ndarray, ins: np.ndarray, dele: np.ndarray
) -> tuple[np.ndarray, np.ndarray]:
    """C(i, M) / M for each i, and the i at which that match begins. The tables are sub(q, p), ins(q, p), del(p', p)."""
    cost, origin = np.full(len(keyword), np.inf), np.zeros(len(keyword), np.int64)
    distances, begins = np.empty(len(decoded)), np.empty(len(decoded), np.int64)
    for i, q in enumerate(decoded):
        diagonal, diagonal_origin = 0.0, i
        for j, p in enumerate(keyword):
            best, best_origin = diagonal + sub[q, p], diagonal_origin
            diagonal, diagonal_origin = cost[j], origin[j]
            if cost[j] + ins[q, p] < best:
                best, best_origin = cost[j] + ins[q, p], origin[j]
            if j and cost[j - 1] + dele[keyword[j - 1], p] < best:
                best, best_origin = cost[j - 1] + dele[keyword[j - 1], p], origin[j - 1]
            cost[j], origin[j] = best, best_origin
        distances[i], begins[i] = cost[-1] / len(keyword), origin[-1]
    return distances, begins


@kernel()
def _matches(
    hypothesis: np.ndarray, phones: np.ndarray, offsets: np.ndarray, sub: np.ndarray, ins: np.ndarray, dele: np.ndarray
) -> np.ndarray:
    """The matches that are at least as good as those that end one phone earlier or later."""
    found, count, decoded = np.zeros(len(hypothesis) * (len(offsets) - 1), END), 0, hypothesis[:, 0].copy()
    for path in range(len(offsets) - 1):
        distances, begins = mismatch(decoded, phones[offsets[path] : offsets[path + 1]], sub, ins, dele)
        for i in range(len(decoded)):
            if distances[i] <= distances[max(0, i - 1) : i + 2].min():
                match = found[count]
                match.label, match.score = path, -distances[i]
                match.start, match.end = hypothesis[begins[i], 1], hypothesis[i, 2]
                count += 1
    return found[:count].copy()
