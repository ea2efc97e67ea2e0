"""Written Taiwanese, in Han characters, romanisation or both, as words of syllables with their citation tones."""

import re
import unicodedata
from collections.abc import Iterator, Sequence
from functools import lru_cache
from typing import NamedTuple

from siann.errors import SiannError
from siann.text.glosses import passages
from siann.text.han import HAN, romanise
from siann.text.romanisation import DOTS, LATIN, Spelling, has_tone_mark, parse_syllable, standard_letters
from siann.text.sandhi import NEUTRAL
from siann.text.scanning import Piece, Rule, plain_forms, refuse_tags, scan, text_after, text_before, unreadable_problem
from siann.text.taiwanese_numbers import NUMBER, say_number
from siann.text.words import MAX_READINGS

# The accent variants of one syllable.
Choices = tuple[Spelling, ...]


class Written(NamedTuple):
    """One word, romanised. `has_tones` is false if its writer gave none."""

    text: str
    syllables: tuple[Choices, ...] = ()
    has_tones: bool = True
    ends_phrase: bool = False
    problem: str = ""


Stretch = list[list[Written]]
# What a rule reads: the hyphens that join it to the word before, and its words, each in the ways that it may be said.
_Found = tuple[str, list[list[Written]]]

_JOIN = r"(?P<join>(?<!-)--?)?"
_SYLLABLES = rf"{LATIN}(?:{LATIN}|[0-9]|[{DOTS}](?={LATIN}))*+"
_ROMANISED = re.compile(rf"{_JOIN}(?P<word>{_SYLLABLES}(?:(?:--?|/){_SYLLABLES})*+)")
_CODE = re.compile(rf"{_ROMANISED.pattern}(?:-[0-9]++)++")
_CHARACTERS = re.compile(rf"{_JOIN}(?P<run>[{HAN}](?:[{HAN}々]|--?[{HAN}])*+)")
_NUMBER = re.compile(rf"{_JOIN}(?:{NUMBER.pattern})")
_TONE_NUMBER = re.compile(f"{LATIN}[0-9]")
_RANGE = re.compile(r"(?<=[0-9])[-~](?=[0-9])")
_PHRASE_ENDS = set(".,;:!?。、()—―─")


def plain(text: str) -> str:
    # Raised digits are tones.
    text = re.sub(f"(?<={LATIN}|ⁿ)[¹²³⁰⁴-⁹]", lambda digit: unicodedata.normalize("NFKC", digit[0]), text)
    text = standard_letters(plain_forms(standard_letters(text)))
    text = re.sub("[‐‑–]|(?<![0-9 ])−", "-", text)
    text = re.sub("[】〕〗]", ")", re.sub("[【〔〖]", "(", text))
    # Two hyphens mark a neutral tone only when they touch its syllable.
    return re.sub(r"-{3,}|--(?=\s)", "——", text)


def read(text: str, accent: str, *, is_keyword: bool = False) -> list[Stretch]:
    """The readings of each stretch of a plain text."""
    stretches: list[Stretch] = []
    for spellings in passages(text, is_keyword=is_keyword):
        if len(spellings) == 1:
            _extend(stretches, spellings[0], accent, is_keyword)
        else:
            readings: Stretch = []
            for spelling in spellings if is_keyword else spellings[:MAX_READINGS]:
                stretches_read: list[Stretch] = []
                _extend(stretches_read, spelling, accent, is_keyword)
                readings.append([word for stretch in stretches_read for word in stretch[0]])
            stretches.append(readings)
    _end_phrase(stretches)
    return stretches


def _extend(stretches: list[Stretch], text: str, accent: str, is_keyword: bool) -> None:
    rules: list[Rule[_Found]] = [
        (_CODE, _code),
        (_ROMANISED, _romanised),
        (_CHARACTERS, lambda match: (match["join"], [[_parse(word)] for word in romanise(match["run"], accent)])),
        (_RANGE, lambda _: ("", [[_parse("kàu"), Written("")]])),
        (_NUMBER, _number),
    ]
    pieces = list(scan(text, rules))
    if is_keyword:
        refuse_tags(pieces)
    is_open = bool(stretches) and not any(word.ends_phrase for reading in stretches[-1] for word in reading[-1:])
    for piece in _without_doubtful_tones(pieces):
        if piece.result:
            join, words = piece.result
            for ways in words:
                # A particle such as 啦 comes with its own hyphens.
                dashes = max(join or "", "--" * ways[0].text.startswith("--"))
                _append(stretches, ways, dashes, is_open)
                join, is_open = "", True
        elif piece.kind == "unreadable":
            stretches.append([[Written(piece.text, problem=unreadable_problem(piece.text))]])
        elif piece.text in _PHRASE_ENDS:
            _end_phrase(stretches)
            is_open = False


