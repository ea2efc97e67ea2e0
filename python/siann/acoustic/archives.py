"""A model folder's log-likelihoods as a Kaldi archive, for Kaldi's decoders."""

from pathlib import Path

import kaldi_native_io

from siann.acoustic.model import AcousticModel
from siann.audio.source import read_audio
from siann.kaldi.data import by_speaker, read_utterances


def write_loglikes(model: Path, data: Path) -> None:
    """To standard output. A GMM normalises by speaker, as Kaldi's own decoding does."""
    acoustic = AcousticModel(model)
    with kaldi_native_io.FloatMatrixWriter("ark:-") as writer:
        for utterances in by_speaker(read_utterances(data, needs_text=False)).values():
            features = [acoustic.features(read_audio(utterance.source)) for utterance in utterances]
            scorer = acoustic.scorer.for_speaker(features)
            for utterance, frames in zip(utterances, features, strict=True):
                writer.write(utterance.id, scorer.score(frames).loglikes)
