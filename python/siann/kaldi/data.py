"""Kaldi data directories: read as users bring them, and written as Kaldi requires them."""

import math
import unicodedata
from collections import defaultdict
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, replace
from pathlib import Path

from siann.audio.source import Source
from siann.errors import Problem, SiannError, raise_problems
from siann.files import StrPath, read_lines, write_lines

# Tables that are carried along as they are, by what their keys name.
CARRIED_TABLES = {"feats.scp": "id", "utt2dur": "id", "cmvn.scp": "speaker", "spk2gender": "speaker"}
CARRIED_TABLES |= {"reco2file_and_channel": "recording"}


@dataclass(frozen=True)
class Utterance:
    id: str
    source: Source
    text: str
    speaker: str
    recording: str
    # Where its text and its audio are listed, as file:line.
    where: str = ""
    audio_where: str = ""


def safe_id(name: str) -> str:
    """A name as a Kaldi key, which cannot hold white space."""
    return "_".join(unicodedata.normalize("NFC", name).split())


def read_table(path: StrPath, problems: list[Problem] | None = None) -> dict[str, tuple[str, str]]:
    """Each key's value and place. A key with two different values joins `problems` or, without them, is an error."""
    table: dict[str, tuple[str, str]] = {}
    clashes = []
    for where, line in read_lines(path):
        key, *rest = line.split(maxsplit=1)
        value = "".join(rest)
        first, first_place = table.setdefault(unicodedata.normalize("NFC", key), (value, where))
        if first != value:
            clashes.append(Problem(where, f"'{key}' has another value at {first_place}; keep one of the two lines"))
    if problems is None:
        raise_problems(clashes)
    else:
        problems += clashes
    return table


def read_values(path: StrPath) -> dict[str, str]:
    return {key: value for key, (value, _) in read_table(path).items()}


def write_table(path: StrPath, table: Mapping[str, object]) -> None:
    write_lines(path, (f"{key} {table[key]}" for key in sorted(table)))


def read_data_dir(directory: StrPath, *, needs_text: bool = True) -> tuple[list[Utterance], list[Problem]]:
    """The usable utterances in order of id, and what is wrong with the rest."""
    directory = Path(directory)
    problems: list[Problem] = []
    for name in ("wav.scp", "text") if needs_text else ("wav.scp",):
        if not (directory / name).is_file():
            raise SiannError(
                f"{directory}: has no {name}; `siann prepare` makes a data directory from a folder or table"
            )
    recordings, segments, texts, speakers = (
        read_table(directory / name, problems) if (directory / name).is_file() else None
        for name in ("wav.scp", "segments", "text", "utt2spk")
    )
    assert recordings is not None
    if speakers is None and (directory / "spk2utt").is_file():
        listed = read_table(directory / "spk2utt", problems).items()
        speakers = {key: (speaker, where) for speaker, (keys, where) in listed for key in keys.split()}
    entries = recordings if segments is None else segments
    bases = [directory, Path.cwd(), *directory.absolute().parents]
    utterances = []
    for key, (value, where) in sorted(entries.items()):
        try:
            recording, start, end = (key, 0.0, None) if segments is None else _parse_segment(value, recordings)
            text = (texts or {}).get(key, ("",))[0]
            speaker = key if speakers is None else safe_id(speakers.get(key, ("",))[0])
            if needs_text and not text:
                raise SiannError("has no transcript; add it to text")
            if not speaker:
                raise SiannError("has no speaker; add it to utt2spk")
            source = replace(_parse_source(recordings[recording][0], bases), start=start, end=end)
            text_place = (texts or {}).get(key, ("", where))[1]
            utterances.append(Utterance(key, source, text, speaker, recording, text_place, recordings[recording][1]))
        except SiannError as error:
            problems.append(Problem(where, f"'{key}' {error}"))
    listing = "wav.scp" if segments is None else "segments"
    for key, (_, where) in {**(speakers or {}), **(texts or {})}.items():
        if key not in entries:
            problems.append(Problem(where, f"'{key}' has no audio; add it to {listing} or remove this line"))
    if not entries:
        raise SiannError(f"{directory / listing}: is empty; list the recordings in it")
    return utterances, problems


