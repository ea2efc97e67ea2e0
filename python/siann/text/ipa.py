"""The IPA of English, as Montreal Forced Aligner writes it, in CMUdict's phones."""

import re
import unicodedata
from functools import cache

from siann.text.cmudict_form import CONSONANTS, VOWELS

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


@cache
def from_ipa(symbol: str) -> tuple[str, ...]:
    """No phone if the symbol is foreign."""
    plain = re.sub("[\u0300-\u036fːˑʰʲʷˈˌ]", "", unicodedata.normalize("NFD", symbol.lower()).replace("c\u0327", "h"))
    if plain not in _ENGLISH:
        return ()
    # CMUdict gives a syllabic consonant a vowel.
    return ("AH", _ENGLISH[plain]) if _SYLLABIC in symbol else (_ENGLISH[plain],)