def _append(stretches: list[Stretch], ways: list[Written], dashes: str, is_open: bool) -> None:
    """A word that hyphens join to the one before becomes part of it."""
    if dashes == "--":
        ways = [way._replace(text="--" + way.text.lstrip("-"), syllables=_neutral(way.syllables)) for way in ways]
    readings = stretches[-1] if dashes and is_open else []
    is_joinable = all(reading and reading[-1].syllables for reading in readings) and all(w.syllables for w in ways)
    if readings and is_joinable and len(readings) * len(ways) <= MAX_READINGS:
        stretches[-1] = [[*reading[:-1], _joined(reading[-1], way)] for reading in readings for way in ways]
    else:
        stretches.append([[way] if way.text else [] for way in ways])


def _joined(first: Written, second: Written) -> Written:
    stays_neutral = first.syllables[-1][0].tone == NEUTRAL
    return Written(
        f"{first.text}{'' if second.text.startswith('-') else '-'}{second.text}",
        first.syllables + (_neutral(second.syllables) if stays_neutral else second.syllables),
        first.has_tones or second.has_tones,
    )


def _neutral(syllables: Sequence[Choices]) -> tuple[Choices, ...]:
    return tuple(tuple(choice._replace(tone=NEUTRAL) for choice in choices) for choices in syllables)


def _end_phrase(stretches: list[Stretch]) -> None:
    for reading in stretches[-1] if stretches else ():
        reading[-1:] = [word._replace(ends_phrase=True) for word in reading[-1:]]


def _code(match: re.Match[str]) -> _Found | None:
    """COVID-19 is one foreign word, and the digit in tshiu-2 may be a tone, but tē-3 is a word and a number."""
    word = _parse(match["word"])
    if not word.problem and re.fullmatch(r"-*[a-zA-Z\u0358/-]+-[0-9]", match[0]):
        word = Written("", problem=doubtful_tone(match[0]))
    return ("", [[word._replace(text=match[0].lstrip("-"))]]) if word.problem else None


def doubtful_tone(text: str) -> str:
    return f"a digit in '{text}' may be a tone or a number; join a tone to its syllable, or write the number in words"


def _romanised(match: re.Match[str]) -> _Found:
    has_tones = has_tone_mark(match["word"]) or bool(re.search("[0-9]", match["word"]))
    return match["join"], [[way._replace(has_tones=has_tones) for way in _whole_variants(_parse(match["word"]))]]


def _number(match: re.Match[str]) -> _Found:
    before = text_before(match)
    is_negative = match["join"] and not before[-1:].isalnum() and not has_tone_mark(before[-1:])
    ways = [] if is_negative else say_number(match, before, text_after(match))
    problem = f"'{match[0]}' may be said in too many ways; write it in Han characters or Tâi-lô"
    return match["join"], [[_parse(way) for way in ways] or [Written(match[0], problem=problem)]]


@lru_cache(maxsize=1 << 14)
def _parse(word: str) -> Written:
    if unknown := re.search(f"[{HAN}々]", word):
        return Written(word, problem=f"no Taiwanese reading is known for '{unknown[0]}'; give it in Tâi-lô")
    syllables: list[Choices] = []
    is_neutral = False
    try:
        for dashes, part in re.findall("(-*)([^-]+)", re.sub(f"(?<=[0-9])(?={LATIN})", "-", word)):
            is_neutral |= len(dashes) > 1
            choices = tuple(map(parse_syllable, part.split("/")))
            syllables += _neutral([choices]) if is_neutral else [choices]
    except SiannError as error:
        return Written(word, problem=str(error))
    return Written(word, tuple(syllables))


def _whole_variants(word: Written) -> list[Written]:
    """A slash may part two spellings of one syllable, as in hué/hé-tshia, or of the word, as in hué-tshia/hé-tshia."""
    sides = [_parse(side) for side in word.text.split("/")] if word.syllables and "/" in word.text else []
    if sides and (length := min(len(side.syllables) for side in sides)) > 1:
        first, second = ([choices[0] for choices in side.syllables] for side in sides[:2])
        across = _likeness(first[-1], second[0])
        if across == 0 or (across == 1 and sum(map(_likeness, first, second)) > length):
            return sides
    return [word]


def _likeness(one: Spelling, other: Spelling) -> int:
    return sum(a == b for a, b in zip(one, other, strict=True))


def _without_doubtful_tones(pieces: Sequence[Piece[_Found]]) -> Iterator[Piece[_Found]]:
    """Where the other words do not number their tones, the digit in khui3 or A1 may well be a number."""
    typed = [piece.text for piece in pieces if piece.result and not any(w[0].problem for w in piece.result[1])]
    numbered = {text for text in typed if _TONE_NUMBER.search(text)}
    if not numbered:
        yield from pieces
        return
    has_marks, has_han = any(map(has_tone_mark, typed)), any(re.search(f"[{HAN}]", text) for text in typed)
    doubtful = f"{LATIN}+[23567]|[A-Z][0-9]" if has_marks else "[A-Z][0-9]"
    is_doubtful = (has_marks or has_han) and all(re.fullmatch(doubtful, t) and not has_tone_mark(t) for t in numbered)
    for piece in pieces:
        if is_doubtful and piece.text in numbered:
            problem = f"the digit in '{piece.text}' may be a tone or a number; use a tone mark, or a space before it"
            yield piece._replace(result=("", [[Written(piece.text, problem=problem)]]))
        else:
            yield piece
