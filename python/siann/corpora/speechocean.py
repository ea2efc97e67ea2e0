"""speechocean762: English read by Mandarin-speaking learners, with five experts' scores (Zhang and others, 2021)."""

from dataclasses import replace
from pathlib import Path

from siann.corpora.corpus import Corpus, Recordings
from siann.errors import Problem, SiannError
from siann.files import read_json
from siann.kaldi.data import read_data_dir
from siann.text.stress_places import Label

SCORES = "resource/scores.json"
RIGHT_STRESS = 10
DEVELOPMENT_SHARE = 0.2


def matches(folder: Path) -> bool:
    return (folder / SCORES).is_file() and (folder / "WAVE").is_dir()


def load(folder: Path) -> Corpus:
    recordings, corpus = Recordings(folder / "WAVE"), Corpus("speechocean762", {"train": [], "test": []})
    for name, kept in corpus.splits.items():
        utterances, problems = read_data_dir(folder / name)
        corpus.left_out += problems
        for u in utterances:
            try:
                kept.append(replace(u, source=recordings.claim(u.source.location, u.audio_where)))
            except SiannError as error:
                corpus.left_out.append(Problem(u.audio_where, f"'{u.id}' {error}"))
    corpus.unused = recordings.unclaimed
    corpus.split_key, corpus.shares = lambda u: u.speaker, {"dev": DEVELOPMENT_SHARE}
    try:
        for key, scores in read_json(folder / SCORES).items():
            for index, word in enumerate(scores["words"]):
                corpus.labels[key, index] = Label(is_correct=word["stress"] == RIGHT_STRESS)
    except (AttributeError, KeyError, TypeError):
        raise SiannError(f"{folder / SCORES}: does not give every word a stress score; restore the file") from None
    return corpus
