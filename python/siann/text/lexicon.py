"""Reading text through a user's Kaldi lexicon, in its spelling and its phones."""

import itertools
import re
from collections.abc import Iterator, Sequence
from functools import lru_cache

from siann.errors import Problem, SiannError, raise_problems
from siann.files import StrPath
from siann.text.inventory import Inventory
from siann.text.lexicon_file import read_lexicon_file
from siann.text.stress_places import with_stress_on
from siann.text.syllables import nucleus_places, syllabify
from siann.text.vocabulary import Token, Vocabulary, in_lookup_order
from siann.text.words import MAX_PRONUNCIATIONS, Language, Pronunciation, Syllable, Transcript, Word

# Phones between slashes. One pair holds a whole keyword, or each syllable has its own.
_PHONES = re.compile(r"(?:/[^/]+/\s*)+")


class Lexicon(Language):
    """The file `more`, of words and their phones, replaces the entries that it names."""

    phone_set = "the lexicon's"

    def __init__(self, inventory: Inventory, more: StrPath | None = None) -> None:
        assert inventory.lexicon
        self.inventory, self._onsets = inventory, set(inventory.lexicon.onsets)
        self.code = inventory.reader or f"lexicon-{inventory.prosody}"
        self.matches_syllables = inventory.prosody == "tone"
        self._nuclei = set(inventory.nuclei)
        self._pronounce = lru_cache(1 << 16)(self._syllables)
        entries = inventory.lexicon.entries.content.decode().split("\n")[:-1]
        if more:
            added = self._read_entries(more)
            replaced = Vocabulary(added)
            entries = in_lookup_order([*added, *(e for e in entries if not replaced.find(e.partition(" ")[0]))])
        self.vocabulary = Vocabulary(entries)

    def transcript(self, text: str) -> Transcript:
        return [((word,),) for word in map(self.word, self.vocabulary.tokens(text)) if word]

    def word(self, token: Token) -> Word | None:
        """None for an entry of silence or noise."""
        if not token.entries and not token.is_tag:
            remedy = "add a line of the word and then its phones, to the lexicon or to a file for --lexicon"
            return Word(token.text, token.text, (), f"'{token.text}' is not in the lexicon; {remedy}")
        ways = (self._pronounce(phones) for entry in token.entries if (phones := entry.partition(" ")[2]))
        word = Word(token.text, token.spelling, tuple(dict.fromkeys(ways)))
        if token.meant is not None and self.inventory.prosody == "stress":
            word = with_stress_on(word, token.meant)
        return word if word.pronunciations else None

    def keyword(self, text: str) -> tuple[Pronunciation, ...]:
        choices = itertools.product(*(word.pronunciations for word in self.keyword_words(text)))
        return tuple(dict.fromkeys(sum(choice, ()) for choice in itertools.islice(choices, MAX_PRONUNCIATIONS)))

    def terms(self, text: str) -> list[set[str]]:
        return [term for word in self.words(text) for term in self.terms_of(word)]

    def keyword_terms(self, text: str) -> list[list[set[str]]]:
        if self.holds_phones(text) and not self.matches_syllables:
            return []
        return [[term for word in self.keyword_words(text) for term in self.terms_of(word)]]

    def terms_of(self, word: Word) -> list[set[str]]:
        if not (self.matches_syllables and word.pronunciations):
            return [{word.token}]
        alike = [way for way in word.pronunciations if len(way) == len(word.pronunciations[0])]
        return [set(map(self._written, syllables)) for syllables in zip(*alike, strict=True)]

    def tone_twins(self, text: str) -> Iterator[str]:
        first, *rest = self.keyword(text)[0]
        for tone in sorted(self.inventory.tones, key=lambda tone: (tone <= max(first.marks, default=0), tone)):
            yield " ".join(map(self._written, [first._replace(marks=(tone,)), *rest]))

    def describe(self, pronunciation: Pronunciation) -> str:
        return "  ".join(self._written(syllable)[1:-1] for syllable in pronunciation)

    def has_entry(self, text: str) -> bool:
        return bool(words := text.split()) and all(map(self.vocabulary.find, words))

    def holds_phones(self, text: str) -> bool:
        return bool(_PHONES.fullmatch(text)) and not self.has_entry(text)

    def as_reading(self, field: str) -> str:
        is_phones = all(map(self.inventory.parse, field.split())) and not self.has_entry(field)
        return f"/{field}/" if is_phones else field

    def is_foreign(self, heading: str) -> bool:
        return not self.has_entry(heading)

    def keyword_words(self, text: str) -> list[Word]:
        if self.holds_phones(text):
            return [Word(part, part, (self._pronounce(part),)) for part in re.findall("/([^/]+)/", text)]
        words = self.words(text)
        if unknown := next((word for word in words if word.problem), None):
            remedy = f"you can add its phones after the keyword, as in: {text} | /PHONES/"
            raise SiannError(f"'{unknown.text}' is not in the lexicon; {remedy}")
        if not words:
            raise SiannError("holds no word that is spoken; write the keyword as the lexicon spells it")
        return words

    def _syllables(self, phones: str) -> Pronunciation:
        symbols = []
        for written in phones.split():
            symbol = self.inventory.parse(written)
            if not symbol or symbol.mark not in (None, *self.inventory.digits):
                raise SiannError(f"'{written}' is not a phone of the lexicon, which has {self._listing()}")
            symbols.append(symbol)
        if not symbols:
            raise SiannError("has no phones; write them with spaces between")
        is_tonal = self.inventory.prosody == "tone"
        syllables = syllabify(symbols, nucleus_places(symbols, self._nuclei, is_tonal=is_tonal), self._onsets)
        # A digit that is none of the tones, as 0 is in Taiwanese, marks the neutral tone.
        return tuple(
            s._replace(marks=()) if is_tonal and set(s.marks) - {*self.inventory.tones} else s for s in syllables
        )

    def _listing(self) -> str:
        digits = " ".join(map(str, self.inventory.digits))
        return " ".join(self.inventory.phones) + f", and the digits {digits}" * bool(digits)

    def _written(self, syllable: Syllable) -> str:
        digits = "".join(map(str, syllable.marks[:1]))
        return "/" + " ".join(p + digits * (i == syllable.nucleus) for i, p in enumerate(syllable.phones)) + "/"

    def _read_entries(self, path: StrPath) -> Sequence[str]:
        entries, problems = [], []
        for where, word, phones, _ in read_lexicon_file(path):
            try:
                self._pronounce(" ".join(phones))
                entries.append(" ".join([word, *phones]))
            except SiannError as error:
                problems.append(Problem(where, f"'{word}': {error}"))
        raise_problems(problems)
        return in_lookup_order(entries)
