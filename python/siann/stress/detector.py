"""Judging the stress of each polysyllable in a recording."""

from dataclasses import dataclass

import numpy as np

from siann.acoustic.align import Aligner, Alignment
from siann.audio.pitch import PitchTrack
from siann.audio.source import SAMPLE_RATE, Audio
from siann.audio.windows import FRAME_SECONDS
from siann.files import StrPath
from siann.stress.measure import measure, said_or_meant
from siann.stress.methods import UNSURE, check_method, judge, matches_text, misstress, verdicts
from siann.stress.thesis.two_stage import FALLBACK
from siann.text.stress_places import accepted_places


@dataclass(frozen=True)
class WordStress:
    """`word_index` counts all words from 0; `expected` and `heard` count syllables from 1.

    A word that was not spoken has no times, no scores and no `heard`.
    """

    word_index: int
    word: str
    start: float | None
    end: float | None
    syllables: int
    expected: int
    heard: int | None
    confidence: float | None
    misstress: float | None
    verdict: str
    note: str
    syllable_times: tuple[tuple[float, float], ...]


@dataclass(frozen=True)
class StressResult:
    """`words` holds the polysyllables, and `problems` names a mismatch, each unknown word and each gap."""

    words: list[WordStress]
    problems: list[str]
    alignment: Alignment
    track: PitchTrack
    samples: np.ndarray
    # The channel that was judged, or None for the mix.
    channel: int | None


class StressDetector:
    def __init__(self, model: StrPath = "en", *, method: str | None = None, lexicon: StrPath | None = None) -> None:
        self._aligner = Aligner(model, lexicon=lexicon)
        self._head = self._aligner.model.folder.stress
        self.method = check_method(method or self._head.default_method)

    def detect(
        self, audio: Audio, text: str, *, sample_rate: float = SAMPLE_RATE, channel: int | None = None
    ) -> StressResult:
        transcript = self._aligner.transcript(text)
        channel, samples = self._aligner.read(audio, transcript, sample_rate=sample_rate, channel=channel)
        measured = measure(self._aligner, samples, transcript, self._head.mean_frames, self._head.spectrum)
        table = measured.table
        judged = judge(self.method, self._head, table)
        chances = misstress(self.method, self._head, table, judged.odds)
        outcomes, is_matched = verdicts(self.method, self._head, table, judged.odds), matches_text(self._head, table)
        rows = []
        for i, index in enumerate(table.words["index"].tolist()):
            word, heard = measured.words[index], int(judged.heard[i])
            accepted = accepted_places(word.word, said_or_meant(word))
            if not word.bounds:
                note = "not spoken" if measured.words.matches else "the audio does not match the transcript"
                count, expected = len(said_or_meant(word)), 1 + accepted[0]
                rows.append(
                    WordStress(index, word.word.text, None, None, count, expected, None, None, None, UNSURE, note, ())
                )
                continue
            times = tuple((round(s.start * FRAME_SECONDS, 2), round(s.end * FRAME_SECONDS, 2)) for s in word.syllables)
            note = f"too few examples of this length for stage 2; {FALLBACK} was used" if judged.fell_back[i] else ""
            doubt = "" if any(s.marks for s in word.pronunciation) else "the lexicon gives this word no stress"
            rows.append(
                WordStress(
                    word_index=index,
                    word=word.word.text,
                    start=times[0][0],
                    end=times[-1][1],
                    syllables=len(times),
                    expected=1 + (heard if heard in accepted else accepted[0]),
                    heard=1 + heard,
                    confidence=float(judged.confidence[i]) if is_matched[i] else 1 / len(times),
                    misstress=float(chances[i]),
                    verdict=UNSURE if doubt else str(outcomes[i]),
                    note=(doubt or note) if is_matched[i] else "the audio does not match this word well",
                    syllable_times=times,
                )
            )
        return StressResult(rows, measured.words.problems(), measured.words, measured.track, samples, channel)


def detect_stress(
    audio: Audio,
    text: str,
    *,
    model: StrPath = "en",
    method: str | None = None,
    lexicon: StrPath | None = None,
    sample_rate: float = SAMPLE_RATE,
    channel: int | None = None,
) -> StressResult:
    """Judges one recording. For many, make one `StressDetector`."""
    return StressDetector(model, method=method, lexicon=lexicon).detect(
        audio, text, sample_rate=sample_rate, channel=channel
    )
