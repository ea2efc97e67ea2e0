import numpy as np
import pytest
import siann
from helpers import voiced
from siann.audio.pitch import COST_PER_OCTAVE, LAGS, SMOOTHNESS, _best_path
from siann.audio.psola import find_pulses
from siann.training.network.augment import Plan, resynthesise


@pytest.mark.parametrize("hz", [62, 85, 110, 147, 220, 311, 440, 587])
@pytest.mark.parametrize("wave", [voiced, lambda hz: np.sin(2 * np.pi * np.cumsum(hz) / 16000)])
def test_steady_tones(hz, wave):
    np.testing.assert_allclose(siann.pitch(wave(np.full(8000, hz))).hz[4:-4], hz, rtol=0.01)


@pytest.mark.parametrize(("start", "end"), [(90, 180), (450, 220)])
def test_glides_are_timed_at_frame_centres(start, end):
    track = siann.pitch(voiced(np.geomspace(start, end, 44100), 44100), sample_rate=44100)
    np.testing.assert_allclose(track.hz[4:-4], start * (end / start) ** track.time[4:-4], rtol=0.01)


def test_the_contour_stays_level_through_noise_at_word_edges():
    random = np.random.default_rng(0)
    hiss, silence = random.normal(0, 0.05, 3200), random.normal(0, 1e-4, 3200)
    track = siann.pitch(np.concatenate([silence, hiss, voiced(np.full(4800, 130)), hiss, silence]))
    np.testing.assert_allclose(track.hz, 130, rtol=0.1)


def test_volume_is_the_sum_of_absolute_samples():
    np.testing.assert_allclose(siann.pitch(np.resize([0.5, -0.5], 1600)).volume[1:-1], 480 * 0.5)


def test_long_audio_has_no_seams():
    track = siann.pitch(voiced(150 + 30 * np.sin(np.arange(70 * 16000) / 16000)))
    np.testing.assert_allclose(track.hz[4:-4], 150 + 30 * np.sin(track.time[4:-4]), rtol=0.01)


@pytest.mark.parametrize("seed", range(10))
def test_the_path_is_the_cheapest_of_all(seed):
    random, octaves = np.random.default_rng(seed), np.log2(LAGS / LAGS[0])
    amdf, weights = 9 * random.random((3, len(LAGS)), np.float32), random.random(3, np.float32)
    a, b, c = weights[:, None] * (amdf + COST_PER_OCTAVE * octaves)
    moves = SMOOTHNESS * (12 * (octaves[:, None] - octaves)) ** 2
    every = a[:, None, None] + moves[:, :, None] + b[:, None] + moves + c
    assert every[tuple(_best_path(amdf, weights))] == pytest.approx(every.min(), abs=1e-5)


def test_resynthesis_changes_pitch_and_length_as_planned():
    samples, always = voiced(np.full(16000, 220)), np.ones(100, bool)
    plan = Plan(np.arange(100), np.full(100, 1.5), np.full(100, -7.0), np.zeros(100), np.zeros(100))
    changed, rows = resynthesise(samples, find_pulses(samples, np.full(100, 220.0), always), always, plan, 0.85)
    assert len(changed) / 160 == len(rows) == pytest.approx(150, abs=2)
    assert np.median(siann.pitch(changed).hz) == pytest.approx(220 * 2 ** (-7 / 12), rel=0.02)


@pytest.mark.parametrize(
    "samples", [np.zeros(16000), np.full(16000, 0.1), np.random.default_rng(0).normal(0, 1e-4, 160000)]
)
def test_silence_has_no_pitch(samples):
    track = siann.pitch(samples)
    assert not track.hz.any() and track.voicing.max() < 0.1


def test_the_contour_holds_through_a_long_silence():
    hiss = np.random.default_rng(0).normal(0, 1e-4, 70 * 16000)
    np.testing.assert_allclose(siann.pitch(np.concatenate([voiced(np.full(8000, 130)), hiss])).hz, 130, rtol=0.1)


def test_a_rumble_is_no_voice():
    track = siann.pitch(np.cumsum(np.random.default_rng(0).normal(size=48000)) / 1000)
    assert np.mean(track.voicing > 0.1) < 0.05 and np.mean(track.hz > 600) < 0.05
