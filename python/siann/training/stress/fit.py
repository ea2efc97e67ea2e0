"""Training the default method, and calibrating every method on the development speakers."""

from pathlib import Path

import numpy as np

from siann.files import read_json
from siann.model.classifiers import fit_logistic, fit_perceptron
from siann.model.folder import Arrays, ModelFolder, pack_arrays, write_model
from siann.parallel import parallel_map
from siann.stress.methods import METHODS, check_method, cues, judge, misstress_evidence
from siann.stress.table import Table, load_table
from siann.training.stress.corpus_tables import MOVED, ORIGINAL, VARIED

PERCEPTRONS = 4
COPY_WEIGHTS = {ORIGINAL: 1.0, VARIED: 0.5, MOVED: 0.1}
# A learner wrongly corrected is worse than an error missed: this share of well-stressed words may be called wrong.
FALSE_CORRECTIONS = 0.01
LEAST_ODDS_FOR_WRONG = np.log(4)
# The share of rightly transcribed words that each test of the match may turn away.
UNMATCHED_SHARES = (0.02, 0.02, 0.005)
LEAST_VOICING = 0.05
MIN_WRONG_WORDS = 5


def fit_stress_model(acoustic: Path, measured: Path, grid: Path, target: Path, *, method: str, jobs: int) -> None:
    train, dev = (load_table(measured / f"{split}.npz") for split in ("train", "dev"))
    train, original = train.labelled(), dev.where(dev.words["copy"] == ORIGINAL)

    def fit_one(seed: int) -> Arrays:
        return fit_perceptron(
            train.syllables["prominence"], train.is_stressed.astype(int), hidden=(64,), alpha=0.3, passes=20, seed=seed
        )

    least_match = [
        np.quantile(column, share) for column, share in zip(original.words["match"].T, UNMATCHED_SHARES, strict=True)
    ]
    model: Arrays = {
        "method": check_method(method),
        "mean_frames": read_json(measured / "measured.json")["mean_frames"],
        "two_stage": ModelFolder(grid).arrays("two_stage"),
        "perceptrons": {
            str(seed): own for seed, own in enumerate(parallel_map(fit_one, range(PERCEPTRONS), jobs, "training"))
        },
        "least_match": np.array([*least_match[:2], min(0.3, max(LEAST_VOICING, least_match[2]))]),
        "methods": {},
    }
    for name in METHODS:
        known = (dev if name == "default" else original).labelled()
        weights = _softmax_weights(cues(name, model, known)[0], known)
        # A single score keeps its direction, as the thesis's rules always take the largest.
        model["methods"][name] = {"weights": weights if name == "default" else np.maximum(weights, 0.01)}
        model["methods"][name] |= _calibration(original, judge(name, model, original).odds)
    folder = ModelFolder(acoustic)
    write_model(target, folder.settings, {**folder.files, "stress.npz": pack_arrays(model)})


def _softmax_weights(scores: np.ndarray, table: Table) -> np.ndarray:
    """Fitted on each unstressed syllable against its word's stressed one. Rare stress positions count for more."""
    words, rows = table.words[table.owners], ~table.is_stressed
    differences = (scores[table.starts[table.owners] + words["stressed"]] - scores)[rows]
    kinds = np.unique(
        np.column_stack([np.minimum(words["stressed"], 1), words["copy"]])[rows], axis=0, return_inverse=True
    )[1]
    copies = words["copy"][rows]
    shares = np.bincount(kinds)[kinds] / np.bincount(copies)[copies]
    weights = np.tile(np.array([COPY_WEIGHTS[copy] for copy in copies]) / np.sqrt(2 * shares), 2)
    signs = np.repeat([True, False], len(differences))
    return fit_logistic(np.vstack([differences, -differences]), signs, weights=weights)["weights"]


def _calibration(table: Table, odds: np.ndarray) -> Arrays:
    """Without listeners' labels, the classifier's own odds stand."""
    evidence, is_wrong = misstress_evidence(table, odds), table.words["is_wrong"]
    settings = {"slope": 1.0, "bias": np.mean(odds - evidence)}
    if min(np.sum(is_wrong == 1), np.sum(is_wrong == 0)) >= MIN_WRONG_WORDS:
        fitted = fit_logistic(evidence[is_wrong >= 0, None], is_wrong[is_wrong >= 0] == 1)
        settings = {"slope": max(0.01, fitted["weights"][0]), "bias": fitted["bias"]}
    accepted = odds[is_wrong != 1] if np.any(is_wrong != 1) else np.zeros(1)
    return {**settings, "wrong_odds": max(LEAST_ODDS_FOR_WRONG, np.quantile(accepted, 1 - FALSE_CORRECTIONS))}
