"""Computing any front end's features from 16 kHz samples."""

import numpy as np

from siann.acoustic.spectra import log_mel
from siann.model.front_end import FrontEnd, LogMel


def compute_features(front_end: FrontEnd, samples: np.ndarray) -> np.ndarray:
    if isinstance(front_end, LogMel):
        return log_mel(samples, front_end)
    from siann.acoustic.kaldi_features import kaldi_features

    return kaldi_features(samples, front_end)


def require_programs(front_end: FrontEnd) -> None:
    """So that a missing program is one error at the start, and not one for each recording."""
    if not isinstance(front_end, LogMel):
        from siann.acoustic.kaldi_features import programs_for
        from siann.kaldi.programs import require_kaldi

        require_kaldi(*programs_for(front_end))
