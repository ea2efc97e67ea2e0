"""What format 1 stored, as today's types. Format 1 left many facts to the code, so they are written out here."""

import io
import json
from collections.abc import Mapping
from dataclasses import fields
from typing import Any

import numpy as np

from siann.files import Attachment
from siann.kaldi.hmm import Hmm, HmmState, Transitions
from siann.kaldi.typed_options import typed_options
from siann.model import feature_names
from siann.model.acoustic import Acoustic, FeaturePipeline, Gaussians, Network, new_gmm
from siann.model.classifiers import GmmClassifier, Layer, Linear, Mixture, Neighbours, Perceptron, Svm
from siann.model.front_end import FrontEnd, LogMel, Mfcc, Pitch, PitchTracking
from siann.model.keyword_head import (
    CostTables,
    DecisionTree,
    Fillers,
    KeywordHead,
    KeywordMethod,
    RankCurves,
    ToneHead,
    Verifiers,
)
from siann.model.stress_head import StressHead, StressMethod, TwoStage
from siann.text.inventory import Inventory
from siann.text.languages import load_language

_LOG_MEL = LogMel(frame_length=0.025, preemphasis=0.9, bands=64, low_hz=50.0, high_hz=7600.0, level_context=(120, 10))
_CONTEXT, _STRIDE = 60, 2
_MEANS = ("loop_ratio", "phone_mean", "rank", "duration")
_OTHERS = (
    *("worst_phone", "worst_syllable", "worst_rank", "pause", "cut_start", "cut_end"),
    *("fast", "slow", "length", "shortness"),
)
_STRESS_CUES = ("prominence", "natural_odds", "moved_odds", "is_first")


class Format1:
    """A model folder. It has a method for each part."""

    def __init__(self, settings: Mapping[str, Any], files: Mapping[str, bytes]) -> None:
        self._settings, self._files = settings, files
        self.parts = ["front_end", "acoustic", "hmm", "inventory"] if "hmm.json" in files else []
        self.parts += [name for name in ("kws", "stress", "tone", "two_stage") if f"{name}.npz" in files]

    def front_end(self) -> FrontEnd:
        if "network.onnx" in self._files:
            return _LOG_MEL
        options = self._options(Mfcc)
        if (pitch := options.get("pitch")) is not None:
            tracking = {name: value for name, value in pitch.items() if name not in ("sample-frequency", "frame-shift")}
            options["pitch"] = Pitch(typed_options(PitchTracking, tracking, "model.json"))
        return Mfcc(**options)

    def acoustic(self) -> Acoustic:
        if "network.onnx" in self._files:
            return Network(
                scale=0.5,
                filler_cost=1.15,
                pause_weight=1.0,
                context=(_CONTEXT, _CONTEXT),
                stride=_STRIDE,
                prosody_classes=self.inventory().prosody_classes,
                onnx=Attachment("network.onnx", self._files["network.onnx"]),
            )
        arrays = self._arrays("gmm")
        pipeline = FeaturePipeline(**self._options(FeaturePipeline), transform=arrays.get("transform"))
        adapted = Gaussians(**arrays["adapted"]) if "adapted" in arrays else None
        return new_gmm(pipeline, Gaussians(**arrays["plain"]), adapted)

    def hmm(self) -> Hmm:
        old = json.loads(self._files["hmm.json"])
        topology = [[HmmState(pdf_class, pdf_class, to) for pdf_class, to in states] for states in old["topology"]]
        transitions = [Transitions(phone, state, pdf, pdf, logs) for phone, state, pdf, logs in old["transitions"]]
        return Hmm(**{**old, "topology": topology, "transitions": transitions})

    def inventory(self) -> Inventory:
        return load_language(self._settings["language"]).inventory

    def kws(self) -> KeywordHead:
        old = self._arrays("kws")
        verifiers = Verifiers(
            RankCurves(**old["rank"]),
            old["log_durations"],
            Fillers(**old["fillers"]),
            {name: CostTables(costs["sub"], costs["ins"], costs["del"]) for name, costs in old["costs"].items()},
            _tone_head(old["tone"]) if "tone" in old else None,
        )
        methods = {
            name.replace("default-tone", "default-no-tone"): _keyword_method(name, settings)
            for name, settings in old["methods"].items()
        }
        tables = tuple(Attachment(name, content) for name, content in self._files.items() if name.endswith(".tsv"))
        return KeywordHead(old["method"], methods, verifiers, tables)

    def stress(self) -> StressHead:
        old = self._arrays("stress")
        return StressHead(
            old["method"],
            {name: _stress_method(name, settings) for name, settings in old["methods"].items()},
            old["mean_frames"],
            _LOG_MEL,
            tuple(_perceptron(feature_names.PROMINENCE, arrays) for arrays in old["perceptrons"].values()),
            _two_stage(old["two_stage"]),
            dict(zip(("word_fit", "nearby_fit", "voicing"), old["least_match"].tolist(), strict=True)),
        )

    def tone(self) -> ToneHead:
        return _tone_head(self._arrays("tone"))

    def two_stage(self) -> TwoStage:
        return _two_stage(self._arrays("two_stage"))

    def _options(self, kind: type) -> dict[str, Any]:
        options = {name.replace("-", "_"): value for name, value in self._settings["features"].items()}
        return {field.name: options[field.name] for field in fields(kind) if field.name in options}

    def _arrays(self, name: str) -> dict[str, Any]:
        """An archive's keys are paths through nested dictionaries."""
        nested: dict[str, Any] = {}
        for key, array in np.load(io.BytesIO(self._files[f"{name}.npz"]), allow_pickle=False).items():
            *parents, leaf = key.split("/")
            level = nested
            for parent in parents:
                level = level.setdefault(parent, {})
            level[leaf] = array if array.ndim else array.item()
        return nested


