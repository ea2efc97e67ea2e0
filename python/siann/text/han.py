"""Han characters as Tâi-lô, by the taibun package."""

import itertools
import re
from functools import cache
from typing import Any

HAN = "\u3007\u3400-\u4dbf\u4e00-\u9fff\uf900-\ufaff\U00020000-\U0003ffff"
ACCENTS = ("south", "north")


@cache
def _converter(accent: str) -> Any:
    from taibun import Converter

    return Converter(dialect=accent, punctuation="none", output_tokens=True)


def romanise(run: str, accent: str) -> list[str]:
    """The words of a run of characters. Its hyphens are kept, and a character with no known reading stays itself."""
    run = re.sub("(.)々", r"\1\1", run.replace("〇", "零"))
    parts = re.split("(-+)", run)
    characters = "".join(parts[::2])
    # Each syllable, after what joins it to the one before: a hyphen, two, or nothing at the start of a word.
    words = _converter(accent).get(characters)
    syllables = [list(pair) for word in words for pair in re.findall("(-*)([^-]+)", word)]
    if len(syllables) != len(characters):
        # A few words are contractions, so the hyphens' places among the syllables are unknown.
        parts[::2] = (" ".join(_converter(accent).get(part)) for part in parts[::2])
        return re.sub("-{3,}", "--", "".join(parts)).split()
    for place, dashes in zip(itertools.accumulate(map(len, parts[::2])), parts[1::2], strict=False):
        syllables[place][0] = max(dashes, syllables[place][0])
    return "".join((dashes or " ") + syllable for dashes, syllable in syllables).split()


@cache
def readings_of(character: str) -> list[str]:
    """Every syllable that the character has in some word or accent."""
    from taibun import to_traditional
    from taibun.taibun import prons_dict

    return [
        syllable.strip("-") for entry in prons_dict.get(to_traditional(character), ()) for syllable in entry.split("/")
    ]
