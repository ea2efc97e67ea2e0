"""Training the default method, and calibrating every method on the development speakers."""

from pathlib import Path

import numpy as np

from siann.files import read_json
from siann.model.classifiers import Features, Linear, Perceptron, named_columns
from siann.model.feature_names import PROMINENCE
from siann.model.folder import ModelFolder
from siann.model.stress_head import StressHead, StressMethod
from siann.parallel import parallel_map
from siann.stress.methods import METHODS, check_method, cues, misstress_evidence, weigh
from siann.stress.table import Table, load_table
from siann.training.classifiers import fit_logistic, fit_perceptron
from siann.training.stress.corpus_tables import MOVED, ORIGINAL, SPECTRUM, VARIED

PERCEPTRONS = 4
COPY_WEIGHTS = {ORIGINAL: 1.0, VARIED: 0.5, MOVED: 0.1}
# A learner wrongly corrected is worse than an error missed: this share of well-stressed words may be called wrong.
FALSE_CORRECTIONS = 0.01
LEAST_ODDS_FOR_WRONG = np.log(4)
# The share of rightly transcribed words that each test of the match may turn away.
UNMATCHED_SHARES = {"word_fit": 0.02, "nearby_fit": 0.02, "voicing": 0.005}
LEAST_VOICING_RANGE = (0.05, 0.3)
MIN_WRONG_WORDS, MIN_JUDGED_WORDS = 5, 100


def fit_stress_model(acoustic: Path, measured: Path, grid: Path, target: Path, *, method: str, jobs: int) -> None:
    train, dev = (load_table(measured / f"{split}.npz") for split in ("train", "dev"))
    train, original = train.labelled(), dev.where(dev.words["copy"] == ORIGINAL)

    def fit_one(seed: int) -> Perceptron:
        features = Features(PROMINENCE, train.syllables["prominence"])
        labels, weights = train.is_stressed.astype(int), _speaker_weights(train)
        return fit_perceptron(features, labels, hidden=(64,), alpha=0.3, passes=20, seed=seed, weights=weights)

    least = {
        name: min(_quantiles(original.words["match"][name], original.words["is_wrong"], share))
        for name, share in UNMATCHED_SHARES.items()
    }
    head = StressHead(
        default_method=check_method(method),
        methods={},
        mean_frames=read_json(measured / "measured.json")["mean_frames"],
        spectrum=SPECTRUM,
        perceptrons=tuple(parallel_map(fit_one, range(PERCEPTRONS), jobs, "training")),
        two_stage=ModelFolder(grid).two_stage,
        least_match={**least, "voicing": float(np.clip(least["voicing"], *LEAST_VOICING_RANGE))},
    )
    for name in METHODS:
        known = (dev if name == "default" else original).labelled()
        weights = _softmax_weights(cues(name, head, known)[0], known)
        if name != "default":
            # A single score keeps its direction, as the thesis's rules always take the largest.
            weights = Linear({"score": max(weights.weights["score"], 0.01)})
        head.methods[name] = _calibrated(weights, original, weigh(*cues(name, head, original), weights, original).odds)
    ModelFolder(acoustic).copy(target, stress=head)


def _speaker_weights(table: Table) -> np.ndarray:
    """For each syllable. A few who read long texts must not drown out many who read short ones."""
    speakers = table.words["speaker"][table.owners]
    weights = 1 / np.bincount(speakers)[speakers]
    return weights / weights.mean()


def _quantiles(values: np.ndarray, is_wrong: np.ndarray, share: float) -> list[float]:
    """Of all words and, if there are enough, of those that listeners judged.

    Those are often learners', and a limit must hold for them however much native speech is added.
    """
    judged = values[is_wrong >= 0]
    return [
        float(np.quantile(part, share)) for part in (values, judged) if part is values or len(part) >= MIN_JUDGED_WORDS
    ]


def _softmax_weights(features: Features, table: Table) -> Linear:
    """Fitted on each unstressed syllable against its word's stressed one. Rare stress positions count for more."""
    words, rows, scores = table.words[table.owners], ~table.is_stressed, features.values
    differences = (scores[table.starts[table.owners] + words["stressed"]] - scores)[rows]
    kinds = np.unique(
        np.column_stack([np.minimum(words["stressed"], 1), words["copy"]])[rows], axis=0, return_inverse=True
    )[1]
    copies = words["copy"][rows]
    shares = np.bincount(kinds)[kinds] / np.bincount(copies)[copies]
    weights = np.array([COPY_WEIGHTS[copy] for copy in copies]) * _speaker_weights(table)[rows] / np.sqrt(2 * shares)
    signs = np.repeat([True, False], len(differences))
    both_ways = Features(features.names, np.vstack([differences, -differences]))
    return Linear(fit_logistic(both_ways, signs, weights=np.tile(weights, 2)).weights)


def _calibrated(weights: Linear, table: Table, odds: np.ndarray) -> StressMethod:
    """Without listeners' labels, the classifier's odds stand."""
    evidence, is_wrong = misstress_evidence(table, odds), table.words["is_wrong"]
    misstress = Linear({"evidence": 1.0}, float(np.mean(odds - evidence)))
    if min(np.sum(is_wrong == 1), np.sum(is_wrong == 0)) >= MIN_WRONG_WORDS:
        fitted = fit_logistic(named_columns({"evidence": evidence[is_wrong >= 0]}), is_wrong[is_wrong >= 0] == 1)
        misstress = Linear({"evidence": max(0.01, fitted.weights["evidence"])}, fitted.bias)
    accepted = is_wrong != 1
    limits = _quantiles(odds[accepted], is_wrong[accepted], 1 - FALSE_CORRECTIONS) if accepted.any() else []
    return StressMethod(weights, misstress, max([LEAST_ODDS_FOR_WRONG, *limits]))
