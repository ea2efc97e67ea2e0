"""Fitting and measuring keyword search."""

import io
import sys
from pathlib import Path

import typer

from siann.cli.recipe.arguments import Jobs

app = typer.Typer()


@app.command()
def fit_tone(acoustic: Path, data: Path, alignments: Path, target: Path, jobs: Jobs = 1) -> None:
    from siann.model.folder import ModelFolder
    from siann.text.languages import language_of
    from siann.training.kws.tone import write_tone_head

    if (inventory := ModelFolder(acoustic).inventory).tones:
        write_tone_head(language_of(inventory), data, alignments, target, jobs)
    else:
        print("  the lexicon's phones have no tones, so no tone verifier is fitted", file=sys.stderr)


@app.command()
def fit_keywords(
    acoustic: Path,
    dev: Path,
    target: Path,
    tone: Path | None = None,
    nbest: Path | None = None,
    lexicon: Path | None = None,
    jobs: Jobs = 1,
) -> None:
    from siann.training.kws.fit import write_keyword_model

    write_keyword_model(acoustic, dev, target, tone=tone, nbest=nbest, lexicon=lexicon, jobs=jobs)


@app.command()
def compare_keywords(
    model: Path,
    data: Path,
    keywords: Path | None = None,
    nbest: Path | None = None,
    lexicon: Path | None = None,
    jobs: Jobs = 1,
) -> None:
    from siann.evaluation.kws.experiment import run_experiment

    run_experiment(model, data, keywords=keywords, nbest=nbest, lexicon=lexicon, jobs=jobs)


@app.command()
def write_index(model: Path, data: Path, folder: Path, jobs: Jobs = 1) -> None:
    from siann.evaluation.kws.index import write_index

    write_index(model, data, folder, jobs)


@app.command()
def report_keywords(data: Path, exp: Path, systems: list[str], command: str = "") -> None:
    from siann.evaluation.kws.report import write_kws_report

    write_kws_report(data, exp, systems, command)


@app.command()
def search_index(
    data: Path,
    exp: Path,
    target: Path,
    keywords: Path | None = None,
    method: str = "default",
    command: str = "",
    jobs: Jobs = 1,
) -> None:
    from siann.evaluation.kws.search import search_index
    from siann.files import write_text
    from siann.output.rows import HIT_COLUMNS, hit_row, write_tsv

    hits = search_index(data, exp, target, keywords=keywords, method=method, command=command, jobs=jobs)
    write_tsv((hit_row(utterance, hit) for utterance, hit in hits), HIT_COLUMNS, table := io.StringIO())
    write_text(target / "hits.tsv", table.getvalue())
