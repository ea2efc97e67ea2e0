"""`siann-recipe`: the Python halves of the recipes' steps. Each imports late, as a recipe starts hundreds of them."""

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
    prepare_corpus(corpus, spoken, target, more_train=more_train, unseen=unseen, labels=labels, keep_text=keep_text, jobs=jobs)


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
def subset_data(data: Path, count: Annotated[int, typer.Argument(min=1)], subset: Path, shortest: Switch = Switch.false) -> None:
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

    write_phone_loop(lang, ([phone.label for phone in own] for own in read_ctm(bigram).values()) if bigram else None, target)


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
def write_alignments(data: Path, lang: Path, folder: Path) -> None:
    from siann.reports.intervals import write_kaldi_alignments

    write_kaldi_alignments(data, lang, folder)


@app.command()
def write_examples(language: str, data: Path, alignments: Path, folder: Path, labels: Path | None = None, lexicon: Path | None = None) -> None:
    from siann.acoustic.training.examples import write_examples
    from siann.kaldi.data import read_utterances
    from siann.stress.labels import read_labels
    from siann.text.languages import load_language

    spoken = load_language(language, lexicon)
    write_examples(data, alignments, spoken, read_labels(labels, read_utterances(data), spoken, whole=False) if labels else {}, folder)


@app.command()
def train_network(folder: Path, examples: list[Path], epochs: Annotated[int, typer.Option(min=1)], jobs: Jobs = 1) -> None:
    from siann.acoustic.training.train import train_network

    train_network(examples, folder, epochs=epochs, jobs=jobs)


def main() -> None:
    run(app)
