"""Checks of a recipe's options, each named for its option. They read the inputs as the stages will."""

import io
import tempfile
from contextlib import redirect_stderr
from pathlib import Path

from siann.audio.source import SAMPLE_RATE
from siann.errors import SiannError
from siann.files import read_json, read_text
from siann.kaldi.data import read_utterances, spread
from siann.kaldi.inventories import LANG_FILES
from siann.kaldi.lang import write_lang_dir
from siann.kaldi.options import checked_options, read_options
from siann.kaldi.timings import AlignmentFolder
from siann.kws import methods as keyword_methods
from siann.model.folder import ModelFolder
from siann.model.front_end import LogMel
from siann.stress import methods as stress_methods
from siann.stress.thesis.features import NAMES
from siann.text.keyword_lists.keywords import read_keywords
from siann.text.words import Language
from siann.training.importing.folder import import_model
from siann.training.importing.front_ends import Configs, read_front_end
from siann.training.network.examples import FILES

SAMPLED_UTTERANCES = 50
# What Kaldi's programs read of a lang directory, beyond what its inventory comes from.
GRAPH_FILES = ("L.fst", "topo", "oov.int", "phones/optional_silence.txt", "phones/disambig.int", "phones/sets.int")


def method(name: str, job: str, language: Language) -> None:
    if job == "stress":
        stress_methods.check_method(name)
    else:
        fitted = keyword_methods.METHODS if language.inventory.tones else keyword_methods.TONELESS_METHODS
        keyword_methods.check_method(name, fitted)


def keywords(path: Path, language: Language) -> None:
    read_keywords(path, language)


def feature_set(names: str) -> None:
    if unknown := set(names.split("+")) - set(NAMES):
        raise SiannError(f"--feature-set: no feature is named '{min(unknown)}'; join some with +: {' '.join(NAMES)}")


def features(mfcc_config: Path, pitch_config: Path | None, *, pitch: bool) -> None:
    checked_options("compute-mfcc-feats", mfcc_config)
    rate = read_front_end("mfcc", mfcc_config).sample_frequency
    if pitch_config:
        checked_options("compute-kaldi-pitch-feats", pitch_config)
    pitch_options = read_options(pitch_config) if pitch_config else {}
    if pitch and float(pitch_options.get("sample-frequency", SAMPLE_RATE)) != rate:
        raise SiannError(f"--pitch true needs a --pitch-config with --sample-frequency={rate:g}, as in {mfcc_config}")


def dict_dir(folder: Path, unknown_word: str) -> None:
    with tempfile.TemporaryDirectory() as scratch:
        write_lang_dir(folder, unknown_word, Path(scratch), position_dependent=False)


def lang(folder: Path) -> None:
    _require("--lang", folder, [*LANG_FILES, *GRAPH_FILES], "give a lang directory, as utils/prepare_lang.sh makes")


def gmm(folder: Path, lang: Path, configs: Configs, extractor: Path | None, language: Language, *, pitch: bool) -> None:
    _require("--gmm", folder, ["final.mdl", "tree"], "give a trained GMM, nnet3 or chain directory")
    # Stage 3 says which files it finds.
    with tempfile.TemporaryDirectory() as scratch, redirect_stderr(io.StringIO()):
        import_model(folder, lang, language.inventory, Path(scratch), configs, extractor)
        front_end = ModelFolder(scratch).front_end
    if pitch and (isinstance(front_end, LogMel) or not front_end.pitch):
        raise SiannError(f"--gmm {folder} needs --pitch false, as it was trained")


def alignments(folder: Path, prepared: Path | None) -> None:
    """With the training data, if stage 0 has `prepared` it and will not run again."""
    timings, errors = AlignmentFolder(folder if folder.is_dir() else folder.parent), []
    for utterance in spread(read_utterances(prepared), SAMPLED_UTTERANCES) if prepared else ():
        try:
            timings.tiers(utterance)
            return
        except SiannError as error:
            errors.append(f"'{utterance.id}' {error}")
    if errors:
        raise SiannError(f"--alignments {folder} is not of this corpus, where {errors[0]}; check its ids")


def lattices(folder: Path) -> None:
    remedy = "give a folder with dev/ and test/, each with lat.N.gz and num_jobs"
    for split in ("dev", "test"):
        _require("--lattices", folder, [f"{split}/num_jobs"], remedy)
        if not (jobs := read_text(folder / split / "num_jobs").strip()).isdecimal():
            raise SiannError(f"{folder / split / 'num_jobs'}: must hold the number of lat.N.gz files")
        _require("--lattices", folder, [f"{split}/lat.{job + 1}.gz" for job in range(int(jobs))], remedy)


def share_with(folder: Path, language: Language) -> None:
    remedy = "give the other recipe's exp/<name>, after its stage 5"
    names = ("examples.json", *FILES)
    _require("--share-with", folder, [f"network/examples/{name}" for name in names], remedy)
    if read_json(folder / "network/examples/examples.json")["language"] == language.code:
        raise SiannError(f"--share-with {folder} is of this language; {remedy}, or use --more-train")


def network(folder: Path, language: Language) -> None:
    names = [f"network/training/{name}" for name in ("trained.json", f"{language.code}.onnx")]
    _require("--network", folder, names, "give the exp/<name> of a run that was given --share-with this one")


def _require(option: str, folder: Path, names: list[str], remedy: str) -> None:
    if missing := [name for name in names if not (folder / name).is_file()]:
        raise SiannError(f"{option} {folder} has no {missing[0]}; {remedy}")
