"""Han characters with their reading in brackets, as dictionaries and Common Voice write them: 七堵（Tshit-tóo）."""

import re
from collections.abc import Iterator

from siann.errors import SiannError
from siann.text.han import HAN, readings_of
from siann.text.romanisation import LATIN, parse_syllable
from siann.text.scanning import is_tag

_BRACKETS = re.compile(r"\(((?:[^()]|\([^()]*+\))*+)\)")
_SYLLABLE = re.compile(rf"[{HAN}々]|{LATIN}+[0-9]?(?:/{LATIN}+[0-9]?)*|[0-9]")
_HAN = re.compile(f"[{HAN}]")
# A reading spans no more than a long sentence.
_LOOK_BACK = 1000


def passages(text: str, *, is_keyword: bool) -> Iterator[list[str]]:
    """Each part of a text, as the spellings of which one is said. What stands in both scripts is said once."""
    done = 0
    for brackets in _BRACKETS.finditer(text):
        before = list(_SYLLABLE.finditer(text, max(done, brackets.start() - _LOOK_BACK), brackets.start()))
        readings = _readings(brackets[1], [syllable[0] for syllable in before])
        inside = _SYLLABLE.findall(readings[0]) if readings else []
        last = [syllable[0] for syllable in before[-len(inside) :]]
        if not (before and inside) or is_tag(brackets[0]):
            spellings = []
        elif _HAN.search(brackets[1]):
            start = brackets.start()
            spellings = [""] if 2 * _fit(inside, last) > len(inside) else []
        elif _sounds(inside) and any(map(_HAN.match, last)):
            start, spellings = _glossed(brackets, before, readings, is_keyword)
        else:
            spellings = []
        if spellings:
            yield from ([text[done:start]], spellings)
            done = brackets.end()
        elif is_keyword:
            raise SiannError(f"'{brackets[0]}' is not a reading of characters before it; put # before a remark")
    yield [text[done:]]


def _readings(inside: str, written: list[str]) -> list[str]:
    """A comma may part two readings, or the clauses of one."""
    parts = [part for part in re.split(r"[|,;、]|\s/\s", inside) if part.strip()]
    spelled = [_SYLLABLE.findall(part) for part in parts]
    whole = _SYLLABLE.findall(inside)
    each_fits = all(gloss and 2 * _fit(written[-len(gloss) :], gloss) >= len(gloss) for gloss in spelled)
    if each_fits and _fit(written[-len(whole) :], whole) < len(whole):
        return parts
    return [part for part in re.split(r"\||\s/\s", inside) if part.strip()]


def _glossed(
    brackets: re.Match[str], before: list[re.Match[str]], readings: list[str], is_keyword: bool
) -> tuple[int, list[str]]:
    """Where the text that a reading stands for begins, and what may be said for the two."""
    text, written = brackets.string, [syllable[0] for syllable in before]
    inside = _SYLLABLE.findall(readings[0])
    whole, last = before[0].start(), before[-len(inside) :][0].start()
    fit, fit_of_whole = _fit(written[-len(inside) :], inside), _fit(written, inside)
    if fit_of_whole > fit:
        return whole, readings
    if _fit(written[-len(inside) :], inside[:1]):
        return last, readings
    # It may contract or translate the characters, and so have fewer syllables; or be no reading, but an aside.
    is_at_end = not _SYLLABLE.search(text, brackets.end())
    if is_keyword:
        return whole if is_at_end else last, readings
    spare = len(written) - len(inside)
    start = whole if is_at_end and spare <= len(inside) else last
    kept = [text[start:last] + " " + reading for reading in readings] if start < last else []
    spellings = readings + kept if spare <= max(1, len(inside) // 3) else kept + readings
    return start, spellings + [text[start : brackets.end()]] * (not fit and len(readings) == 1)


def bracketed(keyword: str) -> str:
    """With brackets around a reading that stands beside its characters: `台南 tâi-lâm`, `台南 /tâi-lâm/`."""
    keyword = re.sub(rf"(?<=[{HAN}])\s*/({LATIN}[^{HAN}()]*)/$", r"(\1)", keyword)
    written, reading = rf"(?P<written>(?:[{HAN}]|[^\w()])++)", rf"(?P<reading>{LATIN}[^{HAN}()]*+)"
    if parts := re.fullmatch(written + reading, keyword) or re.fullmatch(rf"[^\w()]*+{reading}{written}", keyword):
        characters, syllables = _HAN.findall(parts["written"]), _SYLLABLE.findall(parts["reading"])
        if len(syllables) == len(characters) > 1 and 2 * _fit(characters, syllables) >= len(syllables):
            return f"{''.join(characters)}({parts['reading'].rstrip(' :=-')})"
    return keyword


def _fit(characters: list[str], syllables: list[str]) -> int:
    """How many of the characters can be read as the syllable in their place, whatever its tone."""
    pairs = zip(characters, syllables, strict=False)
    return sum(not _sounds(readings_of(c)).isdisjoint(_sounds([s])) for c, s in pairs if _HAN.match(c))


def _sounds(syllables: list[str]) -> set[tuple[str, str]]:
    """The initials and finals of those that are Taiwanese."""
    sounds = set()
    for syllable in "/".join(syllables).split("/"):
        try:
            sounds.add(parse_syllable(syllable)[:2])
        except SiannError:
            continue
    return sounds
