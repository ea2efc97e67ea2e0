"""A corpus laid out for network training: flat arrays on disk, which are mapped rather than loaded."""

import hashlib
from collections.abc import Iterator, Sequence
from contextlib import ExitStack
from dataclasses import asdict, dataclass, fields
from itertools import pairwise
from pathlib import Path

import numpy as np

from siann.acoustic.aligned import AlignedWord
from siann.acoustic.given import words_from_tiers
from siann.acoustic.phones import ModelPhones
from siann.audio.pitch import VOICED, updudp
from siann.audio.psola import find_pulses
from siann.audio.source import read_audio
from siann.audio.windows import HOP
from siann.errors import Problem, SiannError
from siann.files import read_json, replacing, write_json
from siann.kaldi.data import by_speaker, read_utterances
from siann.kaldi.data_tools import reconcile
from siann.kaldi.hmm import read_hmm
from siann.kaldi.timings import AlignmentFolder
from siann.model.front_end import LogMel
from siann.model.migration import examples_description
from siann.text.inventory import STRESSED, UNSTRESSED, Inventory, Prosody
from siann.text.stress_places import Labels, stressed_place
from siann.text.words import Language
from siann.training.network.edges import with_tight_edges

# Kaldi's 25 ms frames begin this many samples before their central 10 ms.
KALDI_FRAME_OFFSET = 120
KEPT_PAUSE_FRAMES = 40

FRONT_END = LogMel()
# What clips are cut from: syllables if they have tones, and otherwise words.
# Its run of words spans `first` to `last`.
CUT = np.dtype(
    [(name, "i8") for name in ("start", "end", "first", "last", "phones", "kind", "speaker")] + [("median", "f4")]
)
FILES = ("audio.bin", "pulses.bin", "frames.bin", "units.bin")


@dataclass(frozen=True)
class Description:
    """The content of examples.json. `outputs` has the network's output for each pdf."""

    language: str
    outputs: Sequence[int]
    silence: int
    digest: str
    prosody: Prosody
    classes: Sequence[str]


def read_description(folder: Path) -> Description:
    stored = examples_description(read_json(folder / "examples.json"))
    return Description(**{field.name: stored[field.name] for field in fields(Description)})


def _frame_layout(classes: Sequence[str]) -> np.dtype:
    """The field `classes` has a bit for each prosody class that the frame may belong to."""
    bits = "u1" if len(classes) <= 8 else "i4"
    return np.dtype([("state", "i2"), ("classes", bits), ("voiced", "?"), ("semitones", "f2"), ("decibels", "f2")])


class Examples:
    def __init__(self, folder: Path) -> None:
        self.info = read_description(folder)
        layouts: list[np.dtype] = [np.dtype("i2"), np.dtype("i8"), _frame_layout(self.info.classes), CUT]
        self.audio, self.pulses, self.frames, self.cuts = (
            np.asarray(np.memmap(folder / name, layout, "r")) for name, layout in zip(FILES, layouts, strict=True)
        )


