"""A recipe's first stage: any corpus as clean data directories of 16 kHz WAV, with a dict directory."""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from pathlib import Path

import numpy as np

from siann.audio.source import OVERHANG_SECONDS, SAMPLE_RATE, Source, read_audio, wav_bytes
from siann.corpora.combine import add_corpora
from siann.corpora.labels import read_labels, write_labels
from siann.corpora.layouts import load_corpus
from siann.corpora.overlap import keep_splits_apart
from siann.errors import Problem, SiannError
from siann.files import replacing, write_json
from siann.kaldi.data import Utterance, in_speaker_order, read_utterances, write_data_dir
from siann.kaldi.data_tools import reconcile
from siann.kaldi.dict_dir import Entry, write_dict_dir
from siann.parallel import parallel_map
from siann.text.words import Language, phones_of

MAX_RECORDING_SECONDS = 4 * 3600
MAX_UTTERANCE_SECONDS = 120
MIN_UTTERANCE_SECONDS = 0.1
PEAK = 0.7


def prepare_corpus(
    name: str,
    language: Language,
    target: Path,
    *,
    more_train: Sequence[Path],
    more_dev: Sequence[Path] = (),
    unseen: Path | None,
    labels: Path | None,
    users: Language | None,
    jobs: int,
) -> None:
    """With the `users` lexicon, transcripts stay as they are, and the next stage reports the words that it lacks."""
    for path in (target / name for name in ("corpus.json", "labels.tsv", "left_out.txt", "wav", "synthesised")):
        if path.is_file() or any(path.glob("**/*.wav")):
            raise SiannError(f"{path}: already exists, and may be your own work; move it or name another folder")
    corpus = load_corpus(name, language, target / "synthesised")
    renamed = add_corpora(corpus, more_train, more_dev, unseen)
    # A published corpus is split here, or by its makers. Only what the user puts together can overlap.
    if corpus.kind == "own" or more_train or more_dev or unseen:
        keep_splits_apart(corpus)
    if labels:
        # With the old ids too, so that a label for an id that two corpora share is refused.
        corpus.labels |= read_labels(labels, [*corpus.utterances, *renamed], users or language)

    new_ids: dict[str, str] = {}
    summary, kept = {}, 0
    for split, utterances in corpus.splits.items():
        utterances = _with_tokens(utterances, users or language, corpus.left_out, keep_text=bool(users))
        utterances, seconds = with_plain_audio(utterances, target / "wav" / split, corpus.left_out, jobs)
        ordered = in_speaker_order(utterances)
        old_ids = {(u.where, u.source): u.id for u in utterances}
        new_ids |= {old_ids[u.where, u.source]: u.id for u in ordered}
        write_data_dir(target / split, ordered)
        summary[split] = {"utterances": len(ordered), "hours": seconds / 3600}
        kept += len(ordered)
    reconcile("prepared", kept, corpus.left_out, target / "left_out.txt", corpus.unused)
    if empty := [split for split, counts in summary.items() if not counts["utterances"]]:
        raise SiannError(f"no utterance is left in {empty[0]}; the reasons are in {target / 'left_out.txt'}")
    write_labels(
        target / "labels.tsv", {(new_ids[k], i): label for (k, i), label in corpus.labels.items() if k in new_ids}
    )
    write_json(target / "corpus.json", {"kind": corpus.kind, "splits": summary, "left_out": len(corpus.left_out)})


def prepare_dict(language: Language, data_dirs: Sequence[Path], target: Path) -> None:
    words = (word for data in data_dirs for u in read_utterances(data) for word in language.words(u.text))
    entries = {Entry(word.token, phones_of(p)) for word in words for p in word.pronunciations}
    write_dict_dir(target, entries, language.inventory.phones)


def _with_tokens(
    utterances: Sequence[Utterance], language: Language, left_out: list[Problem], *, keep_text: bool
) -> list[Utterance]:
    kept = []
    for utterance in utterances:
        try:
            stretches = language.transcript(utterance.text)
            words = [word for readings in stretches for word in readings[0]]
            if not any(keep_text or word.pronunciations for word in words):
                raise SiannError(words[0].problem if words else "the transcript has no words")
            tokens = (token for readings in stretches for token in language.tokens(readings))
            kept.append(utterance if keep_text else replace(utterance, text=" ".join(tokens)))
        except SiannError as error:
            left_out.append(Problem(utterance.where, f"'{utterance.id}': {error}"))
    return kept


def with_plain_audio(
    utterances: Sequence[Utterance], folder: Path, left_out: list[Problem], jobs: int
) -> tuple[list[Utterance], float]:
    """Decodes each recording once, as later stages read it many times. Also returns the seconds of speech kept."""
    sources = sorted({u.whole for u in utterances}, key=lambda source: (source.location, source.channel or 0))
    paths = {source: folder / f"{i:06}.wav" for i, source in enumerate(sources)}

    def convert(source: Source) -> float | str:
        try:
            samples = read_audio(source, max_seconds=MAX_RECORDING_SECONDS)
        except SiannError as error:
            return str(error)
        if not samples.any():
            return f"{source.location}: holds only silence; record it again"
        with replacing(paths[source]) as scratch:
            scratch.write_bytes(wav_bytes(samples * (PEAK / np.abs(samples).max())))
        return len(samples) / SAMPLE_RATE

    outcomes: Mapping[Source, float | str]
    outcomes = dict(zip(paths, parallel_map(convert, list(paths), jobs, "converting audio"), strict=True))
    kept, total = [], 0.0
    for utterance in utterances:
        old, whole = utterance.source, utterance.whole
        outcome = outcomes[whole]
        if isinstance(outcome, float):
            end = min(old.end or outcome, outcome)
            if (old.end or 0) > outcome + OVERHANG_SECONDS:
                outcome = f"ends after its recording, which lasts {outcome:.2f} s; correct `segments`"
            elif not MIN_UTTERANCE_SECONDS <= end - old.start <= MAX_UTTERANCE_SECONDS:
                outcome = f"must last {MIN_UTTERANCE_SECONDS} to {MAX_UTTERANCE_SECONDS} s; cut it with `segments`"
            else:
                is_part = old.start or old.end
                kept.append(
                    replace(utterance, source=Source(str(paths[whole]), False, old.start, end if is_part else None))
                )
                total += end - old.start
                continue
        left_out.append(Problem(utterance.audio_where or utterance.where, f"'{utterance.id}': {outcome}"))
    return kept, total
