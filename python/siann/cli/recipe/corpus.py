"""Preparing a corpus."""

from pathlib import Path
from typing import Annotated

import typer

from siann.cli.recipe.arguments import Jobs, Prosody

app = typer.Typer()


@app.command()
def prepare_corpus(
    language: str,
    corpus: str,
    target: Path,
    more_train: list[Path] | None = None,
    more_dev: list[Path] | None = None,
    unseen: Path | None = None,
    labels: Path | None = None,
    lexicon: Path | None = None,
    dictionary: Annotated[Path | None, typer.Option("--dict")] = None,
    prosody: Prosody | None = None,
    jobs: Jobs = 1,
) -> None:
    from siann.corpora.prepare import prepare_corpus
    from siann.kaldi.inventories import read_inventory
    from siann.text.languages import language_of, load_language

    prepare_corpus(
        corpus,
        load_language(language, None if dictionary else lexicon),
        target,
        more_train=more_train or [],
        more_dev=more_dev or [],
        unseen=unseen,
        labels=labels,
        users=language_of(read_inventory(dictionary, prosody), lexicon) if dictionary else None,
        jobs=jobs,
    )
