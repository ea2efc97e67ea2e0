"""Applying Kaldi's nnet3 and chain models, with Kaldi's own programs."""

import copy
from collections.abc import Iterator, Sequence
from typing import NamedTuple, Self

import numpy as np

from siann.acoustic.cmvn import apply_cmvn, moments_of
from siann.acoustic.scorer import Scorer, Scores
from siann.kaldi.process import KaldiProcess
from siann.kaldi.typed_options import as_flags
from siann.model.nnet3 import IvectorExtractor, Nnet3, OnlineCmvn

# A long recording goes to Kaldi in blocks of about this many frames, so that its scores are held only once.
BLOCK_FRAMES = 3600


class _Inputs(NamedTuple):
    features: np.ndarray
    normalised: np.ndarray
    ivectors: np.ndarray | None


class Nnet3Scorer(Scorer):
    """Each of the network's outputs is repeated for every 10 ms that it stands for."""

    def __init__(self, nnet: Nnet3) -> None:
        self._nnet, self._network = nnet, _network_process(nnet)
        self._online_cmvn = _cmvn_process(nnet.online_cmvn) if nnet.online_cmvn else None
        self._extractor = _extractor_process(nnet.ivectors) if nnet.ivectors else None
        self._speaker: dict[int, _Inputs] = {}
        self.pools_speakers = bool(nnet.ivectors or nnet.online_cmvn or nnet.cmvn.norm_means)

    def for_speaker(self, features: Sequence[np.ndarray]) -> Self:
        """As in Kaldi, CMVN is over all the recordings, while online CMVN and i-vectors go on from one to the next."""
        scorer = copy.copy(self)
        scorer._speaker = {id(inputs.features): inputs for inputs in self._inputs(features)}
        return scorer

    def score(self, features: np.ndarray, needed: np.ndarray | None = None) -> Scores:
        step, first = self._nnet.frame_subsampling_factor, 0
        for outputs in self._outputs(self._speaker.get(id(features)) or self._inputs([features])[0]):
            if not first:
                loglikes = np.empty((-(-len(features) // step), step, outputs.shape[1]), np.float32)
            loglikes[first : first + len(outputs)] = outputs[:, None]
            first += len(outputs)
        return Scores(loglikes.reshape(first * step, -1))

    def _inputs(self, features: Sequence[np.ndarray]) -> list[_Inputs]:
        if self._online_cmvn:
            normalised = self._online_cmvn.matrices(features=features)
        else:
            moments = moments_of(np.concatenate(features))
            normalised = [apply_cmvn(self._nnet.cmvn, frames, moments) for frames in features]
        ivectors: Sequence[np.ndarray | None] = [None] * len(features)
        if self._extractor and self._nnet.ivectors:
            count = self._nnet.ivectors.feature_count
            ivectors = self._extractor.matrices(features=[frames[:, :count] for frames in features])
        return list(map(_Inputs, features, normalised, ivectors))

    def _outputs(self, inputs: _Inputs) -> Iterator[np.ndarray]:
        """Blocks and their margins are whole chunks, so the outputs are those of the recording in one piece."""
        nnet, frames = self._nnet, len(inputs.features)
        chunk, step = nnet.frames_per_chunk, nnet.frame_subsampling_factor
        size, before, after = (-(-length // chunk) * chunk for length in (BLOCK_FRAMES, *nnet.context))
        for first in range(0, frames, size):
            start, end = max(0, first - before), min(frames, first + size + after)
            archives = {"features": [inputs.normalised[start:end]]}
            if nnet.ivectors and inputs.ivectors is not None:
                archives["ivectors"] = [inputs.ivectors[np.arange(start, end) // nnet.ivectors.options.ivector_period]]
            (outputs,) = self._network.matrices(**archives)
            yield outputs[(first - start) // step :][: size // step]


def _network_process(nnet: Nnet3) -> KaldiProcess:
    flags = [
        *("--use-gpu=no", "--use-priors=true", "--extra-left-context-initial=0", "--extra-right-context-final=0"),
        f"--frame-subsampling-factor={nnet.frame_subsampling_factor}",
        f"--frames-per-chunk={nnet.frames_per_chunk}",
        f"--extra-left-context={nnet.extra_context[0]}",
        f"--extra-right-context={nnet.extra_context[1]}",
    ]
    if nnet.ivectors:
        flags += ["--online-ivectors=ark,s,cs:{ivectors}", "--online-ivector-period=1"]
    command = ["nnet3-compute", *flags, "{model}", "ark:{features}", "ark,f:-"]
    return KaldiProcess(command, {"model": nnet.model.content}, ["features", "ivectors"])


def _cmvn_process(cmvn: OnlineCmvn) -> KaldiProcess:
    command = ["apply-cmvn-online", *as_flags(cmvn.options), "--spk2utt=ark:{spk2utt}", "{stats}"]
    files = {"stats": cmvn.global_stats.content}
    return KaldiProcess([*command, "ark,s,cs:{features}", "ark,f:-"], files, ["spk2utt", "features"])


def _extractor_process(extractor: IvectorExtractor) -> KaldiProcess:
    files = {
        "ivector-extractor": extractor.extractor.content,
        "diag-ubm": extractor.ubm.content,
        "lda-matrix": extractor.transform.content,
        "global-cmvn-stats": extractor.cmvn.global_stats.content,
        "cmvn-config": "\n".join(as_flags(extractor.cmvn.options)).encode(),
        "splice-config": "\n".join(as_flags(extractor.splice)).encode(),
    }
    flags = ["--num-threads=1", *as_flags(extractor.options), *(f"--{name}={{{name}}}" for name in files)]
    command = ["ivector-extract-online2", *flags, "ark:{spk2utt}", "ark,s,cs:{features}", "ark,f:-"]
    return KaldiProcess(command, files, ["spk2utt", "features"])
