"""A Kaldi model's phones, topology, transition probabilities and tree, read from Kaldi's own text dumps."""

import itertools
import math
import re
from collections.abc import Iterator
from dataclasses import dataclass, replace
from functools import cached_property
from pathlib import Path
from typing import Any, NamedTuple

from siann.errors import SiannError
from siann.files import read_text
from siann.kaldi.lang import read_symbols
from siann.kaldi.programs import KaldiError, run_kaldi

PDF_CLASS_KEY = -1


class States(NamedTuple):
    """One phone's. `arcs` holds (from, to, log weight) within it, and `exits` (from, log weight) for leaving it."""

    pdfs: list[int]
    arcs: list[tuple[int, int, float]]
    exits: list[tuple[int, float]]


class HmmState(NamedTuple):
    """The pdf classes of the arcs that leave it and of its self-loop, and where its arcs lead."""

    forward_class: int
    self_loop_class: int
    targets: list[int]


class Transitions(NamedTuple):
    """One state of a phone with one choice of pdfs, and the log-probabilities of its arcs."""

    phone: int
    state: int
    forward_pdf: int
    self_loop_pdf: int
    log_probabilities: list[float]


@dataclass
class Hmm:
    phones: list[str]
    silence: int
    context_width: int
    central_position: int
    # A pdf, ["table", key, children] or ["split", key, values, yes, no].
    tree: Any
    topology: list[list[HmmState]]
    transitions: list[Transitions]
    # How many 10 ms frames pass with each arc.
    frames_per_arc: int = 1
    self_loop_scale: float = 0.1

    @property
    def is_chain(self) -> bool:
        return self.frames_per_arc > 1 or any(row.forward_pdf != row.self_loop_pdf for row in self.transitions)

    @cached_property
    def pdf_count(self) -> int:
        return 1 + max(max(row.forward_pdf, row.self_loop_pdf) for row in self.transitions)

    @cached_property
    def _log_probabilities(self) -> dict[tuple[int, ...], list[float]]:
        return {row[:4]: row.log_probabilities for row in self.transitions}

    @cached_property
    def _known_states(self) -> dict[tuple[int, ...], States]:
        return {}

    def context(self, left: int, phone: int, right: int) -> tuple[int, int, int]:
        """The three phones, with 0 for a neighbour that the tree does not look at."""
        return left * (self.central_position > 0), phone, right * (self.context_width - self.central_position > 1)

    def pdfs(self, left: int, phone: int, right: int) -> list[tuple[int, int]]:
        """Each state's forward and self-loop pdf, in context. Phone 0 is the utterance's edge."""
        window = self.context(left, phone, right)[1 - self.central_position :]
        return [
            (self._find_pdf(window, state.forward_class), self._find_pdf(window, state.self_loop_class))
            for state in self.topology[phone]
        ]

    def states(self, left: int, phone: int, right: int) -> States:
        """A phone in context, as states that each emit one pdf for 10 ms, weighted as Kaldi's aligner weights them."""
        key = self.context(left, phone, right)
        if key not in self._known_states:
            self._known_states[key] = self._expand(phone, self.pdfs(*key))
        return self._known_states[key]

    def _expand(self, phone: int, pdfs: list[tuple[int, int]]) -> States:
        """As in Kaldi's graphs, a state emits its forward pdf once, and then its self-loop's any number of times."""
        states, length = States([], [], []), self.frames_per_arc
        # For each of the HMM's states, where the frames of each of its pdfs begin.
        firsts: list[list[int]] = []
        for pair in pdfs:
            firsts.append([])
            for pdf in dict.fromkeys(pair):
                firsts[-1].append(first := len(states.pdfs))
                states.pdfs.extend([pdf] * length)
                states.arcs.extend((frame, frame + 1, 0.0) for frame in range(first, first + length - 1))
        for state, pair in enumerate(pdfs):
            targets = self.topology[phone][state].targets
            logs = dict(zip(targets, self._log_probabilities[phone, state, *pair], strict=True))
            leaving = math.log1p(-math.exp(logs.get(state, -math.inf)))
            for (target, log), first in itertools.product(logs.items(), firsts[state]):
                weight = log - (1 - self.self_loop_scale) * (log if target == state else leaving)
                if target < len(pdfs):
                    states.arcs.append((first + length - 1, firsts[target][-1 if target == state else 0], weight))
                else:
                    states.exits.append((first + length - 1, weight))
        return states

    def _find_pdf(self, window: tuple[int, ...], pdf_class: int) -> int:
        node = self.tree
        while not isinstance(node, int):
            value = pdf_class if node[1] == PDF_CLASS_KEY else window[node[1]]
            node = node[2][value] if node[0] == "table" else node[3] if value in node[2] else node[4]
        return node


