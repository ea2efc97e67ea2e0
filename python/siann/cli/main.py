"""`siann`: the commands' arguments. Each imports late, so that none pays for another's libraries."""

import sys
from pathlib import Path
from typing import Annotated, Literal

import typer
from typer import Argument, Option

from siann.cli.running import new_app, run, start_quickly
from siann.errors import SiannError

app = new_app("English lexical stress and Taiwanese keyword spotting.")

OneAudio = Annotated[
    Path | None,
    Argument(metavar="AUDIO", help="An audio file, or a folder of them with transcripts.", show_default=False),
]
ManyAudio = Annotated[
    list[Path] | None, Argument(metavar="AUDIO...", help="Audio files or folders.", show_default=False)
]
Text = Annotated[
    str | None, Argument(metavar="TEXT", help="What is said, or a .txt or .lab file that holds it.", show_default=False)
]
Data = Annotated[
    Path | None, Option(help="A Kaldi data directory, in place of audio files. Its wav.scp commands are run.")
]
Model = Annotated[str, Option(help="en, tw or a model folder.")]
Lexicon = Annotated[Path | None, Option(help="Words and their phones, which replace the entries that they name.")]
Method = Annotated[str | None, Option(help="One of the papers' methods, in place of the default.")]
Jobs = Annotated[int, Option("--nj", min=1, max=1024, help="Recordings to work on at once.")]
OutputDir = Annotated[Path | None, Option(help="Where --format textgrid writes one file for each recording.")]
Channel = Annotated[int | None, Option(min=1, help="Use only this channel, counted from 1.")]
LanguageCode = Literal["en", "tw"]


def _show_version(is_asked: bool) -> None:
    if is_asked:
        from importlib.metadata import version

        print("siann", version("siann"))
        raise typer.Exit


@app.callback()
def options(
    version: Annotated[bool, Option("--version", callback=_show_version, help="Show the version and exit.")] = False,
) -> None:
    pass


@app.command()
def stress(
    audio: OneAudio = None,
    text: Text = None,
    data: Data = None,
    model: Model = "en",
    lexicon: Lexicon = None,
    method: Method = None,
    form: Annotated[Literal["tsv", "json", "textgrid"], Option("--format", case_sensitive=False)] = "tsv",
    output_dir: OutputDir = None,
    plot: Annotated[Path | None, Option(help="Draw to this .png, .svg or .pdf file, or into this folder.")] = None,
    channel: Channel = None,
    jobs: Jobs = 1,
) -> None:
    """Say which syllable of each polysyllable was stressed, and whether that was right."""
    start_quickly()
    from siann.cli.batch import Batch
    from siann.cli.stress import write_stress
    from siann.stress.detector import StressDetector

    with Batch([audio] if audio else [], data, jobs, needs_text=True, text=text, channel=channel) as batch:
        batch.check_output(form, output_dir)
        write_stress(StressDetector(model, method=method, lexicon=lexicon), batch, form, output_dir, plot)


@app.command()
def spot(
    keywords: Annotated[Path, Option(help="One keyword on each line, or a NIST kwlist.", show_default=False)],
    audio: Annotated[
        list[Path] | None,
        Argument(metavar="AUDIO...", help="Audio files or folders, or - for live audio on standard input."),
    ] = None,
    data: Data = None,
    model: Model = "tw",
    show_all: Annotated[bool, Option("--all", help="Add rejected candidates, and each verifier's score.")] = False,
    method: Method = None,
    threshold: Annotated[
        float, Option(min=0, max=1, help="The least score accepted, where a keyword gives none.")
    ] = 0.5,
    lexicon: Lexicon = None,
    rate: Annotated[
        int, Option(min=4000, max=768000, help="Of raw 16-bit little-endian mono PCM on standard input.")
    ] = 16000,
    form: Annotated[
        Literal["tsv", "json", "ctm", "textgrid", "kwslist"], Option("--format", case_sensitive=False)
    ] = "tsv",
    output_dir: OutputDir = None,
    channel: Channel = None,
    jobs: Jobs = 1,
) -> None:
    """Find keywords in recordings, or in live audio."""
    start_quickly()
    from siann.cli.batch import Batch
    from siann.cli.spot import write_hits
    from siann.kws.spotter import Spotter

    with Batch(audio or [], data, jobs, channel=channel) as batch:
        batch.check_output(form, output_dir)
        spotter = Spotter(keywords, model, method=method, threshold=threshold, near_misses=show_all, lexicon=lexicon)
        write_hits(spotter, batch, form, output_dir, kwlist=keywords.name, raw_rate=rate, measures=show_all)


@app.command()
def align(
    audio: OneAudio = None,
    text: Text = None,
    data: Data = None,
    model: Model = "en",
    level: Annotated[Literal["word", "phone", "gap"], Option()] = "word",
    lexicon: Lexicon = None,
    form: Annotated[Literal["ctm", "json", "textgrid"], Option("--format", case_sensitive=False)] = "ctm",
    output_dir: OutputDir = None,
    channel: Channel = None,
    jobs: Jobs = 1,
) -> None:
    """Find when each word or phone was spoken."""
    start_quickly()
    from siann.acoustic.align import Aligner
    from siann.cli.align import write_alignments
    from siann.cli.batch import Batch

    with Batch([audio] if audio else [], data, jobs, needs_text=True, text=text, channel=channel) as batch:
        batch.check_output(form, output_dir)
        write_alignments(Aligner(model, lexicon=lexicon), batch, level, form, output_dir)


