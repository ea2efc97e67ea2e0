"""A model folder's acoustic model, ready to apply: a front end, a scorer and an HMM."""

from pathlib import Path

import numpy as np

from siann.acoustic.front_ends import compute_features, require_programs
from siann.acoustic.pauses import frames_to_hear
from siann.acoustic.phones import ModelPhones
from siann.acoustic.scorer import Scorer, Scores
from siann.files import StrPath
from siann.model.acoustic import Acoustic, Gmm, Network, Nnet3
from siann.model.folder import ModelFolder

# On the scale of the transition weights.
PAUSE_LEAD = 20.0


class AcousticModel:
    def __init__(self, model: StrPath) -> None:
        self.folder = folder = ModelFolder(model)
        self.scoring, self.hmm, self.inventory = folder.acoustic, folder.hmm, folder.inventory
        self.phones = ModelPhones(self.hmm, self.inventory)
        require_programs(folder.front_end)
        self.scorer = new_scorer(folder.acoustic, folder.path)

    def features(self, samples: np.ndarray) -> np.ndarray:
        return compute_features(self.folder.front_end, samples)

    def frames_to_hear(self, samples: np.ndarray, features: np.ndarray) -> np.ndarray | None:
        """None for all. A model that pools its input is spared a recording's long pauses."""
        kept = frames_to_hear(samples, len(features)) if self.scorer.pools_speakers else None
        return None if kept is None or kept.all() else kept

    def score(self, features: np.ndarray, kept: np.ndarray | None) -> Scores:
        """Of one recording by itself. The frames that are not `kept` are certainly a pause."""
        if kept is None:
            return self.scorer.score(features)
        heard = self.scorer.score(features[kept]).loglikes[: kept.sum()]
        loglikes = np.full((len(features), heard.shape[1]), -PAUSE_LEAD / self.scoring.scale, np.float32)
        loglikes[:, self.phones.pause_pdfs] = 0
        loglikes[kept] = heard
        return Scores(loglikes)

    def hear(self, samples: np.ndarray) -> Scores:
        return self.score(features := self.features(samples), self.frames_to_hear(samples, features))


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
