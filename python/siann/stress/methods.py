"""The methods: from measured syllables to the stress that was heard, and to a verdict."""

from typing import NamedTuple

import numpy as np

from siann.errors import SiannError
from siann.model.classifiers import Features, Linear, named_columns, sigmoid
from siann.model.feature_names import PROMINENCE
from siann.model.stress_head import StressHead
from siann.stress.table import Table
from siann.stress.thesis.features import NAMES, STATISTICS
from siann.stress.thesis.two_stage import CLASSIFIERS, LIKELIHOOD_RULES, NEAREST, two_stage_scores

RULES = {
    f"{name}-{track}": name + track[0].upper() for track in ("pitch", "volume") for name in STATISTICS if name != "var"
}
METHODS = ("default", *CLASSIFIERS, *LIKELIHOOD_RULES, *NEAREST, *RULES)
CORRECT, UNSURE, WRONG = "correct", "unsure", "wrong"
# A word is correct only if the stress is at least this likely to lie where the lexicon has it.
LEAST_FOR_CORRECT = 0.7
POOR_MATCH_WEIGHT = 1.5


class Judgement(NamedTuple):
    """For each word. `odds` are the log odds that the stress lies off the accepted syllables."""

    heard: np.ndarray
    confidence: np.ndarray
    odds: np.ndarray
    fell_back: np.ndarray


def check_method(method: str) -> str:
    if method not in METHODS:
        raise SiannError(f"there is no method '{method}'; choose from {', '.join(METHODS)}")
    return method


def cues(method: str, head: StressHead, table: Table) -> tuple[Features, np.ndarray]:
    """For each syllable, the scores that the method weighs; and which words fell back to the likelihood difference."""
    fell_back = np.zeros(len(table.words), bool)
    if method in RULES:
        columns = {"score": table.syllables["thesis"][:, NAMES.index(RULES[method])]}
    elif method != "default":
        scores, fell_back = two_stage_scores(method, head.two_stage, table)
        columns = {"score": scores}
    else:
        features, odds = Features(PROMINENCE, table.syllables["prominence"]), table.syllables["network"]
        prominence = np.mean([perceptron.logits(features, 2)[:, 1] for perceptron in head.perceptrons], axis=0)
        columns = {"prominence": prominence, **{name: odds[name] for name in odds.dtype.names or ()}}
        columns["is_first"] = table.places == 0
    return named_columns(columns), fell_back


def judge(method: str, head: StressHead, table: Table) -> Judgement:
    return weigh(*cues(method, head, table), head.methods[method].cues, table)


def weigh(features: Features, fell_back: np.ndarray, weights: Linear, table: Table) -> Judgement:
    """A softmax over each word's syllables. The lexicon is consulted only afterwards, for the odds."""
    scores = weights.logits(features)
    heard = table.best(scores)
    is_accepted = (table.words["accepted"][table.owners] >> table.places) & 1 == 1
    on, off = (table.log_total(np.where(side, scores, -np.inf)) for side in (is_accepted, ~is_accepted))
    return Judgement(
        heard, np.exp(scores[table.starts + heard] - table.log_total(scores)), np.clip(off - on, -30, 30), fell_back
    )


def misstress_evidence(table: Table, odds: np.ndarray) -> np.ndarray:
    """Listeners more often find the stress wrong in a word that is poorly pronounced as well."""
    return odds - POOR_MATCH_WEIGHT * table.words["match"]["word_fit"]


def misstress(method: str, head: StressHead, table: Table, odds: np.ndarray) -> np.ndarray:
    return sigmoid(head.methods[method].misstress.logits(named_columns({"evidence": misstress_evidence(table, odds)})))


def matches_text(head: StressHead, table: Table) -> np.ndarray:
    return np.all(
        [table.words["match"][name].astype(float) >= least for name, least in head.least_match.items()], axis=0
    )


def verdicts(method: str, head: StressHead, table: Table, odds: np.ndarray) -> np.ndarray:
    is_wrong, is_correct = odds >= head.methods[method].wrong_odds, sigmoid(-odds) >= LEAST_FOR_CORRECT
    confident = np.select([is_wrong, is_correct], [WRONG, CORRECT], UNSURE)
    return np.where(matches_text(head, table), confident, UNSURE)
