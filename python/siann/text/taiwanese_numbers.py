"""The ways in which people say numbers in Taiwanese, in Tâi-lô."""

import itertools
import re

from siann.text.words import MAX_READINGS

MAX_DIGITS = 12
_COLLOQUIAL = ("khòng", "it", "jī", "sann", "sì", "gōo", "la̍k", "tshit", "peh", "káu")
_LITERARY = ("khòng", "it", "jī", "sam", "sù", "ngóo", "lio̍k", "tshit", "pat", "kiú")
_PLACES = ((10**8, "ik"), (10**4, "bān"), (1000, "tshing"), (100, "pah"), (10, "tsa̍p"))
_ACCENT_VARIANTS = {"jī": "jī/lī", "peh": "peh/pueh"}
# Each syllable with variants doubles a word's pronunciations.
_MOST_VARIED = 3

_WHOLE = r"[0-9]{1,3}(?:,[0-9]{3}){1,3}(?![0-9])|[0-9]++"
NUMBER = re.compile(
    r"(?P<hours>[01]?[0-9]|2[0-4]):(?P<minutes>[0-5][0-9])(?![0-9:])"
    r"|(?P<telephone>(?:0[0-9]{1,3}|[0-9]{3,4}(?=-[0-9]{3,4}-))(?:-[0-9]{3,8}){1,3})(?![0-9])"
    r"|(?P<unclear>[0-9]++(?:[/⁄:][0-9]++)++|[0-9]++(?:-[0-9]++){2,}+|[0-9]++(?:\.[0-9]++){2,}+)"
    rf"|(?P<whole>{_WHOLE})(?:\.(?P<decimals>[0-9]++))?(?P<percent> ?%)?"
)
_BEFORE_AN_ORDINAL = re.compile(r"(?i)(第|初|拜|\btē|\bte7)[ -]?$")
_AFTER_AN_ORDINAL = re.compile(r"(?i)[ -]?(月|號|樓|年級|hō\b)")
_AFTER_A_YEAR = re.compile(r"(?i)[ -]?(年|nî\b)")


def say_number(match: re.Match[str], before: str, after: str) -> list[str]:
    """Each way as one word, the likeliest first; or none, if the writing leaves too much open."""
    if match["unclear"]:
        return []
    if match["hours"]:
        ways = _time(int(match["hours"]), int(match["minutes"]))
    elif match["telephone"]:
        ways = _digit_by_digit(match["telephone"].replace("-", ""))
    elif match["decimals"] or match["percent"]:
        ways = _whole(match["whole"], is_ordinal=True)[:2]
        if match["decimals"]:
            ways = _joined(ways, ["tiám"], _digit_by_digit(match["decimals"]))
        if match["percent"]:
            ways = _joined(["pah hun tsi"], ways) + _joined(ways, ["pha"])
    else:
        is_ordinal = bool(_BEFORE_AN_ORDINAL.search(before) or _AFTER_AN_ORDINAL.match(after))
        ways = _whole(match["whole"], is_ordinal=is_ordinal, is_year=bool(_AFTER_A_YEAR.match(after)))
    return [_with_variants(way.split()) for way in dict.fromkeys(ways)][:MAX_READINGS]


def _joined(*parts: list[str]) -> list[str]:
    return [" ".join(choice) for choice in itertools.product(*parts)]


def _with_variants(syllables: list[str]) -> str:
    is_varied = sum(syllable in _ACCENT_VARIANTS for syllable in syllables) <= _MOST_VARIED
    return "-".join(_ACCENT_VARIANTS.get(syllable, syllable) if is_varied else syllable for syllable in syllables)


def _digit_by_digit(digits: str) -> list[str]:
    return [" ".join(names[int(digit)] for digit in digits) for names in (_LITERARY, _COLLOQUIAL)]


def _whole(typed: str, *, is_ordinal: bool, is_year: bool = False) -> list[str]:
    digits = typed.replace(",", "")
    if digits == "0":
        return ["khòng", "lîng"]
    if len(digits) > MAX_DIGITS or digits[0] == "0":
        return _digit_by_digit(digits) + (_whole(digits[1], is_ordinal=True) if len(digits) == 2 else [])
    counted = _counted(int(digits))
    singly = _digit_by_digit(digits) if digits == typed and len(digits) != 2 else []
    # One and two are tsi̍t and nn̄g when they count things, but it and jī when they name a place in an order.
    is_code = (len(digits) == 4 and is_year) or (len(digits) > 6 and digits[-3:] != "000")
    if is_code or (is_ordinal and digits in ("1", "2")):
        return singly + counted
    return counted + singly


def _counted(number: int) -> list[str]:
    """In full; with lîng for a gap; and, as in pah-jī for 120, without the first one and the last place."""
    full = _cardinal(number)
    ways = [full, full.replace("khòng", "lîng")]
    if re.fullmatch("[1-9]{2}0+", str(number)) and number < 10**5:
        first, place, *_ = full.split()
        ways.append(f"{'' if first == 'tsi̍t' else first} {place} {_COLLOQUIAL[int(str(number)[1])]}")
    return ways


def _cardinal(number: int, *, counts: bool = True) -> str:
    for size, place in _PLACES:
        count, rest = divmod(number, size)
        if count:
            head = ("" if count == 1 else _COLLOQUIAL[count]) if size == 10 else _cardinal(count)
            gap = "khòng" if 0 < rest < size // 10 else ""
            return " ".join(f"{head} {place} {gap} {_cardinal(rest, counts=False) if rest else ''}".split())
    return {1: "tsi̍t", 2: "nn̄g"}.get(number, _COLLOQUIAL[number]) if counts else _COLLOQUIAL[number]


def _time(hours: int, minutes: int) -> list[str]:
    endings = [f"{_cardinal(minutes)} hun", _cardinal(minutes, counts=False)] if minutes else [""]
    dials = [_cardinal(hours), _cardinal(hours % 12 or 12)]
    return _joined(dials, ["tiám"], ["puànn"] * (minutes == 30) + endings)
