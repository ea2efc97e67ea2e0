"""Common Voice nan-tw. Its own training split has very few speakers, so it is split again by speaker."""

from dataclasses import replace
from pathlib import Path

from siann.corpora.corpus import Corpus, read_listed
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
        key = f"{speaker}-{utterance.id}"
        return replace(utterance, id=key, speaker=speaker, recording=key)

    utterances, left_out, unused = read_listed(folder / "validated.tsv", COLUMNS, folder / "clips", with_speaker)
    return Corpus("common_voice", {"train": utterances}, left_out, unused, split_key=lambda u: u.speaker)
