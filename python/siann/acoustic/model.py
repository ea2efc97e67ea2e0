"""A model folder's acoustic model, ready to apply: a front end, a scorer and an HMM."""

import numpy as np

from siann.acoustic.front_ends import compute_features
from siann.acoustic.phones import ModelPhones
from siann.acoustic.scorer import Scorer
from siann.files import StrPath
from siann.model.acoustic import Gmm, Network
from siann.model.folder import ModelFolder


class AcousticModel:
    def __init__(self, model: StrPath) -> None:
        self.folder = folder = ModelFolder(model)
        self.scoring, self.hmm, self.inventory = folder.acoustic, folder.hmm, folder.inventory
        self.phones = ModelPhones(self.hmm, self.inventory)
        self.scorer = _scorer(folder)

    def features(self, samples: np.ndarray) -> np.ndarray:
        return compute_features(self.folder.front_end, samples)


def _scorer(folder: ModelFolder) -> Scorer:
    """Imported late, so that no kind of model waits for another's libraries."""
    match folder.acoustic:
        case Network() as network:
            from siann.acoustic.network import NetworkScorer

            return NetworkScorer(network, folder.path)
        case Gmm() as gmm:
            from siann.acoustic.gmm import GmmScorer

            return GmmScorer(gmm)
