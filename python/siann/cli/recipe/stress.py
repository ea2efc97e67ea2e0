"""Fitting and measuring stress detection."""

from pathlib import Path

import typer

from siann.cli.recipe.arguments import Jobs

app = typer.Typer()


@app.command()
def measure_stress(
    acoustic: Path,
    data: Path,
    phones_ctm: Path,
    target: Path,
    job: int,
    jobs: int,
    alignments: Path | None = None,
    lexicon: Path | None = None,
) -> None:
    from siann.training.stress.corpus_tables import measure_part

    measure_part(acoustic, data, phones_ctm, target, job=job, jobs=jobs, alignments=alignments, lexicon=lexicon)


@app.command()
def gather_stress(target: Path, jobs: int) -> None:
    from siann.training.stress.corpus_tables import gather_parts

    gather_parts(target, jobs)


@app.command()
def stress_grid(measured: Path, target: Path, feature_set: str | None = None, jobs: Jobs = 1) -> None:
    from siann.evaluation.stress.grid import run_grid

    run_grid(measured, target, feature_set=feature_set, jobs=jobs)


@app.command()
def fit_stress(
    acoustic: Path, measured: Path, grid: Path, target: Path, method: str = "default", jobs: Jobs = 1
) -> None:
    from siann.training.stress.fit import fit_stress_model

    fit_stress_model(acoustic, measured, grid, target, method=method, jobs=jobs)


@app.command()
def compare_stress(model: Path, measured: Path) -> None:
    from siann.evaluation.stress.experiment import run_experiment

    run_experiment(model, measured)


@app.command()
def report_stress(data: Path, exp: Path, systems: list[str], command: str = "") -> None:
    from siann.evaluation.stress.report import write_stress_report

    write_stress_report(data, exp, systems, command)
