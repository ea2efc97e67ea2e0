"""An acoustic model's phones as keyword search sees them: numbered, and made of log-likelihood columns."""

from collections import defaultdict
from collections.abc import Iterable, Sequence
from functools import cached_property

import numpy as np

from siann.acoustic.model import AcousticModel
from siann.acoustic.viterbi import Graph, GraphBuilder, best_path, score_segments
from siann.compiling import kernel
from siann.text.words import Pronunciation, phones_of

# No one frame may count against a keyword for more than this.
WORST_FRAME = -12.0
LOOP_BEAM = 12.0
LOOP_PENALTY = 3.0


class PhoneStates:
    """A frame's columns are the pdfs, then one for each set of pdfs whose best stands in where context is unknown.

    Phones have their places in the inventory, and the number after the last, `pause`, is silence. `free` has each
    one's columns in any context.
    """

    def __init__(self, model: AcousticModel) -> None:
        self.inventory, self.pause = model.inventory, len(model.inventory.phones)
        self._hmm, self._phones = model.hmm, model.phones
        self._scale = model.scoring.search_weight * model.scoring.scale
        self._needs_left, _, self._needs_right = self._hmm.context(1, 0, 1)
        self._sets: dict[tuple[int, ...], int] = {}
        pdfs = self._pdfs_of_states()
        self.free = [list(map(self._column, states)) for states in pdfs] + [[self._column(self._phones.pause_pdfs)]]
        self.is_initial, self.is_coda = (
            np.isin([*self.inventory.phones, ""], phones) for phones in (self.inventory.initials, self.inventory.codas)
        )
        # The best of the initials' last two states, and of the codas' first two.
        self.initial_end, self.coda_start = (
            self._column({pdf for phone in np.flatnonzero(is_one) for state in pdfs[phone][states] for pdf in state})
            for is_one, states in ((self.is_initial, slice(-2, None)), (self.is_coda, slice(2)))
        )
        self._members = np.array([pdf for members in self._sets for pdf in members], np.int64)
        self._offsets = np.cumsum([0, *map(len, self._sets)])
        self._loops: dict[float, tuple[Graph, np.ndarray, np.ndarray]] = {}

    def _pdfs_of_states(self) -> list[list[set[int]]]:
        """For each phone, the pdfs that each of its states has in some context."""
        forward: dict[int, dict[int, set[int]]] = defaultdict(lambda: defaultdict(set))
        looping: dict[tuple[int, int], set[int]] = defaultdict(set)
        for row in self._hmm.transitions:
            phone = self._phones.places[row.phone]
            forward[phone][row.state].add(row.forward_pdf)
            looping[phone, row.state] |= {row.forward_pdf, row.self_loop_pdf}
        return [
            [
                pdfs
                for state in sorted(forward[phone])
                for pdfs in [*[forward[phone][state]] * (self._hmm.frames_per_arc - 1), looping[phone, state]]
            ]
            for phone in range(self.pause)
        ]

    def _column(self, pdfs: Iterable[int]) -> int:
        members = tuple(sorted(pdfs))
        if len(members) == 1:
            return members[0]
        return self._hmm.pdf_count + self._sets.setdefault(members, len(self._sets))

    def of_keyword(self, pronunciation: Pronunciation) -> tuple[tuple[int, ...], ...]:
        """Each phone's columns. What is said before and after a keyword is not known."""
        phones = [self.inventory.numbers[phone] for phone in phones_of(pronunciation)]
        if not (self._needs_left or self._needs_right):
            return tuple(tuple(self.free[phone]) for phone in phones)
        around = [None, *self._phones.of_word(pronunciation), None]
        return tuple(self._in_context(phone, *around[i : i + 3]) for i, phone in enumerate(phones))

    def _in_context(self, phone: int, left: int | None, centre: int | None, right: int | None) -> tuple[int, ...]:
        """The last three are the HMM's phones, or None where they are not known."""
        if centre is None or (left is None and self._needs_left) or (right is None and self._needs_right):
            return tuple(self.free[phone])
        columns, length = [], self._hmm.frames_per_arc
        for state, (forward, self_loop) in enumerate(self._hmm.pdfs(left or 0, centre, right or 0), 1):
            # A self-loop with a pdf of its own may not be taken at all, so the last column allows either pdf.
            last = forward if forward == self_loop else self.free[phone][state * length - 1]
            columns += [*[forward] * (length - 1), last]
        return tuple(columns)

    def deficits(self, loglikes: np.ndarray) -> np.ndarray:
        """How far each column falls short of its frame's best."""
        return _deficits(loglikes, self._members, self._offsets, np.float32(self._scale))

    def decode(self, deficits: np.ndarray, penalty: float = LOOP_PENALTY) -> tuple[np.ndarray, np.ndarray]:
        """The free phone loop's best path: each frame's score on it, and rows of phone, start and end."""
        if penalty not in self._loops:
            self._loops[penalty] = loop_graph(self.free, penalty)
        graph, phone_of_state, is_first = self._loops[penalty]
        path = best_path(deficits, graph, 0, LOOP_BEAM + penalty)
        starts = np.flatnonzero(is_first[path] & (np.diff(path, prepend=-1) != 0))
        phones = np.column_stack([phone_of_state[path[starts]], starts, np.append(starts[1:], len(path))])
        return deficits[np.arange(len(path)), graph.columns[path]], phones

    @cached_property
    def _competitors(self) -> tuple[Graph, np.ndarray]:
        """For each right context, a start state that leads to every phone in that context."""
        # No one biphone could stand for a phone that the model splits by tone or position.
        has_biphones = self._needs_right and not self._phones.are_split
        numbers = [self._phones.number(phone) if has_biphones else None for phone in self.inventory.phones]
        builder = GraphBuilder()
        starts: dict[tuple[tuple[int, ...], ...], int] = {}
        start_of_context = []
        for right in [*numbers, None]:
            chains = tuple(self._in_context(phone, None, centre, right) for phone, centre in enumerate(numbers))
            if chains not in starts:
                starts[chains] = builder.state()
                for phone, chain in enumerate(chains):
                    builder.end(builder.chain([starts[chains]], chain), phone)
            start_of_context.append(starts[chains])
        return builder.build(), np.array(start_of_context)

    def competitor_scores(self, deficits: np.ndarray, rights: np.ndarray, spans: np.ndarray) -> np.ndarray:
        """Every phone's Viterbi score on each span, as a biphone with that span's right context."""
        graph, start_of_context = self._competitors
        # Candidates often share a phone's frames, which then need scoring only once.
        keys = (start_of_context[rights] * (len(deficits) + 1) + spans[:, 0]) * (len(deficits) + 1) + spans[:, 1]
        _, first, inverse = np.unique(keys, return_index=True, return_inverse=True)
        return score_segments(deficits, graph, start_of_context[rights[first]], spans[first], self.pause)[inverse]


