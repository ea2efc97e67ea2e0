"""The ways in which people say numbers in English: amounts, money, fractions, times, dates and telephone numbers."""

import itertools
import re
from collections.abc import Callable, Iterable

from siann.text.english_tables import CURRENCIES, MAGNITUDES, MONTHS, UNITS
from siann.text.scanning import Rule, text_after, text_before

# The ways to say one stretch, the likeliest first, each as words between spaces.
Phrases = list[str]
MAX_DIGITS = 15
_DIGIT_NAMES = ("zero", "one", "two", "three", "four", "five", "six", "seven", "eight", "nine")
_COMMON_DENOMINATORS = (*range(2, 11), 12, 16, 32, 64, 100, 1000)

# Spaces group thousands only where a group could not be a number of its own.
_GROUPED = r"\d{1,3}(?:,\d{3}){1,9}|\d\d?(?:,\d\d){1,5},\d{3}|[1-9]\d{0,2}(?:(?: \d{3}){0,3} 0\d\d(?: \d{3}){0,3})"
_WHOLE = rf"(?:(?:{_GROUPED}|\d{{1,3}}(?:\.000){{2,4}})(?!\d)|\d++)"
_AMOUNT = rf"(?:{_WHOLE}(?:\.\d++)?|(?<![\w.])\.\d++)"
_PRICE = rf"(?:\d{{1,3}}(?:\.\d{{3}}){{0,4}},\d\d(?![\d,])|{_AMOUNT})"
_END = r"(?![^\W\d_])"
_MONTH = "|".join(rf"{month}|{month[:3]}\.?" for month in MONTHS) + r"|sept\.?"


def _any_of(names: Iterable[str]) -> str:
    return "|".join(map(re.escape, sorted(names, key=len, reverse=True)))


_SIGN = _any_of(CURRENCIES)
_MAGNITUDE = rf"(?:[ -]?(?P<magnitude>{_any_of(MAGNITUDES)}){_END})?"


def _joined(*parts: Iterable[str]) -> Phrases:
    return [" ".join(choice).strip() for choice in itertools.product(*parts)]


def _name(number: int, kind: str = "cardinal") -> str:
    from num2words import num2words

    return " ".join(re.findall("[a-z]+", num2words(number, to=kind)))


def _shortened(name: str) -> Phrases:
    """With and without "and", and with "a" for the first "one"."""
    forms = [name, name.replace(" and ", " ")]
    return list(dict.fromkeys(forms + [re.sub("^one (?=hundred|thousand|[mb]illion)", "a ", form) for form in forms]))


def cardinals(number: int) -> Phrases:
    if 1100 <= number < 10000 and number // 100 % 10:
        in_hundreds = f"{_name(number // 100)} hundred" + (f" and {_name(number % 100)}" if number % 100 else "")
        return [*_shortened(_name(number))[:3], *_shortened(in_hundreds)]
    return _shortened(_name(number))


def ordinals(number: int) -> Phrases:
    name = _name(number, "ordinal")
    return [*_shortened(name)[:2], re.sub("^one (?=hundred|thousand|million)", "", name)]


def _digit_by_digit(digits: str) -> Phrases:
    spoken = " ".join(_DIGIT_NAMES[int(digit)] for digit in digits)
    forms = [spoken, spoken.replace("zero", "oh")]
    return list(dict.fromkeys([*forms, re.sub(r"\b(\w+) \1\b", r"double \1", forms[1])]))


def _pair(digits: str) -> str:
    """The last two digits of a year or a time."""
    return "hundred" if digits == "00" else "oh " * (digits[0] == "0") + _name(int(digits))


def _in_pairs(digits: str) -> Phrases:
    is_paired = re.fullmatch(r"[1-9]\d{2,3}", digits) and digits[1:] != "000"
    return [f"{_name(int(digits[:-2]))} {_pair(digits[-2:])}"] if is_paired else []


