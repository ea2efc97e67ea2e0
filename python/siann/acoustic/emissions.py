"""What each frame scores in a transcript's states: in a pdf, in an unknown word, and in a gap.

Every score is a deficit: how far it falls short of the frame's best pdf, on the scale of the transition weights.
"""

import numpy as np

from siann.model.scoring import Scoring

# Stand-ins for pdfs, which index the last columns: speech of any kind, speech or pause, a gap's first and last
# frame, and any pause.
ANY_SPEECH, FILLER, OPENING, CLOSING, PAUSE = range(-1, -6, -1)
STAND_INS = 5
# Costs count in frames of filler. People leave their text, and come back to it, at pauses.
EDGE_COST = 8.0
EDGE_FRAMES = 7
# An unknown word may hold the silence of a stop, but should not take a pause.
UNKNOWN_PAUSE_COST = 0.3
# No sound of speech lasts a second, so a state that fits for that long is fitting a noise.
STEADY_STEP, STEADY_STEPS, STEADY_COST = 20, 5, 0.5


class Emissions:
    def __init__(self, loglikes: np.ndarray, pause_pdfs: np.ndarray, scoring: Scoring) -> None:
        self._loglikes, self._scale, self._cost = loglikes, np.float32(scoring.scale), np.float32(scoring.filler_cost)
        self._best, self._pause_pdfs = loglikes.max(axis=1), pause_pdfs
        pause = (loglikes[:, pause_pdfs].max(axis=1) - self._best) * self._scale * scoring.pause_weight
        self._is_noise = self._steady_frames() & (pause < 0)
        pause[self._is_noise] = 0
        self.filler = np.maximum(pause, -self._cost)
        self.is_speech = pause < -self._cost / 2
        any_speech = np.minimum(self.filler, -UNKNOWN_PAUSE_COST * self._cost)
        edges = np.convolve(self.is_speech, np.full(EDGE_FRAMES, -EDGE_COST * self._cost / EDGE_FRAMES))
        closing, opening = edges[: len(pause)] + self.filler, edges[EDGE_FRAMES - 1 :] + self.filler
        self._stand_ins = np.column_stack([pause, closing, opening, self.filler, any_speech]).astype("f")

    def __len__(self) -> int:
        return len(self._best)

    def __call__(self, frames: slice) -> np.ndarray:
        """A column for each pdf, then the stand-ins."""
        scores = np.empty((len(self._best[frames]), self._loglikes.shape[1] + STAND_INS), np.float32)
        deficits = np.subtract(self._loglikes[frames], self._best[frames, None], out=scores[:, :-STAND_INS])
        deficits *= self._scale
        if len(noise := np.flatnonzero(self._is_noise[frames])):
            deficits[noise] = np.minimum(deficits[noise], -self._cost)
            deficits[noise[:, None], self._pause_pdfs] = 0
        scores[:, -STAND_INS:] = self._stand_ins[frames]
        return scores

    def _steady_frames(self) -> np.ndarray:
        is_steady, steps = np.zeros(len(self), bool), len(self) // STEADY_STEP
        if steps < STEADY_STEPS:
            return is_steady
        loglikes, best = (
            scores[: steps * STEADY_STEP].reshape(steps, STEADY_STEP, -1).mean(axis=1)
            for scores in (self._loglikes, self._best)
        )
        means = np.lib.stride_tricks.sliding_window_view(loglikes - best, STEADY_STEPS, axis=0).mean(axis=2)
        means[:, self._pause_pdfs] = -np.inf
        limit = -self._cost / self._scale
        for step in np.flatnonzero(means.max(axis=1) > STEADY_COST * limit).tolist():
            # A step more to either side takes in the noise's own edges.
            frames = slice(max(0, step - 1) * STEADY_STEP, (step + STEADY_STEPS + 1) * STEADY_STEP)
            is_steady[frames] |= self._loglikes[frames, means[step].argmax()] - self._best[frames] > limit
        return is_steady
