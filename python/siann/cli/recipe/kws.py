"""Fitting and measuring keyword search."""

from pathlib import Path

import typer

from siann.cli.recipe.arguments import Jobs

app = typer.Typer()


@app.command()
def fit_tone(data: Path, alignments: Path, target: Path, jobs: Jobs = 1) -> None:
    from siann.training.kws.tone import fit_tone

    fit_tone(data, alignments, target, jobs)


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
    from siann.training.kws.fit import fit_keyword_model

    fit_keyword_model(acoustic, dev, target, tone=tone, nbest=nbest, lexicon=lexicon, jobs=jobs)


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
def write_index(model: Path, data: Path, nbest: Path, folder: Path, jobs: Jobs = 1) -> None:
    from siann.evaluation.kws.index import write_index

    write_index(model, data, nbest, folder, jobs)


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

    search_index(data, exp, target, keywords=keywords, method=method, command=command, jobs=jobs)
