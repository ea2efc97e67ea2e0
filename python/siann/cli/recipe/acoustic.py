"""Applying and importing Kaldi's acoustic models."""

import sys
from pathlib import Path

import typer

app = typer.Typer()


@app.command()
def write_alignments(data: Path, lang: Path, source: Path, folder: Path) -> None:
    from siann.output.intervals import write_kaldi_alignments

    write_kaldi_alignments(data, lang, source, folder)


@app.command()
def loglikes(model: Path, data: Path, adapt: bool = False) -> None:
    from siann.acoustic.archives import write_loglikes

    write_loglikes(model, data, adapt=adapt)


@app.command()
def takes_features(model: Path, mfcc: Path) -> None:
    """Prints whether the model is a GMM on the features that steps/make_mfcc.sh wrote to the folder `mfcc`."""
    from siann.model.acoustic import Gmm
    from siann.model.folder import ModelFolder
    from siann.training.importing.front_ends import stored_front_end

    folder = ModelFolder(model)
    print(str(isinstance(folder.acoustic, Gmm) and folder.front_end == stored_front_end(mfcc)).lower())


@app.command()
def write_topology(lang: Path, path: Path) -> None:
    from siann.kaldi.chain_alignments import write_topology

    write_topology(lang, path)


@app.command()
def share_among_states(source: Path, monophones: Path, lang: Path) -> None:
    from siann.kaldi.chain_alignments import shared_among_states
    from siann.kaldi.hmm import frame_subsampling_factor, read_hmm

    hmm = read_hmm(monophones, lang / "phones.txt")
    for line in shared_among_states(sys.stdin, hmm, frame_subsampling_factor(source)):
        print(line)


@app.command()
def score_nbest(model: str, data: Path, alignments: Path, lattices: Path, folder: Path, penalties: list[str]) -> None:
    from siann.evaluation.kws.phone_errors import score_nbest
    from siann.model.folder import ModelFolder

    score_nbest(ModelFolder(model).inventory, data, alignments, folder, penalties, lattices.glob("log/*.log"))
