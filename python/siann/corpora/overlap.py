"""Keeping the speech that is reported on out of training."""

import hashlib
from collections.abc import Hashable
from dataclasses import replace
from functools import cache
from pathlib import Path

from siann.corpora.corpus import Corpus
from siann.errors import Problem
from siann.kaldi.data import Utterance


def keep_splits_apart(corpus: Corpus) -> None:
    """Leaves out each training utterance that another split holds too, in the same file or a copy of it."""

    @cache
    def content(location: str) -> Hashable:
        try:
            with Path(location).open("rb") as file:
                return hashlib.file_digest(file, "sha1").digest()
        except OSError:
            return location  # A command, a member of an archive, or a file whose reader will report it.

    def identity(utterance: Utterance) -> Hashable:
        return replace(utterance.source, location=""), content(utterance.source.location)

    # Only the recordings of a text that stands on both sides need to be read.
    trained = {u.text for u in corpus.splits["train"]}
    others = [
        (u, split) for split, part in corpus.splits.items() if split != "train" for u in part if u.text in trained
    ]
    texts, held_out, kept = {u.text for u, _ in others}, {identity(u): (u, split) for u, split in others}, []
    for utterance in corpus.splits["train"]:
        if utterance.text in texts and identity(utterance) in held_out:
            twin, split = held_out[identity(utterance)]
            reason = f"'{utterance.id}' is also in {split}, at {twin.where}, so it is not trained on; keep it in one"
            corpus.left_out.append(Problem(utterance.where, reason))
        else:
            kept.append(utterance)
    corpus.splits["train"] = kept
