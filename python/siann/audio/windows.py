"""The 10 ms frame grid, and overlapping windows that let audio of any length pass in constant memory."""

from collections.abc import Iterable, Iterator
from typing import NamedTuple

import numpy as np

from siann.audio.channels import joined

HOP = 160
FRAME_SECONDS = 0.01


class Window(NamedTuple):
    """Samples from frame `first` on. The `core` frames are this window's own; the rest are context."""

    samples: np.ndarray
    first: int
    core: slice


class Windower:
    """Cuts windows at fixed frames, so that how the samples arrive makes no difference."""

    def __init__(self, *, core: int, before: int, after: int, hop: int = HOP) -> None:
        self._core, self._before, self._after, self._hop = core, before, after, hop
        self._chunks: list[np.ndarray] = []
        self._held = self._first = self._next = 0

    def feed(self, samples: np.ndarray) -> Iterator[Window]:
        self._chunks.append(samples)
        self._held += len(samples)
        while self._held > (needed := (self._next + self._core + self._after - self._first) * self._hop):
            held, offset = self._joined(), self._next - self._first
            window = Window(held[:needed], self._first, slice(offset, offset + self._core))
            self._next += self._core
            dropped = max(0, self._next - self._before) - self._first
            self._chunks, self._first = [held[dropped * self._hop :]], self._first + dropped
            self._held = len(self._chunks[0])
            yield window

    def finish(self) -> Iterator[Window]:
        if self._held:
            yield Window(self._joined(), self._first, slice(self._next - self._first, -(-self._held // self._hop)))

    def _joined(self) -> np.ndarray:
        return joined(self._chunks)


def sliding_windows(
    blocks: Iterable[np.ndarray], *, core: int, before: int, after: int, hop: int = HOP
) -> Iterator[Window]:
    windower = Windower(core=core, before=before, after=after, hop=hop)
    for block in blocks:
        yield from windower.feed(block)
    yield from windower.finish()


def running_peak(values: np.ndarray, before: int, after: int) -> np.ndarray:
    """The greatest of each value, the `before` values before it and the `after` values after it. None is negative."""
    peak = np.concatenate([np.zeros(before, values.dtype), values, np.zeros(after, values.dtype)])
    width, wanted = 1, before + after + 1
    while width < wanted:
        step = min(width, wanted - width)
        peak, width = np.maximum(peak[:-step], peak[step:]), width + step
    return peak
