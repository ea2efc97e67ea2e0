"""Applying the network with ONNX Runtime."""

from pathlib import Path

import numpy as np
import onnxruntime

from siann.acoustic.scorer import Scorer, Scores
from siann.errors import SiannError
from siann.model.acoustic import Network
from siann.model.classifiers import log_softmax

BLOCK_STEPS = 1500


class NetworkScorer(Scorer):
    def __init__(self, network: Network, folder: Path) -> None:
        self._network = network
        options = onnxruntime.SessionOptions()
        options.intra_op_num_threads = options.inter_op_num_threads = 1
        options.enable_mem_pattern = False
        try:
            self._session = onnxruntime.InferenceSession(network.onnx.content, options, ["CPUExecutionProvider"])
        except Exception as error:  # ONNX Runtime's errors share no base class.
            path = folder / network.onnx.name
            raise SiannError(f"{path}: cannot be loaded ({error}); restore the model folder") from None

    def score(self, features: np.ndarray, needed: np.ndarray | None = None) -> Scores:
        (before, after), stride = self._network.context, self._network.stride
        spare, size = -len(features) % stride, BLOCK_STEPS * stride
        padded = np.concatenate([features, *[features[-1:]] * spare]) if spare else features
        blocks = []
        for first in range(0, len(features), size):
            start, last = max(0, first - before), min(first + size, len(features))
            outputs = self._session.run(None, {"features": padded[None, start : first + size + after]})
            blocks.append([output[0, first - start : last - start] for output in outputs])
        loglikes, prosody = map(np.concatenate, zip(*blocks, strict=True))
        return Scores(loglikes, log_softmax(prosody) if self._network.prosody_classes else None)
