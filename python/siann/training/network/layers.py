"""One time-delay encoder for all languages, with HMM-state and prosody outputs for each."""

from collections.abc import Iterable, Mapping

import torch
from torch import Tensor, nn

from siann.training.network.examples import FRONT_END, Description

WIDTH, INNER_WIDTH, PROSODY_WIDTH, PATCH_CHANNELS = 256, 384, 96, 16
STRIDE = 2
# How many steps a layer reaches back and ahead. A stream must wait for all that lies ahead.
Reach = tuple[int, int]
FIRST_REACH, REACHES = (2, 2), ((2, 2), (5, 1), (4, 2), (5, 1), (5, 1), (5, 1))
# Both are relative to other syllables. Tone is wanted in a stream, so it goes by the earlier ones.
STRESS_REACHES, TONE_REACHES = ((3, 3), (6, 6), (9, 9)), ((6, 0), (12, 0), (18, 0))


def _prosody_reaches(info: Description) -> tuple[Reach, ...]:
    return TONE_REACHES if info.prosody == "tone" else STRESS_REACHES


def context(info: Description) -> tuple[int, int]:
    """The frames before and after that one language's outputs depend on, in whole steps."""
    before, after = map(sum, zip(FIRST_REACH, *REACHES, *_prosody_reaches(info), strict=True))
    return STRIDE * before, STRIDE * after


def _layer(inputs: int, outputs: int, *, size: int, dilation: int = 1, stride: int = 1, padding: int = 0) -> nn.Module:
    convolution = nn.Conv1d(inputs, outputs, size, stride, padding, dilation, bias=False)
    return nn.Sequential(convolution, nn.BatchNorm1d(outputs), nn.ReLU(inplace=True))


class Residual(nn.Module):
    def __init__(self, width: int, reach: Reach) -> None:
        super().__init__()
        self.layer, self._reach = _layer(width, width, size=3, dilation=sum(reach) // 2), reach

    def forward(self, x: Tensor) -> Tensor:
        return x + self.layer(nn.functional.pad(x, self._reach))


class Block(nn.Module):
    """Mixes each channel over time, and then the channels, as ConvNeXt does (Liu and others, 2022)."""

    def __init__(self, reach: Reach) -> None:
        super().__init__()
        self._reach = reach
        self.over_time = nn.Conv1d(WIDTH, WIDTH, sum(reach) + 1, groups=WIDTH)
        self.widen, self.narrow = _layer(WIDTH, INNER_WIDTH, size=1), nn.Conv1d(INNER_WIDTH, WIDTH, 1, bias=False)
        # It starts out hearing mostly its own step.
        self.over_time.weight.data[:, 0, reach[0]] += 1
        self.over_time.weight.data /= 2

    def forward(self, x: Tensor) -> Tensor:
        return x + self.narrow(self.widen(self.over_time(nn.functional.pad(x, self._reach))))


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
        self.from_frames = _layer(FRONT_END.dimension, WIDTH, size=4, stride=STRIDE, padding=1)

    def forward(self, features: Tensor) -> Tensor:
        bands = features[:, None, : FRONT_END.bands].contiguous(memory_format=torch.channels_last)
        return self.from_patches(self.patches(bands).flatten(1, 2)) + self.from_frames(features)


class Heads(nn.Module):
    """The encoder steps by 20 ms to save time. Each step gives two frames, which keeps boundaries at 10 ms."""

    def __init__(self, info: Description) -> None:
        super().__init__()
        self.states = nn.Conv1d(WIDTH, 2 * len(info.outputs), 1)
        self.prosody = nn.Sequential(
            _layer(WIDTH, PROSODY_WIDTH, size=1),
            *(Residual(PROSODY_WIDTH, reach) for reach in _prosody_reaches(info)),
            nn.Conv1d(PROSODY_WIDTH, 2 * max(1, len(info.classes)), 1),
        )

    def forward(self, hidden: Tensor) -> tuple[Tensor, Tensor]:
        outputs = (head(hidden).transpose(1, 2) for head in (self.states, self.prosody))
        states, prosody = (output.reshape(len(output), -1, output.shape[2] // 2) for output in outputs)
        return states, prosody


class Network(nn.Module):
    def __init__(self, languages: Mapping[str, Description]) -> None:
        super().__init__()
        self.encoder = nn.Sequential(FirstLayer(), *map(Block, REACHES), nn.BatchNorm1d(WIDTH))
        self.heads = nn.ModuleDict({code: Heads(info) for code, info in languages.items()})

    def hidden_weights(self) -> list[Tensor]:
        """The matrices between hidden layers, which are those without a bias."""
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
                is_tall = update.shape[0] > update.shape[1]
                update = update.T if is_tall else update
                # The iteration acts on the singular values alone, so it can run on the small Gram matrix.
                gram = update @ update.T
                scale = gram.norm() + 1e-20
                gram, factor = gram / scale, torch.eye(len(gram), device=gram.device) / scale.sqrt()
                for _ in range(3):
                    polynomial = torch.addmm(gram, gram, gram, beta=-4.775, alpha=2.0315)
                    polynomial.diagonal().add_(3.4445)
                    factor, gram = polynomial @ factor, polynomial @ gram @ polynomial
                update = (factor @ update).T if is_tall else factor @ update
                weight.mul_(1 - group["lr"] * group["weight_decay"]).sub_(update.view_as(weight), alpha=group["lr"])
