"""Moving the edges of speech to where its sound begins and ends. A GMM hears it coming, through its spliced frames."""

import numpy as np

MOST_FRAMES = 4
LEAST_PHONE_FRAMES = 3
PAUSE_FRAMES = 10
# A frame is still the pause's if it is less than this above it. The level's window reaches a frame to either side.
PAUSE_DECIBELS = 8.0


def with_tight_edges(states: np.ndarray, bounds: np.ndarray, decibels: np.ndarray, silence: int) -> np.ndarray:
    """Each frame's state, with the quiet frames of a phone beside a pause given to the pause.

    `bounds` has a row of the start and end of each phone. Its states are squeezed into the frames that it keeps.
    """
    tight, count = states.copy(), len(states)
    _delay_onsets(tight, bounds, decibels, silence)
    _delay_onsets(tight[::-1], count - bounds[:, ::-1], decibels[::-1], silence)
    return tight


def _delay_onsets(states: np.ndarray, bounds: np.ndarray, decibels: np.ndarray, silence: int) -> None:
    for start, end in bounds[bounds[:, 0] >= PAUSE_FRAMES].tolist():
        pause, spoken = slice(start - PAUSE_FRAMES, start), states[start:end][states[start:end] != silence]
        if (states[pause] != silence).any() or len(spoken) <= LEAST_PHONE_FRAMES:
            continue
        most = min(MOST_FRAMES, len(spoken) - LEAST_PHONE_FRAMES)
        is_quiet = decibels[start : start + most] < np.median(decibels[pause]) + PAUSE_DECIBELS
        quiet = int(np.append(is_quiet, False).argmin())
        states[start : start + len(spoken)] = [*[silence] * quiet, *_shortened(spoken.tolist(), quiet)]


def _shortened(states: list[int], frames: int) -> list[int]:
    """The longest state gives up each frame, so that none is lost."""
    for _ in range(frames):
        states.remove(max(reversed(states), key=states.count))
    return states
