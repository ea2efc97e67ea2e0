"""Mixing channels, and telling whether they carry the same sound. Samples are shaped (samples, channels)."""

from collections.abc import Sequence

import numpy as np

# 64 ms at 16 kHz, beside which the delay between two microphones is small.
FRAME = 1024
# Bands from 125 to 3,875 Hz, which leave out any offset and mains hum, as bins of a frame's spectrum.
BAND_EDGES = np.arange(8, 249, 16)
# A power ratio of 10 dB, which neither steady noise nor a room's colouring reaches for long.
CLEARLY = 10
# Sound this far under a channel's peak, in power, is no more than a codec's noise or a room's echo.
FAINT = 1e-4
# An event is this many cells of one band and one frame, within this many frames.
EVENT_CELLS, EVENT_FRAMES = 12, 8
# The share of a frame's power that another microphone may still hear so many frames later.
ECHOES = {-1: 0.02, 1: 0.1, 2: 0.02, 3: 0.005, 4: 0.001}
# The least correlation between two spectrograms of one sound.
ALIKE = 0.5
# A sound belongs to a channel that has it louder by this power ratio, 4 dB.
LOUDER = 2.5


def mix(samples: np.ndarray) -> np.ndarray:
    count = samples.shape[1]
    if count == 1 or not len(samples):
        return samples[:, 0]
    # A channel wired in reverse would cancel the others. Offsets say nothing of that, so they are kept out of it.
    some = np.array(samples[::7].T, order="C")
    offsets = some.mean(axis=1)
    some -= offsets[:, None]
    products = some @ some.T
    signs = np.where(products[products.diagonal().argmax()] < -0.25 * products.max(), -1, 1)
    weights = (signs / count).astype(np.float32)
    return samples @ weights + (np.abs(weights) - weights) @ offsets if signs.min() < 0 else samples @ weights


def widened(samples: np.ndarray, count: int) -> np.ndarray:
    """With at least `count` channels, as in joined recordings. Mono goes to them all; otherwise the rest are silent."""
    missing = count - samples.shape[1]
    if missing <= 0:
        return samples
    return np.pad(samples, ((0, 0), (0, missing)), "edge" if samples.shape[1] == 1 else "constant")


def joined(blocks: Sequence[np.ndarray]) -> np.ndarray:
    if len(blocks) == 1:
        return blocks[0]
    if blocks[0].ndim == 1:
        return np.concatenate(blocks)
    count = max(block.shape[1] for block in blocks)
    return np.concatenate([widened(block, count) for block in blocks])


class Comparison:
    """What successive stretches of a recording, at 16 kHz, have shown of its channels."""

    def __init__(self) -> None:
        self._differing: set[tuple[int, int]] = set()
        self._sounding: set[int] = set()
        # The least and greatest ratio of two channels' power, in stretches where one of them sounded.
        self._balance: dict[tuple[int, int], tuple[float, float]] = {}

    def add(self, samples: np.ndarray) -> list[list[int]]:
        """This stretch's channels in groups that carry one sound each. Idle ones are left out, unless all are idle."""
        every = list(range(samples.shape[1]))
        if len(every) == 1 or len(samples) < FRAME:
            return [every]
        power = np.add.reduceat(_spectrogram(samples) ** 2, BAND_EDGES[:-1] - BAND_EDGES[0], axis=2, dtype=float)
        floor = np.quantile(power, 0.1, axis=1, keepdims=True) + FAINT * power.max(axis=(1, 2), keepdims=True)
        floor += FAINT**2 * power.max() + 1e-30
        loud = power > CLEARLY * floor
        sounding = [channel for channel in every if _has_event(loud[channel])]
        self._sounding.update(sounding)
        self._weigh(np.where(loud.any(axis=0), power, 0).sum(axis=(1, 2)), sounding)

        echoed = power.copy()
        for frames, share in ECHOES.items():
            np.maximum(echoed, share * np.roll(power, frames, axis=1), out=echoed)

        def adds_to(a: int, b: int) -> bool:
            """Whether `a` has sound that `b`, at the usual gain between the two, does not account for."""
            ratios = np.ma.array(power[a] / (power[b] + floor[b]), mask=~loud[b])
            gains = np.ma.median(ratios, axis=0).filled(np.ma.median(ratios))
            return _has_event(power[a] > CLEARLY * (floor[a] + gains * (echoed[b] + floor[b])))

        groups: list[list[int]] = []
        for channel in sounding:
            for group in groups:
                if not adds_to(channel, group[0]) and not adds_to(group[0], channel):
                    group.append(channel)
                    break
                self._differing.add((group[0], channel))
            else:
                groups.append([channel])
        return groups or [every]

    def distinct(self) -> list[int]:
        """The first channel to carry each sound so far, or none if all carry the same."""
        firsts: list[int] = []
        for channel in sorted(self._sounding):
            if all((first, channel) in self._differing for first in firsts):
                firsts.append(channel)
        return firsts if len(firsts) > 1 else []

    def _weigh(self, levels: np.ndarray, sounding: list[int]) -> None:
        """Speakers who take long turns differ in no one stretch, but the balance swings between them."""
        levels = levels + FAINT * levels.max()
        for a, b in {(min(a, b), max(a, b)) for a in sounding for b in range(len(levels)) if a != b}:
            ratio = levels[a] / levels[b]
            least, greatest = self._balance.get((a, b), (ratio, ratio))
            least, greatest = self._balance[a, b] = min(least, ratio), max(greatest, ratio)
            if greatest > CLEARLY**2 * least:
                self._differing.add((a, b))


def locate(samples: np.ndarray, group: list[int]) -> tuple[int | None, set[int]]:
    """Where a short sound that was heard in `group` comes from, and all the channels that carry it.

    It comes from the loudest of them, or from None if it is about as loud on every channel.
    """
    spectra = _spectrogram(np.pad(samples, ((0, max(0, 2 * FRAME - len(samples))), (0, 0)), "edge"))
    changes = (spectra - spectra.mean(axis=1, keepdims=True)).reshape(len(spectra), -1).astype(float)
    products = changes @ changes.T
    power = products.diagonal()
    strongest = max(group, key=power.__getitem__)
    carriers = {*group, *np.flatnonzero(products[strongest] > ALIKE * np.sqrt(power * power[strongest])).tolist()}
    loudest = [channel for channel in sorted(carriers) if LOUDER * power[channel] >= power[list(carriers)].max()]
    return None if len(loudest) == len(power) else loudest[0], carriers


def _spectrogram(samples: np.ndarray) -> np.ndarray:
    """Magnitudes, shaped (channels, frames, bins)."""
    frames = samples[: len(samples) // FRAME * FRAME].T.reshape(samples.shape[1], -1, FRAME)
    window = np.hanning(FRAME + 1)[:-1].astype(np.float32)
    return np.abs(np.fft.rfft(frames * window)[:, :, BAND_EDGES[0] : BAND_EDGES[-1]])


def _has_event(cells: np.ndarray) -> bool:
    return bool(np.convolve(cells.sum(axis=1), np.ones(EVENT_FRAMES)).max() >= EVENT_CELLS)
