"""Which syllable of a word is stressed: by the lexicon, and by what a listener heard."""

from typing import NamedTuple

from siann.errors import SiannError
from siann.text.words import Pronunciation, Word


class Label(NamedTuple):
    is_correct: bool
    # The stressed syllable, from 0, if the listener named it.
    heard: int | None = None


Labels = dict[tuple[str, int], Label]


def stressed_syllables(pronunciation: Pronunciation) -> list[int]:
    """The places, from 0, of the strongest stress. CMUdict gives some words two primary stresses, and a few none."""
    for digit in (1, 2):
        if places := [i for i, syllable in enumerate(pronunciation) if digit in syllable.marks]:
            return places
    return list(range(len(pronunciation)))


def with_stress_on(word: Word, place: int) -> Word:
    """`record[2]`: keep the pronunciations stressed there or, if the dictionary has none, move the stress there."""
    long_enough = [p for p in word.pronunciations if 1 <= place <= len(p)]
    if word.pronunciations and not long_enough:
        raise SiannError(f"'{word.text}' has no syllable {place}; count its syllables from 1")
    chosen = [p for p in long_enough if place - 1 in stressed_syllables(p)] or long_enough
    marked = [tuple(s._replace(marks=(int(i == place),)) for i, s in enumerate(p, 1)) for p in chosen]
    return Word(word.text, f"{word.token}[{place}]", tuple(marked), word.problem)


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
