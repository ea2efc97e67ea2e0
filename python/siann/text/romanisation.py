"""One Taiwanese syllable, from Tâi-lô, Pe̍h-ōe-jī or ForPA, as an initial, a final and a citation tone."""

import re
import unicodedata
from functools import cache
from typing import NamedTuple

from siann.errors import SiannError

INITIALS = ("p", "ph", "b", "m", "t", "th", "n", "l", "k", "kh", "g", "ng", "h", "ts", "tsh", "s", "j")
# A final is built from smaller phones, so a keyword can use one that the training speech lacks.
FINAL_PHONES = (
    *("a", "e", "i", "o", "oo", "u", "y", "w", "ann", "enn", "inn", "onn", "unn"),
    *("mm", "nng", "-m", "-n", "-ng", "-p", "-t", "-k"),
)
_TONE_MARKS = {"\u0301": 2, "\u0300": 3, "\u0302": 5, "\u030c": 7, "\u0304": 7, "\u030d": 8, "\u030b": 9, "\u0306": 9}
_TO_TAILO = (
    *(("o\u0358", "oo"), ("u\u0324", "ir"), ("o\u0324", "er"), ("^chh", "tsh"), ("^ch", "ts"), ("ou", "oo")),
    *(("(?<!o)o([ae])", r"u\1"), ("ie([nt])$", r"ia\1"), ("e(ng|k)$", r"i\1"), ("hnn$", "nnh"), ("oonn", "onn")),
    ("or", "o"),
)
_FORPA_INITIALS = {"b": "p", "p": "ph", "bh": "b", "d": "t", "t": "th", "g": "k", "k": "kh", "gh": "g"}
_FORPA_INITIALS |= {"z": "ts", "c": "tsh", "r": "j"}
_FORPA_TONES = {1: 1, 2: 7, 3: 3, 4: 2, 5: 5, 6: 8, 7: 4, 8: 4, 9: 9, 0: 0}
_VOWELS = "iau|uai|ai|au|ia|ioo|io|iu|ua|uee|ue|ui|ere|ire|er|ir|ee|oo|[aeiou]"
_RARE_FINALS = "(?:m|ng|irinn|ie|oi|eu)h?"
_SYLLABLE = re.compile(
    rf"(?P<initial>tsh|ts|ph|th|kh|ng|[pbmtnlkghsj]|)(?P<final>(?:{_VOWELS})(?:nn)?(?:ng|[mnptkh])?|{_RARE_FINALS})"
)
# What people type for the dot of o͘.
DOTS = "·•‧・･˙∙⋅"
_MARKS = "[\u0300-\u036f]*"
LATIN = "[A-Za-zÀ-ÖØ-öø-ɏḀ-ỿ\u0300-\u036f]"


class Spelling(NamedTuple):
    initial: str
    final: str
    tone: int

    def __str__(self) -> str:
        return f"{self.initial}{self.final}{self.tone}"

    @property
    def is_checked(self) -> bool:
        return self.final[-1] in "ptkh"

    @property
    def phones(self) -> tuple[str, ...]:
        return ((self.initial,) if self.initial else ()) + _final_phones(self.final, self.initial in ("m", "n", "ng"))


def standard_letters(text: str) -> str:
    """With nn for each way to type ⁿ, and o͘ for each way to type that."""
    text = unicodedata.normalize("NFD", text).replace("ⁿ", "nn").replace("ᴺ", "nn")
    text = re.sub(f"([aeiouı]{_MARKS}[{DOTS}]?h?)N(?![gG])", r"\1nn", text)
    text = re.sub(f"([oO]{_MARKS}?)(?:[{DOTS}\u0307]|[.．](?=-[a-zA-Z]|[0-9](?![0-9])))", "\\1\u0358", text)
    return unicodedata.normalize("NFC", text)


def has_tone_mark(text: str) -> bool:
    return not _TONE_MARKS.keys().isdisjoint(unicodedata.normalize("NFD", text))


