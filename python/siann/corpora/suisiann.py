"""SuiSiann: Taiwanese sentences read by one speaker."""

from pathlib import Path

from siann.audio.source import Source
from siann.corpora.corpus import Corpus, audio_by_stem, split_fairly, stem_of
from siann.errors import Problem
from siann.files import read_rows
from siann.kaldi.data import Utterance, safe_id


def matches(folder: Path) -> bool:
    return (folder / "SuiSiann.csv").is_file()


def load(folder: Path) -> Corpus:
    audio, utterances, left_out = audio_by_stem(folder / "ImTong"), [], []
    for where, row in read_rows(folder / "SuiSiann.csv", ["音檔", "羅馬字"]):
        stem = stem_of(row["音檔"])
        if stem in audio:
            # Each recording counts as its own speaker, or the work could not be split into jobs.
            key = safe_id(stem)
            utterances.append(Utterance(key, Source(audio[stem]), row["羅馬字"], key, key, where))
        else:
            left_out.append(Problem(where, "has no audio"))
    return Corpus("suisiann", split_fairly(utterances), left_out)
