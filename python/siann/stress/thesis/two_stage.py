"""The thesis's two stages: GMMs that score each vowel, then a classifier for each syllable count."""

import numpy as np

from siann.model import feature_names
from siann.model.classifiers import Features, GmmClassifier, Neighbours, Svm
from siann.model.stress_head import TwoStage
from siann.stress.table import Table
from siann.stress.thesis.features import NAMES

CLASSIFIERS = ("svm", "gmm", "gmm-pca")
NEAREST = {"nearest-1": 1, "nearest-2": 2, "nearest-3": 3}
LIKELIHOOD_RULES = ("max-stressed", "min-unstressed", "max-difference", "tepperman")
FALLBACK = "max-difference"
# Each word that is judged is compared with all the examples that a classifier keeps.
BLOCK_WORDS = 500
# An outlier's log-likelihood would otherwise dominate every distance in stage 2.
LEAST_LOGLIKE = -60.0


def vowel_features(table: Table) -> Features:
    return Features(NAMES, table.syllables["thesis"].astype(float))


def vowel_loglikes(vowels: GmmClassifier, table: Table) -> np.ndarray:
    """Unstressed and stressed, each weighted by its prior."""
    return np.maximum(vowels.scores(vowel_features(table), 2), LEAST_LOGLIKE)


def word_vectors(loglikes: np.ndarray, rows: np.ndarray) -> Features:
    """`rows` has each word's syllables, of which all have as many."""
    return Features(feature_names.word_vector(rows.shape[1]), loglikes[rows].reshape(len(rows), -1))


def stage_two_scores(classifier: Svm | GmmClassifier | Neighbours, words: Features, k: int = 1) -> np.ndarray:
    syllables = len(words.names) // 2
    match classifier:
        case Svm():
            return classifier.scores(words, syllables)
        case GmmClassifier():
            return np.maximum(classifier.scores(words, syllables), 4 * LEAST_LOGLIKE)
        case Neighbours():
            return classifier.votes(words, syllables, k)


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


def two_stage_scores(method: str, model: TwoStage, table: Table) -> tuple[np.ndarray, np.ndarray]:
    """Each syllable's score, and whether each word fell back to the likelihood difference for want of examples."""
    loglikes, fell_back = vowel_loglikes(model.vowels, table), np.zeros(len(table.words), bool)
    if method in LIKELIHOOD_RULES:
        return rule_scores(method, table, loglikes), fell_back
    scores = rule_scores(FALLBACK, table, loglikes)
    classifiers = model.neighbours if method in NEAREST else model.svms if method == "svm" else model.gmms[method]
    for count, words, rows in table.by_count():
        if count in classifiers:
            for block in np.array_split(rows, -(-len(rows) // BLOCK_WORDS)):
                scores[block] = stage_two_scores(
                    classifiers[count], word_vectors(loglikes, block), NEAREST.get(method, 1)
                )
        else:
            fell_back[words] = True
    return scores, fell_back
