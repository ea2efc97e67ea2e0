"""What English signs and abbreviations stand for. Commas separate readings, the likeliest first."""

from typing import NamedTuple


class Currency(NamedTuple):
    singular: str
    plural: str
    # The name of one hundredth, then the names of several.
    cents: tuple[str, ...] = ()
    other_names: tuple[str, ...] = ()


_DOLLAR = Currency("dollar", "dollars", ("cent", "cents"))
_COUNTRIES = {"US$": "u.s.", "USD": "u.s.", "A$": "australian", "AUD": "australian", "C$": "canadian"}
_COUNTRIES |= {"CAD": "canadian", "HK$": "hong kong", "NT$": "n.t.", "NZ$": "new zealand"}
CURRENCIES = {
    "$": _DOLLAR._replace(other_names=("bucks",)),
    **{sign: _DOLLAR._replace(other_names=(f"{country} dollars",)) for sign, country in _COUNTRIES.items()},
    **dict.fromkeys(("£", "GBP"), Currency("pound", "pounds", ("penny", "pence", "p"))),
    **dict.fromkeys(("€", "EUR"), Currency("euro", "euros", ("cent", "cents"))),
    **dict.fromkeys(("₹", "INR"), Currency("rupee", "rupees")),
    "¥": Currency("yen", "yen", other_names=("yuan",)),
    "JPY": Currency("yen", "yen"),
    "₩": Currency("won", "won"),
}
MAGNITUDES = {
    **{name: name for name in ("hundred", "thousand", "million", "billion", "trillion")},
    "k": "thousand, k",
    "m": "million",
    "mn": "million",
    "mm": "million",
    "mil": "million, mil",
    "b": "billion",
    "bn": "billion",
    "tn": "trillion",
}
MONTHS = (
    *("january", "february", "march", "april", "may", "june"),
    *("july", "august", "september", "october", "november", "december"),
)

# Read only after a number. Brackets hold the plural's ending.
UNITS = {
    "%": "percent",
    "‰": "per thousand",
    "¢": "cent(s)",
    "p": "p, pence",
    "x": "times, x",
    "k": "thousand, k",
    "bn": "billion",
    "am": "a.m.",
    "a.m.": "a.m.",
    "pm": "p.m.",
    "p.m.": "p.m.",
    "°": "degree(s)",
    "°c": "degree(s) celsius, degree(s), degrees centigrade, degrees c, celsius",
    "°f": "degree(s) fahrenheit, degree(s), degrees f, fahrenheit",
    "km": "kilometer(s), k",
    "m": "meter(s), million, minute(s), miles, m",
    "cm": "centimeter(s)",
    "mm": "millimeter(s)",
    "nm": "nanometer(s)",
    "μm": "micrometer(s), micron(s)",
    "mi": "mile(s)",
    "ft": "feet, foot",
    "in": "inch(es)",
    "yd": "yard(s)",
    "sq ft": "square feet, square foot",
    "m²": "square meter(s), meters squared",
    "km²": "square kilometer(s)",
    "m³": "cubic meter(s)",
    "m2": "square meter(s), m two",
    "km2": "square kilometer(s)",
    "kg": "kilogram(s), kilo(s), k.g.",
    "g": "gram(s), g",
    "mg": "milligram(s)",
    "oz": "ounce(s)",
    "lb": "pound(s)",
    "lbs": "pound(s)",
    "l": "liter(s), l",
    "ml": "milliliter(s), m.l.",
    "gal": "gallon(s)",
    "tsp": "teaspoon(s)",
    "tbsp": "tablespoon(s)",
    "kcal": "calorie(s)",
    "h": "hour(s), h",
    "hr": "hour(s)",
    "hrs": "hour(s)",
    "min": "minute(s)",
    "mins": "minute(s)",
    "s": "second(s), s",
    "sec": "second(s), sec",
    "secs": "second(s)",
    "ms": "millisecond(s)",
    "yr": "year(s)",
    "yrs": "year(s)",
    "mph": "mile(s) per hour, miles an hour, m.p.h.",
    **dict.fromkeys(("km/h", "kph"), "kilometer(s) per hour, kilometers an hour, k.p.h."),
    "m/s": "meter(s) per second, meters a second",
    "hz": "hertz",
    "khz": "kilo hertz",
    "mhz": "megahertz",
    "ghz": "gig a hertz",
    "db": "decibel(s), d.b.",
    "kb": "kilobyte(s), k.b., k",
    "mb": "megabyte(s), m.b., meg",
    "gb": "gigabyte(s), g.b., gig(s)",
    "tb": "terabyte(s), t.b.",
    "v": "volt(s), v",
    "w": "watt(s), w",
    "kw": "kilowatt(s)",
    "kwh": "kilowatt hour(s)",
    "mw": "megawatt(s)",
}

