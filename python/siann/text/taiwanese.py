"""Taiwanese words and phrases, with the tones that are heard after sandhi. Tones have their Tâi-lô numbers."""

import itertools
import math
import re
import unicodedata
from collections.abc import Iterable
from functools import cache
from typing import Any

from siann.errors import SiannError
from siann.text.romanisation import FINAL_PHONES, INITIALS, Spelling, parse_forpa, parse_syllable
from siann.text.words import MAX_PRONUNCIATIONS, Pronunciation, Syllable, Transcript, Word

TONES = (1, 2, 3, 4, 5, 7, 8)
TONE_CLASSES = ("level", "rising", "falling", "checked")
CLASS_OF_TONE = {1: 0, 7: 0, 5: 1, 2: 2, 3: 2, 4: 3, 8: 3}
NEUTRAL = 0

# Tone 5 becomes 7 in the south and 3 in the north.
_SANDHI = {1: (7,), 2: (1,), 3: (2,), 5: (7, 3), 7: (3,), 4: (8,), 8: (4,), 9: (5,)}
_SANDHI_OF_FINAL_H = {4: (2,), 8: (3,)}
_RAISED_BEFORE_A = {2: 1, 3: 7}
_DIMINUTIVE = Spelling("", "a", 2)
_HAN = "\u3007\u3400-\u9fff\uf900-\ufaff\U00020000-\U0003ffff"
_LETTER = "(?:[^\\W_]|[\u0300-\u036f·•])"
_WORD = re.compile(rf"(?:--)?{_LETTER}+(?:(?:-+|/){_LETTER}+)*(\s*[.,;:!?。、()]+)?")

# The accent variants of one syllable.
Choices = tuple[Spelling, ...]


class Taiwanese:
    code = "tw"
    phones: tuple[str, ...] = INITIALS + FINAL_PHONES
    initials = frozenset(INITIALS)
    codas = frozenset(phone for phone in FINAL_PHONES if phone.startswith("-"))
    tonal = True

    def transcript(self, text: str) -> Transcript:
        return [((word,),) for word in self.words(text)]

    def words(self, text: str) -> list[Word]:
        found = list(_WORD.finditer(_romanise(_plain(text), "south")))
        words = []
        for match in found:
            typed = match[0].removesuffix(match[1] or "")
            try:
                syllables = _parse(typed)
                ends_phrase = bool(match[1]) or match is found[-1]
                words.append(Word(typed, _token(syllables), _pronounce(syllables, ends_phrase=ends_phrase)))
            except SiannError as error:
                words.append(Word(typed, typed, (), str(error)))
        return words

    def keyword(self, text: str) -> tuple[Pronunciation, ...]:
        text = _plain(text)
        if forpa := _declared_forpa(text):
            # ForPA writes the tones as spoken, so only the last syllable may still change.
            *spoken, last = forpa
            return _with_final_m(
                [(*(_syllable(s, _citation(s)) for s in spoken), *_pronounce([(last,)], ends_phrase=False)[0])]
            )
        readings = dict.fromkeys(_romanise(text, accent) for accent in ("south", "north"))
        return _with_final_m(p for reading in readings for p in _pronounce(_parse(reading), ends_phrase=False))

    def units(self, text: str) -> list[set[str]]:
        text = _plain(text)
        if forpa := _declared_forpa(text):
            return [*map(_before_sandhi, forpa[:-1]), {str(forpa[-1])}]
        south, north = (_parse(_romanise(text, accent)) for accent in ("south", "north"))
        pairs = zip(south, north if len(north) == len(south) else south, strict=True)
        return [{str(spelling) for spelling in one + other} for one, other in pairs]


def _declared_forpa(text: str) -> list[Spelling]:
    declared = re.fullmatch(r"forpa\s*:\s*(.*)", text, re.IGNORECASE)
    return [parse_forpa(part) for part in re.split(r"[\s_-]+", declared[1])] if declared else []


