"""Speech as it is after a lossy codec, with its samples in their old places."""

from typing import Literal, NamedTuple, cast

import av
import numpy as np
import soxr

from siann.audio.source import SAMPLE_RATE

# No encoder here delays its input by more samples than this.
LONGEST_DELAY = 2400


class Codec(NamedTuple):
    """By FFmpeg's names."""

    encoder: str
    decoder: str
    rate: int
    bit_rate: int


def mp3(bit_rate: int, rate: int = SAMPLE_RATE) -> Codec:
    return Codec("libmp3lame", "mp3float", rate, bit_rate)


def aac(bit_rate: int) -> Codec:
    return Codec("aac", "aac", SAMPLE_RATE, bit_rate)


def opus(bit_rate: int) -> Codec:
    return Codec("libopus", "libopus", SAMPLE_RATE, bit_rate)


MU_LAW = Codec("pcm_mulaw", "pcm_mulaw", 8000, 64000)


def transcode(samples: np.ndarray, codec: Codec) -> np.ndarray:
    encoder, decoder = _context(codec.encoder, "w"), _context(codec.decoder, "r")
    encoder.format = next(iter(encoder.codec.audio_formats or ()))
    encoder.sample_rate = decoder.sample_rate = codec.rate
    encoder.layout = decoder.layout = "mono"
    encoder.bit_rate = codec.bit_rate
    encoder.open()
    decoder.extradata = encoder.extradata
    gain = 0.7 / (np.abs(samples).max() + 1e-20)
    padded = soxr.resample(np.pad(samples * gain, (0, LONGEST_DELAY)).astype(np.float32), SAMPLE_RATE, codec.rate)
    frame = av.AudioFrame.from_ndarray(padded[None], "fltp", "mono")
    frame.sample_rate, frame.pts = codec.rate, 0
    frames = [heard for packet in (*encoder.encode(frame), *encoder.encode(None)) for heard in decoder.decode(packet)]
    decoded = np.concatenate([heard.to_ndarray()[0] for heard in frames])
    scale = 1 / gain / (1 if decoded.dtype.kind == "f" else -np.iinfo(decoded.dtype).min)
    decoded = soxr.resample((decoded * scale).astype(np.float32), frames[0].sample_rate, SAMPLE_RATE)
    return np.pad(decoded, (0, len(samples)))[_delay(samples, decoded) :][: len(samples)]


def _context(name: str, mode: Literal["r", "w"]) -> av.AudioCodecContext:
    return cast(av.AudioCodecContext, av.CodecContext.create(name, mode))


def _delay(samples: np.ndarray, delayed: np.ndarray) -> int:
    """Measured on the loudest second, since bare packets do not say it."""
    first = max(0, int(np.abs(samples).argmax()) - SAMPLE_RATE // 2)
    size = 1 << (SAMPLE_RATE + 2 * LONGEST_DELAY).bit_length()
    one, other = samples[first : first + SAMPLE_RATE], delayed[first : first + SAMPLE_RATE + LONGEST_DELAY]
    return int(np.fft.irfft(np.fft.rfft(other, size) * np.fft.rfft(one, size).conj())[:LONGEST_DELAY].argmax())
