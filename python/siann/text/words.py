"""What the rest of the package needs to know of any language."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import NamedTuple, Protocol

MAX_PRONUNCIATIONS = 64


class Syllable(NamedTuple):
    """`marks` holds what may be heard on it: its stress digit in English, its possible spoken tones in Taiwanese."""

    phones: tuple[str, ...]
    nucleus: int
    marks: tuple[int, ...]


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

    def keyword(self, text: str) -> tuple[Pronunciation, ...]:
        """Every way to say a keyword. Raises SiannError if there is none."""

    def units(self, text: str) -> list[set[str]]:
        """What a keyword and a transcript are compared by: each word or syllable, as its possible spellings."""
