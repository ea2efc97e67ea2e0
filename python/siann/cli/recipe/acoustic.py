"""Applying and importing Kaldi's acoustic models."""

from pathlib import Path

import typer

app = typer.Typer()


@app.command()
def write_alignments(data: Path, lang: Path, source: Path, folder: Path) -> None:
    from siann.output.intervals import write_kaldi_alignments

    write_kaldi_alignments(data, lang, source, folder)


@app.command()
def loglikes(model: Path, data: Path) -> None:
    from siann.acoustic.archives import write_loglikes

    write_loglikes(model, data)


@app.command()
def score_nbest(model: str, data: Path, alignments: Path, lattices: Path, folder: Path, penalties: list[str]) -> None:
    from siann.evaluation.kws.phone_errors import score_nbest
    from siann.model.folder import ModelFolder

    score_nbest(ModelFolder(model).inventory, data, alignments, folder, penalties, lattices.glob("log/*.log"))
