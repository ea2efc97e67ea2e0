"""English transcripts, as people type them, as words with syllables and stress."""

import itertools
import re
import unicodedata
from collections.abc import Callable, Iterable
from functools import partial

from siann.errors import SiannError
from siann.files import StrPath
from siann.text.cmudict_form import CONSONANTS, VOWELS, holds_phones, parse_phones, spelling_key
from siann.text.english_tables import ABBREVIATIONS, BEFORE_A_NUMBER, NOT_INITIALS, OFTEN_INITIALS, SYMBOLS
from siann.text.english_words import Dictionary
from siann.text.inventory import Inventory, split_symbol
from siann.text.ipa import from_ipa
from siann.text.scanning import Piece, Rule, plain_forms, refuse_tags, scan, text_after, text_before, unreadable_problem
from siann.text.stress_places import stressed_syllables, with_stress_on
from siann.text.words import (
    ARROW,
    MAX_PRONUNCIATIONS,
    MAX_READINGS,
    Language,
    Pronunciation,
    Reading,
    Transcript,
    Word,
    phones_of,
    whole_readings,
)

Stretch = tuple[Reading, ...]

# Python counts raised and circled digits as letters.
_LETTER = "[^\\W\\d_²³¹⁰-₟①-⓿❶-➓㉑-㊿]"
_LETTERS = f"{_LETTER}(?:{_LETTER}|[\u0300-\u036f])*+"
_MEANT = r"(?:\[(?P<meant>[0-9])\])?"
_WORD = re.compile(rf"(?P<word>'?{_LETTERS}(?:['-]{_LETTERS})*+'?){_MEANT}")
_INITIALS = re.compile(rf"(?P<word>(?:[Pp][Hh]|[A-Za-z])(?:\.[A-Za-z](?!{_LETTER}))++\.?(?:'[sS]\b)?){_MEANT}")
# Digits after another alphabet's letters, as in κα1, are that language's tones or numbers.
_FOREIGN_CODE = re.compile(rf"(?<!\w)(?P<word>(?:(?![\0-\u024f\u1e00-\u1eff]){_LETTER})++[0-9]\w*+){_MEANT}")
# Spellings with digits or signs, such as MP3, C++, .NET or Yahoo!, which only the user's lexicon can hold.
_SPELLINGS = [
    re.compile(rf"(?<![\w'])(?P<word>{start}[^\s.,;:!?\"“”()\[\]]++{end}){_MEANT}")
    for end in (r"(?:[.!]\w++)*+[.!?]", r"(?:[.!]\w++)*+", r"\.(?=\w\w)")
    for start in (r"(?<!\.)\.", "")
]
_RAISED_ENDING = re.compile(r"(?<=\d)(?:ˢᵗ|ⁿᵈ|ʳᵈ|ᵗʰ|<sup>(st|nd|rd|th)</sup>)", re.IGNORECASE)
_SYMBOL = re.compile("|".join(map(re.escape, sorted(SYMBOLS, key=len, reverse=True))).replace("n/a", r"n/a\b"), re.I)
_ADDRESS_DOT = re.compile(r"(?<=\w)\.(?=[\w.]{1,40}@|(?:[\w-]{1,40}\.){0,3}(?:com|org|net|edu|gov|io|uk|tw)\b)")
_ROMAN_UNITS = ("", "I", "II", "III", "IV", "V", "VI", "VII", "VIII", "IX")
_ROMAN_NUMERALS = ["X" * tens + units for tens in range(4) for units in _ROMAN_UNITS]
_HOURS = "one|two|three|four|five|six|seven|eight|nine|ten|eleven|twelve|fifteen|twenty|thirty|forty|fifty"
# What must come before initials where letter case cannot tell them from a word.
_CUES = {"am": rf"\b(?:{_HOURS})\s+\Z", "us": r"(?:\b(?:the|an?)\s+|\A\s*)\Z"}
_ARTICLE = r"\b(?:the|an?)\s+\Z"


