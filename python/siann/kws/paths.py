"""A keyword list compiled for search. Pronunciations with the same phones share one path, and paths share prefixes."""

from collections.abc import Sequence
from functools import cached_property

import numpy as np

from siann.acoustic.viterbi import END, Graph, GraphBuilder, align_segments, viterbi
from siann.kws.states import PhoneStates
from siann.text.keyword_lists.keywords import Keyword
from siann.text.words import Pronunciation

# A pause inside a keyword costs this much a frame, on top of how it sounds.
PAUSE_COST = 0.25

# Each syllable's phones and the place of its nucleus; and each phone's columns.
_Spelling = tuple[tuple[tuple[str, ...], int], ...]
_Columns = tuple[tuple[int, ...], ...]
# For each keyword, the further pronunciations that other accents give it.
Accents = Sequence[Sequence[Pronunciation]]


def ragged(offsets: np.ndarray, chosen: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """The items of the chosen lists, where list i holds `offsets[i]` up to `offsets[i + 1]`; and each list's start."""
    sizes = offsets[chosen + 1] - offsets[chosen]
    starts = np.cumsum(sizes) - sizes
    return np.repeat(offsets[chosen] - starts, sizes) + np.arange(sizes.sum()), starts


class Paths:
    """Flat tables. A variant is one keyword's pronunciation: a path, and a bit for each tone of its syllables."""

    def __init__(self, keywords: Sequence[Keyword], states: PhoneStates, accents: Accents = ()) -> None:
        self._states = states
        variants: dict[tuple[_Spelling, _Columns], list[tuple[int, Pronunciation]]] = {}
        for number, keyword in enumerate(keywords):
            for pronunciation in (*keyword.pronunciations, *(accents[number] if accents else ())):
                spelling = tuple((syllable.phones, syllable.nucleus) for syllable in pronunciation)
                variants.setdefault((spelling, states.of_keyword(pronunciation)), []).append((number, pronunciation))
        paths, self._columns = [path for path, _ in variants], [columns for _, columns in variants]
        numbers, tone_bits = states.inventory.numbers, {tone: 1 << i for i, tone in enumerate(states.inventory.tones)}
        self._syllables = [[[numbers[phone] for phone in phones] for phones, _ in path] for path in paths]
        self.count = len(variants)
        self.phones = np.array([phone for path in self._syllables for phones in path for phone in phones])
        self.phone_offsets = np.cumsum([0, *(sum(map(len, path)) for path in self._syllables)])
        self.rights = np.append(self.phones[1:], 0)
        self.rights[self.phone_offsets[1:] - 1] = states.pause
        self.syllable_offsets = np.cumsum([0, *map(len, paths)])
        self.syllable_sizes = np.array([len(phones) for path in paths for phones, _ in path])
        self.nuclei = np.array([nucleus for path in paths for _, nucleus in path])
        self.variant_offsets = np.cumsum([0, *map(len, variants.values())])
        flat = [variant for sharers in variants.values() for variant in sharers]
        self.variant_keywords = np.array([number for number, _ in flat])
        self.variant_tones = np.array([sum(tone_bits.get(m, 0) for m in s.marks) for _, way in flat for s in way])
        self.variant_is_toneless = np.array([way[0].is_toneless for _, way in flat])
        self.variant_is_accent = np.array([way not in keywords[number].pronunciations for number, way in flat])
        self.tone_offsets = np.cumsum([0, *(len(way) for _, way in flat)])
        self._trees: dict[float, Graph] = {}

    @cached_property
    def _steps(self) -> list[list[tuple[bool, tuple[int, ...]]]]:
        """For each path's phones: whether a pause may come before it, and its states' columns."""
        steps = []
        for path, columns in zip(self._syllables, self._columns, strict=True):
            pauses = (bool(i and not j) for i, phones in enumerate(path) for j in range(len(phones)))
            steps.append(list(zip(pauses, columns, strict=True)))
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
        path = align_segments(deficits, graph, starts[candidates["label"]], spans)
        frames = ragged(spans.ravel(), np.arange(0, spans.size, 2))[0]
        return frames, graph.columns[path], owners[path]

    def _graph(self, bonus: float, *, shared: bool) -> tuple[Graph, np.ndarray, np.ndarray]:
        """Also each path's start state, and each state's phone. A pause belongs to no phone."""
        builder, pause_columns = GraphBuilder(), self._states.free[self._states.pause]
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
