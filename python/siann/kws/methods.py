"""How a candidate's evidence becomes one score. In every method, 0.5 is the threshold fitted on development speech."""

import numpy as np

from siann.errors import SiannError
from siann.model.classifiers import logistic_logits, sigmoid
from siann.model.folder import Arrays

PAPER_PASSES = ("hmm", "cm", "pm", "ld")
PAPER_METHODS = tuple(first + verifiers for first in PAPER_PASSES for verifiers in ("", "+rank", "+rank+tone"))
METHODS = ("default", "default-tone", *PAPER_METHODS, *(f"{first}+paper" for first in PAPER_PASSES))
THRESHOLD = 0.5
# The calibration never saw what the first pass gives up on, and could score such a near miss high by accident.
SHORTFALL_WEIGHT = 0.05
# The paper's decision tree: accept from 70, reject under 50, and between them ask for a tone log-likelihood over -8.
PAPER_TREE = {"threshold": 70.0, "width": 20.0, "least_contour": -8.0}


def first_pass_of(method: str) -> str:
    return method.partition("+")[0].removesuffix("-tone")


def check_method(method: str, fitted: Arrays) -> None:
    if method not in fitted:
        raise SiannError(f"this model has no method '{method}'; choose from {', '.join(fitted)}")


def calibration_inputs(evidence: np.ndarray, *, with_tone: bool) -> np.ndarray:
    """What the default method weighs. Means count for more in a longer keyword, as they rest on more evidence."""
    length = np.sqrt(evidence["phones"])
    means = [evidence["loop_ratio"], evidence["phone_mean"], evidence["rank"] / 100, evidence["duration"]]
    others = [evidence["worst_phone"], evidence["worst_syllable"], evidence["worst_rank"] / 100, evidence["pause"]]
    others += [evidence["cut_start"], evidence["cut_end"]]
    others += [np.minimum(evidence["tempo"], 0), np.maximum(evidence["tempo"], 0), length, 1 / length]
    if with_tone:
        means.append(evidence["tone"])
        others.append(evidence["worst_tone"])
    return np.column_stack([*means, *(length * mean for mean in means), *others])


def raw_scores(method: str, settings: Arrays, evidence: np.ndarray) -> np.ndarray:
    """A first pass alone gives its own score. With verifiers, a candidate must pass its gate; then the rank-ratio
    score decides, and a fitting tone adds `width` to it, which at any threshold is the paper's decision tree.
    """
    if "calibration" in settings:
        inputs = calibration_inputs(evidence, with_tone=settings["with_tone"])
        return logistic_logits(settings["calibration"], inputs) + SHORTFALL_WEIGHT * evidence["first_pass"].clip(max=0)
    if method in PAPER_PASSES:
        return evidence["first_pass"].astype(float)
    verified = evidence["rank"] + settings["width"] * (evidence["contour"] > settings["least_contour"])
    return np.where(evidence["first_pass"] >= settings["gate"], verified, -np.inf).astype(float)


def method_scores(method: str, settings: Arrays, evidence: np.ndarray) -> np.ndarray:
    return sigmoid((raw_scores(method, settings, evidence) - settings["threshold"]) / settings["spread"])
