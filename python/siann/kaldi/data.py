"""Kaldi data directories: read as users bring them, and written as Kaldi requires them."""

import itertools
import math
import os
import unicodedata
from collections import defaultdict
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, replace
from pathlib import Path

from siann.audio.source import Source
from siann.errors import Problem, SiannError, raise_problems
from siann.files import StrPath, read_lines, write_text
from siann.kaldi.wav_scp import entry_of, parse_entry, sides_of_shared_files

# Tables that are carried along as they are, by what their keys name.
CARRIED_TABLES = {
    **dict.fromkeys(("feats.scp", "utt2dur", "utt2num_frames", "utt2lang", "utt2uniq", "utt2warp", "vad.scp"), "id"),
    **dict.fromkeys(("cmvn.scp", "spk2gender", "spk2warp"), "speaker"),
    "reco2dur": "recording",
}
TABLES = ("wav.scp", "text", "utt2spk", "spk2utt", "segments", "reco2file_and_channel", *CARRIED_TABLES)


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
    # What CTM files call its recording, if reco2file_and_channel says.
    file_and_channel: tuple[str, str] | None = None

    @property
    def unprefixed_id(self) -> str:
        """As it was before `in_speaker_order` put the speaker in front."""
        prefixed = self.id.startswith((f"{self.speaker}-", f"{self.speaker}!"))
        return self.id[len(self.speaker) + 1 :] if prefixed else self.id

    @property
    def whole(self) -> Source:
        return replace(self.source, start=0.0, end=None)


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
    write_text(path, table_text(table))


def table_text(table: Mapping[str, object]) -> str:
    return "".join(f"{key} {table[key]}\n" for key in sorted(table))


def read_data_dir(directory: StrPath, *, needs_text: bool = True) -> tuple[list[Utterance], list[Problem]]:
    """The usable utterances in order of id, and what is wrong with the rest."""
    directory = Path(directory)
    problems: list[Problem] = []
    for name in ("wav.scp", "text") if needs_text else ("wav.scp",):
        if not (directory / name).is_file():
            raise SiannError(
                f"{directory}: has no {name}; `siann prepare` makes a data directory from a folder or table"
            )
    recordings, segments, texts, speakers, files = (
        # A broken link is an error: without `segments`, say, the other tables would mean something else.
        read_table(directory / name, problems) if os.path.lexists(directory / name) else None
        for name in ("wav.scp", "segments", "text", "utt2spk", "reco2file_and_channel")
    )
    assert recordings is not None
    if speakers is None and os.path.lexists(directory / "spk2utt"):
        speakers = read_spk2utt(directory / "spk2utt", problems)
    entries, listing = (recordings, "wav.scp") if segments is None else (segments, "segments")
    if not entries or not recordings:
        raise SiannError(f"{directory / (listing if recordings else 'wav.scp')}: is empty; list the recordings in it")
    bases = [directory, Path.cwd(), *directory.absolute().parents]
    sources = {key: parse_entry(entry, bases) for key, (entry, _) in recordings.items() if entry}
    channels = _parse_files_and_channels(files or {}, recordings, problems)
    sources |= sides_of_shared_files(sources, channels)
    utterances = []
    for key, (value, where) in sorted(entries.items()):
        try:
            recording, start, end = (key, 0.0, None) if segments is None else _parse_segment(value, recordings)
            typed, text_place = (texts or {}).get(key, ("", where))
            text = " ".join(typed.split())
            speaker = key if speakers is None else safe_id(speakers.get(key, ("",))[0])
            if needs_text and not text:
                raise SiannError("has no transcript; add it to text")
            if not speaker:
                raise SiannError("has no speaker; add it to utt2spk")
            if recording not in sources:
                raise SiannError("has no file or command; add it to wav.scp")
            source, places = replace(sources[recording], start=start, end=end), (text_place, recordings[recording][1])
            utterances.append(Utterance(key, source, text, speaker, recording, *places, channels.get(recording)))
        except SiannError as error:
            problems.append(Problem(where, f"'{key}' {error}"))
    for key, (_, where) in {**(speakers or {}), **(texts or {})}.items():
        if key not in entries:
            problems.append(Problem(where, f"'{key}' has no audio; add it to {listing} or remove this line"))
    if segments is not None:
        cut = {safe_id(name) for value, _ in segments.values() for name in value.split()[:1]}
        for key, (_, where) in recordings.items():
            if key not in cut:
                problems.append(Problem(where, f"'{key}' has no segment; add one to segments or remove this line"))
    return utterances, problems


def read_spk2utt(path: Path, problems: list[Problem]) -> dict[str, tuple[str, str]]:
    """Each utterance's speaker and place, as `read_table` gives them from utt2spk."""
    speakers: dict[str, tuple[str, str]] = {}
    for where, line in read_lines(path):
        speaker, *keys = map(safe_id, line.split())
        if not keys:
            problems.append(Problem(where, f"'{speaker}' has no utterances; list them or remove this line"))
        for key in keys:
            first, place = speakers.setdefault(key, (speaker, where))
            if first != speaker:
                problems.append(Problem(where, f"'{key}' has another speaker at {place}; keep one of the two"))
    return speakers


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


