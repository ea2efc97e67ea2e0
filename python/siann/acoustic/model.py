"""A model folder's acoustic model, ready to apply: a front end, a scorer and an HMM."""

from pathlib import Path

import numpy as np

from siann.acoustic.front_ends import compute_features, require_programs
from siann.acoustic.phones import ModelPhones
from siann.acoustic.scorer import Scorer
from siann.files import StrPath
from siann.model.acoustic import Acoustic, Gmm, Network, Nnet3
from siann.model.folder import ModelFolder


class AcousticModel:
    def __init__(self, model: StrPath) -> None:
        self.folder = folder = ModelFolder(model)
        self.scoring, self.hmm, self.inventory = folder.acoustic, folder.hmm, folder.inventory
        self.phones = ModelPhones(self.hmm, self.inventory)
        require_programs(folder.front_end)
        self.scorer = new_scorer(folder.acoustic, folder.path)

    def features(self, samples: np.ndarray) -> np.ndarray:
        return compute_features(self.folder.front_end, samples)


def new_scorer(acoustic: Acoustic, folder: Path) -> Scorer:
    """Imported late, so that no kind of model waits for another's libraries."""
    match acoustic:
        case Network() as network:
            from siann.acoustic.network import NetworkScorer

            return NetworkScorer(network, folder)
        case Gmm() as gmm:
            from siann.acoustic.gmm import GmmScorer

            return GmmScorer(gmm)
        case Nnet3() as nnet:
            from siann.acoustic.nnet3 import Nnet3Scorer

            return Nnet3Scorer(nnet)
