"""A keyword list compiled for search. Pronunciations with the same phones share one path, and paths share prefixes."""

from collections.abc import Sequence
from functools import cached_property

import numpy as np

from siann.acoustic.viterbi import END, Graph, GraphBuilder, align_segments, viterbi
from siann.kws.states import Units
from siann.text.keyword_lists.keywords import Keyword
from siann.text.words import Pronunciation

# A pause inside a keyword costs this much a frame, on top of how it sounds.
PAUSE_COST = 0.25


def ragged(offsets: np.ndarray, chosen: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """The items of the chosen lists, where list i holds `offsets[i]` up to `offsets[i + 1]`; and each list's start."""
    sizes = offsets[chosen + 1] - offsets[chosen]
    starts = np.cumsum(sizes) - sizes
    return np.repeat(offsets[chosen] - starts, sizes) + np.arange(sizes.sum()), starts


class Paths:
    """Flat tables. A variant is one keyword's pronunciation: a path, and the tones that its syllables may have."""

    def __init__(self, keywords: Sequence[Keyword], units: Units) -> None:
        self._units = units
        variants: dict[tuple[tuple[tuple[str, ...], int], ...], list[tuple[int, Pronunciation]]] = {}
        for number, keyword in enumerate(keywords):
            for pronunciation in keyword.pronunciations:
                variants.setdefault(tuple(s[:2] for s in pronunciation), []).append((number, pronunciation))
        self._syllables = [[[units.numbers[phone] for phone in phones] for phones, _ in path] for path in variants]
        self.count = len(variants)
        self.phones = np.array([phone for path in self._syllables for phones in path for phone in phones])
        self.phone_offsets = np.cumsum([0, *(sum(map(len, path)) for path in self._syllables)])
        self.rights = np.append(self.phones[1:], 0)
        self.rights[self.phone_offsets[1:] - 1] = units.pause
        self.syllable_offsets = np.cumsum([0, *map(len, variants)])
        self.syllable_sizes = np.array([len(phones) for path in variants for phones, _ in path])
        self.nuclei = np.array([nucleus for path in variants for _, nucleus in path])
        self.variant_offsets = np.cumsum([0, *map(len, variants.values())])
        flat = [variant for own in variants.values() for variant in own]
        self.variant_keywords = np.array([number for number, _ in flat])
        self.variant_tones = np.array([sum(1 << mark for mark in s.marks) for _, own in flat for s in own])
        self.variant_is_toneless = np.array([own[0].is_toneless for _, own in flat])
        self.tone_offsets = np.cumsum([0, *(len(own) for _, own in flat)])
        self._trees: dict[float, Graph] = {}

    @cached_property
    def _steps(self) -> list[list[tuple[bool, tuple[int, ...]]]]:
        """For each path's phones: whether a pause may come before it, and its states' columns."""
        steps = []
        for path in self._syllables:
            around = [None, *(phone for phones in path for phone in phones), None]
            pauses = [bool(i and not j) for i, phones in enumerate(path) for j in range(len(phones))]
            steps.append([(pause, tuple(self._units.columns(*around[i : i + 3]))) for i, pause in enumerate(pauses)])  # type: ignore[arg-type]
        return steps

    @cached_property
    def least_frames(self) -> np.ndarray:
        return np.array([sum(len(columns) for _, columns in steps) for steps in self._steps])

    def search(self, scores: np.ndarray, *, bonus: float, floor: float) -> np.ndarray:
        """Each path's best stretches. A path's score gains `bonus` a frame, and does not depend on any other path."""
        if bonus not in self._trees:
            self._trees[bonus] = self._graph(bonus, shared=True)[0]
        ends = viterbi(scores, self._trees[bonus], 0, np.inf, floor, True, False)[0]
        # Paths that differ only in their syllables' make-up end in one state, which has the first one's label.
        twins, starts = ragged(self._twin_offsets, ends["label"])
        ends = np.repeat(ends, np.diff(starts, append=len(twins)))
        ends["label"] = self._twins[twins]
        return ends

    @cached_property
    def _firsts(self) -> np.ndarray:
        first: dict[tuple[tuple[bool, tuple[int, ...]], ...], int] = {}
        return np.array([first.setdefault(tuple(steps), path) for path, steps in enumerate(self._steps)])

    @cached_property
    def _twins(self) -> np.ndarray:
        return np.argsort(self._firsts, kind="stable")

    @cached_property
    def _twin_offsets(self) -> np.ndarray:
        return np.searchsorted(self._firsts[self._twins], np.arange(self.count + 1))

    @cached_property
    def _chains(self) -> tuple[Graph, np.ndarray, np.ndarray]:
        return self._graph(0.0, shared=False)

    def align(self, deficits: np.ndarray, candidates: np.ndarray) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
        """For all the candidates' frames in a row: the frame, its column, and its phone as an index of `phones`."""
        graph, starts, owners = self._chains
        spans = np.column_stack([candidates["start"], candidates["end"]]).astype(np.int64)
        states = align_segments(deficits, graph, starts[candidates["label"]], spans)
        frames = ragged(spans.ravel(), np.arange(0, spans.size, 2))[0]
        return frames, graph.columns[states], owners[states]

    def _graph(self, bonus: float, *, shared: bool) -> tuple[Graph, np.ndarray, np.ndarray]:
        """Also each path's start state, and each state's phone. A pause belongs to no phone."""
        builder, pause_columns = GraphBuilder(), self._units.free[self._units.pause]
        children: dict[tuple[int, object], int] = {}
        starts: list[int] = []
        owners: list[int] = []
        for path, steps in enumerate(self._steps):
            if not (shared and starts):
                state = builder.state()
                owners.append(-1)
            starts.append(state := starts[0] if shared and starts else state)
            for phone, step in enumerate(steps, self.phone_offsets[path]):
                if (state, step) not in children:
                    if step[0] and (state, "pause") not in children:
                        children[state, "pause"] = builder.chain([state], pause_columns, per_frame=-PAUSE_COST)
                        owners.append(-1)
                    sources = [state, children[state, "pause"]] if step[0] else [state]
                    children[state, step] = builder.chain(sources, step[1], per_frame=bonus)
                    owners += [phone] * len(step[1])
                state = children[state, step]
            builder.end(state, self._firsts[path] if shared else 0)
        return builder.build(), np.array(starts), np.array(owners)


def best_of_each(candidates: np.ndarray) -> np.ndarray:
    ordered = candidates[np.argsort(-candidates["score"], kind="stable")]
    return ordered[np.unique(ordered["label"], return_index=True)[1]]


NO_CANDIDATES = np.empty(0, END)