def _parse_files_and_channels(
    table: Mapping[str, tuple[str, str]], recordings: Mapping[str, object], problems: list[Problem]
) -> dict[str, tuple[str, str]]:
    parsed = {}
    for key, (value, where) in table.items():
        if key not in recordings:
            problems.append(Problem(where, f"'{key}' is no recording; add it to wav.scp or remove this line"))
        elif len(fields := value.split()) != 2:
            problems.append(Problem(where, f"'{key}' must be followed by a file's name and a channel, such as A"))
        else:
            parsed[key] = safe_id(fields[0]), fields[1]
    return parsed


def in_speaker_order(utterances: Iterable[Utterance]) -> list[Utterance]:
    """Kaldi needs ids to sort as their speakers do. Where they do not, each gets its speaker as a prefix."""
    ordered = sorted(utterances, key=lambda u: u.id)
    # "!" sorts before every other mark, for speakers like "a" and "a-b".
    for separator in ("", "-", "!"):
        renamed = [replace(u, id=f"{u.speaker}{separator}{u.id}") for u in ordered] if separator else ordered
        renamed = sorted(renamed, key=lambda u: u.id)
        if all(a.speaker <= b.speaker and a.id != b.id for a, b in zip(renamed, renamed[1:], strict=False)):
            break
    return renamed


def speaker_order_problems(directory: Path, utterances: Sequence[Utterance]) -> list[Problem]:
    """The first place, if any, at which utterances in order of id are not in order of speaker."""
    remedy = f"`utils/fix_data_dir.sh {directory} COPY` writes a copy whose ids begin with their speakers"
    return [
        Problem(str(directory / "utt2spk"), f"'{a.id}' sorts before '{b.id}', but its speaker sorts after; {remedy}")
        for a, b in itertools.pairwise(utterances)
        if a.speaker > b.speaker
    ][:1]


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
    write_tables(Path(directory), data_tables(utterances, carry_from))


def write_tables(directory: Path, tables: Mapping[str, str]) -> None:
    """Changes nothing if the directory has a table that differs, or one that is not among these."""
    new = {name: text for name, text in tables.items() if not os.path.lexists(directory / name)}
    for name in TABLES:
        if name not in new and os.path.lexists(directory / name) and not holds(directory / name, tables.get(name)):
            raise SiannError(f"{directory / name}: is in the way, and may be your own work; move it or write elsewhere")
    for name, text in new.items():
        write_text(directory / name, text)


def holds(path: Path, text: str | None) -> bool:
    return text is not None and path.is_file() and path.read_bytes() == text.encode()


def portable_tables(utterances: Sequence[Utterance], carry_from: Path | None) -> dict[str, str]:
    """Of a data directory that works from any folder."""
    located = [
        u
        if u.source.is_command
        else replace(u, source=replace(u.source, location=str(Path(u.source.location).absolute())))
        for u in in_speaker_order(utterances)
    ]
    return data_tables(located, carry_from)


def data_tables(utterances: Sequence[Utterance], carry_from: StrPath | None = None) -> dict[str, str]:
    """The text of each file of a data directory."""
    firsts: dict[str, Utterance] = {}
    for u in utterances:
        if (first := firsts.setdefault(u.id, u)) is not u:
            raise SiannError(f"{u.where}: has the same id, '{u.id}', as {first.where}; rename one")
    segmented = any(u.source.start or u.source.end is not None for u in utterances)
    utterances = (
        _with_distinct_recordings(utterances) if segmented else [replace(u, recording=u.id) for u in utterances]
    )
    tables: dict[str, Mapping[str, object]] = {
        "wav.scp": {u.recording: entry_of(u.source) for u in utterances},
        "text": {u.id: " ".join(u.text.split()) for u in utterances if u.text},
        "utt2spk": {u.id: u.speaker for u in utterances},
        "spk2utt": {name: " ".join(sorted(u.id for u in spoken)) for name, spoken in by_speaker(utterances).items()},
    }
    if segmented:
        tables["segments"] = {u.id: f"{u.recording} {u.source.start} {u.source.end or -1}" for u in utterances}
    if any(u.file_and_channel for u in utterances):
        tables["reco2file_and_channel"] = {
            u.recording: " ".join(u.file_and_channel or (u.recording, "A")) for u in utterances
        }
    for name, field in CARRIED_TABLES.items():
        if carry_from and Path(carry_from, name).is_file():
            values = read_values(Path(carry_from, name))
            for old in (field, "unprefixed_id") if field == "id" else (field,):
                if all(getattr(u, old) in values for u in utterances):
                    tables.setdefault(name, {getattr(u, field): values[getattr(u, old)] for u in utterances})
    return {name: table_text(table) for name, table in tables.items() if table}


def _with_distinct_recordings(utterances: Sequence[Utterance]) -> list[Utterance]:
    """Corpora that are put together may each have a recording of some name. The later ones get a number."""
    names: dict[tuple[str, Source], str] = {}
    taken, given = {u.recording for u in utterances}, set()
    for u in utterances:
        if (u.recording, u.whole) not in names:
            numbered = (name for number in itertools.count(2) if (name := f"{u.recording}-{number}") not in taken)
            names[u.recording, u.whole] = name = next(numbered) if u.recording in given else u.recording
            taken.add(name)
            given.add(name)
    return [replace(u, recording=names[u.recording, u.whole]) for u in utterances]