class English(Language):
    code, name = "en", "English"
    inventory = Inventory(VOWELS + CONSONANTS, VOWELS, ("HH", "W", "Y"), ("NG",), "stress", (0, 1, 2), reader=code)
    phone_set = "CMUdict's, or in the IPA of English"
    remark = re.compile(rf"{ARROW}|[A-Za-z](?:\s+[-–—=]+\s+[A-Za-z]|:\s+[a-z])")

    def __init__(self, lexicon: StrPath | None = None) -> None:
        self._dictionary = Dictionary(lexicon)

    def transcript(self, text: str) -> Transcript:
        return _stretches(self._pieces(text, is_keyword=False))

    def keyword(self, text: str) -> tuple[Pronunciation, ...]:
        if holds_phones(text):
            return (parse_phones(text.strip("/[]"), example="record | /R EH1 K ER0 D/"),)
        readings = self._keyword_readings(text)
        if not readings:
            raise SiannError("holds no word; write the keyword in English")
        for word in itertools.chain(*readings):
            if word.problem:
                cause = word.problem.partition("; give --lexicon")[0]
                raise SiannError(f"{cause}; you can add CMUdict phones after the keyword, as in: {text} | /PHONES/")
        # Each reading gets its share, so that none is crowded out by the variants of another.
        share = max(1, MAX_PRONUNCIATIONS // len(readings))
        choices = (itertools.product(*(word.pronunciations for word in reading)) for reading in readings)
        return tuple(dict.fromkeys(sum(choice, ()) for ways in choices for choice in itertools.islice(ways, share)))

    def terms(self, text: str) -> list[set[str]]:
        return _terms(self.words(text))

    def keyword_terms(self, text: str) -> list[list[set[str]]]:
        return [] if holds_phones(text) else [_terms(reading) for reading in self._keyword_readings(text)]

    def read_phone(self, symbol: str) -> tuple[str, ...]:
        return from_ipa(split_symbol(symbol).phone)

    def has_entry(self, text: str) -> bool:
        return spelling_key(text) in self._dictionary.entries

    def holds_phones(self, text: str) -> bool:
        return holds_phones(text)

    def as_reading(self, field: str) -> str:
        return f"/{field.strip('/[]')}/" if holds_phones(field, is_pronunciation=True) else field

    def holds_a_code(self, reading: str) -> bool:
        """The only digit of a pronunciation is the place of its stress, as in record[2]."""
        return bool(re.search(r"[\d_#$%&+/<>@\\^~]", re.sub(r"\[\d\]", "", reading)))

    def _keyword_readings(self, text: str) -> list[list[Word]]:
        pieces = self._pieces(text, is_keyword=True)
        refuse_tags(pieces)
        if remark := re.search(r"\([^()]*[A-Za-z][^()]*\)", text):
            raise SiannError(f"'{remark[0]}' may be a remark; remove its brackets if it is said, or put # before it")
        return whole_readings(_stretches(pieces))

    def _pieces(self, text: str, *, is_keyword: bool) -> list[Piece[list[Stretch]]]:
        for typed, plain in (("[’‘ʼ`´]", "'"), ("\u200b", " "), ("№|Nº", "No."), ("º", "°"), ("[‐‑]", "-")):
            text = re.sub(typed, plain, text)
        text = re.sub("[’‘ʼ`]", "'", plain_forms(text))
        text = _RAISED_ENDING.sub(lambda ending: unicodedata.normalize("NFKC", ending[1] or ending[0]), text)
        has_lower_case = bool(re.search("[a-z]", text))

        def stands_out(word: Word) -> bool:
            """Capitals say little where all is in capitals, as many corpora and Kaldi's tokens are."""
            is_telling = has_lower_case or (is_keyword and (bool(word.problem) or word.text.lower() in OFTEN_INITIALS))
            return word.text.isupper() and is_telling

        rules: list[Rule[list[Stretch]]] = [
            (form, self._users_spelling) for form in _SPELLINGS if self._dictionary.entries
        ]
        if re.search("[0-9]", text):
            # Its patterns take longer to compile than a sentence takes to read.
            from siann.text.english_numbers import RULES

            rules += [(_FOREIGN_CODE, lambda match: self._as_typed(match, match["word"]))]
            rules += [(pattern, partial(self._number, read)) for pattern, read in RULES]
        rules += [
            (_ADDRESS_DOT, lambda _: [self._said(["dot", ""])]),
            (_SYMBOL, lambda match: [self._said(SYMBOLS[match[0].lower()].split(", "))]),
            (_INITIALS, self._dotted_initials),
            (_WORD, partial(self._word, stands_out)),
        ]
        return list(scan(text, rules))

    def _said(self, phrases: Iterable[str]) -> Stretch:
        return _stretch(tuple(map(self._dictionary.word, phrase.split())) for phrase in phrases)

    def _number(
        self, read: Callable[[re.Match[str]], list[list[str]] | None], match: re.Match[str]
    ) -> list[Stretch] | None:
        if (stretches := read(match)) is None:
            return None
        return list(map(self._said, [_with_one_article(stretches[0], text_before(match)), *stretches[1:]]))

    def _users_spelling(self, match: re.Match[str]) -> list[Stretch] | None:
        return self._as_typed(match, match["word"]) if spelling_key(match["word"]) in self._dictionary.entries else None

    def _as_typed(self, match: re.Match[str], text: str) -> list[Stretch]:
        word = self._dictionary.word(text)
        return [((with_stress_on(word, int(match["meant"])) if match["meant"] else word,),)]

    def _dotted_initials(self, match: re.Match[str]) -> list[Stretch]:
        text = re.sub(r"(?<=\.\w)(?='|$)", ".", match["word"])
        if text.lower() in ABBREVIATIONS and not match["meant"]:
            return [_stretch([(self._dictionary.word(text),), *self._said(ABBREVIATIONS[text.lower()].split(", "))])]
        return self._as_typed(match, text)

    def _word(self, stands_out: Callable[[Word], bool], match: re.Match[str]) -> list[Stretch]:
        text, before, after = match["word"], text_before(match), text_after(match)
        if match["meant"]:
            return self._as_typed(match, text)
        if "-" not in text:
            return [self._readings(text, before, after, stands_out)]
        whole = self._dictionary.word(text)
        is_one_word = whole.pronunciations and all(len(stressed_syllables(p)) == 1 for p in whole.pronunciations)
        if is_one_word or spelling_key(text) in self._dictionary.entries:
            return [((whole,),)]
        return [self._readings(part, "-", "-", stands_out) for part in text.split("-")]

    def _readings(self, text: str, before: str, after: str, stands_out: Callable[[Word], bool]) -> Stretch:
        """A word may also be an abbreviation, initials or a Roman numeral."""
        word = self._dictionary.word(text)
        text, key, itself = word.text, word.text.lower(), ((word,),)
        if not (text.isascii() and text.isalpha()) or key in self._dictionary.entries:
            return itself
        if key in BEFORE_A_NUMBER and re.match(r"\. ?[0-9]", after):
            return self._said(BEFORE_A_NUMBER[key].split(", "))
        if key in ABBREVIATIONS:
            meant = self._said(ABBREVIATIONS[key].split(", "))
            if word.problem or key == "vs" == text or (after.startswith(".") and text.istitle()):
                return _stretch(itself + meant if meant[0][0].token == word.token else meant + itself)
            if after.startswith(".") or text.istitle() or key == "vs":
                return _stretch(itself + meant)
        if not 1 < len(text) <= 6:
            return itself
        return self._with_initials(word, before, after, stands_out(word))

    def _with_initials(self, word: Word, before: str, after: str, stands_out: bool) -> Stretch:
        text, key, itself = word.text, word.text.lower(), ((word,),)
        is_in_a_code = before[-1:].isdecimal() or after[:1].isdecimal()
        is_in_a_code |= text.isupper() and "&" in before[-1:] + after[:1]
        is_cued = key in NOT_INITIALS and re.search(_CUES.get(key, _ARTICLE), before, re.IGNORECASE)
        if not (stands_out or is_in_a_code or is_cued):
            return itself
        spelled = ((self._dictionary.initials(text),),)
        if stands_out and text in _ROMAN_NUMERALS and not is_in_a_code:
            from siann.text.english_numbers import cardinals, ordinals

            number = _ROMAN_NUMERALS.index(text)
            phrases = _with_one_article([cardinals(number)[0], f"the {ordinals(number)[0]}"], before)
            return _stretch(self._said(phrases) + spelled)
        if word.problem:
            # Longer ones, like SIANN, may well be said as words, which only the user knows how.
            return spelled if len(text) <= 3 or not re.search("[aeiouy]", key) else itself
        if phones_of(spelled[0][0].pronunciations[0]) in map(phones_of, word.pronunciations) or len(text) > 4:
            return itself
        is_likelier = (is_in_a_code and len(text) == 2) or (stands_out and key == "us")
        return _stretch(spelled + itself if is_likelier else itself + spelled)


def _with_one_article(phrases: list[str], before: str) -> list[str]:
    """A typed article stands for the number's own: `a 100` is likeliest "a hundred", and never "a a hundred"."""
    if not (article := re.search(_ARTICLE, before, re.IGNORECASE)):
        return phrases
    if article[0][0] in "aA" and (with_a := re.sub(r"^one\b", "a", phrases[0])) in phrases:
        phrases = [with_a, *phrases]
    return [re.sub(r"^(?:the|an?)(?: |$)", "", phrase) for phrase in phrases]


def _stretch(readings: Iterable[Reading]) -> Stretch:
    """The first few that differ. One with a word that the dictionary lacks is kept only if there is no other."""
    distinct: dict[tuple[str, ...], Reading] = {}
    for reading in readings:
        distinct.setdefault(tuple(word.token for word in reading), reading)
    known = [reading for reading in distinct.values() if not any(word.problem for word in reading)]
    return tuple(known[:MAX_READINGS] or list(distinct.values())[:1])


def _stretches(pieces: Iterable[Piece[list[Stretch]]]) -> list[Stretch]:
    stretches: list[Stretch] = []
    for piece in pieces:
        if piece.kind == "unreadable":
            stretches.append(((Word(piece.text, piece.text, (), unreadable_problem(piece.text)),),))
        stretches += piece.result or []
    return stretches


def _terms(words: Iterable[Word]) -> list[set[str]]:
    return [{word.token.partition("[")[0]} for word in words]
