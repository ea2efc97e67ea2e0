"""Keyword lists: `keyword | pronunciation | label=... | threshold=...` a line, or a NIST kwlist."""

import os
import re
import unicodedata
from collections.abc import Iterable
from dataclasses import dataclass, replace
from typing import Any

from siann.errors import Problem, SiannError, note, raise_problems
from siann.files import StrPath
from siann.text.han import HAN
from siann.text.keyword_lists.entries import Entry, not_one_keyword, text_entries
from siann.text.keyword_lists.kwlist import is_kwlist, nist_entries, read_declared
from siann.text.keyword_lists.rows import MAX_CHARACTERS, placed, too_long
from siann.text.words import MAX_PRONUNCIATIONS, Language, Pronunciation, phones_of

MAX_KEYWORDS = 20000
MAX_PHONES = 60
RELIABLE_PHONES = 4

# Another keyword, or a setting that no | sets apart. PocketSphinx's thresholds look like /1e-20/.
_SEVERAL = re.compile(rf"[;；、]|[{HAN}]\s*[/／,，]\s*[{HAN}]|(?i:label|threshold)\s*[=:]|\s0\.\d+$|/\d[\d.e+-]*/$")
# These part keywords too, unless the list's form shows that a cell is one phrase.
_PERHAPS_SEVERAL = re.compile(rf"(?<!\d)[,，]|[,，]\D|[{HAN}]{{2}}\s*[。．•]\s*[{HAN}]{{2}}|\S\s+/\s+\S")
_READING_IN_BRACKETS = re.compile(rf"(?<=[{HAN}。！？!?」])\s*[(（【〔〖][^{HAN}()（）]+[)）】〕〗]")


@dataclass(frozen=True)
class Keyword:
    """`text` is as the list spells it. `readings` are the spellings that its pronunciations came from."""

    text: str
    readings: tuple[str, ...]
    pronunciations: tuple[Pronunciation, ...]
    label: str = ""
    threshold: float | None = None

    @property
    def is_short(self) -> bool:
        return any(len(phones_of(p)) < RELIABLE_PHONES for p in self.pronunciations)


def read_keywords(source: StrPath | Iterable[str] | Iterable[Keyword], language: Language) -> list[Keyword]:
    """From a file, from its lines, or from a string that names no file. One error lists every unusable line."""
    if isinstance(source, list) and source and all(isinstance(item, Keyword) for item in source):
        return source
    is_file = isinstance(source, os.PathLike) or (isinstance(source, str) and _names_a_file(source, language))
    name, lines = _lines(source, is_file)
    is_xml = is_kwlist(lines)
    entries = nist_entries(name, lines) if is_xml else text_entries(lines, language, may_have_title=is_file)
    if len(entries) > MAX_KEYWORDS:
        raise SiannError(f"{name}: has more than the limit of {MAX_KEYWORDS} keywords; split the list")
    keywords: dict[tuple[str, str], Keyword] = {}
    problems = []
    for entry in entries:
        try:
            keyword = _parse(entry, language)
            key = (unicodedata.normalize("NFC", keyword.text), keyword.label if is_xml else "")
            keywords[key] = _merged(keywords.get(key, keyword), keyword)
        except SiannError as error:
            problems.append(Problem(entry.where, str(error)))
    raise_problems(problems)
    if not keywords:
        raise SiannError(f"{name}: holds no keyword; write one on each line")
    return list(keywords.values())


def plain_keywords(texts: Iterable[str], language: Language) -> list[Keyword]:
    """Of words that were drawn from transcripts, and so have no fields or remarks."""
    return [Keyword(text, (text,), language.keyword(text)) for text in dict.fromkeys(texts)]


def other_accents(keyword: Keyword, language: Language) -> list[Pronunciation]:
    """The regular variants that are not among its pronunciations."""
    ways = dict.fromkeys(way for written in keyword.pronunciations for way in language.accents(written))
    return [way for way in ways if way not in keyword.pronunciations][:MAX_PRONUNCIATIONS]


def describe(keyword: Keyword, language: Language) -> str:
    return " | ".join(map(language.describe, keyword.pronunciations))


def short_keyword_warnings(keywords: Iterable[Keyword]) -> list[str]:
    advice = f"has fewer than {RELIABLE_PHONES} phones, so expect false alarms; lengthen it or raise its threshold"
    return [f"warning: '{keyword.text}' {advice}" for keyword in keywords if keyword.is_short]


def _lines(source: StrPath | Iterable[Any], is_file: bool) -> tuple[str, list[tuple[str, str]]]:
    """What to call the list, and each line after its place."""
    if isinstance(source, os.PathLike) or (is_file and isinstance(source, str)):
        name = os.fspath(source)
        return name, placed(f"{name}:", read_declared(name).split("\n"))
    if isinstance(source, str):
        name = f"'{source[:40]}' (no such file, so read as keywords)"
        return name, placed(f"{name}:", source.splitlines())
    given = list(source) if isinstance(source, Iterable) else [source]
    if not all(isinstance(line, str) for line in given):
        raise SiannError("keywords: give a file's path, a keyword, or a list of strings")
    return "keywords", placed("keyword ", given)


