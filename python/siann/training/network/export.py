"""One language of the trained network: its weights, and an 8-bit ONNX file, which runs twice as fast as 32 bits."""

import copy
import logging
import tempfile
import warnings
from pathlib import Path
from typing import Any

import numpy as np
import onnx
import onnxruntime
import torch
from onnxruntime import quantization
from torch import Tensor, nn

from siann.files import replacing
from siann.training.network.augment import ClipMaker
from siann.training.network.examples import FRONT_END, Examples
from siann.training.network.layers import STRIDE, Heads, Network, context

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
    *layers, norm = network.encoder
    names = ["features", "states", "prosody"]
    logging.disable(logging.WARNING)
    with tempfile.TemporaryDirectory() as folder, replacing(path) as scratch, warnings.catch_warnings(action="ignore"):
        torch.onnx.export(
            _OneLanguage(nn.Sequential(*layers, _as_convolution(norm)), heads).eval(),
            (torch.zeros(1, 64, FRONT_END.dimension),),
            f"{folder}/float.onnx",
            input_names=names[:1],
            output_names=names[1:],
            dynamic_axes={name: {1: "frames"} for name in names},
            dynamo=False,
        )
        # This works out the constants, such as each padding's.
        options = onnxruntime.SessionOptions()
        options.graph_optimization_level = onnxruntime.GraphOptimizationLevel.ORT_ENABLE_BASIC
        options.optimized_model_filepath = f"{folder}/folded.onnx"
        onnxruntime.InferenceSession(f"{folder}/float.onnx", options, ["CPUExecutionProvider"])
        onnx.save(_with_paddings_folded(onnx.load(f"{folder}/folded.onnx")), f"{folder}/folded.onnx")
        # Fixed ranges make a frame's output independent of the frames beyond its reach. Seven-bit weights cannot
        # overflow on processors without VNNI.
        quantization.quantize_static(
            f"{folder}/folded.onnx",
            scratch,
            _Clips(examples),
            quant_format=quantization.QuantFormat.QOperator,
            op_types_to_quantize=["Conv", "Relu", "Add"],
            activation_type=quantization.QuantType.QUInt8,
            per_channel=True,
            reduce_range=True,
        )
        model = onnx.load(scratch)
        before, after = context(examples.info)
        shape = {"left_context": str(before), "right_context": str(after), "stride": str(STRIDE)}
        onnx.helper.set_model_props(model, shape)
        onnx.save(model, scratch)


def _with_paddings_folded(model: onnx.ModelProto) -> onnx.ModelProto:
    """ONNX's convolutions can pad one side more than the other. A Pad between two would undo their quantisation."""
    constants = {tensor.name: tensor for tensor in model.graph.initializer}
    pads = {node.output[0]: node for node in model.graph.node if node.op_type == "Pad"}
    for node in model.graph.node:
        if node.input and (pad := pads.get(node.input[0])):
            _, _, before, _, _, after = onnx.numpy_helper.to_array(constants[pad.input[1]])
            next(attribute for attribute in node.attribute if attribute.name == "pads").ints[:] = [before, after]
            node.input[0] = pad.input[0]
    for pad in pads.values():
        model.graph.node.remove(pad)
    for name in constants.keys() - {name for node in model.graph.node for name in node.input}:
        model.graph.initializer.remove(constants[name])
    return model


def _as_convolution(norm: nn.Module) -> nn.Module:
    """Which can be quantised, as a batch norm on its own cannot."""
    assert isinstance(norm, nn.BatchNorm1d)
    identity = nn.Conv1d(norm.num_features, norm.num_features, 1, groups=norm.num_features, bias=False)
    nn.init.ones_(identity.weight)
    return nn.utils.fuse_conv_bn_eval(identity.eval(), norm.eval())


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
