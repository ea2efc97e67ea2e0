"""A file of words and their phones, in any phone set, as a text editor or a spreadsheet saves it."""

import csv
import re
import unicodedata
from typing import NamedTuple

from siann.errors import Problem, SiannError, raise_problems
from siann.files import StrPath, read_lines

_HEADING = re.compile(r"(?i)(words?|spelling|entry) (phone(me)?s?|pronunciations?|transcription)")
_PROBABILITY = re.compile(r"\d+\.\d+")


class Line(NamedTuple):
    where: str
    word: str
    phones: tuple[str, ...]
    probability: float


def read_lexicon_file(path: StrPath) -> list[Line]:
    """A word may end in CMUdict's `(2)`, and be followed by Kaldi's or Montreal Forced Aligner's probabilities."""
    texts = [(where, text) for where, text in read_lines(path) if not text.startswith((";;;", "# "))]
    delimiter = next((mark for mark in "\t,;" if 2 * sum(mark in text[1:] for _, text in texts) > len(texts)), "")
    lines: list[Line] = []
    problems = []
    for where, text in texts:
        if delimiter and (delimiter != "\t" or text[0] == text[-1] == '"'):
            text = " ".join(next(csv.reader([text], delimiter=delimiter)))
        fields = unicodedata.normalize("NFC", text).split()
        if not fields or (not lines and _HEADING.fullmatch(" ".join(fields))):
            continue
        word, numbers = re.sub(r"(?<=.)\(\d+\)$", "", fields.pop(0)), []
        while fields and _PROBABILITY.fullmatch(fields[0]):
            numbers.append(float(fields.pop(0)))
        if not fields:
            problems.append(Problem(where, f"'{word}' has no phones; write them after it, with spaces between"))
        lines.append(Line(where, word, tuple(fields), numbers[0] if numbers else 1.0))
    raise_problems(problems)
    if not lines:
        raise SiannError(f"{path}: holds no entry; write a word and then its phones on each line")
    return lines
