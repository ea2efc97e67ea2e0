"""What an entry of wav.scp stands for: a file, one of its channels, a place in an archive, or a command."""

import os
import re
import shlex
import unicodedata
from collections import Counter
from collections.abc import Mapping, Sequence
from contextlib import suppress
from dataclasses import replace
from pathlib import Path

from siann.audio.opening import split_offset
from siann.audio.source import Source
from siann.errors import SiannError

# Kaldi's usual way to name one channel of a file. It is written for Kaldi's sake, and read without being run.
_ONE_CHANNEL = re.compile(r"sox (.+) -t wav - remix ([1-9]\d?)")
_CHANNEL_NAMES = {"a": 1, "b": 2, "l": 1, "r": 2, "left": 1, "right": 2}


def channel_number(name: str, *, from_zero: bool = False) -> int | None:
    """Counted from 1."""
    digits = re.fullmatch(r"(\d\d?)(\.0)?", name)
    return int(digits[1]) + from_zero if digits else _CHANNEL_NAMES.get(name.lower())


def sides_of_shared_files(sources: Mapping[str, Source], channels: Mapping[str, tuple[str, str]]) -> dict[str, Source]:
    """Recordings that are one file under different channel names are those channels, and not each the mix."""
    numbers = {key: channel_number(channels[key][1]) for key in sources.keys() & channels.keys()}
    sides = Counter(source for source, _ in {(sources[key], number) for key, number in numbers.items()})
    return {
        key: replace(source, channel=number)
        for key, number in numbers.items()
        if sides[source := sources[key]] > 1 and number and not source.is_command and not source.channel
    }


def parse_entry(entry: str, bases: Sequence[Path]) -> Source:
    if not entry.endswith("|"):
        return Source(find_audio(entry, bases))
    command = entry[:-1].strip()
    if one_channel := _ONE_CHANNEL.fullmatch(command):
        with suppress(ValueError):
            (name,) = shlex.split(one_channel[1])
            if Path(name).is_absolute() and shlex.quote(name) == one_channel[1]:
                return Source(name, channel=int(one_channel[2]))
    return Source(command, is_command=True)


def entry_of(source: Source) -> str:
    if not source.is_command and source.location.rstrip().endswith("|"):
        raise SiannError(f"{source.location}: in wav.scp, this name would be run as a command; rename the file")
    if not source.channel:
        return source.location + " |" * source.is_command
    if source.is_command:
        return f"{source.location} | sox -t wav - -t wav - remix {source.channel} |"
    return f"sox {shlex.quote(str(Path(source.location).absolute()))} -t wav - remix {source.channel} |"


def find_audio(entry: str, bases: Sequence[Path]) -> str:
    """A listed path, under the first base that has it. Lists outlive moves between systems, which respell names."""
    plain = os.path.expanduser(entry.strip("\"'").replace("\\", "/"))  # noqa: PTH111  # Path's raises for "~a.wav".
    for name in dict.fromkeys((entry, unicodedata.normalize("NFC", plain), unicodedata.normalize("NFD", plain))):
        for base in bases:
            if audio_exists(location := str(base / name)):
                return location
    return str(bases[0] / entry)


def audio_exists(location: str) -> bool:
    """As a file, or as the archive of `wav.ark:3`, where the number is an offset."""
    # Path.is_file raises for a name that is too long, as a transcript in the wrong column may be.
    return os.path.isfile(split_offset(location)[0])  # noqa: PTH113
