"""The kinds of argument that several commands take."""

from enum import Enum
from typing import Annotated, Literal

import typer

Jobs = Annotated[int, typer.Option("--nj", min=1)]
Prosody = Literal["stress", "tone"]


class Switch(Enum):
    """Kaldi's spelling of a boolean option."""

    true = "true"
    false = "false"

    def __bool__(self) -> bool:
        return self is Switch.true
