"""Choosing a language by its code."""

from siann.errors import SiannError
from siann.files import StrPath
from siann.text.english import English
from siann.text.taiwanese import Taiwanese
from siann.text.words import Language


def load_language(code: str, lexicon: StrPath | None = None) -> Language:
    if code == "en":
        return English(lexicon)
    if code != "tw":
        raise SiannError(f"no language '{code}'; use en or tw")
    if lexicon:
        raise SiannError("--lexicon is for English; write a Taiwanese pronunciation in Tâi-lô, in the text itself")
    return Taiwanese()
