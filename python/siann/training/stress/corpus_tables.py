"""Measuring a corpus's polysyllables, as they are and in changed copies, with what is known of their stress."""

import shutil
from collections import defaultdict
from collections.abc import Mapping, Sequence
from pathlib import Path

import numpy as np

from siann.acoustic.align import Aligner
from siann.acoustic.aligned import AlignedWord
from siann.acoustic.given import check_times, words_from_tiers
from siann.audio.source import read_audio
from siann.audio.windows import FRAME_SECONDS
from siann.corpora.labels import read_labels
from siann.errors import Problem, SiannError
from siann.files import read_json, write_json
from siann.kaldi.data import Utterance, by_speaker, read_utterances, spread
from siann.kaldi.data_tools import reconcile
from siann.kaldi.timings import AlignmentFolder, read_ctm
from siann.model.front_end import LogMel
from siann.parallel import parallel_map
from siann.stress.measure import Measurement, measure
from siann.stress.table import SYLLABLE, WORD, Table, join_tables, load_table
from siann.text.stress_places import Labels, stressed_place
from siann.text.words import Word
from siann.training.vary import seeded, vary, with_stress_moved

# The copies of an utterance: itself, in another voice and room, with its stresses moved, and under another's text.
# Its own words that alignment finds not spoken have no measures, and are marked apart.
ORIGINAL, VARIED, MOVED, MISMATCHED, UNSPOKEN = range(5)
# For each split, how many utterances get each changed copy.
CHANGED = {
    "train": {VARIED: 1200, MOVED: 600},
    "dev": {VARIED: 600, MOVED: 600, MISMATCHED: 300},
    "test": {MOVED: 300, MISMATCHED: 300},
}
SPLITS = ("train", "dev", "test", "unseen_dev", "unseen_test")
SPECTRUM = LogMel()


