"""Several corpora as one: more speech to train or to calibrate on, and speech that is never trained on."""

import itertools
import os
from collections.abc import Hashable, Sequence
from dataclasses import dataclass, field, replace
from pathlib import Path

from siann.corpora.corpus import Corpus, split_by
from siann.corpora.layouts import downloaded, ensure_train, read_corpus
from siann.errors import Problem, note, some_of
from siann.kaldi.data import Utterance, safe_id


def add_corpora(
    corpus: Corpus, more_train: Sequence[Path], more_dev: Sequence[Path], unseen: Path | None
) -> list[Utterance]:
    """Returns the utterances whose ids had to change, as they were.

    `unseen` is halved by utterance, into a part to choose settings on and a part to report.
    """
    whole = _Combination(corpus)
    whole.remember(corpus)
    if unseen:
        added = _read(unseen)
        added.splits = split_by(added.utterances, lambda u: u.id, {"unseen_dev": 0.5}, rest="unseen_test")
        whole.add(added, unseen)
    for path in more_dev:
        added = _read(path)
        taken = "dev" if "dev" in added.splits else next(iter(added.splits))
        for split in [split for split in added.splits if split != taken]:
            note(path, f"only its {taken} split is calibrated on, and not its {split} split")
        added.splits = {"dev": added.splits[taken]}
        whole.leave_out_known(added, "dev")
        whole.add(added, path)
    for path in more_train:
        added = _read(path)
        ensure_train(added, path)
        for split in [split for split in added.splits if split != "train"]:
            count = len(added.splits.pop(split))
            note(path, f"its {split} split ({count} utterances) is not trained on; to add it, name its folder too")
        whole.leave_out_known(added, "train")
        whole.add(added, path)
    return whole.renamed


def _read(path: Path) -> Corpus:
    return read_corpus(path if path.exists() else downloaded(str(path)) or path)


@dataclass
class _Combination:
    """Two copies or parts of a published corpus mean the same by a name. Any other two corpora may not."""

    corpus: Corpus
    renamed: list[Utterance] = field(default_factory=list)
    # Where each utterance was first listed, by `_identity`.
    places: dict[Hashable, str] = field(default_factory=dict)
    # The split of each held-out speaker or text, by the corpus's kind and `split_key`.
    held_out: dict[tuple[str, str], str] = field(default_factory=dict)
    speaker_kinds: dict[str, str] = field(default_factory=dict)

    def remember(self, part: Corpus) -> None:
        for split, utterances in part.splits.items():
            for u in utterances:
                self.places.setdefault(_identity(u, part), u.where)
                self.speaker_kinds.setdefault(u.speaker, part.kind)
                if part.split_key and split != "train":
                    self.held_out[part.kind, part.split_key(u)] = split

    def leave_out_known(self, part: Corpus, name: str) -> None:
        kept = []
        for u in part.splits[name]:
            if place := self.places.get(_identity(u, part)):
                part.left_out.append(Problem(u.where, f"'{u.id}' is in the corpus already, from {place}"))
            elif part.split_key and (split := self.held_out.get((part.kind, key := part.split_key(u)), name)) != name:
                part.left_out.append(Problem(u.where, f"'{u.id}' is not trained on, as '{key}' is held out in {split}"))
            else:
                kept.append(u)
        part.splits[name] = kept

    def add(self, part: Corpus, path: Path) -> None:
        ids = {u.id for u in self.corpus.utterances}
        speakers = {u.speaker for u in self.corpus.utterances}
        shared = speakers & {u.speaker for u in part.utterances}
        same_people = {name for name in shared if self.speaker_kinds.get(name) == part.kind != "own"}
        self.remember(part)
        if clashes := sorted((shared - same_people) | (ids & {u.id for u in part.utterances})):
            prefix = _free_prefix(path, ids | speakers)
            note(path, f"its ids and speakers get the prefix '{prefix}', as another corpus has {some_of(clashes)} too")
            self.renamed += part.utterances
            _put_prefix(part, prefix)
        elif same_people:
            note(path, f"these speakers are in an earlier part of {part.kind} too: {some_of(sorted(same_people))}")
        for split, utterances in part.splits.items():
            self.corpus.splits.setdefault(split, []).extend(utterances)
        self.corpus.left_out += part.left_out
        self.corpus.unused += part.unused
        added_ids = {u.id for u in part.utterances}
        self.corpus.labels |= {place: label for place, label in part.labels.items() if place[0] in added_ids}


def _identity(utterance: Utterance, part: Corpus) -> Hashable:
    if part.kind != "own":
        return part.kind, utterance.id
    return replace(utterance.source, location=os.path.realpath(utterance.source.location)), utterance.text


def _free_prefix(path: Path, names: set[str]) -> str:
    name = safe_id(path.resolve().stem)
    prefixes = (f"{name}{number if number > 1 else ''}_" for number in itertools.count(1))
    return next(prefix for prefix in prefixes if not any(taken.startswith(prefix) for taken in names))


def _put_prefix(part: Corpus, prefix: str) -> None:
    for utterances in part.splits.values():
        utterances[:] = [
            replace(u, id=prefix + u.id, speaker=prefix + u.speaker, recording=prefix + u.recording) for u in utterances
        ]
    part.labels = {(prefix + key, index): label for (key, index), label in part.labels.items()}
