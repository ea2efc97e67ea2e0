"""What the rest of the package needs to know of any language."""

import itertools
import math
import re
from abc import ABC, abstractmethod
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import NamedTuple, TypeVar

from siann.errors import SiannError
from siann.text.inventory import Inventory

MAX_PRONUNCIATIONS = 64
# The most readings of one stretch of text, and of a whole keyword.
MAX_READINGS, MAX_KEYWORD_READINGS = 8, 512

Item = TypeVar("Item")


class Syllable(NamedTuple):
    """`marks` holds what may be heard on it: its stress digit, or the tones that it may be spoken with."""

    phones: tuple[str, ...]
    nucleus: int
    marks: tuple[int, ...]
    # It is part of a keyword that was written with no tone.
    is_toneless: bool = False


Pronunciation = tuple[Syllable, ...]


def phones_of(pronunciation: Pronunciation) -> tuple[str, ...]:
    return tuple(phone for syllable in pronunciation for phone in syllable.phones)


@dataclass(frozen=True)
class Word:
    """A word as typed, and its `token` in a Kaldi lexicon. An unknown word has a `problem` and no pronunciations."""

    text: str
    token: str
    pronunciations: tuple[Pronunciation, ...]
    problem: str = ""


# One way to say a stretch of text. It may have no words.
Reading = tuple[Word, ...]
# A transcript, as the readings of each stretch, the likeliest first. Most stretches are one word with one reading.
Transcript = Sequence[tuple[Reading, ...]]


def whole_readings(stretches: Sequence[Sequence[Sequence[Item]]]) -> list[list[Item]]:
    """Every way through a keyword's stretches that says something."""
    if math.prod(map(len, stretches)) > MAX_KEYWORD_READINGS:
        raise SiannError(f"can be read in more than {MAX_KEYWORD_READINGS} ways; write its numbers as words")
    return [items for choice in itertools.product(*stretches) if (items := list(itertools.chain(*choice)))]


# What sets a remark apart in any language.
ARROW = r"(?<!:)//|[-=]>|[→⇒]"


class Language(ABC):
    """A text reader. Its terms are what a keyword and a transcript are compared by, each as its possible spellings."""

    code: str
    # A lexicon does not say which language it is of.
    name = ""
    inventory: Inventory
    # For a message: which phones other aligners must use.
    phone_set: str
    # Whether a term is a syllable with its tone, or a word.
    matches_syllables = False
    # Whether its syllables are spelt with tone marks and hyphens, and with slashes between their accents.
    is_romanised = False
    # What, in a keyword, begins a remark that is not meant to be said.
    remark = re.compile(ARROW)

    @abstractmethod
    def transcript(self, text: str) -> Transcript:
        """With every reading of a number, for the audio to choose from."""

    @abstractmethod
    def keyword(self, text: str) -> tuple[Pronunciation, ...]:
        """Every way to say a keyword. Raises SiannError if there is none."""

    @abstractmethod
    def terms(self, text: str) -> list[set[str]]: ...

    @abstractmethod
    def keyword_terms(self, text: str) -> list[list[set[str]]]:
        """Those of each reading of a keyword. Phones that no transcript could hold have no reading."""

    def words(self, text: str) -> list[Word]:
        """The words of a transcript, in its likeliest reading."""
        return [word for readings in self.transcript(text) for word in readings[0]]

    def tokens(self, readings: Sequence[Reading]) -> list[str]:
        """One stretch, as Kaldi's transcript should have it."""
        return [word.token for word in readings[0]]

    def phrase(self, terms: Sequence[set[str]]) -> str:
        """A keyword that says these terms, or nothing if none could."""
        return " ".join(map(min, terms))

    def accents(self, pronunciation: Pronunciation) -> Iterator[Pronunciation]:
        """A keyword as other accents regularly say it."""
        return iter(())

    def without_tone(self, spelling: str) -> str:
        """Of a term."""
        return re.sub(r"\d+(?=[ /]|$)", "", spelling) if self.inventory.tones else spelling

    def tone_twins(self, text: str) -> Iterator[str]:
        """A keyword with each tone in turn on its first syllable, beginning with the next."""
        return iter(())

    def read_phone(self, symbol: str) -> tuple[str, ...]:
        """The phones that an aligner's symbol stands for, or none if it is foreign."""
        return (parsed.phone,) if (parsed := self.inventory.parse(symbol)) else ()

    def describe(self, pronunciation: Pronunciation) -> str:
        """Its phones, and the tones that each syllable may be heard with."""
        tones = ("/".join(map(str, s.marks)) or "0" if self.inventory.tones else "" for s in pronunciation)
        return "  ".join(" ".join([*s.phones, heard]).strip() for s, heard in zip(pronunciation, tones, strict=True))

    # The rest tell a keyword list's fields apart.

    def has_entry(self, text: str) -> bool:
        """Whether the user's lexicon spells it just so, which makes it speech however it looks."""
        return False

    def holds_phones(self, text: str) -> bool:
        return False

    def as_reading(self, field: str) -> str:
        """A field that follows a keyword, with slashes around it if it is phones."""
        return field

    def holds_a_code(self, reading: str) -> bool:
        """Whether it has digits or signs that no pronunciation has."""
        return False

    def is_foreign(self, heading: str) -> bool:
        """Whether an English heading, such as `name`, could not be a keyword too."""
        return False
