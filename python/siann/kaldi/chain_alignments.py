"""A chain model's alignments, which have one state a phone, as alignments of three states and 10 ms frames."""

from collections.abc import Iterable, Iterator
from itertools import accumulate
from pathlib import Path

from siann.files import read_text, write_text
from siann.kaldi.hmm import Hmm
from siann.kaldi.topology import topology_text

STATES = 3


def write_topology(lang: Path, path: Path) -> None:
    """The lang directory's own may be the chain model's."""
    phones = sorted(map(int, read_text(lang / "phones/sets.int").split()))
    write_text(path, topology_text(phones, STATES, [], 1))


def shared_among_states(lines: Iterable[str], monophones: Hmm, factor: int) -> Iterator[str]:
    """From what `ali-to-phones --write-lengths` prints, to transition ids that give a phone's states equal times."""
    # Each state's ids follow one another: its self-loop, then the arc that leaves it.
    firsts = accumulate((len(row.log_probabilities) for row in monophones.transitions), initial=1)
    self_loops = {(row.phone, row.state): first for row, first in zip(monophones.transitions, firsts, strict=False)}
    for key, *fields in map(str.split, lines):
        ids = []
        for phone, length in zip(fields[::3], fields[1::3], strict=True):
            for state in range(STATES):
                frames, self_loop = (int(length) * factor + state) // STATES, self_loops[int(phone), state]
                ids += [self_loop] * (frames - 1) + [self_loop + 1] * (frames > 0)
        yield " ".join([key, *map(str, ids)])
