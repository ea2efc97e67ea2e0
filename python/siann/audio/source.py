"""Any audio file, command or array as mono float samples at a model's rate."""

import io
import os
import re
import shlex
import subprocess
import tempfile
from collections.abc import Iterator, Sequence
from contextlib import AbstractContextManager, contextmanager, nullcontext
from dataclasses import dataclass
from functools import lru_cache
from pathlib import Path
from typing import IO

import numpy as np
import soundfile

from siann.audio.channels import Comparison, joined, mix, widened
from siann.audio.samples import (
    BLOCK_SECONDS,
    SAMPLE_RATE,
    ArrayReader,
    AudioError,
    Block,
    check_rate,
    resampled,
    scaled,
)
from siann.errors import SiannError
from siann.files import StrPath

AUDIO_SUFFIXES = (
    *(".wav", ".wave", ".bwf", ".rf64", ".w64", ".aif", ".aiff", ".aifc", ".caf", ".au", ".snd", ".sph", ".nist"),
    *(".flac", ".wv", ".ape", ".mp3", ".mp2", ".mpga", ".aac", ".ac3", ".amr", ".awb", ".wma"),
    *(".ogg", ".oga", ".opus", ".spx", ".m4a", ".m4b", ".3ga", ".weba", ".mka"),
    *(".mp4", ".m4v", ".mov", ".3gp", ".3gpp", ".3g2", ".webm", ".mkv", ".ogv", ".avi", ".wmv", ".flv"),
    *(".mpg", ".mpeg", ".ts", ".mts", ".m2ts"),
)
# Programs that write WAV to a pipe cannot know its length, and declare about 2 GB or more.
UNKNOWN_WAV_BYTES = 0x7FFF0000

# Once glibc has freed a block this large, it reuses smaller ones. Until then, every recording's arrays fault in anew.
np.empty(30 << 20, np.uint8)


@dataclass(frozen=True)
class Source:
    """A recording, or the part of it from `start` to `end` seconds. Channels are counted from 1."""

    location: str
    is_command: bool = False
    start: float = 0.0
    end: float | None = None
    channel: int | None = None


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
    blocks = read_blocks(
        audio, sample_rate=sample_rate, target_rate=target_rate, max_seconds=max_seconds, channel=channel
    )
    return joined(list(blocks))


def read_blocks(
    audio: Audio,
    *,
    sample_rate: float = SAMPLE_RATE,
    target_rate: int = SAMPLE_RATE,
    max_seconds: float = np.inf,
    channel: int | None = None,
) -> Iterator[np.ndarray]:
    """What `read_audio` gives, a block at a time."""
    blocks = _chosen(_blocks(audio, sample_rate, max_seconds), chosen_channel(audio, channel))
    for samples in resampled((Block(mix(samples)[:, None], rate) for samples, rate in blocks), target_rate):
        yield samples[:, 0]


def read_channels(
    audio: Audio, *, sample_rate: float = SAMPLE_RATE, max_seconds: float = np.inf, channel: int | None = None
) -> dict[int | None, np.ndarray]:
    """The chosen channel under its number; or the mix under None and, if they differ, each channel under its own."""
    if (channel := chosen_channel(audio, channel)) is not None:
        return {channel: read_audio(audio, sample_rate=sample_rate, max_seconds=max_seconds, channel=channel)}
    blocks, comparison = list(resampled(_blocks(audio, sample_rate, max_seconds), SAMPLE_RATE)), Comparison()
    for block in blocks:
        comparison.add(block)
    signals: dict[int | None, np.ndarray] = {None: joined([mix(block) for block in blocks])}
    for own in comparison.distinct():
        signals[own + 1] = joined([widened(block, own + 1)[:, own] for block in blocks])
    return signals


def chosen_channel(audio: Audio, channel: int | None) -> int | None:
    channel = audio.channel if channel is None and isinstance(audio, Source) else channel
    if channel is not None and not (isinstance(channel, int | np.integer) and channel >= 1):
        raise SiannError(f"there is no channel {channel!r}; channels are counted from 1")
    return channel


def _chosen(blocks: Iterator[Block], channel: int | None) -> Iterator[Block]:
    for number, (samples, rate) in enumerate(blocks):
        if channel and not number and channel > samples.shape[1]:
            raise AudioError(f"has no channel {channel}, only {samples.shape[1]}; choose another")
        yield Block(widened(samples, channel)[:, channel - 1 : channel] if channel else samples, rate)


