"""Kaldi's binary matrices on pipes. kaldi-native-io reads only files and commands, and only recipes install it."""

import io
import struct
from pathlib import Path
from typing import IO

import numpy as np

from siann.kaldi.programs import run_kaldi

# The mark of binary data and of a matrix of floats, then its rows and columns, each after its size in bytes.
_HEADER, _MARK = struct.Struct("=5sbibi"), b"\0BFM "


def matrix_bytes(matrix: np.ndarray) -> bytes:
    return _HEADER.pack(_MARK, 4, matrix.shape[0], 4, matrix.shape[1]) + matrix.astype(np.float32, copy=False).tobytes()


def read_matrix(archive: IO[bytes]) -> np.ndarray:
    """The next one, without its key. Raises EOFError if there is none."""
    while archive.read(1) not in (b" ", b""):
        pass
    header = archive.read(_HEADER.size)
    if len(header) < _HEADER.size or not header.startswith(_MARK):
        raise EOFError
    matrix = np.empty(_HEADER.unpack(header)[2::2], np.float32)
    if matrix.size and archive.readinto(matrix) < matrix.nbytes:  # type: ignore[attr-defined]
        raise EOFError
    return matrix


def read_matrix_file(path: Path) -> np.ndarray:
    """Of text or binary numbers, of any precision."""
    return read_matrix(io.BytesIO(b"key " + run_kaldi("copy-matrix", "-", "-", stdin=path.read_bytes())))
