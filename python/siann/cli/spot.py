"""What `siann spot` writes for a batch of recordings, or for live audio."""

import sys
from collections.abc import Iterable, Iterator
from pathlib import Path

import numpy as np

from siann.audio.source import Source, read_channel_blocks, read_live
from siann.cli.batch import Batch
from siann.errors import Problem, SiannError
from siann.kaldi.timings import Interval
from siann.kws.spotter import SHOWN_MEASURES, STREAM_WINDOW, Hit, Search, Spotter
from siann.output import rows as writers
from siann.output.rows import Row, hit_row
from siann.stopping import interruptible, is_stopping, until_stopped
from siann.text.keyword_lists.keywords import describe, short_keyword_warnings

PRONUNCIATIONS_SHOWN = 50


def write_hits(
    spotter: Spotter,
    batch: Batch,
    form: str,
    folder: Path | None,
    *,
    kwlist: str,
    raw_rate: int,
    measures: bool,
) -> None:
    notes = [
        f"{keyword.text}: {describe(keyword, spotter.language)}" for keyword in spotter.keywords[:PRONUNCIATIONS_SHOWN]
    ]
    if len(spotter.keywords) > PRONUNCIATIONS_SHOWN:
        notes.append(f"and {len(spotter.keywords) - PRONUNCIATIONS_SHOWN} more keywords, which `siann validate` shows")
    print(*notes, *short_keyword_warnings(spotter.keywords), sep="\n", file=sys.stderr)
    if batch.is_standard_input:
        sys.stdout.reconfigure(line_buffering=True)  # type: ignore[union-attr]
        rows = _listen(spotter, batch, raw_rate)
    else:
        found = batch.each(lambda utterance: _spot(spotter, utterance.source))
        rows = (hit_row(utterance, hit) for utterance, hits in found for hit in hits)
    if form == "textgrid":
        tiers = ("hits", "rejected") if measures else ("hits",)
        writers.write_textgrids(_intervals(rows), batch.recordings, tiers, folder)
    elif form == "kwslist":
        sys.stdout.write(writers.kwslist_text(rows, spotter.keywords, kwlist, spotter.language.code, batch.channels))
    elif form == "json":
        writers.write_json_rows(rows, sys.stdout)
    elif form == "ctm":
        writers.write_ctm(rows, "keyword", batch.channels, sys.stdout)
    else:
        writers.write_tsv(
            rows, (*writers.HIT_COLUMNS, "recording", *(SHOWN_MEASURES if measures else ()), "channel"), sys.stdout
        )


def _spot(spotter: Spotter, source: Source) -> list[Hit]:
    """If interrupted, the hits so far."""
    with interruptible(False):
        return spotter.spot_blocks(until_stopped(read_channel_blocks(source)), source)


def _listen(spotter: Spotter, batch: Batch, raw_rate: int) -> Iterator[Row]:
    (utterance,) = batch.utterances

    def blocks() -> Iterator[np.ndarray]:
        # Live audio cannot be given again, so what came before a fault is still searched and written.
        try:
            for block in until_stopped(read_live(raw_rate, utterance.source.channel)):
                batch.recordings[utterance.recording] = None
                yield block
        except SiannError as error:
            batch.fail(Problem(utterance.id, str(error)))
        else:
            if is_stopping():
                batch.recordings[utterance.recording] = None
            elif not batch.recordings:
                batch.fail(Problem(utterance.id, "standard input held no audio; check the program that feeds it"))

    return (hit_row(utterance, hit) for hit in Search(spotter, STREAM_WINDOW, utterance.source.channel).all(blocks()))


def _intervals(rows: Iterable[Row]) -> Iterator[tuple[str, str, Interval]]:
    for row in rows:
        label = row["keyword"] + (f" (channel {row['channel']})" if row["channel"] else "")
        yield row["recording"], "hits" if row["accepted"] else "rejected", Interval(row["start"], row["end"], label)
