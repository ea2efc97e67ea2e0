"""English transcripts, as people type them, as words with syllables and stress."""

import itertools
import re
import unicodedata

from siann.errors import SiannError
from siann.files import StrPath
from siann.text.cmudict_form import CONSONANTS, VOWELS, look_up, parse_phones, read_lexicon, spelling_key
from siann.text.words import MAX_PRONUNCIATIONS, Pronunciation, Syllable, Transcript, Word

_TOKEN = re.compile(
    r"(?P<clock>\d\d?:\d\d)(?!\d)"
    r"|(?P<currency>[$£€])?(?P<number>\d{1,3}(?:,\d{3})+(?!\d)|\d+)(?P<fraction>\.\d+)?"
    r"(?P<suffix>(?:st|nd|rd|th|'?s)\b|\s?%)?"
    r"|(?P<word>(?:[a-z]\.){2,}|'?[^\W\d_]+(?:['-][^\W\d_]+)*'?)(?:\[(?P<meant>\d)\])?"
    r"|(?P<ampersand>&)",
    re.IGNORECASE,
)
_CURRENCIES = {"$": "dollar", "£": "pound", "€": "euro"}
_SIBILANTS = {"S", "Z", "SH", "ZH", "CH", "JH"}
MAX_DIGITS = 15


def stressed_syllables(pronunciation: Pronunciation) -> list[int]:
    """The places, from 0, of the strongest stress. CMUdict gives some words two primary stresses, and a few none."""
    for digit in (1, 2):
        if places := [i for i, syllable in enumerate(pronunciation) if digit in syllable.marks]:
            return places
    return list(range(len(pronunciation)))


class English:
    code = "en"
    phones: tuple[str, ...] = VOWELS + CONSONANTS
    initials = frozenset(("HH", "W", "Y"))
    codas = frozenset(("NG",))
    tonal = False

    def __init__(self, lexicon: StrPath | None = None) -> None:
        self._own = read_lexicon(lexicon) if lexicon else {}

    def transcript(self, text: str) -> Transcript:
        return [((word,),) for word in self.words(text)]

    def words(self, text: str) -> list[Word]:
        text = re.sub("[’‘ʼ`´]", "'", text).replace("\u00ad", "")
        words: list[Word] = []
        for token in _TOKEN.finditer(re.sub("[‐‑]", "-", unicodedata.normalize("NFKC", text))):
            if not token["word"]:
                words += [self._word(part) for part in re.findall("[a-z]+", _spell_out(token))]
            elif token["meant"]:
                words.append(_with_stress_on(self._word(token["word"]), int(token["meant"])))
            else:
                words += self._hyphenated(token["word"])
        return words

    def keyword(self, text: str) -> tuple[Pronunciation, ...]:
        if text.startswith("/") and text.endswith("/") and text.strip("/ "):
            return (parse_phones(text.strip("/")),)
        words = self.words(text)
        if not words:
            raise SiannError("holds no word; write the keyword in English")
        for word in words:
            if word.problem:
                raise SiannError(f"'{word.text}' is not in CMUdict; add its phones, as in: siann | /S IY0 AE1 N/")
        choices = itertools.product(*(word.pronunciations for word in words))
        return tuple(sum(choice, ()) for choice in itertools.islice(choices, MAX_PRONUNCIATIONS))

    def units(self, text: str) -> list[set[str]]:
        return [{word.token.partition("[")[0]} for word in self.words(text)]

    def _hyphenated(self, text: str) -> list[Word]:
        whole = self._word(text)
        is_one_word = whole.pronunciations and all(len(stressed_syllables(p)) == 1 for p in whole.pronunciations)
        if is_one_word or spelling_key(text) in self._own:
            return [whole]
        return [self._word(part) for part in text.split("-")]

    def _word(self, text: str) -> Word:
        # Apostrophes at the edges are quotation marks, unless the dictionary knows the word with one ('em, goin').
        for form in (text.strip("'") if text[0] == text[-1] == "'" else text, text.strip("'")):
            if pronunciations := self._pronounce(spelling_key(form)):
                return Word(form, spelling_key(form).upper(), pronunciations)
        token = spelling_key(form).upper()
        problem = (
            f"'{form}' is not in CMUdict; give --lexicon FILE with a line of its phones, like: {token} S IY0 AE1 N"
        )
        return Word(form, token, (), problem)

    def _pronounce(self, key: str) -> tuple[Pronunciation, ...]:
        found = self._own.get(key) or look_up(key)
        if not found and key.endswith("'s"):
            return tuple(map(_possessive, self._pronounce(key[:-2])))
        return found


def _possessive(stem: Pronunciation) -> Pronunciation:
    last = stem[-1]
    if last.phones[-1] in _SIBILANTS:
        return (*stem, Syllable(("IH", "Z"), 0, (0,)))
    ending = "S" if last.phones[-1] in ("P", "T", "K", "F", "TH") else "Z"
    return (*stem[:-1], last._replace(phones=(*last.phones, ending)))


def _with_stress_on(word: Word, place: int) -> Word:
    """`record[2]`: keep the pronunciations stressed there or, if the dictionary has none, move the stress there."""
    long_enough = [p for p in word.pronunciations if 1 <= place <= len(p)]
    if word.pronunciations and not long_enough:
        raise SiannError(f"'{word.text}' has no syllable {place}; count its syllables from 1")
    chosen = [p for p in long_enough if place - 1 in stressed_syllables(p)] or long_enough
    marked = [tuple(s._replace(marks=(int(i == place),)) for i, s in enumerate(p, 1)) for p in chosen]
    return Word(word.text, f"{word.token}[{place}]", tuple(marked), word.problem)


def _spell_out(token: re.Match[str]) -> str:
    if token["ampersand"]:
        return "and"
    from num2words import num2words

    if token["clock"]:
        hours, minutes = map(int, token["clock"].split(":"))
        return num2words(hours) + (" oh " if 0 < minutes < 10 else " ") + (num2words(minutes) if minutes else "")
    digits, fraction = token["number"].replace(",", ""), (token["fraction"] or ".")[1:]
    suffix, unit = (token["suffix"] or "").strip("' ").lower(), _CURRENCIES.get(token["currency"], "")
    if len(digits) > MAX_DIGITS or (digits[0] == "0" and len(digits) > 1):
        spoken = " ".join(num2words(int(digit)) for digit in digits)
    elif suffix in ("st", "nd", "rd", "th"):
        spoken = num2words(int(digits), to="ordinal")
    else:
        is_year = len(token["number"]) == 4 and 1100 <= int(digits) < 2100 and not (unit or fraction or suffix == "%")
        spoken = num2words(int(digits), to="year" if is_year else "cardinal")
    if unit and len(fraction) in (0, 2):
        cents = num2words(int(fraction)) if fraction.strip("0") else ""
        return f"{spoken} {unit}{'' if digits == '1' else 's'} {cents}"
    if fraction:
        spoken += " point " + " ".join(num2words(int(digit)) for digit in fraction)
    if suffix == "s":
        return re.sub("y$", "ie", spoken) + "s"
    return spoken + (" percent" if suffix == "%" else f" {unit}s" if unit else "")
