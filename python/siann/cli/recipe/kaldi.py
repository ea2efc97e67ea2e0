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
def fix_data_in_place(data: Path, utt_extra_files: str = "", spk_extra_files: str = "") -> None:
    from siann.kaldi.tidy import fix_in_place

    fix_in_place(data, dict.fromkeys(utt_extra_files.split(), "id") | dict.fromkeys(spk_extra_files.split(), "speaker"))


@app.command()
def validate_data(
    data: Path,
    no_feats: Switch = Switch.false,
    no_text: Switch = Switch.false,
    no_spk_sort: Switch = Switch.false,
    non_print: Switch = Switch.false,
) -> None:
    from siann.errors import raise_problems
    from siann.kaldi.tidy import find_problems

    problems = find_problems(
        data,
        needs_features=not no_feats,
        needs_text=not no_text,
        needs_speaker_order=not no_spk_sort,
        needs_printable_text=not non_print,
    )
    raise_problems(problems)
    print(f"{data}: no problems")


@app.command()
def split_data(data: Path, jobs: Annotated[int, typer.Argument(min=1)], per_utt: Switch = Switch.false) -> None:
    from siann.kaldi.splits import split_data_dir

    print(split_data_dir(data, jobs, per_utterance=bool(per_utt)))


@app.command()
def subset_data(choice: str, data: Path, count: Annotated[int, typer.Argument(min=1)], subset: Path) -> None:
    from siann.kaldi.subsets import Choice, write_counted_subset

    write_counted_subset(data, count, Choice(choice), subset)


@app.command()
def subset_listed(field: str, listing: Path, data: Path, subset: Path) -> None:
    from siann.kaldi.subsets import write_listed_subset

    write_listed_subset(data, listing, field, subset)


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
        lang, ([phone.label for phone in tier] for tier in read_ctm(bigram).values()) if bigram else None, target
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
def gather_features(
    data: Path,
    jobs: int,
    parts: str,
    logs: str,
    listing: Path,
    mfcc_config: Path,
    write_utt2num_frames: Switch = Switch.true,
    write_utt2dur: Switch = Switch.true,
) -> None:
    """JOB in `parts` and `logs` stands for each job's number."""
    from siann.kaldi.jobs import gather_features, write_lengths

    scps, log_files = ([Path(name.replace("JOB", str(job + 1))) for job in range(jobs)] for name in (parts, logs))
    gather_features(data, scps, log_files, listing)
    write_lengths(data, mfcc_config, frames=bool(write_utt2num_frames), seconds=bool(write_utt2dur))


@app.command()
def count_alignments(data: Path, folder: Path) -> None:
    from siann.kaldi.jobs import count_alignments

    count_alignments(data, folder)
