"""Long pauses, which a model that normalises by its whole input must not hear: they would drag the mean with them."""

import numpy as np

from siann.audio.windows import HOP

# In frames: what is kept of a pause beside sound, and the shortest digital silence that is not a stop's closure.
MARGIN, LEAST_SILENCE = 25, 15
# A frame has sound if it is this far above the quietest tenth of the recording.
SOUND_DECIBELS = 8.0


def frames_to_hear(samples: np.ndarray, count: int) -> np.ndarray:
    """For each of `count` frames, whether it is near sound. If none is, all are."""
    blocks = samples[: len(samples) // HOP * HOP].reshape(-1, HOP)
    powers = np.pad(blocks.var(axis=1), (0, max(0, count - len(blocks))))[:count]
    if not powers.any():
        return np.ones(count, bool)
    # A frame's window reaches two blocks on, so silence spoils that many frames before it.
    is_silent = _near(~_near(powers > 0, LEAST_SILENCE // 2), LEAST_SILENCE // 2 + 2)
    has_sound = powers > np.quantile(powers[powers > 0], 0.1) * 10 ** (SOUND_DECIBELS / 10)
    kept = _near(has_sound, MARGIN) & ~is_silent
    return kept if kept.any() else np.ones(count, bool)


def _near(marked: np.ndarray, reach: int) -> np.ndarray:
    totals, places = np.append(0, np.cumsum(marked)), np.arange(len(marked))
    return totals[np.minimum(places + reach + 1, len(marked))] > totals[np.maximum(places - reach, 0)]
