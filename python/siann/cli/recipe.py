"""`siann-recipe`: the Python halves of the recipes' steps. Each imports late, as a recipe starts hundreds of them."""

import os
from enum import Enum
from pathlib import Path
from typing import Annotated

import typer

from siann.cli.running import new_app, run

app = new_app("The Python stages of the recipes. The scripts in steps/, utils/ and egs/ call these.")
Jobs = Annotated[int, typer.Option("--nj", min=1)]


class Switch(Enum):
    """Kaldi's spelling of a boolean option."""

    true = "true"
    false = "false"

    def __bool__(self) -> bool:
        return self is Switch.true


@app.command()
def prepare_corpus(
    language: str,
    corpus: str,
    target: Path,
    more_train: Path | None = None,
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
        corpus, spoken, target, more_train=more_train, unseen=unseen, labels=labels, keep_text=keep_text, jobs=jobs
    )


@app.command()
def prepare_dict(language: str, target: Path, data: list[Path], lexicon: Path | None = None) -> None:
    from siann.corpora.prepare import prepare_dict
    from siann.text.languages import load_language

    prepare_dict(load_language(language, lexicon), data, target)


@app.command()
def fix_data(data: Path, copy: Path) -> None:
    from siann.kaldi.data_tools import fix_data_dir

    fix_data_dir(data, copy)


@app.command()
def split_data(data: Path, jobs: Annotated[int, typer.Argument(min=1)]) -> None:
    from siann.kaldi.data_tools import split_data_dir

    print(split_data_dir(data, jobs))


@app.command()
def subset_data(
    data: Path, count: Annotated[int, typer.Argument(min=1)], subset: Path, shortest: Switch = Switch.false
) -> None:
    from siann.kaldi.data_tools import subset_data_dir

    subset_data_dir(data, count, subset, shortest=bool(shortest))


@app.command()
def write_lang(dict_dir: Path, unknown_word: str, lang: Path, position_dependent: Switch = Switch.true) -> None:
    from siann.kaldi.lang import write_lang_dir

    write_lang_dir(dict_dir, unknown_word, lang, position_dependent=bool(position_dependent))


@app.command()
def write_phone_loop(lang: Path, target: Path, bigram: Path | None = None) -> None:
    from siann.kaldi.lang import write_phone_loop
    from siann.kaldi.timings import read_ctm

    write_phone_loop(
        lang, ([phone.label for phone in own] for own in read_ctm(bigram).values()) if bigram else None, target
    )


@app.command()
def check_vocabulary(lang: Path, data: Path, source: Path) -> None:
    from siann.kaldi.jobs import check_vocabulary

    check_vocabulary(lang, data, source)


@app.command()
def feature_options(program: str, config: Path) -> None:
    from siann.kaldi.options import checked_options

    print(*checked_options(program, config), sep="\n")


@app.command()
def wav_archive(data: Path, mfcc_config: Annotated[Path, typer.Option()]) -> None:
    from siann.kaldi.jobs import write_wav_archive

    write_wav_archive(data, mfcc_config)


@app.command()
def number_text(lang: Path, data: Path) -> None:
    from siann.kaldi.jobs import print_numbered_text

    print_numbered_text(lang, data)


@app.command()
def gather_features(data: Path, folder: Path) -> None:
    from siann.kaldi.jobs import gather_features

    gather_features(data, folder)


@app.command()
def count_alignments(data: Path, folder: Path) -> None:
    from siann.kaldi.jobs import count_alignments

    count_alignments(data, folder)


@app.command()
def write_alignments(data: Path, lang: Path, source: Path, folder: Path) -> None:
    from siann.reports.intervals import write_kaldi_alignments

    write_kaldi_alignments(data, lang, source, folder)


@app.command()
def write_examples(
    language: str, data: Path, alignments: Path, folder: Path, labels: Path | None = None, lexicon: Path | None = None
) -> None:
    from siann.acoustic.training.examples import write_examples
    from siann.kaldi.data import read_utterances
    from siann.stress.labels import read_labels
    from siann.text.languages import load_language

    spoken = load_language(language, lexicon)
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
    checkpoint: Path | None = None,
    needs_gpu: bool = False,
    jobs: Jobs = 1,
) -> None:
    # Threads that spin while they wait would starve the workers that make the batches. PyTorch reads this on import.
    os.environ.setdefault("OMP_WAIT_POLICY", "PASSIVE")
    from siann.acoustic.training.train import train_network

    checkpoint = checkpoint or folder / ".checkpoint.pt"
    train_network(examples, folder, epochs=epochs, checkpoint=checkpoint, needs_gpu=needs_gpu, jobs=jobs)


