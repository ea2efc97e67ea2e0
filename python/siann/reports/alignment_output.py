"""What `siann align` writes for a batch of recordings."""

import sys
from collections.abc import Sequence
from pathlib import Path
from typing import Any

from siann.acoustic.align import Aligner
from siann.acoustic.aligned import AlignedWord
from siann.errors import SiannError
from siann.kaldi.data import Utterance, by_speaker
from siann.kaldi.timings import Interval
from siann.parallel import parallel_map
from siann.reports import rows as writers
from siann.reports.batch import Batch, with_warnings
from siann.reports.rows import Row, timed_row


def write_alignments(aligner: Aligner, batch: Batch, level: str, form: str, folder: Path | None) -> None:
    def align(group: Sequence[Utterance]) -> list[Any]:
        results: dict[str, Any] = {}
        ready = {}
        for utterance in group:
            try:
                words = aligner.words(utterance.text)
                ready[utterance] = aligner.features(utterance.source), words
            except SiannError as error:
                results[utterance.id] = error
        for utterance, alignment in zip(ready, aligner.align_speaker(list(ready.values())), strict=True):
            results[utterance.id] = (
                alignment if isinstance(alignment, SiannError) else _aligned_rows(utterance, alignment.words)
            )
        return [results[utterance.id] for utterance in group]

    # A network needs nothing of a speaker's other recordings, so its work divides more evenly.
    is_gmm = "gmm.npz" in aligner.model.folder.files
    groups = list(by_speaker(batch.utterances).values()) if is_gmm else [[utterance] for utterance in batch.utterances]
    results = (result for own in parallel_map(align, groups, batch.jobs, "aligning") for result in own)
    rows = with_warnings(batch.successes([utterance for group in groups for utterance in group], results))
    if form == "textgrid":
        intervals = (
            (row["recording"], row["level"] + "s", Interval(row["start"], row["end"], row["token"])) for row in rows
        )
        writers.write_textgrids(intervals, batch.recordings, ("words", "phones"), folder)
    elif form == "json":
        writers.write_json_rows((row for row in rows if row["level"] == level), sys.stdout)
    else:
        writers.write_ctm((row for row in rows if row["level"] == level), "token", batch.channels, sys.stdout)


def _aligned_rows(utterance: Utterance, words: Sequence[AlignedWord]) -> tuple[list[Row], list[str]]:
    intervals = [("word", word.interval) for word in words] + [
        ("phone", phone) for word in words for phone in word.phones
    ]
    rows = [
        timed_row(utterance, {"level": level, "start": start, "end": end, "token": label})
        for level, (start, end, label) in intervals
    ]
    return rows, list(dict.fromkeys(word.word.problem for word in words if word.word.problem))
