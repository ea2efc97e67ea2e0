"""Kaldi's front ends. Its programs compute all but plain MFCCs.

Each recording gets a new process, whose dither and pitch noise therefore always start from the same seed.
"""

import io
import math

import numpy as np
import soxr

from siann.acoustic.mfcc import is_plain, mfcc
from siann.audio.source import SAMPLE_RATE, wav_bytes
from siann.kaldi.matrices import matrix_bytes, read_matrix
from siann.kaldi.programs import run_kaldi
from siann.kaldi.typed_options import as_flags
from siann.model.front_end import KaldiFrontEnd, Mfcc, Pitch

TRACK_PITCH, PROCESS_PITCH = "compute-kaldi-pitch-feats", "process-kaldi-pitch-feats"
ONLINE_PITCH = "compute-and-process-kaldi-pitch-feats"
# Audio is padded to this many frames for the pitch tracker, which finds none in less.
LEAST_PITCH_FRAMES = 6


def kaldi_features(samples: np.ndarray, front_end: KaldiFrontEnd) -> np.ndarray:
    """At least one frame."""
    rate = int(front_end.sample_frequency)
    samples = samples if rate == SAMPLE_RATE else soxr.resample(samples, SAMPLE_RATE, rate)
    if isinstance(front_end, Mfcc) and is_plain(front_end):
        features = mfcc(samples, front_end)
    else:
        features = _through(_program(front_end), as_flags(front_end), _wav(samples, rate, front_end.frame_length))
    if not front_end.pitch:
        return features
    pitch = _pitch(samples, rate, front_end.pitch)
    return np.hstack([features[: len(pitch)], pitch[: len(features)]])


def programs_for(front_end: KaldiFrontEnd) -> list[str]:
    programs = [] if isinstance(front_end, Mfcc) and is_plain(front_end) else [_program(front_end)]
    if front_end.pitch:
        programs += [ONLINE_PITCH] if front_end.pitch.is_online else [TRACK_PITCH, PROCESS_PITCH]
    return programs


def _program(front_end: KaldiFrontEnd) -> str:
    return f"compute-{front_end.kind}-feats"


def _pitch(samples: np.ndarray, rate: int, pitch: Pitch) -> np.ndarray:
    """Another tracker's pitch would not be the features that the model learnt."""
    wav = _wav(samples, rate, pitch.tracking.frame_length + 10 * LEAST_PITCH_FRAMES)
    tracking, processing = [f"--sample-frequency={rate}", *as_flags(pitch.tracking)], as_flags(pitch.processing)
    if pitch.is_online:
        return _through(ONLINE_PITCH, tracking + processing, wav)
    return _through(PROCESS_PITCH, processing, matrix_bytes(_through(TRACK_PITCH, tracking, wav)))


def _wav(samples: np.ndarray, rate: int, least_milliseconds: float) -> bytes:
    return wav_bytes(np.pad(samples, (0, max(0, math.ceil(rate * least_milliseconds / 1000) - len(samples)))), rate)


def _through(program: str, flags: list[str], entry: bytes) -> np.ndarray:
    return read_matrix(io.BytesIO(run_kaldi(program, *flags, "ark:-", "ark:-", stdin=b"recording " + entry)))
