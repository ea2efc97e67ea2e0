"""Word and phone times, from Kaldi's programs or from CTM and TextGrid files."""

import math
from bisect import bisect_left
from collections import defaultdict
from collections.abc import Sequence
from functools import lru_cache
from pathlib import Path
from typing import NamedTuple

from siann.audio.windows import FRAME_SECONDS
from siann.errors import Problem, SiannError, raise_problems
from siann.files import read_lines
from siann.kaldi.data import Utterance, safe_id
from siann.kaldi.lang import base_phone, read_symbols

PAUSES = {"", "sil", "sp", "<eps>", "<sil>"}


class Interval(NamedTuple):
    start: float
    end: float
    label: str


def between(tier: Sequence[Interval], start: float, end: float) -> Sequence[Interval]:
    """The intervals, of a tier in order of time, whose middles lie from `start` up to `end`."""
    first, last = (bisect_left(tier, time, key=lambda i: (i.start + i.end) / 2) for time in (start, end))
    return tier[first:last]


class Tiers(NamedTuple):
    words: list[Interval]
    phones: list[Interval]


def read_kaldi_words(folder: Path, lang: Path, utterances: Sequence[Utterance]) -> dict[str, Tiers]:
    """What nbest-to-prons wrote, by utterance, with times in the recording. Pauses are in `phones` only."""
    words, phones = (list(read_symbols(lang / name)) for name in ("words.txt", "phones.txt"))
    offsets = {u.id: u.source.start for u in utterances}
    tiers: dict[str, Tiers] = defaultdict(lambda: Tiers([], []))
    for _, line in (line for part in sorted(folder.glob("words.*")) for line in read_lines(part)):
        key, first, lengths, word, *numbers = line.split()
        start = time = offsets[key] + int(first) * FRAME_SECONDS
        for length, phone in zip(lengths.split(","), numbers, strict=True):
            tiers[key].phones.append(Interval(time, time := time + int(length) * FRAME_SECONDS, phones[int(phone)]))
        if int(word):
            tiers[key].words.append(Interval(start, time, words[int(word)]))
    return dict(tiers)


def read_ctm(path: Path) -> dict[str, list[Interval]]:
    intervals, problems = defaultdict(list), []
    for where, line in read_lines(path):
        try:
            if not line.startswith(";;"):
                key, _, start, duration, label, *_ = line.split()
                intervals[safe_id(key)].append(Interval(float(start), float(start) + float(duration), label))
        except ValueError:
            problems.append(Problem(where, "not a CTM line; write: id channel start duration token"))
    raise_problems(problems)
    return {key: sorted(own) for key, own in intervals.items()}


class AlignmentFolder:
    """words.ctm and phones.ctm, or TextGrids named after their recordings, with `words` and `phones` tiers."""

    def __init__(self, folder: Path) -> None:
        self._ctms, self._textgrids = [], {}
        # A recording's segments come one after another, and should not each pay for reading all of it.
        self._read_textgrid = lru_cache(maxsize=1)(_read_textgrid)
        if (folder / "words.ctm").is_file():
            self._ctms = [read_ctm(folder / name) for name in ("words.ctm", "phones.ctm")]
            return
        for path in sorted(path for path in folder.rglob("*") if path.suffix.lower() == ".textgrid"):
            self._textgrids[safe_id(path.stem)] = self._textgrids[safe_id(f"{path.parent.name}-{path.stem}")] = path
        if not self._textgrids:
            raise SiannError(f"{folder}: holds no alignments; put words.ctm and phones.ctm, or TextGrids, in it")

    def tiers(self, utterance: Utterance) -> Tiers:
        """The utterance's words and base phones, without pauses, timed from its own start."""
        names = (utterance.id, utterance.recording, utterance.id.removeprefix(f"{utterance.speaker}-"))
        name = next((name for name in names if name in (self._ctms[0] if self._ctms else self._textgrids)), None)
        if name is None:
            raise SiannError("has no alignment")
        whole = [ctm.get(name, []) for ctm in self._ctms] or self._read_textgrid(self._textgrids[name])
        is_by_utterance = name != utterance.recording
        start, end = (0.0, None) if is_by_utterance else (utterance.source.start, utterance.source.end)
        words, phones = (
            [
                Interval(i.start - start, i.end - start, i.label)
                for i in between(tier, start, end or math.inf)
                if base_phone(i.label).lower() not in PAUSES
            ]
            for tier in whole
        )
        return Tiers(words, [phone._replace(label=base_phone(phone.label)) for phone in phones])


def _read_textgrid(path: Path) -> list[list[Interval]]:
    from praatio import textgrid

    try:
        grid = textgrid.openTextgrid(str(path), includeEmptyIntervals=False, reportingMode="silence")
        tiers = [next(t for t in grid.tiers if kind in t.name.lower()) for kind in ("word", "phone")]
        return [[Interval(*entry) for entry in tier.entries] for tier in tiers]
    except Exception:  # praatio raises whatever its parser stumbles on.
        raise SiannError(f"{path}: not a TextGrid with interval tiers named words and phones") from None
