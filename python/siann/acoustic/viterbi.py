"""Viterbi by token passing. It serves keyword search, phone ranking and penalty estimation."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from numba.extending import register_jitable

from siann.compiling import kernel

Flag = bool | np.bool_
NO_LABEL = -1
# A path's end: its label, its first frame, the frame after its last, its score, and its last row of the trail.
END = np.dtype([("label", "i4"), ("start", "i4"), ("end", "i4"), ("score", "f4"), ("row", "i4")])


@register_jitable
def overlap(start: float, end: float, other_start: float, other_end: float) -> bool:
    """Whether two stretches are one occurrence. Two occurrences in a row may share a little at their edges."""
    return min(end, other_end) - max(start, other_start) > 0.3 * min(end - start, other_end - other_start)


class Graph(NamedTuple):
    """State s emits column `columns[s]`, and has the arcs from `first_arc[s]` up to `first_arc[s + 1]`.

    A path may end in a state with a label. `slots`, `states` and `scores` are working space, kept with the graph
    so that a short search of a large graph allocates nothing.
    """

    columns: np.ndarray
    first_arc: np.ndarray
    targets: np.ndarray
    weights: np.ndarray
    labels: np.ndarray
    slots: np.ndarray
    states: np.ndarray
    scores: np.ndarray


class GraphBuilder:
    """A state without a column emits nothing and only serves as a start: its arcs are the ways in."""

    def __init__(self) -> None:
        self._columns: list[int] = []
        self._arcs: list[tuple[int, int, float]] = []
        self._ends: list[tuple[int, int]] = []

    def state(self, column: int = 0) -> int:
        self._columns.append(column)
        return len(self._columns) - 1

    def arc(self, source: int, target: int, weight: float = 0.0) -> None:
        self._arcs.append((source, target, weight))

    def chain(
        self, sources: Sequence[int], columns: Sequence[int], *, per_frame: float = 0.0, entry: float = 0.0
    ) -> int:
        """States in a row, each with a self-loop, entered from any of `sources`. Returns the last."""
        for column in columns:
            state = self.state(column)
            self._arcs += [(source, state, per_frame + entry) for source in sources]
            self.arc(state, state, per_frame)
            sources, entry = [state], 0.0
        return state

    def end(self, state: int, label: int = 0) -> None:
        self._ends.append((state, label))

    def build(self) -> Graph:
        count = len(self._columns)
        arcs = np.array(self._arcs, [("source", "i4"), ("target", "i4"), ("weight", "f4")])
        arcs = arcs[np.argsort(arcs["source"], kind="stable")]
        labels = np.full(count, NO_LABEL, np.int32)
        for state, label in self._ends:
            labels[state] = label
        first_arc = np.searchsorted(arcs["source"], np.arange(count + 1)).astype(np.uint32)
        return Graph(
            np.array(self._columns, np.uint32),
            first_arc,
            arcs["target"].astype(np.uint32),
            arcs["weight"].copy(),
            labels,
            np.full(count + 1, -1, np.int32),
            np.empty((4, count + 1), np.uint32),
            np.empty((2, count + 1), np.float32),
        )


@kernel()
def viterbi(
    loglikes: np.ndarray, graph: Graph, start: int | np.int64, beam: float, floor: float, anywhere: Flag, trace: Flag
) -> tuple[np.ndarray, np.ndarray]:
    """Token passing from the state `start`. A token goes once it is `beam` behind the best, or below `floor`.

    Paths span all frames and each label's best is returned; or, `anywhere`, they span any frames and each label's
    best among those that overlap is returned. With `trace`, the trail's rows hold a state and the row before.
    """
    columns, first_arc, targets, weights, labels, slots, work, work_scores = graph
    states, new_states, origins, new_origins = work[0], work[1], work[2], work[3]
    scores, new_scores = work_scores[0], work_scores[1]
    ends, found = np.empty(64, END), 0
    trail, rows = np.empty((4 * len(loglikes) if trace else 0, 2), np.int32), 0
    latest = np.full(labels.max() + 1 if anywhere else 0, -1, np.int32)
    count = 0
    for t in range(len(loglikes)):
        if t == 0 or anywhere:
            states[count], scores[count], origins[count] = start, 0, t
            count += 1
        reached = 0
        for i in range(count):
            state, score, origin = states[i], scores[i], origins[i]
            for arc in range(first_arc[state], first_arc[state + np.uint32(1)]):
                target, arriving = targets[arc], score + weights[arc]
                slot = slots[target]
                if slot < 0:
                    slots[target] = reached
                    new_states[reached], new_scores[reached], new_origins[reached] = target, arriving, origin
                    reached += 1
                elif arriving > new_scores[np.uint32(slot)]:
                    new_scores[np.uint32(slot)], new_origins[np.uint32(slot)] = arriving, origin
        frame, best = loglikes[t], np.float32(-np.inf)
        for i in range(reached):
            slots[new_states[i]] = -1
            new_scores[i] += frame[columns[new_states[i]]]
            best = max(best, new_scores[i])
        count, least = 0, max(best - beam, floor)
        for i in range(reached):
            states[count], scores[count], origins[count] = new_states[i], new_scores[i], new_origins[i]
            count += new_scores[i] >= least
        if trace:
            if rows + count > len(trail):
                trail = np.concatenate((trail, np.empty((rows // 2 + count, 2), np.int32)))
            for i in range(count):
                trail[rows, 0], trail[rows, 1] = states[i], origins[i]
                origins[i] = rows
                rows += 1
        if anywhere or t == len(loglikes) - 1:
            if found + count > len(ends):
                ends = np.concatenate((ends, np.empty(found + count, END)))
            found = _note_ends(ends, found, latest, labels, states, scores, origins, count, t)
    return ends[:found], trail


@kernel(inline="always")
def _note_ends(
    ends: np.ndarray,
    found: int,
    latest: np.ndarray,
    labels: np.ndarray,
    states: np.ndarray,
    scores: np.ndarray,
    origins: np.ndarray,
    count: int,
    t: int,
) -> int:
    for i in range(count):
        label = labels[states[i]]
        if label == NO_LABEL:
            continue
        score, place = scores[i], found
        if len(latest):
            rival = latest[label]
            if rival >= 0 and overlap(ends[rival].start, ends[rival].end, int(origins[i]), t + 1):
                if score <= ends[rival].score:
                    continue
                place = rival
            latest[label] = place
        end = ends[place]
        end.label, end.score, end.row = label, score, origins[i]
        end.start, end.end = origins[i] if len(latest) else 0, t + 1
        found += place == found
    return found


@kernel()
def best_path(loglikes: np.ndarray, graph: Graph, start: int, beam: float) -> np.ndarray:
    """The state of each frame, or nothing if no path within the beam reaches an end."""
    # Literal flags would make Numba compile the kernel again for each combination.
    ends, trail = viterbi(loglikes, graph, np.int64(start), beam, -np.inf, np.bool_(False), np.bool_(True))
    path = np.empty(len(loglikes) if len(ends) else 0, np.int32)
    row = ends[np.argmax(ends["score"])].row if len(ends) else 0
    for t in range(len(path) - 1, -1, -1):
        path[t], row = trail[row, 0], trail[row, 1]
    return path


@kernel()
def score_segments(
    loglikes: np.ndarray, graph: Graph, starts: np.ndarray, spans: np.ndarray, labels: int
) -> np.ndarray:
    """For each span of frames, the best score of each label that its start state leads to."""
    scores = np.full((len(spans), labels), -np.inf, np.float32)
    for i in range(len(spans)):
        segment = loglikes[spans[i, 0] : spans[i, 1]]
        for end in viterbi(segment, graph, np.int64(starts[i]), np.inf, -np.inf, np.bool_(False), np.bool_(False))[0]:
            scores[i, end.label] = max(scores[i, end.label], end.score)
    return scores


@kernel()
def align_segments(loglikes: np.ndarray, graph: Graph, starts: np.ndarray, spans: np.ndarray) -> np.ndarray:
    """The best path's states through each span, one span after another. Each span must be long enough for a path."""
    states, done = np.empty((spans[:, 1] - spans[:, 0]).sum(), np.int32), 0
    for i in range(len(spans)):
        path = best_path(loglikes[spans[i, 0] : spans[i, 1]], graph, starts[i], np.inf)
        states[done : done + len(path)] = path
        done += len(path)
    return states
