"""A transcript as a graph of HMM states, with alternative readings and pronunciations, optional pauses, and gaps."""

import math
from dataclasses import dataclass, field
from itertools import pairwise
from typing import NamedTuple

import numpy as np

from siann.acoustic.aligned import AlignedWord
from siann.acoustic.banded import ARC, Trellis
from siann.acoustic.emissions import ANY_SPEECH, CLOSING, FILLER, OPENING, PAUSE, STAND_INS
from siann.acoustic.model import AcousticModel
from siann.kaldi.hmm import States
from siann.text.words import Pronunciation, Reading, Transcript, Word, phones_of


class _Gap(NamedTuple):
    """With a `phone_cost` it skips text: its second state leads to that of the next such gap, taking no frame."""

    states: States
    cost: float
    phone_cost: float | None


def _row(pdfs: list[int], looping: int, loop_weight: float = 0.0) -> States:
    arcs = [(state, state + 1, 0.0) for state in range(len(pdfs) - 1)]
    return States(pdfs, [*arcs, (looping, looping, loop_weight)], [(len(pdfs) - 1, 0.0)])


_UNKNOWN_WORD = _row([ANY_SPEECH] * 10, 9)
# The costs count in frames of filler.
GAPS = (
    # A word or two that the text lacks.
    _Gap(_row([OPENING, FILLER, CLOSING], 1, -0.1), 8, None),
    # More speech than that, whose edges pay twice if they are not at pauses.
    _Gap(_row([OPENING, OPENING, FILLER, CLOSING, CLOSING], 2), 10, None),
    # Text that was not spoken.
    _Gap(_row([PAUSE] * 3, 1), 12, 1.25),
    # Other speech in the text's place. It is dear, since a word in a strong accent also sounds like another word.
    # Its length is free, or a long skip would rather be spent on chance matches.
    _Gap(_row([OPENING, FILLER, CLOSING], 1), 80, 0),
)
# The audio must speak for a reading that is not the first, or a short one would fit into any word's edge.
LATER_READING_COST = 3.0
# A stretch that may be silent passes on this many of its ways in, which keeps a long row of such stretches linear.
MOST_PASSED_ON = 64
_HALF = math.log(0.5)


@dataclass(eq=False)
class _Node:
    """One phone of one pronunciation, a pause or a gap. `weight` is paid on leaving it.

    A phone's `place` holds its word's stretch, the reading of that stretch, and the word's number in the reading.
    `states` are those of a node that the HMM does not describe.
    """

    phone: int
    place: tuple[int, int, int] | None = None
    pronunciation: Pronunciation = ()
    states: States | None = None
    weight: float = 0.0
    before: list["_Node"] = field(default_factory=list)
    after: list["_Node"] = field(default_factory=list)


