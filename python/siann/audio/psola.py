"""Changing pitch and timing separately, by pitch-synchronous overlap-add (Moulines and Charpentier, 1990)."""

import numpy as np

from siann.audio.source import SAMPLE_RATE
from siann.audio.windows import HOP
from siann.compiling import kernel

UNVOICED_PERIOD = 80
LONGEST_PERIOD = 320
_FADE = (0.5 + 0.5 * np.cos(np.linspace(0, np.pi, 1025))).astype(np.float32)


@kernel()
def find_pulses(samples: np.ndarray, hz: np.ndarray, voiced: np.ndarray) -> np.ndarray:
    """The waveform's peak in each period, and evenly spaced marks where it is unvoiced."""
    signed = samples if np.sum(samples**3) > 0 else -samples
    pulses = [0]
    while True:
        frame = pulses[-1] // HOP
        period = int(SAMPLE_RATE / hz[frame]) if voiced[frame] else UNVOICED_PERIOD
        slack = period // 5 if voiced[frame] else 0
        earliest = pulses[-1] + period - slack
        if earliest + 2 * slack >= len(samples):
            return np.array(pulses)
        pulses.append(earliest + int(np.argmax(signed[earliest : earliest + 2 * slack + 1])))


@kernel(fastmath=True)
def overlap_add(
    samples: np.ndarray, pulses: np.ndarray, sources: np.ndarray, ratios: np.ndarray, gains: np.ndarray
) -> np.ndarray:
    """Output frame t is the frame at `sources[t]`, its pitch times `ratios[t]` and its level times `gains[t]`."""
    output = np.zeros(len(sources) * HOP + 2 * LONGEST_PERIOD, np.float32)
    position, index = 0.0, 1
    while position < len(sources) * HOP:
        frame = int(position) // HOP
        wanted = (sources[frame] - frame) * HOP + position
        if abs(pulses[index] - wanted) > 4 * LONGEST_PERIOD:
            index = min(max(int(np.searchsorted(pulses, int(wanted))), 1), len(pulses) - 2)
        while index < len(pulses) - 2 and abs(pulses[index + 1] - wanted) < abs(pulses[index] - wanted):
            index += 1
        while index > 1 and abs(pulses[index - 1] - wanted) < abs(pulses[index] - wanted):
            index -= 1
        pulse, centre = pulses[index], int(position) + LONGEST_PERIOD
        before, after = min(pulse - pulses[index - 1], LONGEST_PERIOD), min(pulses[index + 1] - pulse, LONGEST_PERIOD)
        gain = np.float32(gains[frame] / np.sqrt(ratios[frame]))
        for side, width in ((-1, before), (1, after)):
            stride = np.float32(1024 / width)
            for i in range(side < 0, width):
                output[centre + side * i] += gain * _FADE[int(i * stride)] * samples[pulse + side * i]
        position += after / ratios[frame]
    return output[LONGEST_PERIOD:-LONGEST_PERIOD]
