"""Any corpus that a user names, whichever layout it has."""

from pathlib import Path
from types import ModuleType

from siann.corpora import common_voice, demo, librispeech, placenames, speechocean, suisiann, tw_dictionary
from siann.corpora.corpus import SPLITS, Corpus, split_by, split_fairly, split_named
from siann.corpora.download import ARCHIVES, download_corpus
from siann.corpora.plain import read_parts, read_plain
from siann.errors import Problem, SiannError, note, raise_problems
from siann.kaldi.data import Utterance
from siann.text.words import Language

# Each has `matches(folder)` and `load(folder)`, which gives only the splits that the corpus's makers made.
LAYOUTS = (speechocean, placenames, common_voice, suisiann, tw_dictionary, librispeech)


def layout_of(folder: Path) -> ModuleType | None:
    return next((layout for layout in LAYOUTS if layout.matches(folder)), None)


def load_corpus(name: str, language: Language, scratch: Path) -> Corpus:
    """With all of train, dev and test."""
    if name == "demo":
        return demo.synthesise(language, scratch)
    folder = downloaded(name) or Path(name)
    if not folder.exists():
        raise SiannError(f"{name}: no such corpus; give demo, {', '.join(ARCHIVES)} or a folder")
    corpus = read_corpus(folder)
    ensure_train(corpus, folder)
    if missing := {split: share for split, share in corpus.shares.items() if split not in corpus.splits}:
        train, key = corpus.splits["train"], corpus.split_key
        if len(train) <= len(missing):
            raise_problems(corpus.left_out)
        if key and len(set(map(key, train))) <= len(missing) < len(train):
            note(folder, "has too few speakers to hold any out, so it is split by what is said")
            key = None
        corpus.splits |= split_by(train, key, missing) if key else split_fairly(train, missing)
    return corpus


def downloaded(name: str) -> Path | None:
    """The folder of a corpus that siann knows by name."""
    return download_corpus(ARCHIVES[name], Path("downloads", name)) if name in ARCHIVES else None


def read_corpus(path: Path) -> Corpus:
    """With the splits that it comes in. A corpus without any is all train."""
    if layout := layout_of(path):
        return layout.load(path)
    if parts := _split_folders(path):
        return Corpus("own", *read_parts(path, parts))
    utterances, problems = read_plain(path)
    return Corpus("own", {"train": utterances}, problems)


def read_speech(path: Path) -> tuple[list[Utterance], list[Problem]]:
    """All of a corpus as one list."""
    if not (layout := layout_of(path)):
        return read_plain(path)
    corpus = layout.load(path)
    if len(corpus.splits) > 1:
        note(path, f"its splits ({', '.join(corpus.splits)}) are put together; name one's folder to keep them apart")
    if corpus.unused:
        note(path, f"files that no row uses: {len(corpus.unused)}; `siann validate` names some")
    return corpus.utterances, corpus.left_out


def ensure_train(corpus: Corpus, path: Path) -> None:
    """Someone who names only held-out speech, such as LibriSpeech's dev-clean, means to train on it."""
    if "train" not in corpus.splits:
        split = min(corpus.splits, key=SPLITS.index)
        note(path, f"has no train split, so its {split} speech is trained on; report no results on that speech")
        corpus.splits = {"train": corpus.splits.pop(split), **corpus.splits}


def _split_folders(folder: Path) -> dict[str, Path]:
    """Empty unless there is one to train on."""
    found: dict[str | None, Path] = {}
    for path in sorted(folder.glob("*/"), key=lambda path: path.name.lower()):
        if path.is_dir():
            found.setdefault(split_named(path.name), path)
    # A data directory may keep its audio in a folder named train.
    if "train" not in found or ((folder / "wav.scp").is_file() and not (found["train"] / "wav.scp").is_file()):
        return {}
    return {split: found[split] for split in SPLITS if split in found}
