"""Computing any front end's features from 16 kHz samples."""

import numpy as np

from siann.acoustic.spectra import log_mel
from siann.model.front_end import FrontEnd, LogMel, Mfcc


def compute_features(front_end: FrontEnd, samples: np.ndarray) -> np.ndarray:
    match front_end:
        case LogMel():
            return log_mel(samples, front_end)
        case Mfcc():
            from siann.acoustic.mfcc import mfcc

            return mfcc(samples, front_end)
