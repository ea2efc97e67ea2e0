"""A Kaldi model's phones, topology, transition probabilities and tree, read from Kaldi's own text dumps."""

import math
import re
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from functools import cache, cached_property
from pathlib import Path
from typing import Any, NamedTuple

from siann.errors import SiannError
from siann.kaldi.lang import base_phone, read_symbols
from siann.kaldi.programs import run_kaldi

SELF_LOOP_SCALE = 0.1
PDF_CLASS_KEY = -1


class States(NamedTuple):
    """One phone's. `arcs` holds (from, to, log weight) within it, and `exits` (from, log weight) for leaving it."""

    pdfs: list[int]
    arcs: list[tuple[int, int, float]]
    exits: list[tuple[int, float]]


@dataclass
class Hmm:
    phones: list[str]
    silence: int
    context_width: int
    central_position: int
    # A pdf, ["table", key, children] or ["split", key, values, yes, no].
    tree: Any
    # For each phone: its states' pdf classes and destinations.
    topology: list[list[tuple[int, list[int]]]]
    # Rows of phone, state, pdf and the log-probabilities of the state's transitions.
    transitions: list[tuple[int, int, int, list[float]]]

    def __post_init__(self) -> None:
        self._known_states: dict[tuple[int, ...], States] = {}
        self.phone_number = cache(self._phone_number)

    @cached_property
    def pdf_count(self) -> int:
        return 1 + max(pdf for _, _, pdf, _ in self.transitions)

    @cached_property
    def _log_probabilities(self) -> dict[tuple[int, int, int], list[float]]:
        return {(phone, state, pdf): values for phone, state, pdf, values in self.transitions}

    @cached_property
    def _numbers(self) -> dict[str, int]:
        return {phone.casefold(): number for number, phone in enumerate(self.phones)}

    def _phone_number(self, phone: str, position: str = "_I", mark: int = 0) -> int:
        """A model may or may not mark word position, and stress or tone."""
        for digit in (mark, "", 1, 0, 2):
            for suffix in (position, ""):
                if number := self._numbers.get(f"{phone}{digit}{suffix}".casefold()):
                    return number
        raise SiannError(f"the model has no phone '{phone}'")

    def pause_pdfs(self, speech_phones: Iterable[str]) -> list[int]:
        speech = {phone.casefold() for phone in speech_phones}
        return sorted(
            {pdf for phone, _, pdf, _ in self.transitions if base_phone(self.phones[phone]).casefold() not in speech}
        )

    def context(self, left: int, phone: int, right: int) -> tuple[int, int, int]:
        """The three phones, with 0 for a neighbour that the tree does not look at."""
        return left * (self.central_position > 0), phone, right * (self.context_width - self.central_position > 1)

    def states(self, left: int, phone: int, right: int) -> States:
        """A phone's states in context, weighted as Kaldi's aligner weights them. Phone 0 is the utterance's edge."""
        key = self.context(left, phone, right)
        if key not in self._known_states:
            window = key[1 - self.central_position :]
            states = States([], [], [])
            for state, (pdf_class, targets) in enumerate(self.topology[phone]):
                states.pdfs.append(pdf := self._find_pdf(window, pdf_class))
                logs = dict(zip(targets, self._log_probabilities[phone, state, pdf], strict=True))
                leaving = math.log1p(-math.exp(logs.get(state, -math.inf)))
                for target, log in logs.items():
                    weight = log - (1 - SELF_LOOP_SCALE) * (log if target == state else leaving)
                    if target < len(self.topology[phone]):
                        states.arcs.append((state, target, weight))
                    else:
                        states.exits.append((state, weight))
            self._known_states[key] = states
        return self._known_states[key]

    def _find_pdf(self, window: tuple[int, ...], pdf_class: int) -> int:
        node = self.tree
        while not isinstance(node, int):
            value = pdf_class if node[1] == PDF_CLASS_KEY else window[node[1]]
            node = node[2][value] if node[0] == "table" else node[3] if value in node[2] else node[4]
        return node


def read_hmm(model_dir: Path, phones_path: Path, silence: str = "") -> Hmm:
    """Without `silence`, the first phone is taken as the pause between words."""
    text = run_kaldi("copy-transition-model", "--binary=false", model_dir / "final.mdl", "-").decode()
    if "<Triples>" not in text:
        raise SiannError(f"{model_dir}: is a chain model, and only GMM-HMM directories can be imported")
    symbols = read_symbols(phones_path)
    phones = [phone for phone in sorted(symbols, key=symbols.__getitem__) if not phone.startswith("#")]
    topology: list[list[tuple[int, list[int]]]] = [[] for _ in phones]
    for members, body in re.findall(r"<ForPhones>(.*?)</ForPhones>(.*?)</TopologyEntry>", text, re.DOTALL):
        states = re.findall(r"<PdfClass> (\d+) (.*?)</State>", body)
        for phone in map(int, members.split()):
            if phone >= len(phones):
                raise SiannError(f"{model_dir}: has more phones than {phones_path}; give the lang it was trained with")
            topology[phone] = [(int(pdf_class), [int(to) for to in arcs.split()[1::3]]) for pdf_class, arcs in states]
    triples = [int(number) for number in text.partition("<Triples>")[2].partition("<")[0].split()[1:]]
    logs = map(float, text.partition("<LogProbs>")[2].partition("]")[0].split()[2:])
    transitions = [
        (phone, state, pdf, [next(logs) for _ in topology[phone][state][1]])
        for phone, state, pdf in zip(triples[::3], triples[1::3], triples[2::3], strict=True)
    ]
    _, width, centre, _, *tokens = run_kaldi("copy-tree", "--binary=false", model_dir / "tree", "-").decode().split()
    if not (int(centre) <= 1 and int(width) - int(centre) <= 2):
        raise SiannError(f"{model_dir}: its tree looks more than one phone to either side, which cannot be imported")
    tree = _parse_tree(token for token in tokens if token not in "({})[")
    return Hmm(phones, symbols.get(silence, 1), int(width), int(centre), tree, topology, transitions)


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
