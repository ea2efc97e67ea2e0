"""Recordings of noise, for the network to hear behind its speech."""

from pathlib import Path

import numpy as np

from siann.audio.source import SAMPLE_RATE, read_audio
from siann.corpora.corpus import audio_files, shuffled
from siann.errors import SiannError, note

# They are held in memory, at 230 MB an hour.
MAX_SECONDS = 3600


def noise_files(folder: Path) -> list[Path]:
    """In an order that mixes the subfolders, which often hold one kind of noise each."""
    if not folder.is_dir() or not (files := audio_files(folder)):
        raise SiannError(f"--noise {folder} holds no audio files; give a folder of noise recordings")
    return [folder / name for name in shuffled(str(path.relative_to(folder)) for path in files)]


def read_noises(folder: Path) -> list[np.ndarray]:
    files, noises, seconds = noise_files(folder), [], 0.0
    for count, path in enumerate(files):
        if seconds >= MAX_SECONDS:
            note(folder, f"an hour of noise is enough, so {len(files) - count} of its {len(files)} files are not used")
            break
        if (samples := read_audio(path, max_seconds=MAX_SECONDS)).any():
            noises.append(samples)
            seconds += len(samples) / SAMPLE_RATE
        else:
            note(path, "holds only silence, so it is not used")
    if not noises:
        raise SiannError(f"--noise {folder} holds only silence; give a folder of noise recordings")
    return noises
