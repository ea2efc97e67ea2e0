"""Small classifiers, applied with NumPy alone. Each names the features that it takes."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from siann.errors import SiannError


class Features(NamedTuple):
    """A row for each example, and a column for each name."""

    names: tuple[str, ...]
    values: np.ndarray

    def select(self, names: Sequence[str]) -> "Features":
        if tuple(names) == self.names:
            return self
        if unknown := set(names) - set(self.names):
            raise SiannError(f"the model needs the feature '{min(unknown)}', which this siann lacks; upgrade siann")
        return Features(tuple(names), self.values[:, [self.names.index(name) for name in names]])

    def rows(self, chosen: np.ndarray) -> "Features":
        return Features(self.names, self.values[chosen])


def named_columns(columns: Mapping[str, np.ndarray]) -> Features:
    return Features(tuple(columns), np.column_stack(list(columns.values())))


def log_sum_exp(values: np.ndarray) -> np.ndarray:
    peak = values.max(axis=-1)
    return peak + np.log(np.exp(values - peak[..., None]).sum(axis=-1))


def log_softmax(logits: np.ndarray) -> np.ndarray:
    return logits - log_sum_exp(logits)[..., None]


def sigmoid(logits: np.ndarray) -> np.ndarray:
    return np.exp(-np.logaddexp(0, -np.asarray(logits, float)))


@dataclass(frozen=True)
class Mixture:
    """One class's diagonal Gaussians."""

    weights: np.ndarray
    means: np.ndarray
    variances: np.ndarray
    log_prior: float = 0.0

    def loglikes(self, x: np.ndarray) -> np.ndarray:
        precisions = 1 / self.variances
        normalisers = 0.5 * (np.log(2 * np.pi / precisions) + self.means**2 * precisions).sum(axis=1)
        exponents = x @ (self.means * precisions).T - 0.5 * x**2 @ precisions.T
        return log_sum_exp(exponents + (np.log(self.weights) - normalisers)) + self.log_prior


@dataclass(frozen=True)
class GmmClassifier:
    """With `axes`, the features are projected on them first."""

    features: tuple[str, ...]
    mixtures: dict[int, Mixture]
    axes: np.ndarray | None = None

    def scores(self, features: Features, classes: int) -> np.ndarray:
        """Log-likelihoods. A class that had no examples is all but impossible."""
        x = features.select(self.features).values
        x = x if self.axes is None else x @ self.axes
        loglikes = np.full((len(x), classes), -1e4)
        for label, mixture in self.mixtures.items():
            loglikes[:, label] = mixture.loglikes(x)
        return loglikes


@dataclass(frozen=True)
class Svm:
    """An RBF machine for each of the `pairs` of classes, as one matrix of weights over the shared support vectors."""

    features: tuple[str, ...]
    vectors: np.ndarray
    gamma: float
    weights: np.ndarray
    biases: np.ndarray
    pairs: np.ndarray

    def scores(self, features: Features, classes: int) -> np.ndarray:
        """Each class's worst margin against another: positive only for a class that wins all its contests."""
        x = features.select(self.features).values
        distances = (x**2).sum(axis=1)[:, None] - 2 * x @ self.vectors.T + (self.vectors**2).sum(axis=1)
        margins = np.exp(-self.gamma * distances) @ self.weights + self.biases
        scores = np.full((len(x), classes), np.inf)
        for (a, b), margin in zip(self.pairs, margins.T, strict=True):
            scores[:, a], scores[:, b] = np.minimum(scores[:, a], margin), np.minimum(scores[:, b], -margin)
        return np.where(np.isinf(scores), -10, scores)


@dataclass(frozen=True)
class Neighbours:
    features: tuple[str, ...]
    vectors: np.ndarray
    labels: np.ndarray

    def votes(self, features: Features, classes: int, k: int) -> np.ndarray:
        """Of the k nearest examples. The nearer one breaks a tie."""
        distances = (self.vectors**2).sum(axis=1) - 2 * features.select(self.features).values @ self.vectors.T
        nearest = np.argpartition(distances, range(k), axis=1)[:, :k]
        return (1 - 0.1 * np.arange(k)) @ np.eye(classes)[self.labels[nearest]]


@dataclass(frozen=True)
class Layer:
    weights: np.ndarray
    biases: np.ndarray


@dataclass(frozen=True)
class Perceptron:
    """`labels` are the classes that it saw. For two, it has one output, which is the second's."""

    features: tuple[str, ...]
    mean: np.ndarray
    scale: np.ndarray
    layers: tuple[Layer, ...]
    labels: np.ndarray

    def logits(self, features: Features, classes: int) -> np.ndarray:
        x = self._outputs(features.select(self.features).values.astype(np.float32))
        logits = np.full((len(x), classes), -30, np.float32)
        logits[:, self.labels] = np.hstack([np.zeros_like(x), x]) if len(self.labels) == 2 else x
        return logits

    def log_odds(self, features: Features) -> np.ndarray:
        """Of the second of two classes. The last digits of a matrix product depend on its other rows, so they go."""
        return self._outputs(features.select(self.features).values.astype(float))[:, 0].round(6)

    def _outputs(self, x: np.ndarray) -> np.ndarray:
        x = ((x - self.mean) / self.scale).clip(-8, 8)
        for index, layer in enumerate(self.layers):
            x = (np.maximum(x, 0) if index else x) @ layer.weights + layer.biases
        return x


@dataclass(frozen=True)
class Linear:
    """`weights` is by feature."""

    weights: dict[str, float]
    bias: float = 0.0

    def logits(self, features: Features) -> np.ndarray:
        # Not a matrix product, whose rounding would let a row's score depend on the rows beside it.
        x = np.ascontiguousarray(features.select(list(self.weights)).values)
        return (x * np.array(list(self.weights.values()))).sum(axis=1) + self.bias
