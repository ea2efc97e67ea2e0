"""The default method's features of a syllable. All are measured from the audio; none names a word or a vowel."""

from collections.abc import Sequence

import numpy as np

from siann.acoustic.aligned import AlignedWord
from siann.acoustic.spectra import NETWORK_BANDS
from siann.audio.pitch import PitchTrack

CEPSTRA = 10
# Vowel and syllable length, mean and peak level, mean and peak pitch, pitch slope, voicing, and three spectral tilts.
PROSODIC = 11
FEATURES = 4 * PROSODIC + 2 * CEPSTRA + 10
_COSINES = np.cos(np.pi / NETWORK_BANDS * np.outer(np.arange(NETWORK_BANDS) + 0.5, np.arange(1, CEPSTRA + 1))) / 8
_TILT_BANDS = (0, 12, 24, 42, 54)


def prominence_features(
    word: AlignedWord, around: Sequence[AlignedWord | None], track: PitchTrack, mel: np.ndarray
) -> np.ndarray:
    """`around` holds the words before and after, and `mel` the recording's network features."""
    own = np.array([_measures(track, mel, s.start, s.nucleus, s.nucleus_end, s.end) for s in word.syllables])
    count, prosodic = len(own), own[:, :PROSODIC]
    best_other = np.where(np.eye(count, dtype=bool)[..., None], -np.inf, prosodic).max(axis=1)
    steps, level = np.diff(prosodic, axis=0), np.zeros((1, PROSODIC))
    places = np.arange(count)
    # Pitch falls along a phrase and its last syllable lengthens; the pauses tell the classifier how much to expect.
    before, after = around
    pauses = (word.bounds[0] - before.bounds[-1] if before else 50, after.bounds[0] - word.bounds[-1] if after else 50)
    context = [np.log1p(np.clip(pause, 0, 50)) for pause in pauses] + [after is None, min(count, 4)]
    return np.column_stack(
        [
            own - own.mean(axis=0),
            prosodic - best_other,
            np.vstack([level, steps]),
            np.vstack([steps, level]),
            own[:, [0, 1, 6, 7]],
            own[:, PROSODIC:],
            places == 0,
            places == count - 1,
            np.tile(context, (count, 1)),
        ]
    )


def _measures(track: PitchTrack, mel: np.ndarray, start: int, nucleus: int, nucleus_end: int, end: int) -> list[float]:
    nucleus = min(nucleus, len(mel) - 1)
    vowel = slice(nucleus, max(nucleus + 1, nucleus_end))
    weights, pitch = track.voicing[vowel] + 1e-3, 12 * np.log2(track.hz[vowel])
    levels, length = np.log(track.volume[vowel] + 1e-12), len(weights)
    mean_pitch = weights @ pitch / weights.sum()
    slope = weights * np.linspace(-1, 1, length) @ (pitch - mean_pitch) / weights.sum()
    # The middle of a vowel shows how far it is reduced.
    spectrum = mel[vowel][length // 4 : length - length // 4, :NETWORK_BANDS].mean(axis=0)
    bands = np.add.reduceat(spectrum, _TILT_BANDS)[:-1] / np.diff(_TILT_BANDS)
    peak_pitch = pitch[weights >= weights.max() / 2].max()
    lengths = np.log([length, max(length, end - start)])
    return [
        *lengths,
        levels.mean(),
        levels.max(),
        mean_pitch,
        peak_pitch,
        slope,
        weights.mean(),
        *(bands[1:] - bands[0]),
        *(spectrum @ _COSINES),
    ]