def loop_graph(chains: Sequence[Sequence[int]], penalty: float) -> tuple[Graph, np.ndarray, np.ndarray]:
    """Any chain may follow any, for `penalty`. Also gives each state's chain, and whether it is the chain's first."""
    builder = GraphBuilder()
    start = builder.state()
    lasts = [builder.chain([start], chain, entry=-penalty) for chain in chains]
    firsts = [last - len(chain) + 1 for last, chain in zip(lasts, chains, strict=True)]
    for last in lasts:
        for first in firsts:
            builder.arc(last, first, -penalty)
    owners = np.repeat(np.arange(-1, len(chains)), [1, *map(len, chains)])
    # A window may end in the middle of a phone.
    for state in range(1, len(owners)):
        builder.end(state)
    return builder.build(), owners, np.isin(np.arange(len(owners)), firsts)


@kernel(fastmath=True)
def _deficits(loglikes: np.ndarray, members: np.ndarray, offsets: np.ndarray, scale: np.float32) -> np.ndarray:
    frames, pdfs = loglikes.shape
    deficits = np.empty((frames, pdfs + len(offsets) - 1), np.float32)
    for t in range(frames):
        row, scaled, best = loglikes[t], deficits[t], loglikes[t, 0]
        for pdf in range(pdfs):
            best = max(best, row[pdf])
        for pdf in range(pdfs):
            scaled[pdf] = max((row[pdf] - best) * scale, np.float32(WORST_FRAME))
        for k in range(len(offsets) - 1):
            best = np.float32(WORST_FRAME)
            for i in range(offsets[k], offsets[k + 1]):
                best = max(best, scaled[members[i]])
            scaled[pdfs + k] = best
    return deficits
