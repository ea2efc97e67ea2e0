"""The default method's features of a syllable. All are measured from the audio; none names a word or a vowel."""

from collections.abc import Sequence
from functools import cache

import numpy as np

from siann.acoustic.aligned import AlignedWord
from siann.audio.pitch import PitchTrack
from siann.model.feature_names import ABSOLUTE, CEPSTRA, PROSODIC

_ABSOLUTE = list(map(PROSODIC.index, ABSOLUTE))
# The edges of the four parts of the spectrum whose levels give its tilts, as shares of the mel bands.
_TILT_EDGES = np.array([0, 12, 24, 42, 54]) / 64


def prominence_features(
    word: AlignedWord, around: Sequence[AlignedWord | None], track: PitchTrack, mel: np.ndarray
) -> np.ndarray:
    """A row of PROMINENCE for each syllable. `around` holds the words before and after."""
    measures = np.array([_measures(track, mel, s.start, s.nucleus, s.nucleus_end, s.end) for s in word.syllables])
    count, prosodic = len(measures), measures[:, : len(PROSODIC)]
    best_other = np.where(np.eye(count, dtype=bool)[..., None], -np.inf, prosodic).max(axis=1)
    steps, level = np.diff(prosodic, axis=0), np.zeros((1, len(PROSODIC)))
    places = np.arange(count)
    # Pitch falls along a phrase and its last syllable lengthens; the pauses tell the classifier how much to expect.
    before, after = around
    pauses = (word.bounds[0] - before.bounds[-1] if before else 50, after.bounds[0] - word.bounds[-1] if after else 50)
    context = [np.log1p(np.clip(pause, 0, 50)) for pause in pauses] + [after is None, min(count, 4)]
    return np.column_stack(
        [
            measures - measures.mean(axis=0),
            prosodic - best_other,
            np.vstack([level, steps]),
            np.vstack([steps, level]),
            prosodic[:, _ABSOLUTE],
            measures[:, len(PROSODIC) :],
            places == 0,
            places == count - 1,
            np.tile(context, (count, 1)),
        ]
    )


def _measures(track: PitchTrack, mel: np.ndarray, start: int, nucleus: int, nucleus_end: int, end: int) -> list[float]:
    """PROSODIC, then CEPSTRA."""
    nucleus = min(nucleus, len(mel) - 1)
    vowel = slice(nucleus, max(nucleus + 1, nucleus_end))
    weights, pitch = track.voicing[vowel] + 1e-3, 12 * np.log2(track.hz[vowel])
    levels, length = np.log(track.volume[vowel] + 1e-12), len(weights)
    mean_pitch = weights @ pitch / weights.sum()
    slope = weights * np.linspace(-1, 1, length) @ (pitch - mean_pitch) / weights.sum()
    # The middle of a vowel shows how far it is reduced. The last column is the frame's level.
    spectrum = mel[vowel][length // 4 : length - length // 4, :-1].mean(axis=0)
    edges = (_TILT_EDGES * len(spectrum)).astype(int)
    bands = np.add.reduceat(spectrum, edges)[:-1] / np.diff(edges)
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
        *(spectrum @ _cosines(len(spectrum))),
    ]


@cache
def _cosines(bands: int) -> np.ndarray:
    return np.cos(np.pi / bands * np.outer(np.arange(bands) + 0.5, np.arange(1, len(CEPSTRA) + 1))) / np.sqrt(bands)
