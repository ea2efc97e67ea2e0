"""What `siann spot` writes for a batch of recordings, or for live audio."""

import sys
from collections.abc import Iterator
from pathlib import Path

import numpy as np

from siann.errors import SiannError
from siann.kaldi.timings import Interval
from siann.kws.keywords import describe, short_keyword_warnings
from siann.kws.spotter import SHOWN_MEASURES, Hit, Spotter
from siann.reports import rows as writers
from siann.reports.batch import Batch
from siann.reports.rows import hit_row

PCM_CHUNK_BYTES = 1 << 16
PRONUNCIATIONS_SHOWN = 50


def write_hits(
    spotter: Spotter,
    batch: Batch,
    form: str,
    folder: Path | None,
    *,
    kwlist: str,
    pcm_rate: int | None,
    measures: bool,
) -> None:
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


def _listen(spotter: Spotter, rate: int) -> Iterator[Hit]:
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
