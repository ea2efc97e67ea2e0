"""Timed N-best phone lists from Kaldi's lattices."""

from collections import defaultdict
from pathlib import Path

import numpy as np

from siann.files import read_lines
from siann.kaldi.hmm import frame_subsampling_factor
from siann.kaldi.lang import read_symbols
from siann.text.inventory import Inventory


def read_nbest(folder: Path, penalty: str, inventory: Inventory) -> dict[str, list[np.ndarray]]:
    """Each utterance's hypotheses, best first, as rows of a place in the inventory, start and end, without pauses."""
    places = {str(n): inventory.number_of(symbol) for symbol, n in read_symbols(folder / "phones.txt").items()}
    nbest, factor = defaultdict(list), frame_subsampling_factor(folder)
    for _, line in (line for part in sorted(folder.glob(f"nbest_{penalty}_*")) for line in read_lines(part)):
        key, *fields = line.split()
        decoded, lengths = np.array([places[field] for field in fields[::3]], int), np.array(fields[1::3], int)
        lengths *= factor
        rows = np.column_stack([decoded, np.cumsum(lengths) - lengths, np.cumsum(lengths)])
        nbest[key.rpartition("-")[0]].append(rows[decoded >= 0])
    return dict(nbest)
