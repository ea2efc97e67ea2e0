"""Cutting typed text into pieces, so that each character is read by a rule, known to be silent, or named."""

import html
import re
import unicodedata
from collections.abc import Callable, Iterator, Sequence
from functools import cache
from typing import Generic, NamedTuple, TypeVar

from siann.errors import SiannError

Result = TypeVar("Result")
# A pattern, and what reads its match. By returning None, a rule leaves the text to the next.
Rule = tuple[re.Pattern[str], Callable[[re.Match[str]], Result | None]]

_TIME = r"(?:\d\d?:)?\d\d:\d\d"
_NOISES = (
    "laugh(?:s|ter|ing)?|applause|music|cough(?:s|ing)?|sighs?|noise|silence|pause|inaudible|unintelligible|crosstalk"
    "|chuckles?|breath(?:es|ing)?|clears throat|笑聲?|掌聲|音樂|咳嗽?|噪音|雜音"
)
_TAGS = (
    # Subtitles: a cue's number, times and settings, and the head of a WebVTT file.
    rf"(?:^\d{{1,6}}[ \t\r]*\n\s*|\d{{1,6}}\s+(?={_TIME},))?{_TIME}[.,]\d{{1,3}} *--> *{_TIME}[.,]\d{{1,3}}"
    r"(?: +(?:align|line|position|region|size|vertical):\S+)*",
    r"\AWEBVTT\b(?:\s+(?:Kind|Language): \S+)*",
    rf"<{_TIME}[.,]\d+>|\((?:\d\d?:)\d\d:\d\d\)|\(0\d?:\d\d\)",
    # Brackets around more than a few words hold speech.
    r"\[ *(?:[^\s\[\]]{1,40} +){0,5}[^\s\[\]]{1,40} *\]|\{ *(?:[^\s{}]{1,40} +){0,5}[^\s{}]{1,40} *\}",
    r"</?[^\W\d](?:[^<>\n]{0,80}[^<>\s])?>",
    rf"(?i:\( *(?:{_NOISES}) *\)|\*(?:{_NOISES})\*|【(?:{_NOISES})】)",
    r"(?<!\S)(?:![A-Z_]{2,20}|%[A-Z]{2,20}|\+\+\w{1,20}\+\+)(?!\w)",
    r"(?i:(?:speaker|spk)[ _]?(?:\d{1,3}|(?<=[ _])[a-z]) ?:(?!\d))|(?<!\S)>>+",
)
TAG = re.compile("|".join(_TAGS), re.MULTILINE)
_SPACE = re.compile(r"\s+")
# Unicode calls these punctuation, but people say them; and it calls these symbols, but nobody does.
_SPOKEN_PUNCTUATION = "#%&@\\§¶‰‱"
_SILENT_SYMBOLS = "|~`®™♪♫♬─━●○■□◆◇▪►▶★☆"
# Their plain forms would join the number or word beside them: 2² is not 22.
_KEPT_FORMS = ("<super>", "<circle>")


class Piece(NamedTuple, Generic[Result]):
    """`kind` is "read", with a rule's `result`; "tag"; "punctuation"; or "unreadable"."""

    kind: str
    text: str
    result: Result | None = None


def plain_forms(text: str) -> str:
    """Without full-width and other variant forms, HTML's entities, and characters that only steer the display."""
    text = re.sub(r"&#?\w{1,8};", lambda entity: html.unescape(entity[0]), text)
    text = re.sub(r"(?<=\d)(?=[¼-¾⅐-⅞])", " ", text)
    return unicodedata.normalize("NFC", "".join(map(_plain_form, text)))


@cache
def _plain_form(character: str) -> str:
    form = unicodedata.decomposition(character)
    if unicodedata.category(character) == "Cf" or "VARIATION SELECTOR" in unicodedata.name(character, ""):
        return ""
    plain = unicodedata.normalize("NFKC", character)
    # A loose accent's plain form is a space and a combining mark.
    if form.startswith(_KEPT_FORMS) or (plain.startswith(" ") and plain != " "):
        return character
    return plain


def is_tag(text: str) -> bool:
    """Whether it marks a noise, a speaker or a time, and so gives no word."""
    return bool(TAG.fullmatch(text))


def scan(text: str, rules: Sequence[Rule[Result]]) -> Iterator[Piece[Result]]:
    """All of the text but its white space, in order."""
    position, unreadable = 0, ""
    while position < len(text):
        space = _SPACE.match(text, position)
        piece = Piece("space", space[0]) if space else _piece_at(text, position, rules)
        position += len(piece.text)
        if piece.kind == "unreadable":
            unreadable += piece.text
        if unreadable and (piece.kind != "unreadable" or position == len(text)):
            yield Piece("unreadable", unreadable)
            unreadable = ""
        if piece.kind not in ("space", "unreadable"):
            yield piece


def _piece_at(text: str, position: int, rules: Sequence[Rule[Result]]) -> Piece[Result]:
    if tag := TAG.match(text, position):
        return Piece("tag", tag[0])
    for pattern, read in rules:
        if (match := pattern.match(text, position)) and (result := read(match)) is not None:
            return Piece("read", match[0], result)
    return Piece("punctuation" if is_silent(text[position]) else "unreadable", text[position])


def is_silent(character: str) -> bool:
    is_punctuation = unicodedata.category(character).startswith("P") and character not in _SPOKEN_PUNCTUATION
    return is_punctuation or character in _SILENT_SYMBOLS


def text_before(match: re.Match[str]) -> str:
    """As much as a rule needs for context."""
    return match.string[max(0, match.start() - 24) : match.start()]


def text_after(match: re.Match[str]) -> str:
    return match.string[match.end() : match.end() + 24]


def named(character: str) -> str:
    """So that one which is invisible, or looks like another, can be found."""
    code = f"U+{ord(character):04X} {unicodedata.name(character, '')}".strip()
    return f"'{character}' ({code})" if character.isprintable() else code


def unreadable_problem(text: str) -> str:
    return f"{named(text[0])} has no reading; write what is said, or remove it"


def refuse_tags(pieces: Sequence[Piece[Result]]) -> None:
    """A keyword is all speech."""
    for piece in pieces:
        if piece.kind == "tag":
            raise SiannError(f"'{piece.text}' marks a noise or a remark; write only what is said, or put # before it")
