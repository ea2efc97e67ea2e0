"""Other aligners' phone symbols as ours: in any case and, for English, in the IPA of Montreal Forced Aligner."""

import re
import unicodedata
from collections.abc import Callable
from functools import cache
from typing import NamedTuple

from siann.text.cmudict_form import CONSONANTS, VOWELS
from siann.text.romanisation import FINAL_PHONES, INITIALS

# Without length, stress and secondary articulation. Symbols that are spelt as CMUdict's, such as p and aw, need no row.
_IPA = {
    "AA": "ɑ a",
    "AE": "æ",
    "AH": "ə ɐ ʌ",
    "AO": "ɒ ɔ",
    "AW": "aʊ",
    "AY": "aj aɪ",
    "EH": "ɛ",
    "ER": "ɚ ɝ ɜ",
    "EY": "ej eɪ e",
    "IH": "ɪ ɨ",
    "IY": "i",
    "OW": "oʊ əw əʊ o",
    "OY": "ɔj ɔɪ",
    "UH": "ʊ",
    "UW": "u ʉ",
    "CH": "tʃ",
    "DH": "ð",
    "D": "ɖ",
    "G": "ɡ ɟ",
    "HH": "h ç",
    "JH": "dʒ",
    "K": "c",
    "L": "ɫ ʎ",
    "M": "ɱ",
    "N": "ɲ",
    "NG": "ŋ",
    "R": "ɹ",
    "SH": "ʃ",
    "T": "ɾ ʔ ʈ",
    "TH": "θ",
    "V": "ʋ",
    "Y": "j",
    "ZH": "ʒ",
}
_ENGLISH = {symbol: phone for phone, symbols in _IPA.items() for symbol in symbols.split()}
_ENGLISH |= {phone.lower(): phone for phone in VOWELS + CONSONANTS}
_SYLLABIC = "\u0329"


class PhoneSet(NamedTuple):
    """`read` gives the phones that a symbol stands for, or none if it is foreign."""

    name: str
    vowels: frozenset[str]
    read: Callable[[str], tuple[str, ...]]


@cache
def _english(symbol: str) -> tuple[str, ...]:
    plain = re.sub("[\u0300-\u036fːˑʰʲʷˈˌ]", "", unicodedata.normalize("NFD", symbol.lower()).replace("c\u0327", "h"))
    if plain not in _ENGLISH:
        return ()
    # CMUdict gives a syllabic consonant a vowel.
    return ("AH", _ENGLISH[plain]) if _SYLLABIC in symbol else (_ENGLISH[plain],)


def _taiwanese(symbol: str) -> tuple[str, ...]:
    return (symbol.lower(),) if symbol.lower() in INITIALS + FINAL_PHONES else ()


def phone_set_of(phone: str) -> PhoneSet:
    """The set that one of our own phones belongs to."""
    if phone in VOWELS + CONSONANTS:
        return PhoneSet("CMUdict's, or in the IPA of English", frozenset(VOWELS), _english)
    vowels = frozenset(phone for phone in FINAL_PHONES if not phone.startswith("-"))
    return PhoneSet("siann's Taiwanese ones", vowels, _taiwanese)
