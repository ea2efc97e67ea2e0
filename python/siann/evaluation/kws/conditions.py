"""The ways in which users' recordings are worse than a corpus's, each as a change to an utterance's samples."""

from collections.abc import Callable, Sequence

import numpy as np

from siann.audio import codecs
from siann.audio.distort import TELEPHONE_HZ, add_noise, band_limited
from siann.kaldi.data import Utterance
from siann.training.vary import seeded

Change = Callable[[Utterance, np.ndarray], np.ndarray]

CHANNELS: dict[str, Change] = {
    "16 kbit/s MP3": lambda _, samples: codecs.transcode(samples, codecs.mp3(16000)),
    "cut off at 4.5 kHz": lambda _, samples: band_limited(samples, 0, 4500),
    "telephone": lambda _, samples: codecs.transcode(band_limited(samples, *TELEPHONE_HZ), codecs.MU_LAW),
}


def noise(snr: int, recordings: Sequence[np.ndarray] = ()) -> Change:
    """Pink, unless there are `recordings` of real noise to draw from."""
    return lambda utterance, samples: add_noise(samples, snr, seeded(utterance.id, snr), recordings)


def shift(count: int) -> Change:
    return lambda _, samples: samples[count:]
