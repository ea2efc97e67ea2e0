"""All that was heard in a data directory, stored so that any keyword list can be searched without decoding again."""

from pathlib import Path

import numpy as np

from siann.acoustic.align import Aligner
from siann.audio.pitch import PitchTrack
from siann.audio.source import SAMPLE_RATE, read_audio
from siann.evaluation.kws.scoring import aligned_words, term_times
from siann.files import read_json, replacing, write_json
from siann.kaldi.data import Utterance, read_utterances
from siann.kws.hearing import Hearing
from siann.kws.spotter import Spotter
from siann.kws.states import PhoneStates
from siann.parallel import parallel_map


def write_index(model: Path, data: Path, folder: Path, jobs: int) -> None:
    aligner = Aligner(model)
    states, utterances = PhoneStates(aligner.model), read_utterances(data)

    def hear(utterance: Utterance) -> tuple[list[np.ndarray], float, np.ndarray]:
        samples = read_audio(utterance.source)
        hearing = Hearing(states, aligner.model, samples)
        prosody = np.zeros((len(hearing.deficits), 0)) if hearing.prosody is None else hearing.prosody
        parts = [hearing.deficits, prosody, hearing.loop, np.array(list(vars(hearing.track).values()))]
        return (
            parts,
            len(samples) / SAMPLE_RATE,
            term_times(aligned_words(aligner, hearing, utterance), aligner.language),
        )

    entries = []
    with replacing(folder / "frames.ark") as scratch, scratch.open("wb") as file:
        for parts, seconds, times in parallel_map(hear, utterances, jobs, "indexing"):
            places = [(file.tell(), part.shape, file.write(part.astype(np.float32).tobytes())) for part in parts]
            entries.append({"places": places, "seconds": seconds, "unit_times": times})
    write_json(folder / "index.json", entries)


class Index:
    def __init__(self, folder: Path) -> None:
        self.entries = read_json(folder / "index.json")
        self._bytes = np.asarray(np.memmap(folder / "frames.ark", np.uint8, "c"))

    def hearing(self, number: int, spotter: Spotter) -> Hearing:
        entry, hearing = self.entries[number], Hearing(spotter.states, spotter.model, np.zeros(0))
        parts = (
            self._bytes[start : start + size].view(np.float32).reshape(shape) for start, shape, size in entry["places"]
        )
        hearing.deficits, prosody, hearing.loop, track = parts
        hearing.prosody = prosody if spotter.model.scoring.prosody_classes else None
        hearing.track = PitchTrack(*track)
        return hearing
