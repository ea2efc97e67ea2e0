"""Taiwanese words and phrases, with the tones that are heard after sandhi. Tones have their Tâi-lô numbers."""

import itertools
import math
import re
import unicodedata
from collections.abc import Iterable, Iterator, Sequence

from siann.errors import SiannError
from siann.text.accents import in_other_accents
from siann.text.glosses import bracketed
from siann.text.han import ACCENTS, HAN
from siann.text.inventory import Inventory
from siann.text.romanisation import FINAL_PHONES, INITIALS, LATIN, Spelling, parse_forpa, parse_syllable
from siann.text.sandhi import NEUTRAL, before_sandhi, citation_tones, in_every_tone, spoken_tones
from siann.text.taiwanese_writing import Choices, Written, doubtful_tone, plain, read
from siann.text.words import (
    ARROW,
    MAX_PRONUNCIATIONS,
    Language,
    Pronunciation,
    Reading,
    Syllable,
    Transcript,
    Word,
    whole_readings,
)

# The token of a word that, on its own, would be read as something that its writer did not mean.
_UNREADABLE_TOKEN = "UNKNOWN"


class Taiwanese(Language):
    code, name = "tw", "Taiwanese"
    inventory = Inventory(
        phones=INITIALS + FINAL_PHONES,
        nuclei=tuple(phone for phone in FINAL_PHONES if not phone.startswith("-")),
        initials=INITIALS,
        codas=tuple(phone for phone in FINAL_PHONES if phone.startswith("-")),
        prosody="tone",
        digits=(NEUTRAL, 1, 2, 3, 4, 5, 7, 8),
        tones=(1, 2, 3, 4, 5, 7, 8),
        contours={"level": (1, 7), "rising": (5,), "falling": (2, 3), "checked": (4, 8)},
        reader=code,
    )
    phone_set = "siann's Taiwanese ones"
    matches_syllables = is_romanised = True
    remark = re.compile(rf"{ARROW}|[{HAN}](?:\s+[-–—]\s|\s*[:：])\s*[{HAN}]|^(?:\S|\s(?!\d))*(?:\s|\D[:：])[\d,]+$")

    def transcript(self, text: str) -> Transcript:
        return [_distinct(stretch) for stretch in read(plain(text), ACCENTS[0])]

    def keyword(self, text: str) -> tuple[Pronunciation, ...]:
        if forpa := _declared_forpa(text):
            # ForPA writes the tones as spoken, so only the last syllable may still change.
            *spoken, last = forpa
            ending = _pronounce([(last,)], ends_phrase=False)[0]
            return _with_final_m([(*(_syllable(s, citation_tones(s)) for s in spoken), *ending)])
        return _with_final_m(
            pronunciation if has_tones else _in_any_tone(pronunciation, syllables)
            for syllables, has_tones in _keyword_readings(text)
            for pronunciation in _pronounce(syllables, ends_phrase=False)
        )

    def terms(self, text: str) -> list[set[str]]:
        south, north = (_syllables([w for s in read(plain(text), accent) for w in s[0]]) for accent in ACCENTS)
        return _terms(map(tuple.__add__, south, north) if len(north) == len(south) else south)

    def keyword_terms(self, text: str) -> list[list[set[str]]]:
        if forpa := _declared_forpa(text):
            return [_terms([*map(before_sandhi, forpa[:-1]), forpa[-1:]])]
        return [
            _terms(syllables if has_tones else map(_with_every_tone, syllables))
            for syllables, has_tones in _keyword_readings(text)
        ]

    def tokens(self, readings: Sequence[Reading]) -> list[str]:
        """Accents that differ syllable by syllable become `ke1/kue1`, for alignment to choose."""
        if len(readings) == 1:
            return super().tokens(readings)
        parts = [[word.token.split("-") for word in reading] for reading in readings]
        alike = [words for words in parts if list(map(len, words)) == list(map(len, parts[0]))]
        merged = [
            "-".join("/".join(dict.fromkeys("/".join(ways).split("/"))) for ways in zip(*forms, strict=True))
            for forms in zip(*alike, strict=True)
        ]
        return super().tokens(readings) if any(word.problem for word in self.words(" ".join(merged))) else merged

    def phrase(self, terms: Sequence[set[str]]) -> str:
        begins_neutral = min(terms[0]).endswith(str(NEUTRAL))
        return "" if begins_neutral else " ".join("/".join(sorted(spellings)) for spellings in terms)

    def accents(self, pronunciation: Pronunciation) -> Iterator[Pronunciation]:
        choices = ([s, *(s._replace(phones=phones) for phones in in_other_accents(s.phones))] for s in pronunciation)
        return itertools.islice(itertools.product(*choices), 1, MAX_PRONUNCIATIONS)

    def tone_twins(self, text: str) -> Iterator[str]:
        first, *rest = map(min, self.keyword_terms(text)[0])
        spelling = parse_syllable(first)
        for other in sorted(in_every_tone(spelling), key=lambda other: (other.tone - spelling.tone) % 9):
            yield "-".join([str(other), *rest])

    def holds_a_code(self, reading: str) -> bool:
        """The only digits of a pronunciation are its tones."""
        return bool(re.search(rf"(?<!{LATIN})[0-9]|^[A-Z][0-9]$", plain(reading)))

    def is_foreign(self, heading: str) -> bool:
        return True


