"""Aligning a transcript with its recording, where either may hold more than the other."""

from collections.abc import Iterable, Sequence
from itertools import groupby
from typing import NamedTuple

import numpy as np

from siann.acoustic.aligned import AlignedWord
from siann.acoustic.anchors import stretch_bands
from siann.acoustic.banded import BLOCK_FRAMES, banded_path
from siann.acoustic.emissions import ANY_SPEECH, Emissions
from siann.acoustic.gaps import believed, untranscribed, with_confidences, word_evidence
from siann.acoustic.model import AcousticModel
from siann.acoustic.scorer import Scorer
from siann.acoustic.transcript_graph import TranscriptGraph
from siann.audio.source import SAMPLE_RATE, Audio, read_channels
from siann.audio.windows import FRAME_SECONDS
from siann.errors import SiannError
from siann.files import StrPath
from siann.kaldi.data import Utterance, by_speaker
from siann.kaldi.timings import Interval
from siann.text.languages import language_of
from siann.text.words import Transcript

MAX_SECONDS = 3600
MAX_WORDS = 20000
# A search of up to this many frames times states is small enough to need no band.
UNBANDED_SIZE = 20_000_000
MISMATCH = "the audio does not match its transcript; check that they belong together"
WORDS_QUOTED = 8


class Alignment(list[AlignedWord]):
    """Every word of the transcript, spoken or not; and the `untranscribed` speech.

    Each frame has its pdf on the best path, or -1 where no known word is spoken, and its deficit from the best pdf.
    """

    def __init__(
        self,
        words: Iterable[AlignedWord],
        untranscribed: list[Interval],
        evidence: float,
        pdfs: np.ndarray,
        deficits: np.ndarray,
    ) -> None:
        super().__init__(words)
        self.untranscribed, self.evidence, self.pdfs, self.deficits = untranscribed, evidence, pdfs, deficits

    @property
    def matches(self) -> bool:
        return any(word.bounds for word in self)

    def problems(self, offset: float = 0.0) -> list[str]:
        """A mismatch, the unknown words and the gaps. The audio began `offset` seconds into its recording."""
        problems = list(dict.fromkeys(word.word.problem for word in self if word.word.problem))
        if not self.matches:
            return [MISMATCH, *problems]
        time = 0.0
        for is_spoken, run in groupby(self, key=lambda word: bool(word.bounds)):
            words = list(run)
            if last := words[-1].interval:
                time = last.end
            if not is_spoken:
                texts, half = [word.word.text for word in words], WORDS_QUOTED // 2
                quoted = " ".join(texts if len(texts) <= WORDS_QUOTED else [*texts[:half], "...", *texts[-half:]])
                count = f" ({len(texts)} words)" if len(texts) > WORDS_QUOTED else ""
                problems.append(f"not spoken, after {offset + time:.2f} s: '{quoted}'{count}")
        return problems + [
            f"untranscribed speech from {offset + start:.2f} to {offset + end:.2f} s"
            for start, end, _ in self.untranscribed
        ]


class Recording(NamedTuple):
    """`kept` marks the frames that are not long pauses, for a model that such pauses mislead."""

    features: np.ndarray
    transcript: Transcript
    kept: np.ndarray | None = None