def _amount(typed: str) -> Phrases:
    """A number that counts or measures something."""
    whole, _, decimals = typed.partition(".") if typed.count(".") == 1 else (typed, "", "")
    digits = re.sub(r"\D", "", whole)
    if len(digits) > MAX_DIGITS or (len(digits) > 1 and digits[0] == "0"):
        wholes = _digit_by_digit(digits) + (cardinals(int(digits)) if len(digits) == 2 else [])
    elif digits in ("", "0"):
        wholes = ["zero", "", "oh", "nought"] if digits else ["", "zero"]
    else:
        wholes = cardinals(int(digits))
    if not decimals:
        return [phrase for phrase in wholes if phrase]
    tails = _digit_by_digit(decimals)[:2] + ([_pair(decimals)] if len(decimals) == 2 and decimals[0] != "0" else [])
    phrases = _joined(wholes, ["point"], tails)
    if decimals == "5" and digits.strip("0"):
        phrases.append(f"{wholes[0]} and a half")
    return phrases


def _bare_number(typed: str) -> Phrases:
    """A number with nothing to say what it is: it may also be a year, a code, a time or a price."""
    amounts = _amount(typed)
    if re.fullmatch(r"[1-9]\d?\.\d\d", typed) and not typed.endswith("00"):
        return [*amounts, f"{_name(int(typed[:-3]))} {_pair(typed[-2:])}"]
    if not typed.isdecimal() or typed[0] == "0" or not 1 < len(typed) <= MAX_DIGITS:
        return amounts
    singly = _digit_by_digit(typed)
    if len(typed) == 4 and 1100 <= int(typed) < 2100:
        return [*_shortened(_name(int(typed), "year"))[:2], *_in_pairs(typed), *amounts, *singly]
    if len(typed) > 6 and not typed.endswith("000"):
        return singly + amounts
    return [*amounts, *_in_pairs(typed), *singly]


def _number(match: re.Match[str]) -> list[Phrases]:
    typed, before, after = match[0], text_before(match), text_after(match)
    if len(typed) <= 2 and typed.isdecimal() and 1 <= int(typed) <= 31:
        day = _name(int(typed), "ordinal")
        # In lower case, may and march are more often verbs.
        if month := re.search(rf"(?i)\b({_MONTH}) $", before):
            return [[*_amount(typed) * (month[1] in ("may", "march")), day, f"the {day}", *_amount(typed)]]
        if re.match(rf"(?i) ({_MONTH})(?!\w)", after):
            return [[*_amount(typed), f"the {day} of", f"{day} of", day]]
    if re.match(r"(?i) (hundred|thousand|[mb]illion|trillion)", after):
        return [_amount(typed) + ["a"] * (typed == "1")]
    phrases = _bare_number(typed)
    if time := re.fullmatch(r"([01]\d|[1-9]|2[0-4])\.([0-5][05])", typed):
        return [[*phrases[:3], *_times_of_day(int(time[1]), time[2]), *phrases[3:]]]
    return [phrases]


def _ordinal(match: re.Match[str]) -> list[Phrases]:
    phrases = ordinals(int(match[1].replace(",", "")))
    if re.search(rf"(?i)\b({_MONTH}) $", text_before(match)):
        phrases.append(f"the {phrases[0]}")
    elif re.match(rf"(?i) ({_MONTH})(?!\w)", text_after(match)):
        phrases += [f"{phrases[0]} of", f"the {phrases[0]} of"]
    return [phrases]


def _plural(name: str) -> str:
    return re.sub("y$", "ie", name) + ("es" if name.endswith("x") else "s")


def _decade(match: re.Match[str]) -> list[Phrases]:
    digits, name = match[1], _bare_number(match[1])[0]
    plurals = [_plural(name), _plural(re.sub("^one (?=hundred|thousand)", "", name))]
    return [plurals + [f"{name} seconds", f"{name} s"] * (len(digits) < 4 and "'" not in match[0])]


def _unit(name: str, *, is_one: bool) -> Phrases:
    """The singular also follows other numbers, as in a ten mile walk."""
    phrases = []
    for form in UNITS[name.lower()].split(", "):
        singular, plural = re.sub(r"\(.*?\)", "", form), re.sub("[()]", "", form)
        phrases += [singular] if is_one else [plural, singular]
    # 5G and 4K are names.
    if len(name) == 1 and name.isupper():
        return [name.lower(), *phrases]
    return phrases + [".".join(name.lower()) + "."] * bool(re.fullmatch("[A-Z]{2,3}", name))


