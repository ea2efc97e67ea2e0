"""The `topo` file of a lang directory."""

from collections.abc import Mapping, Sequence

from siann.errors import SiannError

# For each emitting state, the probability of going to each state.
States = Sequence[Mapping[int, float]]


def topology_text(spoken: Sequence[int], spoken_states: int, silent: Sequence[int], silent_states: int) -> str:
    entries = _entry(spoken, _left_to_right(spoken_states))
    entries += _entry(silent, _silence(silent_states)) if silent else ""
    return f"<Topology>\n{entries}</Topology>\n"


def _left_to_right(count: int) -> States:
    return [{state: 0.75, state + 1: 0.25} for state in range(count)]


def _silence(count: int) -> States:
    """Silence has no order inside it, so its middle states all reach one another."""
    if count == 1:
        return _left_to_right(1)
    if count == 2:
        raise SiannError("silence of two states would have no middle; give --num-sil-states 1, or 3 or more")
    first, middle = (dict.fromkeys(range(start, start + count - 1), 1 / (count - 1)) for start in (0, 1))
    return [first, *[middle] * (count - 2), _left_to_right(count)[-1]]


def _entry(phones: Sequence[int], states: States) -> str:
    lines = ["<TopologyEntry>", "<ForPhones>", " ".join(map(str, phones)), "</ForPhones>"]
    for state, arcs in enumerate(states):
        transitions = " ".join(f"<Transition> {target} {probability}" for target, probability in arcs.items())
        lines.append(f"<State> {state} <PdfClass> {state} {transitions} </State>")
    return "\n".join([*lines, f"<State> {len(states)} </State>", "</TopologyEntry>\n"])
