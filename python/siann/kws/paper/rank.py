"""Verifier 1 of the paper: the rank-ratio score, 100 / (1 + (r / a)^b), with a and b for each biphone."""

import numpy as np

from siann.model.classifiers import sigmoid
from siann.model.keyword_head import RankCurves


def rank_ratios(competitors: np.ndarray, phones: np.ndarray) -> np.ndarray:
    """(rank - 1) / p, where the p competitors are the other phones in the same right context."""
    claimed = competitors[np.arange(len(phones)), phones]
    return (competitors > claimed[:, None]).sum(axis=1) / (competitors.shape[1] - 1)


def rank_scores(curves: RankCurves, phones: np.ndarray, rights: np.ndarray, ratios: np.ndarray) -> np.ndarray:
    logs = np.log(np.maximum(ratios, 1e-300) / curves.a[phones, rights])
    return 100 * sigmoid(-curves.b[phones, rights] * logs)
