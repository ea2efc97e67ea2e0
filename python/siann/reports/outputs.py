"""Each command's results for a batch of recordings, in the format asked for."""

import sys
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import TYPE_CHECKING, Any

from siann.errors import SiannError
from siann.kaldi.data import Utterance, by_speaker
from siann.kaldi.timings import Interval
from siann.parallel import parallel_map
from siann.reports import rows as writers
from siann.reports.batch import Batch
from siann.reports.rows import Row, hit_row, timed_row

if TYPE_CHECKING:
    from siann.acoustic.align import Aligner
    from siann.kws.spotter import Spotter
    from siann.stress.detector import StressDetector

PCM_CHUNK_BYTES = 1 << 16
PRONUNCIATIONS_SHOWN = 50
PICTURE_SUFFIXES = (".png", ".svg", ".pdf")


def write_stress(detector: "StressDetector", batch: Batch, form: str, folder: Path | None, plot: Path | None) -> None:
    if plot and plot.suffix and (plot.suffix.lower() not in PICTURE_SUFFIXES or len(batch.utterances) > 1):
        raise SiannError(
            f"--plot takes a {', '.join(PICTURE_SUFFIXES)} file for one utterance, or a folder for any number"
        )

    def judge(utterance: Utterance) -> tuple[list[Row], list[str]]:
        result = detector.detect(utterance.source, utterance.text)
        if plot:
            from siann.reports.intervals import textgrid_path
            from siann.reports.stress_plot import plot_stress

            plot_stress(result, plot if plot.suffix else textgrid_path(plot, utterance.id).with_suffix(".png"))
        rows = [timed_row(utterance, vars(word)) for word in result.words]
        for row in rows:
            row["syllable_times"] = [
                [round(time + utterance.source.start, 3) for time in span] for span in row["syllable_times"]
            ]
        return rows, result.problems

    rows = _with_warnings(batch.each(judge))
    if form == "textgrid":
        writers.write_textgrids(
            (own for row in rows for own in _stress_intervals(row)), batch.recordings, ("words", "syllables"), folder
        )
    elif form == "json":
        writers.write_json_rows(rows, sys.stdout)
    else:
        writers.write_tsv(rows, (*writers.STRESS_COLUMNS, "recording"), sys.stdout)


def _stress_intervals(row: Row) -> Iterator[tuple[str, str, Interval]]:
    yield row["recording"], "words", Interval(row["start"], row["end"], f"{row['word']}: {row['verdict']}")
    for place, (start, end) in enumerate(row["syllable_times"], 1):
        marks = [name for name in ("expected", "heard") if row[name] == place]
        yield row["recording"], "syllables", Interval(start, end, " ".join([str(place), *marks]))


def _with_warnings(results: Iterator[tuple[Utterance, tuple[list[Row], list[str]]]]) -> Iterator[Row]:
    for utterance, (rows, warnings) in results:
        for warning in warnings:
            print(f"{utterance.where or utterance.id}: {warning}", file=sys.stderr)
        yield from rows


def write_alignments(aligner: "Aligner", batch: Batch, level: str, form: str, folder: Path | None) -> None:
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
    rows = _with_warnings(batch.successes([utterance for group in groups for utterance in group], results))
    if form == "textgrid":
        intervals = (
            (row["recording"], row["level"] + "s", Interval(row["start"], row["end"], row["token"])) for row in rows
        )
        writers.write_textgrids(intervals, batch.recordings, ("words", "phones"), folder)
    elif form == "json":
        writers.write_json_rows((row for row in rows if row["level"] == level), sys.stdout)
    else:
        writers.write_ctm((row for row in rows if row["level"] == level), "token", batch.channels, sys.stdout)


def _aligned_rows(utterance: Utterance, words: Sequence[Any]) -> tuple[list[Row], list[str]]:
    intervals = [("word", word.interval) for word in words] + [
        ("phone", phone) for word in words for phone in word.phones
    ]
    rows = [
        timed_row(utterance, {"level": level, "start": start, "end": end, "token": label})
        for level, (start, end, label) in intervals
    ]
    return rows, list(dict.fromkeys(word.word.problem for word in words if word.word.problem))


