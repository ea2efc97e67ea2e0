"""Any audio file, command, bytes or array as float samples at a model's rate."""

import io
import math
import os
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import IO, Any

import numpy as np

from siann.audio import wav
from siann.audio.channels import Comparison, joined, mix, widened
from siann.audio.containers import find_recording, kind_at
from siann.audio.decoding import SNIFFED_BYTES, decode
from siann.audio.offsets import centred
from siann.audio.opening import STANDARD_INPUT, naming, open_location, open_object, split_offset
from siann.audio.samples import (
    BLOCK_SECONDS,
    SAMPLE_RATE,
    ArrayReader,
    AudioError,
    Block,
    as_bytes,
    check_rate,
    resampled,
    too_long,
)
from siann.audio.spool import spool_for
from siann.errors import SiannError
from siann.files import StrPath

AUDIO_SUFFIXES = (
    *(".wav", ".wave", ".bwf", ".rf64", ".w64", ".aif", ".aiff", ".aifc", ".caf", ".au", ".snd", ".sph", ".nist"),
    *(".flac", ".wv", ".ape", ".mp3", ".mp2", ".mpga", ".aac", ".ac3", ".amr", ".awb", ".wma"),
    *(".ogg", ".oga", ".opus", ".spx", ".m4a", ".m4b", ".3ga", ".weba", ".mka"),
    *(".mp4", ".m4v", ".mov", ".3gp", ".3gpp", ".3g2", ".webm", ".mkv", ".ogv", ".avi", ".wmv", ".flv"),
    *(".mpg", ".mpeg", ".ts", ".mts", ".m2ts"),
)
LIVE_BLOCK_SECONDS = 0.05
# A segment may end this far past its recording, as times are often rounded up.
OVERHANG_SECONDS = 0.5


@dataclass(frozen=True)
class Source:
    """A recording, or the part of it from `start` to `end` seconds. Channels are counted from 1."""

    location: str
    is_command: bool = False
    start: float = 0.0
    end: float | None = None
    channel: int | None = None

    @property
    def is_segment(self) -> bool:
        return bool(self.start) or self.end is not None


Audio = StrPath | Source | bytes | bytearray | memoryview | IO[bytes] | np.ndarray | Sequence[float]


def read_audio(
    audio: Audio,
    *,
    sample_rate: float = SAMPLE_RATE,
    target_rate: int = SAMPLE_RATE,
    max_seconds: float = np.inf,
    channel: int | None = None,
) -> np.ndarray:
    """Mono samples of `channel`, or else of the mix. `sample_rate` describes an array; a file states its own."""
    blocks = _read(audio, sample_rate, target_rate, max_seconds, channel, is_mixed=True)
    return centred(joined(list(blocks))[:, 0])


def read_blocks(audio: Audio, *, sample_rate: float = SAMPLE_RATE, channel: int | None = None) -> Iterator[np.ndarray]:
    """Mono samples, a block at a time, with any offset left in."""
    return (block[:, 0] for block in _read(audio, sample_rate, SAMPLE_RATE, np.inf, channel, is_mixed=True))


def read_channel_blocks(
    audio: Audio, *, sample_rate: float = SAMPLE_RATE, channel: int | None = None
) -> Iterator[np.ndarray]:
    """Blocks shaped (samples, channels). In joined recordings, the number of channels may change."""
    return _read(audio, sample_rate, SAMPLE_RATE, np.inf, channel, is_mixed=False)


def read_channels(
    audio: Audio, *, sample_rate: float = SAMPLE_RATE, max_seconds: float = np.inf, channel: int | None = None
) -> dict[int | None, np.ndarray]:
    """The chosen channel under its number; or the mix under None and, if they differ, each channel under its own."""
    blocks, comparison = (
        list(_read(audio, sample_rate, SAMPLE_RATE, max_seconds, channel, is_mixed=False)),
        Comparison(),
    )
    for block in blocks:
        comparison.add(block)
    signals = {chosen_channel(audio, channel): centred(joined([mix(block) for block in blocks]))}
    for index in comparison.distinct():
        signals[index + 1] = centred(joined([widened(block, index + 1)[:, index] for block in blocks]))
    return signals


def read_live(raw_rate: int, channel: int | None) -> Iterator[np.ndarray]:
    """Standard input as it arrives, like `read_channel_blocks`. What is in no known format is raw 16-bit mono PCM."""
    with naming("standard input"), open_location(STANDARD_INPUT) as reader:
        if find_recording(reader, SNIFFED_BYTES):
            blocks = decode(reader, block_seconds=LIVE_BLOCK_SECONDS)
        else:
            blocks = wav.read_samples(reader, wav.Layout(raw_rate), LIVE_BLOCK_SECONDS)
        yield from resampled(_chosen(blocks, channel), SAMPLE_RATE)


def chosen_channel(audio: object, channel: int | None) -> int | None:
    channel = audio.channel if channel is None and isinstance(audio, Source) else channel
    if channel is not None and not (isinstance(channel, int | np.integer) and channel >= 1):
        raise SiannError(f"there is no channel {channel!r}; channels are counted from 1")
    return channel


