"""Encoded bytes as blocks of samples, through every recording that was joined in them, to the end."""

import math
import os
import shlex
from collections.abc import Iterator

from siann.audio import wav
from siann.audio.containers import SIGNATURE, find_recording
from siann.audio.mpeg import skip_tags
from siann.audio.reader import Reader
from siann.audio.samples import BLOCK_SECONDS, AudioError, Block, too_long, truncated

# So many bytes may come before the first frame of an MP3, or after the end of any recording.
JUNK_BYTES = 1 << 16
# Enough for a few of the longest frames, yet soon there on a live pipe.
SNIFFED_BYTES = 1 << 13
# No codec for speech takes less, so a smaller file is within a limit or soon found not to be.
LEAST_BYTES_PER_SECOND = 500


def decode(
    reader: Reader, *, block_seconds: float = BLOCK_SECONDS, max_seconds: float = math.inf, is_command: bool = False
) -> Iterator[Block]:
    """`max_seconds` only serves to refuse early, where that is cheap. A command's status vouches for its length."""
    if not reader.peek(1):
        raise AudioError("the file is empty; record or copy it again")
    is_first = True
    while reader.peek(1):
        is_tagged = skip_tags(reader)
        if not (found := find_recording(reader, SNIFFED_BYTES) or find_recording(reader, JUNK_BYTES)):
            break
        junk, kind = found
        if junk and not (is_first or is_tagged):
            raise truncated()
        reader.skip(junk)
        is_large = (reader.remaining or 0) > max_seconds * LEAST_BYTES_PER_SECOND
        if kind == "wav" and (layout := wav.read_header(reader)):
            if is_large and (wav.count_frames(reader, layout) or 0) > max_seconds * layout.rate:
                raise too_long(max_seconds)
            yield from wav.read_wav(reader, layout, block_seconds, may_be_short=is_command)
        else:
            from siann.audio import ffmpeg

            if is_large and ffmpeg.is_longer(reader, kind, max_seconds):
                raise too_long(max_seconds)
            yield from ffmpeg.decode(reader, kind, block_seconds)
        is_first = False
    if is_first:
        raise AudioError(f"damaged, or not in a known audio format; {_remedy(reader.name)}")
    if len(rest := reader.peek(JUNK_BYTES)) == JUNK_BYTES or SIGNATURE.search(rest):
        raise truncated()


def _remedy(name: str) -> str:
    if not os.path.isfile(name):  # noqa: PTH113  # This one takes a name of any length.
        return "give WAV or, from Python, raw PCM as an array"
    return f"convert it with: ffmpeg -i {shlex.quote(name)} {shlex.quote(name + '.converted.wav')}"