def read_utterances(directory: StrPath, *, needs_text: bool = True) -> list[Utterance]:
    """A directory that must be whole, such as one that a stage wrote."""
    utterances, problems = read_data_dir(directory, needs_text=needs_text)
    raise_problems(problems)
    return utterances


def _parse_segment(value: str, recordings: Mapping[str, object]) -> tuple[str, float, float | None]:
    try:
        recording, *times = unicodedata.normalize("NFC", value).split()
        start, end = (float(time.replace(",", ".")) for time in times)
    except ValueError:
        raise SiannError("must be followed by a recording, a start and an end in seconds") from None
    if recording not in recordings:
        raise SiannError(f"is part of '{recording}'; add that recording to wav.scp")
    if not (0 <= start < end < math.inf or (start >= 0 and end == -1)):
        raise SiannError("must start at 0 or later, and end after its start")
    return recording, start, None if end == -1 else end


def _parse_source(entry: str, bases: Sequence[Path]) -> Source:
    if not entry:
        raise SiannError("has no file or command; add it to wav.scp")
    if entry.endswith("|"):
        return Source(entry[:-1].strip(), is_command=True)
    return Source(find_audio(entry, bases))


def find_audio(entry: str, bases: Sequence[Path]) -> str:
    """A listed path, under the first base that has it. Lists outlive moves between systems, which respell names."""
    plain = entry.strip("\"'").replace("\\", "/")
    for name in dict.fromkeys((entry, unicodedata.normalize("NFC", plain), unicodedata.normalize("NFD", plain))):
        for base in bases:
            if (base / name).is_file():
                return str(base / name)
    return str(bases[0] / entry)


def in_speaker_order(utterances: Iterable[Utterance]) -> list[Utterance]:
    """Kaldi needs ids to sort as their speakers do. Where they do not, each gets its speaker as a prefix."""
    ordered = sorted(utterances, key=lambda u: u.id)
    # "!" sorts before every other mark, for speakers like "a" and "a-b".
    for separator in ("", "-", "!"):
        renamed = [replace(u, id=f"{u.speaker}{separator}{u.id}") for u in ordered] if separator else ordered
        renamed = sorted(renamed, key=lambda u: u.id)
        if all(a.speaker <= b.speaker for a, b in zip(renamed, renamed[1:], strict=False)):
            break
    return renamed


def spread(utterances: Sequence[Utterance], count: int) -> list[Utterance]:
    """At most `count`, evenly spaced."""
    count = min(count, len(utterances))
    return [utterances[i * len(utterances) // count] for i in range(count)]


def by_speaker(utterances: Iterable[Utterance]) -> dict[str, list[Utterance]]:
    groups = defaultdict(list)
    for utterance in utterances:
        groups[utterance.speaker].append(utterance)
    return dict(groups)


def write_data_dir(directory: StrPath, utterances: Sequence[Utterance], *, carry_from: StrPath | None = None) -> None:
    directory = Path(directory)
    segmented = any(u.source.start or u.source.end is not None for u in utterances)
    if not segmented:
        utterances = [replace(u, recording=u.id) for u in utterances]
    tables: dict[str, Mapping[str, object]] = {
        "wav.scp": {u.recording: u.source.location + " |" * u.source.is_command for u in utterances},
        "text": {u.id: " ".join(u.text.split()) for u in utterances if u.text},
        "utt2spk": {u.id: u.speaker for u in utterances},
        "spk2utt": {name: " ".join(sorted(u.id for u in own)) for name, own in by_speaker(utterances).items()},
    }
    if segmented:
        tables["segments"] = {u.id: f"{u.recording} {u.source.start} {u.source.end or -1}" for u in utterances}
    for name, field in CARRIED_TABLES.items():
        if carry_from and Path(carry_from, name).is_file():
            values, keys = read_values(Path(carry_from, name)), {getattr(u, field) for u in utterances}
            if keys <= values.keys():
                tables[name] = {key: values[key] for key in keys}
    for name in ("segments", *CARRIED_TABLES, *tables):
        if tables.get(name):
            write_table(directory / name, tables[name])
        else:
            (directory / name).unlink(missing_ok=True)
