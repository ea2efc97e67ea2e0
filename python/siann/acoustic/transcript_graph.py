"""A transcript as a graph of HMM states, with alternative pronunciations and optional pauses."""

import math
from collections.abc import Sequence
from dataclasses import dataclass, field

import numpy as np

from siann.acoustic.aligned import AlignedWord
from siann.acoustic.viterbi import GraphBuilder
from siann.kaldi.hmm import Hmm, States
from siann.text.words import Pronunciation, Word, phones_of

# The pdf of speech of any kind, which stands in for an unknown word.
ANY_SPEECH = -1
_UNKNOWN_WORD = States([ANY_SPEECH] * 10, [(i, j, 0.0) for i in range(10) for j in (i, i + 1) if j < 10], [(9, 0.0)])
_HALF = math.log(0.5)
_PAUSE = -1


@dataclass(eq=False)
class _Node:
    """One phone of one pronunciation, or a pause. `weight` is paid on leaving it."""

    phone: int
    word: int
    pronunciation: Pronunciation = ()
    weight: float = 0.0
    before: list["_Node"] = field(default_factory=list)
    after: list["_Node"] = field(default_factory=list)


class TranscriptGraph:
    """The graph's columns count through `pdfs`, the only ones that need scoring."""

    def __init__(self, words: Sequence[Word], hmm: Hmm) -> None:
        self._words, self._hmm = words, hmm
        first, last = _Node(0, _PAUSE), _Node(0, _PAUSE)
        self._nodes: list[_Node] = []
        ends = [first, self._add(_Node(hmm.silence, _PAUSE), [first])]
        for index, word in enumerate(words):
            variants = {self._phone_numbers(p): p for p in reversed(word.pronunciations)} or {(hmm.silence,): ()}
            starts, ends = ends, []
            for numbers, pronunciation in reversed(variants.items()):
                sources = starts
                for phone in numbers:
                    sources = [self._add(_Node(phone, index, pronunciation), sources)]
                sources[0].weight = _HALF
                ends += sources
            ends = [*ends, self._add(_Node(hmm.silence, _PAUSE), ends)]
        for node in ends:
            node.after.append(last)
        self._expand(first, last)

    def words(self, path: np.ndarray) -> list[AlignedWord]:
        """From the state of each frame."""
        nodes = self._node_of_state[path]
        changes = [0, *(np.flatnonzero(nodes[1:] != nodes[:-1]) + 1).tolist()]
        spoken: dict[int, tuple[Pronunciation, list[int]]] = {}
        for start, end in zip(changes, [*changes[1:], len(path)], strict=True):
            node = self._nodes[nodes[start]]
            spoken.setdefault(node.word, (node.pronunciation, [start]))[1].append(end)
        return [AlignedWord(word, spoken[i][0], tuple(spoken[i][1])) for i, word in enumerate(self._words)]

    def _phone_numbers(self, pronunciation: Pronunciation) -> tuple[int, ...]:
        marks = [(syllable.marks or (0,))[0] for syllable in pronunciation for _ in syllable.phones]
        positions = ["_S"] if len(marks) == 1 else ["_B", *["_I"] * (len(marks) - 2), "_E"]
        return tuple(map(self._hmm.phone_number, phones_of(pronunciation), positions, marks))

    def _add(self, node: _Node, sources: list[_Node]) -> _Node:
        node.before = sources
        for source in sources:
            source.after.append(node)
        self._nodes.append(node)
        return node

    def _expand(self, first: _Node, last: _Node) -> None:
        """Each node becomes one copy of its phone's states for every pair of neighbours that the tree tells apart."""
        builder, hmm = GraphBuilder(), self._hmm
        columns: dict[int, int] = {}
        owners = [0]
        # The arcs that leave a node, by the right context that they assume.
        exits: dict[_Node, list[tuple[int, int, float]]] = {first: [(-1, builder.state(), 0.0)]}
        for index, node in enumerate(self._nodes):
            exits[node] = []
            contexts = {
                hmm.context(left.phone, node.phone, right.phone) for left in node.before for right in node.after
            }
            for left, _, right in sorted(contexts):
                is_unknown = node.word != _PAUSE and not node.pronunciation
                pdfs, arcs, ways_out = _UNKNOWN_WORD if is_unknown else hmm.states(left, node.phone, right)
                base = builder.states([columns.setdefault(pdf, len(columns)) for pdf in pdfs], arcs)
                owners += [index] * len(pdfs)
                exits[node] += [(right, base + state, weight + node.weight) for state, weight in ways_out]
                for source in node.before:
                    seen_left, _, seen_right = hmm.context(source.phone, 0, node.phone)
                    for assumed, state, weight in exits[source] if seen_left == left else ():
                        if assumed in (seen_right, -1):
                            builder.arc(state, base, weight)
            for assumed, state, weight in exits[node] if last in node.after else ():
                if not assumed:
                    builder.end(state, weight=weight)
        self.graph, self.pdfs, self._node_of_state = builder.build(), np.array(list(columns)), np.array(owners)
