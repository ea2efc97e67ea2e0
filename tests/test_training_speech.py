"""What the network learns from: its targets, and the ways in which its speech is degraded."""

import numpy as np
import pytest
from helpers import say_english
from siann.audio import codecs
from siann.audio.distort import add_noise, band_limited
from siann.training.network.augment import lagging, stretches
from siann.training.network.edges import with_tight_edges
from siann.training.network.examples import CUT
from siann.training.network.registers import tone_registers


def test_quiet_frames_beside_a_pause_become_the_pauses():
    states = np.array([0] * 10 + [1, 1, 1, 2, 2, 3, 4, 5, 6, 7, 7, 8, 9, 9, 9] + [0] * 10)
    decibels = np.array([-50] * 12 + [-10] * 4 + [-50] * 3 + [-10] * 2 + [-50] * 14)
    tight = with_tight_edges(states, np.array([(10, 16), (16, 19), (19, 25)]), decibels, 0)
    assert tight.tolist() == [0] * 12 + [1, 1, 2, 3, 4, 5, 6, 7, 8, 9] + [0] * 13


@pytest.mark.parametrize("tempo", [0.5, 0.8, 1.1])
def test_haste_reaches_its_tempo_and_changes_a_held_vowel_most(tempo):
    burst, hiss, vowel = slice(0, 2), slice(2, 14), slice(14, 26)
    lengths = stretches(np.repeat([1, 2, 3], [2, 12, 12]), np.arange(26) >= 14, tempo)
    assert lengths.mean() == pytest.approx(tempo, abs=0.01)
    changes = [abs(np.log(lengths[part].mean())) for part in (burst, hiss, vowel)]
    assert changes == sorted(set(changes))


def test_pitch_approaches_its_target_and_waits_where_there_is_no_voice():
    voiced = np.array([0, 1, 0, 1, 1], bool)
    reached = lagging(np.array([30.0, 0, 30, 8, 8]), np.ones(5), voiced, 1 / np.log(2))
    assert reached == pytest.approx([0, 0, 0, 4, 6])


def test_a_register_does_not_depend_on_a_words_tones():
    random = np.random.default_rng(0)
    registers, tones = np.repeat(random.choice([3.0, 14.0], 200), 2), random.integers(3, size=400)
    pitches = registers + np.array([4, 0, -4])[tones]
    cuts = np.zeros(400, CUT)
    cuts["start"], cuts["end"], cuts["first"] = np.arange(400), np.arange(1, 401), np.arange(400) // 2 * 2
    cuts["median"] = np.repeat(pitches.reshape(-1, 2).mean(axis=1), 2)
    frames = np.rec.fromarrays([pitches, np.ones(400, bool), 1 << tones], names="semitones,voiced,classes")
    assert np.std(tone_registers(cuts, frames) - registers) < 0.05 and np.std(cuts["median"] - registers) > 2


@pytest.mark.parametrize(
    "codec", [codecs.mp3(16000), codecs.mp3(16000, 22050), codecs.aac(16000), codecs.opus(12000), codecs.MU_LAW]
)
def test_a_codec_changes_speech_and_leaves_it_in_place(codec):
    samples = say_english("the banana is in the garden")
    coded = codecs.transcode(samples, codec)
    errors = [np.mean((np.roll(coded, lag) - samples) ** 2) / np.mean(samples**2) for lag in (-8, 0, 8)]
    assert 1e-5 < errors[1] < min(0.4, errors[0], errors[2])


def test_real_noise_is_added_at_the_ratio_asked_for_even_if_it_is_mostly_silence():
    samples, bark = np.sin(np.arange(8000, dtype="f")), np.pad(np.sin(np.arange(800) / 3), 40000)
    for seed in range(9):
        noise = add_noise(samples, 10, np.random.default_rng(seed), [bark]) - samples
        assert samples.var() / noise.var() == pytest.approx(10, rel=1e-3)


def test_a_band_keeps_only_its_frequencies():
    low, kept, high = (np.sin(2 * np.pi * hz * np.arange(16000) / 16000) for hz in (100, 1000, 5000))
    np.testing.assert_allclose(band_limited(low + kept + high, 300, 3400)[999:-999], kept[999:-999], atol=0.01)