def _measure(match: re.Match[str]) -> list[Phrases] | None:
    amount, name = match["amount"], match["unit"]
    if name.lower() == "in" and match["gap"]:
        return None
    is_code = re.fullmatch(r"(?i)[a-z]|[ap]\.?m\.?", name)
    return [_bare_number(amount) if is_code else _amount(amount), _unit(name, is_one=amount == "1")]


def _money(match: re.Match[str]) -> list[Phrases]:
    currency, typed = CURRENCIES[match["sign"].upper()], match["amount"]
    if re.search(r",\d\d$", typed):
        typed = typed.replace(".", "").replace(",", ".")
    whole, _, cents = typed.partition(".")
    units, limit = [currency.plural, currency.singular, *currency.other_names], match.groupdict().get("limit")
    amounts = [_amount(typed), ["to"], _amount(limit)] if limit else [_amount(typed) + ["a"] * (typed == "1")]
    if magnitude := match["magnitude"]:
        return [*amounts, MAGNITUDES[magnitude.lower()].split(", "), [*units, ""]]
    if limit:
        return [*amounts, units]
    if whole == "1" and len(cents) in (0, 2):
        units = [currency.singular]
    if len(cents) != 2 or not currency.cents:
        return [amounts[0] + _in_pairs(typed), units]
    if cents == "00":
        return [_amount(whole or "0"), units]
    count = _name(int(cents))
    change = [f"{count} {name}" for name in (currency.cents[:1] if cents == "01" else currency.cents[1:])]
    if not whole.strip("0"):
        return [[*change, f"{_amount(typed)[0]} {units[0]}"]]
    endings = [f"{units[0]} {ending}" for ending in (count, f"and {change[0]}", change[0])]
    endings += [_pair(cents), f"{_pair(cents)} {units[0]}", f"point {_digit_by_digit(cents)[0]} {currency.plural}"]
    return [_amount(whole) + ["a"] * (whole == "1") + _in_pairs(whole), endings]


def _fraction_names(top: int, bottom: int) -> Phrases:
    parts = {2: ["half"], 4: ["quarter", "fourth"]}.get(bottom) or ordinals(bottom)[-1:]
    if top == 1:
        return _joined(["one", "an" if parts[0].startswith(("eigh", "eleven")) else "a"], parts)
    return _joined([_name(top)], ["halves" if part == "half" else f"{part}s" for part in parts])


def _mixed_number(match: re.Match[str]) -> list[Phrases] | None:
    top, bottom = int(match["top"]), int(match["bottom"])
    if not 0 < top < bottom or (bottom not in _COMMON_DENOMINATORS and match["bar"] == "/"):
        return None
    names = sorted(_fraction_names(top, bottom), key=lambda name: name.startswith("one "))
    return [_amount(match["whole"]), _joined(["and", ""], names), *_unit_after(match)]


def _fraction(match: re.Match[str]) -> list[Phrases]:
    top, bottom = int(match["top"]), int(match["bottom"])
    first, second = _bare_number(match["top"])[0], _bare_number(match["bottom"])[0]
    names = _fraction_names(top, bottom) if 0 < top < bottom else []
    if (top, bottom) == (1, 2):
        names += ["half"] if re.match(r"(?i) an?\b", text_after(match)) else ["half", "half a"]
    plain = [f"{first} {link}{second}" for link in ("", "over ", "out of ")]
    if match["bar"] != "/":
        return [names + plain[1:], *_unit_after(match)]
    dates = [*_days(top, bottom)[:1], *_days(bottom, top)[2:3]]
    others = [*plain[1:], *dates, plain[0], f"{first} slash {second}"]
    is_common = names and bottom in _COMMON_DENOMINATORS and match["top"][0] != "0"
    return [names + others if is_common else [plain[0], *others, *names], *_unit_after(match)]


def _unit_after(match: re.Match[str]) -> list[Phrases]:
    return [_unit(match["unit"], is_one=False)] if match["unit"] else []


def _days(month: int, day: int) -> Phrases:
    if not (1 <= month <= 12 and 1 <= day <= 31):
        return []
    name, ordinal = MONTHS[month - 1], _name(day, "ordinal")
    return [f"{name} {ordinal}", f"{name} the {ordinal}", f"the {ordinal} of {name}", f"{ordinal} of {name}"]


