"""The regular differences between Taiwanese accents, as the Ministry of Education's dictionary tabulates them."""

from collections import defaultdict
from functools import cache

from siann.text.romanisation import INITIALS, Spelling

_ANY = ("", *INITIALS)
_VELAR = ("", "k", "kh", "g", "h")
# Two finals, and the initials after which either may stand for the other. A final h has no phone, so eh/ueh is e/ue.
_FINALS = (
    ("e", "ue", _ANY),
    ("enn", "inn", _ANY),
    ("iunn", "ionn", _ANY),
    ("i", "u", (*_VELAR, "t", "l", "ts", "tsh")),
    ("in", "un", _VELAR),
)
_J, _L = "j", "l"
# j comes only before these.
_AFTER_J = ("i", "y", "u", "w", "inn")


def in_other_accents(phones: tuple[str, ...]) -> list[tuple[str, ...]]:
    """Of one syllable."""
    ways = [phones, *_other_finals().get(phones, ())]
    if phones[0] in (_J, _L) and set(phones[1:2]) & set(_AFTER_J):
        ways += [(_L if phones[0] == _J else _J, *way[1:]) for way in ways]
    return ways[1:]


@cache
def _other_finals() -> dict[tuple[str, ...], list[tuple[str, ...]]]:
    others = defaultdict(list)
    for final, other_final, initials in _FINALS:
        for initial in initials:
            one, other = Spelling(initial, final, 1).phones, Spelling(initial, other_final, 1).phones
            others[one].append(other)
            others[other].append(one)
    return others
