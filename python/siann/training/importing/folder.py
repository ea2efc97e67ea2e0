"""Putting a Kaldi model's parts into a model folder."""

import re
from pathlib import Path

import numpy as np

from siann.acoustic.front_ends import compute_features
from siann.acoustic.model import new_scorer
from siann.acoustic.phones import ModelPhones
from siann.audio.source import SAMPLE_RATE
from siann.errors import SiannError
from siann.files import read_text
from siann.kaldi.hmm import read_hmm
from siann.kaldi.lang import read_symbols
from siann.kaldi.programs import KaldiError
from siann.model.acoustic import Gmm, Nnet3
from siann.model.folder import write_model
from siann.model.storage import pack
from siann.text.inventory import Inventory
from siann.training.importing.front_ends import Configs, find_front_end
from siann.training.importing.gmm import read_gmm
from siann.training.importing.nnet3 import read_nnet3


def import_model(
    source: Path, lang: Path, inventory: Inventory, target: Path, configs: Configs, extractor: Path | None = None
) -> None:
    for path in (source / "final.mdl", source / "tree", lang / "phones.txt", lang / "phones/optional_silence.txt"):
        if not path.is_file():
            raise SiannError(f"{path}: no such file; give a trained model's directory, and its lang directory")
    if (source / "phones.txt").exists() and _phones(source) != _phones(lang):
        raise SiannError(f"{source} has other phones than --lang {lang}; give the lang that it was trained with")
    is_gmm = _is_gmm(source / "final.mdl")
    hmm = read_hmm(source, lang / "phones.txt", read_text(lang / "phones/optional_silence.txt").strip())
    try:
        ModelPhones(hmm, inventory)
    except SiannError as error:
        raise SiannError(f"{lang}: {error}; its phones must include {' '.join(inventory.phones)}") from None
    if is_gmm and hmm.is_chain:
        raise SiannError(f"{source}: holds only the tree of a chain model; give the directory of its network")
    if is_gmm and extractor:
        raise SiannError(f"{source}: is a GMM, which takes no i-vectors; give no --ivector-extractor")
    if not is_gmm and hmm.is_chain and not (source / "frame_subsampling_factor").exists():
        raise SiannError(f"{source}: is a chain model without its file frame_subsampling_factor, which usually holds 3")
    try:
        acoustic: Gmm | Nnet3
        acoustic, dimension = read_gmm(source) if is_gmm else read_nnet3(source, hmm, extractor)
        front_end = find_front_end(source, dimension, configs, is_gmm=is_gmm)
        # Parts that do not belong together fail here, and not when the folder is first used.
        noise = np.random.default_rng(0).normal(0, 0.01, SAMPLE_RATE).astype(np.float32)
        scores = new_scorer(acoustic, source).score(compute_features(front_end, noise))
    except KaldiError as error:
        raise SiannError(f"{source}: {error}; check that its files are whole, and belong together") from None
    if scores.loglikes.shape[1] != hmm.pdf_count:
        raise SiannError(f"{source}: its model scores other pdfs than its transitions have; copy final.mdl again")
    parts = {"front_end": front_end, "acoustic": acoustic, "hmm": hmm, "inventory": inventory}
    # A network's files keep Kaldi's names, which a user's own folder may well hold.
    if taken := [name for key, part in parts.items() for name in pack(key, part) if (target / name).exists()]:
        raise SiannError(f"{target}: already holds {taken[0]}; name a new folder")
    write_model(target, **parts)


def _is_gmm(path: Path) -> bool:
    kind = re.search(rb"</TransitionModel>\s*<(DIMENSION|Nnet3)>", path.read_bytes())
    if not kind:
        raise SiannError(f"{path}: not a diagonal GMM, nor an nnet3 or chain model, the kinds that can be imported")
    return kind[1] == b"DIMENSION"


def _phones(folder: Path) -> dict[str, int]:
    return {phone: number for phone, number in read_symbols(folder / "phones.txt").items() if phone[0] != "#"}
