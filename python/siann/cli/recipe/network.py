"""Training the network."""

import os
from pathlib import Path
from typing import Annotated

import typer

from siann.cli.recipe.arguments import Jobs

app = typer.Typer()


@app.command()
def write_examples(
    model: str, data: Path, alignments: Path, folder: Path, labels: Path | None = None, lexicon: Path | None = None
) -> None:
    from siann.corpora.labels import read_labels
    from siann.kaldi.data import read_utterances
    from siann.model.folder import ModelFolder
    from siann.text.languages import language_of
    from siann.training.network.examples import write_examples

    spoken = language_of(ModelFolder(model).inventory, lexicon)
    write_examples(
        data,
        alignments,
        spoken,
        read_labels(labels, read_utterances(data), spoken, whole=False) if labels else {},
        folder,
    )


@app.command()
def train_network(
    folder: Path,
    examples: list[Path],
    epochs: Annotated[int, typer.Option(min=1)],
    noise: Path | None = None,
    checkpoint: Path | None = None,
    needs_gpu: bool = False,
    jobs: Jobs = 1,
) -> None:
    # Threads that spin while they wait would starve the workers that make the batches. PyTorch reads this on import.
    os.environ.setdefault("OMP_WAIT_POLICY", "PASSIVE")
    from siann.training.network.train import train_network

    checkpoint = checkpoint or folder / ".checkpoint.pt"
    train_network(examples, folder, epochs=epochs, noise=noise, checkpoint=checkpoint, needs_gpu=needs_gpu, jobs=jobs)


@app.command()
def import_network(training: Path, examples: Path, aligned_by: Path, target: Path) -> None:
    from siann.training.network.folder import import_network

    import_network(training, examples, aligned_by, target)