def _blocks(audio: Audio, sample_rate: float, max_seconds: float) -> Iterator[Block]:
    if not isinstance(audio, str | os.PathLike | Source):
        reader, rate = ArrayReader(), check_rate(sample_rate)
        array, step = reader.shaped(audio), round(BLOCK_SECONDS * rate)  # type: ignore[arg-type]
        _check_length("the array", len(array), rate, max_seconds)
        yield from (Block(reader.scaled(array[i : i + step]), rate) for i in range(0, len(array), step))
        return
    source = audio if isinstance(audio, Source) else Source(os.fspath(audio))
    with _open(source) as file:
        first = min(round(source.start * file.samplerate), file.frames)
        last = file.frames if source.end is None else round(source.end * file.samplerate)
        if last > file.frames + file.samplerate // 2:
            length = file.frames / file.samplerate
            raise SiannError(f"{source.location}: ends at {length:.2f} s, before the segment does; correct `segments`")
        count = min(last, file.frames) - first
        _check_length(source.location, count, check_rate(file.samplerate), max_seconds)
        if first:
            file.seek(first)
        for block in _file_blocks(file, count, source.location):
            yield Block(scaled(block.reshape(len(block), -1)), file.samplerate)


def wav_bytes(samples: np.ndarray, rate: int = SAMPLE_RATE) -> bytes:
    """16-bit WAV, the one form that Kaldi's programs read."""
    buffer = io.BytesIO()
    soundfile.write(buffer, np.clip(np.rint(samples * 32768), -32768, 32767).astype(np.int16), rate, format="WAV")
    return buffer.getvalue()


def _check_length(name: str, count: int, rate: float, max_seconds: float) -> None:
    if count <= 0:
        raise SiannError(f"{name}: holds no audio; record or export it again")
    if count > max_seconds * rate:
        raise SiannError(f"{name}: longer than the limit of {max_seconds / 60:g} minutes; cut it with `segments`")


def _file_blocks(file: soundfile.SoundFile, count: int, name: str) -> Iterator[np.ndarray]:
    # NumPy turns integers into floats several times as fast as libsndfile does.
    left, dtype = count, "int16" if file.subtype == "PCM_16" else "float32"
    while left > 0 and len(block := file.read(min(left, BLOCK_SECONDS * file.samplerate), dtype=dtype)):
        left -= len(block)
        yield block
    # The length of an MP3 file without an index is only an estimate.
    if left > (0.05 * count + 2304 if file.format == "MP3" else 0):
        raise _truncated(name)


def _truncated(name: str) -> SiannError:
    return SiannError(f"{name}: truncated or damaged; copy or export it again")


@contextmanager
def _open(source: Source) -> Iterator[soundfile.SoundFile]:
    name = source.location
    with _command_output(source) if source.is_command else _open_file(name) as stream:
        try:
            file = soundfile.SoundFile(stream.fileno(), closefd=False)
        except soundfile.LibsndfileError:
            remedy = f"ffmpeg -i {shlex.quote(name)} {shlex.quote(str(Path(name).with_suffix('.converted.wav')))}"
            raise SiannError(
                f"{name}: damaged, or not WAV, FLAC, MP3, Ogg, Opus or plain SPHERE; "
                + ("make the command write WAV" if source.is_command else f"convert it with: {remedy}")
            ) from None
        with file:
            if not source.is_command and _is_cut_short(file, os.fstat(stream.fileno()).st_size):
                raise _truncated(name)
            try:
                yield file
            except soundfile.LibsndfileError:
                raise _truncated(name) from None


def _is_cut_short(file: soundfile.SoundFile, size: int) -> bool:
    """libsndfile reads what is left of such a file, and says so only in its log."""
    declared = re.search(r"^data : (\d+) \(should be", file.extra_info, re.MULTILINE)
    if declared:
        return size < int(declared[1]) < UNKNOWN_WAV_BYTES
    return bool(re.search("lacks an end-of-stream|ended unexpectedly|Junk after the last page", file.extra_info))


def _open_file(path: str) -> IO[bytes]:
    try:
        if not Path(path).stat().st_size and Path(path).is_file():
            raise SiannError(f"{path}: the file is empty; record or copy it again")
        return Path(path).open("rb", buffering=0)
    except OSError as error:
        raise SiannError(f"{path}: {error.strerror}; check the path") from None


def _command_output(source: Source) -> AbstractContextManager[IO[bytes]]:
    if not source.start and source.end is None:
        return _run(source.location)
    output = _latest_output(source.location, os.getpid())
    output.seek(0)
    return nullcontext(output)


@lru_cache(maxsize=1)
def _latest_output(command: str, process: int) -> IO[bytes]:
    """One run serves all of a recording's segments. Each process has its own, as forks share a file's position."""
    return _run(command)


def _run(command: str) -> IO[bytes]:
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
