"""Data and lang directories, and feeding Kaldi's jobs."""

from pathlib import Path
from typing import Annotated

import typer

from siann.cli.recipe.arguments import Switch

app = typer.Typer()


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
def write_lang(
    dict_dir: Path,
    unknown_word: str,
    lang: Path,
    position_dependent_phones: Switch = Switch.true,
    num_nonsil_states: Annotated[int, typer.Option(min=1)] = 3,
    num_sil_states: Annotated[int, typer.Option(min=1)] = 5,
    sil_prob: float = 0.5,
    share_silence_phones: Switch = Switch.false,
    phone_symbol_table: Path | None = None,
) -> None:
    from siann.kaldi.lang import write_lang_dir

    write_lang_dir(
        dict_dir,
        unknown_word,
        lang,
        position_dependent=bool(position_dependent_phones),
        spoken_states=num_nonsil_states,
        silent_states=num_sil_states,
        silence_probability=sil_prob,
        share_silence=bool(share_silence_phones),
        phone_table=phone_symbol_table,
    )


@app.command()
def write_phone_loop(lang: Path, target: Path, bigram: Path | None = None) -> None:
    from siann.kaldi.lang import write_phone_loop
    from siann.kaldi.timings import read_ctm

    write_phone_loop(
        lang, ([phone.label for phone in own] for own in read_ctm(bigram).values()) if bigram else None, target
    )


@app.command()
def feature_options(program: str, config: Path) -> None:
    from siann.kaldi.options import checked_options

    print(*checked_options(program, config), sep="\n")


@app.command()
def wav_archive(data: Path, mfcc_config: Annotated[Path, typer.Option()]) -> None:
    from siann.kaldi.jobs import write_wav_archive

    write_wav_archive(data, mfcc_config)


@app.command()
def gather_features(data: Path, folder: Path) -> None:
    from siann.kaldi.jobs import gather_features

    gather_features(data, folder)


@app.command()
def count_alignments(data: Path, folder: Path) -> None:
    from siann.kaldi.jobs import count_alignments

    count_alignments(data, folder)