def _names_a_file(text: str, language: Language) -> bool:
    """Even a missing one, so that a mistyped path is not searched for as a keyword."""
    # A slash also parts the accent variants of a Taiwanese syllable.
    like_a_path = r"\.[A-Za-z]{2,5}$|\\|^[.~]*/" + ("" if language.is_romanised else "|/")
    return os.path.lexists(text) or bool(re.search(like_a_path, text) and not re.search("[|\n\0]", text))


def _parse(entry: Entry, language: Language) -> Keyword:
    if entry.problem or not entry.text:
        raise SiannError(entry.problem or "has no keyword; write one, or remove the entry")
    readings = list(map(language.as_reading, entry.readings)) or [entry.text]
    if sum(map(len, readings)) > MAX_CHARACTERS:
        raise SiannError(too_long(MAX_CHARACTERS, "characters"))
    settings: dict[str, str] = {}
    for name, value in entry.settings:
        if name.lower() not in ("label", "threshold"):
            raise SiannError(f"'{name}' is not a setting; write label=... or threshold=...")
        if settings.setdefault(name.lower(), value) != value:
            raise SiannError(f"has two values for {name}; keep one")
    for reading in (reading for reading in readings if not language.has_entry(reading)):
        _check_is_one(reading, entry, language)
        _check_is_speech(reading, entry, language)
    ways = [language.keyword(reading) for reading in readings]
    if any(len(phones_of(variants[0])) > MAX_PHONES for variants in ways):
        raise SiannError(too_long(MAX_PHONES, "phones"))
    # Nobody says a telephone number in hundreds and thousands, so such a reading is no reason to refuse it.
    pronunciations = tuple(dict.fromkeys(p for variants in ways for p in variants if len(phones_of(p)) <= MAX_PHONES))
    text = entry.text if entry.readings else _READING_IN_BRACKETS.sub("", entry.text)
    threshold = _threshold(settings["threshold"]) if "threshold" in settings else None
    if not (entry.readings or entry.is_one_phrase) and re.search(rf"[{HAN}]{{2}}\s+[{HAN}]{{2}}", text):
        note(entry.where, f"'{text}' is read as one phrase, as a space does not part keywords")
    return Keyword(text, tuple(readings), pronunciations, settings.get("label", ""), threshold)


def _check_is_one(reading: str, entry: Entry, language: Language) -> None:
    glossless = _READING_IN_BRACKETS.sub("", reading)
    # A sentence with one reading for the whole of it may hold any punctuation.
    is_glossed = glossless != reading and not re.search(rf"[)）].*[{HAN}]", reading)
    is_several = _SEVERAL.search(glossless) or (not entry.is_one_phrase and _PERHAPS_SEVERAL.search(glossless))
    if (
        (is_several and not is_glossed)
        or (entry.readings and re.fullmatch(r"[\d.,]+%?", reading))
        or (
            not (language.is_romanised or language.holds_phones(reading))
            and not entry.is_one_phrase
            and re.search(r"(?i)[a-z]{2}(?!(?<=and)/or\b)/[a-z]{2}", reading)
        )
    ):
        raise SiannError(not_one_keyword(reading))
    if len(re.findall("[(（]", reading)) != len(re.findall("[)）]", reading)):
        raise SiannError(f"'{reading}' has a bracket without its pair; add or remove one")
    if re.search(r"[*＊]", reading):
        raise SiannError(f"'{reading}' has a *, but a keyword is no pattern; list each form on its own line")


def _check_is_speech(reading: str, entry: Entry, language: Language) -> None:
    """Ids, counts and remarks can all be read aloud, but nobody means them to be."""
    if language.holds_phones(reading):
        return
    if reading != entry.text and language.holds_a_code(reading):
        raise SiannError(f"'{reading}' is not a pronunciation; spell out digits and signs, or write label={reading}")
    remark = language.remark.search(reading)
    if remark and not entry.is_one_phrase and not _READING_IN_BRACKETS.search(reading):
        remedy = "put # and a space before that, or if it is said write the keyword in words alone"
        raise SiannError(f"'{reading}' may end in a remark or a count; {remedy}")


def _merged(first: Keyword, second: Keyword) -> Keyword:
    """A keyword listed twice has the readings of both."""
    if (first.label, first.threshold) != (second.label, second.threshold):
        raise SiannError(f"'{second.text}' is already listed with other settings; put them on one line")
    return replace(
        first,
        readings=tuple(dict.fromkeys(first.readings + second.readings)),
        pronunciations=tuple(dict.fromkeys(first.pronunciations + second.pronunciations)),
    )


def _threshold(text: str) -> float:
    number = unicodedata.normalize("NFKC", text).replace(",", ".")
    if not re.fullmatch(r"(\d+\.?\d*|\.\d+)([eE][-+]?\d+)?", number) or float(number) > 1:
        raise SiannError(f"the threshold must be a number from 0 to 1, not '{text}'")
    return float(number)
