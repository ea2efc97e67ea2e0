"""Any audio file, command or array as mono float samples at a model's rate."""

import io
import os
import re
import shlex
import subprocess
import tempfile
from collections.abc import Iterator
from contextlib import AbstractContextManager, contextmanager, nullcontext
from dataclasses import dataclass
from functools import lru_cache
from pathlib import Path
from typing import IO

import numpy as np
import soundfile
import soxr

from siann.errors import SiannError
from siann.files import StrPath

SAMPLE_RATE = 16000
BLOCK_SECONDS = 30
RATES = range(4000, 768001)
# Programs that write WAV to a pipe cannot know its length, and declare about 2 GB or more.
UNKNOWN_WAV_BYTES = 0x7FFF0000

# Once glibc has freed a block this large, it reuses smaller ones. Until then, every recording's arrays fault in anew.
np.empty(30 << 20, np.uint8)


@dataclass(frozen=True)
class Source:
    """A recording, or the part of it from `start` to `end` seconds."""

    location: str
    is_command: bool = False
    start: float = 0.0
    end: float | None = None


Audio = StrPath | Source | np.ndarray


def read_audio(
    audio: Audio, *, sample_rate: int = SAMPLE_RATE, target_rate: int = SAMPLE_RATE, max_seconds: float = np.inf
) -> np.ndarray:
    blocks = read_blocks(audio, sample_rate=sample_rate, target_rate=target_rate, max_seconds=max_seconds)
    return np.concatenate(list(blocks))


def read_blocks(
    audio: Audio, *, sample_rate: int = SAMPLE_RATE, target_rate: int = SAMPLE_RATE, max_seconds: float = np.inf
) -> Iterator[np.ndarray]:
    """Successive blocks of samples. `sample_rate` describes an array; a file states its own."""
    if isinstance(audio, np.ndarray):
        _check_length("the array", len(audio), check_rate(sample_rate), max_seconds)
        step = BLOCK_SECONDS * sample_rate
        yield from _resample((audio[i : i + step] for i in range(0, len(audio), step)), sample_rate, target_rate)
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
        yield from _resample(_file_blocks(file, count, source.location), file.samplerate, target_rate)


def check_rate(rate: int) -> int:
    if rate not in RATES:
        raise SiannError(f"a sample rate of {rate} Hz is not usable; give one from {RATES[0]} to {RATES[-1]}")
    return rate


def to_mono(samples: np.ndarray) -> np.ndarray:
    """Float samples from floats or signed integers, shaped (samples,) or (samples, channels)."""
    if samples.dtype.kind not in "fi" or samples.ndim not in (1, 2) or samples.shape[1:] > (64,):
        raise SiannError("audio must be floats or signed integers, shaped (samples,) or (samples, channels)")
    if samples.dtype.kind == "i":
        samples = np.multiply(samples, 2.0 ** (1 - 8 * samples.itemsize), dtype=np.float32)
    else:
        # A copy, since a caller may refill its buffer while this one is still held.
        samples = samples.astype(np.float32)
        if not np.isfinite(samples).all():
            raise SiannError("the audio holds NaN or infinite samples; export it again")
    if samples.ndim == 2 and samples.shape[1] > 1:
        # A channel wired in reverse would cancel the others.
        products = samples.T @ samples
        signs = np.where(products[products.diagonal().argmax()] < -0.25 * products.max(), -1, 1)
        samples = samples @ (signs / len(signs)).astype(np.float32)
    return samples.reshape(-1)


def wav_bytes(samples: np.ndarray, rate: int = SAMPLE_RATE) -> bytes:
    """16-bit WAV, the one form that Kaldi's programs read."""
    buffer = io.BytesIO()
    soundfile.write(buffer, np.clip(np.rint(samples * 32768), -32768, 32767).astype(np.int16), rate, format="WAV")
    return buffer.getvalue()


def _check_length(name: str, count: int, rate: int, max_seconds: float) -> None:
    if count <= 0:
        raise SiannError(f"{name}: holds no audio; record or export it again")
    if count > max_seconds * rate:
        raise SiannError(f"{name}: longer than the limit of {max_seconds / 60:g} minutes; cut it with `segments`")


class Resampler:
    """Chunks of any sample type and channel count, as mono floats at another rate."""

    def __init__(self, rate: int, target_rate: int) -> None:
        self._stream = None if check_rate(rate) == target_rate else soxr.ResampleStream(rate, target_rate, 1)

    def feed(self, samples: np.ndarray) -> np.ndarray:
        return self._stream.resample_chunk(to_mono(samples)) if self._stream else to_mono(samples)

    def finish(self) -> np.ndarray:
        nothing = np.zeros(0, np.float32)
        return self._stream.resample_chunk(nothing, last=True) if self._stream else nothing


def _resample(blocks: Iterator[np.ndarray], rate: int, target_rate: int) -> Iterator[np.ndarray]:
    resampler = Resampler(rate, target_rate)
    yield from map(resampler.feed, blocks)
    yield resampler.finish()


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
