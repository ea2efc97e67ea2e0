"""Cepstral mean and variance normalisation, as Kaldi's apply-cmvn does it."""

from typing import NamedTuple

import numpy as np

from siann.model.scoring import Cmvn


class Moments(NamedTuple):
    mean: np.ndarray
    deviation: np.ndarray


def moments_of(features: np.ndarray) -> Moments:
    return Moments(features.mean(axis=0, dtype=float).astype(np.float32), features.std(axis=0) + np.float32(1e-10))


def apply_cmvn(options: Cmvn, features: np.ndarray, moments: Moments) -> np.ndarray:
    is_normalised = np.isin(np.arange(features.shape[1]), options.skip_dims, invert=True)
    centred = features - moments.mean * (is_normalised & options.norm_means)
    return centred / np.where(is_normalised, moments.deviation, 1) if options.norm_vars else centred
