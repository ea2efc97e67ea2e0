"""Format 1, as commit d8a03ad wrote it, with patterned numbers for weights. Nothing here may come from the package."""

import hashlib
import io
import json

import numpy as np
import onnx

PHONES = {
    "en": "AA AE AH AO AW AY EH ER EY IH IY OW OY UH UW B CH D DH F G HH JH K L M N NG P R S SH T TH V W Y Z ZH",
    "tw": "p ph b m t th n l k kh g ng h ts tsh s j a e i o oo u y w ann enn inn onn unn mm nng -m -n -ng -p -t -k",
}
FEATURES = {"sample-frequency": 16000.0, "frame-length": 20.0, "preemphasis-coefficient": 0.95, "dither": 0.0}
FEATURES |= {"remove-dc-offset": True, "window-type": "hamming", "snip-edges": True, "num-mel-bins": 25}
FEATURES |= {"low-freq": 40.0, "high-freq": -200.0, "num-ceps": 12, "use-energy": True, "energy-floor": 1.0}
FEATURES |= {"cepstral-lifter": 22.0, "norm-means": True, "norm-vars": True, "delta-order": 2, "delta-window": 2}
FEATURES |= {"left-context": 3, "right-context": 2}
WORD = [("index", "i4"), ("count", "i4"), ("accepted", "i8"), ("match", "f4", 3), ("stressed", "i4")]
WORD += [("is_wrong", "i4"), ("copy", "i4"), ("token", "U20"), ("speaker", "i4")]
SYLLABLE = [("thesis", "f4", 18), ("prominence", "f4", 74), ("network", "f4", 2), ("vowel", "U2")]


def pattern(seed, *shape):
    """Numbers from -1 to 1, the same under any NumPy."""
    return (((np.arange(np.prod(shape)) + seed) ** 2 * 37 % 211) / 105 - 1).reshape(shape)


def write_folder(folder, settings, files):
    def checksum(content):
        return hashlib.sha256(content).hexdigest()

    folder.mkdir(parents=True, exist_ok=True)
    for name, content in files.items():
        (folder / name).write_bytes(content)
    manifest = {"format": 1, "settings": settings, "files": {name: checksum(files[name]) for name in files}}
    manifest["checksum"] = checksum(json.dumps(manifest, sort_keys=True).encode())
    (folder / "model.json").write_text(json.dumps(manifest))
    return folder


def archive(nested):
    def flat(level, prefix):
        for key, value in level.items():
            yield from flat(value, f"{prefix}{key}/") if isinstance(value, dict) else [(f"{prefix}{key}", value)]

    np.savez(buffer := io.BytesIO(), **dict(flat(nested, "")))
    return buffer.getvalue()


def hmm(language):
    """Three states a phone, silence included."""
    phones = ["<eps>", "SIL", *PHONES[language].split()]
    numbers = range(1, len(phones))
    return {
        "phones": phones,
        "silence": 1,
        "context_width": 1,
        "central_position": 0,
        "tree": ["table", 0, [None, *(["table", -1, [3 * p - 3, 3 * p - 2, 3 * p - 1]] for p in numbers)]],
        "topology": [[], *([[s, [s, s + 1]] for s in range(3)] for _ in numbers)],
        "transitions": [[p, s, 3 * p - 3 + s, [-0.3, -1.35]] for p in numbers for s in range(3)],
    }


def pdf_count(language):
    return 3 + 3 * len(PHONES[language].split())


def network(language, classes):
    def tensor(name, width):
        return onnx.helper.make_tensor_value_info(name, onnx.TensorProto.FLOAT, [1, "frames", width])

    widths = {"states": pdf_count(language), "prosody": classes}
    graph = onnx.helper.make_graph(
        [onnx.helper.make_node("MatMul", ["features", f"to_{name}"], [name]) for name in widths],
        "network",
        [tensor("features", 65)],
        [tensor(name, width) for name, width in widths.items()],
        [onnx.numpy_helper.from_array(pattern(n, 65, n).astype("f"), f"to_{name}") for name, n in widths.items()],
    )
    opsets = [onnx.helper.make_opsetid("", 17)]
    return onnx.helper.make_model(graph, ir_version=8, opset_imports=opsets).SerializeToString()


def gmm(language):
    def gaussians(seed):
        count = 2 * pdf_count(language)
        weights = np.hstack([pattern(seed, count, 8), pattern(seed + 1, count, 8) / 9 - 0.5, pattern(seed, count, 1)])
        return {"weights": weights.astype("f"), "offsets": np.arange(0, count + 1, 2)}

    return {"plain": gaussians(1), "adapted": gaussians(5), "transform": (pattern(3, 8, 72) / 8).astype("f")}


def mixtures(classes, width):
    return {
        label: {
            "weights": np.array([0.3, 0.7]),
            "means": pattern(label + width, 2, width),
            "variances": 2 + pattern(label + 9, 2, width),
            "prior": -0.5 - label / 3,
        }
        for label in range(classes)
    }


