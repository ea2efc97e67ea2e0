"""Other rooms, microphones and noises, drawn at random."""

from collections.abc import Sequence

import numpy as np

from siann.audio.source import SAMPLE_RATE

_KNOTS_HZ = np.array([0, 100, 250, 500, 1000, 1700, 2600, 4000, 6000, 8000])
TELEPHONE_HZ = (300, 3400)
_TELEPHONE = ([0, 150, 320, 3300, 4000, 8000], [0, 0.05, 1, 1, 0, 0])


def distort(samples: np.ndarray, random: np.random.Generator) -> np.ndarray:
    size = _fast_length(len(samples) + SAMPLE_RATE // 4)
    hz = np.fft.rfftfreq(size, 1 / SAMPLE_RATE)
    spectrum = np.fft.rfft(samples, size)
    if random.random() < 0.3:
        spectrum *= np.fft.rfft(_room_response(random), size)
    spectrum *= _random_colour(hz, random, spread_db=4, tilt_db=random.normal(0, 5))
    noise = _noise_spectrum(hz, random)
    snr = random.uniform(7, 30) if random.random() < 0.3 else random.uniform(30, 65)
    spectrum += noise * np.float32(np.linalg.norm(spectrum) / np.linalg.norm(noise) * 10 ** (-snr / 20))
    band = random.random()
    if band < 0.12:
        spectrum *= np.interp(hz, *_TELEPHONE).astype(np.float32)
    elif band < 0.25:
        spectrum[hz > random.uniform(3800, 7500)] = 0
    distorted = np.fft.irfft(spectrum, size)[: len(samples)]
    limit = np.abs(distorted).max() * (random.uniform(0.15, 0.6) if random.random() < 0.06 else 1) + 1e-20
    return np.clip(distorted / limit, -1, 1).astype(np.float32)


def add_noise(
    samples: np.ndarray, snr_db: float, random: np.random.Generator, recordings: Sequence[np.ndarray] = ()
) -> np.ndarray:
    """One of the `recordings`, or else pink noise, `snr_db` below the samples' mean power."""
    if recordings:
        noise = _excerpt(recordings[int(random.integers(len(recordings)))], len(samples), random)
    else:
        hz = np.fft.rfftfreq(_fast_length(len(samples)), 1 / SAMPLE_RATE)
        noise = np.fft.irfft(_white(len(hz), random) / np.sqrt(np.maximum(hz, 50)))[: len(samples)]
    return (samples + noise * (samples.std() / (noise.std() + 1e-20) * 10 ** (-snr_db / 20))).astype(np.float32)


def band_limited(samples: np.ndarray, low_hz: float, high_hz: float) -> np.ndarray:
    size = _fast_length(len(samples) + SAMPLE_RATE // 10)
    spectrum = np.fft.rfft(samples, size) * _band(np.fft.rfftfreq(size, 1 / SAMPLE_RATE), low_hz, high_hz)
    return np.fft.irfft(spectrum, size)[: len(samples)].astype(np.float32)


def _band(hz: np.ndarray, low_hz: float, high_hz: float, slope_hz: float = 150) -> np.ndarray:
    """A filter's gains. They fall to nothing over `slope_hz` outside the band."""
    return np.interp(hz, [low_hz - slope_hz, low_hz, high_hz, high_hz + slope_hz], [0, 1, 1, 0]).astype(np.float32)


def _excerpt(recording: np.ndarray, length: int, random: np.random.Generator) -> np.ndarray:
    """It goes round the recording's end, and holds some of its sound even if most of it is silence."""
    loud = np.flatnonzero(np.abs(recording[::16]) >= 0.1 * np.abs(recording[::16]).max()) * 16
    return recording.take(np.arange(length) + (random.choice(loud) - random.integers(length)), mode="wrap")


def _fast_length(least: int) -> int:
    return min(factor << max(1, (least // factor).bit_length()) for factor in (4, 5, 6))


def _white(count: int, random: np.random.Generator) -> np.ndarray:
    return (random.random(2 * count, np.float32) - np.float32(0.5)).view(np.complex64)


def _random_colour(hz: np.ndarray, random: np.random.Generator, *, spread_db: float, tilt_db: float) -> np.ndarray:
    decibels = random.normal(0, spread_db, len(_KNOTS_HZ)) + np.linspace(-tilt_db, tilt_db, len(_KNOTS_HZ))
    return np.interp(hz, _KNOTS_HZ, 10 ** (decibels / 20)).astype(np.float32)


def _noise_spectrum(hz: np.ndarray, random: np.random.Generator) -> np.ndarray:
    return _white(len(hz), random) * _random_colour(hz, random, spread_db=5, tilt_db=random.uniform(-20, 2))


def _room_response(random: np.random.Generator) -> np.ndarray:
    """The direct sound, and a tail of noise that decays by 60 dB over the reverberation time."""
    time = np.arange(SAMPLE_RATE // 4) / SAMPLE_RATE
    tail = random.standard_normal(len(time)) * 10 ** (-3 * time / random.uniform(0.1, 0.6)) * (time > 0.003)
    tail *= 10 ** (-random.uniform(0, 15) / 20) / np.linalg.norm(tail)
    tail[0] = 1
    return tail.astype(np.float32)
