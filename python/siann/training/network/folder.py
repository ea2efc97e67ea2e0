"""Making a model folder from a trained network."""

from pathlib import Path

import onnx

from siann.errors import SiannError
from siann.files import Attachment, read_json
from siann.kaldi.hmm import read_hmm
from siann.model.acoustic import Network
from siann.model.folder import ModelFolder, write_model
from siann.model.migration import network_shape
from siann.training.network.examples import FRONT_END, read_description

# Set on development speech; `Scoring` says what each means.
SCALE, FILLER_COST, PAUSE_WEIGHT = 0.5, 1.15, 1.0


def import_network(training: Path, examples: Path, aligned_by: Path, target: Path) -> None:
    """`aligned_by` is the model folder whose alignments it learnt from, and whose inventory it has."""
    info, teacher = read_description(examples), ModelFolder(aligned_by)
    if read_json(training / "trained.json").get(info.language) != info.digest:
        raise SiannError(f"{training}: was not trained on {examples}; train it again, with --share-with this run")
    content, weights = (training / f"{info.language}.onnx").read_bytes(), training / f"{info.language}.npz"
    context, stride = network_shape({entry.key: entry.value for entry in onnx.load_from_string(content).metadata_props})
    network = Network(
        scale=SCALE,
        filler_cost=FILLER_COST,
        pause_weight=PAUSE_WEIGHT,
        context=context,
        prosody_classes=tuple(info.classes),
        stride=stride,
        onnx=Attachment("network.onnx", content),
        weights=Attachment("weights.npz", weights.read_bytes()) if weights.exists() else None,
    )
    hmm = read_hmm(examples, examples / "phones.txt", teacher.hmm.phones[teacher.hmm.silence])
    write_model(target, front_end=FRONT_END, acoustic=network, hmm=hmm, inventory=teacher.inventory)