def _declared_forpa(text: str) -> list[Spelling]:
    declared = re.fullmatch(r"forpa\s*:\s*(.*)", unicodedata.normalize("NFKC", text), re.IGNORECASE)
    return [parse_forpa(part) for part in re.split(r"[\s_-]+", plain(declared[1]))] if declared else []


def _keyword_readings(text: str) -> list[tuple[list[Choices], bool]]:
    """The syllables of each, and whether its writer gave any tone."""
    # Word processors turn two hyphens into a dash.
    if re.search(rf"{LATIN}[0-9]?—{LATIN}|--[\s-]", text):
        raise SiannError("has a dash that may mean a neutral tone; write -- with no space after it for one, or else -")
    text = bracketed(plain(text))
    if re.fullmatch(rf"(?:{LATIN}++[\s._-]++[0-9][\s_-]*+){{2,}}", text):
        raise SiannError(doubtful_tone(text))
    accents = ACCENTS if re.search(f"[{HAN}]", text) else ACCENTS[:1]
    readings = [words for accent in accents for words in whole_readings(read(text, accent, is_keyword=True))]
    return [(_syllables(words), any(word.has_tones for word in words)) for words in readings or [[]]]


def _syllables(words: Sequence[Written]) -> list[Choices]:
    for word in words:
        if word.problem:
            raise SiannError(word.problem)
    if not words:
        raise SiannError("holds no syllable; write Han characters, Tâi-lô or Pe̍h-ōe-jī")
    return [choices for word in words for choices in word.syllables]


def _terms(syllables: Iterable[Iterable[Spelling]]) -> list[set[str]]:
    return [set(map(str, choices)) for choices in syllables]


def _distinct(stretch: Iterable[Sequence[Written]]) -> tuple[tuple[Word, ...], ...]:
    """Tâi-lô and Pe̍h-ōe-jī spellings of the same syllables are one reading. An unreadable one yields to the others."""
    distinct: dict[str, tuple[Word, ...]] = {}
    for reading in (tuple(map(_word, words)) for words in stretch):
        distinct.setdefault("-".join(word.token for word in reading), reading)
    return tuple(sorted(distinct.values(), key=lambda reading: any(word.problem for word in reading)))


def _word(written: Written) -> Word:
    text, problem = written.text, written.problem
    if not problem:
        token = "-".join("/".join(map(str, choices)) for choices in written.syllables)
        try:
            return Word(text, token, _pronounce(written.syllables, ends_phrase=written.ends_phrase))
        except SiannError as error:
            return Word(text, token, (), f"'{text}' {error}")
    is_unreadable_alone = [[bool(w.problem) for w in stretch[0]] for stretch in read(text, ACCENTS[0])] == [[True]]
    return Word(text, text if is_unreadable_alone else _UNREADABLE_TOKEN, (), problem)


def _pronounce(syllables: Sequence[Choices], *, ends_phrase: bool) -> tuple[Pronunciation, ...]:
    if math.prod(map(len, syllables)) > MAX_PRONUNCIATIONS:
        raise SiannError(f"has more than {MAX_PRONUNCIATIONS} accent variants; write fewer")
    return tuple(
        tuple(_syllable(spelling, spoken_tones(choice, i, ends_phrase)) for i, spelling in enumerate(choice))
        for choice in itertools.product(*syllables)
    )


def _with_every_tone(choices: Choices) -> list[Spelling]:
    """The neutral tone too, as those who write no tones seldom write its two hyphens."""
    toned = [spelling for choice in choices if choice.tone != NEUTRAL for spelling in in_every_tone(choice)]
    return toned + [choice._replace(tone=NEUTRAL) for choice in choices]


def _in_any_tone(pronunciation: Pronunciation, syllables: Sequence[Choices]) -> Pronunciation:
    """Each syllable keeps only what its ending says of its tone: that it is checked, or that it is not."""
    heard = (
        {tone for spelling in _with_every_tone(choices) for tone in spoken_tones([spelling], 0, False)}
        for choices in syllables
    )
    return tuple(
        s._replace(marks=tuple(sorted(tones)), is_toneless=True) for s, tones in zip(pronunciation, heard, strict=True)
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