def perceptron(seed, width, classes):
    shapes = [(width, 5), (5, 1 if classes == 2 else classes)]
    return {
        "mean": pattern(seed, width).astype("f"),
        "scale": (2 + pattern(seed + 1, width)).astype("f"),
        "layers": {
            place: {"weights": pattern(seed, *shape).astype("f"), "biases": pattern(seed, shape[1]).astype("f")}
            for place, shape in enumerate(shapes)
        },
        "classes": np.arange(classes),
    }


def tone():
    return {"contours": mixtures(4, 7), "classifier": perceptron(1, 30, 7)}


def kws(language):
    def default(with_tone):
        calibration = {"weights": pattern(2, 18 + 3 * with_tone) / 3, "bias": 0.25}
        fixed = {"spread": 1.0, "least_first_pass": -np.inf, "threshold": 0.4}
        return {"calibration": calibration, "with_tone": with_tone, **fixed}

    size, has_tone = len(PHONES[language].split()), language == "tw"
    methods = {"default": default(has_tone), **({"default-tone": default(False)} if has_tone else {})}
    for first in ("hmm", "cm", "pm", "ld"):
        methods[first] = {"spread": 0.5, "threshold": -0.2, "least_first_pass": -9.0}
        ranked = {"spread": 10.0, "width": 0.0, "least_contour": 0.0, "gate": -0.6, "least_first_pass": -0.6}
        methods[f"{first}+rank"] = {**ranked, "threshold": 3.0}
        if has_tone:
            methods[f"{first}+rank+tone"] = {**ranked, "width": 5.0, "least_contour": 0.1, "threshold": 4.0}
            methods[f"{first}+paper"] = {**ranked, "width": 20.0, "least_contour": -8.0, "threshold": 70.0}
    costs = {kind: 2 + pattern(seed, size, size) for seed, kind in enumerate(("sub", "ins", "del"))}
    return {
        "methods": methods,
        "method": "default",
        **({"tone": tone()} if has_tone else {}),
        "rank": {"a": 0.2 + pattern(1, size, size + 1) / 10, "b": 2 + pattern(2, size, size + 1)},
        "log_durations": 2 + pattern(3, size),
        "fillers": {"weights": ((1.1 + pattern(4, 6, pdf_count(language))) / 99).astype("f"), "penalty": 5.0},
        "costs": dict.fromkeys(("pm", "ld", "cm"), costs),
    }


def two_stage():
    svm = {"vectors": 3 * pattern(1, 6, 4) - 5, "gamma": 0.05, "weights": pattern(2, 6, 1), "biases": np.array([0.1])}
    return {
        "stage_one": {"names": np.array(["meanP", "q1V", "D"]), "mixtures": mixtures(2, 3)},
        "nearest": {2: {"vectors": (pattern(5, 8, 4) - 5).astype("f"), "labels": np.arange(8, dtype="i1") % 2}},
        "svm": {2: {**svm, "pairs": np.array([[0, 1]], "i4")}},
        "gmm": {2: {"axes": np.eye(4), "mixtures": mixtures(2, 4)}},
        "gmm-pca": {2: {"axes": pattern(7, 4, 3), "mixtures": mixtures(2, 3)}},
    }


def stress(methods):
    def method(cues):
        return {"weights": 0.6 + pattern(3, cues) / 2, "slope": 0.7, "bias": -0.5, "wrong_odds": 0.3}

    return {
        "method": "default",
        "mean_frames": dict.fromkeys(["SIL", *PHONES["en"].split()], 8.0),
        "two_stage": two_stage(),
        "perceptrons": {seed: perceptron(seed, 74, 2) for seed in range(2)},
        "least_match": np.array([-0.9, -0.7, -0.8]),
        "methods": {name: method(4 if name == "default" else 1) for name in methods},
    }


def measured():
    """Four words, as a recipe's stage 6 stored them."""
    words, syllables = np.zeros(4, WORD), np.zeros(9, SYLLABLE)
    words["count"], words["accepted"], words["match"] = (2, 3, 2, 2), (1, 2, 2, 1), pattern(11, 4, 3)
    words["token"], syllables["vowel"] = "word", "AH"
    for seed, name in enumerate(("thesis", "prominence", "network")):
        syllables[name] = pattern(seed, *syllables[name].shape)
    return words, syllables


def model(folder, language, kind, stress_methods=()):
    files = {"hmm.json": json.dumps(hmm(language)).encode(), "kws.npz": archive(kws(language))}
    files["costs_cm.tsv"] = b"a table\n"
    if stress_methods:
        files["stress.npz"] = archive(stress(stress_methods))
    if kind == "gmm":
        files["gmm.npz"] = archive(gmm(language))
    else:
        files["network.onnx"] = network(language, 7 if language == "tw" else 4)
    return write_folder(folder, {"language": language, **({"features": FEATURES} if kind == "gmm" else {})}, files)
