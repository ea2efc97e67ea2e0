"""What every corpus loader returns, and how a corpus without its own splits gets them."""

import hashlib
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from unicodedata import normalize

from siann.errors import Problem, SiannError
from siann.kaldi.data import Utterance
from siann.text.stress_places import Labels

AUDIO_SUFFIXES = (".wav", ".flac", ".mp3", ".ogg", ".opus", ".sph", ".m4a")
DEFAULT_SHARES = {"dev": 0.1, "test": 0.1}
MIN_SPEAKERS_TO_SPLIT_BY = 6


@dataclass
class Corpus:
    kind: str
    splits: dict[str, list[Utterance]]
    left_out: list[Problem] = field(default_factory=list)
    labels: Labels = field(default_factory=dict)


def shuffled(keys: Iterable[str]) -> list[str]:
    """An order that looks random but is the same on every machine."""
    return sorted(set(keys), key=lambda key: hashlib.sha1(key.encode()).digest())


def split_by(
    utterances: Sequence[Utterance], key: Callable[[Utterance], str], shares: Mapping[str, float], rest: str = "train"
) -> dict[str, list[Utterance]]:
    """Utterances with the same key stay together."""
    keys = shuffled(map(key, utterances))
    if len(keys) <= len(shares):
        raise SiannError(f"{len(utterances)} usable utterances are too few to split; add more speech")
    names = [name for name, share in shares.items() for _ in range(max(1, round(share * len(keys))))]
    split_of = dict(zip(keys, names, strict=False))
    return {name: [u for u in utterances if split_of.get(key(u), rest) == name] for name in (rest, *shares)}


def split_fairly(
    utterances: Sequence[Utterance], shares: Mapping[str, float] = DEFAULT_SHARES
) -> dict[str, list[Utterance]]:
    """By speaker if there are enough labelled ones, and otherwise by what is said."""
    if MIN_SPEAKERS_TO_SPLIT_BY <= len({u.speaker for u in utterances}) < len(utterances):
        return split_by(utterances, lambda u: u.speaker, shares)
    return split_by(utterances, lambda u: u.text.casefold(), shares)


def audio_files(folder: Path) -> list[Path]:
    found = (path for path in folder.rglob("*") if path.suffix.lower() in AUDIO_SUFFIXES)
    # macOS leaves a "._" twin of each file on foreign disks.
    return sorted(path for path in found if not path.name.startswith(".") and not path.is_dir())


def audio_by_stem(folder: Path) -> dict[str, str]:
    """Corpora are often re-encoded without their lists being changed, so the ending cannot be relied on."""
    return {stem_of(path.name): str(path) for path in audio_files(folder)}


def stem_of(name: str) -> str:
    return normalize("NFC", Path(name.replace("\\", "/")).stem)
