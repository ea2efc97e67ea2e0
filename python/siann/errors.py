"""The package's one exception, and the record of an item that could not be used."""

import sys
from collections.abc import Iterable, Sequence
from typing import NamedTuple


class SiannError(Exception):
    """Something that the user can mend. The message says what and how."""


class Problem(NamedTuple):
    where: str
    reason: str

    def __str__(self) -> str:
        return f"{self.where}: {self.reason}"


class InputError(SiannError):
    """Every problem of one input, so that all can be mended at once."""

    def __init__(self, problems: Iterable[Problem]) -> None:
        self.problems = list(problems)
        super().__init__(self.problems)

    def __str__(self) -> str:
        return "\n".join(map(str, self.problems))


def raise_problems(problems: list[Problem]) -> None:
    if problems:
        raise InputError(problems)


def note(where: object, remark: str) -> None:
    """Names a part of the input that is passed over, where that is no fault."""
    print(f"{where}: {remark}", file=sys.stderr)


def some_of(names: Sequence[str], shown: int = 5) -> str:
    return ", ".join(names[:shown]) + f" and {len(names) - shown} more" * (len(names) > shown)
