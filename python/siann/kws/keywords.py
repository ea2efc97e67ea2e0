"""Keyword lists: `keyword | pronunciation | label=... | threshold=...` a line, or a NIST kwlist."""

import re
import unicodedata
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from pathlib import Path
from xml.etree import ElementTree

from siann.errors import Problem, SiannError, raise_problems
from siann.files import StrPath, read_lines
from siann.text.words import Language, Pronunciation, phones_of

MAX_KEYWORDS = 20000
MAX_PHONES = 60
MAX_CHARACTERS = 1000
RELIABLE_PHONES = 4
HEADINGS = {"keyword", "keywords", "關鍵詞", "關鍵字"}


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


def read_keywords(source: StrPath | Iterable[str], language: Language) -> list[Keyword]:
    """From a file or from its lines. Raises one error that lists every unusable line."""
    if isinstance(source, str | Path):
        name, lines = str(source), list(read_lines(source))
    else:
        name, lines = "keywords", [(f"keyword {i}", line.strip()) for i, line in enumerate(source, 1)]  # type: ignore[arg-type]
    is_xml = bool(lines) and re.match(r"<(\?xml|kwlist|!)", lines[0][1])
    entries = list(_nist_entries(name) if is_xml else _text_entries(lines))
    if len(entries) > MAX_KEYWORDS:
        raise SiannError(f"{name}: has more than the limit of {MAX_KEYWORDS} keywords; split the list")
    keywords: dict[str, Keyword] = {}
    problems = []
    for where, fields in entries:
        try:
            keyword = _parse(fields, language)
            if keywords.setdefault(f"{keyword.text}|{keyword.label * bool(is_xml)}", keyword) != keyword:
                raise SiannError(f"'{keyword.text}' is already listed with other settings; put them on one line")
        except SiannError as error:
            problems.append(Problem(where, str(error)))
    raise_problems(problems)
    if not keywords:
        raise SiannError(f"{name}: holds no keyword; write one on each line")
    return list(keywords.values())


def describe(keyword: Keyword, language: Language) -> str:
    """The pronunciations in use: phones and, in a tonal language, the tones that each syllable may be heard with."""
    return " | ".join(
        "  ".join(" ".join([*s.phones, "/".join(map(str, s.marks)) or "0"] if language.tonal else s.phones) for s in p)
        for p in keyword.pronunciations
    )


def short_keyword_warnings(keywords: Iterable[Keyword]) -> list[str]:
    advice = f"has fewer than {RELIABLE_PHONES} phones, so expect false alarms; lengthen it or raise its threshold"
    return [f"warning: '{keyword.text}' {advice}" for keyword in keywords if keyword.is_short]


def _text_entries(lines: Iterable[tuple[str, str]]) -> Iterator[tuple[str, list[str]]]:
    is_first = True
    for where, line in lines:
        # Spreadsheets add quotation marks and empty cells.
        line = re.sub(r"(^\"?|\s)[#＃].*", "", line).strip(",; \t")
        fields = [re.sub('^"(.*)"$', r"\1", field.strip()).strip() for field in re.split(r"[|｜\t]", line)]
        if fields := [field for field in fields if field]:
            if not (is_first and fields[0].lower() in HEADINGS):
                yield where, fields
            is_first = False


def _nist_entries(path: str) -> Iterator[tuple[str, list[str]]]:
    try:
        root = ElementTree.fromstring(Path(path).read_bytes().strip())
    except ElementTree.ParseError as error:
        raise SiannError(f"{path}:{error.position[0]}: not well-formed XML ({error}); correct it") from None
    for entry in root.iter("kw"):
        kwid = entry.get("kwid", "")
        yield f"{path}: kwid {kwid}", [(entry.findtext("kwtext") or "").strip(), f"label={kwid}"]


def _parse(fields: list[str], language: Language) -> Keyword:
    text, *others = fields
    if sum(map(len, fields)) > MAX_CHARACTERS:
        raise SiannError(f"longer than the limit of {MAX_CHARACTERS} characters; write one keyword on each line")
    readings, label, threshold = [], "", None
    for field in others:
        name, equals, value = (part.strip() for part in field.replace("＝", "=").partition("="))
        if not equals:
            readings.append(field)
        elif name.lower() == "label":
            label = value
        elif name.lower() == "threshold":
            threshold = _threshold(value)
        else:
            raise SiannError(f"'{name}' is not a setting; write label=... or threshold=...")
    for reading in readings or [text]:
        if re.search(r"(?<!\d)[,;，；、]|[,;，；、]\D|(?i:label|threshold)\s*=", reading) or (
            readings and re.fullmatch(r"[\d.,]+", reading)
        ):
            raise SiannError(f"'{reading}' is not one keyword; separate fields with |, as in: keyword | threshold=0.8")
    pronunciations = tuple(dict.fromkeys(p for reading in readings or [text] for p in language.keyword(reading)))
    if any(len(phones_of(p)) > MAX_PHONES for p in pronunciations):
        raise SiannError(f"longer than the limit of {MAX_PHONES} phones; write one keyword on each line")
    return Keyword(text, tuple(readings or [text]), pronunciations, label, threshold)


def _threshold(text: str) -> float:
    number = unicodedata.normalize("NFKC", text).replace(",", ".")
    if not re.fullmatch(r"0?\.\d+|0|1(\.0*)?", number):
        raise SiannError(f"the threshold must be a number from 0 to 1, not '{text}'")
    return float(number)
