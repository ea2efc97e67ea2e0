"""Decoding one recording with FFmpeg's libraries, on its own timeline."""

import io
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from itertools import accumulate
from typing import Any

import av
import numpy as np

from siann.audio.containers import AIFF_UNKNOWN_BYTES, SOUGHT, is_piped_wave64, sought_size, walk
from siann.audio.reader import Reader
from siann.audio.samples import AudioError, Block, check_channels, check_rate, scaled, truncated

# Formats whose header states the length, and the seconds by which a whole file may fall short of it.
STATE_THEIR_LENGTH, SHORTFALL = ("aiff", "au", "nistsphere", "caf", "flac", "wv", "ape"), 0.01
# Formats that stamp each packet with its time, and the seconds by which stamps jitter. A longer jump is missing audio.
JITTERS = dict.fromkeys(("mov", "matroska", "ogg", "flv", "mpeg"), 0.1) | {"asf": 0.03, "mpegts": 0.015, "flac": 0.001}
# These hand over only frames that were counted, so a bad one has a known length too.
COUNTED = ("mp3", "aac")
MAX_GAP_SECONDS = 3600
# In these, streams turn up only as the packets are read.
WITHOUT_HEADER = ("mpeg", "mpegts", "flv")


class _Input:
    """What FFmpeg reads. An exception cannot pass through it, so one ends the input and is raised afterwards."""

    def __init__(self, pieces: Iterator[bytes]) -> None:
        self._pieces, self._held = pieces, io.BytesIO()
        self.error: BaseException | None = None

    def read(self, count: int) -> bytes:
        try:
            return self._read(count)
        except BaseException as error:
            self.error = self.error or error
            return b""

    def _read(self, count: int) -> bytes:
        if not (data := self._held.read(count)):
            self._held = io.BytesIO(next(filter(None, self._pieces), b""))
            data = self._held.read(count)
        return data

    def finish(self) -> None:
        """Moves on to the next recording."""
        for _ in self._pieces:
            pass


class _SeekableInput(_Input):
    def __init__(self, reader: Reader, size: int) -> None:
        super().__init__(iter(()))
        self._reader, self._size, self._at = reader, size, 0

    def _read(self, count: int) -> bytes:
        data = self._reader.read(min(count, self._size - self._at))
        self._at += len(data)
        return data

    def seek(self, offset: int, whence: int = io.SEEK_SET) -> int:
        place = min(max(0, offset + (0, self._at, self._size)[whence]), self._size)
        self._reader.skip(place - self._at)
        self._at = place
        return place

    def tell(self) -> int:
        return self._at

    def finish(self) -> None:
        self.seek(self._size)


@contextmanager
def _opened(source: _Input, kind: str) -> Iterator[Any]:
    # With a file object, a named demuxer and no protocol allowed, FFmpeg can open nothing by itself.
    options = {"protocol_whitelist": "none"} | ({} if kind in WITHOUT_HEADER else {"analyzeduration": "1"})
    try:
        with av.open(source, "r", format=kind, container_options=options, metadata_errors="ignore") as container:
            yield container
    except (av.FFmpegError, AudioError) as error:
        raise source.error or (error if isinstance(error, AudioError) else truncated()) from None
    if source.error:
        raise source.error


def is_longer(reader: Reader, kind: str, seconds: float) -> bool:
    """Whether a file that can be sought in runs past `seconds`, by its packets' lengths, without decoding them."""
    source = _SeekableInput(reader, reader.remaining or 0)
    with suppress(AudioError), _opened(source, kind) as container:
        if (container.duration or 0) > seconds * av.time_base and (stream := container.streams.best("audio")):
            ticks = round((seconds + 1) / stream.time_base)
            if any(end > ticks for end in accumulate(packet.duration or 0 for packet in container.demux(stream))):
                return True
    source.seek(0)
    return False


def decode(reader: Reader, kind: str, block_seconds: float) -> Iterator[Block]:
    is_sought = kind in SOUGHT and not is_piped_wave64(reader)
    source = _SeekableInput(reader, sought_size(reader, kind)) if is_sought else _Input(walk(reader, kind))
    with _opened(source, kind) as container:
        tracks = container.streams.audio
        if not tracks:
            raise AudioError("has no audio track; record or export it again, with sound")
        usable = [track for track in tracks if track.codec_context]
        if not usable:
            raise AudioError("is in a codec that cannot be decoded; export it as WAV")
        stream = max(usable, key=lambda track: bool(track.disposition & av.stream.Disposition.default))
        if len(tracks) > 1:
            reader.warn(f"has {len(tracks)} audio tracks, and only track {tracks.index(stream) + 1} is read")
        yield from _gathered(_timed_frames(container, stream, kind, reader, is_sought), block_seconds)
    source.finish()


