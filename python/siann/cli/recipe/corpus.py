"""Preparing a corpus."""

from pathlib import Path

import typer

from siann.cli.recipe.arguments import Jobs

app = typer.Typer()


@app.command()
def prepare_corpus(
    language: str,
    corpus: str,
    target: Path,
    more_train: list[Path] | None = None,
    unseen: Path | None = None,
    labels: Path | None = None,
    lexicon: Path | None = None,
    keep_text: bool = False,
    jobs: Jobs = 1,
) -> None:
    from siann.corpora.prepare import prepare_corpus
    from siann.text.languages import load_language

    spoken = load_language(language, lexicon)
    prepare_corpus(
        corpus,
        spoken,
        target,
        more_train=more_train or [],
        unseen=unseen,
        labels=labels,
        keep_text=keep_text,
        jobs=jobs,
    )
