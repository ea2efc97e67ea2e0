"""Removing a DC offset, which would hide quiet speech from the models."""

import numpy as np

FRAME, NEIGHBOURS, BLOCK = 4000, 4, 1 << 19
# An offset matters once it has this share of the power.
LEAST_SHARE = 0.001


def centred(samples: np.ndarray) -> np.ndarray:
    """Mono samples without their offset, which may drift. Where it is too small to matter, they stay as they are."""
    count = len(samples) // FRAME
    frames = samples[: count * FRAME or None].reshape(max(count, 1), -1)
    means, least = frames.mean(axis=1), LEAST_SHARE * np.einsum("i,i", samples, samples) / len(samples)
    if np.mean(means**2) <= least:
        return samples
    # In double precision, digital silence comes out as exactly 0.
    means, spreads = frames.mean(axis=1, dtype=float), np.array([frame.std() for frame in frames])
    offsets = _offsets(means, spreads)
    if np.mean(offsets**2) <= least:
        return samples
    if offsets.var() <= LEAST_SHARE * np.mean(spreads**2):
        return samples - np.float32(means[spreads.argmin()])
    middles, result = (np.arange(len(offsets)) + 0.5) * FRAME, samples.copy()
    for first in range(0, len(samples), BLOCK):
        block = result[first : first + BLOCK]
        block -= np.interp(np.arange(first, first + len(block)), middles, offsets)
    return result


def _offsets(means: np.ndarray, spreads: np.ndarray) -> np.ndarray:
    """Speech moves a frame's mean a little. So each takes that of its quietest neighbour, unless a step parts them."""
    rows = np.arange(len(means))
    near = np.pad(rows, NEIGHBOURS, "reflect")[rows[:, None] + np.arange(2 * NEIGHBOURS + 1)]
    distances = np.abs(means[near] - np.median(means[near], axis=1, keepdims=True))
    is_level = distances <= 0.1 * spreads[near].max(axis=1, keepdims=True)
    return means[near[rows, np.where(is_level, spreads[near], np.inf).argmin(axis=1)]]
