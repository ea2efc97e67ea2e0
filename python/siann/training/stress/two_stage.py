"""Fitting the thesis's two stages, with their settings chosen on speaker-disjoint splits."""

import itertools
from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy as np

from siann.model.classifiers import Features, GmmClassifier, Neighbours, Svm
from siann.model.stress_head import TwoStage
from siann.stress.table import Table
from siann.stress.thesis.features import NINE
from siann.stress.thesis.two_stage import stage_two_scores, vowel_features, vowel_loglikes, word_vectors
from siann.training.classifiers import fit_gmms, fit_svm

VOWEL_COMPONENTS = (1, 2, 4, 8, 16, 32, 64)
WORD_COMPONENTS = [{"components": n} for n in range(1, 11)]
SETTINGS: dict[str, Sequence[dict[str, Any]]] = {
    "svm": [{"gamma": 2.0**gamma, "c": 2.0**c} for gamma, c in itertools.product(range(-10, 0), range(-1, 6))],
    "gmm": WORD_COMPONENTS,
    "gmm-pca": WORD_COMPONENTS,
}
SPLITS, TRAINING_SHARE = 3, 15 / 22
# An SVM's training time grows as the square of its examples.
MIN_WORDS, MAX_WORDS = 40, 10_000
PCA_VARIANCE = 0.9
# Settings are compared on samples this large, which is what keeps the grid to minutes.
SWEEP_VOWELS, SWEEP_WORDS, SELECTION_VOWELS = 4000, 400, 3000
_WORDS_PER_VOWEL = 0.43


