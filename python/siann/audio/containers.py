"""Which format some bytes are in, and where one recording ends.

FFmpeg stops without a word at a cut, and at the end of the first of several joined files. So it is handed one recording
at a time, by code that knows just enough of each container to see both.
"""

import re
import zlib
from collections.abc import Iterator

from siann.audio.mpeg import ID3, find_frames, walk_frames
from siann.audio.reader import MOST_READ, Reader
from siann.audio.samples import truncated

# By the name of FFmpeg's demuxer. No other is ever used, so a playlist or script that names other inputs is refused.
SIGNATURES = {
    "wav": rb"(?:RIFF|RIFX|RF64|BW64)....WAVE",
    "w64": rb"riff\x2e\x91\xcf\x11",
    "aiff": rb"FORM....AIF[FC]",
    "caf": rb"caff\0\x01",
    "au": rb"\.snd\0\0",
    "nistsphere": rb"NIST_1A\n",
    "flac": rb"fLaC[\0\x80]\0\0\x22",
    "wv": rb"wvpk....[\x02-\x10]\x04",
    "ape": rb"MAC .[\x0e\x0f]",
    "amr": rb"#!AMR(?:-WB)?\n",
    "ogg": rb"OggS\0",
    "matroska": rb"\x1a\x45\xdf\xa3",
    "mov": rb"....(?:ftyp|moov|mdat|wide)",
    "avi": rb"RIFF....AVI ",
    "asf": rb"\x30\x26\xb2\x75\x8e\x66\xcf\x11",
    "flv": rb"FLV\x01",
    "mpeg": rb"\0\0\x01\xba[\x21\x44]",
}
# These have a short mark, which must recur. A transport stream's first packets differ, as a tone's periods do not.
REPEATED_SIGNATURES = {
    "mpegts": rb"(?:....)?G(?P<id>..).{185}(?:(?:....)?G(?:(?!(?P=id))|(?=..[\x10-\x3f])).{187}){7}",
    "ac3": rb"\x0b\x77..(?P<form>.[\x30\x40]).{122,3836}?\x0b\x77..(?P=form)",
}
SIGNATURE, REPEATED_SIGNATURE = (
    re.compile(b"|".join(b"(?P<%s>%s)" % (kind.encode(), mark) for kind, mark in table.items()), re.DOTALL)
    for table in (SIGNATURES, REPEATED_SIGNATURES)
)
SIGNATURE_BYTES = 12
# These keep an index that must be sought. The others are decoded as they arrive.
SOUGHT = ("wav", "w64", "caf", "wv", "ape", "mov", "avi", "asf")

EBML_HEADER, SEGMENT, CLUSTER = b"\x1a\x45\xdf\xa3", b"\x18\x53\x80\x67", b"\x1f\x43\xb6\x75"
AIFF_UNKNOWN_BYTES = 0x7F000000
# Less than this after the declared samples is a tag or padding. More is audio that a recorder did not get to declare.
TRAILER_BYTES = 1024
DAMAGE_BYTES = 1 << 20
OGG_FIRST_PAGE, OGG_LAST_PAGE = 2, 4
_REVERSED_BITS = bytes(int(f"{byte:08b}"[::-1], 2) for byte in range(256))


def kind_at(reader: Reader) -> str | None:
    """The format whose signature comes next. A tag means MP3, until what follows it is known."""
    head = reader.peek(SIGNATURE_BYTES)
    if match := SIGNATURE.match(head):
        return match.lastgroup
    return "mp3" if ID3.match(head) else None


def find_recording(reader: Reader, within: int) -> tuple[int, str] | None:
    """How many bytes come before the next recording, and its format."""
    if kind := kind_at(reader):
        return 0, kind
    head = reader.peek(within)
    if (match := REPEATED_SIGNATURE.match(head)) and head[:8] not in head[8:188]:
        return 0, str(match.lastgroup)
    return find_frames(head)


