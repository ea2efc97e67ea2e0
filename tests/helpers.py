import csv
import io
import os
import subprocess
from concurrent.futures import ProcessPoolExecutor
from functools import cache
from multiprocessing import get_context
from pathlib import Path

import numpy as np
import soxr
from siann.corpora import demo
from siann.corpora.espeak import Synthesiser, Voice
from siann.text.english import English
from siann.text.taiwanese import Taiwanese

ROOT = Path(__file__).parent.parent


def run(*command, cwd=ROOT, status=0, stdin=None, env=None):
    """A list of words, or one line of Bash."""
    words = (
        ["bash", "-eo", "pipefail", "-c", command[0]]
        if len(command) == 1 and isinstance(command[0], str)
        else [str(word) for word in command]
    )
    done = subprocess.run(words, cwd=cwd, input=stdin or b"", capture_output=True, env={**os.environ, **(env or {})})
    done.stdout, done.stderr = done.stdout.decode(), done.stderr.decode(errors="replace")
    assert done.returncode == status, done.stdout[-2000:] + done.stderr[-4000:]
    assert "Traceback" not in done.stderr
    return done


def table(text):
    return list(csv.DictReader(io.StringIO(text), delimiter="\t"))


def _say_in_turn(lines):
    synthesiser = Synthesiser()
    return [synthesiser.say(phonemes, voice) for phonemes, voice in lines]


def synthesise(*lines):
    """Each line is phonemes and a voice. eSpeak carries state from one to the next, so every call has a new process."""
    with ProcessPoolExecutor(1, get_context("fork")) as pool:
        return pool.submit(_say_in_turn, lines).result()


def say_all_english(texts):
    lines = (" ".join(demo.english_phonemes(word.pronunciations[0]) for word in English().words(t)) for t in texts)
    return [np.pad(samples, 4000) for samples in synthesise(*((line, Voice("en-us", 140, 50, 60)) for line in lines))]


def say_english(text):
    return say_all_english([text])[0]


@cache
def _piper():
    from huggingface_hub import hf_hub_download
    from piper import PiperVoice

    name = "en/en_US/ljspeech/medium/en_US-ljspeech-medium.onnx"
    return PiperVoice.load(*(hf_hub_download("rhasspy/piper-voices", name + end) for end in ("", ".json")))


def say_naturally(text):
    """In Piper's English, which sounds far more like a person than eSpeak's. Without its noise, every call is alike."""
    from piper import SynthesisConfig

    (chunk,) = _piper().synthesize(text, SynthesisConfig(noise_scale=0, noise_w_scale=0))
    return np.pad(soxr.resample(chunk.audio_float_array, chunk.sample_rate, 16000), 4000)


def say_taiwanese(text):
    words = (demo.taiwanese_phonemes(word.pronunciations[0]) for word in Taiwanese().words(text))
    return np.pad(synthesise((" ".join(words), Voice("cmn+f2", 140, 50, 60)))[0], 4000)


def voiced(hz, rate=16000):
    """A buzz whose frequency at each sample is `hz`."""
    phase = 2 * np.pi * np.cumsum(hz) / rate
    return (0.2 * sum(np.sin(k * phase) / k for k in range(1, 7))).astype(np.float32)


def write(path, text):
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_bytes(text.encode() if isinstance(text, str) else text)
    return path
