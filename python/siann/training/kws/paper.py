"""Choosing the settings of the paper's methods, each by its equal error rate."""

import itertools
from collections.abc import Sequence
from dataclasses import replace
from typing import Any

import numpy as np

from siann.kaldi.data import Utterance
from siann.kws.engine import Engine
from siann.kws.hearing import Hearing
from siann.kws.methods import PAPER_PASSES, raw_scores
from siann.kws.paths import best_of_each
from siann.model.keyword_head import DecisionTree, KeywordMethod, Verifiers
from siann.text.keyword_lists.keywords import Keyword
from siann.training.kws import costs, fillers
from siann.training.kws.curve import Curve, trial_scores
from siann.training.kws.development import Development, joined

# The rank-ratio score runs from 0 to 100.
RANK_SPREAD = 10.0
# In the training voices every setting may do alike, so each utterance is heard in another voice and room too.
COPIES = 2


def with_papers_tree(method: KeywordMethod) -> KeywordMethod:
    """Accept from 70, reject under 50, and between them ask for a tone log-likelihood over -8."""
    return replace(method, threshold=70.0, tree=DecisionTree(method.least_first_pass, width=20.0, least_contour=-8.0))


def tune_first_passes(
    speech: Development, keywords: Sequence[Keyword], verifiers: Verifiers, decoded_pairs: Sequence[tuple[int, int]]
) -> tuple[Verifiers, dict[str, Any]]:
    """With the best filler penalty and `cm` table; and, for the report, what was tried."""
    tried: dict[tuple[str, float], Verifiers] = {}
    for penalty in fillers.PENALTIES:
        tried["hmm", penalty] = replace(verifiers, fillers=replace(verifiers.fillers, penalty=penalty))
    for constant in costs.CM_CONSTANTS:
        table = costs.confusion_costs(decoded_pairs, speech.states.pause, constant)
        tried["cm", constant] = replace(verifiers, costs={**verifiers.costs, "cm": table})
    engines = {key: Engine(keywords, speech.states, choice) for key, choice in tried.items()}

    def first_passes(_: Utterance, hearing: Hearing) -> list[np.ndarray]:
        return [engine.best_scores(hearing, name) for (name, _), engine in engines.items()]

    swept, truth = (
        np.array(speech.each("tuning the first passes", first_passes, COPIES)[0]),
        speech.truth(keywords, COPIES),
    )
    rates: dict[str, dict[float, float]] = {"hmm": {}, "cm": {}}
    for (name, value), scores in zip(engines, swept.transpose(1, 2, 0), strict=True):
        rates[name][value] = Curve(scores, truth).equal_error_rate()
    penalty, constant = (min(by_value, key=by_value.__getitem__) for by_value in rates.values())
    notes = {
        "filler_penalty": {"tried": rates["hmm"], "chosen": penalty},
        "cm_constant": {"tried": rates["cm"], "chosen": constant},
    }
    return replace(tried["hmm", penalty], costs=tried["cm", constant].costs), notes


def fit_paper_methods(
    speech: Development, keywords: Sequence[Keyword], verifiers: Verifiers
) -> dict[str, KeywordMethod]:
    engine, truth = Engine(keywords, speech.states, verifiers), speech.truth(keywords, COPIES)
    methods: dict[str, KeywordMethod] = {}

    def verified(_: Utterance, hearing: Hearing) -> list[np.ndarray]:
        return [engine.verify(hearing, best_of_each(engine.candidates(hearing, name))) for name in PAPER_PASSES]

    for name, evidence in zip(
        PAPER_PASSES, zip(*speech.each("verifying", verified, COPIES)[0], strict=True), strict=True
    ):
        methods |= _fit_decision_trees(name, *joined(evidence), truth, with_tone=bool(verifiers.tone))
    return methods


def _fit_decision_trees(
    name: str, evidence: np.ndarray, utterances: np.ndarray, truth: np.ndarray, *, with_tone: bool
) -> dict[str, KeywordMethod]:
    """One first pass's methods."""
    true = evidence[truth[evidence["keyword"], utterances]]
    spread = float(evidence["first_pass"].std() / 4 + 1e-6)

    def best_of(choices: Sequence[KeywordMethod]) -> KeywordMethod:
        by_trial = (
            trial_scores(evidence["keyword"], utterances, raw_scores(m, evidence), truth.shape) for m in choices
        )
        curves = [Curve(scores, truth) for scores in by_trial]
        best = int(np.argmin([curve.equal_error_rate() for curve in curves]))
        return replace(choices[best], threshold=curves[best].equal_error_threshold())

    alone = best_of([KeywordMethod(name, -np.inf, spread=spread)])
    gates = np.percentile(true["first_pass"], [0, 0.5, 1, 2, 4, 8, 16], method="lower").tolist()
    ranked = best_of([KeywordMethod(name, gate, spread=RANK_SPREAD, tree=DecisionTree(gate)) for gate in gates])
    methods = {name: replace(alone, least_first_pass=alone.threshold - 3 * spread), f"{name}+rank": ranked}
    if with_tone:
        contours = np.percentile(true["contour"], [1, 3, 10, 30, 50]).tolist()
        grid = itertools.product([ranked.least_first_pass], (2.0, 5.0, 10.0, 20.0, 40.0), contours)
        methods[f"{name}+rank+tone"] = best_of([replace(ranked, tree=DecisionTree(*tree)) for tree in grid])
        methods[f"{name}+paper"] = with_papers_tree(ranked)
    return methods
