"""Choosing a text reader: by its code, or as a model's inventory asks."""

from siann.errors import SiannError
from siann.files import StrPath
from siann.text.inventory import Inventory
from siann.text.words import Language

BUILT_IN = ("en", "tw")


def load_language(code: str, lexicon: StrPath | None = None) -> Language:
    """Each reader is imported late, as its patterns take time to compile."""
    if code not in BUILT_IN:
        raise SiannError(f"no language '{code}'; use {' or '.join(BUILT_IN)}, or upgrade siann")
    if code == "en":
        from siann.text.english import English

        return English(lexicon)
    if lexicon:
        raise SiannError("--lexicon is not for Taiwanese; write a pronunciation in Tâi-lô, in the text itself")
    from siann.text.taiwanese import Taiwanese

    return Taiwanese()


def language_of(inventory: Inventory, lexicon: StrPath | None = None) -> Language:
    """The file `lexicon` adds entries, or replaces those that it names."""
    if not inventory.lexicon:
        language = load_language(inventory.reader, lexicon)
        language.inventory = inventory
        return language
    from siann.text.extended import Extended
    from siann.text.lexicon import Lexicon

    if inventory.reader:
        return Extended(load_language(inventory.reader, lexicon), Lexicon(inventory))
    return Lexicon(inventory, lexicon)
