"""Measured polysyllables: a row for each word, and a row for each of its syllables."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path

import numpy as np

from siann.files import replacing
from siann.model.feature_names import PROMINENCE
from siann.stress.thesis.features import NAMES

# How well a word, and the words near it, fit the audio; and how voiced its vowels are.
MATCH = np.dtype([("word_fit", "f4"), ("nearby_fit", "f4"), ("voicing", "f4")])
# `accepted` has a bit for each syllable that the lexicon lets be stressed. The fields from `stressed` on are known
# only in a corpus.
WORD = np.dtype(
    [
        *(("index", "i4"), ("count", "i4"), ("accepted", "i8"), ("match", MATCH)),
        *(("stressed", "i4"), ("is_wrong", "i4"), ("copy", "i4"), ("token", "U20"), ("speaker", "i4")),
    ]
)
# A network's log odds of stress: as natural speech alone would suggest, and with moved prominence counted too.
ODDS = np.dtype([("natural_odds", "f4"), ("moved_odds", "f4")])
SYLLABLE = np.dtype(
    [("thesis", "f4", len(NAMES)), ("prominence", "f4", len(PROMINENCE)), ("network", ODDS), ("vowel", "U8")]
)


@dataclass
class Table:
    words: np.ndarray
    syllables: np.ndarray

    @cached_property
    def starts(self) -> np.ndarray:
        return np.cumsum(self.words["count"]) - self.words["count"]

    @cached_property
    def owners(self) -> np.ndarray:
        return np.repeat(np.arange(len(self.words)), self.words["count"])

    @cached_property
    def places(self) -> np.ndarray:
        return np.arange(len(self.syllables)) - self.starts[self.owners]

    @property
    def is_stressed(self) -> np.ndarray:
        return self.places == self.words["stressed"][self.owners]

    def where(self, chosen: np.ndarray) -> "Table":
        return Table(self.words[chosen], self.syllables[chosen[self.owners]])

    def labelled(self) -> "Table":
        return self.where(self.words["stressed"] >= 0)

    def by_count(self) -> Iterator[tuple[int, np.ndarray, np.ndarray]]:
        """Each syllable count n, the words that have it, and their syllables' rows shaped (words, n)."""
        for count in np.unique(self.words["count"]).tolist():
            words = np.flatnonzero(self.words["count"] == count)
            yield count, words, self.starts[words, None] + np.arange(count)

    def best(self, scores: np.ndarray) -> np.ndarray:
        """The place of each word's highest-scoring syllable."""
        places = np.zeros(len(self.words), int)
        for _, words, rows in self.by_count():
            places[words] = scores[rows].argmax(axis=1)
        return places

    def log_total(self, scores: np.ndarray) -> np.ndarray:
        """Each word's log of the sum of exp(score)."""
        return np.logaddexp.reduceat(scores, self.starts) if len(scores) else np.zeros(0)

    def save(self, path: Path) -> None:
        with replacing(path) as scratch:
            np.savez(scratch, words=self.words, syllables=self.syllables)


def load_table(path: Path) -> Table:
    from siann.model.migration import measured_rows

    with np.load(path) as archive:
        return Table(measured_rows(archive["words"], WORD), measured_rows(archive["syllables"], SYLLABLE))


def join_tables(tables: Sequence[Table]) -> Table:
    return Table(np.concatenate([t.words for t in tables]), np.concatenate([t.syllables for t in tables]))
