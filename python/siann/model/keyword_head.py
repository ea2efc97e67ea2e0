"""What turns an acoustic model into a keyword spotter: verifiers, and each method's settings."""

from dataclasses import dataclass

import numpy as np

from siann.files import Attachment
from siann.model.classifiers import GmmClassifier, Linear, Perceptron


@dataclass(frozen=True)
class RankCurves:
    """The rank-ratio score's two parameters, by phone and by the phone or pause on its right."""

    a: np.ndarray
    b: np.ndarray


@dataclass(frozen=True)
class Fillers:
    """Each filler state's weight for each pdf, and the penalty for entering a filler."""

    weights: np.ndarray
    penalty: float


@dataclass(frozen=True)
class CostTables:
    """By decoded and true phone; but a deletion is by the true phone before, and the one deleted."""

    substitution: np.ndarray
    insertion: np.ndarray
    deletion: np.ndarray


@dataclass(frozen=True)
class ToneHead:
    """The paper's GMMs tell the inventory's contours apart, and the `classifier` its tones."""

    contours: GmmClassifier
    classifier: Perceptron


@dataclass(frozen=True)
class DecisionTree:
    """A candidate must pass the `gate`. Then its rank-ratio score decides, and a fitting tone adds `width` to that."""

    gate: float
    width: float = 0.0
    least_contour: float = 0.0


@dataclass(frozen=True)
class KeywordMethod:
    """The raw score is the `calibration`'s, the `tree`'s, or else the first pass's. `threshold` is mapped to 0.5."""

    first_pass: str
    # Candidates that score less in the first pass are not verified.
    least_first_pass: float
    threshold: float = 0.0
    spread: float = 1.0
    calibration: Linear | None = None
    tree: DecisionTree | None = None
    # It corrects the calibration, where there was enough speech to fit one on.
    perceptron: Perceptron | None = None


@dataclass(frozen=True)
class Verifiers:
    rank: RankCurves
    # Each phone's mean log number of frames.
    log_durations: np.ndarray
    fillers: Fillers
    costs: dict[str, CostTables]
    tone: ToneHead | None = None


@dataclass(frozen=True)
class KeywordHead:
    default_method: str
    methods: dict[str, KeywordMethod]
    verifiers: Verifiers
    # The cost tables again, for people to read.
    tables: tuple[Attachment, ...] = ()
