"""What the corpus loaders share: their result, finding audio, and splitting a corpus that has no splits."""

import hashlib
import os
from collections import defaultdict
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from unicodedata import normalize

from siann.audio.source import AUDIO_SUFFIXES, Source
from siann.errors import Problem, SiannError, some_of
from siann.folders import list_files, note_unused
from siann.kaldi.data import Utterance, safe_id
from siann.tables import column_key, read_columns
from siann.text.stress_places import Labels

TRANSCRIPT_SUFFIXES = (".txt", ".lab")
SPLITS = ("train", "dev", "test")
DEFAULT_SHARES = {"dev": 0.1, "test": 0.1}
MIN_SPEAKERS_TO_SPLIT_BY = 6


@dataclass
class Corpus:
    kind: str
    splits: dict[str, list[Utterance]]
    left_out: list[Problem] = field(default_factory=list)
    # Files that no row asks for. They are listed, but are no loss: most of a Common Voice release may be such.
    unused: list[Problem] = field(default_factory=list)
    labels: Labels = field(default_factory=dict)
    # How the splits that it lacks are cut from train: what must stay together (or else `split_fairly`), and how much.
    split_key: Callable[[Utterance], str] | None = None
    shares: Mapping[str, float] = field(default_factory=DEFAULT_SHARES.copy)

    @property
    def utterances(self) -> list[Utterance]:
        return [utterance for split in self.splits.values() for utterance in split]


def split_named(name: str) -> str | None:
    name = name.lower()
    return name if name in SPLITS else "dev" if name in ("val", "valid", "validation") else None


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


def split_fairly(utterances: Sequence[Utterance], shares: Mapping[str, float]) -> dict[str, list[Utterance]]:
    """By speaker if there are enough labelled ones, and otherwise by what is said."""
    if MIN_SPEAKERS_TO_SPLIT_BY <= len({u.speaker for u in utterances}) < len(utterances):
        return split_by(utterances, lambda u: u.speaker, shares)
    return split_by(utterances, lambda u: u.text.casefold(), shares)


def is_audio_name(name: str) -> bool:
    return os.path.splitext(name)[1].lower() in AUDIO_SUFFIXES  # noqa: PTH122  # Any cell of a table comes here.


def audio_files(folder: Path) -> list[Path]:
    """With the links and folders that cannot be read, so that whoever opens them reports them."""
    files, problems = list_files(folder)
    others = (path for path in files if path.suffix.lower() not in (*AUDIO_SUFFIXES, *TRANSCRIPT_SUFFIXES))
    note_unused(folder, others, "not named as audio")
    return sorted([path for path in files if is_audio_name(path.name)] + [Path(where) for where, _ in problems])


def stem_of(name: str) -> str:
    return normalize("NFC", Path(name.replace("\\", "/")).stem)


class Recordings:
    """A corpus's audio, for its rows to claim.

    Corpora are often re-encoded without their lists being changed, so the ending cannot be relied on.
    """

    def __init__(self, folder: Path) -> None:
        self._files, self._unreadable = list_files(folder)
        self._claimed: dict[Path, str] = {}
        self._by_stem = defaultdict(list)
        for path in self._files:
            if is_audio_name(path.name):
                self._by_stem[stem_of(path.name)].append(path)

    def holds(self, name: str) -> bool:
        return bool(self._by_stem.get(stem_of(name)))

    def claim(self, name: str, where: str) -> Source:
        found, listed = self._by_stem[stem_of(name)], Path(name.replace("\\", "/"))
        if len({path.parent for path in found}) > 1:
            beside = [path for path in found if path.parent.name == listed.parent.name]
            if len({path.parent for path in beside}) != 1:
                raise SiannError(f"may mean any of {some_of(list(map(str, found)))}; keep one")
            found = beside
        if not found:
            raise SiannError("has no audio")
        path = min(found, key=lambda path: path.suffix.lower() != listed.suffix.lower())
        if self._claimed.setdefault(path, where) != where:
            raise SiannError(f"names the same audio as {self._claimed[path]}; keep one of the two")
        return Source(str(path))

    @property
    def unclaimed(self) -> list[Problem]:
        rest = (Problem(str(path), "no row uses this file") for path in self._files if path not in self._claimed)
        return [*self._unreadable, *rest]


def read_listed(
    table: Path, columns: Mapping[str, str], folder: Path, make: Callable[[Utterance, dict[str, str]], Utterance]
) -> tuple[list[Utterance], list[Problem], list[Problem]]:
    """A published corpus's utterances, the rows left out and the files unused.

    `columns` gives the table's own names for `audio`, `text` and what else `make` needs to finish an utterance.
    """
    wanted = {name: (column_key(name),) for name in columns.values()}
    listed, recordings = read_columns(table, wanted, wanted, is_audio_name), Recordings(folder)
    utterances, left_out = [], listed.problems
    for where, cells in listed.rows:
        row = {column: cells[name] for column, name in columns.items()}
        try:
            source, key = recordings.claim(row["audio"], where), safe_id(stem_of(row["audio"]))
            if not row["text"]:
                raise SiannError("has an empty transcript")
            utterances.append(make(Utterance(key, source, row["text"], key, key, where), row))
        except SiannError as error:
            left_out.append(Problem(where, str(error)))
    return with_distinct_ids(utterances, left_out), left_out, recordings.unclaimed


def with_distinct_ids(utterances: Iterable[Utterance], left_out: list[Problem]) -> list[Utterance]:
    kept: dict[str, Utterance] = {}
    for utterance in utterances:
        if (first := kept.setdefault(utterance.id, utterance)) is not utterance:
            place, other = (u.audio_where or u.where for u in (utterance, first))
            left_out.append(Problem(place, f"has the same id, '{utterance.id}', as {other}; rename or remove one"))
    return list(kept.values())
