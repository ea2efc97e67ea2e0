"""Finding a lexicon's words in text as people type it: in any case, with punctuation, and perhaps without spaces."""

import re
import unicodedata
from bisect import bisect_left
from collections.abc import Iterable, Iterator, Sequence
from functools import lru_cache
from itertools import takewhile
from typing import NamedTuple

from siann.text.scanning import TAG, is_silent

# Besides Han characters, kana and Hangul, which Unicode calls wide, these are written without spaces between words.
_UNSPACED_SCRIPTS = ("THAI", "LAO", "KHMER", "MYANMAR", "TIBETAN")
_CHUNK = re.compile(r"[^\s\u200b\ufeff]+")
_MEANT = re.compile(r"\[([0-9])\]")


class Token(NamedTuple):
    """`entries` are the lexicon's lines for it: none if it is unknown. `record[2]` has the `meant` stress 2."""

    text: str
    start: int
    end: int
    entries: tuple[str, ...]
    meant: int | None = None
    # It is like [noise], and not in the lexicon.
    is_tag: bool = False

    @property
    def spelling(self) -> str:
        """The lexicon's."""
        return word_of(self.entries[0]) if self.entries else self.text


def word_of(entry: str) -> str:
    return entry.partition(" ")[0]


def folded(word: str) -> str:
    return word.lower() if word.isascii() else re.sub("[’‘ʼ]", "'", unicodedata.normalize("NFKC", word)).casefold()


def _key(entry: str) -> str:
    return folded(word_of(entry))


def in_lookup_order(entries: Iterable[str]) -> list[str]:
    return sorted(entries, key=_key)


class Vocabulary:
    """Each entry is a word, and after a space anything else. As they are `in_lookup_order`, none is read in advance."""

    def __init__(self, entries: Sequence[str]) -> None:
        self._entries = entries
        self._look_up = lru_cache(1 << 16)(self._search)

    def __len__(self) -> int:
        return len(self._entries)

    def find(self, word: str) -> tuple[str, ...]:
        """The entries of the word as it is spelt or, failing that, of one of its spellings in another case."""
        alike = self._look_up(folded(word))[0]
        spellings = list(map(word_of, alike))
        chosen = word if word in spellings else max(spellings, default="")
        return tuple(entry for entry in alike if word_of(entry) == chosen)

    def tokens(self, text: str) -> list[Token]:
        """All of the text, but for punctuation that is no word of the lexicon."""
        tokens: list[Token] = []
        position = 0
        while chunk := _CHUNK.search(text, position):
            start, position = chunk.span()
            if entries := self.find(chunk[0]):
                tokens.append(Token(chunk[0], start, position, entries))
            elif tag := TAG.match(text, start):
                position = tag.end()
                if (meant := _MEANT.fullmatch(tag[0])) and tokens and tokens[-1].end == start:
                    tokens[-1] = tokens[-1]._replace(end=position, meant=int(meant[1]))
                else:
                    entries = self.find(tag[0])
                    tokens.append(Token(tag[0], start, position, entries, is_tag=not entries))
            else:
                # The end of the search keeps its time linear; no tag is longer.
                if (tag := TAG.search(text, start + 1, position + 256)) and tag.start() < position:
                    position = tag.start()
                tokens += _rejoined(text, self._segment(text, start, position))
        return tokens

    def _search(self, key: str) -> tuple[tuple[str, ...], bool]:
        """The entries that fold to `key`, and whether any begins with it."""
        first = bisect_left(self._entries, key, key=_key)
        following = (self._entries[index] for index in range(first, len(self._entries)))
        is_a_beginning = first < len(self._entries) and _key(self._entries[first]).startswith(key)
        return tuple(takewhile(lambda entry: _key(entry) == key, following)), is_a_beginning

    def _segment(self, text: str, start: int, end: int) -> Iterator[Token]:
        """Text without spaces, as the fewest unknown pieces and then the fewest words. Longer words come first."""
        cuts = [start, *(place for place in range(start + 1, end) if _may_cut(text, place, start, end)), end]
        # From each cut to the end: the count of unknown pieces, that of words, and minus the next cut's number.
        best = {len(cuts) - 1: (0, 0, 0)}
        for first in reversed(range(len(cuts) - 1)):
            unknown, words, _ = best[first + 1]
            is_punctuation = all(map(is_silent, text[cuts[first] : cuts[first + 1]]))
            choices = [(unknown + (not is_punctuation), words, -first - 1)]
            for last in range(first + 1, len(cuts)):
                entries, is_a_beginning = self._look_up(folded(text[cuts[first] : cuts[last]]))
                if not is_a_beginning:
                    break
                if entries:
                    choices.append((best[last][0], best[last][1] + 1, -last))
            best[first] = min(choices)
        first, unknown_from = 0, None
        while first < len(cuts) - 1:
            last = -best[first][2]
            piece = text[cuts[first] : cuts[last]]
            entries = self.find(piece)
            if not entries and not all(map(is_silent, piece)):
                unknown_from = cuts[first] if unknown_from is None else unknown_from
            else:
                yield from _unknown(text, unknown_from, cuts[first])
                unknown_from = None
                if entries:
                    yield Token(piece, cuts[first], cuts[last], entries)
            first = last
        yield from _unknown(text, unknown_from, end)


def _rejoined(text: str, tokens: Iterable[Token]) -> list[Token]:
    """Unknown pieces with only hyphens between them are one word."""
    joined: list[Token] = []
    for token in tokens:
        if joined and not (token.entries or joined[-1].entries or text[joined[-1].end : token.start].strip("-")):
            (token,) = _unknown(text, joined.pop().start, token.end)
        joined.append(token)
    return joined


def _unknown(text: str, start: int | None, end: int) -> list[Token]:
    return [] if start is None else [Token(text[start:end], start, end, ())]


def _may_cut(text: str, place: int, start: int, end: int) -> bool:
    before, after = text[place - 1], text[place]
    if unicodedata.category(after).startswith("M"):
        return False
    return (
        _is_unspaced(before)
        or _is_unspaced(after)
        or any(_parts_words(text, i, start, end) for i in (place - 1, place))
    )


def _parts_words(text: str, place: int, start: int, end: int) -> bool:
    """Punctuation does, except as in `don't` and `3.5`."""
    if not is_silent(text[place]):
        return False
    around = text[place - 1] + text[place + 1] if start < place < end - 1 else ""
    return not (around.isdecimal() or (around.isalpha() and folded(text[place]) == "'"))


@lru_cache(1 << 14)
def _is_unspaced(character: str) -> bool:
    is_wide = unicodedata.east_asian_width(character) == "W"
    return character.isalpha() and (is_wide or unicodedata.name(character, "").startswith(_UNSPACED_SCRIPTS))
