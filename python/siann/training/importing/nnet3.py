"""Reading a Kaldi nnet3 or chain directory, as it was trained or as it was prepared for online decoding."""

import math
import re
from pathlib import Path

from siann.errors import SiannError
from siann.files import Attachment
from siann.kaldi.hmm import Hmm
from siann.kaldi.options import read_options
from siann.kaldi.programs import run_kaldi
from siann.kaldi.typed_options import typed_options
from siann.model.nnet3 import Nnet3, OnlineCmvn, network_nodes
from siann.model.scoring import Cmvn
from siann.training.importing.ivectors import find_extractor, read_online_cmvn
from siann.training.importing.layout import named_file, online_options, surroundings

# As stock recipes decode: the frames in a chunk, and those around it that a recurrent network gets.
CHUNK_FRAMES, RECURRENT_FRAMES = 150, 50


def read_nnet3(source: Path, hmm: Hmm, extractor: Path | None) -> tuple[Nnet3, int]:
    """And the number of features that it takes a frame."""
    model = (source / "final.mdl").read_bytes()
    try:
        nodes = network_nodes(model)
    except ValueError as error:
        raise SiannError(f"{source}: {error}") from None
    if (source / "final.mat").exists():
        raise SiannError(f"{source}: its final.mat says that it takes a GMM's features, which cannot be imported")
    text = run_kaldi("nnet3-am-info", "-", stdin=model).decode(errors="replace")
    info = {name: int(value) for name, value in re.findall(r"^([a-z-]+): (-?\d+)$", text, re.MULTILINE)}
    if "left-context" not in info:
        raise SiannError(f"{source}: takes other inputs than features and i-vectors, so it cannot be imported")
    if extractor and info["ivector-dim"] <= 0:
        raise SiannError(f"{source}: takes no i-vectors; give no --ivector-extractor")
    step = hmm.frames_per_arc
    multiple = math.lcm(step, info["modulus"])
    offsets = [int(offset) for offset in re.findall(r"IfDefined\(Offset\([^,()]+, *(-?\d+)", nodes)]
    before, after = (RECURRENT_FRAMES * any(offset * sign > 0 for offset in offsets) for sign in (-1, 1))
    cmvn, online_cmvn = _normalisation(source)
    # The scales are Kaldi's; each output is held for `step` frames. The rest was set on development speech, with
    # models of 100 to 1,200 pdfs: the best of more pdfs lies further above the right one.
    if hmm.is_chain:
        scale, search_weight, filler_cost = 1 / step, 6.0, 0.07 * math.log(hmm.pdf_count)
    else:
        scale, search_weight, filler_cost = 0.1, 8.0, 0.047 * math.log(hmm.pdf_count)
    nnet = Nnet3(
        scale=scale,
        filler_cost=filler_cost,
        pause_weight=1.5,
        search_weight=search_weight,
        context=(info["left-context"] + before, info["right-context"] + after),
        model=Attachment("final.mdl", model),
        frame_subsampling_factor=step,
        frames_per_chunk=math.ceil(CHUNK_FRAMES / multiple) * multiple,
        extra_context=(before, after),
        cmvn=cmvn,
        online_cmvn=online_cmvn,
        ivectors=find_extractor(source, extractor) if info["ivector-dim"] > 0 else None,
    )
    return nnet, info["input-dim"]


def _normalisation(source: Path) -> tuple[Cmvn, OnlineCmvn | None]:
    no_cmvn, path, stats = Cmvn(norm_means=False), source / "cmvn_opts", source / "global_cmvn.stats"
    if (online := online_options(source)) is not None:
        if "cmvn-config" not in online:
            return no_cmvn, None
        path, stats = (
            named_file(source, online["cmvn-config"]),
            named_file(source, online.get("global-cmvn-stats", "?")),
        )
    elif not path.is_file():
        raise SiannError(
            f"{path}: no such file; it must hold the options of apply-cmvn that the model was trained with"
        )
    options = read_options(path)
    if config := options.pop("config", None):
        options = read_options(_recipe_file(source, config)) | options
    if online is None and not (source / "online_cmvn").exists():
        return typed_options(Cmvn, options, path), None
    return no_cmvn, read_online_cmvn(options, path, stats, "global_cmvn.stats")


def _recipe_file(source: Path, name: str) -> Path:
    """Its path counts from the recipe's folder."""
    for top in (*surroundings(source), Path()):
        if (top / name).is_file():
            return top / name
    raise SiannError(f"{source}/cmvn_opts: names {name}, which is not found; run this in the model's recipe folder")
