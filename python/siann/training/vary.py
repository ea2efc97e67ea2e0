"""One whole recording in another voice and room, for fitting and calibrating what must hold on new voices."""

import zlib
from collections.abc import Sequence

import numpy as np

from siann.acoustic.aligned import AlignedWord
from siann.audio.distort import distort
from siann.audio.pitch import VOICED, track_pitch
from siann.audio.psola import find_pulses
from siann.text.inventory import PROMOTED, STRESSED, UNSTRESSED
from siann.training.network.augment import Plan, move_stress, random_voice, resynthesise

TEMPOS = (0.6, 1.1)


def seeded(key: str, copy: int) -> np.random.Generator:
    """The same draws for an utterance however the work is divided."""
    return np.random.default_rng([zlib.crc32(key.encode()), copy])


def vary(samples: np.ndarray, random: np.random.Generator) -> tuple[np.ndarray, np.ndarray]:
    """The new samples, and the old frame that each new frame came from."""
    track = track_pitch(samples)
    voiced, count = track.voicing > VOICED, len(track.hz)
    old_median = float(np.median(track.semitones[voiced])) if voiced.any() else 0.0
    median, formant_ratio = random_voice(old_median, random)
    semitones = median - old_median + (track.semitones - old_median).clip(-9, 9) * random.uniform(-0.4, 0.2)
    plan = Plan(np.arange(count), np.full(count, random.uniform(*TEMPOS)), semitones, np.zeros(count), np.zeros(count))
    varied, frames = resynthesise(samples, find_pulses(samples, track.hz, voiced), voiced, plan, formant_ratio)
    return distort(varied, random), frames


def with_stress_moved(
    samples: np.ndarray, words: Sequence[AlignedWord], places: Sequence[int | None], random: np.random.Generator
) -> tuple[np.ndarray, list[int | None]]:
    """Moves the prominence in each word whose stress is known. Returns the samples and the new stressed syllables."""
    track = track_pitch(samples)
    voiced, count = track.voicing > VOICED, len(track.hz)
    plan = Plan(np.arange(count), np.ones(count), np.zeros(count), np.zeros(count), np.zeros(count, np.uint8))
    frames = np.rec.fromarrays([track.semitones, track.decibels], names="semitones,decibels")  # type: ignore[call-overload]
    moved: list[int | None] = []
    for word, stressed in zip(words, places, strict=True):
        if not word.bounds:
            moved.append(None)
            continue
        syllables = word.syllables if stressed is not None else []
        for place, syllable in enumerate(syllables):
            plan.classes[syllable.nucleus : syllable.nucleus_end - 1] = 1 << (
                STRESSED if place == stressed else UNSTRESSED
            )
        move_stress(plan, frames, slice(word.bounds[0], word.bounds[-1]), random)
        moved.append(next((i for i, s in enumerate(syllables) if plan.classes[s.nucleus] == 1 << PROMOTED), None))
    return resynthesise(samples, find_pulses(samples, track.hz, voiced), voiced, plan, 1.0)[0], moved
