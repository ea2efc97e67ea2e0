"""One English word's pronunciations, from the user's lexicon or CMUdict."""

import re
import unicodedata

from siann.files import StrPath
from siann.text.cmudict_form import look_up, read_lexicon, spelling_key
from siann.text.english_tables import NOT_INITIALS
from siann.text.scanning import named
from siann.text.words import Pronunciation, Syllable, Word, phones_of

_SIBILANTS = {"S", "Z", "SH", "ZH", "CH", "JH"}


class Dictionary:
    def __init__(self, lexicon: StrPath | None) -> None:
        self.entries = read_lexicon(lexicon) if lexicon else {}

    def word(self, text: str) -> Word:
        # Apostrophes at the edges are quotation marks, unless the dictionary knows the word with one ('em, goin').
        for form in (text.strip("'") if text[0] == text[-1] == "'" else text, text.strip("'")):
            if pronunciations := self._pronounce(spelling_key(form)):
                return Word(form, spelling_key(form).upper(), pronunciations)
        token = spelling_key(form).upper()
        if foreign := [c for c in form if c.isalpha() and not unicodedata.name(c, "").startswith("LATIN")]:
            problem = f"'{form}' holds {named(foreign[0])}; write what is said in Latin letters"
            return Word(form, form.upper(), (), problem)
        remedy = f"give --lexicon FILE with the line '{token}' and then its phones, in CMUdict's symbols"
        return Word(form, token, (), f"'{form}' is not in CMUdict; {remedy}")

    def initials(self, letters: str) -> Word:
        """Said letter by letter. The token has full stops, so that it is read back that way."""
        word = self.word("".join(f"{letter}." for letter in letters) if len(letters) > 1 else letters)
        return Word(letters, word.token, word.pronunciations, word.problem)

    def _pronounce(self, key: str) -> tuple[Pronunciation, ...]:
        if key in self.entries:
            return self.entries[key]
        found = look_up(key)
        if key in NOT_INITIALS:
            return tuple(p for p in found if phones_of(p) != phones_of(_spelled(key)))
        if re.fullmatch(r"(?:[a-z]\.){2,}", key):
            spelled = _spelled(key[::2])
            return found if phones_of(spelled) in map(phones_of, found) else (*found, spelled)
        if not found and key.endswith("'s"):
            return tuple(map(_with_s, self._pronounce(key[:-2])))
        # CMUdict lacks most fractions, such as sixteenths.
        if not found and key.endswith(("nths", "eths", "dths", "fths")):
            return tuple(map(_with_s, look_up(key[:-1])))
        return found


def _spelled(letters: str) -> Pronunciation:
    return tuple(syllable for letter in letters for syllable in look_up(f"{letter}.")[0])


def _with_s(stem: Pronunciation) -> Pronunciation:
    last = stem[-1]
    if last.phones[-1] in _SIBILANTS:
        return (*stem, Syllable(("IH", "Z"), 0, (0,)))
    ending = "S" if last.phones[-1] in ("P", "T", "K", "F", "TH") else "Z"
    return (*stem[:-1], last._replace(phones=(*last.phones, ending)))
