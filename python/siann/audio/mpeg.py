"""The frames of MP3, MP2 and ADTS AAC. These have no container, so only their frames show where they start and end."""

import re
from collections.abc import Iterator
from functools import cache
from typing import NamedTuple

from siann.audio.reader import Reader
from siann.audio.samples import truncated

# In kbit/s, by (whether the version is 1, layer).
BIT_RATES = {
    (True, 2): (32, 48, 56, 64, 80, 96, 112, 128, 160, 192, 224, 256, 320, 384),
    (True, 3): (32, 40, 48, 56, 64, 80, 96, 112, 128, 160, 192, 224, 256, 320),
    **dict.fromkeys(((False, 2), (False, 3)), (8, 16, 24, 32, 40, 48, 56, 64, 80, 96, 112, 128, 144, 160)),
}
# So many frames in a row are no accident.
CHAIN = 4
ID3 = re.compile(rb"ID3[\x02-\x04]\0.[\0-\x7f]{4}", re.DOTALL)
XING = re.compile(rb".{13,38}(?:Xing|Info)\0\0\0(.)(.{4})", re.DOTALL)


class Frame(NamedTuple):
    """`form` holds the header's bits that one recording keeps throughout."""

    kind: str
    size: int
    form: tuple[int, ...]


def frame_at(data: bytes, start: int = 0) -> Frame | None:
    head = data[start : start + 6]
    if len(head) < 6 or head[0] != 0xFF:
        return None
    if head[1] & 0xF6 != 0xF0:
        return _mpeg_frame(head[1], head[2], head[3] >> 6 == 3)
    size = int.from_bytes(head[3:]) >> 5 & 0x1FFF
    return Frame("aac", size, (head[1], head[2], head[3] >> 6)) if size > 7 and head[2] >> 2 & 15 < 13 else None


@cache
def _mpeg_frame(second: int, third: int, is_mono: bool) -> Frame | None:
    version, layer, bit_rate, rate = second >> 3 & 3, 4 - (second >> 1 & 3), third >> 4, third >> 2 & 3
    if second < 0xE0 or version == 1 or layer not in (2, 3) or bit_rate in (0, 15) or rate == 3:
        return None
    hz = (44100, 48000, 32000)[rate] // {3: 1, 2: 2, 0: 4}[version]
    samples = 576 if layer == 3 and version != 3 else 1152
    size = samples * 125 * BIT_RATES[version == 3, layer][bit_rate - 1] // hz + (third >> 1 & 1)
    return Frame("mp3", size, (version, layer, rate, is_mono))


def find_frames(data: bytes) -> tuple[int, str] | None:
    """Where a chain of frames first starts, and their kind. Raw PCM must never pass for one."""
    for match in re.finditer(b"\xff(?=[\xe0-\xfe])", data):
        start = at = match.start()
        frames: list[bytes] = []
        if not (first := frame_at(data, start)):
            continue
        while len(frames) < CHAIN and (frame := frame_at(data, at)) and frame.form == first.form:
            frames.append(data[at : at + frame.size])
            at += frame.size
        is_whole_file = not start and at == len(data) and len(frames) > 1
        if (len(frames) == CHAIN or is_whole_file) and not _is_steady_tone(*frames[:2]):
            return start, first.kind
    return None


def _is_steady_tone(first: bytes, second: bytes) -> bool:
    """In PCM, a tone repeats what looks like a header, and all else too. Real frames repeat only a few fillers."""
    repeated = [a for a, b in zip(first, second, strict=False) if a == b]
    return first[:4] in first[4:] or (len(repeated) > len(first) / 2 and len(set(repeated)) > 32)


def skip_tags(reader: Reader) -> bool:
    """Skips ID3, APE and Lyrics3 tags, and says whether there were any."""
    skipped = False
    while size := _tag_size(reader):
        reader.skip(size)
        skipped = True
    return skipped


def _tag_size(reader: Reader) -> int:
    head = reader.peek(32)
    if ID3.match(head):
        has_footer = head[5] & 0x10
        return (20 if has_footer else 10) + (head[6] << 21 | head[7] << 14 | head[8] << 7 | head[9])
    if head.startswith(b"APETAGEX") and len(head) == 32:
        return 32 + (int.from_bytes(head[12:16], "little") if head[23] & 0x20 else 0)
    if head.startswith(b"LYRICSBEGIN") and (end := re.search(b"LYRICS(200|END)", reader.peek(1 << 20))):
        return end.end()
    return 128 if head.startswith(b"TAG") else 0


def walk_frames(reader: Reader) -> Iterator[bytes]:
    """One recording's frames, without tags. Another index, or frames of another form, begin the next recording."""
    form, count, declared = None, 0, 0
    while True:
        if not (frame := frame_at(reader.peek(6))):
            if skip_tags(reader) and frame_at(reader.peek(6)):
                continue
            break
        data = reader.peek(frame.size)
        indexed = _indexed_frames(data)
        if form and (frame.form != form or indexed is not None):
            break
        reader.skip(frame.size)
        if len(data) < frame.size:
            if not declared:
                # Captures of a broadcast end so, and are whole for all that.
                reader.warn("ends in the middle of a frame, so it may be truncated")
            break
        form, count, declared = frame.form, count + 1, indexed or declared
        yield _without_byte_count(data) if indexed else data
    # Encoders differ on whether the index counts itself.
    if count < declared - 1:
        raise truncated()


def _without_byte_count(index: bytes) -> bytes:
    """FFmpeg trims the encoder's padding only if this count fits the file's size, and it is not told the size."""
    match = XING.match(index)
    return index[: match.end()] + bytes(4) + index[match.end() + 4 :] if match and match[1][0] & 2 else index


def _indexed_frames(frame: bytes) -> int | None:
    """The frames that a Xing or VBRI index declares, 0 if it declares none, or None if this frame is audio."""
    if match := XING.match(frame):
        return int.from_bytes(match[2]) if match[1][0] & 1 else 0
    return int.from_bytes(frame[50:54]) if frame[36:40] == b"VBRI" else None
