"""Cutting a lexicon's pronunciations into syllables, at the phones that carry stress or tone."""

from collections.abc import Collection, Sequence
from itertools import pairwise

from siann.text.inventory import Symbol
from siann.text.words import Pronunciation, Syllable


def nucleus_places(symbols: Sequence[Symbol], nuclei: Collection[str], *, is_tonal: bool) -> list[int]:
    """A nucleus without its digit is unstressed or neutral. Beside a tone, though, it is a glide or a consonant."""
    marked = {place for place, symbol in enumerate(symbols) if symbol.mark is not None and symbol.phone in nuclei}
    return [
        place
        for place, symbol in enumerate(symbols)
        if place in marked or (symbol.phone in nuclei and not (is_tonal and {place - 1, place + 1} & marked))
    ]


def syllabify(symbols: Sequence[Symbol], nuclei: Sequence[int], onsets: Collection[tuple[str, ...]]) -> Pronunciation:
    """Each syllable takes the longest of the `onsets` that it can. A word with no nucleus is one syllable."""
    phones = tuple(symbol.phone for symbol in symbols)
    if not nuclei:
        return (Syllable(phones, len(phones) // 2, ()),)
    starts = [0]
    for previous, nucleus in pairwise(nuclei):
        starts.append(next((i for i in range(previous + 1, nucleus) if phones[i:nucleus] in onsets), nucleus))
    return tuple(
        Syllable(phones[start:end], nucleus - start, () if (mark := symbols[nucleus].mark) is None else (mark,))
        for (start, end), nucleus in zip(pairwise([*starts, len(phones)]), nuclei, strict=True)
    )