@app.command()
def pitch(
    audio: ManyAudio = None,
    data: Data = None,
    form: Annotated[Literal["tsv", "json"], Option("--format", case_sensitive=False)] = "tsv",
    channel: Channel = None,
    jobs: Jobs = 1,
) -> None:
    """Track pitch and volume, every 10 ms."""
    start_quickly()
    from siann.cli.batch import Batch
    from siann.cli.pitch import write_pitch

    with Batch(audio or [], data, jobs, channel=channel) as batch:
        write_pitch(batch, form)


@app.command()
def validate(
    paths: Annotated[
        list[Path] | None, Argument(help="Corpora, lexicons or keyword lists; the options say which is which.")
    ] = None,
    data: Annotated[Path | None, Option(help="A corpus, a data directory or a manifest.")] = None,
    keywords: Annotated[Path | None, Option(help="A keyword list.")] = None,
    dict_dir: Annotated[
        Path | None, Option("--dict", help="A dict directory or a lexicon, as a recipe takes it.")
    ] = None,
    lang: Annotated[Path | None, Option(help="A lang directory.")] = None,
    lexicon: Lexicon = None,
    model: Annotated[str | None, Option(help="Read the text as this model does.")] = None,
    language: Annotated[LanguageCode | None, Option(help="By default, the one that reads more of the text.")] = None,
    run_commands: Annotated[
        bool, Option("--run-commands", help="Run wav.scp's commands to check their audio. Otherwise they are listed.")
    ] = False,
    jobs: Jobs = 1,
) -> None:
    """List all that is wrong with a corpus, a lexicon or a keyword list, by file and line."""
    from siann.corpora.validate import kind_of, print_problems

    named = [(dict_dir, "dict"), (lang, "dict"), (lexicon, "lexicon"), (data, "data"), (keywords, "keywords")]
    inputs = [(path, kind) for path, kind in named if path] + [(path, kind_of(path)) for path in paths or []]
    if not inputs:
        raise SiannError("name a corpus, a lexicon or a keyword list")
    raise typer.Exit(int(print_problems(inputs, language, model, jobs, run_commands=run_commands) > 0))


@app.command()
def prepare(
    source: Annotated[
        Path, Argument(help="A folder of audio with .txt or .lab transcripts, or a CSV or TSV manifest.")
    ],
    target: Annotated[Path, Argument(help="The data directory to make.")],
) -> None:
    """Make a Kaldi data directory from a folder or a table."""
    from siann.corpora.layouts import read_speech
    from siann.kaldi.data_tools import write_new_copy

    utterances, problems = read_speech(source)
    write_new_copy(target, utterances, problems)
    raise typer.Exit(int(bool(problems)))


@app.command("import")
def import_model(
    source: Annotated[Path, Argument(help="A trained Kaldi GMM, nnet3 or chain directory, such as exp/tri3.")],
    target: Annotated[Path, Argument(help="The model folder to make.")],
    lang: Annotated[Path, Option(help="The lang directory that it was trained with.")],
    mfcc_config: Annotated[
        Path | None, Option(help="The options of its MFCCs; by default, the file in its recipe's conf/ that fits.")
    ] = None,
    fbank_config: Annotated[Path | None, Option(help="The same, for filterbanks.")] = None,
    plp_config: Annotated[Path | None, Option(help="The same, for PLP.")] = None,
    pitch_config: Annotated[
        Path | None, Option(help="For a model with pitch; by default, pitch.conf beside the other options.")
    ] = None,
    pitch_postprocess_config: Annotated[Path | None, Option(help="The options of process-kaldi-pitch-feats.")] = None,
    online_pitch_config: Annotated[Path | None, Option(help="For a model with online pitch.")] = None,
    ivector_extractor: Annotated[
        Path | None, Option(help="The directory with its final.ie; by default, the one that fits in its exp/.")
    ] = None,
    language: Annotated[
        LanguageCode | None, Option(help="Read text with this built-in reader alone, and not with lang's lexicon.")
    ] = None,
    prosody: Annotated[
        Literal["stress", "tone"] | None, Option(help="What the digits on its phones mean; by default it is derived.")
    ] = None,
) -> None:
    """Make a model folder from a Kaldi GMM, nnet3 or chain directory."""
    from siann.kaldi.inventories import read_inventory
    from siann.text.languages import load_language
    from siann.training.importing import folder, front_ends

    if (target / "model.json").exists():
        raise SiannError(f"{target}: already holds a model; name a new folder")
    inventory = load_language(language).inventory if language else read_inventory(lang, prosody)
    configs = front_ends.Configs(
        mfcc_config, fbank_config, plp_config, pitch_config, online_pitch_config, pitch_postprocess_config
    )
    folder.import_model(source, lang, inventory, target, configs, ivector_extractor)


@app.command()
def calibrate(
    target: Annotated[Path, Argument(metavar="NEW_FOLDER", help="The model folder to make.")],
    model: Annotated[str, Option(help="en, tw or a model folder, such as `siann import` makes.", show_default=False)],
    data: Annotated[
        Path, Option(help="Transcribed speech: a data directory, whose commands are run, a folder or a manifest.")
    ],
    lexicon: Lexicon = None,
    jobs: Jobs = 1,
) -> None:
    """Fit a model's keyword verifiers and thresholds on a little transcribed speech."""
    from siann.training.calibration import calibrate

    calibrate(model, data, target, lexicon=lexicon, jobs=jobs)
    print(f"  done: give --model {target} to `siann spot`", file=sys.stderr)


def main() -> None:
    run(app)
