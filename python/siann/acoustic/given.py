"""Alignments that another aligner made, paired with their transcripts."""

import itertools
import re
from collections.abc import Collection, Sequence
from difflib import SequenceMatcher

import numpy as np

from siann.acoustic.aligned import AlignedWord
from siann.audio.windows import FRAME_SECONDS, HOP
from siann.errors import SiannError
from siann.kaldi.timings import Interval, Tiers, between, letters_of
from siann.text.inventory import split_symbol
from siann.text.words import MAX_PRONUNCIATIONS, Language, Pronunciation, Word, phones_of

# What aligners write for noise and for words they do not know, as in <unk>, [laughter], {NS} and !SIL.
_TAG = re.compile(r"[<\[{!].*")
NOISE_PHONES = {"spn", "nsn", "lau", "oov"}
# Dictionaries differ, but a word with under half its phones in common is another word.
MIN_LIKENESS = 0.5
MIN_PAIRED_SHARE = 0.5
MIN_SOUND_SHARE = 0.5
ROUNDING_FRAMES = 2


def words_from_tiers(words: Sequence[Word], tiers: Tiers, language: Language) -> list[AlignedWord]:
    """Gives each word of a transcript another aligner's times.

    A word that the aligner left out, did not know or gave other syllables has no pronunciation. An alignment with
    a word that the transcript lacks, or with foreign phones, is refused.
    """
    known = [word for word in words if word.pronunciations]
    if not known:
        raise SiannError(words[0].problem if words else "the transcript has no words")
    for one, other in itertools.pairwise(tiers.words):
        if other.start < (one.start + one.end) / 2:
            raise SiannError(f"'{one.label}' and '{other.label}' overlap in its alignment; give each speaker a segment")
    tokens = {word.token for word in known}
    aligned: list[AlignedWord] = []
    unnamed: list[Interval] = []
    place = 0
    while place < len(tiers.words):
        interval = tiers.words[place]
        if interval.label not in tokens and (_TAG.fullmatch(interval.label) or not letters_of(interval.label)):
            unnamed.append(interval)
            place += 1
            continue
        first, last, end = _find(words, len(aligned), tiers, place, language)
        aligned += _passed_over(words[len(aligned) : first], unnamed, interval.start)
        span = Interval(interval.start, tiers.words[end - 1].end, interval.label)
        aligned += _pair(words[first:last], span, _phones(tiers, span, language), language.inventory.nuclei)
        place, unnamed = end, []
    aligned += _passed_over(words[len(aligned) :], unnamed, tiers.words[-1].end if tiers.words else 0.0)
    if (paired := sum(bool(word.pronunciation) for word in aligned)) < MIN_PAIRED_SHARE * len(known):
        raise SiannError(f"only {paired} of its {len(known)} words are in its alignment with their own phones")
    return aligned


def check_times(words: Sequence[AlignedWord], samples: np.ndarray) -> None:
    """Refuses times that belong to a longer or shorter recording, or that count in other units."""
    levels = np.add.reduceat(np.abs(samples), np.arange(0, len(samples), HOP))
    start, end = min(word.bounds[0] for word in words), max(word.bounds[-1] for word in words)
    ends = f"its alignment ends at {end * FRAME_SECONDS:.2f} s, and its audio at {len(levels) * FRAME_SECONDS:.2f} s"
    sound = np.maximum(0, levels - 2 * np.quantile(levels, 0.05))
    if end > len(levels) + ROUNDING_FRAMES:
        raise SiannError(f"{ends}; align this audio, with times in seconds")
    if sound[start:end].sum() < MIN_SOUND_SHARE * sound.sum():
        raise SiannError(f"most of its sound lies outside its words: {ends}; check the alignment's frame shift")


