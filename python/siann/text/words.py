"""What the rest of the package needs to know of any language."""

import itertools
import math
from collections.abc import Sequence
from dataclasses import dataclass
from typing import NamedTuple, Protocol, TypeVar

from siann.errors import SiannError

MAX_PRONUNCIATIONS = 64
# The most readings of one stretch of text, and of a whole keyword.
MAX_READINGS, MAX_KEYWORD_READINGS = 8, 512

Item = TypeVar("Item")


class Syllable(NamedTuple):
    """`marks` holds what may be heard on it: its stress digit in English, its possible spoken tones in Taiwanese."""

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


class Language(Protocol):
    code: str
    phones: tuple[str, ...]
    # Phones that can only begin a syllable, and phones that can only end one.
    initials: frozenset[str]
    codas: frozenset[str]
    tonal: bool

    def transcript(self, text: str) -> Transcript:
        """With every reading of a number, for the audio to choose from."""

    def words(self, text: str) -> list[Word]:
        """The words of a transcript, in its likeliest reading."""
        return [word for readings in self.transcript(text) for word in readings[0]]

    def keyword(self, text: str) -> tuple[Pronunciation, ...]:
        """Every way to say a keyword. Raises SiannError if there is none."""

    def units(self, text: str) -> list[set[str]]:
        """What a keyword and a transcript are compared by: each word or syllable, as its possible spellings."""

    def keyword_units(self, text: str) -> list[list[set[str]]]:
        """The units of each reading of a keyword."""