def _keyword_method(name: str, old: Mapping[str, Any]) -> KeywordMethod:
    if "calibration" in old:
        means = (*_MEANS, *["tone"] * old["with_tone"])
        names = (*means, *(f"{mean} by length" for mean in means), *_OTHERS, *["worst_tone"] * old["with_tone"])
        calibration = _linear(names, **old["calibration"])
        return KeywordMethod("default", 5.0, old["threshold"], old["spread"], calibration)
    tree = DecisionTree(old["gate"], old["width"], old["least_contour"]) if "gate" in old else None
    return KeywordMethod(name.partition("+")[0], old["least_first_pass"], old["threshold"], old["spread"], tree=tree)


def _stress_method(name: str, old: Mapping[str, Any]) -> StressMethod:
    cues = _linear(_STRESS_CUES if name == "default" else ("score",), old["weights"])
    return StressMethod(cues, Linear({"evidence": old["slope"]}, old["bias"]), old["wrong_odds"])


def _tone_head(old: Mapping[str, Any]) -> ToneHead:
    return ToneHead(_gmms(feature_names.CONTOUR, old["contours"]), _perceptron(feature_names.TONE, old["classifier"]))


def _two_stage(old: Mapping[str, Any]) -> TwoStage:
    def by_count(method: str, make: Any) -> dict[int, Any]:
        return {int(n): make(feature_names.word_vector(int(n)), **stored) for n, stored in old.get(method, {}).items()}

    vowels = _gmms(tuple(old["stage_one"]["names"].tolist()), old["stage_one"]["mixtures"])
    gmms = {method: by_count(method, _gmms) for method in ("gmm", "gmm-pca")}
    return TwoStage(vowels, by_count("svm", Svm), gmms, by_count("nearest", Neighbours))


def _gmms(features: tuple[str, ...], mixtures: Mapping[str, Any], axes: np.ndarray | None = None) -> GmmClassifier:
    by_class = {
        int(label): Mixture(m["weights"], m["means"], m["variances"], m["prior"]) for label, m in mixtures.items()
    }
    return GmmClassifier(features, by_class, axes)


def _perceptron(features: tuple[str, ...], old: Mapping[str, Any]) -> Perceptron:
    layers = tuple(Layer(**layer) for layer in old["layers"].values())
    return Perceptron(features, old["mean"], old["scale"], layers, old["classes"])


def _linear(features: tuple[str, ...], weights: np.ndarray, bias: float = 0.0) -> Linear:
    return Linear(dict(zip(features, weights.tolist(), strict=True)), bias)


# The rest is what a run's experiment directory holds beside model folders.


def measured_rows(rows: np.ndarray, layout: np.dtype) -> np.ndarray:
    """Measured words or syllables. Format 1 had arrays where `layout` names each measure, and shorter strings."""
    if rows.dtype == layout:
        return rows
    new = np.zeros(len(rows), layout)
    for name in rows.dtype.names or ():
        for column, measure in enumerate(layout[name].names or ()):
            new[name][measure] = rows[name][:, column]
        if not layout[name].names:
            new[name] = rows[name]
    return new


def examples_description(stored: Mapping[str, Any]) -> Mapping[str, Any]:
    """The content of examples.json."""
    if "tonal" not in stored:
        return stored
    inventory = load_language(stored["language"]).inventory
    return {**stored, "prosody": inventory.prosody, "classes": inventory.prosody_classes}


def network_shape(metadata: Mapping[str, str]) -> tuple[tuple[int, int], int]:
    """A trained network's context and stride, from the metadata of its ONNX file."""
    before, after = (int(metadata.get(f"{side}_context", _CONTEXT)) for side in ("left", "right"))
    return (before, after), int(metadata.get("stride", _STRIDE))
