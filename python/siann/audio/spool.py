"""Recordings that cannot be sought in exactly, decoded once into temporary files for the sake of their segments."""

import atexit
import os
import tempfile
import threading
import weakref
from bisect import bisect_right
from collections.abc import Callable, Hashable, Iterator

import numpy as np

from siann.errors import SiannError

# Segments are listed by speaker, so they come back to a recording after visiting others.
MAX_SPOOLS, MAX_BYTES = 32, 2 << 30


class Spool:
    """Decodes only as far as has been asked for."""

    def __init__(self, blocks: Iterator[np.ndarray]) -> None:
        self._blocks, self._lock = blocks, threading.Lock()
        self._file = tempfile.TemporaryFile()  # noqa: SIM115
        weakref.finalize(self, self._file.close)
        # Each block's first sample, and then the end; each block's place in the file, and its channels.
        self._starts, self._places = [0], list[tuple[int, int]]()
        self._error: SiannError | None = None
        self.size = 0
        self.is_spoilt = False

    @property
    def length(self) -> int:
        return self._starts[-1]

    def read(self, first: int, last: float) -> Iterator[np.ndarray]:
        while first < last:
            with self._lock:
                if not self._reach(first):
                    return
                number = bisect_right(self._starts, first) - 1
                (place, channels), count = self._places[number], int(min(last, self._starts[number + 1])) - first
                self._file.seek(place + 4 * channels * (first - self._starts[number]))
                data = self._file.read(4 * channels * count)
            yield np.frombuffer(data, np.float32).reshape(count, channels).copy()
            first += count

    def _reach(self, sample: int) -> bool:
        try:
            while self.length <= sample and (block := next(self._blocks, None)) is not None:
                self._file.seek(self.size)
                self._file.write(block.tobytes())
                # A forked process must inherit nothing that it would write again.
                self._file.flush()
                self._starts.append(self.length + len(block))
                self._places.append((self.size, block.shape[1]))
                self.size += block.nbytes
        except SiannError as error:
            self._error = error
        except BaseException:
            self.is_spoilt = True
            raise
        if self.length <= sample and self._error:
            raise SiannError(str(self._error))
        return self.length > sample


_spools: dict[Hashable, Spool] = {}
# An unfinished decoder must be closed while FFmpeg is still loaded.
atexit.register(_spools.clear)


def spool_for(key: Hashable, blocks: Callable[[], Iterator[np.ndarray]]) -> Spool:
    # Forks share a file's position, so each process has spools of its own.
    key = key, os.getpid()
    spool = _spools.pop(key, None)
    while len(_spools) >= MAX_SPOOLS or sum(held.size for held in list(_spools.values())) > MAX_BYTES:
        _spools.pop(next(iter(_spools)), None)
    spool = _spools[key] = spool if spool and not spool.is_spoilt else Spool(blocks())
    return spool
