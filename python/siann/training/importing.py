"""Making a model folder from a Kaldi GMM directory, or from a trained network."""

import re
from pathlib import Path
from typing import Any

import numpy as np

from siann.acoustic.mfcc import DEFAULTS, WINDOWS
from siann.acoustic.model import pack_hmm
from siann.errors import SiannError
from siann.files import read_json, read_text
from siann.kaldi.hmm import read_hmm
from siann.kaldi.options import read_options
from siann.kaldi.programs import run_kaldi
from siann.model.folder import Arrays, pack_arrays, write_model
from siann.text.words import Language

# Options that cannot be changed here, with the value that they must have; None if any will do.
FIXED_OPTIONS = {"frame-shift": "10", "raw-energy": "true", "htk-compat": "false", "round-to-power-of-two": "true"}
FIXED_OPTIONS |= dict.fromkeys(("allow-downsample", "allow-upsample", "verbose", "print-args"))  # type: ignore[arg-type]
PITCH_FEATURES = 3


def import_gmm(
    source: Path, lang: Path, mfcc_config: Path, pitch_config: Path | None, language: Language, target: Path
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
        for phone in language.phones:
            hmm.phone_number(phone)
    except SiannError as error:
        raise SiannError(f"{lang}: {error}; its phones must include {' '.join(language.phones)}") from None

    arrays = {"plain": _read_mixtures(source / "final.mdl")}
    if (source / "final.alimdl").exists():
        arrays = {"plain": _read_mixtures(source / "final.alimdl"), "adapted": arrays["plain"]}
    options = feature_options([mfcc_config, *(source / f"{name}_opts" for name in ("cmvn", "splice", "delta"))])
    if (source / "final.mat").exists():
        matrix = _matrix(run_kaldi("copy-matrix", "--binary=false", source / "final.mat", "-").decode().strip("[] \n"))
        arrays["transform"] = matrix  # type: ignore[assignment]
        dimension = matrix.shape[1] // (options["left-context"] + 1 + options["right-context"])
    else:
        dimension = arrays["plain"]["weights"].shape[1] // 2 // (options["delta-order"] + 1)
    if dimension == options["num-ceps"] + PITCH_FEATURES:
        options["pitch"] = read_options(pitch_config or mfcc_config.with_name("pitch.conf"))
    elif dimension != options["num-ceps"]:
        raise SiannError(
            f"{source}: takes {dimension} features a frame, but {mfcc_config} makes {options['num-ceps']}; "
            "only MFCCs, with or without Kaldi's three pitch features, can be imported"
        )
    files = {"hmm.json": pack_hmm(hmm), "gmm.npz": pack_arrays(arrays)}
    write_model(target, {"language": language.code, "features": options}, files)


def import_network(training: Path, examples: Path, target: Path) -> None:
    info = read_json(examples / "examples.json")
    if read_json(training / "trained.json").get(info["language"]) != info["digest"]:
        raise SiannError(f"{training}: was not trained on {examples}; train it again, with --share-with this run")
    hmm = read_hmm(examples, examples / "phones.txt")
    files = {"hmm.json": pack_hmm(hmm), "network.onnx": (training / f"{info['language']}.onnx").read_bytes()}
    write_model(target, {"language": info["language"]}, files)


def feature_options(paths: list[Path]) -> dict[str, Any]:
    options = dict(DEFAULTS)
    for path in paths:
        for name, value in read_options(path).items():
            if name in FIXED_OPTIONS and FIXED_OPTIONS[name] in (None, value.removesuffix(".0")):
                continue
            try:
                kind = type(DEFAULTS[name])
                options[name] = value.lower() in ("true", "t", "1") if kind is bool else kind(value)
                WINDOWS[options["window-type"]]
            except (KeyError, ValueError):
                raise SiannError(
                    f"{path}: --{name}={value} is not supported, so this model cannot be imported"
                ) from None
    return options


def _read_mixtures(path: Path) -> Arrays:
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
    return {"weights": weights, "offsets": np.cumsum([0, *map(len, precisions)])}


def _matrix(text: str) -> np.ndarray:
    return np.array([line.split() for line in text.strip().splitlines()], np.float32)
