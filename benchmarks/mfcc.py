"""The processor time of our MFCCs and of kaldi-native-fbank's, on the audio of a data directory.

Usage: python benchmarks/mfcc.py DATA_DIR
"""

import sys
import time
from collections.abc import Callable, Sequence
from functools import partial
from pathlib import Path

import kaldi_native_fbank
import numpy as np
from siann.acoustic.mfcc import mfcc
from siann.audio.source import SAMPLE_RATE, read_audio
from siann.kaldi.data import read_utterances
from siann.model.front_end import Mfcc

RECORDINGS, RUNS = 200, 5


def library_mfcc(samples: list[float], options: Mfcc) -> np.ndarray:
    settings = kaldi_native_fbank.MfccOptions()
    settings.frame_opts.dither, settings.mel_opts.num_bins = options.dither, options.num_mel_bins
    settings.num_ceps = options.num_ceps
    computer = kaldi_native_fbank.OnlineMfcc(settings)
    computer.accept_waveform(SAMPLE_RATE, samples)
    computer.input_finished()
    return np.stack([computer.get_frame(frame) for frame in range(computer.num_frames_ready)])


def least_seconds(compute: Callable[..., np.ndarray], recordings: Sequence[object]) -> float:
    def seconds() -> float:
        start = time.process_time()
        for recording in recordings:
            compute(recording)
        return time.process_time() - start

    return min(seconds() for _ in range(RUNS))


def main(data: str) -> None:
    arrays = [read_audio(utterance.source) for utterance in read_utterances(Path(data), needs_text=False)[:RECORDINGS]]
    # The library is quickest with lists, and is not charged for making them.
    lists = [(samples * 32768).tolist() for samples in arrays]
    print(f"{sum(map(len, arrays)) / SAMPLE_RATE:.0f} s of audio")
    for options in (Mfcc(dither=0), Mfcc(dither=0, num_mel_bins=40, num_ceps=40)):
        np.testing.assert_allclose(mfcc(arrays[0], options), library_mfcc(lists[0], options), atol=0.01)
        ours = least_seconds(partial(mfcc, options=options), arrays)
        theirs = least_seconds(partial(library_mfcc, options=options), lists)
        print(f"{options.num_ceps} MFCCs: ours {ours:.3f} s, theirs {theirs:.3f} s, ratio {theirs / ours:.1f}")


if __name__ == "__main__":
    main(*sys.argv[1:])