def is_real_size(size: int) -> bool:
    """Programs that write WAV to a pipe cannot know its size. They declare none, or about 2 GB or 4 GB."""
    return 0 < size < 0x7FFF0000 or 0x80010000 <= size < 0xFFFF0000 or size >= 1 << 32


def is_piped_wave64(reader: Reader) -> bool:
    return kind_at(reader) == "w64" and reader.peek(24)[16:] == b"\xff" * 8


def walk(reader: Reader, kind: str) -> Iterator[bytes]:
    """The bytes of the next recording, if it need not be sought in."""
    walkers = {"mp3": walk_frames, "aac": walk_frames, "aiff": _walk_aiff, "ogg": _walk_ogg, "matroska": _walk_matroska}
    walkers["w64"] = _walk_piped_wave64
    return walkers[kind](reader) if kind in walkers else _walk_to_signature(reader, kind)


def sought_size(reader: Reader, kind: str) -> int:
    """The length of the next recording, in a format that is in SOUGHT."""
    total = reader.make_seekable()
    if kind == "mov":
        return _mov_size(reader, total)
    if kind == "wav" and is_real_size(size := int.from_bytes(reader.peek(8)[4:], "little")) and size > total:
        raise truncated()
    if kind == "asf":
        # The header and the data each begin with a 16-byte name and their size.
        header = int.from_bytes(reader.peek(24)[16:], "little")
        if header + int.from_bytes(reader.peek(min(header, MOST_READ) + 24)[header + 16 :], "little") > total:
            raise truncated()
    if kind in ("wv", "ape", "avi"):
        return total
    size = sum(map(len, _walk_to_signature(reader, kind)))
    reader.skip(-size)
    return size


def _mov_size(reader: Reader, total: int) -> int:
    size = 0
    while re.fullmatch(rb"[\w ]{4}", (head := reader.peek(16))[4:8]) and not (size and head[4:8] == b"ftyp"):
        box = int.from_bytes(head[:4])
        box = {0: total - size, 1: max(16, int.from_bytes(head[8:]))}.get(box, box)
        if box < 8 or size + box > total:
            if head[4:8] in (b"mdat", b"moov", b"moof"):
                raise truncated()
            break
        reader.skip(box)
        size += box
    # Phones append data of their own, which is no recording.
    end = size if kind_at(reader) else total
    reader.skip(-size)
    return end


def _walk_to_signature(reader: Reader, kind: str) -> Iterator[bytes]:
    """Up to the start of another file of this format. An MPEG stream repeats its mark, and runs on through a join."""
    mark = re.compile(SIGNATURES[kind], re.DOTALL) if kind in SIGNATURES and kind != "mpeg" else None
    yield reader.read(1)
    while data := reader.peek_ready(SIGNATURE_BYTES):
        if mark and (match := mark.search(data)):
            yield reader.read(match.start())
            return
        yield reader.read(len(data) - SIGNATURE_BYTES + 1 if len(data) >= SIGNATURE_BYTES else len(data))


def _walk_aiff(reader: Reader) -> Iterator[bytes]:
    """FFmpeg writes sizes of 0 to a pipe, and cannot read that. It can read the sizes that SoX writes there."""
    left = int.from_bytes(reader.peek(8)[4:])
    if not left and (place := reader.peek(1 << 12).find(b"SSND")) > 0:
        left, size = AIFF_UNKNOWN_BYTES, AIFF_UNKNOWN_BYTES.to_bytes(4)
        yield b"FORM" + size + reader.read(place + 8)[8:-4] + size
    for piece in _walk_to_signature(reader, "aiff"):
        # FFmpeg would stop at the declared length.
        if (left := left - len(piece)) < -TRAILER_BYTES:
            raise truncated()
        yield piece


