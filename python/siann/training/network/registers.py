"""Each utterance's register: the pitch about which its speaker's tones lie."""

import numpy as np

ROUNDS = 20
# Further than this from the utterance's median, the tracker has likely missed the octave.
MOST_SEMITONES = 9


def tone_registers(cuts: np.ndarray, frames: np.ndarray) -> np.ndarray:
    """In semitones, for each cut. A short word's median pitch will not do, as it is high if its tones are.

    A syllable's pitch is taken for its utterance's register plus its tone's height, and both are fitted in turn.
    """
    pitches, tones = np.empty(len(cuts)), np.empty(len(cuts), np.int64)
    for place, (start, end, median) in enumerate(cuts[["start", "end", "median"]].tolist()):
        syllable = frames[start:end]
        heard = syllable["semitones"][syllable["voiced"] & (syllable["classes"] > 0)].tolist()
        heard = [pitch for pitch in heard if abs(pitch - median) < MOST_SEMITONES] or [median]
        pitches[place], tones[place] = sum(heard) / len(heard), syllable["classes"][-1]
    utterances = np.unique(cuts["first"], return_inverse=True)[1]
    # The voice falls at the end, whatever the tone.
    kinds = np.unique(2 * tones + (np.diff(utterances, append=-1) != 0), return_inverse=True)[1]
    heights = np.zeros(len(cuts))
    for _ in range(ROUNDS):
        registers = _means(pitches - heights, utterances)
        heights = _means(pitches - registers, kinds)
    return registers


def _means(values: np.ndarray, groups: np.ndarray) -> np.ndarray:
    """Each value's group's."""
    return (np.bincount(groups, values) / np.bincount(groups))[groups]
