"""Kaldi's MFCCs, deltas and splicing, for whole recordings at once."""

import numpy as np

from siann.acoustic.spectra import BLOCK_FRAMES, mel_energies, mel_filters, split_frames
from siann.model.front_end import Mfcc

WINDOWS = {
    "povey": lambda n: np.hanning(n) ** 0.85,
    "hamming": np.hamming,
    "hanning": np.hanning,
    "rectangular": np.ones,
}
_TINY = np.finfo(np.float32).eps


def is_plain(options: Mfcc) -> bool:
    """Whether `mfcc` can compute them."""
    is_usual = options.raw_energy and options.round_to_power_of_two and not options.htk_compat
    return is_usual and options.window_type in WINDOWS


def mfcc(samples: np.ndarray, options: Mfcc) -> np.ndarray:
    """Of samples at the options' own frequency, and without pitch."""
    rate, bands, count = options.sample_frequency, options.num_mel_bins, options.num_ceps
    length, hop = int(rate * options.frame_length / 1000), int(rate * options.frame_shift / 1000)
    scaled = samples * np.float32(32768)
    if options.dither:
        scaled += np.float32(options.dither) * np.random.default_rng(0).standard_normal(len(scaled), np.float32)
    if not options.snip_edges:
        frame_count = (len(scaled) + hop // 2) // hop
        scaled = np.pad(scaled, (length // 2 - hop // 2, length), "symmetric")[: (frame_count - 1) * hop + length]
    high = options.high_freq + rate / 2 * (options.high_freq <= 0)
    filters = mel_filters(bands, 1 << (length - 1).bit_length(), rate, options.low_freq, high)
    window = WINDOWS[options.window_type](length).astype(np.float32)  # type: ignore[operator]
    orders = np.arange(count)
    cosines = np.cos(np.pi / bands * np.outer(np.arange(bands) + 0.5, orders)) * np.sqrt(np.where(orders, 2, 1) / bands)
    if lifter := options.cepstral_lifter:
        cosines *= 1 + lifter / 2 * np.sin(np.pi * orders / lifter)

    frames = split_frames(np.pad(scaled, (0, max(0, length - len(scaled)))), length, hop)
    cepstra = np.empty((len(frames), count), np.float32)
    for first in range(0, len(frames), BLOCK_FRAMES):
        block, rows = frames[first : first + BLOCK_FRAMES], cepstra[first : first + BLOCK_FRAMES]
        block = block - block.mean(axis=1, keepdims=True) * options.remove_dc_offset
        energy = np.einsum("ij,ij->i", block, block)
        block[:, 1:] -= np.float32(options.preemphasis_coefficient) * block[:, :-1]
        block[:, 0] *= 1 - options.preemphasis_coefficient
        rows[:] = np.log(np.maximum(mel_energies(block, window, filters), _TINY)) @ cosines
        if options.use_energy:
            rows[:, 0] = np.log(np.maximum(energy, max(float(_TINY), options.energy_floor)))
    return cepstra


def splice(features: np.ndarray, before: int, after: int) -> np.ndarray:
    """Shaped (frames, before + 1 + after, dimension); the first and last frames stand in beyond the edges."""
    rows = np.arange(len(features))[:, None] + np.arange(-before, after + 1)
    return features[rows.clip(0, len(features) - 1)]


def add_deltas(features: np.ndarray, order: int, width: int) -> np.ndarray:
    slope = np.arange(-width, width + 1) / np.sum(np.arange(-width, width + 1) ** 2)
    kernels = [np.ones(1)]
    for _ in range(order):
        kernels.append(np.convolve(kernels[-1], slope))
    weights = np.array([np.pad(kernel, order * width - len(kernel) // 2) for kernel in kernels], np.float32)
    return (weights @ splice(features, order * width, order * width)).reshape(len(features), -1)
