"""Checks of a recipe's options, each named for its option. They read the inputs as the stages will."""

import tempfile
from pathlib import Path

from siann.errors import SiannError
from siann.files import read_json, read_text
from siann.kaldi.data import read_utterances, spread
from siann.kaldi.lang import base_phone, read_symbols, write_lang_dir
from siann.kaldi.options import checked_options
from siann.kaldi.timings import AlignmentFolder
from siann.kws import methods as keyword_methods
from siann.stress import methods as stress_methods
from siann.stress.thesis.features import NAMES
from siann.text.keyword_lists.keywords import read_keywords
from siann.text.words import Language
from siann.training.importing import feature_options, import_gmm

SAMPLED_UTTERANCES = 50
LANG_FILES = ["phones.txt", "words.txt", "L.fst", "topo", "oov.int"]
LANG_FILES += [f"phones/{name}" for name in ("silence.csl", "optional_silence.txt", "disambig.int", "sets.int")]
LANG_FILES += ["phones/align_lexicon.int"]


def method(name: str, language: Language) -> None:
    if language.tonal:
        keyword_methods.check_method(name, dict.fromkeys(keyword_methods.METHODS))
    else:
        stress_methods.check_method(name)


def keywords(path: Path, language: Language) -> None:
    read_keywords(path, language)


def feature_set(names: str) -> None:
    if unknown := set(names.split("+")) - set(NAMES):
        raise SiannError(f"--feature-set: no feature is named '{min(unknown)}'; join some with +: {' '.join(NAMES)}")


def features(mfcc_config: Path, pitch_config: Path | None) -> None:
    checked_options("compute-mfcc-feats", mfcc_config)
    feature_options([mfcc_config])
    if pitch_config:
        checked_options("compute-kaldi-pitch-feats", pitch_config)


def dict_dir(folder: Path, unknown_word: str, language: Language) -> None:
    with tempfile.TemporaryDirectory() as scratch:
        write_lang_dir(folder, unknown_word, Path(scratch), position_dependent=False)
        _check_phones(f"--dict {folder}", Path(scratch), language)


def lang(folder: Path, language: Language) -> None:
    _require("--lang", folder, LANG_FILES, "give a lang directory, as utils/prepare_lang.sh makes")
    _check_phones(f"--lang {folder}", folder, language)


def gmm(folder: Path, lang: Path, mfcc_config: Path, language: Language, *, pitch: bool) -> None:
    _require("--gmm", folder, ["final.mdl", "tree"], "give a trained GMM directory")
    if (folder / "phones.txt").exists() and _phones(folder) != _phones(lang):
        raise SiannError(f"--gmm {folder} has other phones than --lang {lang}; give the lang that it was trained with")
    with tempfile.TemporaryDirectory() as scratch:
        import_gmm(folder, lang, mfcc_config, None, language, Path(scratch))
        has_pitch = "pitch" in read_json(Path(scratch, "model.json"))["settings"]["features"]
    if has_pitch != pitch:
        raise SiannError(f"--gmm {folder} needs --pitch {str(has_pitch).lower()}, as it was trained")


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
    names = ("examples.json", "audio.bin", "pulses.bin", "frames.bin", "units.bin")
    _require("--share-with", folder, [f"network/examples/{name}" for name in names], remedy)
    if read_json(folder / "network/examples/examples.json")["language"] == language.code:
        raise SiannError(f"--share-with {folder} is of this language; {remedy}, or use --more-train")


def network(folder: Path, language: Language) -> None:
    names = [f"network/training/{name}" for name in ("trained.json", f"{language.code}.onnx")]
    _require("--network", folder, names, "give the exp/<name> of a run that was given --share-with this one")


def _require(option: str, folder: Path, names: list[str], remedy: str) -> None:
    if missing := [name for name in names if not (folder / name).is_file()]:
        raise SiannError(f"{option} {folder} has no {missing[0]}; {remedy}")


def _phones(folder: Path) -> dict[str, int]:
    return {phone: number for phone, number in read_symbols(folder / "phones.txt").items() if phone[0] != "#"}


def _check_phones(option: str, lang: Path, language: Language) -> None:
    present = {base_phone(phone).casefold() for phone in _phones(lang)}
    if missing := [phone for phone in language.phones if phone.casefold() not in present]:
        raise SiannError(f"{option} lacks the phones {' '.join(missing)}; add them to nonsilence_phones.txt")
