"""A model's phones and prosody classes, and what turns text into them."""

from dataclasses import dataclass, field
from functools import cached_property
from typing import Literal, NamedTuple

from siann.files import Attachment

Prosody = Literal["stress", "tone", "none"]
# The last two are vowels whose prominence was moved by resynthesis.
STRESS_CLASSES = ("unstressed", "stressed", "demoted", "promoted")
UNSTRESSED, STRESSED, DEMOTED, PROMOTED = range(len(STRESS_CLASSES))


class Symbol(NamedTuple):
    """A phone as Kaldi names it: `a3_E` is the phone a, with the stress or tone 3, at a word's end."""

    phone: str
    mark: int | None = None
    position: str = ""


def split_symbol(symbol: str) -> Symbol:
    """On the assumption that its last digits are a stress or a tone."""
    marked = without_position(symbol)
    phone = marked.rstrip("0123456789") or marked
    return Symbol(phone, int(marked[len(phone) :]) if phone != marked else None, symbol[len(marked) :])


def without_position(symbol: str) -> str:
    return symbol[:-2] if symbol[1:].endswith(("_B", "_E", "_I", "_S")) else symbol


@dataclass(frozen=True)
class StoredLexicon:
    """A user's lexicon. `entries` has Kaldi's lines, in the order of their words' folded spellings."""

    entries: Attachment
    # The runs of phones that may come before a nucleus.
    onsets: tuple[tuple[str, ...], ...]


@dataclass(frozen=True)
class Inventory:
    """`reader` names a built-in text reader. With a `lexicon` too, it reads only what the lexicon lacks."""

    phones: tuple[str, ...]
    nuclei: tuple[str, ...]
    # Phones that can only begin a syllable, and phones that can only end one.
    initials: tuple[str, ...]
    codas: tuple[str, ...]
    prosody: Prosody
    # Those that may follow a nucleus in a lexicon. Of a tonal language's, any that is not in `tones` is neutral.
    digits: tuple[int, ...]
    tones: tuple[int, ...] = ()
    # The tones, grouped by the shape of their pitch.
    contours: dict[str, tuple[int, ...]] = field(default_factory=dict)
    reader: str = ""
    lexicon: StoredLexicon | None = None

    @property
    def prosody_classes(self) -> tuple[str, ...]:
        """What a network learns to hear."""
        return STRESS_CLASSES if self.prosody == "stress" else tuple(map(str, self.tones))

    @cached_property
    def contour_of_tone(self) -> list[int]:
        """For each of `tones`, the number of its group in `contours`."""
        numbers = {tone: number for number, group in enumerate(self.contours.values()) for tone in group}
        return [numbers[tone] for tone in self.tones]

    @cached_property
    def numbers(self) -> dict[str, int]:
        return {phone: number for number, phone in enumerate(self.phones)}

    def parse(self, symbol: str) -> Symbol | None:
        """A Kaldi model's phone as one of these. None for silence and noise."""
        split = split_symbol(symbol)
        if phone := self._names.get(self._key(without_position(symbol))):
            return Symbol(phone, None, split.position)
        return split._replace(phone=phone) if (phone := self._names.get(self._key(split.phone))) else None

    def number_of(self, symbol: str) -> int:
        """The place in `phones` of a Kaldi model's phone, or -1."""
        return self.numbers[parsed.phone] if (parsed := self.parse(symbol)) else -1

    def _key(self, phone: str) -> str:
        # In phone sets like X-SAMPA, case tells phones apart. In the built-in readers' it does not.
        return phone.casefold() if self.reader else phone

    @cached_property
    def _names(self) -> dict[str, str]:
        return {self._key(phone): phone for phone in self.phones}
