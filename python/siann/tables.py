"""Users' tables, as CSV, TSV, JSON lines or a sheet. Every row comes back, or a problem in its place."""

import json
import re
import unicodedata
from collections.abc import Callable, Collection, Iterator, Mapping
from dataclasses import dataclass
from functools import cache
from pathlib import Path

from siann.errors import Problem, SiannError, note
from siann.files import read_lines, read_text

DELIMITERS = "\t,;|"
MAX_TITLE_LINES = 1000
_QUOTED = r'"([^"]*(?:""[^"]*)*)"'

# The patterns of each column's names, the best first. They are matched against `column_key`.
Columns = Mapping[str, tuple[str, ...]]


@dataclass
class Table:
    """`names` has each wanted column's name as written, and each row its place and its cells by wanted column."""

    where: str
    names: dict[str, str]
    other_names: list[str]
    rows: list[tuple[str, dict[str, str]]]
    problems: list[Problem]

    def ignore(self, column: str) -> None:
        self.other_names.append(self.names.pop(column))
        for _, row in self.rows:
            del row[column]

    def note_other_columns(self) -> None:
        if self.other_names:
            note(self.where, f"these columns are not used: {', '.join(self.other_names)}")


def column_key(name: str) -> str:
    """`Speaker ID`, `speaker_id` and `speakerId` are one name."""
    return re.sub(r"[\W_]", "", unicodedata.normalize("NFKC", name).lower())


def read_columns(path: Path, columns: Columns, required: Collection[str], is_key: Callable[[str], bool]) -> Table:
    """The header is the first line that names all `required` columns.

    `is_key` knows a cell that every row has and no prose does, such as a file's name. It tells rows that a stray
    quotation mark has run together from a cell of several lines.
    """
    if path.suffix.lower() in (".xlsx", ".xls", ".ods", ".numbers"):
        raise SiannError(f"{path}: spreadsheets are not read; save it as CSV in UTF-8")
    text = read_text(path).replace("\ufeff", "").rstrip("\x1a")
    if re.match(r'\s*\[\s*\{|\s*\{\s*\n\s*"', text):
        raise SiannError(f"{path}:1: one JSON document is not read; write one object on each line, or CSV")
    if path.suffix.lower() in (".jsonl", ".ndjson") or re.match(r'\s*\{\s*"', text):
        return _read_json_lines(path, columns, required)
    lines = text.split("\n", MAX_TITLE_LINES)[:MAX_TITLE_LINES]
    for number, line in enumerate(lines, 1):
        for delimiter in DELIMITERS:
            header = _cells(line, 0, delimiter)[0]
            if all(_column(header, columns[column]) is not None for column in required):
                break
        else:
            continue
        table, places = _empty_table(f"{path}:{number}", header, columns)
        for above, title in enumerate(lines[: number - 1], 1):
            if any(map(is_key, _cells(title, 0, delimiter)[0])):
                table.problems.append(Problem(f"{path}:{above}", "stands above the header; move it below"))
        body = text[sum(map(len, lines[:number])) + number :]
        for offset, cells in _records(body, delimiter, len(header), is_key):
            where, cells = f"{path}:{number + offset}", cells + [""] * (len(header) - len(cells))
            if any(cells[len(header) :]):
                reason = f"has more cells than the header; enclose text that holds {delimiter!r} in quotation marks"
                table.problems.append(Problem(where, reason))
            elif any(cells) and cells != header:
                table.rows.append((where, {column: cells[place] for column, place in places.items()}))
                table.other_names += [
                    name
                    for place, cell in enumerate(cells[: len(header)])
                    if cell and not header[place] and (name := f"column {place + 1}") not in table.other_names
                ]
        return table
    raise SiannError(f"{path}:1: no header; add a first line that names the columns {', '.join(required)}")


