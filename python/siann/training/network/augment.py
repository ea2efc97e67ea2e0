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
from siann.compiling import kernel
from siann.text.inventory import DEMOTED, PROMOTED, UNSTRESSED
from siann.training.network.examples import FRONT_END, Examples
from siann.training.network.registers import tone_registers

CLIP_FRAMES = 300
# Median pitch in semitones above 100 Hz, from a deep man's voice to a child's.
VOICES = (-3.0, 19.0)
FRAMES_PER_PHONE = (6.0, 14.0)
LEAST_STRETCH, MOST_STRETCH = 0.25, 1.15
# Haste shortens a voiceless sound this much as far as a voiced one, on a log scale.
VOICELESS_ELASTICITY = 0.5
# The pitch needs this many frames to get most of the way to its next target.
PITCH_LAGS = (0.5, 5.0)
# As shares of the examples' range, by whether they have tones. Those are far wider in a word said alone.
PITCH_RANGES = {False: (0.6, 1.2), True: (0.35, 1.15)}
# At most, pitch drifts down by so many semitones through a clip.
DECLINATION = 3.0
# Voices whose registers lie within so many semitones count as one kind.
REGISTER_SEMITONES = 4
MOVED_STRESS_SHARE = 0.25


class Splicing(NamedTuple):
    """The chances that a piece grows no further to one side, and that a pause beside it is kept.

    `ending` is how often an utterance's last cut is used, against the others. Running speech has few drawn-out endings.
    `natural` is the share of clips that keep their voice and tempo.
    """

    stop: float
    pause: float
    ending: float = 1.0
    natural: float = 0.0


# Speech with tones is cut between syllables, and other speech between words.
SPLICING = {"tone": Splicing(0.45, 0.45, 0.5), "stress": Splicing(0.2, 0.9, natural=0.5), "none": Splicing(0.3, 0.9)}


