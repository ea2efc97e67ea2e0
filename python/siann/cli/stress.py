"""What `siann stress` writes for a batch of recordings."""

import sys
from collections.abc import Iterator
from pathlib import Path

from siann.cli.align import Outcome, reported_rows
from siann.cli.batch import Batch
from siann.errors import SiannError
from siann.kaldi.data import Utterance
from siann.kaldi.timings import Interval
from siann.output import rows as writers
from siann.output.intervals import textgrid_path
from siann.output.rows import Row, timed_row
from siann.stress.detector import StressDetector

PICTURE_SUFFIXES = (".png", ".svg", ".pdf")


def write_stress(detector: StressDetector, batch: Batch, form: str, folder: Path | None, plot: Path | None) -> None:
    if plot and plot.suffix and (plot.suffix.lower() not in PICTURE_SUFFIXES or len(batch.utterances) > 1):
        raise SiannError(
            f"--plot takes a {', '.join(PICTURE_SUFFIXES)} file for one utterance, or a folder for any number"
        )

    def judge(utterance: Utterance) -> Outcome:
        result = detector.detect(utterance.source, utterance.text)
        if plot and result.alignment.matches:
            from siann.output.stress_plot import plot_stress

            plot_stress(result, plot if plot.suffix else textgrid_path(plot, utterance.id).with_suffix(".png"))
        rows = [{**timed_row(utterance, vars(word)), "channel": result.channel} for word in result.words]
        for row in rows:
            row["syllable_times"] = [
                [round(time + utterance.source.start, 3) for time in span] for span in row["syllable_times"]
            ]
        return Outcome(rows, result.alignment.problems(utterance.source.start), result.alignment.matches)

    rows = reported_rows(batch, batch.each(judge))
    if form == "textgrid":
        writers.write_textgrids(
            (interval for row in rows if row["heard"] for interval in _stress_intervals(row)),
            batch.recordings,
            ("words", "syllables"),
            folder,
        )
    elif form == "json":
        writers.write_json_rows(rows, sys.stdout)
    else:
        writers.write_tsv(rows, (*writers.STRESS_COLUMNS, "recording", "channel"), sys.stdout)


def _stress_intervals(row: Row) -> Iterator[tuple[str, str, Interval]]:
    yield row["recording"], "words", Interval(row["start"], row["end"], f"{row['word']}: {row['verdict']}")
    for place, (start, end) in enumerate(row["syllable_times"], 1):
        marks = [name for name in ("expected", "heard") if row[name] == place]
        yield row["recording"], "syllables", Interval(start, end, " ".join([str(place), *marks]))