def write_pitch(batch: Batch, form: str) -> None:
    from siann.audio.pitch import pitch

    def lines(utterance: Utterance) -> Any:
        track = pitch(utterance.source)
        columns = zip(
            (track.time + utterance.source.start).round(3).tolist(),
            track.hz.round(2).tolist(),
            track.volume.tolist(),
            strict=True,
        )
        if form == "json":
            return list(columns)
        # At a hundred rows a second of audio, formatting cell by cell would take longer than the tracking.
        pattern = writers.tsv_cell(utterance.id).replace("%", "%%") + "\t%.3f\t%.2f\t%.5g\n"
        return "".join(map(pattern.__mod__, columns))

    names = ("utt", "time", "hz", "volume")
    if form == "json":
        writers.write_json_rows(
            (dict(zip(names, (u.id, *row), strict=True)) for u, rows in batch.each(lines) for row in rows), sys.stdout
        )
    else:
        print(*names, sep="\t")
        sys.stdout.writelines(text for _, text in batch.each(lines))


def write_hits(
    spotter: "Spotter",
    batch: Batch,
    form: str,
    folder: Path | None,
    *,
    kwlist: str,
    pcm_rate: int | None,
    measures: bool,
) -> None:
    from siann.kws.keywords import describe, short_keyword_warnings
    from siann.kws.spotter import SHOWN_MEASURES

    notes = [
        f"{keyword.text}: {describe(keyword, spotter.language)}" for keyword in spotter.keywords[:PRONUNCIATIONS_SHOWN]
    ]
    if len(spotter.keywords) > PRONUNCIATIONS_SHOWN:
        notes.append(f"and {len(spotter.keywords) - PRONUNCIATIONS_SHOWN} more keywords, which `siann validate` shows")
    print(*notes, *short_keyword_warnings(spotter.keywords), sep="\n", file=sys.stderr)
    if pcm_rate:
        sys.stdout.reconfigure(line_buffering=True)  # type: ignore[union-attr]
        rows = (hit_row(batch.utterances[0], hit) for hit in _listen(spotter, pcm_rate))
    else:
        rows = (
            hit_row(utterance, hit) for utterance, hits in batch.each(lambda u: spotter.spot(u.source)) for hit in hits
        )
    if form == "textgrid":
        intervals = (
            (
                row["recording"],
                "hits" if row["accepted"] else "rejected",
                Interval(row["start"], row["end"], row["keyword"]),
            )
            for row in rows
        )
        writers.write_textgrids(intervals, batch.recordings, ("hits", "rejected") if measures else ("hits",), folder)
    elif form == "kwslist":
        sys.stdout.write(writers.kwslist_text(rows, spotter.keywords, kwlist, spotter.language.code, batch.channels))
    elif form == "json":
        writers.write_json_rows(rows, sys.stdout)
    elif form == "ctm":
        writers.write_ctm(rows, "keyword", batch.channels, sys.stdout)
    else:
        writers.write_tsv(rows, (*writers.HIT_COLUMNS, "recording", *(SHOWN_MEASURES if measures else ())), sys.stdout)


def _listen(spotter: "Spotter", rate: int) -> Iterator[Any]:
    import numpy as np

    stream, held, is_first = spotter.stream(sample_rate=rate), b"", True
    while chunk := sys.stdin.buffer.read1(PCM_CHUNK_BYTES):  # type: ignore[union-attr]
        if is_first and chunk[:4] in (b"RIFF", b"OggS", b"fLaC"):
            raise SiannError(
                "standard input must be raw PCM, as from: sox in.wav -t raw -e signed -b 16 -c 1 -r 16000 -"
            )
        held, is_first = held + chunk, False
        whole = len(held) // 2
        yield from stream.feed(np.frombuffer(held, "<i2", whole))
        held = held[2 * whole :]
    yield from stream.finish()