class Delivery(NamedTuple):
    """What a clip's pieces share. Without `frames_per_phone`, each keeps its tempo."""

    median: float
    pitch_range: float
    frames_per_phone: float | None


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
        self._has_tones = examples.info.prosody == "tone"
        self._registers = tone_registers(cuts, examples.frames) if self._has_tones else cuts["median"]
        # Rare syllables and words come up more often than in the corpus, since any keyword may be asked for.
        weights = np.bincount(cuts["kind"])[cuts["kind"]] ** -0.5
        # A speaker who read for hours must not drown out a hundred who read for a minute.
        weights *= np.bincount(cuts["speaker"], weights)[cuts["speaker"]] ** -0.4
        # Nor may many women drown out a few men, in a corpus that does not name its speakers.
        voices = np.unique(self._registers // REGISTER_SEMITONES, return_inverse=True)[1]
        weights *= np.bincount(voices, weights)[voices] ** -0.35
        self._splicing, self._is_ending = SPLICING[examples.info.prosody], np.diff(cuts["first"], append=-1) != 0
        weights[self._is_ending] *= self._splicing.ending
        self._cumulative = np.cumsum(weights / weights.sum())

    def clip(self, random: np.random.Generator) -> Clip:
        examples = self._examples
        seeds = np.minimum(np.searchsorted(self._cumulative, random.random(40)), len(self._cumulative) - 1)
        old_median = float(self._registers[seeds[0]])
        median, formant_ratio = random_voice(old_median, random)
        frames_per_phone = random.uniform(*FRAMES_PER_PHONE) if random.random() < 0.75 else None
        if random.random() < self._splicing.natural:
            median, formant_ratio, frames_per_phone = old_median, random.lognormal(0, 0.04), None
        delivery = Delivery(median, random.uniform(*PITCH_RANGES[self._has_tones]), frames_per_phone)
        pieces: list[Plan] = []
        for seed in seeds:
            if abs(self._registers[seed] - old_median) < 5 and sum(p.stretch.sum() for p in pieces) < CLIP_FRAMES:
                pieces.append(self._piece(int(seed), delivery, random))
        plan = Plan(*map(np.concatenate, zip(*pieces, strict=True)))
        frames = examples.frames[plan.frames]
        if frames_per_phone and self._has_tones:
            plan.semitones[:] += random.uniform(0, DECLINATION) * np.linspace(0.5, -0.5, len(frames))
            pitch = frames["semitones"] + plan.semitones
            plan.semitones[:] += lagging(pitch, plan.stretch, frames["voiced"], random.uniform(*PITCH_LAGS)) - pitch
        samples, rows = resynthesise(examples.audio, examples.pulses, frames["voiced"], plan, formant_ratio)
        # Recordings often begin or end with a long or a perfectly silent pause.
        pauses = random.integers(80, size=2) * (random.random(2) < 0.2)
        samples = distort(np.pad(samples, pauses * HOP), random, self._noises)
        states = np.pad(frames["state"][rows], pauses, constant_values=examples.info.silence)
        return Clip(_masked(log_mel(samples, FRONT_END), random), states, np.pad(plan.classes[rows], pauses))

    def _piece(self, seed: int, delivery: Delivery, random: np.random.Generator) -> Plan:
        """A run of cuts around `seed`, from one utterance."""
        cuts, splicing = self._examples.cuts, self._splicing
        median, pitch_range, frames_per_phone = delivery
        before, after = random.geometric(splicing.stop, 2) - 1
        nearby = cuts[max(0, seed - before) : seed + after + 1]
        run, cut = nearby[nearby["first"] == cuts[seed]["first"]], cuts[seed]
        if run[-1] != cut and self._is_ending[seed : seed + after + 1].any() and random.random() > splicing.ending:
            run = run[:-1]
        start, end = run["start"][0], run["end"][-1]
        state = self._examples.frames["state"]
        # The pause on either side, if there is one, is kept in part or not at all.
        if (state[cut["first"] : start] == self._examples.info.silence).all() and random.random() < splicing.pause:
            start = random.integers(cut["first"], start + 1)
        if (state[end : cut["last"]] == self._examples.info.silence).all() and random.random() < splicing.pause:
            end = random.integers(end, cut["last"] + 1)
        frames = self._examples.frames[start:end]

        old_rate = (run["end"] - run["start"]).sum() / run["phones"].sum()
        tempo = min(frames_per_phone / old_rate, MOST_STRETCH) if frames_per_phone else 1.0
        is_pause = frames["state"] == self._examples.info.silence
        stretch = np.full(len(frames), 0.7 * max(tempo, 0.45))
        stretch[~is_pause] = stretches(frames["state"][~is_pause], frames["voiced"][~is_pause], tempo)
        stretch *= np.exp(_wander(len(frames), 12, random) * 0.15)
        contour = frames["semitones"].astype(float) - self._registers[seed]
        semitones = (
            median
            - self._registers[seed]
            + contour.clip(-9, 9) * (pitch_range * random.uniform(0.85, 1.15) - 1)
            + _wander(len(frames), 60, random) * 0.7
        )
        plan = Plan(
            np.arange(start, end), stretch, semitones, _wander(len(frames), 20, random) * 1.5, frames["classes"].copy()
        )
        for word in run if self._examples.info.prosody == "stress" else ():
            if random.random() < MOVED_STRESS_SHARE:
                move_stress(plan, frames, slice(word["start"] - start, word["end"] - start), random)
        return plan


def stretches(states: np.ndarray, voiced: np.ndarray, tempo: float) -> np.ndarray:
    """Each frame's new length, `tempo` on average. Haste shortens held sounds, and spares bursts and transitions."""
    runs = np.cumsum(np.diff(states, prepend=states[:1]) != 0)
    elasticity = np.log1p(np.bincount(runs)[runs] / 3) * np.where(voiced, 1, VOICELESS_ELASTICITY)
    hastes = np.linspace(2, -1, 16)
    haste = np.interp(tempo, np.exp(-np.outer(hastes, elasticity)).mean(axis=1), hastes)
    return np.maximum(np.exp(-haste * elasticity), LEAST_STRETCH)


@kernel()
def lagging(pitch: np.ndarray, lengths: np.ndarray, voiced: np.ndarray, lag: float) -> np.ndarray:
    """As the larynx follows `pitch`: each tone starts from where the last one ended (Xu and Wang, 2001)."""
    reached, level = np.empty(len(pitch)), pitch[np.argmax(voiced)]
    for t in range(len(pitch)):
        if voiced[t]:
            level += (pitch[t] - level) * (1 - np.exp(-lengths[t] / lag))
        reached[t] = level
    return reached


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