def write_examples(data: Path, alignments: Path, language: Language, labels: Labels, folder: Path) -> None:
    """`folder` already holds the network's HMM and `states.ark`, the alignments converted to its states."""
    import kaldi_native_io

    inventory = language.inventory
    hmm, timings = read_hmm(folder, folder / "phones.txt"), AlignmentFolder(alignments)
    # The states of silence and noise mean nothing apart, so the network learns them as one.
    outputs, pause_pdfs = np.arange(hmm.pdf_count), ModelPhones(hmm, inventory).pause_pdfs
    outputs[pause_pdfs] = silence = pause_pdfs[0]
    utterances, digest, problems, kept, position = read_utterances(data), hashlib.sha1(), [], 0, 0
    kinds: dict[object, int] = {}
    speakers = {name: number for number, name in enumerate(by_speaker(utterances))}
    with ExitStack() as stack:
        reader = stack.enter_context(kaldi_native_io.RandomAccessInt32VectorReader(f"ark,s,cs:{folder}/states.ark"))
        files = [stack.enter_context(stack.enter_context(replacing(folder / name)).open("wb")) for name in FILES]
        for utterance in utterances:
            try:
                words = words_from_tiers(language.words(utterance.text), timings.tiers(utterance), language)
                if utterance.id not in reader:
                    raise SiannError("has no alignment")
            except SiannError as error:
                problems.append(Problem(utterance.id, str(error)))
                continue
            samples = read_audio(utterance.source)[KALDI_FRAME_OFFSET:]
            # An imported model's last frame may reach past the audio.
            states = outputs[reader[utterance.id]][: len(samples) // HOP]
            first = max(0, words[0].bounds[0] - KEPT_PAUSE_FRAMES)
            last = min(len(states), words[-1].bounds[-1] + KEPT_PAUSE_FRAMES)
            classes = _prosody_classes(utterance.id, words, len(states), inventory, labels)
            samples = samples[first * HOP : last * HOP]
            track = updudp(samples)
            voiced = track.voicing > VOICED
            median = np.median(track.semitones[voiced] if voiced.any() else track.semitones)
            bounds = np.array([span for word in words if word.pronunciation for span in pairwise(word.bounds)]) - first
            tight = with_tight_edges(states[first:last], bounds, track.decibels, silence)
            columns = (tight, classes[first:last], voiced, track.semitones, track.decibels)
            shift, voice = position - first, (speakers[utterance.speaker], median)
            cuts = [
                (*np.add([start, end, *span], shift), len(phones), kinds.setdefault(phones, len(kinds)), *voice)
                for span, known in _known_runs(words, first, last)
                for start, end, phones in _cuts(known, language)
            ]
            arrays = (
                np.rint(samples / (np.abs(samples).max() + 1e-9) * 30000).astype("i2"),
                find_pulses(samples, track.hz, voiced) + position * HOP,
                np.rec.fromarrays(columns, _frame_layout(inventory.prosody_classes)),
                np.array(cuts, CUT),
            )
            for file, array in zip(files, arrays, strict=True):
                file.write(array.tobytes())
                digest.update(array.tobytes())
            kept, position = kept + 1, last + shift
    reconcile("made into examples", kept, problems, folder / "failed.txt")
    info = Description(
        language.code, outputs.tolist(), silence, digest.hexdigest(), inventory.prosody, inventory.prosody_classes
    )
    write_json(folder / "examples.json", asdict(info))


def _known_runs(
    words: Sequence[AlignedWord], first: int, last: int
) -> Iterator[tuple[tuple[int, int], Sequence[AlignedWord]]]:
    """The words between those that the lexicon lacks, with the frames that each run may use."""
    unknown = [place for place, word in enumerate(words) if not word.pronunciation]
    for before, after in pairwise([-1, *unknown, len(words)]):
        start = words[before].bounds[-1] if before >= 0 else first
        yield (start, words[after].bounds[0] if after < len(words) else last), words[before + 1 : after]


def _cuts(words: Sequence[AlignedWord], language: Language) -> Iterator[tuple[int, int, tuple[str, ...]]]:
    for word in words:
        pairs = list(zip(word.syllables, word.pronunciation, strict=True))
        if language.matches_syllables:
            yield from ((frames.start, frames.end, syllable.phones) for frames, syllable in pairs)
        else:
            yield word.bounds[0], word.bounds[-1], tuple(phone for _, syllable in pairs for phone in syllable.phones)


def _prosody_classes(
    key: str, words: Sequence[AlignedWord], count: int, inventory: Inventory, labels: Labels
) -> np.ndarray:
    classes = np.zeros(count, np.int32)
    for index, word in ((index, word) for index, word in enumerate(words) if word.pronunciation):
        label = labels.get((key, index))
        stressed = stressed_place(word.word, word.pronunciation, label) if inventory.prosody == "stress" else None
        for place, (frames, syllable) in enumerate(zip(word.syllables, word.pronunciation, strict=True)):
            if inventory.tones:
                classes[frames.nucleus : frames.end] = sum(1 << inventory.tones.index(tone) for tone in syllable.marks)
            elif stressed is not None:
                # Leaving out a vowel's last frame keeps two vowels in a row apart.
                classes[frames.nucleus : frames.nucleus_end - 1] = 1 << (STRESSED if place == stressed else UNSTRESSED)
    return classes
