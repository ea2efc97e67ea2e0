"""Words with the frames of their phones, whoever aligned them."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import NamedTuple

from siann.audio.windows import FRAME_SECONDS
from siann.errors import SiannError
from siann.kaldi.timings import Interval, Tiers, between
from siann.text.words import Pronunciation, Word, phones_of


class SyllableFrames(NamedTuple):
    start: int
    nucleus: int
    nucleus_end: int
    end: int


@dataclass(frozen=True)
class AlignedWord:
    """`bounds` holds each phone's first frame, then the word's end. An unknown word has no pronunciation."""

    word: Word
    pronunciation: Pronunciation
    bounds: tuple[int, ...]

    @property
    def interval(self) -> Interval:
        return Interval(self.bounds[0] * FRAME_SECONDS, self.bounds[-1] * FRAME_SECONDS, self.word.text)

    @property
    def phones(self) -> list[Interval]:
        times = [frame * FRAME_SECONDS for frame in self.bounds]
        return [Interval(*row) for row in zip(times, times[1:], phones_of(self.pronunciation), strict=False)]

    @property
    def syllables(self) -> list[SyllableFrames]:
        frames, first = [], 0
        for syllable in self.pronunciation:
            nucleus, end = first + syllable.nucleus, first + len(syllable.phones)
            frames.append(SyllableFrames(*(self.bounds[i] for i in (first, nucleus, nucleus + 1, end))))
            first = end
        return frames


def words_from_tiers(words: Sequence[Word], tiers: Tiers) -> list[AlignedWord]:
    """Pairs a transcript with another aligner's times. A word whose phones match none of its own stays unknown."""
    if len(words) != len(tiers.words):
        raise SiannError(f"has {len(words)} words in its transcript but {len(tiers.words)} in its alignment")
    aligned = []
    for word, interval in zip(words, tiers.words, strict=True):
        phones = between(tiers.phones, interval.start, interval.end)
        labels = [phone.label.casefold() for phone in phones]
        spoken = min(
            (p for p in word.pronunciations if len(phones_of(p)) == len(phones)),
            key=lambda p: sum(own.casefold() != label for own, label in zip(phones_of(p), labels, strict=True)),
            default=(),
        )
        starts = [phone.start for phone in phones] if spoken and labels != ["spn"] else []
        times = [*(starts or [interval.start]), interval.end]
        aligned.append(
            AlignedWord(word, spoken if starts else (), tuple(max(0, round(t / FRAME_SECONDS)) for t in times))
        )
    return aligned
