"""What `siann align` writes for a batch of recordings."""

import sys
from collections.abc import Iterable, Iterator, Sequence
from pathlib import Path
from typing import NamedTuple

from siann.acoustic.align import Aligner, Alignment
from siann.cli.batch import Batch
from siann.errors import Problem, SiannError
from siann.kaldi.data import Utterance
from siann.kaldi.timings import Interval
from siann.output import rows as writers
from siann.output.rows import Row, timed_row
from siann.parallel import parallel_map

TIERS = ("words", "phones", "gaps")


class Outcome(NamedTuple):
    """Of a recording and its transcript. If they do not match, the first problem says so."""

    rows: list[Row]
    problems: list[str]
    matches: bool


def reported_rows(batch: Batch, outcomes: Iterable[tuple[Utterance, Outcome]]) -> Iterator[Row]:
    """Gaps and unknown words are told. A mismatch fails and gets no TextGrid, though its words keep their rows."""
    matched = set()
    for utterance, (rows, problems, matches) in outcomes:
        if matches:
            matched.add(utterance.recording)
        else:
            if utterance.recording not in matched:
                del batch.recordings[utterance.recording]
            batch.fail(Problem(utterance.id, problems.pop(0)))
        for problem in problems:
            print(f"{utterance.where or utterance.id}: {problem}", file=sys.stderr)
        yield from rows


def write_alignments(aligner: Aligner, batch: Batch, level: str, form: str, folder: Path | None) -> None:
    def outcome(utterance: Utterance, channel: int | None, alignment: Alignment) -> Outcome:
        rows = [{**timed_row(utterance, row), "channel": channel} for row in _fields(alignment, wanted)]
        return Outcome(rows, alignment.problems(utterance.source.start), alignment.matches)

    def align(group: Sequence[Utterance]) -> list[Outcome | SiannError]:
        results = zip(group, aligner.align_group(group), strict=True)
        return [result if isinstance(result, SiannError) else outcome(u, *result) for u, result in results]

    wanted = [tier[:-1] for tier in TIERS] if form == "textgrid" else [level]
    groups = aligner.speaker_groups(batch.utterances)
    results = (result for batched in parallel_map(align, groups, batch.jobs, "aligning") for result in batched)
    rows = reported_rows(batch, batch.successes([utterance for group in groups for utterance in group], results))
    if form == "textgrid":
        intervals = (
            (row["recording"], row["level"] + "s", Interval(row["start"], row["end"], row["token"]))
            for row in rows
            if row["start"] is not None
        )
        writers.write_textgrids(intervals, batch.recordings, TIERS, folder)
    elif form == "json":
        writers.write_json_rows(rows, sys.stdout)
    else:
        writers.write_ctm(rows, "token", batch.channels, sys.stdout)


def _fields(alignment: Alignment, levels: Sequence[str]) -> Iterator[Row]:
    """A phone has its word's confidence."""

    def fields(level: str, token: str, interval: Interval | None, confidence: float | None = None) -> Row:
        start, end, note = (*interval[:2], "") if interval else (None, None, "not spoken")
        rounded = confidence and round(confidence, 3)
        return {"level": level, "start": start, "end": end, "token": token, "confidence": rounded, "note": note}

    for word in alignment:
        if "word" in levels:
            yield fields("word", word.word.text, word.interval, word.confidence)
        if "phone" in levels:
            yield from (fields("phone", phone.label, phone, word.confidence) for phone in word.phones)
    if "gap" in levels and alignment.matches:
        yield from (fields("gap", gap.label, gap) for gap in alignment.untranscribed)
