"""Common Voice nan-tw. Its own training split has very few speakers, so it is split again by speaker."""

import re
from dataclasses import replace
from pathlib import Path

from siann.corpora.corpus import DEFAULT_SHARES, Corpus, read_listed, split_by
from siann.errors import SiannError
from siann.kaldi.data import Utterance, safe_id

COLUMNS = {"speaker": "client_id", "audio": "path", "text": "sentence"}
SPEAKER_ID_LENGTH = 16


def matches(folder: Path) -> bool:
    return (folder / "validated.tsv").is_file() and (folder / "clips").is_dir()


def load(folder: Path) -> Corpus:
    def with_speaker(utterance: Utterance, row: dict[str, str]) -> Utterance:
        if not (speaker := safe_id(row["speaker"][:SPEAKER_ID_LENGTH])):
            raise SiannError("has no client_id")
        reading = re.search(r"[（(]([^（()）]+)[)）]\W*$", utterance.text)
        if reading and re.search("[|｜]", reading[1]):
            raise SiannError("gives several readings, so what is spoken is unknown")
        key, text = f"{speaker}-{utterance.id}", reading[1] if reading else utterance.text
        return replace(utterance, id=key, text=text, speaker=speaker, recording=key)

    utterances, left_out, unused = read_listed(folder / "validated.tsv", COLUMNS, folder / "clips", with_speaker)
    return Corpus("common_voice", split_by(utterances, lambda u: u.speaker, DEFAULT_SHARES), left_out, unused)
