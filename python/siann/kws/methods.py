"""How a candidate's evidence becomes one score. In every method, 0.5 is the threshold fitted on development speech."""

from collections.abc import Collection

import numpy as np

from siann.errors import SiannError
from siann.model.classifiers import Features, named_columns, sigmoid
from siann.model.keyword_head import KeywordMethod

WITHOUT_TONE = "default-no-tone"
PAPER_PASSES = ("hmm", "cm", "pm", "ld")
PAPER_METHODS = tuple(first + verifiers for first in PAPER_PASSES for verifiers in ("", "+rank", "+rank+tone"))
METHODS = ("default", WITHOUT_TONE, *PAPER_METHODS, *(f"{first}+paper" for first in PAPER_PASSES))
# Those of a model that has no tone verifier.
TONELESS_METHODS = tuple(name for name in METHODS if not name.endswith(("tone", "+paper")))
OTHER_NAMES = {"default-tone": WITHOUT_TONE}
THRESHOLD = 0.5
# The calibration never saw what the first pass gives up on, and could score such a near miss high by accident.
SHORTFALL_WEIGHT = 0.05
# In log odds. Another accent's form of a keyword is less likely than the written one, and may be another word.
ACCENT_COST = 1.5
TONE_FEATURES = ("tone", "tone by length", "worst_tone")
# In log odds. The perceptron cannot be trusted far from what it was fitted on, as with a very long keyword.
MOST_CORRECTION = 3.0


def check_method(method: str, fitted: Collection[str]) -> str:
    if (name := OTHER_NAMES.get(method, method)) not in fitted:
        raise SiannError(f"this model has no method '{method}'; choose from {', '.join(fitted)}")
    return name


def calibration_features(evidence: np.ndarray) -> Features:
    """What the default method weighs. Means count for more in a longer keyword, as they rest on more evidence."""
    length = np.sqrt(evidence["phones"])

    def measures(*names: str) -> dict[str, np.ndarray]:
        return {name: evidence[name] / 100 if name.endswith("rank") else evidence[name] for name in names}

    means = measures("loop_ratio", "phone_mean", "rank", "duration", "tone")
    return named_columns(
        {
            **means,
            **{f"{name} by length": length * mean for name, mean in means.items()},
            **measures("worst_phone", "worst_syllable", "worst_rank", "pause", "cut_start", "cut_end"),
            "fast": np.minimum(evidence["tempo"], 0),
            "slow": np.maximum(evidence["tempo"], 0),
            "length": length,
            "shortness": 1 / length,
            **measures("worst_tone", "first_phone", "last_phone", "first_pass"),
            # The whole match's loss to the free phone loop. Its spread grows as its root does.
            "loss by phone": np.sqrt(np.maximum(0, -evidence["phone_mean"] * evidence["phones"])),
            "loss by frame": np.sqrt(np.maximum(0, -evidence["loop_ratio"] * (evidence["end"] - evidence["start"]))),
        }
    )


def raw_scores(method: KeywordMethod, evidence: np.ndarray) -> np.ndarray:
    if method.calibration:
        logits = method.calibration.logits(features := calibration_features(evidence))
        if method.perceptron:
            logits += (method.perceptron.log_odds(features) - logits).clip(-MOST_CORRECTION, MOST_CORRECTION)
        return logits + SHORTFALL_WEIGHT * evidence["first_pass"].clip(max=0) - ACCENT_COST * evidence["is_accent"]
    if not (tree := method.tree):
        return evidence["first_pass"].astype(float)
    # At any threshold, this is the paper's decision tree.
    verified = evidence["rank"] + tree.width * (evidence["contour"] > tree.least_contour)
    return np.where(evidence["first_pass"] >= tree.gate, verified, -np.inf).astype(float)


def method_scores(method: KeywordMethod, evidence: np.ndarray) -> np.ndarray:
    return sigmoid((raw_scores(method, evidence) - method.threshold) / method.spread)
