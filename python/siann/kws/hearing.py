"""All that the keyword engine knows of a stretch of audio. None of it depends on the keywords."""

from functools import cached_property

import numpy as np

from siann.acoustic.model import AcousticModel
from siann.acoustic.scorer import Scores
from siann.audio.pitch import PitchTrack, track_pitch
from siann.kws.states import PhoneStates

# So that no Kaldi is needed, the N-best list is the phone loop's best path at each of these penalties.
NBEST_PENALTIES = (1.0, 3.0, 6.0, 10.0)


class Hearing:
    """Each part is computed when first needed. A stored index assigns the parts instead."""

    def __init__(self, states: PhoneStates, model: AcousticModel, samples: np.ndarray) -> None:
        self._states, self._model, self._samples = states, model, samples

    @cached_property
    def scores(self) -> Scores:
        return self._model.hear(self._samples)

    @cached_property
    def deficits(self) -> np.ndarray:
        return self._states.deficits(self.scores.loglikes)

    @cached_property
    def prosody(self) -> np.ndarray | None:
        return self.scores.prosody

    @cached_property
    def track(self) -> PitchTrack:
        return track_pitch(self._samples)

    @cached_property
    def loop(self) -> np.ndarray:
        """Each frame's score on the best path through the free phone loop."""
        return self._states.decode(self.deficits)[0]

    @cached_property
    def nbest(self) -> list[np.ndarray]:
        """Hypotheses without pauses, the best first, as rows of phone, start and end."""
        decoded = (self._states.decode(self.deficits, penalty)[1] for penalty in NBEST_PENALTIES)
        return [phones[phones[:, 0] != self._states.pause] for phones in decoded]
