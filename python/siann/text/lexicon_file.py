"""A file of words and their phones, in any phone set, as a text editor or a spreadsheet saves it."""

import csv
import re
import unicodedata
from collections.abc import Iterator
from pathlib import Path
from typing import NamedTuple

from siann.errors import Problem, SiannError, raise_problems
from siann.files import StrPath, read_lines
from siann.tables import read_columns

COLUMNS = {"word": ("words?", "spelling", "entry"), "phones": ("phone(me)?s?", "pronunciations?", "transcription")}
MAX_TITLE_LINES = 20
_PROBABILITY = re.compile(r"\d+\.\d+")


class Line(NamedTuple):
    where: str
    word: str
    phones: tuple[str, ...]
    probability: float


def read_lexicon_file(path: StrPath) -> list[Line]:
    """A word may end in CMUdict's `(2)`, and be followed by Kaldi's or Montreal Forced Aligner's probabilities."""
    lines, problems = [], []
    for where, cells in _rows(path):
        fields = unicodedata.normalize("NFC", " ".join(cells)).split()
        if not fields:
            continue
        if len(cells) > 1 and len(cells[0].split()) != 1:
            problems.append(Problem(where, f"'{cells[0]}' is not one word; write one, or join them with _"))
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


def _rows(path: StrPath) -> Iterator[tuple[str, list[str]]]:
    """Each line's place and cells. Under a heading, they are the word's and the phones'."""
    texts = [(where, text) for where, text in read_lines(path) if not text.startswith((";;;", "# "))]
    delimiter = next((mark for mark in "\t,;" if 2 * sum(mark in text[1:] for _, text in texts) > len(texts)), "")
    headings = [number for number, (_, text) in enumerate(texts[:MAX_TITLE_LINES]) if _is_heading(text)]
    if headings and delimiter:
        table = read_columns(Path(path), COLUMNS, COLUMNS, lambda _: False)
        raise_problems(table.problems)
        table.note_other_columns()
        yield from ((where, [row["word"], row["phones"]]) for where, row in table.rows)
        return
    for where, text in texts[headings[0] + 1 :] if headings else texts:
        # Between tabs, a quotation mark is more likely X-SAMPA's than a spreadsheet's.
        is_csv = delimiter and (delimiter != "\t" or text[0] == text[-1] == '"')
        yield where, next(csv.reader([text], delimiter=delimiter)) if is_csv else [text]


def _is_heading(text: str) -> bool:
    names = re.findall(r"\w+", text.lower())
    return all(any(re.fullmatch("|".join(patterns), name) for name in names) for patterns in COLUMNS.values())
