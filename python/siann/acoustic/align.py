"""Forced alignment."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass

import numpy as np

from siann.acoustic.aligned import AlignedWord
from siann.acoustic.model import AcousticModel, Scorer, Scores
from siann.acoustic.transcript_graph import ANY_SPEECH, TranscriptGraph
from siann.acoustic.viterbi import best_path
from siann.audio.source import SAMPLE_RATE, Audio, read_audio
from siann.errors import SiannError
from siann.files import StrPath
from siann.text.languages import load_language
from siann.text.words import Word

MAX_SECONDS = 3600
MAX_WORDS = 20000
BEAMS = (60.0, 240.0)
# A search of up to this many frames times states is small enough to need no beam.
UNPRUNED_SIZE = 20_000_000
UNKNOWN_WORD_PENALTY = 0.7


@dataclass(frozen=True)
class Alignment:
    """Each frame's pdf on the best path, or -1 in pauses and unknown words, and its scaled log-likelihood."""

    words: list[AlignedWord]
    pdfs: np.ndarray
    loglikes: np.ndarray


class Aligner:
    """Finds when each word and phone of a transcript was spoken."""

    def __init__(self, model: StrPath | AcousticModel = "en", *, lexicon: StrPath | None = None) -> None:
        self.model = model if isinstance(model, AcousticModel) else AcousticModel(model)
        self.language = load_language(self.model.language, lexicon)
        self._is_speech = np.ones(self.model.hmm.pdf_count + 1, bool)
        self._is_speech[[*self.model.hmm.pause_pdfs(self.language.phones), ANY_SPEECH]] = False

    def align(self, audio: Audio, text: str, *, sample_rate: int = SAMPLE_RATE) -> list[AlignedWord]:
        words = self.words(text)
        (result,) = self.align_speaker([(self.features(audio, sample_rate), words)])
        if isinstance(result, SiannError):
            raise result
        return result.words

    def words(self, text: str) -> list[Word]:
        words = self.language.words(text[: 100 * MAX_WORDS])
        if not words:
            raise SiannError("the transcript has no words; write what is said")
        if len(words) > MAX_WORDS or len(text) > 100 * MAX_WORDS:
            raise SiannError(f"the transcript is longer than the limit of {MAX_WORDS} words; cut it with `segments`")
        return words

    def features(self, audio: Audio, sample_rate: int = SAMPLE_RATE) -> np.ndarray:
        return self.model.scorer.features(read_audio(audio, sample_rate=sample_rate, max_seconds=MAX_SECONDS))

    def align_speaker(self, recordings: Sequence[tuple[np.ndarray, Sequence[Word]]]) -> list[Alignment | SiannError]:
        """Features and words of one speaker's recordings. A GMM normalises over them all, and adapts if it can."""
        if not recordings:
            return []
        features = [own for own, _ in recordings]
        graphs = [TranscriptGraph(words, self.model.hmm) for _, words in recordings]
        scorer = self.model.scorer.for_speaker(features)
        results = list(self._each(scorer, features, graphs))
        done = [i for i, result in enumerate(results) if isinstance(result, Alignment)]
        adapted = scorer.adapted([features[i] for i in done], [results[i].pdfs for i in done]) if done else scorer  # type: ignore[union-attr]
        return results if adapted is scorer else list(self._each(adapted, features, graphs))

    def align_scores(self, scores: Scores, words: Sequence[Word]) -> Alignment:
        """From the log-likelihoods of all pdfs."""
        transcript = TranscriptGraph(words, self.model.hmm)
        return self._search(transcript, self._columns(scores.loglikes, transcript.pdfs))

    def _each(
        self, scorer: Scorer, features: Sequence[np.ndarray], graphs: Sequence[TranscriptGraph]
    ) -> Iterator[Alignment | SiannError]:
        for own, transcript in zip(features, graphs, strict=True):
            try:
                if ANY_SPEECH in transcript.pdfs:
                    yield self._search(transcript, self._columns(scorer.score(own).loglikes, transcript.pdfs))
                else:
                    yield self._search(transcript, scorer.score(own, transcript.pdfs).loglikes)
            except SiannError as error:
                yield error

    def _columns(self, loglikes: np.ndarray, pdfs: np.ndarray) -> np.ndarray:
        columns = loglikes.take(pdfs, axis=1)
        for column in np.flatnonzero(pdfs == ANY_SPEECH):
            best = loglikes.max(axis=1, where=self._is_speech[:-1], initial=-np.inf)
            columns[:, column] = best - UNKNOWN_WORD_PENALTY / self.model.scorer.scale
        return columns

    def _search(self, transcript: TranscriptGraph, loglikes: np.ndarray) -> Alignment:
        # Keeping each frame's best at zero saves float32's precision over a long recording.
        peaks = loglikes.max(axis=1)
        loglikes -= peaks[:, None]
        loglikes *= self.model.scorer.scale
        graph = transcript.graph
        for beam in (np.inf,) if len(loglikes) * len(graph.columns) < UNPRUNED_SIZE else BEAMS:
            if len(path := best_path(loglikes, graph, 0, beam)):
                columns = graph.columns[path]
                pdfs, own = transcript.pdfs[columns], loglikes[np.arange(len(path)), columns]
                own += peaks * self.model.scorer.scale
                return Alignment(transcript.words(path), np.where(self._is_speech[pdfs], pdfs, -1), own)
        raise SiannError("the audio is too short for its transcript, or does not match it; check both")


def align(
    audio: Audio, text: str, *, model: StrPath = "en", lexicon: StrPath | None = None, sample_rate: int = SAMPLE_RATE
) -> list[AlignedWord]:
    """Aligns one recording. For many, make one `Aligner`."""
    return Aligner(model, lexicon=lexicon).align(audio, text, sample_rate=sample_rate)
