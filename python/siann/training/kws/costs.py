"""The paper's three cost tables, learnt on development speech. Rows are decoded phones and columns true ones."""

from collections.abc import Iterable, Sequence

import numpy as np

from siann.acoustic.viterbi import GraphBuilder, score_segments
from siann.kws.states import Units
from siann.model.folder import Arrays

ALPHA = 0.5
CM_CONSTANTS = (3.5, 4.0, 4.5, 5.0)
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


def edit_distance_costs(phones: int) -> Arrays:
    return {"sub": 1 - np.eye(phones), "ins": np.ones((phones, phones)), "del": np.ones((phones, phones))}


def confusion_costs(pairs: Iterable[tuple[int, int]], phones: int, constant: float) -> Arrays:
    """sub(a, b) = log(S(b, b) / S(b, a)). Half a count is added to each pair, and a few to each phone's own."""
    counts = 0.5 + 5 * np.eye(phones)
    for true, decoded in pairs:
        if GAP not in (true, decoded):
            counts[decoded, true] += 1
    gaps = np.full((phones, phones), constant)
    return {"sub": np.maximum(0, np.log(counts.diagonal() / counts)), "ins": gaps, "del": gaps}


class PenaltyContests:
    """How often a wrong model outscores the true one on the true one's frames.

    Substitution: a against b. Insertion: p then q, against p. Deletion: p' alone, against p' then p.
    """

    def __init__(self, units: Units) -> None:
        builder, self._phones = GraphBuilder(), units.pause
        starts = []
        for phone in range(units.pause):
            starts.append(builder.state())
            builder.end(alone := builder.chain(starts[-1:], units.free[phone]), units.pause)
            for added in range(units.pause):
                builder.end(builder.chain([alone], units.free[added]), added)
        self._graph, self._starts = builder.build(), np.array(starts)

    def counts(self, deficits: np.ndarray, phones: np.ndarray, spans: np.ndarray, rivals: np.ndarray) -> np.ndarray:
        """Wins and contests for each table, shaped (3, 2, phones, phones), from one utterance's aligned phones."""
        counts, size = np.zeros((3, 2, self._phones, self._phones), np.int32), self._phones
        extended = score_segments(deficits, self._graph, self._starts[phones], spans, size + 1)
        for phone, own, longer in zip(phones, rivals, extended, strict=True):
            counts[0, 0, :, phone] += own > own[phone]
            counts[1, 0, :, phone] += longer[:size] > longer[size]
            counts[:2, 1, :, phone] += 1
        joined = np.flatnonzero(spans[:-1, 1] == spans[1:, 0])
        both = np.column_stack([spans[joined, 0], spans[joined + 1, 1]])
        for i, own in zip(
            joined, score_segments(deficits, self._graph, self._starts[phones[joined]], both, size + 1), strict=True
        ):
            counts[2, :, phones[i], phones[i + 1]] += [own[size] > own[phones[i + 1]], 1]
        return counts


def penalty_costs(counts: np.ndarray) -> Arrays:
    """-log Pr[the wrong model wins] + α. Two contests at the table's mean rate are added to every pair's."""
    costs = {}
    for name, (wins, contests) in zip(("sub", "ins", "del"), counts, strict=True):
        mean_rate = (wins.sum() + 1) / (contests.sum() + 2)
        costs[name] = ALPHA - np.log((wins + 2 * mean_rate) / (contests + 2))
    np.fill_diagonal(costs["sub"], 0)
    return costs


def cost_table_text(costs: Arrays, names: Sequence[str]) -> str:
    lines = ["other\tphone\tsub\tins\tdel"]
    for row, column in np.ndindex(costs["sub"].shape):
        values = (f"{costs[name][row, column]:.3f}" for name in ("sub", "ins", "del"))
        # Brackets keep a spreadsheet from reading a final such as -ng as a formula.
        lines.append("\t".join([f"[{names[row]}]", f"[{names[column]}]", *values]))
    return "\n".join(lines) + "\n"
