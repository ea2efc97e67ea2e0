"""Which syllable of an English word is stressed: by the lexicon, and by what a listener heard."""

from typing import NamedTuple

from siann.text.english import stressed_syllables
from siann.text.words import Pronunciation, Word


class Label(NamedTuple):
    is_correct: bool
    # The stressed syllable, from 0, if the listener named it.
    heard: int | None = None


Labels = dict[tuple[str, int], Label]


def accepted_places(word: Word, spoken: Pronunciation) -> list[int]:
    """Where the lexicon lets the stress fall, when the word is said with this many syllables."""
    alike = [spoken, *(p for p in word.pronunciations if len(p) == len(spoken))]
    return list(dict.fromkeys(place for p in alike for place in stressed_syllables(p)))


def stressed_place(word: Word, spoken: Pronunciation, label: Label | None) -> int | None:
    """A polysyllable's known stress: the one heard or, unless a listener objected, the lexicon's."""
    if len(spoken) < 2:
        return None
    if label and label.heard is not None:
        return label.heard if label.heard < len(spoken) else None
    places = accepted_places(word, spoken)
    return places[0] if len(places) == 1 and (not label or label.is_correct) else None
