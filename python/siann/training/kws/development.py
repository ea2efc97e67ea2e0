"""The transcribed speech that a keyword head is fitted on, as it is and in other voices."""

import itertools
from collections.abc import Callable, Sequence
from typing import TypeVar

import numpy as np

from siann.acoustic.align import Aligner
from siann.audio.source import SAMPLE_RATE, read_audio
from siann.kaldi.data import Utterance
from siann.kws.hearing import Hearing
from siann.kws.states import PhoneStates
from siann.parallel import parallel_map
from siann.text.keyword_lists.keywords import Keyword
from siann.training.kws.trials import truth_matrix
from siann.training.vary import seeded, vary

Result = TypeVar("Result")


class Development:
    def __init__(self, aligner: Aligner, utterances: Sequence[Utterance], jobs: int) -> None:
        self.aligner, self.language, self.utterances = aligner, aligner.language, utterances
        self.states, self._jobs = PhoneStates(aligner.model), jobs

    def truth(self, keywords: Sequence[Keyword], copies: int = 1) -> np.ndarray:
        return np.tile(truth_matrix(keywords, self.utterances, self.language), copies)

    def each(
        self, label: str, function: Callable[[Utterance, Hearing], Result], copies: int = 1
    ) -> tuple[list[Result], float]:
        """The function's result for each utterance, then for each in a new voice and room; and their hours."""

        def hear(item: tuple[int, Utterance]) -> tuple[Result, int]:
            copy, utterance = item
            samples = read_audio(utterance.source)
            samples = vary(samples, seeded(utterance.id, copy))[0] if copy else samples
            return function(utterance, Hearing(self.states, self.aligner.model, samples)), len(samples)

        results = list(parallel_map(hear, list(itertools.product(range(copies), self.utterances)), self._jobs, label))
        return [result for result, _ in results], sum(length for _, length in results) / SAMPLE_RATE / 3600


def joined(evidence: Sequence[np.ndarray]) -> tuple[np.ndarray, np.ndarray]:
    """All the utterances' candidates, and each one's utterance."""
    return np.concatenate(evidence), np.repeat(np.arange(len(evidence)), list(map(len, evidence)))
