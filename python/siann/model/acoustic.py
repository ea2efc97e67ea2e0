"""The kinds of acoustic model, each of which scores an HMM's pdfs."""

from dataclasses import dataclass
from typing import ClassVar

import numpy as np

from siann.files import Attachment
from siann.model.nnet3 import Nnet3
from siann.model.scoring import Cmvn, Scoring


@dataclass(frozen=True, kw_only=True)
class Network(Scoring):
    """Our own. It steps by `stride` frames. `weights` are those that `onnx` was rounded from, to train on from."""

    kind: ClassVar[str] = "network"
    stride: int
    onnx: Attachment
    weights: Attachment | None = None


@dataclass(frozen=True)
class Gaussians:
    """A Gaussian's row of `weights` dotted with (x, x², 1) gives its log-likelihood; pdf p has `offsets[p:p + 2]`."""

    weights: np.ndarray
    offsets: np.ndarray


@dataclass(frozen=True, kw_only=True)
class FeaturePipeline(Cmvn):
    """CMVN, then splicing and `transform` or else deltas. The names and defaults are those of Kaldi's programs."""

    delta_order: int = 2
    delta_window: int = 2
    left_context: int = 4
    right_context: int = 4
    transform: np.ndarray | None = None

    @property
    def context(self) -> tuple[int, int]:
        reach = self.delta_order * self.delta_window
        return (reach, reach) if self.transform is None else (self.left_context, self.right_context)


@dataclass(frozen=True, kw_only=True)
class Gmm(Scoring):
    """Kaldi's. A speaker-adapted model has `plain` for its first pass, and `adapted` for its second."""

    kind: ClassVar[str] = "gmm"
    pipeline: FeaturePipeline
    plain: Gaussians
    adapted: Gaussians | None = None


Acoustic = Network | Gmm | Nnet3


def new_gmm(pipeline: FeaturePipeline, plain: Gaussians, adapted: Gaussians | None) -> Gmm:
    return Gmm(
        scale=0.1,
        # The best of more pdfs lies further above the rest.
        filler_cost=0.1 * float(np.log(len(plain.offsets))),
        # Its silence has broad Gaussians, which fit unclear speech nearly as well as the right phone does.
        pause_weight=4.0,
        context=pipeline.context,
        pipeline=pipeline,
        plain=plain,
        adapted=adapted,
    )
