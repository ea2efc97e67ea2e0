"""One language of the trained network: its weights, and an 8-bit ONNX file, which runs twice as fast as 32 bits."""

import copy
import logging
import tempfile
import warnings
from pathlib import Path
from typing import Any

import numpy as np
import onnx
import torch
from onnxruntime import quantization
from torch import Tensor, nn

from siann.files import replacing
from siann.training.network.augment import ClipMaker
from siann.training.network.examples import FRONT_END, Examples
from siann.training.network.layers import CONTEXT, STRIDE, Heads, Network

# As multiples of the mean prior. Unlimited, a phone with hardly any examples would win everywhere, and silence nowhere.
PRIOR_LIMITS = (0.25, 4.0)
CALIBRATION_CLIPS = 40


class _OneLanguage(nn.Module):
    def __init__(self, encoder: nn.Module, heads: nn.Module) -> None:
        super().__init__()
        self.encoder, self.heads = encoder, heads

    def forward(self, features: Tensor) -> tuple[Tensor, Tensor]:
        return self.heads(self.encoder(features.transpose(1, 2)))


class _Clips(quantization.CalibrationDataReader):
    def __init__(self, examples: Examples) -> None:
        maker, random = ClipMaker(examples), np.random.default_rng(0)
        self._inputs = ({"features": maker.clip(random).features[None]} for _ in range(CALIBRATION_CLIPS))

    def get_next(self) -> dict[str, np.ndarray] | None:
        return next(self._inputs, None)


def export(network: Network, examples: Examples, state_counts: Tensor, path: Path) -> None:
    """The state outputs become log-likelihoods, up to a constant for each frame, by dividing by their priors."""
    _save_weights(network, examples.info.language, path.with_suffix(".npz"))
    heads, outputs = copy.deepcopy(network.heads[examples.info.language]), examples.info.outputs
    assert isinstance(heads, Heads) and heads.states.bias is not None
    rows = [frame * len(outputs) + output for frame in range(2) for output in outputs]
    priors = (state_counts / state_counts.mean()).clamp(*PRIOR_LIMITS)
    heads.states.weight.data = heads.states.weight.data[rows]
    heads.states.bias.data = (heads.states.bias.data - priors.log().float().repeat(2))[rows]
    names = ["features", "states", "prosody"]
    logging.disable(logging.WARNING)
    with tempfile.TemporaryDirectory() as folder, replacing(path) as scratch, warnings.catch_warnings(action="ignore"):
        torch.onnx.export(
            _OneLanguage(network.encoder, heads).eval(),
            (torch.zeros(1, 64, FRONT_END.dimension),),
            f"{folder}/float.onnx",
            input_names=names[:1],
            output_names=names[1:],
            dynamic_axes={name: {1: "frames"} for name in names},
            dynamo=False,
        )
        # Fixed ranges make a frame's output independent of the frames beyond its reach. Seven-bit weights cannot
        # overflow on processors without VNNI.
        quantization.quantize_static(
            f"{folder}/float.onnx",
            scratch,
            _Clips(examples),
            quant_format=quantization.QuantFormat.QOperator,
            op_types_to_quantize=["Conv", "Relu", "Add"],
            activation_type=quantization.QuantType.QUInt8,
            per_channel=True,
            reduce_range=True,
        )
        model = onnx.load(scratch)
        onnx.helper.set_model_props(model, {"context": str(CONTEXT), "stride": str(STRIDE)})
        onnx.save(model, scratch)


def _save_weights(network: Network, language: str, path: Path) -> None:
    """Those of the encoder and of one language's heads, as `Network` names them."""
    wanted = ("encoder.", f"heads.{language}.")
    weights = {name: value.numpy() for name, value in network.state_dict().items() if name.startswith(wanted)}
    # A batch norm's statistics may lie outside half precision's range, and are small.
    halved: dict[str, Any] = {
        name: value.astype(np.float16) if value.ndim > 1 else value for name, value in weights.items()
    }
    with replacing(path) as scratch:
        np.savez(scratch, **halved)