def _before_sandhi(spoken: Spelling) -> set[str]:
    plain = {str(spoken._replace(tone=tone)) for tone, changed in _SANDHI.items() if spoken.tone in changed}
    with_h = (tone for tone, changed in _SANDHI_OF_FINAL_H.items() if spoken.tone in changed)
    return plain | {str(spoken._replace(final=spoken.final + "h", tone=tone)) for tone in with_h}


def _plain(text: str) -> str:
    text = unicodedata.normalize("NFKC", text.replace("ⁿ", "nn").replace("ᴺ", "nn"))
    return re.sub("[‐‑–−]", "-", text).replace("—", "--").replace("\u200b", "")


@cache
def _converter(accent: str) -> Any:
    from taibun import Converter

    return Converter(dialect=accent, punctuation="none")


def _romanise(text: str, accent: str) -> str:
    return re.sub(f"[{_HAN}]+", lambda han: f" {_converter(accent).get(han[0])} ", text).replace(" -", "-")


def _parse(text: str) -> list[Choices]:
    if unknown := re.search(f"[{_HAN}]", text):
        raise SiannError(f"no Taiwanese reading is known for '{unknown[0]}'; give it in Tâi-lô")
    syllables = []
    for word in text.split():
        neutral = False
        for dashes, part in re.findall(rf"(-*)({_LETTER}+(?:/{_LETTER}+)*)", re.sub(r"(?<=\d)(?=[a-zA-Z])", "-", word)):
            neutral |= len(dashes) > 1
            choices = map(parse_syllable, part.split("/"))
            syllables.append(tuple(choice._replace(tone=NEUTRAL) if neutral else choice for choice in choices))
    if not syllables:
        raise SiannError("holds no syllable; write Han characters, Tâi-lô or Pe̍h-ōe-jī")
    return syllables


def _token(syllables: list[Choices]) -> str:
    return "-".join("/".join(map(str, choices)) for choices in syllables)


def _pronounce(syllables: list[Choices], *, ends_phrase: bool) -> tuple[Pronunciation, ...]:
    if math.prod(map(len, syllables)) > MAX_PRONUNCIATIONS:
        raise SiannError(f"has more than {MAX_PRONUNCIATIONS} accent variants; write fewer")
    return tuple(
        tuple(_syllable(spelling, _spoken_tones(choice, i, ends_phrase)) for i, spelling in enumerate(choice))
        for choice in itertools.product(*syllables)
    )


def _with_final_m(pronunciations: Iterable[Pronunciation]) -> tuple[Pronunciation, ...]:
    """The syllable m is too rare to train well, and sounds like the m that ends a syllable, so either may match."""
    return tuple(
        dict.fromkeys(
            tuple(s._replace(phones=tuple(m if phone == "mm" else phone for phone in s.phones)) for s in pronunciation)
            for pronunciation in pronunciations
            for m in ("mm", "-m")
        )
    )


def _syllable(spelling: Spelling, tones: tuple[int, ...]) -> Syllable:
    return Syllable(spelling.phones, int(bool(spelling.initial)), tuple(dict.fromkeys(tones)))


def _citation(spelling: Spelling) -> tuple[int, ...]:
    return () if spelling.tone == NEUTRAL else (5 if spelling.tone == 9 else spelling.tone,)


def _spoken_tones(word: tuple[Spelling, ...], place: int, ends_phrase: bool) -> tuple[int, ...]:
    """The tones that a syllable may be heard with, the likeliest first. A neutral tone has no contour of its own."""
    spelling, following = word[place], word[place + 1 : place + 3]
    if spelling.tone == NEUTRAL or (following[0].tone == NEUTRAL if following else ends_phrase):
        return _citation(spelling)
    changed = _SANDHI[spelling.tone]
    if spelling.final.endswith("h"):
        changed = _SANDHI_OF_FINAL_H.get(spelling.tone, changed)
    if not following:
        return changed + _citation(spelling)
    if following[0] == _DIMINUTIVE:
        return tuple(_RAISED_BEFORE_A.get(tone, tone) for tone in changed)
    if following == (spelling, spelling) and spelling.tone in (1, 5, 7, 8):
        return (5,)
    return changed
