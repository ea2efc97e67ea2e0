"""A model folder's log-likelihoods as a Kaldi archive, for Kaldi's decoders."""

from pathlib import Path

import kaldi_native_io
import numpy as np

from siann.acoustic.align import Aligner
from siann.acoustic.model import AcousticModel
from siann.acoustic.scorer import Scorer
from siann.audio.source import read_audio
from siann.errors import SiannError
from siann.kaldi.data import by_speaker, read_utterances
from siann.model.acoustic import Gmm


def write_loglikes(model: Path, data: Path, *, adapt: bool = False) -> None:
    """To standard output, with a row for each arc of the HMM. Speakers are normalised as in Kaldi's own decoding.

    With `adapt`, a speaker-adapted GMM gives those of its second pass, after a first with the transcripts.
    """
    acoustic = AcousticModel(model)
    has_two_passes = adapt and isinstance(acoustic.scoring, Gmm) and acoustic.scoring.adapted
    aligner = Aligner(acoustic) if has_two_passes else None
    with kaldi_native_io.FloatMatrixWriter("ark:-") as writer:
        for utterances in by_speaker(read_utterances(data, needs_text=adapt)).values():
            features = [acoustic.features(read_audio(utterance.source)) for utterance in utterances]
            scorer, pairs = acoustic.scorer.for_speaker(features), list(zip(utterances, features, strict=True))
            if aligner:
                scorer = scorer.adapted(features, [_first_pass(aligner, scorer, f, u.text) for u, f in pairs])
            for utterance, frames in pairs:
                loglikes = scorer.score(frames).loglikes[:: acoustic.hmm.frames_per_arc]
                writer.write(utterance.id, np.ascontiguousarray(loglikes))


def _first_pass(aligner: Aligner, scorer: Scorer, features: np.ndarray, text: str) -> np.ndarray:
    try:
        return aligner.force(scorer.score(features).loglikes, text).pdfs
    except SiannError:
        # Kaldi's aligner lists the utterance, if it fails there too.
        return np.full(len(features), -1)
