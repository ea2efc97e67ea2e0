"""Viterbi through a transcript of any length: every state within a band, with no beam.

A beam would lose the right path wherever it waits in a gap while a wrong one matches the speech by chance.
"""

from collections.abc import Callable
from typing import NamedTuple

import numpy as np

from siann.compiling import kernel

BLOCK_FRAMES = 128
# Arcs lead backwards only within a phone, so a path never was further ahead than this.
MOST_PHONE_STATES = 32
ARC = np.dtype([("source", "u4"), ("target", "u4"), ("weight", "f4")])


class Trellis(NamedTuple):
    """Paths begin in state 0, which emits nothing. `skips` are arcs that take no frame, at most one into a state.

    Both lists are in order of target.
    """

    columns: np.ndarray
    arcs: np.ndarray
    skips: np.ndarray
    exit_weights: np.ndarray


def banded_path(
    trellis: Trellis, emissions: Callable[[slice], np.ndarray], bands: np.ndarray
) -> tuple[np.ndarray, np.ndarray]:
    """The state of each frame and what it emits there, or nothing if no path reaches an end.

    `bands` has a row for each block of frames: its first state, and the state after its last. Only the scores at the
    blocks' edges are kept; each block is searched again on the way back.
    """
    arc_edges, skip_edges = (
        np.searchsorted(arcs["target"], np.arange(len(trellis.columns) + 1)) for arcs in (trellis.arcs, trellis.skips)
    )

    def search(block: int, entering: np.ndarray) -> tuple[np.ndarray, ...]:
        first, last = bands[block, 0], bands[block, 0] + len(entering)
        arcs = _within(trellis.arcs[arc_edges[first] : arc_edges[last]], first, last)
        skips = _within(trellis.skips[skip_edges[first] : skip_edges[last]], first, last)
        frames = emissions(slice(block * BLOCK_FRAMES, (block + 1) * BLOCK_FRAMES))
        return _forward(entering, frames, trellis.columns[first:last], arcs, skips), arcs, skips, frames

    checkpoints, leaving, offset = [], np.zeros(1, np.float32), 0
    for block, (first, last) in enumerate(bands.tolist()):
        entering, kept = np.full(last - first, -np.inf, np.float32), leaving[first - offset : last - offset]
        # Keeping the best at zero saves float32's precision over a long recording.
        entering[: len(kept)] = kept - kept.max(initial=-1e30)
        checkpoints.append(entering)
        leaving, offset = search(block, entering)[0][-1].copy(), first
    totals = leaving + trellis.exit_weights[offset : offset + len(leaving)]
    if totals.max() == -np.inf:
        return np.zeros(0, int), np.zeros(0)
    paths, emitted, state = [], [], offset + int(totals.argmax())
    for block in reversed(range(len(bands))):
        scores, arcs, skips, frames = search(block, checkpoints[block][: state - bands[block, 0] + MOST_PHONE_STATES])
        path = bands[block, 0] + _backward(scores, arcs, skips, state - bands[block, 0])
        paths.append(path[1:])
        emitted.append(frames[np.arange(len(frames)), trellis.columns[path[1:]]])
        state = path[0]
    return np.concatenate(paths[::-1]), np.concatenate(emitted[::-1])


@kernel()
def _within(arcs: np.ndarray, first: int, last: int) -> np.ndarray:
    """Those that come from within the band too, with states counted from its first."""
    kept, count = np.empty_like(arcs), 0
    for arc in arcs:
        if first <= arc.source < last:
            kept[count].source, kept[count].target, kept[count].weight = (
                arc.source - first,
                arc.target - first,
                arc.weight,
            )
            count += 1
    return kept[:count]


@kernel()
def _forward(
    entering: np.ndarray, frames: np.ndarray, columns: np.ndarray, arcs: np.ndarray, skips: np.ndarray
) -> np.ndarray:
    """Each state's score before the first frame, and after every frame."""
    scores = np.empty((len(frames) + 1, len(columns)), np.float32)
    scores[0] = entering
    for t in range(len(frames)):
        before, after, frame = scores[t], scores[t + 1], frames[t]
        after[:] = -np.inf
        for arc in arcs:
            arriving = before[arc.source] + arc.weight
            after[arc.target] = arriving if arriving > after[arc.target] else after[arc.target]
        for state in range(len(columns)):
            after[state] += frame[columns[state]]
        for arc in skips:
            after[arc.target] = max(after[arc.target], after[arc.source] + arc.weight)
    return scores


@kernel()
def _backward(scores: np.ndarray, arcs: np.ndarray, skips: np.ndarray, last_state: int) -> np.ndarray:
    """The state before the first frame, and the state that emits each frame."""
    path, state = np.empty(len(scores), np.int64), np.int64(last_state)
    first_arc, skip_into = np.zeros(scores.shape[1] + 1, np.int64), np.full(scores.shape[1], -1)
    for arc in arcs:
        first_arc[arc.target + 1] += 1
    first_arc = np.cumsum(first_arc)
    for i in range(len(skips)):
        skip_into[skips[i].target] = i
    for t in range(len(scores) - 1, 0, -1):
        while skip_into[state] >= 0:
            skip = skips[skip_into[state]]
            if scores[t, skip.source] + skip.weight < scores[t, state]:
                break
            state = np.int64(skip.source)
        path[t], best = state, np.float32(-np.inf)
        for arc in arcs[first_arc[state] : first_arc[state + 1]]:
            if scores[t - 1, arc.source] + arc.weight > best:
                best, state = scores[t - 1, arc.source] + arc.weight, np.int64(arc.source)
    path[0] = state
    return path
