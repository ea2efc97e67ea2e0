"""Uncompressed WAV and raw PCM, read without loading FFmpeg and without trusting the header's length."""

import io
import itertools
import re
import struct
from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from siann.audio.containers import TRAILER_BYTES, is_real_size, kind_at
from siann.audio.reader import Reader
from siann.audio.samples import Block, check_channels, check_rate, scaled, truncated

# By the format's tag and the bytes of a sample: a NumPy type or, in capitals, libsndfile's name.
ENCODINGS = {(1, 1): "u1", (1, 2): "i2", (1, 3): "PCM_24", (1, 4): "i4", (3, 4): "f4", (3, 8): "f8"}
ENCODINGS |= {(6, 1): "ALAW", (7, 1): "ULAW"}
EXTENSIBLE = 0xFFFE
MAX_CHUNKS, MAX_CHUNK_BYTES = 100, 1 << 26


class Layout(NamedTuple):
    """`size` is the bytes of samples that were declared, if any."""

    rate: int
    channels: int = 1
    width: int = 2
    encoding: str = "i2"
    order: str = "<"
    size: int | None = None

    @property
    def stride(self) -> int:
        return self.channels * self.width

    def bytes_in(self, seconds: float) -> int:
        return round(seconds * self.rate) * self.stride

    def block(self, data: bytes) -> Block:
        data = data[: len(data) - len(data) % self.stride]
        if self.encoding.isupper():
            import soundfile

            form = {"samplerate": self.rate, "channels": self.channels, "subtype": self.encoding}
            form["endian"] = "LITTLE" if self.order == "<" else "BIG"
            samples, _ = soundfile.read(io.BytesIO(data), dtype="float32", always_2d=True, format="RAW", **form)
            return Block(samples, self.rate)
        return Block(scaled(np.frombuffer(data, self.order + self.encoding).reshape(-1, self.channels)), self.rate)


def read_header(reader: Reader) -> Layout | None:
    """Reads up to the first sample. If the samples are compressed, it reads nothing and returns None."""
    order, start, chunks = ">" if reader.peek(4) == b"RIFX" else "<", 12, {}
    for count in itertools.count():
        if len(head := reader.peek(start + 8)[start:]) < 8 or count > MAX_CHUNKS:
            raise truncated()
        name, size = struct.unpack(order + "4sI", head)
        if name == b"data":
            break
        if start + size > MAX_CHUNK_BYTES:
            raise truncated()
        chunks[name] = reader.peek(start + 8 + min(size, 40))[start + 8 :]
        start += 8 + size
        # A chunk of odd size should be padded, but some programs forget.
        start += size % 2 and reader.peek(start + 1)[start:] == b"\0"
    if len(form := chunks.get(b"fmt ", b"")) < 16:
        return None
    tag, channels, rate, _, _, bits, subtag = struct.unpack_from(order + "HHIIHH8xH", form.ljust(26))
    width = -(-bits // 8)
    if not (encoding := ENCODINGS.get((subtag if tag == EXTENSIBLE else tag, width))):
        return None
    if b"ds64" in chunks:
        size = int.from_bytes(chunks[b"ds64"][8:16], "little")
    reader.skip(start + 8)
    is_known = is_real_size(size)
    # Some programs count the header in the size of the samples.
    if is_known and (remaining := reader.remaining) is not None and remaining < size <= remaining + start + 8:
        size = remaining
    check_rate(rate)
    return Layout(rate, check_channels(channels), width, encoding, order, size if is_known else None)


def count_frames(reader: Reader, layout: Layout) -> int | None:
    """After `read_header`, the length of a whole file that can be sought in and holds nothing else."""
    if (remaining := reader.remaining) is None or (size := layout.size) is None or size > remaining:
        return None
    reader.skip(size)
    _skip_trailer(reader, size)
    left = reader.remaining or 0
    reader.skip(left - remaining)
    return None if left else size // layout.stride


def read_samples(reader: Reader, layout: Layout, block_seconds: float, size: int | None = None) -> Iterator[Block]:
    """The next `size` bytes, or all that there are."""
    step = layout.bytes_in(block_seconds)
    while data := reader.read(step if size is None else min(step, size)):
        size = size and size - len(data)
        yield layout.block(data)


def read_wav(reader: Reader, layout: Layout, block_seconds: float, *, may_be_short: bool = False) -> Iterator[Block]:
    """After `read_header`, all the samples up to the end or the next recording."""
    if layout.size is not None:
        is_pipe, missing = reader.remaining is None, layout.size // layout.stride
        if not is_pipe and not may_be_short and layout.size > (reader.remaining or 0):
            raise truncated()
        for block in read_samples(reader, layout, block_seconds, missing * layout.stride):
            missing -= len(block.samples)
            yield block
        # A program that converts into a pipe declares what it expects to write, which may be a little off.
        if missing > layout.rate / 2 and not may_be_short:
            raise truncated()
        reader.skip(layout.size % layout.stride)
        _skip_trailer(reader, layout.size)
        if kind_at(reader):
            return
    step = layout.bytes_in(block_seconds)
    while data := reader.peek(step + 16):
        # Only the next header shows where one of several piped files ends.
        if (end := data.find(b"WAVEfmt ") - 8) >= 0 and data.startswith(b"RIFF", end):
            yield layout.block(reader.read(end))
            return
        yield layout.block(reader.read(step))


def _skip_trailer(reader: Reader, size: int) -> None:
    """Skips the chunks that follow `size` bytes of samples, up to more samples or another recording."""
    while True:
        reader.skip(size % 2 and reader.peek(1) == b"\0")
        head = reader.peek(8)
        size = int.from_bytes(head[4:], "little")
        if kind_at(reader):
            return
        if not re.match(rb"[\w ]{4}", head) or size > MAX_CHUNK_BYTES:
            break
        reader.skip(8 + size)
    if len(reader.peek(TRAILER_BYTES)) < TRAILER_BYTES:
        reader.skip(TRAILER_BYTES)
