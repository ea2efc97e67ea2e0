"""What `siann pitch` writes for a batch of recordings."""

import shutil
import sys
import tempfile
from collections.abc import Iterator
from itertools import chain
from pathlib import Path

import numpy as np
import orjson

from siann.audio.pitch import PitchTrack, pitch_blocks
from siann.cli.batch import Batch
from siann.kaldi.data import Utterance
from siann.output.rows import json_line, tsv_cell

COLUMNS = ("utt", "time", "hz", "volume", "voicing")
VOLUME_DIGITS = 5
# A recording's rows are written only if all of it can be read. Past this size, they wait in a file.
HELD_CHARACTERS = 1 << 20


def write_pitch(batch: Batch, form: str) -> None:
    sys.stdout.write("[" if form == "json" else "\t".join(COLUMNS) + "\n")
    with tempfile.TemporaryDirectory(ignore_cleanup_errors=True) as scratch:
        for number, (_, held) in enumerate(batch.each(lambda utterance: _held(_lines(utterance, form), scratch))):
            sys.stdout.write("," if form == "json" and number else "")
            if isinstance(held, str):
                sys.stdout.write(held)
            else:
                with held.open(encoding="utf-8", newline="") as file:
                    shutil.copyfileobj(file, sys.stdout)
                held.unlink()
    sys.stdout.write("\n]\n" if form == "json" else "")


def _held(pieces: Iterator[str], scratch: str) -> str | Path:
    text = ""
    for piece in pieces:
        text += piece
        if len(text) > HELD_CHARACTERS:
            with tempfile.NamedTemporaryFile("wb", dir=scratch, delete=False) as file:
                file.writelines(piece.encode(errors="backslashreplace") for piece in chain([text], pieces))
            return Path(file.name)
    return text


def _lines(utterance: Utterance, form: str) -> Iterator[str]:
    for number, track in enumerate(pitch_blocks(utterance.source)):
        frames = _frames(track, utterance.source.start)
        if form == "json":
            rows = (dict(zip(COLUMNS, (utterance.id, *row), strict=True)) for row in frames.tolist())
            yield ("," if number else "") + ",".join(map(json_line, rows))
        else:
            # Python would take half as long to format the numbers as to find them; orjson writes a whole array at once.
            cells = orjson.dumps(frames, option=orjson.OPT_SERIALIZE_NUMPY)[2:-2].decode().replace(",", "\t")
            key = tsv_cell(utterance.id) + "\t"
            yield key + cells.replace("]\t[", "\n" + key) + "\n"


def _frames(track: PitchTrack, start: float) -> np.ndarray:
    scale = 10.0 ** (VOLUME_DIGITS - np.ceil(np.log10(track.volume + 1e-15, dtype=float)))
    time, volume = track.time + start, np.rint(track.volume * scale) / scale
    return np.column_stack([time.round(3), track.hz.round(2), volume, track.voicing.astype(float).round(3)])
