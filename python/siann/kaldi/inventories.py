"""The inventory of a user's lang directory, dict directory or lexicon file."""

from collections.abc import Iterator
from pathlib import Path

from siann.errors import SiannError
from siann.files import read_lines
from siann.kaldi.dict_dir import read_dict_dir
from siann.kaldi.lang import read_symbols
from siann.text.derivation import derive_inventory
from siann.text.inventory import Inventory, Prosody, without_position
from siann.text.languages import BUILT_IN, load_language

LANG_FILES = ("phones.txt", "words.txt", "phones/silence.csl", "phones/align_lexicon.int")


def is_lang_dir(folder: Path) -> bool:
    return (folder / "words.txt").exists() and (folder / "phones").is_dir()


def read_inventory(source: Path, prosody: Prosody | None = None) -> Inventory:
    """It carries the lexicon. `prosody` says what the phones' digits mean, if that is not to be derived."""
    if is_lang_dir(source):
        entries, phones = read_lang(source)
    else:
        dictionary = read_dict_dir(source)
        entries, phones = [entry[:2] for entry in dictionary.entries], set(sum(dictionary.spoken, []))
    spoken = [(word, tuple(phone for phone in written if phone in phones)) for word, written in entries]
    built_in = (load_language(code).inventory for code in BUILT_IN)
    try:
        return derive_inventory(list(dict.fromkeys(spoken)), phones, built_in, prosody)
    except SiannError as error:
        raise SiannError(f"{source}: {error}") from None


def read_lang(lang: Path) -> tuple[list[tuple[str, tuple[str, ...]]], set[str]]:
    """Its entries, and the phones that are not silence, all without word-position suffixes."""
    if missing := [name for name in LANG_FILES if not (lang / name).is_file()]:
        raise SiannError(f"{lang} has no {missing[0]}; give a lang directory, as utils/prepare_lang.sh makes")
    words = {str(number): word for word, number in read_symbols(lang / "words.txt").items()}
    names = {str(number): without_position(phone) for phone, number in read_symbols(lang / "phones.txt").items()}
    silent = {"0", *(number for _, line in read_lines(lang / "phones/silence.csl") for number in line.split(":"))}

    def entries() -> Iterator[tuple[str, tuple[str, ...]]]:
        for where, line in read_lines(lang / "phones/align_lexicon.int"):
            try:
                word, _, *phones = line.split()
                if word != "0":
                    yield words[word], tuple(names[phone] for phone in phones)
            except (KeyError, ValueError):
                raise SiannError(f"{where}: does not fit words.txt and phones.txt; make the lang again") from None

    return list(entries()), {name for number, name in names.items() if number not in silent and name[0] != "#"}
