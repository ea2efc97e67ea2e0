"""Opening a path, a member of a Kaldi archive, a command's output, bytes or a file object."""

import io
import os
import re
import subprocess
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import IO, Any

from siann.audio.reader import Reader
from siann.audio.samples import AudioError
from siann.errors import SiannError

STANDARD_INPUT = "/dev/stdin"


@contextmanager
def naming(name: str) -> Iterator[None]:
    """Puts the recording's name before whatever is found wrong with it."""
    try:
        yield
    except AudioError as error:
        raise SiannError(f"{name}: {error}") from None


def split_offset(location: str) -> tuple[str, int | None]:
    """Kaldi writes a member of an archive as path:offset. A file that really has such a name comes first."""
    match = re.fullmatch(r"(.+):([0-9]{1,15})", location, re.DOTALL)
    return (match[1], int(match[2])) if match and not os.path.lexists(location) else (location, None)


@contextmanager
def open_location(location: str, is_command: bool = False) -> Iterator[Reader]:
    path, offset = (location, None) if is_command else split_offset(location)
    with _output_of(location) if is_command else _open_path(path) as file:
        size = None
        if offset is not None and file.seekable():
            file.seek(offset)
            if not (head := file.read(8)).startswith(b"RIFF"):
                raise AudioError("no WAV file starts at that offset; make the list again with wav-copy")
            file.seek(offset)
            size = 8 + int.from_bytes(head[4:], "little")
        yield Reader(file, location, size=size)


def open_object(file: Any, name: str) -> Reader:
    """A caller's file object, from where it stands; but one that was just written, from its start."""
    try:
        if not isinstance(file.read(0), bytes):
            raise AudioError("is open as text; open it with mode 'rb'")
        if Reader(file, name).remaining == 0:
            file.seek(0)
        return Reader(file, name)
    except (ValueError, io.UnsupportedOperation):
        raise AudioError("is closed, or not open for reading; open it with mode 'rb'") from None


def _open_path(path: str) -> IO[bytes]:
    try:
        # Not every system has a path for standard input, and a socket cannot be opened by its path.
        return io.FileIO(0, closefd=False) if path == STANDARD_INPUT else Path(path).open("rb", buffering=0)
    except OSError as error:
        raise AudioError(f"{error.strerror}; check the path") from None
    except ValueError:
        raise AudioError("is not a file's name; check the path") from None


def _output_of(command: str) -> IO[bytes]:
    # A file, not a pipe: it can be sought in, and a long recording need not fit in memory.
    output = tempfile.TemporaryFile(buffering=0)  # noqa: SIM115  # The caller closes it.
    done = subprocess.run(
        ["bash", "-o", "pipefail", "-c", command], stdin=subprocess.DEVNULL, stdout=output, stderr=subprocess.PIPE
    )
    if done.returncode:
        reason = done.stderr.decode(errors="replace").strip().rpartition("\n")[2]
        raise SiannError(f"`{command}` failed with status {done.returncode}: {reason}")
    output.seek(0)
    return output
