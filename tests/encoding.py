"""Audio files as other programs write them."""

import io

import av
import numpy as np
import soxr


class Pipe:
    """A file object that cannot be sought in, and that hands over little at a time."""

    def __init__(self, data=b""):
        self.file = io.BytesIO(data)
        self.write = self.file.write

    def read(self, count=-1):
        return self.file.read(min(count, 999))


def encode(samples, form, codec, rate=16000, *, piped=False, picture=None, delay=0, options=None):
    """`samples` are at 16 kHz. A `picture` is "film" or "cover"; a film's audio starts after `delay` seconds."""
    samples = soxr.resample(np.float32(samples), 16000, rate).reshape(-1, *np.shape(samples)[1:] or [1])
    layout, output = ["mono", "stereo"][samples.shape[1] - 1], Pipe() if piped else io.BytesIO()
    with av.open(output, "w", format=form, options=options) as container:
        stream = container.add_stream(codec, rate, layout=layout)
        if picture:
            video = container.add_stream({"film": "mpeg4", "cover": "png"}[picture], 5, width=64, height=64)
            if picture == "cover":
                video.pix_fmt, video.disposition = "rgb24", av.stream.Disposition.attached_pic.value
            pixels = np.random.default_rng(0).integers(0, 256, (64, 64, 3), np.uint8)
            for _ in range(1 if picture == "cover" else 50):
                container.mux(video.encode(av.VideoFrame.from_ndarray(pixels)))
            container.mux(video.encode())
        for first in range(0, len(samples), 4000):
            frame = av.AudioFrame.from_ndarray(samples[first : first + 4000].reshape(1, -1), "flt", layout)
            frame.sample_rate, frame.pts = rate, first + round(delay * rate)
            container.mux(stream.encode(frame))
        container.mux(stream.encode())
    return (output.file if piped else output).getvalue()
