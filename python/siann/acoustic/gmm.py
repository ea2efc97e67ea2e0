"""Applying Kaldi's diagonal GMMs as one matrix product, with CMVN and fMLLR for each speaker."""

import copy
from collections.abc import Sequence
from typing import Self

import numpy as np

from siann.acoustic.cmvn import Moments, apply_cmvn, moments_of
from siann.acoustic.mfcc import add_deltas, splice
from siann.acoustic.scorer import Scorer, Scores
from siann.compiling import kernel
from siann.model.acoustic import Gmm

BLOCK_FRAMES = 128
BLOCK_PDFS = 64
SAMPLED_FRAMES = 5
# As in Kaldi: fewer frames of speech than this leave a speaker's features as they are.
MIN_FMLLR_FRAMES = 500
FMLLR_ITERATIONS = 10


class GmmScorer(Scorer):
    pools_speakers = True

    def __init__(self, gmm: Gmm) -> None:
        self._gmm, self._mixtures = gmm, gmm.plain
        self._moments: Moments | None = None
        self._fmllr: np.ndarray | None = None

    def for_speaker(self, features: Sequence[np.ndarray]) -> Self:
        """Normalises by all of a speaker's recordings, not by each alone."""
        scorer = copy.copy(self)
        scorer._moments = moments_of(np.concatenate(features))
        return scorer

    def transformed(self, features: np.ndarray) -> np.ndarray:
        options = self._gmm.pipeline
        features = apply_cmvn(options, features, self._moments or moments_of(features))
        if options.transform is not None:
            spliced = splice(features, options.left_context, options.right_context).reshape(len(features), -1)
            features = _affine(spliced, options.transform)
        else:
            features = add_deltas(features, options.delta_order, options.delta_window)
        return features if self._fmllr is None else _affine(features, self._fmllr)

    def score(self, features: np.ndarray, needed: np.ndarray | None = None) -> Scores:
        powers = _powers(self.transformed(features))
        if needed is None or len(needed) > len(self._mixtures.offsets) / 2:
            loglikes = self._loglikes(powers)
        else:
            # The other pdfs only say how much better another text could do, for which a sample of frames is enough.
            exact, sampled = self._loglikes(powers, needed), self._loglikes(powers[::SAMPLED_FRAMES])
            best = exact.max(axis=1, keepdims=True)
            loglikes = np.repeat(sampled - best[::SAMPLED_FRAMES], SAMPLED_FRAMES, axis=0)[: len(powers)]
            loglikes += best
            loglikes[:, needed] = exact
        return Scores(loglikes)

    def _loglikes(self, powers: np.ndarray, pdfs: np.ndarray | None = None) -> np.ndarray:
        weights, offsets = self._mixtures.weights, self._mixtures.offsets
        if pdfs is not None:
            sizes = offsets[pdfs + 1] - offsets[pdfs]
            rows = np.repeat(offsets[pdfs] - np.cumsum(sizes) + sizes, sizes) + np.arange(sizes.sum())
            weights, offsets = weights[rows], np.concatenate([[0], np.cumsum(sizes)])
        loglikes = np.empty((len(powers), len(offsets) - 1), np.float32)
        # Blocks this small stay in the processor's cache between the product and the sum.
        for first in range(0, len(powers), BLOCK_FRAMES):
            block = np.ascontiguousarray(powers[first : first + BLOCK_FRAMES].T)
            for pdf in range(0, len(offsets) - 1, BLOCK_PDFS):
                edges = offsets[pdf : pdf + BLOCK_PDFS + 1]
                peaks, sums = _mix(weights[edges[0] : edges[-1]] @ block, edges - edges[0])
                loglikes[first : first + BLOCK_FRAMES, pdf : pdf + BLOCK_PDFS] = (peaks + np.log(sums)).T
        return loglikes

    def adapted(self, features: Sequence[np.ndarray], pdfs: Sequence[np.ndarray]) -> Self:
        """The speaker-adapted model, given a first pass's pdf for each frame, or -1 where there is no speech."""
        aligned = np.concatenate(pdfs)
        if not self._gmm.adapted or np.sum(aligned >= 0) < MIN_FMLLR_FRAMES:
            return self
        x = np.concatenate([self.transformed(part) for part in features])[aligned >= 0]
        aligned = aligned[aligned >= 0]
        powers, expected = _powers(x), np.empty((len(x), 2 * x.shape[1] + 1))
        offsets = self._mixtures.offsets
        for pdf in np.unique(aligned):
            frames, rows = aligned == pdf, slice(offsets[pdf], offsets[pdf + 1])
            loglikes = powers[frames] @ self._mixtures.weights[rows].T
            shares = np.exp(loglikes - loglikes.max(axis=1, keepdims=True))
            expected[frames] = shares / shares.sum(axis=1, keepdims=True) @ self._gmm.adapted.weights[rows]
        scorer = copy.copy(self)
        scorer._mixtures = self._gmm.adapted
        scorer._fmllr = _estimate_fmllr(x, expected[:, : x.shape[1]], -2 * expected[:, x.shape[1] : -1])
        return scorer


