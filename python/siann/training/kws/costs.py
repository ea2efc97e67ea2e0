"""The paper's three cost tables, learnt on development speech. Rows are decoded phones and columns true ones."""

from collections.abc import Iterable, Sequence

import numpy as np

from siann.acoustic.viterbi import GraphBuilder, score_segments
from siann.kws.states import PhoneStates
from siann.model.keyword_head import CostTables

ALPHA = 0.5
CM_CONSTANTS = (1.5, 3.0, 4.5, 6.5, 10.0)
GAP = -1


def edit_pairs(true: Sequence[int], decoded: Sequence[int]) -> list[tuple[int, int]]:
    """A least-error pairing of the two strings, with GAP opposite each insertion and deletion."""
    table = [list(range(len(decoded) + 1))]
    for i, wanted in enumerate(true, 1):
        row = [i]
        for j, got in enumerate(decoded):
            row.append(min(table[-1][j] + (wanted != got), table[-1][j + 1] + 1, row[j] + 1))
        table.append(row)
    pairs, i, j = [], len(true), len(decoded)
    while i or j:
        diagonal = bool(i and j and table[i][j] == table[i - 1][j - 1] + (true[i - 1] != decoded[j - 1]))
        up = diagonal or bool(i and table[i][j] == table[i - 1][j] + 1)
        left = diagonal or not up
        pairs.append((true[i - 1] if up else GAP, decoded[j - 1] if left else GAP))
        i, j = i - up, j - left
    return pairs[::-1]


def edit_distance_costs(phones: int) -> CostTables:
    return CostTables(1 - np.eye(phones), np.ones((phones, phones)), np.ones((phones, phones)))


def confusion_costs(pairs: Iterable[tuple[int, int]], phones: int, constant: float) -> CostTables:
    """sub(a, b) = log(S(b, b) / S(b, a)). Half a count is added to each pair, and a few to each phone's own."""
    counts = 0.5 + 5 * np.eye(phones)
    for true, decoded in pairs:
        if GAP not in (true, decoded):
            counts[decoded, true] += 1
    gaps = np.full((phones, phones), constant)
    return CostTables(np.maximum(0, np.log(counts.diagonal() / counts)), gaps, gaps)


class PenaltyContests:
    """How often a wrong model outscores the true one on the true one's frames.

    Substitution: a against b. Insertion: p then q, against p. Deletion: p' alone, against p' then p.
    """

    def __init__(self, states: PhoneStates) -> None:
        builder, self._phones = GraphBuilder(), states.pause
        starts = []
        for phone in range(states.pause):
            starts.append(builder.state())
            builder.end(alone := builder.chain(starts[-1:], states.free[phone]), states.pause)
            for added in range(states.pause):
                builder.end(builder.chain([alone], states.free[added]), added)
        self._graph, self._starts = builder.build(), np.array(starts)

    def counts(
        self, deficits: np.ndarray, phones: np.ndarray, spans: np.ndarray, competitors: np.ndarray
    ) -> np.ndarray:
        """Wins and contests for each table, shaped (3, 2, phones, phones), from one utterance's aligned phones."""
        counts, size = np.zeros((3, 2, self._phones, self._phones), np.int32), self._phones
        (substituted, substitutions), (inserted, insertions), (deleted, deletions) = counts
        extended = score_segments(deficits, self._graph, self._starts[phones], spans, size + 1)
        for phone, alone, longer in zip(phones, competitors, extended, strict=True):
            substituted[:, phone] += alone > alone[phone]
            inserted[:, phone] += longer[:size] > longer[size]
            substitutions[:, phone] += 1
            insertions[:, phone] += 1
        joined = np.flatnonzero(spans[:-1, 1] == spans[1:, 0])
        both = np.column_stack([spans[joined, 0], spans[joined + 1, 1]])
        pair_scores = score_segments(deficits, self._graph, self._starts[phones[joined]], both, size + 1)
        for first, second, scores in zip(phones[joined], phones[joined + 1], pair_scores, strict=True):
            deleted[first, second] += scores[size] > scores[second]
            deletions[first, second] += 1
        return counts


def penalty_costs(counts: np.ndarray) -> CostTables:
    """-log Pr[the wrong model wins] + α. Two contests at the table's mean rate are added to every pair's."""

    def table(wins: np.ndarray, contests: np.ndarray) -> np.ndarray:
        mean_rate = (wins.sum() + 1) / (contests.sum() + 2)
        return ALPHA - np.log((wins + 2 * mean_rate) / (contests + 2))

    costs = CostTables(*(table(*pair) for pair in counts))
    np.fill_diagonal(costs.substitution, 0)
    return costs


def cost_table_text(costs: CostTables, names: Sequence[str]) -> str:
    lines = ["other\tphone\tsub\tins\tdel"]
    for row, column in np.ndindex(costs.substitution.shape):
        values = (f"{table[row, column]:.3f}" for table in (costs.substitution, costs.insertion, costs.deletion))
        # Brackets keep a spreadsheet from reading a final such as -ng as a formula.
        lines.append("\t".join([f"[{names[row]}]", f"[{names[column]}]", *values]))
    return "\n".join(lines) + "\n"
