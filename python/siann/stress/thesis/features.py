"""The thesis's features of a vowel: statistics of pitch (P) and volume (V), and duration (D)."""

from collections.abc import Mapping

import numpy as np

from siann.acoustic.aligned import AlignedWord
from siann.audio.pitch import PitchTrack
from siann.text.words import phones_of

STATISTICS = ("max", "mean", "median", "q1", "q3", "maxslope", "meanslope", "var")
# R, a vowel's length over its phone's corpus mean, is not in the thesis.
NAMES = (*(statistic + track for track in "PV" for statistic in STATISTICS), "D", "R")
NINE = ("maxP", "meanP", "medianP", "varP", "maxV", "meanV", "medianV", "varV", "D")
TYPICAL_FRAMES = 10.0


def thesis_features(
    word: AlignedWord, track: PitchTrack, semitones: np.ndarray, mean_frames: Mapping[str, float]
) -> np.ndarray:
    """A row of NAMES for each syllable. Standardising within the word changes no one-feature rule's choice."""
    first = min(word.bounds[0], len(semitones) - 1)
    frames = slice(first, max(first + 1, word.bounds[-1]))
    tracks = _standardised(np.column_stack([semitones[frames], track.volume[frames]]))
    lengths = np.diff(word.bounds).astype(float)
    means = np.array([mean_frames.get(phone, TYPICAL_FRAMES) for phone in phones_of(word.pronunciation)])
    # The speech-rate ratio is applied as the thesis writes it, though standardising cancels it.
    durations = _standardised(lengths * lengths.sum() / means.sum())
    rows, phone = [], 0
    for syllable, spoken in zip(word.syllables, word.pronunciation, strict=True):
        start = min(syllable.nucleus - first, len(tracks) - 1)
        vowel, nucleus = tracks[start : max(start + 1, syllable.nucleus_end - first)], phone + spoken.nucleus
        rows.append([*_statistics(vowel).T.ravel(), durations[nucleus], lengths[nucleus] / means[nucleus]])
        phone += len(spoken.phones)
    return np.array(rows)


def _standardised(values: np.ndarray) -> np.ndarray:
    return (values - values.mean(axis=0)) / (values.std(axis=0) + 1e-12)


def _statistics(vowel: np.ndarray) -> np.ndarray:
    ordered, slopes = np.sort(vowel, axis=0), np.diff(vowel, axis=0) if len(vowel) > 1 else 0 * vowel
    places = np.array([0.5, 0.25, 0.75]) * (len(vowel) - 1)
    below, above = ordered[np.floor(places).astype(int)], ordered[np.ceil(places).astype(int)]
    quartiles = below + (above - below) * (places % 1)[:, None]
    return np.vstack(
        [ordered[-1], vowel.mean(axis=0), quartiles, slopes.max(axis=0), slopes.mean(axis=0), vowel.var(axis=0)]
    )