def _chosen(blocks: Iterator[Block], channel: int | None) -> Iterator[Block]:
    for number, (samples, rate) in enumerate(blocks):
        if channel and not number and channel > samples.shape[1]:
            raise AudioError(f"has no channel {channel}, only {samples.shape[1]}; choose another")
        yield Block(widened(samples, channel)[:, channel - 1 : channel] if channel else samples, rate)


def wav_bytes(samples: np.ndarray, rate: int = SAMPLE_RATE) -> bytes:
    """16-bit WAV, the one form that Kaldi's programs read."""
    import soundfile

    buffer = io.BytesIO()
    soundfile.write(buffer, np.clip(np.rint(samples * 32768), -32768, 32767).astype(np.int16), rate, format="WAV")
    return buffer.getvalue()


def _read(
    audio: Audio, sample_rate: float, target_rate: int, max_seconds: float, channel: int | None, *, is_mixed: bool
) -> Iterator[np.ndarray]:
    if isinstance(audio, str | os.PathLike):
        audio = Source(os.fsdecode(audio))
    if isinstance(audio, Source):
        name, blocks = audio.location, _source_blocks(audio, target_rate, max_seconds)
    elif (data := as_bytes(audio)) is not None:
        name, blocks = "the bytes", _object_blocks(io.BytesIO(data), "the bytes", max_seconds)
    elif hasattr(audio, "read"):
        name = str(getattr(audio, "name", None) or "the file object")
        blocks = _object_blocks(audio, name, max_seconds)
    else:
        name, blocks = "the array", _array_blocks(audio, sample_rate, max_seconds)
    blocks = _chosen(_limited(blocks, max_seconds), chosen_channel(audio, channel))
    if is_mixed:
        blocks = (Block(mix(samples)[:, None], rate) for samples, rate in blocks)
    with naming(name):
        yield from resampled(blocks, target_rate)


def _limited(blocks: Iterator[Block], max_seconds: float) -> Iterator[Block]:
    seconds = 0.0
    for block in blocks:
        if (seconds := seconds + len(block.samples) / block.rate) > max_seconds + 1e-6:
            raise too_long(max_seconds)
        yield block
    if seconds < 1 / SAMPLE_RATE:
        raise AudioError("holds no audio; record or export it again")


def _array_blocks(samples: Any, sample_rate: float, max_seconds: float) -> Iterator[Block]:
    reader, rate = ArrayReader(), check_rate(sample_rate)
    array, step = reader.shaped(samples), round(BLOCK_SECONDS * rate)
    if len(array) > max_seconds * rate:
        raise too_long(max_seconds)
    for first in range(0, len(array), step):
        yield Block(reader.scaled(array[first : first + step]), rate)


def _object_blocks(file: Any, name: str, max_seconds: float) -> Iterator[Block]:
    yield from decode(open_object(file, name), max_seconds=max_seconds)


def _source_blocks(source: Source, target_rate: int, max_seconds: float) -> Iterator[Block]:
    if source.is_segment:
        if source.end is not None and source.end - source.start > max_seconds + OVERHANG_SECONDS:
            raise too_long(max_seconds)
        yield from _segment_blocks(source, target_rate)
    else:
        with open_location(source.location, source.is_command) as reader:
            yield from decode(reader, max_seconds=max_seconds, is_command=source.is_command)


def _segment_blocks(source: Source, target_rate: int) -> Iterator[Block]:
    path, version = Path(split_offset(source.location)[0]), None
    if not source.is_command and os.path.isfile(path):  # noqa: PTH113  # This one takes a name of any length.
        version = (status := path.stat()).st_ino, status.st_mtime_ns, status.st_size
        with open_location(source.location) as reader:
            layout = wav.read_header(reader) if kind_at(reader) == "wav" else None
            if layout and (frames := wav.count_frames(reader, layout)) is not None:
                _check_end(source, frames / layout.rate)
                first, last = (int(min(frames, sample)) for sample in _span(source, layout.rate))
                reader.skip(first * layout.stride)
                yield from wav.read_samples(reader, layout, BLOCK_SECONDS, max(0, last - first) * layout.stride)
                return
    whole = Source(source.location, source.is_command)
    spool = spool_for(
        (whole, version, target_rate), lambda: _read(whole, SAMPLE_RATE, target_rate, np.inf, None, is_mixed=False)
    )
    yield from (Block(samples, target_rate) for samples in spool.read(*_span(source, target_rate)))
    _check_end(source, spool.length / target_rate)


def _span(source: Source, rate: int) -> tuple[int, float]:
    return round(source.start * rate), math.inf if source.end is None else round(source.end * rate)


def _check_end(source: Source, seconds: float) -> None:
    if (source.start if source.end is None else source.end) > seconds + OVERHANG_SECONDS:
        raise AudioError(f"ends at {seconds:.2f} s, before the segment does; correct `segments`")
