"""LibriSpeech's layout: `subset/speaker/chapter/`, each with its recordings and one `.trans.txt` for them all."""

import re
from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from pathlib import Path

from siann.audio.source import Source
from siann.corpora.corpus import SPLITS, Corpus, is_audio_name, split_named, stem_of
from siann.errors import Problem
from siann.folders import list_files
from siann.kaldi.data import Utterance, read_table

TRANSCRIPTS = re.compile(r"([^.]+-[^.]+\.)?trans\.txt", re.IGNORECASE)
# From the folder that the archives were unpacked in: LibriSpeech, a subset, a speaker, a chapter.
MAX_DEPTH = 4


def matches(folder: Path) -> bool:
    # A data directory may keep such a tree inside it, and says for itself what is used.
    if (folder / "wav.scp").is_file() or any(folder.glob("*/wav.scp")):
        return False
    paths = (path for depth in range(MAX_DEPTH + 1) for path in folder.glob("*/" * depth + "*.[tT][xX][tT]"))
    return any(TRANSCRIPTS.fullmatch(path.name) and not _is_for_one_recording(path) for path in paths)


def load(folder: Path) -> Corpus:
    files, unreadable = list_files(folder)
    corpus = Corpus("librispeech", {}, unreadable, split_key=lambda u: u.speaker)
    recordings = defaultdict(list)
    for path in files:
        if is_audio_name(path.name):
            recordings[stem_of(path.name)].append(path)
    splits = _splits_of([path for path in files if TRANSCRIPTS.fullmatch(path.name)], folder)
    firsts: dict[str, tuple[Utterance, str]] = {}
    # Test first, so that speech which is in two splits is not trained on.
    for table, split in sorted(splits.items(), key=lambda item: -SPLITS.index(item[1])):
        for u in _read_transcripts(table, recordings, corpus.left_out):
            first, first_split = firsts.setdefault(u.id, (u, split))
            if first is u:
                corpus.splits.setdefault(split, []).append(u)
            elif (first.text, first_split) == (u.text, split):
                # Mini LibriSpeech is a part of the whole, and unpacks into the same folder.
                corpus.unused.append(Problem(u.source.location, f"is a second copy of {first.source.location}"))
            else:
                corpus.left_out.append(Problem(u.where, f"has the same id, '{u.id}', as {first.where}; keep one"))
    for stem, paths in recordings.items():
        for path in paths:
            if stem in firsts:
                corpus.unused.append(Problem(str(path), "no row uses this file"))
            else:
                corpus.left_out.append(Problem(str(path), f"has no transcript; add a line for {stem} to its trans.txt"))
    corpus.splits = {split: corpus.splits[split] for split in SPLITS if split in corpus.splits} or {"train": []}
    return corpus


def _is_for_one_recording(path: Path) -> bool:
    return any(other.stem == path.stem and is_audio_name(other.name) for other in path.parent.iterdir())


def _splits_of(tables: Sequence[Path], folder: Path) -> dict[Path, str]:
    """By the subset's name, such as dev-clean. That is `folder` itself if none lies inside it."""

    def split_of(names: Sequence[str]) -> str | None:
        return next(filter(None, (split_named(re.split(r"[-_. ]", name)[0]) for name in reversed(names))), None)

    inner = {table: split_of(table.parent.relative_to(folder).parts) for table in tables}
    outer = None if any(inner.values()) else split_of([folder.resolve().name])
    return {table: split or outer or "train" for table, split in inner.items()}


def _read_transcripts(
    table: Path, recordings: Mapping[str, list[Path]], left_out: list[Problem]
) -> Iterator[Utterance]:
    """Takes the files that it uses out of `recordings`."""
    for key, (text, where) in read_table(table, left_out).items():
        found = [path for path in recordings.get(key, ()) if path.is_relative_to(table.parent)]
        if not found:
            left_out.append(Problem(where, f"'{key}' has no audio; add {key}.flac beside it or remove this line"))
            continue
        audio = min(found, key=lambda path: (path.parent != table.parent, path.suffix.lower() != ".flac"))
        recordings[key].remove(audio)
        if text := " ".join(text.split()):
            yield Utterance(key, Source(str(audio)), text, key.split("-")[0] or key, key, where, str(audio))
        else:
            left_out.append(Problem(where, f"'{key}' has an empty transcript; write what is said"))
