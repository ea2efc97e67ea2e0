"""Fitting the tone classifiers on aligned speech."""

from collections.abc import Sequence
from pathlib import Path

import numpy as np

from siann.acoustic.aligned import AlignedWord
from siann.acoustic.given import check_times, words_from_tiers
from siann.audio.pitch import track_pitch
from siann.audio.source import read_audio
from siann.errors import Problem, SiannError
from siann.files import write_json
from siann.kaldi.data import Utterance, read_utterances, spread
from siann.kaldi.data_tools import reconcile
from siann.kaldi.timings import AlignmentFolder
from siann.kws.tone import CLASSES_OF_TONES, CONTOUR, FEATURES, contour_loglikes, tone_features
from siann.model.classifiers import fit_class_mixtures, fit_perceptron
from siann.model.folder import pack_arrays, write_model
from siann.parallel import parallel_map
from siann.text.taiwanese import TONES, Taiwanese
from siann.training.vary import seeded, vary

MAX_UTTERANCES = 5000
COMPONENTS = (1, 2, 4, 8, 16, 32)


def finals(words: Sequence[AlignedWord]) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """For each syllable that is not neutral: its final's frames, its likeliest tone, and whether that is sure."""
    pairs = [pair for word in words for pair in zip(word.syllables, word.pronunciation, strict=True) if pair[1].marks]
    spans = np.array([(frames.nucleus, max(frames.end, frames.nucleus + 1)) for frames, _ in pairs], int).reshape(-1, 2)
    return (
        spans,
        np.array([TONES.index(s.marks[0]) for _, s in pairs], int),
        np.array([len(s.marks) == 1 for _, s in pairs], bool),
    )


def fit_tone(data: Path, alignments: Path, target: Path, jobs: int) -> None:
    """The paper's GMMs learn from the speech as it is; the default classifier also from the same in other voices."""
    x, y, is_clean = _examples(data / "train", alignments / "train", target / "failed_train.txt", jobs, varied=True)
    dev_x, dev_y, _ = _examples(data / "dev", alignments / "dev", target / "failed_dev.txt", jobs, varied=False)
    classes = CLASSES_OF_TONES[y[is_clean]]
    models = {
        n: {"contours": fit_class_mixtures(x[is_clean][:, CONTOUR], classes, n, use_priors=False)} for n in COMPONENTS
    }
    guesses = {n: CLASSES_OF_TONES[contour_loglikes(model, dev_x).argmax(axis=1)] for n, model in models.items()}
    accuracies = {n: 100 * np.mean(guess == CLASSES_OF_TONES[dev_y]) for n, guess in guesses.items()}
    best = max(accuracies, key=accuracies.__getitem__)
    classifier = fit_perceptron(x, y, hidden=(64, 32), alpha=0.02, passes=25)
    write_model(target, {}, {"tone.npz": pack_arrays({**models[best], "classifier": classifier})})
    write_json(target / "sweep.json", {"accuracies": accuracies, "chosen": best})


def _examples(data: Path, alignments: Path, listing: Path, jobs: int, *, varied: bool) -> list[np.ndarray]:
    timings, language = AlignmentFolder(alignments if alignments.is_dir() else alignments.parent), Taiwanese()

    def measure(utterance: Utterance) -> tuple[np.ndarray, np.ndarray, np.ndarray] | Problem:
        try:
            words = words_from_tiers(language.words(utterance.text), timings.tiers(utterance))
            check_times(words, samples := read_audio(utterance.source))
            spans, tones, is_certain = finals(words)
        except SiannError as error:
            return Problem(utterance.id, str(error))
        spans = spans[is_certain]
        features = [tone_features(track_pitch(samples), spans)]
        if varied:
            other, old_frames = vary(samples, seeded(utterance.id, 1))
            moved = np.searchsorted(old_frames, spans)
            features.append(tone_features(track_pitch(other), np.maximum(moved, moved[:, :1] + [0, 1])))
        copies = np.repeat(np.arange(len(features)), len(spans))
        return np.concatenate(features).reshape(-1, FEATURES), np.tile(tones[is_certain], len(features)), copies == 0

    results = list(parallel_map(measure, spread(read_utterances(data), MAX_UTTERANCES), jobs, "measuring tones"))
    measured = [result for result in results if not isinstance(result, Problem)]
    reconcile(
        "measured for tone", len(measured), [result for result in results if isinstance(result, Problem)], listing
    )
    return [np.concatenate(column) for column in zip(*measured, strict=True)]
