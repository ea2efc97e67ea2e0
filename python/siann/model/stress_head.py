"""What turns an acoustic model into a stress detector: classifiers, and each method's settings."""

from dataclasses import dataclass

from siann.model.classifiers import GmmClassifier, Linear, Neighbours, Perceptron, Svm
from siann.model.front_end import LogMel


@dataclass(frozen=True)
class TwoStage:
    """The thesis's: GMMs of unstressed and stressed `vowels`, then classifiers of words, by their syllable count."""

    vowels: GmmClassifier
    svms: dict[int, Svm]
    # By method.
    gmms: dict[str, dict[int, GmmClassifier]]
    neighbours: dict[int, Neighbours]


@dataclass(frozen=True)
class StressMethod:
    """`cues` weighs a syllable's scores. `misstress` maps a word's evidence to the log odds that a listener objects."""

    cues: Linear
    misstress: Linear
    # A word is wrong from these log odds that its stress lies off the lexicon's.
    wrong_odds: float


@dataclass(frozen=True)
class StressHead:
    default_method: str
    methods: dict[str, StressMethod]
    # Each phone's mean length.
    mean_frames: dict[str, float]
    # What the perceptrons' spectral features are measured on, whatever the acoustic model hears.
    spectrum: LogMel
    perceptrons: tuple[Perceptron, ...]
    two_stage: TwoStage
    # For each measure of how well a word matches its audio, the least at which it gets a verdict.
    least_match: dict[str, float]