def _find(words: Sequence[Word], first: int, tiers: Tiers, place: int, language: Language) -> tuple[int, int, int]:
    """The next words, from and up to, that the intervals from `place` spell, and where those intervals end.

    Aligners cut words in their own ways: `well-known` may be one or two, and so may `John's`.
    """
    interval, heard = tiers.words[place], None
    for start in range(first, len(words)):
        if interval.label == words[start].token:
            return start, start + 1, place + 1
        written, labelled, last, end = letters_of(words[start].text), letters_of(interval.label), start + 1, place + 1
        while written and written != labelled:
            if labelled.startswith(written) and last < len(words):
                written, last = written + letters_of(words[last].text), last + 1
            elif written.startswith(labelled) and end < len(tiers.words):
                labelled, end = labelled + letters_of(tiers.words[end].label), end + 1
            else:
                break
        if written and written == labelled:
            return start, last, end
        # One word may have several spellings, as in Han characters and Tâi-lô.
        heard = heard or tuple(phone.label for phone in _phones(tiers, interval, language))
        if heard in map(phones_of, words[start].pronunciations):
            return start, start + 1, place + 1
    expected = f"where its transcript has '{words[first].text}'" if first < len(words) else "after its transcript's end"
    raise SiannError(f"its alignment has '{interval.label}' at {interval.start:.2f} s, {expected}; align this text")


def _phones(tiers: Tiers, word: Interval, language: Language) -> list[Interval]:
    phones = []
    for phone in between(tiers.phones, word.start, word.end):
        if not (names := language.read_phone(phone.label)):
            if split_symbol(phone.label).phone.lower() in NOISE_PHONES:
                return []
            raise SiannError(f"its alignment has the phone '{phone.label}'; the phones must be {language.phone_set}")
        step = (phone.end - phone.start) / len(names)
        phones += [Interval(phone.start + i * step, phone.start + (i + 1) * step, name) for i, name in enumerate(names)]
    return phones


def _passed_over(words: Sequence[Word], unnamed: Sequence[Interval], time: float) -> list[AlignedWord]:
    """Words without an interval of their name. They take those with no name, if as many, or else no time at all."""
    spans = unnamed if len(unnamed) == len(words) else [Interval(time, time, "")] * len(words)
    return [AlignedWord(word, (), _frames(span[:2])) for word, span in zip(words, spans, strict=True)]


def _pair(
    words: Sequence[Word], span: Interval, phones: Sequence[Interval], vowels: Collection[str]
) -> list[AlignedWord]:
    """Words that were spoken in one span, by those of their pronunciations that are likest its phones."""
    heard, best, likest = [phone.label for phone in phones], None, 0.0
    choice: tuple[Pronunciation, ...]
    for choice in itertools.islice(itertools.product(*(word.pronunciations for word in words)), MAX_PRONUNCIATIONS):
        written = phones_of(sum(choice, ()))
        likeness = 1.0 if list(written) == heard else SequenceMatcher(None, written, heard).ratio()
        if likeness >= MIN_LIKENESS and likeness > likest and (times := _phone_times(written, phones, vowels)):
            best, likest = (choice, _frames(times)), likeness
    if best is None:
        return [AlignedWord(word, (), _frames(span[:2])) for word in words]
    choice, bounds = best
    ends = itertools.accumulate((len(phones_of(pronunciation)) for pronunciation in choice), initial=0)
    return [
        AlignedWord(word, pronunciation, bounds[first : last + 1])
        for word, pronunciation, (first, last) in zip(words, choice, itertools.pairwise(ends), strict=True)
    ]


def _phone_times(written: Sequence[str], phones: Sequence[Interval], vowels: Collection[str]) -> list[float] | None:
    """The start of each of `written`, then the end. Vowels pair one to one, or not at all.

    So do the consonants between two vowels, if there are as many. Otherwise they share their time evenly.
    """
    edges = [*(phone.start for phone in phones), phones[-1].end]
    ours = [-1, *(i for i, phone in enumerate(written) if phone in vowels), len(written)]
    theirs = [-1, *(i for i, phone in enumerate(phones) if phone.label in vowels), len(phones)]
    if len(ours) != len(theirs):
        return None
    times: list[float] = []
    for (a, b), (first, last) in zip(itertools.pairwise(ours), itertools.pairwise(theirs), strict=True):
        if b - a == last - first:
            times += edges[first + 1 : last + 1]
        elif b - a > 1:
            times += np.linspace(edges[first + 1], edges[last], b - a).tolist()
        else:
            # Consonants that the dictionary lacks are no part of a vowel, where they can be left outside the word.
            times.append(edges[first + 1 if last == len(phones) else last])
    return times


def _frames(times: Sequence[float]) -> tuple[int, ...]:
    return tuple(max(0, round(time / FRAME_SECONDS)) for time in times)
