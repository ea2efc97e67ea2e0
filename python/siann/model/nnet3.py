"""Kaldi's nnet3 and chain models. Options have the names and defaults of the programs that take them."""

import re
from dataclasses import dataclass
from typing import ClassVar

from siann.files import Attachment
from siann.model.scoring import Cmvn, Scoring

_NODES = re.compile(rb" ?\r?\n((?:(?:input|component|output|dim-range)-node [^\n]*\n)+)\r?\n")


@dataclass(frozen=True, kw_only=True)
class OnlineCmvnOptions(Cmvn):
    cmn_window: int = 600
    speaker_frames: int = 600
    global_frames: int = 200


@dataclass(frozen=True)
class OnlineCmvn:
    """CMVN over the frames so far, which starts from the statistics of the training speech."""

    options: OnlineCmvnOptions
    global_stats: Attachment


@dataclass(frozen=True, kw_only=True)
class Splice:
    left_context: int = 4
    right_context: int = 4


@dataclass(frozen=True, kw_only=True)
class IvectorOptions:
    ivector_period: int = 10
    num_gselect: int = 5
    min_post: float = 0.025
    posterior_scale: float = 0.1
    max_count: float = 0.0
    max_remembered_frames: float = 1000.0
    online_cmvn_iextractor: bool = False


@dataclass(frozen=True, kw_only=True)
class IvectorExtractor:
    """It takes the first `feature_count` features of a frame, which as a rule leaves out the pitch."""

    options: IvectorOptions
    feature_count: int
    cmvn: OnlineCmvn
    splice: Splice
    transform: Attachment
    ubm: Attachment
    extractor: Attachment


@dataclass(frozen=True, kw_only=True)
class Nnet3(Scoring):
    """`model` is final.mdl as it was trained. `online_cmvn`, if there is one, takes the place of `cmvn`."""

    kind: ClassVar[str] = "nnet3"
    model: Attachment
    frame_subsampling_factor: int
    frames_per_chunk: int
    # The frames before and after each chunk that a recurrent network gets, to settle. `context` includes them.
    extra_context: tuple[int, int]
    cmvn: Cmvn
    online_cmvn: OnlineCmvn | None = None
    ivectors: IvectorExtractor | None = None

    def __post_init__(self) -> None:
        network_nodes(self.model.content)
        if self.frame_subsampling_factor < 1 or self.frames_per_chunk < 1:
            raise ValueError("its chunks and outputs must be of at least one frame")


def network_nodes(model: bytes) -> str:
    """The lines that join the network's components. Raises ValueError unless that is all that they do.

    Kaldi reads them as it reads any config, where a `component` line may take its matrix from a file or a command.
    """
    starts = [found.end() for found in re.finditer(rb"Nnet3>", model) if model[found.start() - 1] != ord("/")]
    if len(starts) != 1 or not (nodes := _NODES.match(model, starts[0])):
        raise ValueError("final.mdl is not an nnet3 model as Kaldi writes one")
    return nodes[1].decode(errors="replace")
