"""The bytes of a file, a pipe or a file object, with look-ahead."""

import io
import shutil
import tempfile
import warnings
import weakref
from typing import IO

LEAST_READ, MOST_READ = 1 << 16, 1 << 23


class Reader:
    """`file` is read from where it stands. `size` limits it to one member of an archive."""

    def __init__(self, file: IO[bytes], name: str, *, size: int | None = None) -> None:
        self.name, self._file, self._held, self._at = name, file, b"", 0
        # The bytes of the file that are still to be taken, if it can be sought in.
        self._untaken: int | None = None
        if getattr(file, "seekable", bool)():
            start = file.tell()
            file.seek(0, io.SEEK_END)
            self._untaken = max(0, file.tell() - start if size is None else min(file.tell() - start, size))
            file.seek(start)

    @property
    def remaining(self) -> int | None:
        return None if self._untaken is None else self._untaken + len(self._held) - self._at

    def peek(self, count: int) -> bytes:
        """Fewer than `count` only at the end."""
        if (missing := self._at + count - len(self._held)) > 0 and self._untaken != 0:
            pieces = [self._held[self._at :]]
            while missing > 0 and (piece := self._more(min(max(missing, LEAST_READ), MOST_READ))):
                pieces.append(piece)
                missing -= len(piece)
            self._held, self._at = b"".join(filter(None, pieces)), 0
        return self._held[self._at : self._at + count]

    def peek_ready(self, least: int) -> bytes:
        """All that has arrived, after waiting for `least`."""
        self.peek(least)
        return self._held[self._at :]

    def read(self, count: int) -> bytes:
        piece = self.peek(count)
        self._at += len(piece)
        return piece

    def skip(self, count: int) -> None:
        """A negative count needs a file that can be sought in."""
        held = len(self._held) - self._at
        if -self._at <= count <= held:
            self._at += count
        elif self._untaken is None:
            while count > 0 and (piece := self.read(min(count, MOST_READ))):
                count -= len(piece)
        else:
            move = min(count - held, self._untaken)
            self._file.seek(move, io.SEEK_CUR)
            self._untaken, self._held, self._at = self._untaken - move, b"", 0

    def make_seekable(self) -> int:
        """Copies the rest of a pipe to a temporary file. Returns the bytes that remain."""
        if self._untaken is None:
            copy = tempfile.TemporaryFile()  # noqa: SIM115
            weakref.finalize(self, copy.close)
            copy.write(self._held[self._at :])
            shutil.copyfileobj(self._file, copy)
            self._file, self._untaken, self._held, self._at = copy, copy.tell(), b"", 0
            copy.seek(0)
        return self.remaining or 0

    def warn(self, message: str) -> None:
        warnings.warn(f"{self.name}: {message}", stacklevel=1)

    def _more(self, count: int) -> bytes:
        if self._untaken is not None:
            piece = self._file.read(min(count, self._untaken))
            self._untaken = self._untaken - len(piece) if piece else 0
            return piece
        # read1 returns what a live pipe has, without waiting for the rest.
        return getattr(self._file, "read1", self._file.read)(count)
