"""The thesis's two stages: GMMs that score each vowel, then a classifier for each syllable count."""

from collections.abc import Sequence

import numpy as np

from siann.model.classifiers import class_loglikes, fit_class_mixtures, fit_svm, svm_scores
from siann.model.folder import Arrays
from siann.stress.table import Table
from siann.stress.thesis.features import NAMES

CLASSIFIERS = ("svm", "gmm", "gmm-pca")
NEAREST = ("nearest-1", "nearest-2", "nearest-3")
LIKELIHOOD_RULES = ("max-stressed", "min-unstressed", "max-difference", "tepperman")
FALLBACK = "max-difference"
MIN_WORDS = 40
# An SVM's training time grows as the square of its examples, and each word judged is compared with all that are kept.
MAX_WORDS, BLOCK_WORDS = 10_000, 500
PCA_VARIANCE = 0.9
# An outlier's log-likelihood would otherwise dominate every distance in stage 2.
LEAST_LOGLIKE = -60.0


def vowel_features(table: Table, names: Sequence[str]) -> np.ndarray:
    return table.syllables["thesis"][:, [NAMES.index(name) for name in names]].astype(float)


def fit_stage_one(table: Table, names: Sequence[str], components: int) -> Arrays:
    mixtures = fit_class_mixtures(
        vowel_features(table, names), table.is_stressed.astype(int), components, use_priors=True
    )
    return {"names": np.array(names), "mixtures": mixtures}


def vowel_loglikes(stage_one: Arrays, table: Table) -> np.ndarray:
    """Unstressed and stressed, each weighted by its prior."""
    return np.maximum(
        class_loglikes(stage_one["mixtures"], vowel_features(table, stage_one["names"]), 2), LEAST_LOGLIKE
    )


def word_vectors(table: Table, loglikes: np.ndarray) -> dict[int, tuple[np.ndarray, np.ndarray]]:
    """For each syllable count n: the words' 2n log-likelihoods, and their stressed syllables."""
    return {
        count: (loglikes[rows].reshape(len(words), -1), table.words["stressed"][words])
        for count, words, rows in table.by_count()
    }


def can_fit(stressed: np.ndarray) -> bool:
    return len(stressed) >= MIN_WORDS and len(set(stressed)) > 1


def fit_stage_two(method: str, x: np.ndarray, y: np.ndarray, setting: Sequence[float]) -> Arrays:
    x, y = (values[:: -(-len(values) // MAX_WORDS)] for values in (x, y))
    if method == "svm":
        return fit_svm(x, y, gamma=setting[0], c=setting[1])
    if method == "nearest":
        return {"vectors": x.astype(np.float32), "labels": y.astype(np.int8)}
    axes = np.eye(x.shape[1])
    if method == "gmm-pca":
        variances, axes = (part[..., ::-1] for part in np.linalg.eigh(np.cov(x.T)))
        # Telling n syllables apart takes at least n - 1 directions, and the first is mostly the overall level.
        axes = axes[
            :, : max(x.shape[1] // 2, 1 + np.searchsorted(np.cumsum(variances) / variances.sum(), PCA_VARIANCE))
        ]
    return {"axes": axes, "mixtures": fit_class_mixtures(x @ axes, y, int(setting[0]), use_priors=True)}


def stage_two_scores(method: str, model: Arrays, x: np.ndarray) -> np.ndarray:
    count = x.shape[1] // 2
    if method == "svm":
        return svm_scores(model, x, count)
    if method not in NEAREST:
        return np.maximum(class_loglikes(model["mixtures"], x @ model["axes"], count), 4 * LEAST_LOGLIKE)
    k, vectors = int(method[-1]), model["vectors"]
    nearest = np.argpartition((vectors**2).sum(axis=1) - 2 * x @ vectors.T, range(k), axis=1)[:, :k]
    # The nearer neighbour breaks a tie.
    return (1 - 0.1 * np.arange(k)) @ np.eye(count)[model["labels"][nearest]]


def rule_scores(method: str, table: Table, loglikes: np.ndarray) -> np.ndarray:
    unstressed, stressed = loglikes.T
    if method != "tepperman":
        rules = {"max-stressed": stressed, "min-unstressed": -unstressed, "max-difference": stressed - unstressed}
        return rules[method]
    # Tepperman and Narayanan: the likeliest vowel classed as stressed or, with none, the least likely unstressed.
    has_any = np.bincount(table.owners, stressed > unstressed)[table.owners] > 0
    return np.where(
        has_any,
        stressed + LEAST_LOGLIKE * (stressed <= unstressed) - LEAST_LOGLIKE * (stressed > unstressed),
        -unstressed,
    )


def two_stage_scores(method: str, model: Arrays, table: Table) -> tuple[np.ndarray, np.ndarray]:
    """Each syllable's score, and whether each word fell back to the likelihood difference for want of examples."""
    loglikes, fell_back = vowel_loglikes(model["stage_one"], table), np.zeros(len(table.words), bool)
    if method in LIKELIHOOD_RULES:
        return rule_scores(method, table, loglikes), fell_back
    scores = rule_scores(FALLBACK, table, loglikes)
    classifiers = model.get("nearest" if method in NEAREST else method, {})
    for count, words, rows in table.by_count():
        if str(count) in classifiers:
            for block in np.array_split(rows, -(-len(rows) // BLOCK_WORDS)):
                scores[block] = stage_two_scores(
                    method, classifiers[str(count)], loglikes[block].reshape(-1, 2 * count)
                )
        else:
            fell_back[words] = True
    return scores, fell_back