@cache
def parse_syllable(text: str) -> Spelling:
    """Tâi-lô or Pe̍h-ōe-jī, with a tone mark or number. The two never spell different syllables alike."""
    letters = unicodedata.normalize("NFKD", standard_letters(text).lower().replace("ı", "i"))
    tones = {_TONE_MARKS[letter] for letter in letters if letter in _TONE_MARKS}
    letters = "".join(letter for letter in letters if letter not in _TONE_MARKS)
    if letters[-1:].isdecimal():
        tones.add(7 if letters[-1] == "6" else int(letters[-1]))
        letters = letters[:-1]
    parts = _as_tailo(letters)
    if not parts:
        raise SiannError(f"'{text}' {_why_no_syllable(letters, is_numbered=text[-1:].isdecimal())}")
    if len(tones) > 1:
        raise SiannError(f"'{text}' has two tones; keep one, or put a space before a number")
    checked = parts["final"][-1] in "ptkh"
    tone = tones.pop() if tones else 4 if checked else 1
    if tone not in (0, 9) and checked != (tone in (4, 8)):
        raise SiannError(
            f"'{text}' cannot have tone {tone}; tones 4 and 8 go with final p, t, k or h, and ForPA needs 'forpa:'"
        )
    return Spelling(parts["initial"], parts["final"], tone)


def _as_tailo(letters: str) -> re.Match[str] | None:
    for pattern, replacement in _TO_TAILO:
        letters = re.sub(pattern, replacement, letters)
    return _SYLLABLE.fullmatch(letters)


def _why_no_syllable(letters: str, *, is_numbered: bool) -> str:
    if letters[-1:].isdecimal() and _as_tailo(letters.rstrip("0123456789")):
        return "has several digits where a tone has one; put a space before a number"
    if set(letters) & set(DOTS):
        return "has a dot that follows no o; write - between syllables, or -- before a neutral tone"
    if is_numbered and re.fullmatch("(?:bh|gh|[dzcr])[aeiou][a-z]*|[a-z]{0,2}e[nt]", letters):
        return "is not a Tâi-lô or Pe̍h-ōe-jī syllable; put 'forpa:' before a keyword in ForPA"
    cuts = range(1, min(len(letters), 9))
    if any(_as_tailo(letters[:cut]) and _as_tailo(letters[cut:]) for cut in cuts):
        return "is not one Taiwanese syllable; put a hyphen between syllables, or write a foreign word as it is said"
    return "is not Taiwanese in Tâi-lô or Pe̍h-ōe-jī; correct it, or write a foreign word in Tâi-lô as it is said"


def parse_forpa(text: str) -> Spelling:
    parts = re.fullmatch(r"(bh|gh|[bpdtgkzcr]|)([a-z]+)(\d)", text.lower())
    if parts:
        rest = re.sub("^(ng|[mnlhs]|)e([nt])$", r"\1ia\2", parts[2])
        rest = re.sub("o(?=h?$)", "oo", rest).replace("er", "o")
        try:
            return parse_syllable(f"{_FORPA_INITIALS.get(parts[1], '')}{rest}{_FORPA_TONES[int(parts[3])]}")
        except SiannError:
            pass
    raise SiannError(f"'{text}' is not a ForPA syllable; write each with its tone number, as in den2_ue2")


@cache
def _final_phones(final: str, after_nasal: bool) -> tuple[str, ...]:
    # Final h is lost in sandhi, and is otherwise heard as a short vowel, which the tone verifier judges.
    final = final.removesuffix("h")
    if final in ("m", "ng"):
        return ("mm",) if final == "m" else ("nng",)
    letters, nasal, coda = re.fullmatch("(.+?)(nn)?(ng|[mnptk])?", final).groups()  # type: ignore[union-attr]
    # The central vowels of a few accents have no training speech.
    for rare, common in (("ere", "ue"), ("ire", "ue"), ("iri", "ui"), ("er", "o"), ("ir", "u"), ("ee", "e")):
        letters = letters.replace(rare, common)
    vowels = re.findall("oo|.", "ie" if letters == "ia" and coda in ("n", "t") else letters)
    if coda and vowels[-1] == "o":
        vowels[-1] = "oo"
    if vowels == ["o", "i"]:
        vowels[0] = "oo"
    if len(vowels) > 1:
        vowels[0] = {"i": "y", "u": "w"}.get(vowels[0], vowels[0])
    if nasal or (after_nasal and not coda):
        vowels = [vowel if vowel in "yw" else vowel[0] + "nn" for vowel in vowels]
    return (*vowels, *([f"-{coda}"] if coda else []))
