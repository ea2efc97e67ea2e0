"""Alignments that another aligner made, paired with their transcripts."""

from collections.abc import Sequence

from siann.acoustic.aligned import AlignedWord
from siann.audio.windows import FRAME_SECONDS
from siann.errors import SiannError
from siann.kaldi.timings import Tiers, between
from siann.text.words import Word, phones_of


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
