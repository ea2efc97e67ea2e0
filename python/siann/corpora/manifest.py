"""A table with a row for each recording, or for each segment of one."""

import re
import unicodedata
from collections import Counter
from collections.abc import Mapping
from dataclasses import replace
from pathlib import Path

from siann.audio.source import Source
from siann.corpora.corpus import is_audio_name, stem_of
from siann.errors import Problem, SiannError
from siann.kaldi.data import Utterance, safe_id
from siann.kaldi.wav_scp import channel_number, find_audio
from siann.tables import Table, column_key, read_columns

_MILLISECONDS = "(ms|msecs?|millis|milliseconds)"
_UNIT = f"(time)?(in)?(s|secs?|seconds|{_MILLISECONDS})?"
COLUMNS = {
    "audio": ("audio", "path", "file", "filename", "wav", "filepath", "(audio|wav|sound)(file)?(name|path)?"),
    "text": ("text", "transcript", "transcription", "sentence"),
    "speaker": ("speaker", "(speaker|spk|spkr|talker|client)(id|name)?"),
    "id": ("id", "utt", "(utt|utterance|segment)id"),
    "start": (f"(start|begin|onset){_UNIT}", "[tx]min"),
    "end": (f"(end|stop){_UNIT}", "[tx]max"),
    "offset": (f"offset{_UNIT}",),
    "duration": (f"(duration|dur){_UNIT}",),
    "channel": ("channel",),
}
TIMES = ("start", "end", "duration")
# How far a duration may be from end minus start, as all three may have been rounded.
ROUNDING_SECONDS = 0.11


def read_manifest(path: Path) -> tuple[list[Utterance], list[Problem]]:
    table = read_columns(path, COLUMNS, ("audio", "text"), is_audio_name)
    _settle_columns(table)
    table.note_other_columns()
    bases = [path.parent, Path.cwd()]
    locations = {name: find_audio(name, bases) for name in {row["audio"] for _, row in table.rows} if name}
    names = _recording_names(locations)
    has_points = any("." in row.get(column, "") for _, row in table.rows for column in TIMES)
    channels = {row.get("channel", "") for _, row in table.rows}
    utterances, problems = [], table.problems
    for where, row in table.rows:
        try:
            if not row["audio"]:
                raise SiannError("names no audio; add the file's path")
            source = Source(locations[row["audio"]], False, *_span(row, table.names, has_points=has_points))
            recording = names[source.location]
            if row.get("channel"):
                number = channel_number(row["channel"], from_zero="0" in channels)
                if number is None:
                    raise SiannError(f"the channel must be a number, A, B, left or right, not '{row['channel']}'")
                source = replace(source, channel=number)
                recording += f"-{number}" * (len(channels) > 1)
        except SiannError as error:
            problems.append(Problem(where, str(error)))
            continue
        key = safe_id(row.get("id", "")) or recording + _span_suffix(source)
        text, speaker = " ".join(row["text"].split()), safe_id(row.get("speaker", "")) or key
        utterances.append(Utterance(key, source, text, speaker, recording, where))
    return utterances, problems


def _settle_columns(table: Table) -> None:
    """Some columns mean one thing or another, or nothing, by their company."""
    names = table.names
    if "offset" in names:
        # NeMo's offset is where a segment starts, but a phonetician's, after an onset, is where it ends.
        meaning = "start" if "start" not in names else "end" if "onset" in names["start"].lower() else None
        if meaning and meaning not in names:
            names[meaning] = names.pop("offset")
            for _, row in table.rows:
                row[meaning] = row.pop("offset")
        else:
            table.ignore("offset")
    if "duration" in names and not names.keys() & {"start", "end"}:
        table.ignore("duration")
    if "start" in names and not names.keys() & {"end", "duration"}:
        raise SiannError(f"{table.where}: has {names['start']} but no end; add a column named end or duration")
    # It may be where the speech was broadcast.
    if "channel" in names and all(channel_number(row["channel"], from_zero=True) is None for _, row in table.rows):
        table.ignore("channel")


def _span(row: Mapping[str, str], names: Mapping[str, str], *, has_points: bool) -> tuple[float, float | None]:
    # Kaldi writes -1 for a recording's end.
    given = {column: row[column] for column in TIMES if row.get(column) and (column, row[column]) != ("end", "-1")}
    start, end, duration = (
        _seconds(given[column], names[column], has_points=has_points) if column in given else None for column in TIMES
    )
    if "start" in names and given.keys() == {"end"}:
        raise SiannError("has an end but no start; write 0 for the recording's start")
    if duration is not None:
        start = (end or duration) - duration if start is None else start
        if end is not None and abs(end - start - duration) > ROUNDING_SECONDS:
            raise SiannError("its start, end and duration disagree; give all in seconds, or leave one out")
        end = start + duration if end is None else end
    start = start or 0.0
    if start < 0 or (end is not None and end <= start):
        raise SiannError("must start at 0 or later, and end after its start")
    return round(start, 6), None if end is None else round(end, 6)


def _seconds(cell: str, name: str, *, has_points: bool) -> float:
    """From seconds, mm:ss or hh:mm:ss, with a decimal point or comma, or from a column of milliseconds."""
    in_milliseconds = ":" not in cell and bool(re.search(f"{_MILLISECONDS}$", column_key(name)))
    if re.fullmatch(r"[1-9]\d{0,2},\d{3}", cell) and (has_points or in_milliseconds):
        raise SiannError(f"the comma in the {name} '{cell}' may mark thousands or decimals; write it without one")
    plain = unicodedata.normalize("NFKC", cell)
    # Beside a decimal mark, another mark can only group thousands.
    if grouped := re.fullmatch(r"\d{1,3}([,. ])\d{3}(?!\1)[.,]\d+", plain):
        plain = plain.replace(grouped[1], "")
    time = re.fullmatch(r"((?:\d{1,9}:){0,2})(\d{1,12}(?:[.,]\d*)?(?:[eE][-+]?\d\d?)?|[.,]\d+) ?s?", plain)
    if not time:
        raise SiannError(f"the {name} '{cell}' is not a time; write seconds, as 75.5, or 1:15.5")
    minutes = sum(int(part) * 60**power for power, part in enumerate(reversed(time[1].split(":")[:-1])))
    return (60 * minutes + float(time[2].replace(",", "."))) / (1000 if in_milliseconds else 1)


def _span_suffix(source: Source) -> str:
    """In hundredths of a second, as Kaldi's recipes name segments."""
    if not source.start and source.end is None:
        return ""
    return f"-{round(100 * source.start):07}-" + ("end" if source.end is None else f"{round(100 * source.end):07}")


def _recording_names(locations: Mapping[str, str]) -> dict[str, str]:
    """For each file, its folder and stem as listed or, where two would share those, its whole path."""
    parts = {location: Path(name.replace("\\", "/")).parts for name, location in sorted(locations.items())}
    parts = {location: tuple(part for part in path if part not in ("/", "..")) for location, path in parts.items()}
    short = {location: safe_id("-".join([*path[-2:-1], *map(stem_of, path[-1:])])) for location, path in parts.items()}
    counts = Counter(short.values())
    return {key: name if counts[name] == 1 else safe_id("-".join(parts[key])) for key, name in short.items()}
