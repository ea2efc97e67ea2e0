"""Unbroken pitch by UPDUDP (Chen and Jang, 2008), and volume. Frame t is centred at (t + 0.5) * 10 ms."""

from collections.abc import Iterator
from dataclasses import dataclass, replace

import numpy as np

from siann.audio.source import SAMPLE_RATE, Audio, read_blocks
from siann.audio.windows import FRAME_SECONDS, HOP, running_peak, sliding_windows
from siann.compiling import kernel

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
NEAR_VOICE_FRAMES = 10

# The kernels read these as constants, which lets the compiler unroll their loops. LANES fills whole vector registers.
LAG_COUNT, LANES, REACH = len(LAGS), -(-len(LAGS) // 8) * 8, 24
_SEMITONES = np.resize(12 * np.log2(LAGS / LAGS[0]), LANES)
_LAG_COSTS = (COST_PER_OCTAVE / 12 * _SEMITONES).astype(np.float32)
_MOVE_COSTS = (SMOOTHNESS * (_SEMITONES[:, None] - _SEMITONES) ** 2).astype(np.float32)
_TAPS = (np.sinc(np.arange(-REACH, REACH + 1) * 2 * LOWPASS_HZ / SAMPLE_RATE) * np.hamming(2 * REACH + 1)).astype("f")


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


def pitch(audio: Audio, *, sample_rate: float = SAMPLE_RATE, channel: int | None = None) -> PitchTrack:
    """Pitch and volume of a file, or of an array sampled at `sample_rate`."""
    parts = [vars(part).values() for part in pitch_blocks(audio, sample_rate=sample_rate, channel=channel)]
    return PitchTrack(*map(np.concatenate, zip(*parts, strict=True)))


def pitch_blocks(audio: Audio, *, sample_rate: float = SAMPLE_RATE, channel: int | None = None) -> Iterator[PitchTrack]:
    """A window without a voice keeps the last pitch. Before the first voice, there is none to keep, and it is 0."""
    blocks, latest = read_blocks(audio, sample_rate=sample_rate, channel=channel), 0.0
    for window in sliding_windows(blocks, core=3000, before=200, after=200):
        track = track_pitch(window.samples, window.first)
        # In a rumble the shortest lag always fits best, though nothing repeats.
        track = replace(track, voicing=track.voicing * (track.hz < SAMPLE_RATE / LAGS[1]))
        # Faint noise has audible frames too, which far from any voice would lead the contour to its highest pitch.
        near = running_peak(track.voicing, NEAR_VOICE_FRAMES, NEAR_VOICE_FRAMES) > VOICED
        near &= track.voicing > AUDIBLE
        hz = np.interp(track.time, track.time[near], track.hz[near]) if near.any() else np.full_like(track.hz, latest)
        track = replace(track, hz=hz)
        latest = track.hz[window.core][-1]
        yield PitchTrack(*(values[window.core] for values in vars(track).values()))


def track_pitch(samples: np.ndarray, first_frame: int = 0) -> PitchTrack:
    """Where there is no voice to follow, the contour is drawn straight, so that a faint hum cannot pull it away."""
    track = updudp(samples, first_frame)
    heard = track.voicing > AUDIBLE
    return replace(track, hz=np.interp(track.time, track.time[heard], track.hz[heard])) if heard.any() else track


def updudp(samples: np.ndarray, first_frame: int = 0) -> PitchTrack:
    frames = -(-len(samples) // HOP)
    padded = np.zeros(frames * HOP + 2 * MARGIN, np.float32)
    np.subtract(samples, np.float32(samples.mean(dtype=float)), out=padded[MARGIN : MARGIN + len(samples)])
    amdf, level, depth, volume = _measure(padded, frames)
    # Quiet and aperiodic frames get little say, so the contour runs level through them instead of shooting up.
    periodicity = np.minimum(np.maximum(1.3 - 1.6 * depth, 0), 1)
    voicing = periodicity**2 * np.minimum(1, 4 * level / running_peak(level, 100, 100)) * (level > 1e-19)
    time = (first_frame + np.arange(frames) + 0.5) * FRAME_SECONDS
    return PitchTrack(time, SAMPLE_RATE / _refine(amdf, _best_path(amdf, voicing)), volume, voicing)


@kernel(fastmath=True, error_model="numpy")
def _measure(padded: np.ndarray, frames: int) -> tuple[np.ndarray, np.ndarray, np.ndarray, np.ndarray]:
    """Each frame's AMDF over its mean; that mean; the AMDF's least value; and the volume."""
    amdf = _amdf(_lowpassed_phases(padded), frames)
    level, depth, blocks = np.empty(frames, np.float32), np.empty(frames, np.float32), np.empty(frames + 2, np.float32)
    for t in range(frames):
        total = np.float32(0)
        for j in range(LAG_COUNT):
            total += amdf[t, j]
        level[t] = total / np.float32(LAG_COUNT) + np.float32(1e-20)
        least = np.float32(LAG_COUNT)
        for j in range(LAG_COUNT):
            amdf[t, j] /= level[t]
            least = amdf[t, j] if amdf[t, j] < least else least
        depth[t] = least
    for block in range(frames + 2):
        onward, total = padded[MARGIN + (block - 1) * HOP :], np.float32(0)
        for i in range(HOP):
            total += abs(onward[i])
        blocks[block] = total
    return amdf, level, depth, blocks[:-2] + blocks[1:-1] + blocks[2:]


@kernel(fastmath=True)
def _lowpassed_phases(samples: np.ndarray) -> np.ndarray:
    """Row p holds samples p, p + 4, ... of the filtered signal, so that any lag reads memory in order."""
    phases = np.zeros((DECIMATION, len(samples) // DECIMATION), np.float32)
    block = np.empty(HOP, np.float32)
    for start in range(HOP, len(samples) - HOP, HOP):
        near = samples[start - REACH :]
        for i in range(HOP):
            total = _TAPS[REACH] * near[i + REACH]
            for k in range(REACH):
                total += _TAPS[k] * (near[i + k] + near[i + 2 * REACH - k])
            block[i] = total
        for phase in range(DECIMATION):
            row = phases[phase, start // DECIMATION :]
            for i in range(HOP // DECIMATION):
                row[i] = block[i * DECIMATION + phase]
    return phases


@kernel(fastmath=True)
def _amdf(phases: np.ndarray, frames: int) -> np.ndarray:
    """A(t, j) over 30 ms, as the sum of three 10 ms blocks that neighbouring frames share."""
    size = HOP // DECIMATION
    amdf = np.empty((frames, LAG_COUNT), np.float32)
    sums = np.empty(258, np.float32)
    for first in range(0, frames, 256):
        count = min(256, frames - first)
        for j, lag in enumerate(LAGS):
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


@kernel(fastmath=True)
def _best_path(amdf: np.ndarray, weights: np.ndarray) -> np.ndarray:
    """Minimises Σ w A(t, p_t) + θ Σ |p_t - p_(t+1)|².

    Trying every move vectorises, which makes it four times as fast as a linear-time distance transform.
    """
    totals, arriving = np.empty_like(amdf), np.zeros(LANES, np.float32)
    for t in range(len(amdf)):
        # Float32 keeps its precision over any length only if the totals stay near zero.
        for j in range(LAG_COUNT):
            totals[t, j] = arriving[j] - arriving[0] + weights[t] * (amdf[t, j] + _LAG_COSTS[j])
        arriving[:] = 1e30
        for i in range(LAG_COUNT):
            total = totals[t, i]
            for j in range(LANES):
                moved = total + _MOVE_COSTS[i, j]
                arriving[j] = moved if moved < arriving[j] else arriving[j]
    path = np.empty(len(amdf), np.int64)
    path[-1] = np.argmin(totals[-1])
    for t in range(len(amdf) - 2, -1, -1):
        least, moves = np.float32(1e30), _MOVE_COSTS[path[t + 1]]
        for i in range(LAG_COUNT):
            if totals[t, i] + moves[i] < least:
                least, path[t] = totals[t, i] + moves[i], i
    return path


@kernel(error_model="numpy")
def _refine(amdf: np.ndarray, path: np.ndarray) -> np.ndarray:
    """The vertex of a parabola through three lags. The AMDF is V-shaped there, so it is its square that is fitted."""
    refined = LAGS[path].astype(np.float64)
    for t, j in enumerate(path):
        if 0 < j < LAG_COUNT - 1:
            left = (amdf[t, j] ** 2 - amdf[t, j - 1] ** 2) / (LAGS[j] - LAGS[j - 1])
            right = (amdf[t, j + 1] ** 2 - amdf[t, j] ** 2) / (LAGS[j + 1] - LAGS[j])
            if right > left:
                vertex = (LAGS[j - 1] + LAGS[j]) / 2 - left * (LAGS[j + 1] - LAGS[j - 1]) / 2 / (right - left)
                refined[t] = min(max(vertex, LAGS[j - 1]), LAGS[j + 1])
    return refined
