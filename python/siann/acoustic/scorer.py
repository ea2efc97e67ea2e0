"""What alignment and search need of any kind of acoustic model."""

from collections.abc import Sequence
from typing import NamedTuple, Protocol, Self

import numpy as np


class Scores(NamedTuple):
    """A row for each 10 ms frame. `prosody` has the log posteriors of the model's prosody classes, if it has any."""

    loglikes: np.ndarray
    prosody: np.ndarray | None = None


class Scorer(Protocol):
    # Whether it does better when it is given all of a speaker's recordings at once.
    pools_speakers: bool = False

    def for_speaker(self, features: Sequence[np.ndarray]) -> Self:
        """The scorer for these recordings of one speaker."""
        return self

    def adapted(self, features: Sequence[np.ndarray], pdfs: Sequence[np.ndarray]) -> Self:
        """The scorer for a second pass, or itself if it has nothing to learn from the first."""
        return self

    def score(self, features: np.ndarray, needed: np.ndarray | None = None) -> Scores:
        """Every pdf's log-likelihood, up to a constant for each frame. Those not `needed` may be estimates."""