class Words(NamedTuple):
    """Of one syllable count: their vowels' log-likelihoods, and their stressed syllables."""

    vectors: Features
    stressed: np.ndarray

    def rows(self, chosen: np.ndarray) -> "Words":
        return Words(self.vectors.rows(chosen), self.stressed[chosen])

    def thinned(self) -> "Words":
        return self.rows(np.arange(0, len(self.stressed), -(-len(self.stressed) // MAX_WORDS)))


def fit_stage_one(table: Table, names: Sequence[str], components: int) -> GmmClassifier:
    return fit_gmms(vowel_features(table).select(names), table.is_stressed.astype(int), components, use_priors=True)


def words_by_count(vowels: GmmClassifier, table: Table) -> dict[int, Words]:
    loglikes = vowel_loglikes(vowels, table)
    return {
        n: Words(word_vectors(loglikes, rows), table.words["stressed"][words]) for n, words, rows in table.by_count()
    }


def fit_stage_two(method: str, words: Words, **setting: Any) -> Svm | GmmClassifier:
    vectors, stressed = words.thinned()
    if method == "svm":
        return fit_svm(vectors, stressed, **setting)
    axes = _principal_axes(vectors.values) if method == "gmm-pca" else None
    return fit_gmms(vectors, stressed, **setting, use_priors=True, axes=axes)


def fit_neighbours(words: Words) -> Neighbours:
    vectors, stressed = words.thinned()
    return Neighbours(vectors.names, vectors.values.astype(np.float32), stressed.astype(np.int8))


def _principal_axes(x: np.ndarray) -> np.ndarray:
    variances, axes = (part[..., ::-1] for part in np.linalg.eigh(np.cov(x.T)))
    enough = 1 + np.searchsorted(np.cumsum(variances) / variances.sum(), PCA_VARIANCE)
    # Telling n syllables apart takes at least n - 1 directions, and the first is mostly the overall level.
    return axes[:, : max(x.shape[1] // 2, enough)]


def fit_two_stage(
    names: Sequence[str], splits: Sequence[tuple[Table, Table]], train: Table
) -> tuple[TwoStage, dict[str, Any]]:
    """On these features of `train`. Also how each setting did on the `splits`."""
    samples = [_sample(fitted_on, int(SWEEP_VOWELS * _WORDS_PER_VOWEL)) for fitted_on, _ in splits]
    stage_ones = {n: [fit_stage_one(sample, names, n) for sample in samples] for n in VOWEL_COMPONENTS}
    by_components = {
        n: float(np.mean([vowel_accuracy(model, held) for model, (_, held) in zip(models, splits, strict=True)]))
        for n, models in stage_ones.items()
    }
    components = max(by_components, key=by_components.__getitem__)
    split_words = [
        [words_by_count(model, table) for table in split]
        for model, split in zip(stage_ones[components], splits, strict=True)
    ]

    vowels = fit_stage_one(train, names, components)
    lengths = words_by_count(vowels, train).items()
    fittable = {n: words for n, words in lengths if len(words.stressed) >= MIN_WORDS and len(set(words.stressed)) > 1}
    classifiers: dict[str, dict[int, Any]] = {method: {} for method in SETTINGS}
    curves, development = {}, {}
    for method, settings in SETTINGS.items():
        right = total = 0
        for count, words in fittable.items():
            pairs = [(fit[count], held[count]) for fit, held in split_words if count in fit and count in held]
            hits = sum((_hits(method, *pair) for pair in pairs), np.zeros(len(settings)))
            tried = max(1, sum(len(held.stressed) for _, held in pairs))
            classifiers[method][count] = fit_stage_two(method, words, **settings[int(hits.argmax())])
            curves[f"{method} {count}"] = 100 * hits / tried
            right, total = right + hits.max(), total + tried
        development[method] = 100 * right / max(1, total)
    neighbours = {count: fit_neighbours(words) for count, words in fittable.items()}
    sweeps = {"components": components, "by_components": by_components, "development": development, "curves": curves}
    return TwoStage(vowels, classifiers.pop("svm"), classifiers, neighbours), sweeps


def vowel_accuracy(vowels: GmmClassifier, table: Table) -> float:
    return 100 * float(np.mean(vowel_loglikes(vowels, table).argmax(axis=1) == table.is_stressed))


def _hits(method: str, fit: Words, held: Words) -> np.ndarray:
    """How many held-out words each setting gets right."""
    import sklearn

    fit = fit.rows(np.random.default_rng(0).permutation(len(fit.stressed))[:SWEEP_WORDS])
    if len(set(fit.stressed)) < 2:
        return np.zeros(len(SETTINGS[method]))
    with sklearn.config_context(assume_finite=True, skip_parameter_validation=True):
        models = (fit_stage_two(method, fit, **setting) for setting in SETTINGS[method])
        return np.array([np.sum(stage_two_scores(m, held.vectors).argmax(axis=1) == held.stressed) for m in models])


def speaker_splits(table: Table) -> list[tuple[Table, Table]]:
    """With only a speaker or two, words are split instead."""
    groups = table.words["speaker"] if len(set(table.words["speaker"])) > 3 else np.arange(len(table.words))
    orders = (np.random.default_rng(seed).permutation(np.unique(groups)) for seed in range(SPLITS))
    masks = (np.isin(groups, order[: round(TRAINING_SHARE * len(order))]) for order in orders)
    return [(table.where(mask), table.where(~mask)) for mask in masks]


def forward_selection(table: Table) -> tuple[list[str], list[tuple[str, float]]]:
    """Adds the feature that most raises leave-one-out nearest-neighbour accuracy. Gives the best set, and each step."""
    from scipy.spatial import KDTree

    sample = _sample(table, int(SELECTION_VOWELS * _WORDS_PER_VOWEL))

    def accuracy(names: list[str]) -> float:
        x = vowel_features(sample).select(names).values
        nearest = KDTree(x).query(x, 2)[1]
        # With tied points, a vowel need not be listed as its own nearest.
        others = np.where(nearest[:, 0] == np.arange(len(x)), nearest[:, 1], nearest[:, 0])
        return 100 * np.mean(sample.is_stressed[others] == sample.is_stressed)

    steps: list[tuple[str, float]] = []
    for _ in NINE:
        taken = [name for name, _ in steps]
        steps.append(
            max(((name, accuracy([*taken, name])) for name in NINE if name not in taken), key=lambda step: step[1])
        )
    return [name for name, _ in steps[: 1 + int(np.argmax([score for _, score in steps]))]], steps


def _sample(table: Table, words: int) -> Table:
    return table.where(np.random.default_rng(0).permutation(len(table.words)) < words)
