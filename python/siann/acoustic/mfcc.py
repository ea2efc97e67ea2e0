"""Kaldi's MFCCs, deltas and splicing, for whole recordings at once."""

import tempfile
from collections.abc import Mapping
from typing import Any

import numpy as np
import soxr

from siann.acoustic.spectra import BLOCK_FRAMES, mel_energies, mel_filters, split_frames
from siann.audio.source import SAMPLE_RATE, wav_bytes
from siann.kaldi.programs import run_kaldi

# The options of compute-mfcc-feats, apply-cmvn, add-deltas and splice-feats that are supported, with Kaldi's defaults.
DEFAULTS: dict[str, Any] = {
    "sample-frequency": 16000.0,
    "frame-length": 25.0,
    "preemphasis-coefficient": 0.97,
    "remove-dc-offset": True,
    "window-type": "povey",
    "snip-edges": True,
    "dither": 1.0,
    "num-mel-bins": 23,
    "low-freq": 20.0,
    "high-freq": 0.0,
    "num-ceps": 13,
    "use-energy": True,
    "energy-floor": 0.0,
    "cepstral-lifter": 22.0,
    "norm-means": True,
    "norm-vars": False,
    "delta-order": 2,
    "delta-window": 2,
    "left-context": 4,
    "right-context": 4,
}
WINDOWS = {
    "povey": lambda n: np.hanning(n) ** 0.85,
    "hamming": np.hamming,
    "hanning": np.hanning,
    "rectangular": np.ones,
}
_TINY = np.finfo(np.float32).eps


def mfcc(samples: np.ndarray, options: Mapping[str, Any]) -> np.ndarray:
    rate, bands, count = options["sample-frequency"], options["num-mel-bins"], options["num-ceps"]
    samples = samples if rate == SAMPLE_RATE else soxr.resample(samples, SAMPLE_RATE, rate)
    length, hop = int(rate * options["frame-length"] / 1000), int(rate / 100)
    scaled = samples * np.float32(32768)
    if options["dither"]:
        scaled += np.float32(options["dither"]) * np.random.default_rng(0).standard_normal(len(scaled), np.float32)
    if not options["snip-edges"]:
        frame_count = (len(scaled) + hop // 2) // hop
        scaled = np.pad(scaled, (length // 2 - hop // 2, length), "symmetric")[: (frame_count - 1) * hop + length]
    high = options["high-freq"] + rate / 2 * (options["high-freq"] <= 0)
    filters = mel_filters(bands, 1 << (length - 1).bit_length(), rate, options["low-freq"], high)
    window = WINDOWS[options["window-type"]](length).astype(np.float32)  # type: ignore[operator]
    orders = np.arange(count)
    cosines = np.cos(np.pi / bands * np.outer(np.arange(bands) + 0.5, orders)) * np.sqrt(np.where(orders, 2, 1) / bands)
    if lifter := options["cepstral-lifter"]:
        cosines *= 1 + lifter / 2 * np.sin(np.pi * orders / lifter)

    frames = split_frames(np.pad(scaled, (0, max(0, length - len(scaled)))), length, hop)
    cepstra = np.empty((len(frames), count), np.float32)
    for first in range(0, len(frames), BLOCK_FRAMES):
        block, own = frames[first : first + BLOCK_FRAMES], cepstra[first : first + BLOCK_FRAMES]
        block = block - block.mean(axis=1, keepdims=True) * options["remove-dc-offset"]
        energy = np.einsum("ij,ij->i", block, block)
        block[:, 1:] -= np.float32(options["preemphasis-coefficient"]) * block[:, :-1]
        block[:, 0] *= 1 - options["preemphasis-coefficient"]
        own[:] = np.log(np.maximum(mel_energies(block, window, filters), _TINY)) @ cosines
        if options["use-energy"]:
            own[:, 0] = np.log(np.maximum(energy, max(_TINY, options["energy-floor"])))
    if options.get("pitch") is None:
        return cepstra
    pitch = _kaldi_pitch(wav_bytes(samples, int(rate)), options["pitch"])
    return np.hstack([cepstra[: len(pitch)], pitch[: len(cepstra)]])


def _kaldi_pitch(wav: bytes, options: Mapping[str, str]) -> np.ndarray:
    """Another tracker's pitch would not be the features that the model learnt, so these come from Kaldi itself."""
    with tempfile.NamedTemporaryFile() as raw:
        flags = [f"--{name}={value}" for name, value in options.items()]
        run_kaldi("compute-kaldi-pitch-feats", *flags, "ark:-", f"ark:{raw.name}", stdin=b"u " + wav)
        text = run_kaldi("process-kaldi-pitch-feats", f"ark:{raw.name}", "ark,t:-")
    return np.array(text.split()[2:-1] or [b"0"] * 3, np.float32).reshape(-1, 3)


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
