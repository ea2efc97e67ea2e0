"""Dict directories: a lexicon, and the lists of its phones."""

from collections.abc import Iterable, Sequence
from pathlib import Path
from typing import NamedTuple

from siann.errors import Problem, raise_problems
from siann.files import read_lines, write_lines

SILENCE, NOISE, UNKNOWN_WORD = "SIL", "SPN", "<unk>"


class Entry(NamedTuple):
    word: str
    phones: tuple[str, ...]
    probability: float = 1.0


def read_groups(path: Path) -> list[list[str]]:
    return [line.split() for _, line in read_lines(path)]


def write_dict_dir(directory: Path, entries: Iterable[Entry], phones: Sequence[str]) -> None:
    lexicon = sorted({Entry(UNKNOWN_WORD, (NOISE,)), *entries})
    write_lines(directory / "lexicon.txt", (" ".join((entry.word, *entry.phones)) for entry in lexicon))
    write_lines(directory / "nonsilence_phones.txt", phones)
    write_lines(directory / "silence_phones.txt", [SILENCE, NOISE])
    write_lines(directory / "optional_silence.txt", [SILENCE])
    write_lines(directory / "extra_questions.txt", [f"{SILENCE} {NOISE}"])


def read_dict_entries(directory: Path, phones: set[str]) -> list[Entry]:
    weighted = (directory / "lexiconp.txt").exists()
    entries, problems = [], []
    for where, line in read_lines(directory / ("lexiconp.txt" if weighted else "lexicon.txt")):
        word, *fields = line.split()
        try:
            probability = float(fields.pop(0)) if weighted else 1.0
        except (ValueError, IndexError):
            probability = 0.0
        if not 0 < probability <= 1:
            problems.append(Problem(where, "put a probability above 0 and up to 1 after the word"))
        elif not fields or word in ("<eps>", "#0", "<s>", "</s>"):
            problems.append(Problem(where, f"'{word}' has no phones or is reserved; complete or remove the line"))
        elif unknown := set(fields) - phones:
            problems.append(Problem(where, f"add {' '.join(sorted(unknown))} to nonsilence_phones.txt"))
        entries.append(Entry(word, tuple(fields), probability))
    raise_problems(problems)
    return list(dict.fromkeys(entries))
