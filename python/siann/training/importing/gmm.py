"""Reading a Kaldi GMM directory."""

import re
from dataclasses import replace
from pathlib import Path

import numpy as np

from siann.kaldi.matrices import read_matrix_file
from siann.kaldi.options import read_options
from siann.kaldi.programs import run_kaldi
from siann.kaldi.typed_options import typed_options
from siann.model.acoustic import FeaturePipeline, Gaussians, Gmm, new_gmm


def read_gmm(source: Path) -> tuple[Gmm, int]:
    """And the number of features that it takes a frame."""
    plain, adapted = _read_mixtures(source / "final.mdl"), None
    if (source / "final.alimdl").exists():
        plain, adapted = _read_mixtures(source / "final.alimdl"), plain
    options: dict[str, str] = {}
    for path in (source / f"{name}_opts" for name in ("cmvn", "splice", "delta")):
        options |= read_options(path)
        pipeline = typed_options(FeaturePipeline, options, path)
    if not (source / "final.mat").exists():
        return new_gmm(pipeline, plain, adapted), plain.weights.shape[1] // 2 // (pipeline.delta_order + 1)
    matrix = read_matrix_file(source / "final.mat")
    dimension = matrix.shape[1] // (pipeline.left_context + 1 + pipeline.right_context)
    return new_gmm(replace(pipeline, transform=matrix), plain, adapted), dimension


def _read_mixtures(path: Path) -> Gaussians:
    text = run_kaldi("gmm-copy", "--binary=false", "-", "-", stdin=path.read_bytes()).decode()
    constants, scaled_means, precisions = (
        [_matrix(body) for body in re.findall(rf"<{tag}>\s*\[([^\]]*)\]", text)]
        for tag in ("GCONSTS", "MEANS_INVVARS", "INV_VARS")
    )
    weights = np.hstack(
        [np.vstack(scaled_means), -np.vstack(precisions) / 2, np.maximum(np.hstack(constants).T, -1e10)]
    )
    return Gaussians(weights, np.cumsum([0, *map(len, precisions)]))


def _matrix(text: str) -> np.ndarray:
    return np.array([line.split() for line in text.strip().splitlines()], np.float32)
