"""An acoustic model's phones as the keyword engine sees them: numbered, and made of log-likelihood columns."""

from collections import defaultdict
from collections.abc import Iterable, Sequence
from functools import cached_property

import numpy as np

from siann.acoustic.model import AcousticModel
from siann.acoustic.viterbi import Graph, GraphBuilder, best_path, score_segments
from siann.compiling import kernel
from siann.kaldi.lang import base_phone
from siann.text.words import Language

# Search and verification weigh the acoustics twice as much as alignment does.
SCALE = 2.0
# No one frame may count against a keyword for more than this.
WORST_FRAME = -12.0
LOOP_BEAM = 12.0
LOOP_PENALTY = 3.0


class Units:
    """A frame's columns are the pdfs, then one for each set of pdfs whose best stands in where context is unknown.

    Phone number `pause`, the last, is silence.
    """

    def __init__(self, model: AcousticModel, language: Language) -> None:
        self._hmm, self._scale = model.hmm, SCALE * model.scorer.scale
        self.names = [*language.phones, "pause"]
        self.pause = len(language.phones)
        self.numbers = {name: number for number, name in enumerate(self.names)}
        pdfs: dict[str, dict[int, set[int]]] = defaultdict(lambda: defaultdict(set))
        for phone, state, pdf, _ in self._hmm.transitions:
            pdfs[base_phone(self._hmm.phones[phone]).casefold()][state].add(pdf)
        self._sets: list[list[int]] = []
        self.free = [
            [self._column(own) for _, own in sorted(pdfs[name.casefold()].items())] for name in language.phones
        ]
        self.free.append([self._column(self._hmm.pause_pdfs(language.phones))])
        self.is_initial, self.is_coda = (
            np.array([name in own for name in self.names]) for own in (language.initials, language.codas)
        )
        # The best of the initials' last two states, and of the codas' first two.
        self.initial_end, self.coda_start = (
            self._column({pdf for name in own for state in states for pdf in pdfs[name.casefold()][state]})
            for own, states in ((language.initials, (1, 2)), (language.codas, (0, 1)))
        )
        self._members = np.array([pdf for members in self._sets for pdf in members], np.int64)
        self._offsets = np.cumsum([0, *map(len, self._sets)])
        self._model_phones = [*map(self._hmm.phone_number, language.phones), self._hmm.silence]
        self._loops: dict[float, tuple[Graph, np.ndarray, np.ndarray]] = {}

    def _column(self, pdfs: Iterable[int]) -> int:
        members = sorted(pdfs)
        if len(members) == 1:
            return members[0]
        self._sets.append(members)
        return self._hmm.pdf_count + len(self._sets) - 1

    def columns(self, left: int | None, phone: int, right: int | None) -> Sequence[int]:
        """A phone's states between two phones, where None is a neighbour that is not known."""
        needs_left, _, needs_right = self._hmm.context(1, 0, 1)
        if (left is None and needs_left) or (right is None and needs_right) or not (needs_left or needs_right):
            return self.free[phone]
        return self._hmm.states(*(self._model_phones[p or 0] for p in (left, phone, right))).pdfs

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
    def _rivals(self) -> tuple[Graph, np.ndarray]:
        """For each right context, a start state that leads to every phone in that context."""
        builder = GraphBuilder()
        starts: dict[tuple[tuple[int, ...], ...], int] = {}
        start_of_context = []
        for right in [*range(self.pause), None]:
            chains = tuple(tuple(self.columns(None, phone, right)) for phone in range(self.pause))
            if chains not in starts:
                starts[chains] = builder.state()
                for phone, chain in enumerate(chains):
                    builder.end(builder.chain([starts[chains]], chain), phone)
            start_of_context.append(starts[chains])
        return builder.build(), np.array(start_of_context)

    def rival_scores(self, deficits: np.ndarray, rights: np.ndarray, spans: np.ndarray) -> np.ndarray:
        """Every phone's Viterbi score on each span, as a biphone with that span's right context."""
        graph, start_of_context = self._rivals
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
        row, own, best = loglikes[t], deficits[t], loglikes[t, 0]
        for pdf in range(pdfs):
            best = max(best, row[pdf])
        for pdf in range(pdfs):
            own[pdf] = max((row[pdf] - best) * scale, np.float32(WORST_FRAME))
        for k in range(len(offsets) - 1):
            best = np.float32(WORST_FRAME)
            for i in range(offsets[k], offsets[k + 1]):
                best = max(best, own[members[i]])
            own[pdfs + k] = best
    return deficits
