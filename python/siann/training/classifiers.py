"""Fitting the small classifiers with scikit-learn, which applying them does not need."""

import warnings
from itertools import combinations

import numpy as np

from siann.model.classifiers import Features, GmmClassifier, Layer, Linear, Mixture, Perceptron, Svm


def fit_gmms(
    features: Features, labels: np.ndarray, components: int, *, use_priors: bool, axes: np.ndarray | None = None
) -> GmmClassifier:
    x = features.values if axes is None else features.values @ axes
    mixtures = {
        label: _fit_mixture(x[labels == label], components, float(np.log(np.mean(labels == label)) * use_priors))
        for label in np.unique(labels).tolist()
    }
    return GmmClassifier(features.names, mixtures, axes)


def _fit_mixture(x: np.ndarray, components: int, log_prior: float) -> Mixture:
    """With no more components than the examples can support."""
    from sklearn.mixture import GaussianMixture

    mixture = GaussianMixture(
        max(1, min(components, len(x) // 4)),
        covariance_type="diag",
        reg_covar=1e-2,
        tol=5e-3,
        init_params="k-means++",
        random_state=0,
    )
    with warnings.catch_warnings(action="ignore"):
        mixture.fit(np.repeat(x, 2, axis=0) if len(x) == 1 else x)
    return Mixture(mixture.weights_, mixture.means_, mixture.covariances_, log_prior)


def fit_svm(features: Features, labels: np.ndarray, *, gamma: float, c: float) -> Svm:
    from sklearn.svm import SVC

    machine = SVC(C=c, gamma=gamma).fit(features.values, labels)
    owner = np.repeat(np.arange(len(machine.classes_)), machine.n_support_)
    pairs = list(combinations(range(len(machine.classes_)), 2))
    weights = [machine.dual_coef_[b - 1] * (owner == a) + machine.dual_coef_[a] * (owner == b) for a, b in pairs]
    # scikit-learn turns the signs round when there are only two classes.
    sign = -1 if len(pairs) == 1 else 1
    return Svm(
        features.names,
        machine.support_vectors_,
        gamma,
        sign * np.array(weights).T,
        sign * machine.intercept_,
        machine.classes_[np.array(pairs)],
    )


def fit_perceptron(
    features: Features,
    labels: np.ndarray,
    *,
    hidden: tuple[int, ...],
    alpha: float,
    passes: int,
    seed: int = 0,
    weights: np.ndarray | None = None,
) -> Perceptron:
    from sklearn.neural_network import MLPClassifier

    x = features.values.astype(np.float32)
    mean, scale = _scaling(x)
    # Small corpora need more passes to make as many updates.
    passes = max(passes, 100_000 // len(x))
    network = MLPClassifier(hidden, alpha=alpha, learning_rate_init=0.002, max_iter=passes, random_state=seed)
    with warnings.catch_warnings(action="ignore"):
        network.fit((x - mean) / scale, labels, sample_weight=weights)
    return Perceptron(
        features.names, mean, scale, tuple(map(Layer, network.coefs_, network.intercepts_)), network.classes_
    )


def fit_logistic(
    features: Features, labels: np.ndarray, *, c: float = 1.0, weights: np.ndarray | None = None
) -> Linear:
    """The scaling is folded into the weights."""
    from sklearn.linear_model import LogisticRegression

    x = np.ascontiguousarray(features.values)
    mean, scale = _scaling(x)
    model = LogisticRegression(C=c, solver="newton-cholesky")
    with warnings.catch_warnings(action="ignore"):
        slopes = model.fit((x.astype(float) - mean) / scale, labels, sample_weight=weights).coef_[0] / scale
    return Linear(dict(zip(features.names, slopes.tolist(), strict=True)), float(model.intercept_[0] - slopes @ mean))


def _scaling(x: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    return x.mean(axis=0), np.where(x.std(axis=0) > 1e-6, x.std(axis=0), 1).astype(x.dtype)