def _date(match: re.Match[str]) -> list[Phrases] | None:
    """Day and month in either order, unless the year comes first."""
    first, second, years = int(match["first"]), int(match["second"]), _bare_number(match["year"])
    plain = f"{_name(first)} {_name(second)}"
    if match.start("year") < match.start("first"):
        days = _days(first, second)
        return [[*_joined(days[:3], list(dict.fromkeys(years))[:2]), f"{years[0]} {plain}"]] if days else None
    days = _days(first, second)[:3] + _days(second, first)[::-1]
    return [[*days, plain], years] if days else None


def _times_of_day(hours: int, typed_minutes: str) -> Phrases:
    hour, on_dial, following = _name(hours), _name(hours % 12 or 12), _name((hours + 1) % 12 or 12)
    minutes, past = int(typed_minutes), _pair(typed_minutes)
    if not minutes:
        phrases = [hour, f"{on_dial} o'clock", f"{hour} hundred", on_dial]
        return phrases + {0: ["midnight"], 12: ["noon"]}.get(hours, [f"{on_dial} p.m."] * (hours > 12))
    gap = min(minutes, 60 - minutes)
    gaps = {15: ["quarter", "a quarter"], 30: ["half"]}.get(gap, [_name(gap)])
    by_gap = _joined(gaps, [f"past {on_dial}" if minutes <= 30 else f"to {following}"])
    return [f"{hour} {past}", f"{on_dial} {past}", *by_gap]


def _clock(match: re.Match[str]) -> list[Phrases]:
    hours, minutes = int(match["hours"]), int(match["minutes"])
    hour, past = _name(hours), _pair(match["minutes"])
    if match["seconds"]:
        seconds = _name(int(match["seconds"]))
        length = f"{hour} hour{'s' * (hours != 1)} {_name(minutes)} minutes and {seconds} seconds"
        phrases = [f"{hour} {past} {_pair(match['seconds'])}", f"{hour} {past} and {seconds} seconds"]
        phrases += [*_shortened(length), f"{hour} {past}", ""]
    else:
        phrases = _times_of_day(hours, match["minutes"])
        phrases += [f"{hour} to {_name(minutes)}", f"{hour} minutes {_name(minutes)} seconds"] * bool(minutes)
    # A time on a line of its own, between lines of speech, is a time stamp.
    before, after = text_before(match), text_after(match)
    is_stamp = re.search(r"(\A|\n) *\Z", before) and (re.match(r" *\r?\n\s*\S", after) or match[0].startswith("00:"))
    if is_stamp and after.strip():
        phrases.insert(0, "")
    return [phrases, *_unit_after(match)]


def _telephone(match: re.Match[str]) -> list[Phrases] | None:
    groups = re.findall(r"\d+", match[0])
    if len(groups) == 2 and all(group.endswith("0") and group[0] != "0" for group in groups):
        return None
    stretches = [_digit_by_digit(group) + _in_pairs(group) + _amount(group)[:1] for group in groups]
    if len(groups) == 2:
        stretches.insert(1, ["", "to"])
    return [["plus", ""]] * match[0].startswith("+") + stretches


def _version(match: re.Match[str]) -> list[Phrases]:
    first, *rest = map(_bare_number, match[0].split("."))
    return [first, *(stretch for part in rest for stretch in (["point", "dot", ""], part))]


def _height(match: re.Match[str]) -> list[Phrases]:
    inches = _name(int(match[2]))
    return [_amount(match[1]), [f"foot {inches}", f"feet {inches} inches", f"feet {inches}", inches]]


def _saying(*phrases: str) -> Callable[[re.Match[str]], list[Phrases]]:
    return lambda _: [list(phrases)]