def measure_part(
    acoustic: Path,
    data: Path,
    phones_ctm: Path,
    target: Path,
    *,
    job: int,
    jobs: int,
    alignments: Path | None,
    lexicon: Path | None,
) -> None:
    """One of `jobs` equal parts of every split, counted from 1, for `gather_parts` to join."""
    aligner, given = Aligner(acoustic, lexicon=lexicon), AlignmentFolder(alignments) if alignments else None
    lengths = defaultdict(list)
    for phone in (phone for phones in read_ctm(phones_ctm).values() for phone in phones):
        if parsed := aligner.model.inventory.parse(phone.label):
            lengths[parsed.phone].append((phone.end - phone.start) / FRAME_SECONDS)
    means = {phone: float(np.mean(frames)) for phone, frames in lengths.items()}
    splits = {}
    for split in (split for split in SPLITS if (data / split).is_dir()):
        utterances = read_utterances(data / split)
        labels = read_labels(data / "labels.tsv", utterances, aligner.language, whole=False)
        measurer = _Measurer(
            aligner, means, utterances, labels, given if split in CHANGED else None, CHANGED.get(split, {})
        )
        share = range(len(utterances) * (job - 1) // jobs, len(utterances) * job // jobs)
        results = list(parallel_map(measurer.tables, share, 1, f"measuring {split}"))
        tables = [result for result in results if not isinstance(result, Problem)]
        join_tables([Table(np.zeros(0, WORD), np.zeros(0, SYLLABLE)), *tables]).save(target / f"tmp/{split}.{job}.npz")
        wrong = sum(not label.is_correct for label in labels.values())
        problems = [result for result in results if isinstance(result, Problem)]
        splits[split] = {"measured": len(tables), "problems": problems, "labels": [len(labels) - wrong, wrong]}
    write_json(target / f"tmp/{job}.json", {"mean_frames": means, "splits": splits})


def gather_parts(target: Path, jobs: int) -> None:
    parts, unjudged = [read_json(target / f"tmp/{job}.json") for job in range(1, jobs + 1)], {}
    for split, first in parts[0]["splits"].items():
        problems = [Problem(*problem) for part in parts for problem in part["splits"][split]["problems"]]
        measured = sum(part["splits"][split]["measured"] for part in parts)
        reconcile(f"measured ({split})", measured, problems, target / f"failed_{split}.txt")
        table = join_tables([load_table(target / f"tmp/{split}.{job}.npz") for job in range(1, jobs + 1)])
        table.save(target / f"{split}.npz")
        right, wrong = (
            count - int(np.sum(table.words["is_wrong"] == side)) for side, count in enumerate(first["labels"])
        )
        unjudged[split] = {"right": right, "wrong": wrong}
    write_json(target / "measured.json", {"mean_frames": parts[0]["mean_frames"], "unjudged": unjudged})
    shutil.rmtree(target / "tmp")


class _Measurer:
    def __init__(
        self,
        aligner: Aligner,
        means: Mapping[str, float],
        utterances: Sequence[Utterance],
        labels: Labels,
        given: AlignmentFolder | None,
        changed: Mapping[int, int],
    ) -> None:
        self._aligner, self._means, self._given = aligner, means, given
        self._utterances, self._labels = utterances, labels
        self._changed = {copy: {u.id for u in spread(utterances, count)} for copy, count in changed.items()}
        self._speakers = {speaker: number for number, speaker in enumerate(by_speaker(utterances))}

    def tables(self, number: int) -> Table | Problem:
        utterance = self._utterances[number]
        try:
            samples, words = read_audio(utterance.source), self._aligner.language.words(utterance.text)
            given = (
                words_from_tiers(words, self._given.tiers(utterance), self._aligner.language) if self._given else None
            )
            if given:
                check_times(given, samples)
            original = self._measure(samples, words, given)
        except SiannError as error:
            return Problem(utterance.id, str(error))
        labels = [self._labels.get((utterance.id, index)) for index in range(len(words))]
        places = [
            stressed_place(w.word, w.pronunciation, label) for w, label in zip(original.words, labels, strict=True)
        ]
        original.table.words["is_wrong"] = [
            not label.is_correct if (label := labels[i]) else -1 for i in original.table.words["index"]
        ]
        measured = [(ORIGINAL, original, places)]
        for copy in (
            copy for copy, keys in self._changed.items() if utterance.id in keys and len(original.table.words)
        ):
            random, changed, text, known = seeded(utterance.id, copy), samples, words, places
            if copy == VARIED:
                changed = vary(samples, random)[0]
            elif copy == MOVED:
                changed, known = with_stress_moved(samples, original.words, places, random)
            else:
                text = self._aligner.language.words(self._utterances[int(random.integers(len(self._utterances)))].text)
                known = [None] * len(text)
            measured.append((copy, self._measure(changed, text), known))
        counts = dict(original.table.words[["index", "count"]].tolist())
        for copy, measurement, known in measured:
            table, is_spoken = (
                measurement.table,
                np.array([bool(word.bounds) for word in measurement.words])[measurement.table.words["index"]],
            )
            table.words["copy"], table.words["speaker"] = copy, self._speakers[utterance.speaker]
            # A copy may have been aligned with another number of syllables, and then its stress is not known.
            rows = table.words[["index", "count"]].tolist()
            table.words["stressed"] = [
                -1 if known[i] is None or counts.get(i) != count else known[i] for i, count in rows
            ]
            table.words["stressed"][~is_spoken] = -1
            if copy == ORIGINAL:
                table.words["copy"][~is_spoken] = UNSPOKEN
        return join_tables([measurement.table for _, measurement, _ in measured])

    def _measure(
        self, samples: np.ndarray, words: Sequence[Word], given: list[AlignedWord] | None = None
    ) -> Measurement:
        # Labels count the words of the first reading, so the audio may not choose another.
        return measure(self._aligner, samples, [((word,),) for word in words], self._means, SPECTRUM, given)
