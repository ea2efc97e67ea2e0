"""Speech from phonemes, with the eSpeak NG library."""

import ctypes
from typing import Any, NamedTuple

import espeakng_loader
import numpy as np
import soxr

from siann.audio.source import SAMPLE_RATE

_SYNCHRONOUS = 2
_UTF8_WITH_PHONEMES = 0x101
_RATE, _PITCH, _RANGE = 1, 3, 4
_CALLBACK = ctypes.CFUNCTYPE(ctypes.c_int, ctypes.POINTER(ctypes.c_short), ctypes.c_int, ctypes.c_void_p)


class Voice(NamedTuple):
    name: str
    words_per_minute: int
    pitch: int
    pitch_range: int


class Synthesiser:
    def __init__(self) -> None:
        self._library = ctypes.CDLL(espeakng_loader.get_library_path())
        self._rate = self._library.espeak_Initialize(_SYNCHRONOUS, 0, espeakng_loader.get_data_path().encode(), 0)
        self._library.espeak_ng_SetRandSeed(ctypes.c_long(1))
        self._chunks: list[np.ndarray] = []
        # The library keeps only the address, so the callback must stay alive here.
        self._callback = _CALLBACK(self._collect)
        self._library.espeak_SetSynthCallback(self._callback)

    def _collect(self, samples: Any, count: int, _events: Any) -> int:
        if count > 0:
            self._chunks.append(np.ctypeslib.as_array(samples, (count,)).copy())
        return 0

    def say(self, phonemes: str, voice: Voice) -> np.ndarray:
        self._library.espeak_SetVoiceByName(voice.name.encode())
        for parameter, value in ((_RATE, voice.words_per_minute), (_PITCH, voice.pitch), (_RANGE, voice.pitch_range)):
            self._library.espeak_SetParameter(parameter, value, 0)
        self._chunks.clear()
        text = f"[[{phonemes}]]".encode()
        self._library.espeak_Synth(text, ctypes.c_size_t(len(text) + 1), 0, 1, 0, _UTF8_WITH_PHONEMES, None, None)
        return soxr.resample(np.concatenate(self._chunks) / np.float32(32768), self._rate, SAMPLE_RATE)
