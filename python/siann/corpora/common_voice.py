"""Common Voice nan-tw. Its own training split has very few speakers, so it is split again by speaker."""

import re
from pathlib import Path

from siann.audio.source import Source
from siann.corpora.corpus import DEFAULT_SHARES, Corpus, audio_by_stem, split_by, stem_of
from siann.errors import Problem
from siann.files import read_rows
from siann.kaldi.data import Utterance, safe_id

SPEAKER_ID_LENGTH = 16


def matches(folder: Path) -> bool:
    return (folder / "validated.tsv").is_file() and (folder / "clips").is_dir()


def load(folder: Path) -> Corpus:
    audio, utterances, left_out = audio_by_stem(folder / "clips"), [], []
    for where, row in read_rows(folder / "validated.tsv", ["client_id", "path", "sentence"], quoted=False):
        stem, speaker = stem_of(row["path"]), safe_id(row["client_id"][:SPEAKER_ID_LENGTH])
        reading = re.search(r"[（(]([^（()）]+)[)）]\W*$", row["sentence"])
        if stem not in audio:
            left_out.append(Problem(where, "has no audio"))
        elif reading and re.search("[|｜]", reading[1]):
            left_out.append(Problem(where, "gives several readings, so what is spoken is unknown"))
        else:
            key, text = f"{speaker}-{safe_id(stem)}", reading[1] if reading else row["sentence"]
            utterances.append(Utterance(key, Source(audio[stem]), text, speaker, key, where))
    return Corpus("common_voice", split_by(utterances, lambda u: u.speaker, DEFAULT_SHARES), left_out)
