"""The Python API over a data directory's recordings, as a user's own program would call it."""

import sys
from contextlib import suppress
from pathlib import Path

import siann
import soundfile
from peers import table

CHUNK_SAMPLES = 800

job, data = sys.argv[1], Path(sys.argv[2])
paths, texts = table(data / "wav.scp"), table(data / "text")
if job == "pitch":
    for path in paths.values():
        siann.pitch(path)
elif job in ("stress", "align"):
    call = siann.StressDetector().detect if job == "stress" else siann.Aligner().align
    for key, path in paths.items():
        with suppress(siann.SiannError):  # A few of the learners do not say their sentence.
            call(path, texts[key])
elif job == "spot":
    spotter = siann.Spotter("taiwanese")
    for path in paths.values():
        spotter.spot(path)
else:
    stream = siann.Spotter("taiwanese").stream()
    for path in paths.values():
        for chunk in soundfile.blocks(path, CHUNK_SAMPLES):
            stream.feed(chunk)
    stream.finish()
