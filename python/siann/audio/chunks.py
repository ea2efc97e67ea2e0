"""A caller's live audio, in chunks of any size and type, as blocks at 16 kHz."""

from collections.abc import Iterator, Sequence

import numpy as np

from siann.audio.containers import SIGNATURE
from siann.audio.decoding import SNIFFED_BYTES
from siann.audio.mpeg import ID3, find_frames
from siann.audio.samples import SAMPLE_RATE, ArrayReader, Block, Resampler, as_bytes, check_rate
from siann.errors import SiannError

Chunk = np.ndarray | Sequence[float] | bytes | bytearray | memoryview


class ChunkReader:
    """Bytes are 16-bit little-endian mono PCM, and a chunk may end in the middle of a sample."""

    def __init__(self, sample_rate: float) -> None:
        self._rate, self._arrays, self._resampler = check_rate(sample_rate), ArrayReader(), Resampler(SAMPLE_RATE)
        self._head = self._odd_byte = b""

    def feed(self, chunk: Chunk) -> Iterator[np.ndarray]:
        if (data := as_bytes(chunk)) is not None:
            self._refuse_encoded(data)
            data = self._odd_byte + data
            chunk, self._odd_byte = np.frombuffer(data, "<i2", len(data) // 2), data[len(data) // 2 * 2 :]
        return self._resampler.feed(Block(self._arrays.scaled(self._arrays.shaped(chunk)), self._rate))

    def finish(self) -> Iterator[np.ndarray]:
        return self._resampler.finish()

    def _refuse_encoded(self, data: bytes) -> None:
        if len(self._head) < SNIFFED_BYTES:
            head = self._head + data[: SNIFFED_BYTES - len(self._head)]
            if SIGNATURE.match(head) or ID3.match(head) or (len(head) == SNIFFED_BYTES and find_frames(head)):
                raise SiannError("feed takes raw 16-bit PCM, but these are the bytes of a file; give those to spot")
            self._head = head