@app.command()
def import_network(training: Path, examples: Path, target: Path) -> None:
    from siann.acoustic.importing import import_network

    import_network(training, examples, target)


@app.command()
def loglikes(model: Path, data: Path) -> None:
    from siann.acoustic.archives import write_loglikes

    write_loglikes(model, data)


@app.command()
def score_nbest(data: Path, alignments: Path, lattices: Path, folder: Path, penalties: list[str]) -> None:
    from siann.kws.nbest import score_nbest

    score_nbest(data, alignments, folder, penalties, lattices.glob("log/*.log"))


@app.command()
def fit_tone(data: Path, alignments: Path, target: Path, jobs: Jobs = 1) -> None:
    from siann.kws.fit_tone import fit_tone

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
    from siann.kws.fit import fit_keyword_model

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
    from siann.kws.experiment import run_experiment

    run_experiment(model, data, keywords=keywords, nbest=nbest, lexicon=lexicon, jobs=jobs)


@app.command()
def write_index(model: Path, data: Path, nbest: Path, folder: Path, jobs: Jobs = 1) -> None:
    from siann.kws.index import write_index

    write_index(model, data, nbest, folder, jobs)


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
    from siann.stress.corpus_tables import measure_part

    measure_part(acoustic, data, phones_ctm, target, job=job, jobs=jobs, alignments=alignments, lexicon=lexicon)


@app.command()
def gather_stress(target: Path, jobs: int) -> None:
    from siann.stress.corpus_tables import gather_parts

    gather_parts(target, jobs)


@app.command()
def stress_grid(measured: Path, target: Path, feature_set: str | None = None, jobs: Jobs = 1) -> None:
    from siann.stress.grid import run_grid

    run_grid(measured, target, feature_set=feature_set, jobs=jobs)


@app.command()
def fit_stress(
    acoustic: Path, measured: Path, grid: Path, target: Path, method: str = "default", jobs: Jobs = 1
) -> None:
    from siann.stress.fit import fit_stress_model

    fit_stress_model(acoustic, measured, grid, target, method=method, jobs=jobs)


@app.command()
def compare_stress(model: Path, measured: Path) -> None:
    from siann.stress.experiment import run_experiment

    run_experiment(model, measured)


@app.command()
def report_stress(data: Path, exp: Path, systems: list[str], command: str = "") -> None:
    from siann.reports.stress_report import write_stress_report

    write_stress_report(data, exp, systems, command)


@app.command()
def report_keywords(data: Path, exp: Path, systems: list[str], command: str = "") -> None:
    from siann.reports.kws_report import write_kws_report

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
    from siann.reports.search_report import search_index

    search_index(data, exp, target, keywords=keywords, method=method, command=command, jobs=jobs)


@app.command()
def check_options(
    language: str,
    method: str,
    mfcc_config: Annotated[Path, typer.Option()],
    unknown_word: str = "",
    pitch: Switch = Switch.false,
    pitch_config: Path | None = None,
    keywords: Path | None = None,
    feature_set: str | None = None,
    dict_dir: Annotated[Path | None, typer.Option("--dict")] = None,
    lang: Path | None = None,
    gmm: Path | None = None,
    alignments: Path | None = None,
    lattices: Path | None = None,
    share_with: Path | None = None,
    network: Path | None = None,
    prepared: Path | None = None,
) -> None:
    """Finds a mistake before any stage runs. Stage 0 checks its own inputs, as no stage comes before it."""
    from siann.cli import recipe_options as check
    from siann.text.languages import load_language

    spoken = load_language(language)
    check.method(method, spoken)
    check.features(mfcc_config, pitch_config)
    if keywords:
        check.keywords(keywords, spoken)
    if feature_set:
        check.feature_set(feature_set)
    if lang:
        check.lang(lang, spoken)
    elif dict_dir:
        check.dict_dir(dict_dir, unknown_word, spoken)
    if gmm and lang:
        check.gmm(gmm, lang, mfcc_config, spoken, pitch=bool(pitch))
    if alignments:
        check.alignments(alignments, prepared)
    if lattices:
        check.lattices(lattices)
    if share_with:
        check.share_with(share_with, spoken)
    if network:
        check.network(network, spoken)


@app.command()
def copy_model(source: Path, target: Path) -> None:
    from siann.acoustic.folder import ModelFolder, write_model

    model = ModelFolder(source)
    write_model(target, model.settings, model.files)


def main() -> None:
    run(app)
