"""Endless new speech from the examples: pieces joined into phrases, in other voices, speeds and rooms."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
import soxr

from siann.acoustic.spectra import log_mel
from siann.audio.distort import distort
from siann.audio.psola import overlap_add
from siann.audio.source import SAMPLE_RATE
from siann.audio.windows import HOP
from siann.text.inventory import DEMOTED, PROMOTED, UNSTRESSED
from siann.training.network.examples import FRONT_END, Examples

CLIP_FRAMES = 300
# Median pitch in semitones above 100 Hz, from a deep man's voice to a child's.
VOICES = (-3.0, 19.0)
FRAMES_PER_PHONE = (6.0, 14.0)
MOVED_STRESS_SHARE = 0.25


class Splicing(NamedTuple):
    """The chances that a piece grows no further to one side, and that a pause beside it is kept."""

    stop: float
    pause: float


# Speech with tones is cut between syllables, and other speech between words.
SPLICING = {"tone": Splicing(0.45, 0.45), "stress": Splicing(0.3, 0.9), "none": Splicing(0.3, 0.9)}


class Plan(NamedTuple):
    """For each frame of the examples that is used: how many frames it becomes, and how it changes."""

    frames: np.ndarray
    stretch: np.ndarray
    semitones: np.ndarray
    decibels: np.ndarray
    classes: np.ndarray


class Clip(NamedTuple):
    features: np.ndarray
    states: np.ndarray
    classes: np.ndarray


def random_voice(old_median: float, random: np.random.Generator) -> tuple[float, float]:
    """A new median pitch, and the ratio of formants that goes with it."""
    median = old_median + random.normal(0, 1) if random.random() < 0.35 else random.uniform(*VOICES)
    return median, float(np.clip(2 ** (0.22 * (median - old_median) / 12) * random.lognormal(0, 0.05), 0.76, 1.22))


def resynthesise(
    samples: np.ndarray, pulses: np.ndarray, voiced: np.ndarray, plan: Plan, formant_ratio: float
) -> tuple[np.ndarray, np.ndarray]:
    """The new samples, and for each of their frames the row of `plan` that it came from."""
    ends = np.cumsum(plan.stretch)

    def rows(scale: float) -> tuple[np.ndarray, np.ndarray]:
        centres = (np.arange(int(ends[-1] * scale)) + 0.5) / scale
        row = np.searchsorted(ends, centres)
        return row, 0.5 - (ends[row] - centres) / plan.stretch[row]

    # Resampling moves the formants, and with them pitch and tempo, which the overlap-add allows for.
    row, offset = rows(formant_ratio)
    ratios = np.where(voiced[row], np.clip(2 ** (plan.semitones[row] / 12) / formant_ratio, 0.42, 2.2), 1)
    shifted = overlap_add(samples, pulses, plan.frames[row] + offset, ratios, 10 ** (plan.decibels[row] / 20))
    moved = soxr.resample(shifted, round(SAMPLE_RATE * formant_ratio, -1), SAMPLE_RATE, "MQ")
    row = rows(1)[0][: len(moved) // HOP]
    return moved[: len(row) * HOP], row


class ClipMaker:
    def __init__(self, examples: Examples, noises: Sequence[np.ndarray] = ()) -> None:
        self._examples, self._noises, cuts = examples, noises, examples.cuts
        # Rare syllables and words come up more often than in the corpus, since any keyword may be asked for.
        weights = np.bincount(cuts["kind"])[cuts["kind"]] ** -0.5
        # A speaker who read for hours must not drown out a hundred who read for a minute.
        weights *= np.bincount(cuts["speaker"], weights)[cuts["speaker"]] ** -0.4
        self._cumulative = np.cumsum(weights / weights.sum())

    def clip(self, random: np.random.Generator) -> Clip:
        examples = self._examples
        seeds = np.minimum(np.searchsorted(self._cumulative, random.random(40)), len(self._cumulative) - 1)
        old_median = float(examples.cuts[seeds[0]]["median"])
        median, formant_ratio = random_voice(old_median, random)
        frames_per_phone = random.uniform(*FRAMES_PER_PHONE) if random.random() < 0.75 else None
        pieces: list[Plan] = []
        for seed in seeds:
            if (
                abs(examples.cuts[seed]["median"] - old_median) < 5
                and sum(p.stretch.sum() for p in pieces) < CLIP_FRAMES
            ):
                pieces.append(self._piece(int(seed), median, frames_per_phone, random))
        plan = Plan(*map(np.concatenate, zip(*pieces, strict=True)))
        frames = examples.frames[plan.frames]
        samples, rows = resynthesise(examples.audio, examples.pulses, frames["voiced"], plan, formant_ratio)
        # Recordings often begin or end with a long or a perfectly silent pause.
        pauses = random.integers(80, size=2) * (random.random(2) < 0.2)
        samples = distort(np.pad(samples, pauses * HOP), random, self._noises)
        states = np.pad(frames["state"][rows], pauses, constant_values=examples.info.silence)
        return Clip(_masked(log_mel(samples, FRONT_END), random), states, np.pad(plan.classes[rows], pauses))

    def _piece(self, seed: int, median: float, frames_per_phone: float | None, random: np.random.Generator) -> Plan:
        """A run of cuts around `seed`, from one utterance."""
        cuts, splicing = self._examples.cuts, SPLICING[self._examples.info.prosody]
        before, after = random.geometric(splicing.stop, 2) - 1
        nearby = cuts[max(0, seed - before) : seed + after + 1]
        run, cut = nearby[nearby["first"] == cuts[seed]["first"]], cuts[seed]
        start, end = run["start"][0], run["end"][-1]
        state = self._examples.frames["state"]
        # The pause on either side, if there is one, is kept in part or not at all.
        if (state[cut["first"] : start] == self._examples.info.silence).all() and random.random() < splicing.pause:
            start = random.integers(cut["first"], start + 1)
        if (state[end : cut["last"]] == self._examples.info.silence).all() and random.random() < splicing.pause:
            end = random.integers(end, cut["last"] + 1)
        frames = self._examples.frames[start:end]

        old_rate = (run["end"] - run["start"]).sum() / run["phones"].sum()
        tempo = np.clip(frames_per_phone / old_rate, 0.45, 1.15) if frames_per_phone else 1.0
        stretch = tempo * np.exp(_wander(len(frames), 12, random) * 0.15)
        stretch[frames["state"] == self._examples.info.silence] *= 0.7
        contour = frames["semitones"].astype(float) - cut["median"]
        semitones = (
            median
            - cut["median"]
            + contour.clip(-9, 9) * random.uniform(-0.4, 0.2)
            + _wander(len(frames), 60, random) * 0.6
        )
        plan = Plan(
            np.arange(start, end), stretch, semitones, _wander(len(frames), 20, random) * 1.5, frames["classes"].copy()
        )
        for word in run if self._examples.info.prosody == "stress" else ():
            if random.random() < MOVED_STRESS_SHARE:
                move_stress(plan, frames, slice(word["start"] - start, word["end"] - start), random)
        return plan


def _wander(count: int, spacing: int, random: np.random.Generator) -> np.ndarray:
    knots = random.standard_normal(count // spacing + 2)
    return np.interp(np.arange(count) / spacing, np.arange(len(knots)), knots)


def move_stress(plan: Plan, frames: np.ndarray, word: slice, random: np.random.Generator) -> None:
    """Makes another vowel of the word longer, louder and higher than the stressed one."""
    edges = word.start + np.flatnonzero(np.diff(plan.classes[word] > 0, prepend=False, append=False))
    vowels = [slice(start, end) for start, end in edges.reshape(-1, 2)]
    others = [vowel for vowel in vowels if plan.classes[vowel.start] == 1 << UNSTRESSED]
    if not others or len(others) == len(vowels):
        return
    old = next(vowel for vowel in vowels if vowel not in others)
    new = others[random.integers(len(others))]
    ratio = np.clip((old.stop - old.start + 1) / (new.stop - new.start + 1) * random.uniform(1, 1.6), 1.2, 4) ** 0.5
    plan.stretch[new] *= ratio
    plan.stretch[old] /= ratio
    sign = np.zeros(len(frames))
    sign[new], sign[old] = 0.5, -0.5
    held = np.flatnonzero(plan.classes[word]) + word.start
    ramp = np.interp(np.arange(len(frames)), [held[0] - 8, *held, held[-1] + 8], [0, *sign[held], 0])
    for name, lead, limit in (("semitones", random.uniform(0, 5), 9), ("decibels", random.uniform(1, 7), 16)):
        gap = float(frames[name][old].mean(dtype=float) - frames[name][new].mean(dtype=float))
        getattr(plan, name)[:] += ramp * np.clip(gap + lead, 0, limit)
    plan.classes[new], plan.classes[old] = 1 << PROMOTED, 1 << DEMOTED


def _masked(features: np.ndarray, random: np.random.Generator) -> np.ndarray:
    """Hides a few bands and moments (Park and others, 2019), so that the network relies on none."""
    if random.random() < 0.5:
        band = random.integers(features.shape[1] - 9)
        hidden = features[:, band : band + random.integers(1, 9)]
        hidden[:] = hidden.mean()
        for frame in random.integers(len(features), size=2):
            features[frame : frame + random.integers(5)] = 0
    return features