class Aligner:
    """Finds when each word and phone of a transcript was spoken."""

    def __init__(self, model: StrPath | AcousticModel = "en", *, lexicon: StrPath | None = None) -> None:
        self.model = model if isinstance(model, AcousticModel) else AcousticModel(model)
        self.language = language_of(self.model.inventory, lexicon)
        self._pause_pdfs = np.array(self.model.phones.pause_pdfs)

    def align(
        self, audio: Audio, text: str, *, sample_rate: float = SAMPLE_RATE, channel: int | None = None
    ) -> Alignment:
        transcript = self.transcript(text)
        recording = self.recording(
            self.read(audio, transcript, sample_rate=sample_rate, channel=channel)[1], transcript
        )
        (alignment,) = self.align_speaker([recording])
        if not alignment.matches:
            raise SiannError("; ".join(alignment.problems()))
        return alignment

    def transcript(self, text: str) -> Transcript:
        if not isinstance(text, str):
            raise SiannError(f"the transcript must be a string, not {type(text).__name__}")
        transcript = self.language.transcript(text[: 100 * MAX_WORDS])
        if not (words := [word for readings in transcript for reading in readings for word in reading]):
            raise SiannError("the transcript has no words; write what is said")
        if not any(word.pronunciations for word in words):
            raise SiannError(
                f"no word of the transcript can be read; check that --model is its language's. {words[0].problem}"
            )
        if sum(max(1, len(readings[0])) for readings in transcript) > MAX_WORDS or len(text) > 100 * MAX_WORDS:
            raise SiannError(f"the transcript is longer than the limit of {MAX_WORDS} words; cut it with `segments`")
        return transcript

    def read(
        self,
        audio: Audio,
        transcript: Transcript,
        *,
        sample_rate: float = SAMPLE_RATE,
        channel: int | None = None,
        max_seconds: float = MAX_SECONDS,
    ) -> tuple[int | None, np.ndarray]:
        """A channel and its samples. Of channels that differ, and their mix (None), the one that fits the text best."""
        signals = read_channels(audio, sample_rate=sample_rate, max_seconds=max_seconds, channel=channel)

        def evidence(channel: int | None) -> float:
            return self.align_speaker([self.recording(signals[channel], transcript)])[0].evidence

        channel = max(signals, key=evidence) if len(signals) > 1 else next(iter(signals))
        return channel, signals[channel]

    def recording(self, samples: np.ndarray, transcript: Transcript) -> Recording:
        features = self.model.features(samples)
        return Recording(features, transcript, self.model.frames_to_hear(samples, features))

    def speaker_groups(self, utterances: Sequence[Utterance]) -> list[list[Utterance]]:
        """A network needs nothing of a speaker's other recordings, so its work divides more evenly."""
        if self.model.scorer.pools_speakers:
            return list(by_speaker(utterances).values())
        return [[utterance] for utterance in utterances]

    def align_group(
        self, group: Sequence[Utterance], max_seconds: float = MAX_SECONDS
    ) -> list[tuple[int | None, Alignment] | SiannError]:
        """For each of one speaker's utterances: its channel and alignment, or why it cannot be read."""
        results: dict[Utterance, tuple[int | None, Alignment] | SiannError] = {}
        ready, channels = {}, {}
        for utterance in group:
            try:
                transcript = self.transcript(utterance.text)
                channels[utterance], samples = self.read(utterance.source, transcript, max_seconds=max_seconds)
                ready[utterance] = self.recording(samples, transcript)
                del samples  # An hour of them would otherwise be held through the search.
            except SiannError as error:
                results[utterance] = error
        for utterance, alignment in zip(ready, self.align_speaker(list(ready.values())), strict=True):
            results[utterance] = channels[utterance], alignment
        return [results[utterance] for utterance in group]

    def align_speaker(self, recordings: Sequence[Recording]) -> list[Alignment]:
        """As in Kaldi, a model may normalise over all of a speaker's recordings, and adapt to them."""
        if not recordings:
            return []
        features = [recording.features for recording in recordings]
        graphs = [TranscriptGraph(recording.transcript, self.model, with_gaps=True) for recording in recordings]

        def align_all(scorer: Scorer) -> list[Alignment]:
            return [
                self._search(
                    scorer.score(frames, np.union1d(graph.pdfs[graph.pdfs >= 0], self._pause_pdfs)).loglikes, graph
                )
                for frames, graph in zip(features, graphs, strict=True)
            ]

        alignments = align_all(scorer := self.model.scorer.for_speaker(features))
        adapted = scorer.adapted(features, [alignment.pdfs for alignment in alignments])
        alignments = alignments if adapted is scorer else align_all(adapted)
        return list(map(self._or_without_pauses, alignments, recordings, graphs))

    def _or_without_pauses(self, alignment: Alignment, recording: Recording, graph: TranscriptGraph) -> Alignment:
        """Where text and speech seem to differ, long pauses may have skewed the normalisation."""
        if recording.kept is None or (all(word.bounds for word in alignment) and not alignment.untranscribed):
            return alignment
        other = self._search(self.model.score(recording.features, recording.kept).loglikes, graph)
        return other if other.matches and (other.evidence > alignment.evidence or not alignment.matches) else alignment

    def force(self, loglikes: np.ndarray, text: str) -> Alignment:
        """For a corpus's own text, which is trusted: in its first reading, and with no gaps."""
        alignment = self.align_scores(loglikes, [readings[:1] for readings in self.transcript(text)], forced=True)
        if not alignment.matches:
            raise SiannError("the audio is too short for its transcript; check both")
        return alignment

    def align_scores(self, loglikes: np.ndarray, transcript: Transcript, *, forced: bool = False) -> Alignment:
        """From the log-likelihoods of all pdfs."""
        return self._search(loglikes, TranscriptGraph(transcript, self.model, with_gaps=not forced))

    def _search(self, loglikes: np.ndarray, graph: TranscriptGraph) -> Alignment:
        cost = self.model.scoring.filler_cost
        emissions = Emissions(loglikes, self._pause_pdfs, self.model.scoring)
        states, deficits = banded_path(graph.trellis, emissions, self._bands(loglikes, graph))
        if not len(states):
            return Alignment(graph.words(states), [], -np.inf, np.full(len(loglikes), -1), np.zeros(len(loglikes)))
        found, pdfs = graph.words(states), graph.pdfs[states]
        evidence, is_gap = word_evidence(found, deficits / cost, emissions.filler / cost), pdfs < ANY_SPEECH
        words, total = believed(found, evidence, emissions.is_speech, is_gap) if graph.gaps else (found, sum(evidence))
        for word, kept in zip(found, words, strict=True):
            if word.bounds and not kept.bounds:
                is_gap[word.bounds[0] : word.bounds[-1]] = True
        is_between = is_gap | np.isin(pdfs, self._pause_pdfs)
        words = list(with_confidences(words, evidence, is_between & emissions.is_speech))
        gaps = untranscribed(words, is_gap & emissions.is_speech)
        if graph.gaps and gaps and all(self._is_held_sound(gap, words, loglikes) for gap in gaps):
            return self._search(loglikes, TranscriptGraph(graph.transcript, self.model, with_gaps=False))
        return Alignment(words, gaps, total, np.where(is_between, -1, pdfs), deficits)

    def _is_held_sound(self, gap: Interval, words: Sequence[AlignedWord], loglikes: np.ndarray) -> bool:
        """Whether a gap in a fully spoken text is a word's last phone going on, in the pdfs of another context."""
        if self.model.hmm.context_width == 1 or not all(word.bounds for word in words):
            return False
        start, end = (round(time / FRAME_SECONDS) for time in (gap.start, gap.end))
        lasts = [word.phones[-1].label for word in words if word.pronunciation and word.bounds[-1] == start]
        heard = self.model.phones.phone_of_pdf[loglikes[start:end].argmax(axis=1)]
        return any(np.mean(heard == self.model.inventory.numbers[phone]) > 0.5 for phone in lasts)

    def _bands(self, loglikes: np.ndarray, graph: TranscriptGraph) -> np.ndarray:
        if len(loglikes) * len(graph.pdfs) < UNBANDED_SIZE:
            return np.tile([0, len(graph.pdfs)], (-(-len(loglikes) // BLOCK_FRAMES), 1))
        heard = self.model.phones.phone_of_pdf[loglikes.argmax(axis=1)]
        return graph.first_states[stretch_bands(heard, graph.transcript, self.model.inventory.numbers) + (0, 1)]


def align(
    audio: Audio,
    text: str,
    *,
    model: StrPath = "en",
    lexicon: StrPath | None = None,
    sample_rate: float = SAMPLE_RATE,
    channel: int | None = None,
) -> Alignment:
    """Aligns one recording. For many, make one `Aligner`."""
    return Aligner(model, lexicon=lexicon).align(audio, text, sample_rate=sample_rate, channel=channel)
