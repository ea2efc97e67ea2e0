"""Other rooms, microphones and noises, drawn at random."""

from collections.abc import Sequence

import numpy as np

from siann.audio import codecs
from siann.audio.source import SAMPLE_RATE

_KNOTS_HZ = np.array([0, 100, 250, 500, 1000, 1700, 2600, 4000, 6000, 8000])
TELEPHONE_HZ = (300, 3400)
# What phones, browsers and archives store speech in, at their meaner settings.
_CODECS = (
    *(codecs.mp3(bits) for bits in (16000, 16000, 24000, 32000)),
    *(codecs.mp3(8000, 8000), codecs.mp3(16000, 11025), codecs.mp3(16000, 22050)),
    *(codecs.aac(16000), codecs.opus(8000), codecs.opus(12000)),
)


def distort(samples: np.ndarray, random: np.random.Generator, noises: Sequence[np.ndarray] = ()) -> np.ndarray:
    """`noises` are recordings, to be heard in the background."""
    if noises and random.random() < 0.25:
        samples = add_noise(samples, random.uniform(3, 25), random, noises)
    size = _fast_length(len(samples) + SAMPLE_RATE // 4)
    hz = np.fft.rfftfreq(size, 1 / SAMPLE_RATE)
    spectrum = np.fft.rfft(samples, size)
    if random.random() < 0.3:
        spectrum *= np.fft.rfft(_room_response(random), size)
    spectrum *= _random_colour(hz, random, spread_db=4, tilt_db=random.normal(0, 5))
    noise = _noise_spectrum(hz, random)
    snr = random.uniform(7, 30) if random.random() < 0.2 else random.uniform(30, 65)
    spectrum += noise * np.float32(np.linalg.norm(spectrum) / np.linalg.norm(noise) * 10 ** (-snr / 20))
    is_telephone = random.random() < 0.12
    if is_telephone:
        spectrum *= _band(hz, random.uniform(150, 350), random.uniform(3200, 3800), random.uniform(80, 300))
    elif random.random() < 0.2:
        spectrum *= _band(hz, 0, random.uniform(3300, 7500), random.uniform(50, 800))
    distorted = np.fft.irfft(spectrum, size)[: len(samples)]
    limit = np.abs(distorted).max() * (random.uniform(0.15, 0.6) if random.random() < 0.06 else 1) + 1e-20
    distorted = np.clip(distorted / limit, -1, 1).astype(np.float32)
    if random.random() < (0.5 if is_telephone else 0.18):
        return codecs.transcode(distorted, codecs.MU_LAW if is_telephone else _CODECS[random.integers(len(_CODECS))])
    return distorted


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
    places = random.integers(len(recording), size=1000)
    loud = places[np.abs(recording[places]) >= 0.1 * np.abs(recording[places]).max()]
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
