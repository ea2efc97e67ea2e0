"""Unbroken pitch by UPDUDP (Chen and Jang, 2008), and volume. Frame t is centred at (t + 0.5) * 10 ms."""

from collections.abc import Iterator
from dataclasses import dataclass, replace

import numba
import numpy as np

from siann.audio.source import SAMPLE_RATE, Audio, read_blocks
from siann.audio.windows import FRAME_SECONDS, HOP, running_peak, sliding_windows

LOWEST_HZ, HIGHEST_HZ = 55, 650
# Half a semitone apart, or one sample where that is more.
LAGS = np.unique(np.rint(SAMPLE_RATE / np.geomspace(HIGHEST_HZ, LOWEST_HZ, 86)).astype(np.int64))
# θ, for distances in semitones and an AMDF divided by its mean.
SMOOTHNESS = 0.02
# Every multiple of a period fits as well as the period itself, so longer lags cost a little more.
COST_PER_OCTAVE = 0.07
LOWPASS_HZ = 900
# After the low-pass filter, every fourth sample is enough to sum over; lags keep their full resolution.
DECIMATION = 4
MARGIN = 3 * HOP
AUDIBLE, VOICED = 0.03, 0.12

_SEMITONES = 12 * np.log2(SAMPLE_RATE / LAGS)
_TAPS = np.sinc(np.arange(-24, 25) * 2 * LOWPASS_HZ / SAMPLE_RATE) * np.hamming(49)


@dataclass(frozen=True)
class PitchTrack:
    """`volume` is a 30 ms frame's sum of absolute samples. `voicing`, from 0 to 1, says how far to trust `hz`."""

    time: np.ndarray
    hz: np.ndarray
    volume: np.ndarray
    voicing: np.ndarray

    @property
    def semitones(self) -> np.ndarray:
        return 12 * np.log2(self.hz / 100)

    @property
    def decibels(self) -> np.ndarray:
        return 20 * np.log10(self.volume / (self.volume.max(initial=0) + 1e-30) + 1e-4)


def pitch(audio: Audio, *, sample_rate: int = SAMPLE_RATE) -> PitchTrack:
    """Pitch and volume of a file, or of an array sampled at `sample_rate`."""
    parts = [vars(part).values() for part in pitch_blocks(audio, sample_rate=sample_rate)]
    return PitchTrack(*map(np.concatenate, zip(*parts, strict=True)))


def pitch_blocks(audio: Audio, *, sample_rate: int = SAMPLE_RATE) -> Iterator[PitchTrack]:
    for window in sliding_windows(read_blocks(audio, sample_rate=sample_rate), core=3000, before=200, after=200):
        track = track_pitch(window.samples, window.first)
        yield PitchTrack(*(values[window.core] for values in vars(track).values()))


def track_pitch(samples: np.ndarray, first_frame: int = 0) -> PitchTrack:
    """Where there is no voice to follow, the contour is drawn straight, so that a faint hum cannot pull it away."""
    track = updudp(samples, first_frame)
    heard = track.voicing > AUDIBLE
    return replace(track, hz=np.interp(track.time, track.time[heard], track.hz[heard])) if heard.any() else track


