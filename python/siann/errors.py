"""The package's one exception, and the record of an item that could not be used."""

from collections.abc import Iterable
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