def read_sheet(path: Path, sheet: str, columns: Columns) -> Table:
    """One sheet of a workbook. The header is the first row that names all `columns`."""
    from python_calamine import CalamineError, CalamineWorkbook

    try:
        with CalamineWorkbook.from_path(path) as workbook:
            if sheet not in workbook.sheet_names:
                raise SiannError(f"{path}: has no sheet named {sheet}; restore the file")
            values = workbook.get_sheet_by_name(sheet, load_merged_cells=False).to_python(skip_empty_area=False)
    except CalamineError as error:
        raise SiannError(f"{path}: is not a whole workbook ({error}); download or save it again") from None
    rows = ((f"{path}:{sheet}:{number}", [str(value).strip() for value in row]) for number, row in enumerate(values, 1))
    for where, header in rows:
        table, places = _empty_table(where, header, columns)
        if len(places) == len(columns):
            table.rows = [(at, {name: cells[i] for name, i in places.items()}) for at, cells in rows if any(cells)]
            return table
    raise SiannError(f"{path}:{sheet}:1: must have the columns {', '.join(columns)}; download the current edition")


def _column(header: list[str], patterns: tuple[str, ...]) -> int | None:
    keys = list(map(column_key, header))
    return next((place for pattern in patterns for place, key in enumerate(keys) if re.fullmatch(pattern, key)), None)


def _empty_table(where: str, header: list[str], columns: Columns) -> tuple[Table, dict[str, int]]:
    """With the place of each wanted column in `header`."""
    places = {column: place for column in columns if (place := _column(header, columns[column])) is not None}
    for place in places.values():
        if list(map(column_key, header)).count(column_key(header[place])) > 1:
            raise SiannError(f"{where}: two columns are named {header[place]}; keep one")
    others = [name for place, name in enumerate(header) if name and place not in places.values()]
    return Table(where, {column: header[place] for column, place in places.items()}, others, [], []), places


@cache
def _cell_pattern(delimiter: str) -> re.Pattern[str]:
    return re.compile(rf"(?: *{_QUOTED} *|([^\n{delimiter}]*))([\n{delimiter}]|\Z)")


def _cells(text: str, position: int, delimiter: str) -> tuple[list[str], int]:
    """One record, and where the next begins. A quotation mark that encloses no whole cell is part of the text.

    The csv module either drops such a mark, or stops at it, or reads on to the next one.
    """
    cells = []
    for cell in _cell_pattern(delimiter).finditer(text, position):
        cells.append((cell[2] if cell[1] is None else cell[1].replace('""', '"')).strip())
        if cell[3] != delimiter:
            break
    return cells, cell.end()


def _records(text: str, delimiter: str, width: int, is_key: Callable[[str], bool]) -> Iterator[tuple[int, list[str]]]:
    """Each after the number of its first line."""

    def holds_rows(cell: str) -> bool:
        parts = (part.strip(' "') for part in re.split(f"[\n{delimiter}]", cell))
        return "\n" in cell and delimiter in cell and (delimiter == "\t" or any(map(is_key, parts)))

    position, number = 0, 1
    while position < len(text):
        cells, end = _cells(text, position, delimiter)
        line_end = text.find("\n", position) + 1 or len(text)
        if end > line_end and (any(cells[width:]) or any(map(holds_rows, cells))):
            cells, end = _cells(text[position:line_end], 0, delimiter)[0], line_end
        if any(cells[width:]) and cells[width - 1].startswith('"') and delimiter != "\t":
            # The last column's mark was opened for the delimiters that follow it.
            cells[width - 1 :] = [f"{delimiter} ".join(cells[width - 1 :]).strip(f" {delimiter}")]
        yield number, cells
        position, number = end, number + text.count("\n", position, end)


def _read_json_lines(path: Path, columns: Columns, required: Collection[str]) -> Table:
    objects, problems = [], []
    for where, line in read_lines(path):
        try:
            objects.append((where, dict(json.loads(line).items())))
        except (ValueError, AttributeError, RecursionError):
            problems.append(Problem(where, "not a whole JSON object; write one on each line"))
    header = list(dict.fromkeys(name for _, fields in objects for name in fields))
    table, places = _empty_table(f"{path}:1", header, columns)
    if missing := [column for column in required if column not in places]:
        raise SiannError(str(problems[0]) if problems else f"{path}:1: no object has the key {missing[0]}; add it")
    table.problems = problems
    for where, fields in objects:
        row = {column: fields.get(name) for column, name in table.names.items()}
        if nested := [table.names[column] for column, value in row.items() if isinstance(value, list | dict)]:
            table.problems.append(Problem(where, f"{nested[0]} must be one string or number"))
        else:
            table.rows.append((where, {key: "" if value is None else str(value).strip() for key, value in row.items()}))
    return table