def updudp(samples: np.ndarray, first_frame: int = 0) -> PitchTrack:
    frames = -(-len(samples) // HOP)
    padded = np.zeros(frames * HOP + 2 * MARGIN, np.float32)
    padded[MARGIN : MARGIN + len(samples)] = samples - samples.mean()
    phases = _lowpassed_phases(padded, _TAPS.astype(np.float32))
    amdf = _amdf(phases, LAGS, frames)
    level = amdf.mean(axis=1) + np.float32(1e-20)
    amdf /= level[:, None]
    # Quiet and aperiodic frames get little say, so the contour runs level through them instead of shooting up.
    periodicity = np.clip(1.3 - 1.6 * amdf.min(axis=1), 0, 1)
    voicing = periodicity**2 * np.minimum(1, 4 * level / running_peak(level, 100, 100)) * (level > 1e-19)
    path = _best_path(amdf, voicing, _SEMITONES, SMOOTHNESS, COST_PER_OCTAVE / 12)
    blocks = np.abs(padded[MARGIN - HOP : HOP - MARGIN]).reshape(-1, HOP).sum(axis=1)
    time = (first_frame + np.arange(frames) + 0.5) * FRAME_SECONDS
    return PitchTrack(time, SAMPLE_RATE / _refine(amdf, path, LAGS), blocks[:-2] + blocks[1:-1] + blocks[2:], voicing)


@numba.njit(cache=True, fastmath=True)
def _lowpassed_phases(samples: np.ndarray, taps: np.ndarray) -> np.ndarray:
    """Row p holds samples p, p + 4, ... of the filtered signal, so that any lag reads memory in order."""
    phases = np.zeros((DECIMATION, len(samples) // DECIMATION), np.float32)
    block = np.empty(HOP, np.float32)
    for start in range(HOP, len(samples) - HOP, HOP):
        block[:] = 0
        for k in range(len(taps)):
            shifted, tap = samples[start + k - len(taps) // 2 :], taps[k]
            for i in range(HOP):
                block[i] += tap * shifted[i]
        for phase in range(DECIMATION):
            row = phases[phase, start // DECIMATION :]
            for i in range(HOP // DECIMATION):
                row[i] = block[i * DECIMATION + phase]
    return phases


@numba.njit(cache=True, fastmath=True)
def _amdf(phases: np.ndarray, lags: np.ndarray, frames: int) -> np.ndarray:
    """A(t, j) over 30 ms, as the sum of three 10 ms blocks that neighbouring frames share."""
    size = HOP // DECIMATION
    amdf = np.empty((frames, len(lags)), np.float32)
    sums = np.empty(258, np.float32)
    for first in range(0, frames, 256):
        count = min(256, frames - first)
        for j, lag in enumerate(lags):
            early = MARGIN + (first - 1) * HOP - lag // 2
            a = phases[early % DECIMATION, early // DECIMATION :]
            b = phases[(early + lag) % DECIMATION, (early + lag) // DECIMATION :]
            for block in range(count + 2):
                total, offset = np.float32(0), np.uint64(block * size)
                for i in range(size):
                    total += abs(a[offset + np.uint64(i)] - b[offset + np.uint64(i)])
                sums[block] = total
            for t in range(count):
                amdf[first + t, j] = sums[t] + sums[t + 1] + sums[t + 2]
    return amdf


@numba.njit(cache=True, fastmath=True, error_model="numpy")
def _best_path(amdf: np.ndarray, weights: np.ndarray, places: np.ndarray, theta: float, slope: float) -> np.ndarray:
    """Minimises Σ w A(t, p_t) + θ Σ |p_t - p_(t+1)|², in time linear in the number of lags.

    The best predecessors lie on the lower envelope of one parabola a lag (Felzenszwalb and Huttenlocher, 2012).
    """
    frames, count = amdf.shape
    x = places[0] - places
    back = np.empty((frames, count), np.uint8)
    cost, heights, hull = np.zeros(count), np.empty(count), np.empty(count, np.int64)
    for t in range(frames):
        top = -1
        for j in range(count):
            heights[j] = cost[j] + theta * x[j] * x[j]
            while top >= 1:
                a, b = hull[top - 1], hull[top]
                if (heights[b] - heights[a]) * (x[j] - x[a]) < (heights[j] - heights[a]) * (x[b] - x[a]):
                    break
                top -= 1
            top += 1
            hull[top] = j
        k = 0
        for j in range(count):
            pull = 2 * theta * x[j]
            best = heights[hull[k]] - pull * x[hull[k]]
            while k < top and heights[hull[k + 1]] - pull * x[hull[k + 1]] < best:
                k += 1
                best = heights[hull[k]] - pull * x[hull[k]]
            back[t, j] = hull[k]
            cost[j] = best + theta * x[j] * x[j] + weights[t] * (amdf[t, j] + slope * x[j])
    path = np.empty(frames, np.int64)
    state = np.argmin(cost)
    for t in range(frames - 1, -1, -1):
        path[t] = state
        state = back[t, state]
    return path


@numba.njit(cache=True, error_model="numpy")
def _refine(amdf: np.ndarray, path: np.ndarray, lags: np.ndarray) -> np.ndarray:
    """The vertex of a parabola through three lags. The AMDF is V-shaped there, so it is its square that is fitted."""
    refined = lags[path].astype(np.float64)
    for t, j in enumerate(path):
        if 0 < j < len(lags) - 1:
            left = (amdf[t, j] ** 2 - amdf[t, j - 1] ** 2) / (lags[j] - lags[j - 1])
            right = (amdf[t, j + 1] ** 2 - amdf[t, j] ** 2) / (lags[j + 1] - lags[j])
            if right > left:
                vertex = (lags[j - 1] + lags[j]) / 2 - left * (lags[j + 1] - lags[j - 1]) / 2 / (right - left)
                refined[t] = min(max(vertex, lags[j - 1]), lags[j + 1])
    return refined
