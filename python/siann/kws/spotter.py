"""Finding keywords in recordings and in live audio."""

from collections import defaultdict
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, replace

import numpy as np

from siann.acoustic.model import AcousticModel
from siann.acoustic.viterbi import overlap
from siann.audio.channels import Comparison, locate, mix
from siann.audio.chunks import Chunk, ChunkReader
from siann.audio.offsets import centred
from siann.audio.source import SAMPLE_RATE, Audio, Source, chosen_channel, read_channel_blocks
from siann.audio.windows import FRAME_SECONDS, HOP, Window, Windower
from siann.errors import SiannError
from siann.files import StrPath
from siann.kws.engine import EVERY_FRAME, Engine
from siann.kws.hearing import Hearing
from siann.kws.methods import THRESHOLD, check_method, method_scores
from siann.kws.overlaps import without_overlaps
from siann.kws.states import PhoneStates
from siann.text.keyword_lists.keywords import Keyword, other_accents, read_keywords
from siann.text.languages import language_of

SHOWN_MEASURES = ("loop_ratio", "worst_phone", "rank", "duration", "tone", "contour")
# Frames that each window answers for, and frames after them. A stream's two sum to the longest delay of a hit.
FILE_WINDOW = {"core": 3000, "after": 100}
STREAM_WINDOW = {"core": 30, "after": 60}
# A window looks back so many frames beyond the model's context, and further for each phone of the longest keyword.
FRAMES_BEFORE, LEAST_CONTEXT, FRAMES_PER_PHONE = 100, 60, 20
# Two windows may place one hit's end a little differently, so each also answers for the last frames of the one before.
SHARED_FRAMES = 8


@dataclass(frozen=True)
class Hit:
    """`channel` counts from 1. It is None where the channels carry the same sound, unless one was chosen."""

    keyword: str
    start: float
    end: float
    score: float
    accepted: bool
    label: str
    measures: dict[str, float]
    channel: int | None = None


class Spotter:
    """`keywords` is a keyword file or its lines. With `near_misses`, rejected candidates are returned too."""

    def __init__(
        self,
        keywords: StrPath | Iterable[str] | Iterable[Keyword],
        model: StrPath | AcousticModel = "tw",
        *,
        method: str | None = None,
        threshold: float = THRESHOLD,
        near_misses: bool = False,
        lexicon: StrPath | None = None,
    ) -> None:
        self.model = model if isinstance(model, AcousticModel) else AcousticModel(model)
        head = self.model.folder.kws
        if not 0 <= threshold <= 1:
            raise SiannError(f"the threshold must be from 0 to 1, not {threshold}")
        self.method = check_method(method or head.default_method, head.methods)
        self.language = language_of(self.model.inventory, lexicon)
        self.keywords = read_keywords(keywords, self.language)
        self.states = PhoneStates(self.model)
        self._method = head.methods[self.method]
        # The paper's methods search for a keyword only as it is written.
        accents = [other_accents(keyword, self.language) for keyword in self.keywords if self._method.calibration]
        self._engine = Engine(self.keywords, self.states, head.verifiers, accents)
        self._thresholds = np.array([threshold if k.threshold is None else k.threshold for k in self.keywords])
        self._near_misses = near_misses
        context, longest = (
            max(self.model.scoring.context[0], LEAST_CONTEXT),
            np.diff(self._engine.paths.phone_offsets).max(),
        )
        self.frames_before = context + FRAMES_BEFORE + FRAMES_PER_PHONE * int(longest)

    def spot(self, audio: Audio, *, sample_rate: float = SAMPLE_RATE, channel: int | None = None) -> list[Hit]:
        """The hits in a file of any length, or in an array sampled at `sample_rate`, in order of time."""
        return self.spot_blocks(read_channel_blocks(audio, sample_rate=sample_rate, channel=channel), audio, channel)

    def spot_blocks(self, blocks: Iterable[np.ndarray], audio: Audio, channel: int | None = None) -> list[Hit]:
        """`spot`, on as many of the blocks of `audio` as are given."""
        search = Search(self, FILE_WINDOW, channel := chosen_channel(audio, channel))
        hits = sorted(search.all(blocks), key=lambda hit: hit.start)
        # A channel that never has a rival is a recording's only signal. In a segment, it is one speaker's turn.
        is_segment = isinstance(audio, Source) and audio.is_segment
        if channel or is_segment or search.comparison.distinct():
            return hits
        return [replace(hit, channel=None) if hit.channel else hit for hit in hits]

    def stream(self, *, sample_rate: float = SAMPLE_RATE) -> "Stream":
        return Stream(self, sample_rate)

    def search(self, hearing: Hearing, ends: slice = EVERY_FRAME) -> np.ndarray:
        """The scored evidence of each hit that ends within the frames `ends`."""
        first_pass = self._method.first_pass
        found = self._engine.candidates(hearing, first_pass, self._method.least_first_pass, ends)
        rows = self._engine.verify(hearing, found)
        eligible = len(rows)
        if self._near_misses:
            rows = np.concatenate(
                [rows, self._engine.verify(hearing, self._engine.near_misses(hearing, first_pass, found, ends))]
            )
        if len(rows):
            scores, thresholds = method_scores(self._method, rows), self._thresholds[rows["keyword"]]
            # What the first pass gave up on is never accepted, so asking for near misses changes no decision.
            scores[eligible:] = np.minimum(scores[eligible:], np.nextafter(thresholds[eligible:], 0))
            rows["score"], rows["accepted"] = scores, (scores >= thresholds) & (np.arange(len(rows)) < eligible)
            rows = rows[without_overlaps(rows["keyword"], rows["start"], rows["end"], scores)]
        if not self._near_misses:
            return rows[rows["accepted"]]
        # A keyword too long for the recording still gets its row.
        unfit = np.setdiff1d(np.arange(len(self.keywords) if ends.start <= 0 else 0), rows["keyword"])
        empty = np.zeros(len(unfit), rows.dtype)
        empty["keyword"], empty["end"] = unfit, len(hearing.deficits)
        return np.concatenate([rows, empty])

    def hits(self, rows: np.ndarray, first_frame: int = 0) -> list[Hit]:
        """Timed as if what was heard began at `first_frame`."""
        hits, fields = [], ["keyword", "start", "end", "score", "accepted", *SHOWN_MEASURES]
        for number, first, last, score, accepted, *values in rows[fields].tolist():
            keyword, measures = self.keywords[number], dict(zip(SHOWN_MEASURES, values, strict=True))
            start, end = (round((first_frame + frame) * FRAME_SECONDS, 2) for frame in (first, last))
            hits.append(Hit(keyword.text, start, end, score, accepted, keyword.label, measures))
        return sorted(hits, key=lambda hit: hit.start)


