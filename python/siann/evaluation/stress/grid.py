"""The thesis's experiment: every feature set and setting, chosen on three speaker-disjoint splits."""

import itertools
from collections.abc import Sequence
from pathlib import Path
from typing import Any

import numpy as np

from siann.errors import SiannError
from siann.evaluation.stress.metrics import accuracies
from siann.files import write_json
from siann.model.folder import Arrays, pack_arrays, write_model
from siann.parallel import parallel_map
from siann.stress.table import Table, join_tables, load_table
from siann.stress.thesis import two_stage
from siann.stress.thesis.features import NAMES, NINE

FIXED_SETS = (
    *("meanV+D", "medianP+medianV", "meanP+meanV", "medianP+meanV", "medianP+D", "medianP+medianV+D"),
    *("meanP+meanV+D", "meanP+medianV+D", "medianP+meanV+D"),
)
# The thesis's future work: quartiles; and the relative length that its duration feature was perhaps meant to be.
FURTHER_SETS = {"all nine, Q1 and Q3": (*NINE, "q1P", "q3P", "q1V", "q3V"), "all nine and R": (*NINE, "R")}
VOWEL_COMPONENTS = (1, 2, 4, 8, 16, 32, 64)
WORD_COMPONENTS = [(n,) for n in range(1, 11)]
SETTINGS: dict[str, Sequence[Sequence[float]]] = {
    "svm": list(itertools.product(2.0 ** np.arange(-10, 0), 2.0 ** np.arange(-1, 6))),
    "gmm": WORD_COMPONENTS,
    "gmm-pca": WORD_COMPONENTS,
}
SPLITS, TRAINING_SHARE = 3, 15 / 22
# Settings are compared on samples this large, which is what keeps the grid to minutes.
SWEEP_VOWELS, SWEEP_WORDS, SELECTION_VOWELS = 4000, 400, 3000
_WORDS_PER_VOWEL = 0.43


def run_grid(measured: Path, target: Path, *, feature_set: str | None, jobs: int) -> None:
    train, dev, test = (load_table(measured / f"{split}.npz") for split in ("train", "dev", "test"))
    train, dev, test = (table.where(table.words["copy"] == 0).labelled() for table in (train, dev, test))
    dev.words["speaker"] += train.words["speaker"].max(initial=0) + 1
    if min(len(train.words), len(dev.words), len(test.words)) < 2:
        raise SiannError("each split needs polysyllables whose stress is known; add speech or labels")
    selected, selection = forward_selection(train)
    sets = {
        **{name: name.split("+") for name in FIXED_SETS},
        "forward selection": selected,
        "all nine": NINE,
        **FURTHER_SETS,
    }
    if feature_set:
        if unknown := set(feature_set.split("+")) - set(NAMES):
            raise SiannError(f"no feature is named {unknown.pop()}; join some of these with +: {' '.join(NAMES)}")
        sets = {feature_set: feature_set.split("+")}
    splits = speaker_splits(join_tables([train, dev]))
    fitted = list(
        parallel_map(lambda names: _sweep(names, splits, train, test), list(sets.values()), jobs, "feature sets")
    )
    results = dict(zip(sets, (result for result, _ in fitted), strict=True))
    # R and the quartiles are reported, but the thesis's own sets are the ones that compete.
    best = max(
        (name for name in results if name not in FURTHER_SETS), key=lambda name: results[name]["development"]["svm"]
    )
    write_model(target, {}, {"two_stage.npz": pack_arrays(fitted[list(sets).index(best)][1])})
    write_json(target / "grid.json", {"sets": results, "chosen": best, "selection": selection})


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
        x = two_stage.vowel_features(sample, names)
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


def _sweep(
    names: Sequence[str], splits: Sequence[tuple[Table, Table]], train: Table, test: Table
) -> tuple[dict[str, Any], Arrays]:
    samples = [_sample(own, int(SWEEP_VOWELS * _WORDS_PER_VOWEL)) for own, _ in splits]
    stage_ones = {n: [two_stage.fit_stage_one(sample, names, n) for sample in samples] for n in VOWEL_COMPONENTS}
    by_components = {
        n: float(np.mean([_vowel_accuracy(model, held) for model, (_, held) in zip(models, splits, strict=True)]))
        for n, models in stage_ones.items()
    }
    components = max(by_components, key=by_components.__getitem__)
    vectors = [
        [two_stage.word_vectors(table, two_stage.vowel_loglikes(model, table)) for table in split]
        for model, split in zip(stage_ones[components], splits, strict=True)
    ]

    model: Arrays = {"stage_one": two_stage.fit_stage_one(train, names, components)}
    result: dict[str, Any] = {
        "names": names,
        "components": components,
        "by_components": by_components,
        "development": {},
        "curves": {},
    }
    own = two_stage.word_vectors(train, two_stage.vowel_loglikes(model["stage_one"], train))
    own = {count: pair for count, pair in own.items() if two_stage.can_fit(pair[1])}
    model["nearest"] = {str(count): two_stage.fit_stage_two("nearest", *pair, ()) for count, pair in own.items()}
    for method, settings in SETTINGS.items():
        model[method], right, total = {}, 0, 0
        for count, pair in own.items():
            pairs = [(fit[count], held[count]) for fit, held in vectors if count in fit and count in held]
            hits = sum((_hits(method, *pair, settings) for pair in pairs), np.zeros(len(settings)))
            tried = max(1, sum(len(held[1]) for _, held in pairs))
            model[method][str(count)] = two_stage.fit_stage_two(method, *pair, settings[int(hits.argmax())])
            result["curves"][f"{method} {count}"] = 100 * hits / tried
            right, total = right + hits.max(), total + tried
        result["development"][method] = 100 * right / max(1, total)
    result["vowel_accuracy"] = _vowel_accuracy(model["stage_one"], test)
    result["test"] = {
        m: accuracies(test, test.best(two_stage.two_stage_scores(m, model, test)[0])) for m in two_stage.CLASSIFIERS
    }
    return result, model


def _vowel_accuracy(stage_one: Arrays, table: Table) -> float:
    return 100 * float(np.mean(two_stage.vowel_loglikes(stage_one, table).argmax(axis=1) == table.is_stressed))


def _hits(
    method: str, fit: Sequence[np.ndarray], held: Sequence[np.ndarray], settings: Sequence[Sequence[float]]
) -> np.ndarray:
    """How many held-out words each setting gets right."""
    import sklearn

    chosen = np.random.default_rng(0).permutation(len(fit[1]))[:SWEEP_WORDS]
    x, y = fit[0][chosen], fit[1][chosen]
    if len(set(y)) < 2:
        return np.zeros(len(settings))
    with sklearn.config_context(assume_finite=True, skip_parameter_validation=True):
        models = (two_stage.fit_stage_two(method, x, y, setting) for setting in settings)
        return np.array(
            [np.sum(two_stage.stage_two_scores(method, model, held[0]).argmax(axis=1) == held[1]) for model in models]
        )
