"""One time-delay encoder for all languages, with HMM-state and prosody outputs for each."""

from collections.abc import Iterable, Mapping

import torch
from torch import Tensor, nn

from siann.training.network.examples import FRONT_END, Description

WIDTH, PROSODY_WIDTH, PATCH_CHANNELS = 256, 96, 16
DILATIONS = (1, 1, 2, 3, 2, 1)
# Stress and tone are relative to neighbouring syllables, so their layers reach further.
PROSODY_DILATIONS = (3, 6, 9)
STRIDE = 2
# In frames: a whole number of steps, and more than the layers reach to either side.
CONTEXT = STRIDE * (3 + sum(DILATIONS) + sum(PROSODY_DILATIONS))


def _layer(inputs: int, outputs: int, *, size: int = 3, dilation: int = 1, stride: int = 1) -> nn.Module:
    convolution = nn.Conv1d(inputs, outputs, size, stride, dilation * ((size - 1) // 2), dilation, bias=False)
    return nn.Sequential(convolution, nn.BatchNorm1d(outputs), nn.ReLU(inplace=True))


class Residual(nn.Module):
    def __init__(self, width: int, dilation: int) -> None:
        super().__init__()
        self.layer = _layer(width, width, dilation=dilation)

    def forward(self, x: Tensor) -> Tensor:
        return x + self.layer(x)


class FirstLayer(nn.Module):
    """Whole frames, and patches of time and frequency, which look the same when another voice shifts its formants."""

    def __init__(self) -> None:
        super().__init__()
        self.patches = nn.Sequential(
            nn.Conv2d(1, PATCH_CHANNELS, (5, 4), (2, STRIDE), (2, 1)),
            nn.BatchNorm2d(PATCH_CHANNELS),
            nn.ReLU(inplace=True),
            nn.Conv2d(PATCH_CHANNELS, 2 * PATCH_CHANNELS, (5, 3), (4, 1), (2, 1), bias=False),
            nn.BatchNorm2d(2 * PATCH_CHANNELS),
            nn.ReLU(inplace=True),
        )
        # The two convolutions leave an eighth of the bands.
        self.from_patches = _layer(2 * PATCH_CHANNELS * FRONT_END.bands // 8, WIDTH, size=1)
        self.from_frames = _layer(FRONT_END.dimension, WIDTH, size=4, stride=STRIDE)

    def forward(self, features: Tensor) -> Tensor:
        bands = features[:, None, : FRONT_END.bands].contiguous(memory_format=torch.channels_last)
        return self.from_patches(self.patches(bands).flatten(1, 2)) + self.from_frames(features)


class Heads(nn.Module):
    """The encoder steps by 20 ms to save time. Each step gives two frames, which keeps boundaries at 10 ms."""

    def __init__(self, states: int, classes: int) -> None:
        super().__init__()
        self.states = nn.Conv1d(WIDTH, 2 * states, 1)
        self.prosody = nn.Sequential(
            _layer(WIDTH, PROSODY_WIDTH, size=1),
            *(Residual(PROSODY_WIDTH, dilation) for dilation in PROSODY_DILATIONS),
            nn.Conv1d(PROSODY_WIDTH, 2 * classes, 1),
        )

    def forward(self, hidden: Tensor) -> tuple[Tensor, Tensor]:
        outputs = (head(hidden).transpose(1, 2) for head in (self.states, self.prosody))
        states, prosody = (output.reshape(len(output), -1, output.shape[2] // 2) for output in outputs)
        return states, prosody


class Network(nn.Module):
    def __init__(self, languages: Mapping[str, Description]) -> None:
        super().__init__()
        self.encoder = nn.Sequential(
            FirstLayer(),
            *(Residual(WIDTH, dilation) for dilation in DILATIONS),
        )
        self.heads = nn.ModuleDict(
            {code: Heads(len(info.outputs), max(1, len(info.classes))) for code, info in languages.items()}
        )

    def hidden_weights(self) -> list[Tensor]:
        """Of the convolutions that a batch norm follows, and that therefore have no bias."""
        return [layer.weight for layer in self.modules() if isinstance(layer, nn.Conv1d) and layer.bias is None]


class Muon(torch.optim.Optimizer):
    """Momentum with orthogonalised updates (Jordan and others, 2024). PyTorch's own takes no convolutions."""

    def __init__(self, weights: Iterable[Tensor], *, lr: float, weight_decay: float) -> None:
        super().__init__(weights, {"lr": lr, "weight_decay": weight_decay})

    @torch.no_grad()
    def step(self) -> None:  # type: ignore[override]
        for group in self.param_groups:
            for weight in group["params"]:
                momentum = self.state[weight].setdefault("momentum", torch.zeros_like(weight)).lerp_(weight.grad, 0.1)
                update = weight.grad.lerp(momentum, 0.9).flatten(1)
                # The iteration acts on the singular values alone, so it can run on the small Gram matrix.
                gram = update @ update.T
                scale = gram.norm() + 1e-20
                gram, factor = gram / scale, torch.eye(len(gram), device=gram.device) / scale.sqrt()
                for _ in range(3):
                    polynomial = torch.addmm(gram, gram, gram, beta=-4.775, alpha=2.0315)
                    polynomial.diagonal().add_(3.4445)
                    factor, gram = polynomial @ factor, polynomial @ gram @ polynomial
                weight.mul_(1 - group["lr"] * group["weight_decay"]).sub_(
                    (factor @ update).view_as(weight), alpha=group["lr"]
                )
