"""Tone from a syllable's pitch and volume: the paper's four-class GMM, and the default classifier."""

import numpy as np

from siann.audio.pitch import PitchTrack
from siann.compiling import kernel
from siann.model.classifiers import class_loglikes, log_softmax, perceptron_logits
from siann.model.folder import Arrays
from siann.text.taiwanese import CLASS_OF_TONE, TONE_CLASSES, TONES

POINTS = 5
# The frames before and after a syllable whose pitch stands in for the speaker's. Little lies ahead, for streaming.
REGISTER_BEFORE, REGISTER_AFTER = 120, 30
# The paper's features: the shape of the pitch and of the volume, each with its mean removed.
CONTOUR = [0, 1, 3, 4, 5, 7, 9]
FEATURES = 3 * POINTS + 15
CLASSES_OF_TONES = np.array([CLASS_OF_TONE[tone] for tone in TONES])
NETWORK_SHARE = 0.7


def tone_features(track: PitchTrack, spans: np.ndarray) -> np.ndarray:
    """A row for each final's span of frames."""
    weights = track.voicing + 1e-4
    series = np.column_stack(
        [track.semitones * weights, weights, np.log(track.volume + 1e-4 * track.volume.max() + 1e-20)]
    )
    return _features(np.cumsum(np.vstack([np.zeros(3), series]), axis=0), spans.astype(np.int64))


def contour_loglikes(model: Arrays, features: np.ndarray) -> np.ndarray:
    """The paper's log-likelihood of each tone's class."""
    return class_loglikes(model["contours"], features[:, CONTOUR], len(TONE_CLASSES))[:, CLASSES_OF_TONES]


def tone_log_probabilities(model: Arrays, features: np.ndarray, prosody: np.ndarray, spans: np.ndarray) -> np.ndarray:
    """Each tone's, from pitch, volume, duration and the pause that follows, and from a network's tone output."""
    heard = log_softmax(perceptron_logits(model["classifier"], features, len(TONES)))
    if not prosody.shape[1]:
        return heard
    sums = np.cumsum(np.vstack([np.zeros(len(TONES)), prosody]), axis=0)
    pooled = (sums[spans[:, 1]] - sums[spans[:, 0]]) / (spans[:, 1:] - spans[:, :1])
    return log_softmax(NETWORK_SHARE * pooled + (1 - NETWORK_SHARE) * heard)


@kernel(inline="always")
def _mean(sums: np.ndarray, start: int, end: int) -> tuple[float, float, float]:
    """Pitch, voicing and log volume over some frames, kept within the recording."""
    start = min(max(start, 0), len(sums) - 2)
    end = min(max(end, start + 1), len(sums) - 1)
    weight = sums[end, 1] - sums[start, 1]
    return (
        (sums[end, 0] - sums[start, 0]) / weight,
        weight / (end - start),
        (sums[end, 2] - sums[start, 2]) / (end - start),
    )


@kernel()
def _features(sums: np.ndarray, spans: np.ndarray) -> np.ndarray:
    features = np.empty((len(spans), FEATURES), np.float32)
    for row, (start, end) in zip(features, spans):  # noqa: B905  # Numba's zip has no `strict`.
        pitch, _, volume = _mean(sums, start, end)
        for k in range(POINTS):
            part = _mean(sums, start + (end - start) * k // POINTS, start + (end - start) * (k + 1) // POINTS)
            row[k], row[POINTS + k], row[2 * POINTS + k] = part[0] - pitch, part[2] - volume, part[1]
        column = 3 * POINTS
        # What follows a checked tone is the silence of its closure.
        for first, last in ((start - 30, start - 8), (start - 8, start), (end, end + 6), (end + 6, end + 24)):
            part = _mean(sums, first, last)
            row[column] = (part[0] - pitch) * min(1.0, 4 * part[1])
            row[column + 1], row[column + 2] = part[1], max(part[2] - volume, -4.0)
            column += 3
        row[column] = pitch - _mean(sums, start - REGISTER_BEFORE, end + REGISTER_AFTER)[0]
        row[column + 1] = np.log(end - start)
        row[column + 2] = np.log(1 + _mean(sums, start, end)[1] * (end - start))
    return features