class Stream:
    """Takes audio in chunks of any size, as arrays or as bytes of 16-bit mono PCM, and returns each hit once."""

    def __init__(self, spotter: Spotter, sample_rate: float) -> None:
        self._reader, self._search = ChunkReader(sample_rate), Search(spotter, STREAM_WINDOW)

    def feed(self, samples: Chunk) -> list[Hit]:
        return list(self._search.feed(self._reader.feed(samples)))

    def finish(self) -> list[Hit]:
        return list(self._search.all(self._reader.finish()))


# A hit, and the channels on which it was heard.
Heard = tuple[Hit, set[int]]


class Search:
    """One pass through a recording's blocks. `channel` names them, if they are a single channel that was chosen."""

    def __init__(self, spotter: Spotter, window: dict[str, int], channel: int | None = None) -> None:
        self._spotter, self._windower = spotter, Windower(before=spotter.frames_before, **window)
        self._channel, self.comparison = channel, Comparison()
        self._latest: dict[tuple[str, str, int], Hit] = {}

    def feed(self, blocks: Iterable[np.ndarray]) -> Iterator[Hit]:
        for block in blocks:
            for window in self._windower.feed(block):
                yield from self._new_hits(window)

    def all(self, blocks: Iterable[np.ndarray]) -> Iterator[Hit]:
        """The hits in these blocks, which are the last."""
        yield from self.feed(blocks)
        for window in self._windower.finish():
            yield from self._new_hits(window)

    def _new_hits(self, window: Window) -> Iterator[Hit]:
        groups = [self._hear(window, group) for group in self.comparison.add(window.samples)]
        earlier = dict(self._latest)
        for hit, channels in sorted(_without_crosstalk(groups), key=lambda heard: (heard[0].end, heard[0].start)):
            keys = [(hit.keyword, hit.label, channel) for channel in channels]
            befores = [earlier[key] for key in keys if key in earlier]
            if any(_overlap(before, hit) and (before.accepted or not hit.accepted) for before in befores):
                continue
            if hit.accepted or not any(before.accepted and before.end > hit.start for before in befores):
                self._latest |= dict.fromkeys(keys, hit)
            yield hit

    def _hear(self, window: Window, group: list[int]) -> list[Heard]:
        spotter, count = self._spotter, window.samples.shape[1]
        samples = mix(window.samples if len(group) == count else window.samples[:, group])
        rows = spotter.search(
            Hearing(spotter.states, spotter.model, centred(samples)),
            slice(window.core.start - SHARED_FRAMES, window.core.stop),
        )
        hits = spotter.hits(rows, window.first)
        if count == 1:
            return [(replace(hit, channel=self._channel) if self._channel else hit, {0}) for hit in hits]
        heard = []
        for hit in hits:
            first, last = ((round(time / FRAME_SECONDS) - window.first) * HOP for time in (hit.start, hit.end))
            origin, channels = locate(window.samples[first:last], group)
            heard.append((replace(hit, channel=None if origin is None else origin + 1), channels))
        return heard


def _without_crosstalk(groups: list[list[Heard]]) -> list[Heard]:
    """One speaker may reach several microphones. Of the hits that this gives, the best stays."""
    if len(groups) == 1:
        return groups[0]
    kept: dict[tuple[str, str], list[tuple[int, Heard]]] = defaultdict(list)
    found = [(number, heard) for number, group in enumerate(groups) for heard in group]
    for number, (hit, channels) in sorted(found, key=lambda item: -item[1][0].score):
        rivals = kept[hit.keyword, hit.label]
        if not any(other != number and channels & shared and _overlap(hit, rival) for other, (rival, shared) in rivals):
            rivals.append((number, (hit, channels)))
    return [heard for rivals in kept.values() for _, heard in rivals]


def _overlap(a: Hit, b: Hit) -> bool:
    return overlap(a.start, a.end, b.start, b.end)
