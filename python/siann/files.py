"""Reading users' text files, and writing results so that none is ever seen half written."""

import json
import os
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

from siann.errors import InputError, Problem, SiannError

StrPath = str | os.PathLike[str]
MAX_TEXT_BYTES = 1 << 30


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


def require_new_folder(path: Path) -> None:
    if path.exists() and (not path.is_dir() or any(path.iterdir())):
        raise SiannError(f"{path}: already holds files; name a new folder")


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


class Attachment:
    """A file that a model folder holds as it is, such as a network or a lexicon."""

    def __init__(self, name: str, content: bytes) -> None:
        self.name, self.content = name, content