def read_hmm(model_dir: Path, phones_path: Path, silence: str = "") -> Hmm:
    """Without `silence`, the first phone is taken as the pause between words."""
    text = _as_text("copy-transition-model", model_dir / "final.mdl")
    symbols = read_symbols(phones_path)
    phones = [phone for phone in sorted(symbols, key=symbols.__getitem__) if not phone.startswith("#")]
    topology: list[list[HmmState]] = [[] for _ in phones]
    for members, body in re.findall(r"<ForPhones>(.*?)</ForPhones>(.*?)</TopologyEntry>", text, re.DOTALL):
        states = re.findall(r"PdfClass> (\d+) (?:<SelfLoopPdfClass> (\d+) )?(.*?)</State>", body)
        for phone in map(int, members.split()):
            if phone >= len(phones):
                raise SiannError(f"{model_dir}: has more phones than {phones_path}; give the lang it was trained with")
            topology[phone] = [
                HmmState(int(forward), int(self_loop or forward), [int(to) for to in arcs.split()[1::3]])
                for forward, self_loop, arcs in states
            ]
    # A row of triples has one pdf for both kinds of arc.
    tag, size = ("<Triples>", 3) if "<Triples>" in text else ("<Tuples>", 4)
    numbers = [int(number) for number in text.partition(tag)[2].partition("<")[0].split()[1:]]
    rows = (numbers[first : first + size] for first in range(0, len(numbers), size))
    logs = map(float, text.partition("<LogProbs>")[2].partition("]")[0].split()[2:])
    transitions = [
        Transitions(phone, state, pdfs[0], pdfs[-1], [next(logs) for _ in topology[phone][state].targets])
        for phone, state, *pdfs in rows
    ]
    _, width, centre, _, *tokens = _as_text("copy-tree", model_dir / "tree").split()
    if not (int(centre) <= 1 and int(width) - int(centre) <= 2):
        raise SiannError(f"{model_dir}: its tree looks more than one phone to either side, which cannot be imported")
    tree = _parse_tree(token for token in tokens if token not in "({})[")
    step = frame_subsampling_factor(model_dir)
    hmm = Hmm(phones, symbols.get(silence, 1), int(width), int(centre), tree, topology, transitions, step)
    # A chain model's arcs all have the same probability, so they decide nothing in Kaldi. Here they would only make
    # every frame of the text dearer than a frame of a gap.
    return replace(hmm, self_loop_scale=0.0) if hmm.is_chain else hmm


def frame_subsampling_factor(model_dir: Path) -> int:
    path = model_dir / "frame_subsampling_factor"
    factor = read_text(path).strip() if path.exists() else "1"
    if not re.fullmatch("[1-9]", factor):
        raise SiannError(f"{path}: must hold the number of frames to each of the network's outputs, usually 3")
    return int(factor)


def _as_text(program: str, path: Path) -> str:
    try:
        return run_kaldi(program, "--binary=false", "-", "-", stdin=path.read_bytes()).decode()
    except KaldiError as error:
        raise SiannError(f"{path}: cannot be read ({error}); copy it again") from None


def _parse_tree(tokens: Iterator[str]) -> Any:
    kind = next(tokens)
    if kind == "NULL":
        return None
    number = int(next(tokens))
    if kind == "CE":
        return number
    if kind == "TE":
        return ["table", number, [_parse_tree(tokens) for _ in range(int(next(tokens)))]]
    values = [int(value) for value in iter(tokens.__next__, "]")]
    return ["split", number, values, _parse_tree(tokens), _parse_tree(tokens)]
