"""The lexicon and the transcripts' words."""

from pathlib import Path

import typer

app = typer.Typer()


@app.command()
def prepare_dict(language: str, target: Path, data: list[Path], lexicon: Path | None = None) -> None:
    from siann.corpora.prepare import prepare_dict
    from siann.text.languages import load_language

    prepare_dict(load_language(language, lexicon), data, target)


@app.command()
def check_vocabulary(lang: Path, source: Path, listing: Path, splits: list[Path]) -> None:
    from siann.kaldi.vocabulary import check_vocabulary

    check_vocabulary(lang, splits, source, listing)


@app.command()
def number_text(lang: Path, data: Path) -> None:
    from siann.kaldi.vocabulary import print_numbered_text

    print_numbered_text(lang, data)
