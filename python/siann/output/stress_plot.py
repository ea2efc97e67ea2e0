"""A picture of one recording: waveform, pitch, volume, and each syllable with the expected and heard stress."""

from pathlib import Path

import numpy as np
from matplotlib.figure import Figure

from siann.audio.pitch import VOICED
from siann.audio.source import SAMPLE_RATE
from siann.errors import SiannError
from siann.files import replacing
from siann.stress.detector import StressResult

COLOURS = {"correct": "#1b7837", "unsure": "#b8860b", "wrong": "#c0392b"}
LONGEST_SECONDS = 60
WAVEFORM_STEP = 32


def plot_stress(result: StressResult, path: Path) -> None:
    spoken = {index: interval for index, word in enumerate(result.alignment) if (interval := word.interval)}
    start, end = max(0, spoken[min(spoken)].start - 0.2), spoken[max(spoken)].end + 0.2
    if end - start > LONGEST_SECONDS:
        raise SiannError(f"a plot holds at most {LONGEST_SECONDS} s; cut the recording with `segments`")
    figure = Figure(figsize=(max(8.0, 3 * (end - start)), 5), layout="constrained")
    wave, pitch, volume, text = axes = figure.subplots(4, sharex=True, height_ratios=[2, 3, 2, 2.6])
    track, steps = result.track, np.arange(0, len(result.samples), WAVEFORM_STEP)
    wave.fill_between(
        steps / SAMPLE_RATE,
        *(f.reduceat(result.samples, steps) for f in (np.minimum, np.maximum)),
        color="0.35",
        lw=0.3,
    )
    pitch.plot(track.time, track.hz, color="0.8", lw=1)
    pitch.plot(track.time, np.where(track.voicing > VOICED, track.hz, np.nan), color="#2166ac", lw=2)
    volume.plot(track.time, track.decibels.clip(-50), color="#762a83")
    for axis, label in zip(axes, ("waveform", "pitch (Hz)", "volume (dB)", ""), strict=True):
        axis.set_ylabel(label)
    wave.set_yticks([])
    text.set(xlim=(start, end), ylim=(0, 1), yticks=[0.88, 0.68], yticklabels=["expected", "heard"], xlabel="seconds")

    judged = {word.word_index: word for word in result.words}
    for index, (first, last, label) in spoken.items():
        aligned, word = result.alignment[index], judged.get(index)
        colour = COLOURS[word.verdict] if word else "0.4"
        text.text(
            (first + last) / 2,
            0.03,
            f"{label}\n{word.verdict if word else ''}",
            ha="center",
            va="bottom",
            color=colour,
            parse_math=False,
        )
        for axis in axes:
            axis.axvspan(first, last, fill=False, color="0.85", lw=0.8, zorder=0)
        for place, (left, right) in enumerate(word.syllable_times if word else (), 1):
            assert word
            middle = (left + right) / 2
            text.text(middle, 0.42, " ".join(aligned.pronunciation[place - 1].phones), ha="center", fontsize=7)
            text.plot(middle, 0.88, "o", color="0.2", ms=9 if place == word.expected else 3)
            text.plot(middle, 0.68, "o", color=colour, ms=9 if place == word.heard else 3)
            for axis in axes:
                axis.axvspan(left, right, color=colour, alpha=0.18 if place == word.heard else 0.04, lw=0)
    with replacing(path) as scratch:
        figure.savefig(scratch, dpi=110, format=path.suffix[1:].lower())