def _walk_piped_wave64(reader: Reader) -> Iterator[bytes]:
    """FFmpeg writes the greatest size there is, and reads only a smaller one."""
    pieces = _walk_to_signature(reader, "w64")
    yield (next(pieces) + next(pieces, b"")).replace(b"\xff" * 7 + b"\x7f", (1 << 48).to_bytes(8, "little"), 1)
    yield from pieces


def _walk_ogg(reader: Reader) -> Iterator[bytes]:
    unfinished: set[bytes] = set()
    has_data, has_audio, first_packet = False, False, 0
    while (head := reader.peek(27)).startswith(b"OggS") or (unfinished and head and _skip_damage(reader, b"OggS\0")):
        if len(head := reader.peek(27)) < 27:
            raise truncated()
        if has_data and head[5] & OGG_FIRST_PAGE:
            return
        page = reader.peek(27 + head[26] + sum(reader.peek(27 + head[26])[27:]))
        if page != _checksummed(page):
            if has_audio and _skip_damage(reader, b"OggS\0"):
                continue
            raise truncated()
        reader.skip(len(page))
        position = int.from_bytes(head[6:14], "little", signed=True)
        if page[28:35] == b"\1vorbis" and len(page) > 56:
            first_packet = 2 ** (page[56] & 15) // 2
        # Where Vorbis audio fills only one page, FFmpeg counts its first packet, which gives none, and ends early.
        if head[5] & OGG_LAST_PAGE and not has_audio and 0 < position < 1 << 32:
            page = _checksummed(page[:6] + (position + first_packet).to_bytes(8, "little") + page[14:])
        has_data, has_audio = not head[5] & OGG_FIRST_PAGE, has_audio or position > 0
        (unfinished.discard if head[5] & OGG_LAST_PAGE else unfinished.add)(head[14:18])
        yield page
    if unfinished and head:
        raise truncated()
    if unfinished:
        # Some messaging apps never mark the last page.
        reader.warn("has no end mark, so it may be truncated")


def _skip_damage(reader: Reader, mark: bytes) -> int:
    """Moves on to the next page or cluster, whose stamp will say how much is missing. Returns the bytes skipped."""
    near = reader.peek(DAMAGE_BYTES)
    place = max(0, near.find(mark, 1))
    # The start of another recording would show that this one was cut off, by an unknown length.
    if near.startswith(b"OggS\0\2", place) or EBML_HEADER in near[:place]:
        return 0
    reader.skip(place)
    return place


def _checksummed(page: bytes) -> bytes:
    # Ogg's checksum is zlib's with every bit in the opposite order.
    checksum = ~zlib.crc32((page[:22] + bytes(4) + page[26:]).translate(_REVERSED_BITS), 0xFFFFFFFF) & 0xFFFFFFFF
    return page[:22] + checksum.to_bytes(4).translate(_REVERSED_BITS) + page[26:]


def _walk_matroska(reader: Reader) -> Iterator[bytes]:
    """A browser gives no size for the segment or its clusters, so there the elements within them are walked."""
    passed, end = 0, None
    while passed != end and len(head := reader.peek(12)) > 1:
        id_length = 9 - head[0].bit_length()
        length = id_length + 9 - int.from_bytes(head[id_length : id_length + 1]).bit_length()
        if passed and head.startswith(EBML_HEADER):
            return
        if id_length > 4 or length > min(len(head), id_length + 8):
            if not (skipped := _skip_damage(reader, CLUSTER)):
                raise truncated()
            passed += skipped
            continue
        unknown = (1 << 7 * (length - id_length)) - 1
        size = int.from_bytes(head[id_length:length]) & unknown
        if head.startswith(SEGMENT) and 0 < size < unknown:
            end = passed + length + size
        left = length if head.startswith(SEGMENT) or (head.startswith(CLUSTER) and size == unknown) else length + size
        passed += left
        while left:
            if not (piece := reader.read(min(left, MOST_READ))):
                raise truncated()
            left -= len(piece)
            yield piece
    if end and passed < end:
        raise truncated()
