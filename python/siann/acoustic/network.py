"""Applying the network with ONNX Runtime."""

from collections.abc import Sequence
from pathlib import Path
from typing import Self

import numpy as np
import onnxruntime

from siann.acoustic.model import Scores
from siann.acoustic.spectra import network_features
from siann.errors import SiannError
from siann.model.classifiers import log_softmax

BLOCK_FRAMES = 3000
# More than the network reaches to either side, and even, as it steps by two frames.
CONTEXT_FRAMES = 60


class NetworkScorer:
    scale = 0.5
    filler_cost = 1.15
    pause_weight = 1.0

    def __init__(self, onnx: bytes, path: Path) -> None:
        options = onnxruntime.SessionOptions()
        options.intra_op_num_threads = options.inter_op_num_threads = 1
        options.enable_mem_pattern = False
        try:
            self._session = onnxruntime.InferenceSession(onnx, options, providers=["CPUExecutionProvider"])
        except Exception as error:  # ONNX Runtime's errors share no base class.
            raise SiannError(f"{path}: cannot be loaded ({error}); restore the model folder") from None

    def features(self, samples: np.ndarray) -> np.ndarray:
        return network_features(samples)

    def for_speaker(self, features: Sequence[np.ndarray]) -> Self:
        return self

    def adapted(self, features: Sequence[np.ndarray], pdfs: Sequence[np.ndarray]) -> Self:
        return self

    def score(self, features: np.ndarray, needed: np.ndarray | None = None) -> Scores:
        even = np.concatenate([features, features[-1:]]) if len(features) % 2 else features
        blocks = []
        for first in range(0, len(features), BLOCK_FRAMES):
            start, last = max(0, first - CONTEXT_FRAMES), min(first + BLOCK_FRAMES, len(features))
            outputs = self._session.run(None, {"features": even[None, start : first + BLOCK_FRAMES + CONTEXT_FRAMES]})
            blocks.append([output[0, first - start : last - start] for output in outputs])
        states, prosody = map(np.concatenate, zip(*blocks, strict=True))
        return Scores(states, log_softmax(prosody))
