"""A user's lexicon in the phones of English or Taiwanese, whose reader then reads all that the lexicon leaves to it."""

import itertools
from collections.abc import Iterator, Sequence
from dataclasses import replace
from functools import lru_cache

from siann.errors import SiannError
from siann.text.lexicon import Lexicon
from siann.text.vocabulary import Token
from siann.text.words import (
    MAX_KEYWORD_READINGS,
    MAX_PRONUNCIATIONS,
    Language,
    Pronunciation,
    Transcript,
    Word,
    phones_of,
)


class Extended(Language):
    """The built-in reader gives numbers, sandhi and further words, and the stress or tones of a lexicon with none."""

    def __init__(self, built_in: Language, lexicon: Lexicon) -> None:
        self._built_in, self._lexicon, self.inventory = built_in, lexicon, lexicon.inventory
        self.code, self.name = built_in.code, built_in.name
        self.phone_set, self.remark = built_in.phone_set, built_in.remark
        self.matches_syllables, self.is_romanised = built_in.matches_syllables, built_in.is_romanised
        self._built_in_ways = lru_cache(1 << 16)(self._read_alone)

    def transcript(self, text: str) -> Transcript:
        return [
            stretch
            for piece in self._pieces(text)
            for stretch in ([((piece,),)] if isinstance(piece, Word) else self._built_in.transcript(piece))
        ]

    def keyword(self, text: str) -> tuple[Pronunciation, ...]:
        ways = (
            p.pronunciations if isinstance(p, Word) else self._built_in.keyword(p) for p in self._keyword_pieces(text)
        )
        return tuple(sum(choice, ()) for choice in itertools.islice(itertools.product(*ways), MAX_PRONUNCIATIONS))

    def terms(self, text: str) -> list[set[str]]:
        return [
            term
            for piece in self._pieces(text)
            for term in (self._lexicon.terms_of(piece) if isinstance(piece, Word) else self._built_in.terms(piece))
        ]

    def keyword_terms(self, text: str) -> list[list[set[str]]]:
        readings = (
            [self._lexicon.terms_of(piece)] if isinstance(piece, Word) else self._built_in.keyword_terms(piece)
            for piece in self._keyword_pieces(text)
        )
        return [sum(choice, []) for choice in itertools.islice(itertools.product(*readings), MAX_KEYWORD_READINGS)]

    def phrase(self, terms: Sequence[set[str]]) -> str:
        written = self._lexicon.phrase(terms)
        return (
            written if self._lexicon.holds_phones(written) else "" if "/" in written else self._built_in.phrase(terms)
        )

    def accents(self, pronunciation: Pronunciation) -> Iterator[Pronunciation]:
        return self._built_in.accents(pronunciation)

    def tone_twins(self, text: str) -> Iterator[str]:
        is_built_in = not any(isinstance(piece, Word) for piece in self._keyword_pieces(text))
        return self._built_in.tone_twins(text) if is_built_in else iter(())

    def read_phone(self, symbol: str) -> tuple[str, ...]:
        return super().read_phone(symbol) or self._built_in.read_phone(symbol)

    def has_entry(self, text: str) -> bool:
        return self._lexicon.has_entry(text)

    def holds_phones(self, text: str) -> bool:
        return self._built_in.holds_phones(text) or self._lexicon.holds_phones(text)

    def as_reading(self, field: str) -> str:
        return self._built_in.as_reading(field)

    def holds_a_code(self, reading: str) -> bool:
        return self._built_in.holds_a_code(reading)

    def is_foreign(self, heading: str) -> bool:
        return self._built_in.is_foreign(heading)

    def _keyword_pieces(self, text: str) -> list[Word | str]:
        if self._lexicon.holds_phones(text):
            return list(self._lexicon.keyword_words(text))
        pieces = [] if self._built_in.holds_phones(text) else list(self._pieces(text))
        if not any(isinstance(piece, Word) for piece in pieces):
            return [text]
        return [piece for piece in pieces if isinstance(piece, Word) or self._built_in.words(piece)]

    def _pieces(self, text: str) -> Iterator[Word | str]:
        """The words that the lexicon reads otherwise than the built-in reader, and the text between them."""
        done = 0
        for token in self._lexicon.vocabulary.tokens(text):
            if word := self._overriding(token):
                yield from filter(str.strip, [text[done : token.start]])
                yield word
                done = token.end
        yield from filter(str.strip, [text[done:]])

    def _overriding(self, token: Token) -> Word | None:
        if not token.entries or self._built_in.has_entry(token.text) or not (word := self._lexicon.word(token)):
            return None
        theirs = self._built_in_ways(token.text + f"[{token.meant}]" * (token.meant is not None))
        ways = tuple(dict.fromkeys(marked for way in word.pronunciations for marked in _with_marks(way, theirs)))
        return None if set(ways) == set(theirs) else replace(word, pronunciations=ways)

    def _read_alone(self, text: str) -> tuple[Pronunciation, ...]:
        try:
            words = self._built_in.words(text)
        except SiannError:
            return ()
        choices = itertools.product(*(word.pronunciations for word in words))
        return tuple(sum(choice, ()) for choice in itertools.islice(choices, MAX_PRONUNCIATIONS) if choice)


def _with_marks(way: Pronunciation, theirs: Sequence[Pronunciation]) -> list[Pronunciation]:
    """Those of `theirs` that it spells; or else itself, with their stress or tones if it has none."""
    marks = _marks(way)
    if same := [other for other in theirs if phones_of(other) == phones_of(way) and marks in ([], _marks(other))]:
        return same
    if marks or not (alike := next((other for other in theirs if len(other) == len(way)), None)):
        return [way]
    return [tuple(syllable._replace(marks=other.marks) for syllable, other in zip(way, alike, strict=True))]


def _marks(pronunciation: Pronunciation) -> list[int]:
    return [mark for syllable in pronunciation for mark in syllable.marks]