class _Timeline:
    """Keeps each frame in its place, by the silence that must go before it."""

    def __init__(self, start: float | None, jitter: float) -> None:
        self._due, self._jitter = start, jitter
        self.seconds = self.missing = self.first_missing = 0.0
        self.is_broken = False

    def lose(self, time: float | None) -> None:
        self._due, self.is_broken = time if self._due is None else self._due, True

    def place(self, time: float | None, length: float) -> float:
        gap = 0.0 if self._due is None or time is None else time - self._due
        if gap > MAX_GAP_SECONDS or (gap < -self._jitter and (self.missing or self.is_broken)):
            raise truncated()
        silence = gap if gap > (self._jitter if self.seconds and not self.is_broken else 0) else 0.0
        if self.is_broken or (silence and self.seconds):
            self.first_missing = self.first_missing if self.missing else self.seconds
            self.missing += silence or 1e-9
        # Stamps that go back, as where broadcasts are joined, start a new count.
        if self._due is None or silence or gap < -self._jitter:
            self._due = time
        self._due = None if self._due is None else self._due + length
        self.seconds, self.is_broken = self.seconds + silence + length, False
        return silence


def _timed_frames(
    container: Any, stream: Any, kind: str, reader: Reader, is_sought: bool
) -> Iterator[tuple[float, Any]]:
    """Each decoded frame, after the seconds of silence that go before it."""
    # Beside a picture, times count from the start of the film, as a player shows them.
    is_film = any(not track.disposition & av.stream.Disposition.attached_pic for track in container.streams.video)
    timeline = _Timeline((container.start_time or 0) / av.time_base if is_film else None, JITTERS.get(kind, 0.1))
    tick, last = float(stream.time_base), None
    for packet in container.demux(stream):
        last = packet if packet.size else last
        try:
            frames = stream.decode(packet)
        except av.FFmpegError:
            if kind not in JITTERS and kind not in COUNTED:
                raise
            timeline.lose(None if packet.pts is None else packet.pts * tick)
            continue
        for frame in frames:
            time = None if frame.pts is None else frame.pts * tick
            yield timeline.place(time, frame.samples / frame.sample_rate), frame
    is_cut = kind == "w64" and is_sought and last is not None and last.is_corrupt
    if is_cut or timeline.is_broken or _least_seconds(stream, kind) > timeline.seconds:
        raise truncated()
    if timeline.missing:
        reader.warn(
            f"damaged or missing audio is read as silence: {timeline.missing:.2f} s in all, "
            f"first at {timeline.first_missing:.2f} s"
        )


def _least_seconds(stream: Any, kind: str) -> float:
    """What a whole file holds, if its header says."""
    seconds, codec = float((stream.duration or 0) * stream.time_base), stream.codec_context
    if kind == "caf":
        seconds = stream.frames / codec.sample_rate if codec.name.startswith("pcm") else 0
    is_unknown = kind == "aiff" and seconds * (codec.bit_rate or 0) / 8 > 0.999 * AIFF_UNKNOWN_BYTES
    return seconds - SHORTFALL if kind in STATE_THEIR_LENGTH and not is_unknown else 0


def _gathered(frames: Iterator[tuple[float, Any]], block_seconds: float) -> Iterator[Block]:
    """Frames are short, so they are joined in FFmpeg's own queue before NumPy sees them."""
    queue, form = av.AudioFifo(), None
    for silence, frame in frames:
        rate = frame.sample_rate
        frame_form = rate, frame.format.name, frame.layout.name
        if frame_form != form or silence or queue.samples >= block_seconds * rate:
            yield from _emptied(queue)
            channels, step = check_channels(frame.layout.nb_channels), round(block_seconds * check_rate(rate))
            for left in range(round(silence * rate), 0, -step):
                yield Block(np.zeros((min(left, step), channels), np.float32), rate)
            queue, form = queue if frame_form == form else av.AudioFifo(), frame_form
        frame.pts = None
        queue.write(frame)
    yield from _emptied(queue)


def _emptied(queue: av.AudioFifo) -> Iterator[Block]:
    if frame := queue.read():
        samples = frame.to_ndarray()
        shaped = samples.T if frame.format.is_planar else samples.reshape(frame.samples, -1)
        yield Block(scaled(shaped), frame.sample_rate)
