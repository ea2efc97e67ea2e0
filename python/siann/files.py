"""Reading users' text files, and writing results so that none is ever seen half written."""

import csv
import io
import json
import os
import unicodedata
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

from siann.errors import InputError, Problem, SiannError

StrPath = str | os.PathLike[str]
MAX_TEXT_BYTES = 1 << 30


class NoHeaderError(SiannError):
    """No line of a table names the columns that are wanted."""


def read_text(path: StrPath) -> str:
    try:
        if Path(path).stat().st_size > MAX_TEXT_BYTES:
            raise SiannError(f"{path}: larger than 1 GB, the limit for a text file; split it")
        text = Path(path).read_text(encoding="utf-8-sig")
    except OSError as error:
        raise SiannError(f"{path}: {error.strerror}; check the path") from None
    except UnicodeDecodeError as error:
        line = error.object.count(b"\n", 0, error.start) + 1
        raise InputError([Problem(f"{path}:{line}", "not UTF-8 text; save the file as UTF-8")]) from None
    if "\0" in text:
        raise InputError([Problem(f"{path}:1", "not UTF-8 text; save the file as UTF-8")])
    return text


def read_lines(path: StrPath) -> Iterator[tuple[str, str]]:
    """Each line that is not blank, trimmed, after its place as `file:line`."""
    for number, line in enumerate(read_text(path).split("\n"), 1):
        if line := line.strip().strip("\ufeff\u200b\x1a").strip():
            yield f"{path}:{number}", line


def read_rows(path: StrPath, columns: Iterable[str], *, quoted: bool = True) -> Iterator[tuple[str, dict[str, str]]]:
    """The rows of a CSV or TSV file, each after its place. The header is the first line that names all `columns`."""
    text, wanted = read_text(path), set(columns)
    quoting = csv.QUOTE_MINIMAL if quoted else csv.QUOTE_NONE
    for delimiter in "\t,;|":
        reader = csv.reader(io.StringIO(text), delimiter=delimiter, quoting=quoting, skipinitialspace=True)  # type: ignore[arg-type]
        try:
            names = ([_column_name(cell) for cell in row] for row in reader)
            header = next((row for row in names if wanted <= set(row)), None)
        except csv.Error:
            continue
        if header is None:
            continue
        if repeated := [name for name in wanted if header.count(name) > 1]:
            raise SiannError(f"{path}:{reader.line_num}: two columns are named {repeated[0]}; keep one")
        try:
            for row in reader:
                cells = [cell.strip() for cell in row]
                if any(cells[len(header) :]):
                    raise SiannError(f"{path}:{reader.line_num}: too many cells; quote text that holds {delimiter!r}")
                if any(cells) and [_column_name(cell) for cell in cells] != header:
                    yield f"{path}:{reader.line_num}", dict(zip(header, cells + [""] * len(header), strict=False))
        except csv.Error as error:
            raise SiannError(f"{path}:{reader.line_num}: {error}; check the quotation marks") from None
        return
    raise NoHeaderError(f"{path}:1: no header; add a first line that names the columns {', '.join(sorted(wanted))}")


def _column_name(cell: str) -> str:
    return "_".join(unicodedata.normalize("NFKC", cell).lower().split())


@contextmanager
def replacing(path: StrPath) -> Iterator[Path]:
    """A scratch path that takes the place of `path` only if the block ends well."""
    target = Path(path)
    target.parent.mkdir(parents=True, exist_ok=True)
    scratch = target.with_name(f".{os.getpid()}.{target.name}")
    try:
        yield scratch
        scratch.replace(target)
    finally:
        scratch.unlink(missing_ok=True)


def write_text(path: StrPath, text: str) -> None:
    with replacing(path) as scratch:
        scratch.write_text(text, encoding="utf-8")


def write_lines(path: StrPath, lines: Iterable[object]) -> None:
    write_text(path, "".join(f"{line}\n" for line in lines))


def read_json(path: StrPath) -> Any:
    try:
        return json.loads(read_text(path))
    except json.JSONDecodeError as error:
        raise SiannError(f"{path}:{error.lineno}: damaged JSON ({error.msg}); restore or remake the file") from None


def write_json(path: StrPath, value: Any) -> None:
    write_text(path, json.dumps(value, ensure_ascii=False, default=lambda array: array.tolist()) + "\n")
