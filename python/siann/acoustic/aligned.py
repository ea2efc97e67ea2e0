"""Words with the frames of their phones, whoever aligned them."""

from dataclasses import dataclass
from typing import NamedTuple

from siann.audio.windows import FRAME_SECONDS
from siann.kaldi.timings import Interval
from siann.text.words import Pronunciation, Word, phones_of


class SyllableFrames(NamedTuple):
    start: int
    nucleus: int
    nucleus_end: int
    end: int


@dataclass(frozen=True)
class AlignedWord:
    """`bounds` holds each phone's first frame, then the word's end. An unknown word has no pronunciation.

    A word that was not spoken has neither, and no `confidence`: the probability that it is the word said at that time.
    """

    word: Word
    pronunciation: Pronunciation
    bounds: tuple[int, ...]
    confidence: float | None = None

    @property
    def interval(self) -> Interval | None:
        if not self.bounds:
            return None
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
