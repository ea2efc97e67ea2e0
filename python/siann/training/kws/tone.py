"""Fitting the tone classifiers on aligned speech."""

from collections.abc import Callable, Sequence
from pathlib import Path
from typing import NamedTuple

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
from siann.kws.tone import tone_features
from siann.model import feature_names
from siann.model.classifiers import Features
from siann.model.folder import write_model
from siann.model.keyword_head import ToneHead
from siann.parallel import parallel_map
from siann.text.inventory import Inventory
from siann.text.words import Language
from siann.training.classifiers import fit_gmms, fit_perceptron
from siann.training.vary import seeded, vary

MAX_UTTERANCES = 5000
COMPONENTS = (1, 2, 4, 8, 16, 32, 64, 128)

# An utterance's words with their times, given its samples.
Timer = Callable[[Utterance, np.ndarray], Sequence[AlignedWord]]


class Finals(NamedTuple):
    """Of the syllables that are not neutral: their frames, the place of the likeliest tone, and whether it is sure."""

    spans: np.ndarray
    tones: np.ndarray
    is_certain: np.ndarray


class ToneExamples(NamedTuple):
    values: np.ndarray
    tones: np.ndarray
    # Whether it is from the speech as it is, and not from a copy in another voice.
    is_original: np.ndarray

    @property
    def features(self) -> Features:
        return Features(feature_names.TONE, self.values)


def finals(words: Sequence[AlignedWord], inventory: Inventory) -> Finals:
    pairs = [pair for word in words for pair in zip(word.syllables, word.pronunciation, strict=True) if pair[1].marks]
    return Finals(
        np.array([(frames.nucleus, max(frames.end, frames.nucleus + 1)) for frames, _ in pairs], int).reshape(-1, 2),
        np.array([inventory.tones.index(syllable.marks[0]) for _, syllable in pairs], int),
        np.array([len(syllable.marks) == 1 for _, syllable in pairs], bool),
    )


def write_tone_head(language: Language, data: Path, alignments: Path, target: Path, jobs: int) -> None:
    """From a recipe's training and development splits, as `alignments` times them."""

    def examples(split: str) -> ToneExamples:
        timings = AlignmentFolder(alignments / split if (alignments / split).is_dir() else alignments)

        def timer(utterance: Utterance, samples: np.ndarray) -> list[AlignedWord]:
            words = words_from_tiers(language.words(utterance.text), timings.tiers(utterance), language)
            check_times(words, samples)
            return words

        utterances = spread(read_utterances(data / split), MAX_UTTERANCES)
        measured, problems = tone_examples(utterances, timer, language.inventory, jobs, varied=split == "train")
        reconcile("measured for tone", len(utterances) - len(problems), problems, target / f"failed_{split}.txt")
        return measured

    head, accuracies = fit_tone_head(examples("train"), examples("dev"), language.inventory)
    write_model(target, tone=head)
    write_json(target / "sweep.json", {"accuracies": accuracies, "chosen": max(accuracies, key=accuracies.__getitem__)})


def fit_tone_head(train: ToneExamples, dev: ToneExamples, inventory: Inventory) -> tuple[ToneHead, dict[int, float]]:
    """With the paper's GMMs' accuracy by their components. They learn only from the speech as it is."""
    if len(set(train.tones.tolist())) < 2 or not len(dev.tones):
        raise SiannError("the speech has too few tones to learn them from; add more of it")
    contours, count = np.array(inventory.contour_of_tone), len(inventory.contours)
    originals = train.features.rows(train.is_original).select(feature_names.CONTOUR)
    gmms = {n: fit_gmms(originals, contours[train.tones[train.is_original]], n, use_priors=False) for n in COMPONENTS}
    accuracies = {
        n: 100 * float(np.mean(gmm.scores(dev.features, count).argmax(axis=1) == contours[dev.tones]))
        for n, gmm in gmms.items()
    }
    classifier = fit_perceptron(train.features, train.tones, hidden=(64, 32), alpha=0.02, passes=25)
    return ToneHead(gmms[max(accuracies, key=accuracies.__getitem__)], classifier), accuracies


def tone_examples(
    utterances: Sequence[Utterance], timer: Timer, inventory: Inventory, jobs: int, *, varied: bool
) -> tuple[ToneExamples, list[Problem]]:
    def measure(utterance: Utterance) -> ToneExamples | Problem:
        try:
            samples = read_audio(utterance.source)
            spans, tones, is_certain = finals(timer(utterance, samples), inventory)
        except SiannError as error:
            return Problem(utterance.id, str(error))
        spans = spans[is_certain]
        rows = [tone_features(track_pitch(samples), spans).values]
        if varied:
            other, old_frames = vary(samples, seeded(utterance.id, 1))
            moved = np.searchsorted(old_frames, spans)
            rows.append(tone_features(track_pitch(other), np.maximum(moved, moved[:, :1] + [0, 1])).values)
        copies = np.repeat(np.arange(len(rows)), len(spans))
        return ToneExamples(np.concatenate(rows), np.tile(tones[is_certain], len(rows)), copies == 0)

    results = list(parallel_map(measure, utterances, jobs, "measuring tones"))
    none = ToneExamples(np.zeros((0, len(feature_names.TONE)), np.float32), np.zeros(0, int), np.zeros(0, bool))
    measured = [none, *(result for result in results if isinstance(result, ToneExamples))]
    problems = [result for result in results if isinstance(result, Problem)]
    return ToneExamples(*map(np.concatenate, zip(*measured, strict=True))), problems
