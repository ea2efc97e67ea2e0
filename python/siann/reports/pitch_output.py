"""What `siann pitch` writes for a batch of recordings."""

import sys

import numpy as np
import orjson

from siann.audio.pitch import pitch
from siann.kaldi.data import Utterance
from siann.reports.batch import Batch
from siann.reports.rows import tsv_cell, write_json_rows

COLUMNS = ("utt", "time", "hz", "volume")
VOLUME_DIGITS = 5


def write_pitch(batch: Batch, form: str) -> None:
    if form == "json":
        rows = ((utterance.id, *row.tolist()) for utterance, frames in batch.each(_frames) for row in frames)
        write_json_rows((dict(zip(COLUMNS, row, strict=True)) for row in rows), sys.stdout)
    else:
        print(*COLUMNS, sep="\t")
        sys.stdout.writelines(lines for _, lines in batch.each(_tsv_lines))


def _frames(utterance: Utterance) -> np.ndarray:
    track = pitch(utterance.source)
    scale = 10.0 ** (VOLUME_DIGITS - np.ceil(np.log10(track.volume + 1e-15, dtype=float)))
    time, volume = track.time + utterance.source.start, np.rint(track.volume * scale) / scale
    return np.column_stack([time.round(3), track.hz.round(2), volume])


def _tsv_lines(utterance: Utterance) -> str:
    # Python would take half as long to format the numbers as to find them; orjson writes a whole array at once.
    rows = orjson.dumps(_frames(utterance), option=orjson.OPT_SERIALIZE_NUMPY)[2:-2].decode().replace(",", "\t")
    key = tsv_cell(utterance.id) + "\t"
    return key + rows.replace("]\t[", "\n" + key) + "\n"