class TranscriptGraph:
    """Gaps may come before each stretch and after the last.

    `pdfs` has each state's pdf or stand-in. `first_states` has the first state of the pause and gaps before each
    stretch, then of those after the last, then the number of states.
    """

    def __init__(self, transcript: Transcript, model: AcousticModel, *, with_gaps: bool) -> None:
        self.transcript, self._hmm, self._phones = transcript, model.hmm, model.phones
        self.gaps, self._filler_cost = GAPS if with_gaps else (), model.scoring.filler_cost
        self._nodes: list[_Node] = []
        first, last = _Node(0), _Node(0)
        ends, pauses = [first], []
        for index, readings in enumerate(transcript):
            pauses.append(len(self._nodes))
            starts, ends = self._with_pause(ends, self.gaps), []
            for choice, reading in enumerate(readings):
                sources = starts if reading else starts[-MOST_PASSED_ON:]
                for number, word in enumerate(reading):
                    sources = self._with_pause(sources, ()) if number else sources
                    weight = _HALF - (LATER_READING_COST if choice and not number else 0)
                    sources = self._add_word(word, (index, choice, number), weight, sources)
                ends += sources
        pauses.append(len(self._nodes))
        for node in self._with_pause(ends, self.gaps):
            node.after.append(last)
        arcs, exit_weights = self._expand(first, last)
        self.first_states = np.searchsorted(self._node_of_state, [*pauses, len(self._nodes)])
        columns = (self.pdfs % (self._hmm.pdf_count + STAND_INS)).astype(np.uint32)
        self.trellis = Trellis(columns, arcs, self._skips(np.array(pauses)), exit_weights)

    def words(self, path: np.ndarray) -> list[AlignedWord]:
        """From the state of each frame. A stretch that the path passes over is given in its first reading."""
        nodes = self._node_of_state[path]
        changes = np.flatnonzero(np.diff(nodes, prepend=-1, append=-1)).tolist()
        spoken: dict[tuple[int, int, int], tuple[Pronunciation, list[int]]] = {}
        for start, end in pairwise(changes):
            if (node := self._nodes[nodes[start]]).place:
                spoken.setdefault(node.place, (node.pronunciation, [start]))[1].append(end)
        chosen, words = {index: choice for index, choice, _ in spoken}, []
        for index, readings in enumerate(self.transcript):
            choice = chosen.get(index, readings.index(()) if () in readings else 0)
            for number, word in enumerate(readings[choice]):
                pronunciation, bounds = spoken.get((index, choice, number), ((), []))
                words.append(AlignedWord(word, pronunciation, tuple(bounds)))
        return words

    def _with_pause(self, ends: list[_Node], gaps: tuple[_Gap, ...]) -> list[_Node]:
        silence = self._hmm.silence
        nodes = [
            _Node(silence),
            *(_Node(silence, states=gap.states, weight=-gap.cost * self._filler_cost) for gap in gaps),
        ]
        return [*ends, *(self._add(node, ends) for node in nodes)]

    def _add_word(self, word: Word, place: tuple[int, int, int], weight: float, starts: list[_Node]) -> list[_Node]:
        variants = {self._phones.of_word(p): p for p in reversed(word.pronunciations)} or {(self._hmm.silence,): ()}
        ends = []
        for numbers, pronunciation in reversed(variants.items()):
            sources, states = starts, None if pronunciation else _UNKNOWN_WORD
            for phone in numbers:
                sources = [self._add(_Node(phone, place, pronunciation, states), sources)]
            sources[0].weight = weight
            ends += sources
        return ends

    def _add(self, node: _Node, sources: list[_Node]) -> _Node:
        node.before = sources
        for source in sources:
            source.after.append(node)
        self._nodes.append(node)
        return node

    def _expand(self, first: _Node, last: _Node) -> tuple[np.ndarray, np.ndarray]:
        """Each node becomes one copy of its phone's states for every pair of neighbours that the tree tells apart."""
        hmm, pdfs, owners = self._hmm, [0], [0]
        sees_left, _, sees_right = hmm.context(1, 0, 1)
        arcs: list[tuple[int, int, float]] = []
        # The arcs that leave a node, by the right context that they assume. -1 stands for any.
        exits: dict[_Node, list[tuple[int, int, float]]] = {first: [(-1, 0, 0.0)]}
        for index, node in enumerate(self._nodes):
            lefts = sorted({other.phone for other in node.before}) if sees_left and not node.states else [-1]
            rights = sorted({other.phone for other in node.after}) if sees_right and not node.states else [-1]
            exits[node] = []
            for left in lefts:
                ways_in = [
                    (state, weight)
                    for source in node.before
                    if left in (source.phone, -1)
                    for assumed, state, weight in exits[source]
                    if assumed in (node.phone, -1)
                ]
                for right in rights:
                    states, base = node.states or hmm.states(left, node.phone, right), len(pdfs)
                    pdfs += states.pdfs
                    owners += [index] * len(states.pdfs)
                    arcs += [(state, base, weight) for state, weight in ways_in]
                    arcs += [(base + source, base + target, weight) for source, target, weight in states.arcs]
                    exits[node] += [(right, base + state, weight + node.weight) for state, weight in states.exits]
        exit_weights = np.full(len(pdfs), -np.inf, np.float32)
        for assumed, state, weight in (way for node in exits if last in node.after for way in exits[node]):
            if assumed <= 0:
                exit_weights[state] = weight
        self.pdfs, self._node_of_state, listed = np.array(pdfs), np.array(owners), np.array(arcs, ARC)
        return listed[np.argsort(listed["target"], kind="stable")], exit_weights

    def _skips(self, pauses: np.ndarray) -> np.ndarray:
        """`pauses` numbers the node that comes just before each set of gaps."""
        costs = {number: gap.phone_cost for number, gap in enumerate(self.gaps, 1) if gap.phone_cost is not None}
        states = np.searchsorted(self._node_of_state, np.add.outer(pauses, list(costs))) + 1
        phones = np.array([min(map(_phone_count, readings)) for readings in self.transcript])
        skips = np.empty(states[1:].shape, ARC)
        skips["source"], skips["target"] = states[:-1], states[1:]
        skips["weight"] = -self._filler_cost * np.outer(phones, list(costs.values()))
        return skips.ravel()


def _phone_count(reading: Reading) -> int:
    """An unknown word has about as many phones as letters."""
    return sum(len(phones_of(word.pronunciations[0]) if word.pronunciations else word.text) for word in reading)
