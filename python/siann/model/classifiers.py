"""Classifiers that scikit-learn fits, kept as plain arrays so that applying them needs neither it nor a pickle."""

import warnings
from itertools import combinations

import numpy as np

from siann.model.folder import Arrays


def log_sum_exp(values: np.ndarray) -> np.ndarray:
    peak = values.max(axis=-1)
    return peak + np.log(np.exp(values - peak[..., None]).sum(axis=-1))


def log_softmax(logits: np.ndarray) -> np.ndarray:
    return logits - log_sum_exp(logits)[..., None]


def sigmoid(logits: np.ndarray) -> np.ndarray:
    return np.exp(-np.logaddexp(0, -np.asarray(logits, float)))


def fit_scaling(x: np.ndarray) -> Arrays:
    return {"mean": x.mean(axis=0), "scale": np.where(x.std(axis=0) > 1e-6, x.std(axis=0), 1).astype(x.dtype)}


def scaled(model: Arrays, x: np.ndarray) -> np.ndarray:
    return (x - model["mean"]) / model["scale"]


def fit_mixture(x: np.ndarray, components: int) -> Arrays:
    """A diagonal GMM, with no more components than the examples can support."""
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
    return {"weights": mixture.weights_, "means": mixture.means_, "variances": mixture.covariances_}


def mixture_loglikes(model: Arrays, x: np.ndarray) -> np.ndarray:
    means, precisions = model["means"], 1 / model["variances"]
    constants = np.log(model["weights"]) - 0.5 * (np.log(2 * np.pi / precisions) + means**2 * precisions).sum(axis=1)
    return log_sum_exp(x @ (means * precisions).T - 0.5 * x**2 @ precisions.T + constants)


def fit_class_mixtures(x: np.ndarray, y: np.ndarray, components: int, *, use_priors: bool) -> Arrays:
    return {
        str(label): {**fit_mixture(x[y == label], components), "prior": np.log(np.mean(y == label)) * use_priors}
        for label in np.unique(y)
    }


def class_loglikes(model: Arrays, x: np.ndarray, classes: int) -> np.ndarray:
    """A class that had no examples is all but impossible."""
    loglikes = np.full((len(x), classes), -1e4)
    for label, mixture in model.items():
        loglikes[:, int(label)] = mixture_loglikes(mixture, x) + mixture["prior"]
    return loglikes


def fit_svm(x: np.ndarray, y: np.ndarray, *, gamma: float, c: float) -> Arrays:
    """An RBF machine for each pair of classes, as one matrix of weights over the shared support vectors."""
    from sklearn.svm import SVC

    machine = SVC(C=c, gamma=gamma).fit(x, y)
    owner = np.repeat(np.arange(len(machine.classes_)), machine.n_support_)
    pairs = list(combinations(range(len(machine.classes_)), 2))
    weights = [machine.dual_coef_[b - 1] * (owner == a) + machine.dual_coef_[a] * (owner == b) for a, b in pairs]
    # scikit-learn turns the signs round when there are only two classes.
    sign = -1 if len(pairs) == 1 else 1
    return {
        "vectors": machine.support_vectors_,
        "gamma": gamma,
        "weights": sign * np.array(weights).T,
        "biases": sign * machine.intercept_,
        "pairs": machine.classes_[np.array(pairs)],
    }


def svm_scores(model: Arrays, x: np.ndarray, classes: int) -> np.ndarray:
    """Each class's worst margin against another: positive only for a class that wins all its contests."""
    vectors = model["vectors"]
    distances = (x**2).sum(axis=1)[:, None] - 2 * x @ vectors.T + (vectors**2).sum(axis=1)
    margins = np.exp(-model["gamma"] * distances) @ model["weights"] + model["biases"]
    scores = np.full((len(x), classes), np.inf)
    for (a, b), margin in zip(model["pairs"], margins.T, strict=True):
        scores[:, a], scores[:, b] = np.minimum(scores[:, a], margin), np.minimum(scores[:, b], -margin)
    return np.where(np.isinf(scores), -10, scores)


def fit_perceptron(
    x: np.ndarray, y: np.ndarray, *, hidden: tuple[int, ...], alpha: float, passes: int, seed: int = 0
) -> Arrays:
    from sklearn.neural_network import MLPClassifier

    scaling = fit_scaling(x.astype(np.float32))
    # Small corpora need more passes to make as many updates.
    passes = max(passes, 100_000 // len(x))
    network = MLPClassifier(hidden, alpha=alpha, learning_rate_init=0.002, max_iter=passes, random_state=seed)
    with warnings.catch_warnings(action="ignore"):
        network.fit(scaled(scaling, x.astype(np.float32)), y)
    layers = {
        str(i): {"weights": w, "biases": b}
        for i, (w, b) in enumerate(zip(network.coefs_, network.intercepts_, strict=True))
    }
    return {**scaling, "layers": layers, "classes": network.classes_}


def perceptron_logits(model: Arrays, x: np.ndarray, classes: int) -> np.ndarray:
    x = scaled(model, x.astype(np.float32)).clip(-8, 8)
    for index, layer in enumerate(model["layers"].values()):
        x = (np.maximum(x, 0) if index else x) @ layer["weights"] + layer["biases"]
    logits = np.full((len(x), classes), -30, np.float32)
    logits[:, model["classes"]] = np.hstack([np.zeros_like(x), x]) if len(model["classes"]) == 2 else x
    return logits


def fit_logistic(x: np.ndarray, y: np.ndarray, *, c: float = 1.0, weights: np.ndarray | None = None) -> Arrays:
    """The scaling is folded into the weights."""
    from sklearn.linear_model import LogisticRegression

    scaling = fit_scaling(x)
    model = LogisticRegression(C=c, solver="newton-cholesky").fit(
        scaled(scaling, x.astype(float)), y, sample_weight=weights
    )
    slopes = model.coef_[0] / scaling["scale"]
    return {"weights": slopes, "bias": model.intercept_[0] - slopes @ scaling["mean"]}


def logistic_logits(model: Arrays, x: np.ndarray) -> np.ndarray:
    # Not a matrix product, whose rounding would let a row's score depend on the rows beside it.
    return (x * model["weights"]).sum(axis=1) + model["bias"]
