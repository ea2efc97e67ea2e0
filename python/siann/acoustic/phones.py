"""Which of an HMM's phones and pdfs stand for each phone of the inventory."""

from collections import defaultdict
from functools import cache, cached_property

import numpy as np

from siann.errors import SiannError
from siann.kaldi.hmm import Hmm
from siann.text.inventory import Inventory
from siann.text.words import Pronunciation


class ModelPhones:
    """A model may split a phone by its position in the word, and by its stress or tone."""

    def __init__(self, hmm: Hmm, inventory: Inventory) -> None:
        self._hmm, self._inventory = hmm, inventory
        self._variants: dict[str, dict[tuple[int | None, str], int]] = defaultdict(dict)
        # For each of the HMM's phones, its place in the inventory, or -1 for silence and noise.
        self.places = [inventory.number_of(symbol) for symbol in hmm.phones]
        for number, symbol in enumerate(hmm.phones):
            if hmm.topology[number] and (parsed := inventory.parse(symbol)):
                self._variants[parsed.phone][parsed.mark, parsed.position] = number
        if missing := [phone for phone in inventory.phones if phone not in self._variants]:
            raise SiannError(f"the model has no phone '{missing[0]}'")
        self.are_split = any(len(variants) > 1 for variants in self._variants.values())
        self.number = cache(self._number)

    def _number(self, phone: str, position: str = "_I", mark: int | None = None, is_nucleus: bool = False) -> int:
        """The HMM's nearest phone. Digits usually stand on the nucleus alone."""
        variants = self._variants[phone]
        marks = (mark or 0, None) if is_nucleus else (None, mark or 0)
        wanted = (
            (digit, suffix) for digit in (*marks, 1, 0, 2, *(m for m, _ in variants)) for suffix in (position, "")
        )
        return next((variants[key] for key in wanted if key in variants), min(variants.values()))

    def of_word(self, pronunciation: Pronunciation) -> tuple[int, ...]:
        spoken = [
            (phone, next(iter(syllable.marks), None), place == syllable.nucleus)
            for syllable in pronunciation
            for place, phone in enumerate(syllable.phones)
        ]
        positions = ["_S"] if len(spoken) == 1 else ["_B", *["_I"] * (len(spoken) - 2), "_E"]
        return tuple(
            self.number(phone, position, mark, is_nucleus)
            for (phone, mark, is_nucleus), position in zip(spoken, positions, strict=True)
        )

    @cached_property
    def phone_of_pdf(self) -> np.ndarray:
        """Its place in the inventory, or -1 for silence and noise."""
        phones = np.full(self._hmm.pdf_count, -1)
        for row in self._hmm.transitions:
            phones[row.forward_pdf] = phones[row.self_loop_pdf] = self.places[row.phone]
        return phones

    @cached_property
    def pause_pdfs(self) -> list[int]:
        rows = (row for row in self._hmm.transitions if self.places[row.phone] < 0)
        return sorted({pdf for row in rows for pdf in (row.forward_pdf, row.self_loop_pdf)})
