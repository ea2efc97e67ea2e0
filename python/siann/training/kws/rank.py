"""Fitting the rank-ratio score's curves."""

import numpy as np

from siann.kws.paper.rank import rank_ratios
from siann.model.keyword_head import RankCurves

IMPOSTORS_PER_SEGMENT = 4
# How little a phone's and a biphone's own terms may stray from the level above. Thin data leaves them at zero.
PHONE_FREEDOM, BIPHONE_FREEDOM = 0.3, 0.1


def fit_rank(phones: np.ndarray, rights: np.ndarray, competitors: np.ndarray) -> RankCurves:
    """The formula is a logistic curve in log r: the chance that a biphone at that rank is the one spoken."""
    from scipy import sparse
    from sklearn.linear_model import LogisticRegression

    size, random = competitors.shape[1], np.random.default_rng(0)
    impostors = [(phones + random.integers(1, size, len(phones))) % size for _ in range(IMPOSTORS_PER_SEGMENT)]
    tried = np.concatenate([phones, *impostors])
    ratios = np.concatenate([rank_ratios(competitors, claimed) for claimed in (phones, *impostors)])
    biphones, is_true = tried * (size + 1) + np.tile(rights, len(impostors) + 1), np.arange(len(tried)) < len(phones)

    def terms(biphone: np.ndarray) -> sparse.csr_array:
        columns = np.column_stack([np.zeros_like(biphone), 1 + biphone // (size + 1), 1 + size + biphone])
        values = np.tile([10, PHONE_FREEDOM, BIPHONE_FREEDOM], len(biphone))
        return sparse.csr_array(
            (values, columns.ravel(), np.arange(0, values.size + 1, 3)), (len(biphone), 1 + size * (size + 2))
        )

    # First place always scores 100; counting it as half a place keeps it in the fit.
    logs = np.log(np.maximum(ratios, 0.5 / (size - 1)))
    design = sparse.hstack([terms(biphones), terms(biphones) * logs[:, None]]).tocsr()
    fitted = LogisticRegression(fit_intercept=False, class_weight="balanced", max_iter=500).fit(design, is_true)
    intercepts, slopes = (terms(np.arange(size * (size + 1))) @ half for half in np.split(fitted.coef_[0], 2))
    b = np.maximum(-slopes, 0.3)
    return RankCurves(np.exp(intercepts / b).reshape(size, -1), b.reshape(size, -1))
