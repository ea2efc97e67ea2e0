"""The tones that Taiwanese syllables are heard with. Tones have their Tâi-lô numbers."""

from collections.abc import Sequence

from siann.text.romanisation import Spelling

NEUTRAL = 0
# Tone 5 becomes 7 in the south and 3 in the north.
_SANDHI = {1: (7,), 2: (1,), 3: (2,), 5: (7, 3), 7: (3,), 4: (8,), 8: (4,), 9: (5,)}
_SANDHI_OF_FINAL_H = {4: (2,), 8: (3,)}
_RAISED_BEFORE_A = {2: 1, 3: 7}
_DIMINUTIVE = Spelling("", "a", 2)


def citation_tones(spelling: Spelling) -> tuple[int, ...]:
    return () if spelling.tone == NEUTRAL else (5 if spelling.tone == 9 else spelling.tone,)


def spoken_tones(word: Sequence[Spelling], place: int, ends_phrase: bool) -> tuple[int, ...]:
    """The tones that a syllable may be heard with, the likeliest first. A neutral tone has no contour of its own."""
    spelling, following = word[place], tuple(word[place + 1 : place + 3])
    if spelling.tone == NEUTRAL or (following[0].tone == NEUTRAL if following else ends_phrase):
        return citation_tones(spelling)
    changed = _SANDHI[spelling.tone]
    if spelling.final.endswith("h"):
        changed = _SANDHI_OF_FINAL_H.get(spelling.tone, changed)
    if not following:
        return changed + citation_tones(spelling)
    if following[0] == _DIMINUTIVE:
        return tuple(_RAISED_BEFORE_A.get(tone, tone) for tone in changed)
    if following == (spelling, spelling) and spelling.tone in (1, 5, 7, 8):
        return (5,)
    return changed


def before_sandhi(spoken: Spelling) -> set[Spelling]:
    plain = {spoken._replace(tone=tone) for tone, changed in _SANDHI.items() if spoken.tone in changed}
    with_h = (tone for tone, changed in _SANDHI_OF_FINAL_H.items() if spoken.tone in changed)
    return plain | {spoken._replace(final=spoken.final + "h", tone=tone) for tone in with_h}


def in_every_tone(spelling: Spelling) -> list[Spelling]:
    """All that a syllable written without its tone may stand for."""
    return [spelling._replace(tone=tone) for tone in ((4, 8) if spelling.is_checked else (1, 2, 3, 5, 7))]
