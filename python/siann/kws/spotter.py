"""Finding keywords in recordings and in live audio."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass

import numpy as np

from siann.acoustic.model import AcousticModel
from siann.audio.channels import mix
from siann.audio.samples import ArrayReader, Block, Resampler
from siann.audio.source import SAMPLE_RATE, Audio, read_blocks
from siann.audio.windows import FRAME_SECONDS, Window, Windower
from siann.errors import SiannError
from siann.files import StrPath
from siann.kws.engine import EVERY_FRAME, Engine
from siann.kws.hearing import Hearing
from siann.kws.keywords import Keyword, read_keywords
from siann.kws.methods import THRESHOLD, check_method, first_pass_of, method_scores
from siann.kws.mismatch import without_overlaps
from siann.kws.units import Units
from siann.text.languages import load_language

SHOWN_MEASURES = ("loop_ratio", "worst_phone", "rank", "duration", "tone", "contour")
# Frames that each window answers for, and frames after them. A stream's two sum to the longest delay of a hit.
FILE_WINDOW = {"core": 3000, "after": 100}
STREAM_WINDOW = {"core": 30, "after": 60}
# A window looks back this far, and further for each phone of the longest keyword.
FRAMES_BEFORE, FRAMES_PER_PHONE = 160, 20
# Two windows may place one hit's end a little differently, so each also answers for the last frames of the one before.
SHARED_FRAMES = 8


@dataclass(frozen=True)
class Hit:
    keyword: str
    start: float
    end: float
    score: float
    accepted: bool
    label: str
    measures: dict[str, float]


class Spotter:
    """`keywords` is a keyword file or its lines. With `near_misses`, rejected candidates are returned too."""

    def __init__(
        self,
        keywords: StrPath | Iterable[str],
        model: StrPath | AcousticModel = "tw",
        *,
        method: str | None = None,
        threshold: float = THRESHOLD,
        near_misses: bool = False,
        lexicon: StrPath | None = None,
    ) -> None:
        self.model = model if isinstance(model, AcousticModel) else AcousticModel(model)
        if "kws.npz" not in self.model.folder.files:
            raise SiannError(
                f"{self.model.folder.path}: has no keyword verifiers; use the model folder that a recipe ends with"
            )
        if not 0 <= threshold <= 1:
            raise SiannError(f"the threshold must be from 0 to 1, not {threshold}")
        arrays = self.model.folder.arrays("kws")
        self.method = method or arrays["method"]
        check_method(self.method, arrays["methods"])
        self.language = load_language(self.model.language, lexicon)
        self.keywords: list[Keyword] = read_keywords(keywords, self.language)
        self.units = Units(self.model, self.language)
        self._engine, self._settings = Engine(self.keywords, self.units, arrays), arrays["methods"][self.method]
        self._thresholds = np.array([threshold if k.threshold is None else k.threshold for k in self.keywords])
        self._near_misses = near_misses
        self._frames_before = FRAMES_BEFORE + FRAMES_PER_PHONE * int(np.diff(self._engine.paths.phone_offsets).max())

    def spot(self, audio: Audio, *, sample_rate: int = SAMPLE_RATE) -> list[Hit]:
        """The hits in a file of any length, or in an array sampled at `sample_rate`, in order of time."""
        stream = Stream(self, Windower(before=self._frames_before, **FILE_WINDOW), SAMPLE_RATE)
        hits = [hit for block in read_blocks(audio, sample_rate=sample_rate) for hit in stream.feed(block)]
        return sorted(hits + stream.finish(), key=lambda hit: hit.start)

    def stream(self, *, sample_rate: int = SAMPLE_RATE) -> "Stream":
        return Stream(self, Windower(before=self._frames_before, **STREAM_WINDOW), sample_rate)

    def search(self, hearing: Hearing, ends: slice = EVERY_FRAME) -> np.ndarray:
        """The scored evidence of each hit that ends within the frames `ends`."""
        first_pass = first_pass_of(self.method)
        found = self._engine.candidates(hearing, first_pass, self._settings["least_first_pass"], ends)
        rows = self._engine.verify(hearing, found)
        eligible = len(rows)
        if self._near_misses:
            rows = np.concatenate(
                [rows, self._engine.verify(hearing, self._engine.near_misses(hearing, first_pass, found, ends))]
            )
        if len(rows):
            scores, thresholds = method_scores(self.method, self._settings, rows), self._thresholds[rows["keyword"]]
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
    """Takes audio in chunks of any size, and returns each hit once."""

    def __init__(self, spotter: Spotter, windower: Windower, sample_rate: int) -> None:
        self._spotter, self._windower, self._resampler = spotter, windower, Resampler(SAMPLE_RATE)
        self._reader, self._rate = ArrayReader(), sample_rate
        self._latest: dict[tuple[str, str], Hit] = {}

    def feed(self, samples: np.ndarray) -> list[Hit]:
        block = Block(self._reader.scaled(self._reader.shaped(samples)), self._rate)
        return self._hear(self._resampler.feed(block))

    def finish(self) -> list[Hit]:
        return [*self._hear(self._resampler.finish()), *self._search(self._windower.finish())]

    def _hear(self, blocks: Iterable[np.ndarray]) -> list[Hit]:
        return [hit for block in blocks for hit in self._search(self._windower.feed(mix(block)))]

    def _search(self, windows: Iterable[Window]) -> Iterator[Hit]:
        spotter = self._spotter
        for window in windows:
            hearing = Hearing(spotter.units, spotter.model, window.samples)
            hits = spotter.hits(
                spotter.search(hearing, slice(window.core.start - SHARED_FRAMES, window.core.stop)), window.first
            )
            earlier = dict(self._latest)
            for hit in sorted(hits, key=lambda hit: hit.end):
                before = earlier.get((hit.keyword, hit.label))
                if before and _overlap(before, hit) and (before.accepted or not hit.accepted):
                    continue
                if hit.accepted or not (before and before.accepted and before.end > hit.start):
                    self._latest[hit.keyword, hit.label] = hit
                yield hit


def _overlap(a: Hit, b: Hit) -> bool:
    return min(a.end, b.end) - max(a.start, b.start) > 0.3 * min(a.end - a.start, b.end - b.start)