def _estimate_fmllr(x: np.ndarray, means_over_variances: np.ndarray, precisions: np.ndarray) -> np.ndarray:
    """The row-by-row update of Gales (1998)."""
    extended, size = np.hstack([x, np.ones((len(x), 1))]), x.shape[1]
    linear = means_over_variances.T @ extended
    inverses = [np.linalg.pinv((extended.T * precision) @ extended, hermitian=True) for precision in precisions.T]
    transform = np.eye(size, size + 1)
    for _ in range(FMLLR_ITERATIONS):
        inverse = np.linalg.inv(transform[:, :size])
        for i in range(size):
            column = inverse[:, i].copy()
            direction = inverses[i][:, :size] @ column
            a, b = direction[:size] @ column, direction @ linear[i]
            row = (np.copysign(np.sqrt(b * b + 4 * a * len(x)), b) - b) / (2 * a) * direction + inverses[i] @ linear[i]
            inverse -= np.outer(column, (row - transform[i])[:size] @ inverse) / (row[:size] @ column)
            transform[i] = row
    return transform.astype(np.float32)


def _affine(features: np.ndarray, matrix: np.ndarray) -> np.ndarray:
    size = features.shape[1]
    return features @ matrix[:, :size].T + (matrix[:, size] if matrix.shape[1] > size else 0)


def _powers(x: np.ndarray) -> np.ndarray:
    return np.hstack([x, x * x, np.ones((len(x), 1), np.float32)])


@kernel(fastmath=True)
def _mix(gaussians: np.ndarray, offsets: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """For each pdf and frame: its best Gaussian's log-likelihood, and the sum of its likelihoods over that one."""
    frames, one = gaussians.shape[1], np.float32(1)
    peaks = np.full((len(offsets) - 1, frames), -1e30, np.float32)
    sums = np.zeros_like(peaks)
    for pdf in range(len(peaks)):
        rows = range(np.uint64(offsets[pdf]), np.uint64(offsets[pdf + 1]))
        for g in rows:
            for t in range(frames):
                peaks[pdf, t] = gaussians[g, t] if gaussians[g, t] > peaks[pdf, t] else peaks[pdf, t]
        for g in rows:
            for t in range(frames):
                # exp(x) as the 64th power of a series for exp(x / 64), which vectorises where a library call does not.
                y = (gaussians[g, t] - peaks[pdf, t]) * np.float32(1 / 64)
                y = y if y > np.float32(-0.5) else np.float32(-0.5)
                power = one + y * (one + y * (np.float32(1 / 2) + y * np.float32(1 / 6)))
                for _ in range(6):
                    power *= power
                sums[pdf, t] += power
    return peaks, sums
