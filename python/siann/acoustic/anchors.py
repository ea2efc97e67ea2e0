"""Roughly where a long recording is in its transcript, so that alignment need search only a band around it.

Three phones in a row that are both heard and written make a seed. The best chain of seeds, which may jump ahead in the
audio or in the text, gives the anchors.
"""

from collections.abc import Mapping, Sequence

import numpy as np

from siann.acoustic.banded import BLOCK_FRAMES
from siann.compiling import kernel
from siann.text.words import Transcript, phones_of

SEED_PHONES = 3
# Of a seed's places in the text, only this many are tried, which keeps repetitive text linear in time.
PLACES = 24
# A chain's score is a log-likelihood ratio against chance. Seeds further apart than `REACH` phones need a jump.
MATCH, DISTANCE, DRIFT, JUMP, REACH = 1.6, 0.1, 0.5, 18.0, 50
LEAST_PHONE_FRAMES = 3
# The band reaches this far past the anchors around a block.
MARGIN_FRAMES, MARGIN_STRETCHES = 300, 10
# Between anchors more than this many frames times stretches apart, it keeps near the straight line that joins them.
LARGEST_AREA, STRETCHES_OFF_LINE = 30_000_000, 200


def stretch_bands(heard: np.ndarray, transcript: Transcript, numbers: Mapping[str, int]) -> np.ndarray:
    """For each block of frames, the first and last stretch that it may hold.

    `heard` has the number of each frame's best phone, or -1 in a pause.
    """
    starts = np.flatnonzero(np.diff(heard, prepend=-2))
    starts = starts[(np.diff(starts, append=len(heard)) >= LEAST_PHONE_FRAMES) & (heard[starts] >= 0)]
    starts = starts[np.diff(heard[starts], prepend=-1) != 0]
    written = np.array(
        [
            (index, numbers[phone])
            for index, readings in enumerate(transcript)
            for word in readings[0]
            for pronunciation in word.pronunciations[:1]
            for phone in phones_of(pronunciation)
        ],
        int,
    ).reshape(-1, 2)
    rows, places = anchors(heard[starts], written[:, 1])
    # The text begins before frame 0, which may be an anchor itself.
    frames = np.concatenate([[-1], starts[rows], [len(heard)]])
    stretches = np.concatenate([[0], written[places, 0], [len(transcript)]])

    blocks = np.arange(0, len(heard), BLOCK_FRAMES)
    early, late = (blocks - MARGIN_FRAMES).clip(-1), (blocks + BLOCK_FRAMES + MARGIN_FRAMES).clip(max=len(heard))
    before, after = np.searchsorted(frames, early, "right") - 1, np.searchsorted(frames, late)
    reach = np.where(np.diff(frames) * np.diff(stretches) > LARGEST_AREA, STRETCHES_OFF_LINE, len(transcript))
    first = np.maximum(stretches[before] - MARGIN_STRETCHES, np.interp(early, frames, stretches) - reach[before])
    last = np.minimum(stretches[after] + MARGIN_STRETCHES, np.interp(late, frames, stretches) + reach[after - 1])
    return np.column_stack([first, last]).clip(0, len(transcript)).astype(int)


def anchors(heard: Sequence[int] | np.ndarray, written: Sequence[int] | np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Places in the two strings of phones that belong together, in order."""
    heard_seeds, written_seeds = _seeds(heard), _seeds(written)
    size = len(written_seeds)
    keys = np.sort(written_seeds * size + np.arange(size))
    first, last = (np.searchsorted(keys, (heard_seeds + step) * size) for step in (0, 1))
    in_proportion = np.searchsorted(keys, heard_seeds * size + np.arange(len(first)) * size // max(1, len(first)))
    counts = np.minimum(last - first, PLACES)
    first = np.clip(in_proportion - PLACES // 2, first, last - counts)
    rows = np.repeat(np.arange(len(first)), counts)
    places = keys[np.repeat(first - np.cumsum(counts) + counts, counts) + np.arange(len(rows))] % max(1, size)
    # Within a row, later places come first, so that no seed follows one of its own row.
    order = np.lexsort((-places, rows))
    chain = order[_best_chain(rows[order], places[order], size)]
    return rows[chain], places[chain]


def _seeds(phones: Sequence[int] | np.ndarray) -> np.ndarray:
    """A number for each run of `SEED_PHONES`."""
    numbers, count = np.asarray(phones, np.int64), max(0, len(phones) - SEED_PHONES + 1)
    return np.sum([numbers[i : i + count] << (12 * i) for i in range(SEED_PHONES)], axis=0)


@kernel()
def _best_chain(rows: np.ndarray, places: np.ndarray, size: int) -> np.ndarray:
    scores, previous = np.zeros(len(rows)), np.full(len(rows), -1)
    # For each place, the seed most worth continuing; and a Fenwick tree of the best seed before each place.
    at_place, tree = np.full(size, -1), np.full(size + 1, -1)
    for seed in range(len(rows)):
        row, place = rows[seed], places[seed]
        best, node = SEED_PHONES * MATCH, place
        while node > 0:
            other, node = tree[node], node - (node & -node)
            if other >= 0 and scores[other] - JUMP + SEED_PHONES * MATCH > best:
                best, previous[seed] = scores[other] - JUMP + SEED_PHONES * MATCH, other
        for other in at_place[max(0, place - REACH) : place]:
            if other >= 0 and row - rows[other] <= REACH:
                down, across = row - rows[other], place - places[other]
                gain = MATCH * min(down, across, SEED_PHONES) - DISTANCE * down - DRIFT * abs(down - across)
                if scores[other] + gain > best:
                    best, previous[seed] = scores[other] + gain, other
        scores[seed], other = best, at_place[place]
        if other < 0 or row - rows[other] > REACH or best > scores[other] - DRIFT * (row - rows[other]):
            at_place[place] = seed
        node = place + 1
        while node <= size:
            if tree[node] < 0 or best > scores[tree[node]]:
                tree[node] = seed
            node += node & -node
    chain, length = np.empty(len(rows), np.int64), 0
    seed = int(np.argmax(scores)) if len(rows) and scores.max() > JUMP else -1
    while seed >= 0:
        chain[length], seed, length = seed, previous[seed], length + 1
    return chain[:length][::-1]
