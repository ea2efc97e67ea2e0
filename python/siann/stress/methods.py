"""The methods: from measured syllables to the stress that was heard, and to a verdict."""

from typing import NamedTuple

import numpy as np

from siann.errors import SiannError
from siann.model.classifiers import perceptron_logits, sigmoid
from siann.model.folder import Arrays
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


def cues(method: str, model: Arrays, table: Table) -> tuple[np.ndarray, np.ndarray]:
    """For each syllable, the scores that the method weighs; and which words fell back to the likelihood difference."""
    never = np.zeros(len(table.words), bool)
    if method in RULES:
        return table.syllables["thesis"][:, [NAMES.index(RULES[method])]], never
    if method != "default":
        scores, fell_back = two_stage_scores(method, model["two_stage"], table)
        return scores[:, None], fell_back
    prominence = np.mean(
        [perceptron_logits(own, table.syllables["prominence"], 2)[:, 1] for own in model["perceptrons"].values()],
        axis=0,
    )
    return np.column_stack([prominence, table.syllables["network"], table.places == 0]), never


def judge(method: str, model: Arrays, table: Table) -> Judgement:
    """A softmax over each word's syllables. The lexicon is consulted only afterwards, for the odds."""
    scores, fell_back = cues(method, model, table)
    scores = scores.astype(float) @ model["methods"][method]["weights"]
    heard = table.best(scores)
    is_accepted = (table.words["accepted"][table.owners] >> table.places) & 1 == 1
    on, off = (table.log_total(np.where(side, scores, -np.inf)) for side in (is_accepted, ~is_accepted))
    return Judgement(
        heard, np.exp(scores[table.starts + heard] - table.log_total(scores)), np.clip(off - on, -30, 30), fell_back
    )


def misstress_evidence(table: Table, odds: np.ndarray) -> np.ndarray:
    """Listeners more often find the stress wrong in a word that is poorly pronounced as well."""
    return odds - POOR_MATCH_WEIGHT * table.words["match"][:, 0]


def misstress(settings: Arrays, table: Table, odds: np.ndarray) -> np.ndarray:
    return sigmoid(settings["slope"] * misstress_evidence(table, odds) + settings["bias"])


def matches_text(model: Arrays, table: Table) -> np.ndarray:
    return (table.words["match"] >= model["least_match"]).all(axis=1)


def verdicts(method: str, model: Arrays, table: Table, odds: np.ndarray) -> np.ndarray:
    confident = np.select(
        [odds >= model["methods"][method]["wrong_odds"], sigmoid(-odds) >= LEAST_FOR_CORRECT], [WRONG, CORRECT], UNSURE
    )
    return np.where(matches_text(model, table), confident, UNSURE)
