"""Tone from a syllable's pitch and volume: the paper's GMMs of contours, and the default classifier."""

import numpy as np

from siann.audio.pitch import PitchTrack
from siann.compiling import kernel
from siann.model import feature_names
from siann.model.classifiers import Features, log_softmax
from siann.model.keyword_head import ToneHead
from siann.text.inventory import Inventory

POINTS, FEATURES = 5, len(feature_names.TONE)
# The frames before and after a syllable whose pitch stands in for the speaker's. Little lies ahead, for streaming.
REGISTER_BEFORE, REGISTER_AFTER = 120, 30
NETWORK_SHARE = 0.7


def tone_features(track: PitchTrack, spans: np.ndarray) -> Features:
    """A row for each final's span of frames."""
    weights = track.voicing + 1e-4
    series = np.column_stack(
        [track.semitones * weights, weights, np.log(track.volume + 1e-4 * track.volume.max() + 1e-20)]
    )
    sums = np.cumsum(np.vstack([np.zeros(3), series]), axis=0)
    return Features(feature_names.TONE, _features(sums, spans.astype(np.int64)))


def contour_loglikes(head: ToneHead, inventory: Inventory, features: Features) -> np.ndarray:
    """The paper's log-likelihood of each tone's contour."""
    return head.contours.scores(features, len(inventory.contours))[:, inventory.contour_of_tone]


def tone_log_posteriors(
    head: ToneHead, inventory: Inventory, features: Features, prosody: np.ndarray | None, spans: np.ndarray
) -> np.ndarray:
    """Each tone's, from pitch, volume, duration and the pause that follows, and from a network's tone output."""
    heard = log_softmax(head.classifier.logits(features, len(inventory.tones)))
    if prosody is None:
        return heard
    sums = np.cumsum(np.vstack([np.zeros(len(inventory.tones)), prosody]), axis=0)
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
        pitch, voicing, volume = _mean(sums, start, end)
        for k in range(POINTS):
            first, last = start + (end - start) * k // POINTS, start + (end - start) * (k + 1) // POINTS
            part_pitch, part_voicing, part_volume = _mean(sums, first, last)
            row[k], row[POINTS + k], row[2 * POINTS + k] = part_pitch - pitch, part_volume - volume, part_voicing
        column = 3 * POINTS
        # What follows a checked tone is the silence of its closure.
        for first, last in ((start - 30, start - 8), (start - 8, start), (end, end + 6), (end + 6, end + 24)):
            part_pitch, part_voicing, part_volume = _mean(sums, first, last)
            row[column] = (part_pitch - pitch) * min(1.0, 4 * part_voicing)
            row[column + 1], row[column + 2] = part_voicing, max(part_volume - volume, -4.0)
            column += 3
        row[column] = pitch - _mean(sums, start - REGISTER_BEFORE, end + REGISTER_AFTER)[0]
        row[column + 1] = np.log(end - start)
        row[column + 2] = np.log(1 + voicing * (end - start))
    return features