_UNIT = rf"(?P<gap>[ -]?)(?P<unit>{_any_of(UNITS)})(?![a-z]|'[a-z]|(?<=[a-z])\d)"
_UNIT_AFTER = rf"(?:(?! in\b){_UNIT})?"
_FRACTION = rf"(?P<top>\d{{1,4}})(?P<bar>[/⁄])(?P<bottom>\d{{1,4}})(?![\d/]|\.\d)(?:(?:rd|th)s?{_END})?{_UNIT_AFTER}"
_NEXT_NUMBER = r"(?=[$£€¥]?\.?\d)"
_PATTERNS = (
    (r"(?P<year>[12]\d{3})([-/.])(?P<first>\d\d?)\2(?P<second>\d\d?)(?!\d)", _date),
    (r"(?P<first>\d\d?)([-/.])(?P<second>\d\d?)\2(?P<year>[12]\d{3}|(?<!\.)\d\d)(?!\d|-\d)", _date),
    (
        r"(?:\+\d{1,3}[ .-]?|1[ .-])?(?:\(\d{2,4}\) ?\d{3,4}[ .-]|\d{3}[.-]\d{3}[.-]|\d{3} \d{3}[ -])\d{4}(?!\d)",
        _telephone,
    ),
    (r"\+\d{1,3}(?:[ -]\d{1,8}){2,6}(?!\d)|\d{1,8}(?:-\d{1,8}){2,8}(?!\d)|\d{3}-\d{4}(?!\d)", _telephone),
    (rf"(?P<hours>[01]?\d|2[0-4]):(?P<minutes>[0-5]\d)(?::(?P<seconds>[0-5]\d))?(?!\d){_UNIT_AFTER}", _clock),
    (rf"(?P<hours>1?\d)\.(?P<minutes>[0-5]\d)(?P<seconds>)(?= ?[ap]\.?m\b){_UNIT_AFTER}", _clock),
    (
        rf"(?P<sign>{_SIGN}) ?(?P<amount>{_PRICE})(?:[-–](?P<limit>{_AMOUNT}))?{_MAGNITUDE}"
        r"(?: (?:dollars?|pounds?|euros?|USD)\b)?",
        _money,
    ),
    (rf"(?P<amount>{_PRICE}){_MAGNITUDE} ?(?P<sign>{_SIGN})(?![a-z\d])", _money),
    (rf"(?P<whole>\d{{1,6}})(?: {{1,2}}|-){_FRACTION}", _mixed_number),
    (_FRACTION, _fraction),
    (r"([1-8])['′] ?(1[01]|\d)(?!\d)(?:\"|”|''|′′)?", _height),
    (rf"(\d{{1,3}}(?:,\d{{3}}){{1,3}}|\d{{1,12}})(?:st|nd|rd|th){_END}", _ordinal),
    (rf"(\d{{1,4}})'?s{_END}", _decade),
    (r"(?!\d{1,3}(?:\.000){2})\d{1,4}(?:\.\d{1,4}){2,5}(?!\d)", _version),
    (rf"(?P<amount>{_AMOUNT}){_UNIT}", _measure),
    (_AMOUNT, _number),
    # What stands between two numbers, or before one.
    (
        rf"(?:(?<=[\d%°])|(?<=\d[ap]m)|(?<=\d [ap]m)|(?<=\d(?:st|nd|rd|th)))[-–~]{_NEXT_NUMBER}",
        _saying("to", "", "through", "minus", "dash"),
    ),
    (r"(?<=[\d%] )[-–](?= [$£€¥]?\d)", _saying("to", "minus", "")),
    (rf"(?<![\wÀ-ɏ.!?)'\"—–-])[-–]{_NEXT_NUMBER}", _saying("minus", "negative")),
    (rf"~ ?{_NEXT_NUMBER}", _saying("about", "approximately", "around", "")),
    (r"(?<=\d):(?=\d)", _saying("to", "", "by")),
    (r"(?<=\d),(?=\d)", _saying("", "point")),
    (r"(?:(?<=\d)|(?<=\d ))[x*](?= ?\d)", _saying("times", "by", "x")),
    (r"(?<=\w)\^(?=-?\d)", _saying("to the power of", "to the")),
    (r"(?<=\d)(?:[\"”]|′′)", _saying("", "inches", "inch")),
    (r"(?<=\d)['′](?!\w)", _saying("", "feet", "foot")),
)
# Digits of other scripts are named, not read.
RULES: list[Rule[list[Phrases]]] = [
    (re.compile(pattern, re.IGNORECASE | re.ASCII), read) for pattern, read in _PATTERNS
]
