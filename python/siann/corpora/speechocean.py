"""speechocean762: English read by Mandarin-speaking learners, with five experts' scores (Zhang and others, 2021)."""

from dataclasses import replace
from pathlib import Path

from siann.audio.source import Source
from siann.corpora.corpus import Corpus, audio_by_stem, split_by, stem_of
from siann.files import read_json
from siann.kaldi.data import read_data_dir
from siann.text.stress_places import Label

RIGHT_STRESS = 10
DEVELOPMENT_SHARE = 0.2


def matches(folder: Path) -> bool:
    return (folder / "resource/scores.json").is_file() and (folder / "WAVE").is_dir()


def load(folder: Path) -> Corpus:
    audio, corpus = audio_by_stem(folder / "WAVE"), Corpus("speechocean762", {})
    for name in ("train", "test"):
        utterances, problems = read_data_dir(folder / name)
        corpus.splits[name] = [
            replace(u, source=Source(audio.get(stem_of(u.source.location), u.source.location))) for u in utterances
        ]
        corpus.left_out += problems
    corpus.splits |= split_by(corpus.splits["train"], lambda u: u.speaker, {"dev": DEVELOPMENT_SHARE})
    for key, scores in read_json(folder / "resource/scores.json").items():
        for index, word in enumerate(scores["words"]):
            corpus.labels[key, index] = Label(is_correct=word["stress"] == RIGHT_STRESS)
    return corpus