# An empty reading means that the sign may go unsaid.
SYMBOLS = {
    "&": "and",
    "+": "plus, and",
    "=": "equals, is, is equal to, equal",
    "@": "at",
    "%": "percent",
    "#": "number, hash, hashtag, pound, sharp",
    "°": "degrees, degree",
    "/": ", slash, or, per, over, a, and",
    "×": "times, by",
    "÷": "divided by, over",
    "−": "minus, negative",
    "±": "plus or minus, plus minus",
    "<": "less than, is less than, under, ",
    ">": "greater than, is greater than, more than, over, ",
    **dict.fromkeys(("≤", "<="), "less than or equal to, is less than or equal to, at most"),
    **dict.fromkeys(("≥", ">="), "greater than or equal to, is greater than or equal to, at least"),
    **dict.fromkeys(("→", "->", "-->", "=>"), ", to"),
    "≈": "approximately, is approximately, about",
    "≠": "is not equal to, does not equal",
    "²": "squared, ",
    "³": "cubed, ",
    "§": "section",
    "©": "copyright, ",
    "\\": ", backslash",
    "$": "dollars, dollar, dollar sign",
    "£": "pounds, pound",
    "€": "euros, euro",
    "¢": "cents, cent",
    "w/o": "without",
    "w/": "with",
    "n/a": "n.a., not applicable",
}

# CMUdict itself has the words for Mr, Mrs, Dr, St, Jr, Sr, Mt, Ltd, Blvd and etc.
ABBREVIATIONS = {
    **{month[:3]: f"{month}, {month[:3]}" for month in MONTHS if month != "may"},
    "sept": "september, sept",
    "mon": "monday",
    "tue": "tuesday",
    "tues": "tuesday",
    "thu": "thursday",
    "thurs": "thursday",
    "fri": "friday",
    "wed": "wed, wednesday",
    "sat": "sat, saturday",
    "sun": "sun, sunday",
    "prof": "professor, prof.",
    "gen": "general, gen",
    "gov": "governor, gov",
    "sen": "senator",
    "sgt": "sergeant",
    "rep": "representative, rep",
    "rev": "reverend, rev",
    "capt": "captain",
    "col": "colonel",
    "lt": "lieutenant",
    "hon": "honorable, hon",
    "pres": "president",
    "ave": "avenue, ave",
    "rd": "road",
    "hwy": "highway",
    "ft": "fort, feet, featuring",
    "apt": "apt, apartment",
    "dept": "department",
    "univ": "university",
    "co": "co, company",
    "corp": "corp, corporation",
    "inc": "inc, incorporated",
    "bros": "brothers",
    "vs": "versus, v.s., v",
    "approx": "approximately",
    "misc": "miscellaneous",
    "govt": "government",
    "vol": "volume",
    "pp": "pages, p.p.",
    "cf": "compare, c.f.",
    "tel": "telephone, tel",
    "www": "w.w.w.",
    "http": "h.t.t.p.",
    "https": "h.t.t.p.s.",
    "e.g.": "e.g., for example",
    "i.e.": "i.e., that is",
}
# Words or letters, unless a full stop and a number follow.
BEFORE_A_NUMBER = {"no": "number, no", "nos": "numbers", "fig": "figure, fig", "p": "page, p", "ch": "chapter"}

# Words that CMUdict also spells out as initials: us as U.S., am as A.M.
NOT_INITIALS = frozenset(("ab", "am", "cod", "ers", "fop", "ins", "ira", "las", "mam", "sci", "sri", "un", "us"))
# Words that stand for initials as often as not, when a keyword has them in capitals.
OFTEN_INITIALS = NOT_INITIALS | {"it", "who"}
