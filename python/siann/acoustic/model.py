"""An acoustic model: an HMM, and a GMM or a network that scores its states."""

import json
from collections.abc import Sequence
from dataclasses import asdict
from pathlib import Path
from typing import NamedTuple, Protocol, Self

import numpy as np

from siann.files import StrPath
from siann.kaldi.hmm import Hmm
from siann.model.folder import ModelFolder

# The English prosody classes. The last two are vowels whose prominence was moved by resynthesis.
UNSTRESSED, STRESSED, DEMOTED, PROMOTED = range(4)


class Scores(NamedTuple):
    """A row for each 10 ms frame. `prosody` holds a network's log-probabilities of tone or stress, or no columns."""

    loglikes: np.ndarray
    prosody: np.ndarray


class Scorer(Protocol):
    # Multiplying by this puts the log-likelihoods on the scale of the transition weights.
    scale: float
    # On that scale, speech loses less than this a frame to its best pdfs under its own text, and more under another.
    filler_cost: float
    # In a gap, a pause's loss counts this many times, so that it does not pass for a filler.
    pause_weight: float

    def features(self, samples: np.ndarray) -> np.ndarray: ...

    def for_speaker(self, features: Sequence[np.ndarray]) -> Self:
        """The scorer for these recordings of one speaker."""

    def adapted(self, features: Sequence[np.ndarray], pdfs: Sequence[np.ndarray]) -> Self:
        """The scorer for a second pass, or itself if it has nothing to learn from the first."""

    def score(self, features: np.ndarray, needed: np.ndarray | None = None) -> Scores:
        """Every pdf's log-likelihood, up to a constant for each frame. Those not `needed` may be estimates."""


class AcousticModel:
    def __init__(self, model: StrPath) -> None:
        self.folder = ModelFolder(model)
        self.language: str = self.folder.settings["language"]
        self.hmm = Hmm(**json.loads(self.folder.files["hmm.json"]))
        self.scorer: Scorer
        if "network.onnx" in self.folder.files:
            from siann.acoustic.network import NetworkScorer

            self.scorer = NetworkScorer(self.folder.files["network.onnx"], Path(self.folder.path, "network.onnx"))
        else:
            from siann.acoustic.gmm import GmmScorer

            self.scorer = GmmScorer(self.folder.settings["features"], self.folder.arrays("gmm"))


def pack_hmm(hmm: Hmm) -> bytes:
    return json.dumps(asdict(hmm), separators=(",", ":")).encode()
