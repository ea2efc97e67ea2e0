"""The lexicon transducer, L, in OpenFst's text form, with optional silence between words."""

import math
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import NamedTuple

from siann.errors import SiannError
from siann.files import read_lines
from siann.kaldi.dict_dir import Entry

SILENCE_LEXICON = "lexiconp_silprob.txt"


class Pauses(NamedTuple):
    """How likely silence is after a word, and the word's weight after silence and after speech."""

    probability: float
    after_silence: float
    after_speech: float


class SilenceModel(NamedTuple):
    """Chen et al. (2015), "Pronunciation and silence probability modeling for ASR"."""

    # The utterance's end is weighted as a word is, and its start is followed by silence as a word is.
    edges: Pauses
    entries: Sequence[Pauses]


def read_silence_model(dict_dir: Path, entries: Sequence[Entry]) -> SilenceModel | None:
    if not (dict_dir / SILENCE_LEXICON).exists():
        return None
    listed = {}
    for where, line in read_lines(dict_dir / SILENCE_LEXICON):
        word, *fields = line.split()
        listed[word, tuple(fields[4:])] = _pauses(where, fields[1:4])
    for entry in entries:
        if (entry.word, entry.phones) not in listed:
            raise SiannError(f"{dict_dir / SILENCE_LEXICON}: lacks a pronunciation of '{entry.word}'; add it")
    edges = {name: value for _, line in read_lines(dict_dir / "silprob.txt") for name, *value in [line.split()]}
    numbers = [number for name in ("<s>", "</s>_s", "</s>_n") for number in edges.get(name, [])]
    return SilenceModel(_pauses(dict_dir / "silprob.txt", numbers), [listed[e.word, e.phones] for e in entries])


def _pauses(where: object, fields: Sequence[str]) -> Pauses:
    try:
        pauses = Pauses(*map(float, fields))
        if pauses.probability < 1 and all(0 < number < math.inf for number in pauses):
            return pauses
    except (TypeError, ValueError):
        pass
    raise SiannError(f"{where}: needs a probability of silence between 0 and 1, and two weights above 0")


def lexicon_fst(
    entries: Sequence[Entry], silence: str, model: float | SilenceModel, mark: str | None = None
) -> Iterator[str]:
    """`model` may be one probability of silence for all words. With a `mark`, this is L_disambig."""
    if isinstance(model, SilenceModel):
        yield from _with_silence_model(entries, silence, model, mark or "<eps>")
    else:
        yield from _with_one_probability(entries, (silence, mark) if mark else (silence,), model)
    if mark:
        # The grammar's back-off symbol passes through wherever a word can begin.
        yield from (f"{state} {state} #0 #0" for state in ((1, 2) if isinstance(model, SilenceModel) else (1,)))


def _with_one_probability(entries: Sequence[Entry], silence: tuple[str, ...], chance: float) -> Iterator[str]:
    """State 1 lies between words, and state 2 begins a silence."""
    word_endings = [(state, -math.log(share)) for state, share in ((1, 1 - chance), (2, chance)) if share]
    yield from (f"0 {state} <eps> <eps> {cost}" for state, cost in word_endings)
    yield "1"
    fresh = 3
    for word, phones, probability in [Entry("<eps>", silence), *entries] if chance else entries:
        state, cost = (2 if word == "<eps>" else 1), -math.log(probability)
        endings = [(1, 0.0)] if word == "<eps>" else word_endings
        for phone in phones[:-1]:
            yield f"{state} {fresh} {phone} {word} {cost}"
            state, fresh, word, cost = fresh, fresh + 1, "<eps>", 0.0
        for target, extra in endings:
            yield f"{state} {target} {phones[-1]} {word} {cost + extra}"


def _with_silence_model(entries: Sequence[Entry], silence: str, model: SilenceModel, no_silence: str) -> Iterator[str]:
    """State 1 follows speech, and state 2 follows silence."""

    def leave(state: int, pauses: Pauses) -> Iterator[str]:
        yield f"{state} 1 {no_silence} <eps> {-math.log1p(-pauses.probability)}"
        yield f"{state} 2 {silence} <eps> {-math.log(pauses.probability)}"

    yield from leave(0, model.edges)
    yield from (f"1 {-math.log(model.edges.after_speech)}", f"2 {-math.log(model.edges.after_silence)}")
    first = 3
    for (word, phones, probability), pauses in zip(entries, model.entries, strict=True):
        for state, weight in ((1, pauses.after_speech), (2, pauses.after_silence)):
            yield f"{state} {first} {phones[0]} {word} {-math.log(probability * weight)}"
        yield from (f"{state} {state + 1} {phone} <eps>" for state, phone in enumerate(phones[1:], first))
        yield from leave(first + len(phones) - 1, pauses)
        first += len(phones)
