"""Mel spectra, which our front ends start from."""

from functools import cache
from typing import NamedTuple

import numpy as np

from siann.audio.windows import running_peak
from siann.compiling import kernel
from siann.model.front_end import LogMel

BLOCK_FRAMES = 256


class Filters(NamedTuple):
    """`weights` is shaped (bands, FFT bins). Band b is zero outside the bins from `edges[b]` up to `edges[b + 2]`."""

    weights: np.ndarray
    edges: np.ndarray


@cache
def mel_filters(bands: int, fft_size: int, rate: float, low_hz: float, high_hz: float) -> Filters:
    """Triangles of equal width on the mel scale, as Kaldi draws them."""
    mels = np.log1p(np.fft.rfftfreq(fft_size, 1 / rate) / 700)
    edges, step = np.linspace(np.log1p(low_hz / 700), np.log1p(high_hz / 700), bands + 2, retstep=True)
    weights = np.maximum(0, 1 - np.abs(mels - edges[1:-1, None]) / step).astype(np.float32)
    return Filters(weights, np.searchsorted(mels, edges).astype(np.uint64))


def split_frames(samples: np.ndarray, length: int, hop: int) -> np.ndarray:
    if len(samples) < length:
        return np.zeros((0, length), samples.dtype)
    return np.lib.stride_tricks.sliding_window_view(samples, length)[::hop]


def mel_energies(frames: np.ndarray, window: np.ndarray, filters: Filters) -> np.ndarray:
    bands, bins = filters.weights.shape
    energies = np.empty((len(frames), bands), np.float32)
    # Small blocks stay in the processor's cache.
    padded = np.zeros((min(BLOCK_FRAMES, len(frames)), 2 * (bins - 1)), np.float32)
    for first in range(0, len(frames), BLOCK_FRAMES):
        block = frames[first : first + BLOCK_FRAMES]
        np.multiply(block, window, out=padded[: len(block), : len(window)])
        _pool(np.fft.rfft(padded[: len(block)], norm="ortho"), *filters, energies[first:])
    return energies * padded.shape[1]


@kernel(fastmath=True)
def _pool(spectra: np.ndarray, weights: np.ndarray, edges: np.ndarray, energies: np.ndarray) -> None:
    """As a matrix product, this would mostly multiply zeros, and would keep BLAS's threads spinning on every core."""
    powers = np.empty(spectra.shape[1], np.float32)
    for t in range(len(spectra)):
        for k in range(len(powers)):
            powers[k] = spectra[t, k].real * spectra[t, k].real + spectra[t, k].imag * spectra[t, k].imag
        for band in range(len(weights)):
            total = np.float32(0)
            for k in range(edges[band], edges[band + 2]):
                total += weights[band, k] * powers[k]
            energies[t, band] = total


def log_mel(samples: np.ndarray, settings: LogMel) -> np.ndarray:
    """Each frame's spectral shape and relative level. Gain changes neither, and neither needs the whole recording."""
    rate = settings.sample_rate
    length, hop = round(settings.frame_length * rate), round(settings.frame_shift * rate)
    margin = (length - hop) // 2
    emphasised = np.zeros(-(-len(samples) // hop) * hop + 2 * margin, np.float32)
    # In place, as an hour's temporary arrays would take longer to allocate than to fill.
    inner = emphasised[margin + 1 : margin + len(samples)]
    np.multiply(samples[:-1], np.float32(-settings.preemphasis), out=inner)
    inner += samples[1:]
    filters = mel_filters(settings.bands, 1 << (length - 1).bit_length(), rate, settings.low_hz, settings.high_hz)
    energies = mel_energies(split_frames(emphasised, length, hop), np.hanning(length).astype(np.float32), filters)
    peak = running_peak(energies.sum(axis=1), *settings.level_context) + np.float32(1e-18)
    energies /= peak[:, None]
    energies += np.float32(1e-7)
    bands = np.log(energies, out=energies)
    level = bands.mean(axis=1, keepdims=True)
    bands -= level
    bands /= 2
    return np.concatenate([bands, level / 2 + 4.5], axis=1)
