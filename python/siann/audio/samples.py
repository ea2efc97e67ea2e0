"""Samples of any type, shape and rate as float32, shaped (samples, channels), at a model's rate."""

from collections.abc import Iterable, Iterator
from numbers import Real
from typing import NamedTuple

import numpy as np
import soxr
from numpy.typing import ArrayLike

from siann.errors import SiannError

SAMPLE_RATE = 16000
BLOCK_SECONDS = 30
RATES = range(4000, 768001)
MAX_CHANNELS = 64
# More than the resampling filter reaches.
FILTER_SECONDS = 0.03


class Block(NamedTuple):
    samples: np.ndarray
    rate: float


class AudioError(SiannError):
    """A fault of a recording, raised where its name is not known."""


def truncated() -> AudioError:
    return AudioError("truncated or damaged; copy or export it again")


def too_long(max_seconds: float) -> AudioError:
    return AudioError(f"longer than the limit of {max_seconds / 60:g} minutes; cut it with `segments`")


def check_rate(rate: object) -> float:
    if not isinstance(rate, Real) or not RATES[0] <= float(rate) <= RATES[-1]:
        raise AudioError(f"a sample rate of {rate!r} Hz is not usable; give a number from {RATES[0]} to {RATES[-1]}")
    return float(rate)


def check_channels(count: int) -> int:
    if not 0 < count <= MAX_CHANNELS:
        raise AudioError(f"has {count} channels; export it with 1 to {MAX_CHANNELS}")
    return count


def scaled(samples: np.ndarray, bits: int = 0) -> np.ndarray:
    """A float32 copy, from -1 to 1 if the samples are integers. `bits` of them are used; by default, all."""
    if samples.dtype.kind == "f":
        with np.errstate(over="ignore"):
            floats = samples.astype(np.float32, order="C")
        if not np.isfinite(floats).all():
            raise AudioError("the audio holds NaN or infinite samples; export it again")
        return floats
    floats = np.multiply(samples, 2.0 ** (1 - (bits or 8 * samples.itemsize)), dtype=np.float32, order="C")
    return floats - 1 if samples.dtype.kind == "u" else floats


def as_bytes(audio: object) -> bytes | None:
    """None for all else, such as a view of 16-bit values, which is an array."""
    if isinstance(audio, bytes | bytearray) or (isinstance(audio, memoryview) and audio.itemsize == 1):
        return bytes(audio)
    return None


class ArrayReader:
    """Takes a caller's array, or its successive chunks."""

    def __init__(self) -> None:
        self._bits = self._channels = 0
        self._type: np.dtype | None = None

    def shaped(self, samples: ArrayLike) -> np.ndarray:
        """As (samples, channels), in the caller's own type."""
        try:
            array = np.asarray(samples)
        except (ValueError, TypeError, RuntimeError):
            array = np.empty(())
        is_shaped = array.ndim == 1 or (array.ndim == 2 and min(array.shape) <= MAX_CHANNELS)
        if array.dtype.kind not in "fiu" or not is_shaped:
            raise AudioError("samples must be floats or integers, shaped (samples,) or (samples, channels)")
        if array.ndim == 1 or not array.size:
            array = array.reshape(-1, 1)
        elif array.shape[1] > MAX_CHANNELS or array.shape[0] == self._channels != array.shape[1]:
            array = array.T
        if array.size:
            self._channels = array.shape[1]
        if array.dtype.kind != "f" and array.any() and self._type != array.dtype:
            # Lists and arithmetic leave 16-bit values in wider types, where they would pass for silence. The first
            # chunk's scale is kept: the models hear no gain, but they would hear it change.
            peak = max(int(array.max()), -int(array.min()) - 1) >> (array.dtype.kind == "u")
            needed = next(bits for bits in (16, 32, 64) if peak < 1 << bits)
            self._bits, self._type = min(needed, 8 * array.itemsize), array.dtype
        return array

    def scaled(self, shaped: np.ndarray) -> np.ndarray:
        return scaled(shaped, self._bits)


class _Filter:
    """Holds the first and last values beyond the ends of the audio, where zeros would turn an offset into clicks."""

    def __init__(self, first: Block, target_rate: int) -> None:
        self._stream = soxr.ResampleStream(first.rate, target_rate, first.samples.shape[1])
        self._first = self._last = first.samples[:1].copy()
        self._ratio, self._tail, self._owed = target_rate / first.rate, round(FILTER_SECONDS * first.rate), 0.0

    def feed(self, samples: np.ndarray) -> np.ndarray:
        result = _shifted(self._stream.resample_chunk(_shifted(samples, -self._first)), self._first)
        self._last, self._owed = samples[-1:].copy(), self._owed + len(samples) * self._ratio - len(result)
        return result

    def finish(self) -> np.ndarray:
        tail = np.repeat(self._last - self._first, self._tail, axis=0)
        return self._stream.resample_chunk(tail, last=True)[: int(self._owed + 0.500001)] + self._first


def _shifted(samples: np.ndarray, offsets: np.ndarray) -> np.ndarray:
    # NumPy broadcasts slowly along an axis as short as the channels.
    shifted = np.array(samples, order="C")
    for channel, offset in enumerate(offsets[0]):
        shifted[:, channel] += offset
    return shifted


class Resampler:
    """Blocks at one rate. A change of rate or of channels, as in joined recordings, starts the filter again."""

    def __init__(self, target_rate: int) -> None:
        self._target_rate, self._form = target_rate, (0.0, 0)
        self._filter: _Filter | None = None

    def feed(self, block: Block) -> Iterator[np.ndarray]:
        samples, rate = block
        if not len(samples):
            return
        if (rate, samples.shape[1]) != self._form:
            yield from self.finish()
            self._form = rate, samples.shape[1]
            self._filter = None if rate == self._target_rate else _Filter(block, self._target_rate)
        yield self._filter.feed(samples) if self._filter else samples

    def finish(self) -> Iterator[np.ndarray]:
        if self._filter:
            yield self._filter.finish()
        self._filter, self._form = None, (0.0, 0)


def resampled(blocks: Iterable[Block], target_rate: int) -> Iterator[np.ndarray]:
    resampler = Resampler(target_rate)
    for block in blocks:
        yield from resampler.feed(block)
    yield from resampler.finish()
