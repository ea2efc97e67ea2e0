"""Making a model folder from a Kaldi GMM directory."""

import re
from dataclasses import fields, replace
from pathlib import Path
from typing import Any

import numpy as np

from siann.acoustic.mfcc import WINDOWS
from siann.acoustic.phones import ModelPhones
from siann.errors import SiannError
from siann.files import read_text
from siann.kaldi.hmm import read_hmm
from siann.kaldi.options import read_options
from siann.kaldi.programs import run_kaldi
from siann.model.acoustic import FeaturePipeline, Gaussians, new_gmm
from siann.model.folder import write_model
from siann.model.front_end import Mfcc
from siann.text.inventory import Inventory

# Options that cannot be changed here, with the value that they must have; None if any will do.
FIXED_OPTIONS = {"frame-shift": "10", "raw-energy": "true", "htk-compat": "false", "round-to-power-of-two": "true"}
FIXED_OPTIONS |= dict.fromkeys(("allow-downsample", "allow-upsample", "verbose", "print-args"))  # type: ignore[arg-type]
PITCH_FEATURES = 3


def import_gmm(
    source: Path, lang: Path, mfcc_config: Path, pitch_config: Path | None, inventory: Inventory, target: Path
) -> None:
    for path in (
        source / "final.mdl",
        source / "tree",
        lang / "phones/optional_silence.txt",
        mfcc_config,
        pitch_config,
    ):
        if path and not path.is_file():
            raise SiannError(
                f"{path}: no such file; give a trained GMM directory, its lang directory and its mfcc.conf"
            )
    hmm = read_hmm(source, lang / "phones.txt", read_text(lang / "phones/optional_silence.txt").strip())
    try:
        ModelPhones(hmm, inventory)
    except SiannError as error:
        raise SiannError(f"{lang}: {error}; its phones must include {' '.join(inventory.phones)}") from None

    plain, adapted = _read_mixtures(source / "final.mdl"), None
    if (source / "final.alimdl").exists():
        plain, adapted = _read_mixtures(source / "final.alimdl"), plain
    mfcc = Mfcc(**feature_options(Mfcc, [mfcc_config]))
    pipeline = FeaturePipeline(
        **feature_options(FeaturePipeline, [source / f"{n}_opts" for n in ("cmvn", "splice", "delta")])
    )
    if (source / "final.mat").exists():
        matrix = _matrix(run_kaldi("copy-matrix", "--binary=false", source / "final.mat", "-").decode().strip("[] \n"))
        pipeline = replace(pipeline, transform=matrix)
        dimension = matrix.shape[1] // (pipeline.left_context + 1 + pipeline.right_context)
    else:
        dimension = plain.weights.shape[1] // 2 // (pipeline.delta_order + 1)
    if dimension == mfcc.num_ceps + PITCH_FEATURES:
        mfcc = replace(mfcc, pitch=read_options(pitch_config or mfcc_config.with_name("pitch.conf")))
    elif dimension != mfcc.num_ceps:
        raise SiannError(
            f"{source}: takes {dimension} features a frame, but {mfcc_config} makes {mfcc.num_ceps}; "
            "only MFCCs, with or without Kaldi's three pitch features, can be imported"
        )
    write_model(target, front_end=mfcc, acoustic=new_gmm(pipeline, plain, adapted), hmm=hmm, inventory=inventory)


def feature_options(settings: type, paths: list[Path]) -> dict[str, Any]:
    defaults = {field.name.replace("_", "-"): field.default for field in fields(settings) if field.default is not None}
    options = {}
    for path in paths:
        for name, value in read_options(path).items():
            if name in FIXED_OPTIONS and FIXED_OPTIONS[name] in (None, value.removesuffix(".0")):
                continue
            try:
                if name in FIXED_OPTIONS or (name == "window-type" and value not in WINDOWS):
                    raise ValueError
                kind: Any = type(defaults[name])
                options[name.replace("-", "_")] = value.lower() in ("true", "t", "1") if kind is bool else kind(value)
            except (KeyError, ValueError):
                raise SiannError(
                    f"{path}: --{name}={value} is not supported, so this model cannot be imported"
                ) from None
    return options


def _read_mixtures(path: Path) -> Gaussians:
    try:
        text = run_kaldi("gmm-copy", "--binary=false", path, "-").decode()
    except SiannError:
        raise SiannError(f"{path}: not a diagonal GMM, the only kind of Kaldi model that can be imported") from None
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
