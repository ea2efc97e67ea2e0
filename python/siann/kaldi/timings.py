"""Word and phone times, from Kaldi's programs or from CTM and TextGrid files."""

import math
import re
from bisect import bisect_left
from collections import Counter, defaultdict
from collections.abc import Sequence
from functools import lru_cache
from pathlib import Path
from typing import NamedTuple
from urllib.parse import unquote

from siann.errors import Problem, SiannError, raise_problems, some_of
from siann.files import read_lines
from siann.folders import list_files
from siann.kaldi.data import Utterance, safe_id
from siann.kaldi.lang import read_symbols
from siann.kaldi.wav_scp import channel_number
from siann.text.cmudict_form import spelling_key
from siann.text.inventory import split_symbol

PAUSES = {"", "sil", "sp", "<eps>", "<sil>"}
# Montreal Forced Aligner writes `words`, or `anna - words` if a recording has several speakers.
_TIER_NAME = re.compile(r"(.*)(word|phone)(?:mes?|s?)(.*)", re.IGNORECASE)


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


def read_kaldi_words(folder: Path, lang: Path, utterances: Sequence[Utterance], shift: float) -> dict[str, Tiers]:
    """What nbest-to-prons wrote, by utterance, with times in the recording. Pauses are in `phones` only.

    `shift` is the seconds from one of its frames to the next.
    """
    words, phones = (list(read_symbols(lang / name)) for name in ("words.txt", "phones.txt"))
    offsets = {u.id: u.source.start for u in utterances}
    tiers: dict[str, Tiers] = defaultdict(lambda: Tiers([], []))
    for _, line in (line for part in sorted(folder.glob("words.*")) for line in read_lines(part)):
        key, first, lengths, word, *numbers = line.split()
        start = time = offsets[key] + int(first) * shift
        for length, phone in zip(lengths.split(","), numbers, strict=True):
            tiers[key].phones.append(Interval(time, time := time + int(length) * shift, phones[int(phone)]))
        if int(word):
            tiers[key].words.append(Interval(start, time, words[int(word)]))
    return dict(tiers)


def letters_of(word: str) -> str:
    """What is left of a word when aligners have had their way with its case, accents, digits and punctuation."""
    return "".join(filter(str.isalpha, spelling_key(word)))


def read_ctm(path: Path) -> dict[tuple[str, str], list[Interval]]:
    """By file and channel. Channels A and B are 1 and 2."""
    intervals, problems = defaultdict(list), []
    for where, line in read_lines(path):
        if line.startswith(";;"):
            continue
        try:
            key, channel, *times, label = line.split()[:5]
            start, duration = (float(time.replace(",", ".")) for time in times)
            if not (start >= 0 and 0 <= duration < math.inf - start):
                raise ValueError
            intervals[safe_id(key), _channel_key(channel)].append(Interval(start, start + duration, label))
        except ValueError:
            problems.append(Problem(where, "not a CTM line; write: id channel start duration token, in seconds"))
    raise_problems(problems)
    return {key: sorted(tier) for key, tier in intervals.items()}


@lru_cache
def _channel_key(name: str) -> str:
    return str(channel_number(name) or name)


class AlignmentFolder:
    """words.ctm and phones.ctm, or TextGrids named after their recordings, with tiers of words and phones."""

    def __init__(self, folder: Path) -> None:
        self._folder = folder
        # By name, then by channel.
        self._ctms: dict[str, dict[str, Tiers]] = defaultdict(dict)
        self._textgrids: dict[str, list[Path]] = defaultdict(list)
        self._subfolders: set[str] = set()
        # A recording's segments come one after another, and should not each pay for reading all of it.
        self._read_textgrid = lru_cache(maxsize=1)(_read_textgrid)
        if (folder / "words.ctm").is_file():
            words, phones = (read_ctm(folder / name) for name in ("words.ctm", "phones.ctm"))
            if not words:
                raise SiannError(f"{folder / 'words.ctm'}: is empty; write it again")
            for name, channel in words:
                self._ctms[name][channel] = Tiers(words[name, channel], phones.get((name, channel), []))
            return
        files, unreadable = list_files(folder)
        raise_problems(unreadable)
        for path in (path for path in files if path.suffix.lower() == ".textgrid"):
            parts = [folder.resolve().name, *path.relative_to(folder).with_suffix("").parts]
            self._subfolders.update(map(safe_id, parts[1:-1]))
            tails = ("-".join(parts[first:]) for first in range(len(parts)))
            for name in {safe_id(form) for tail in tails for form in (tail, unquote(tail))}:
                self._textgrids[name].append(path)
        if not self._textgrids:
            raise SiannError(f"{folder}: holds no alignments; put words.ctm and phones.ctm, or TextGrids, in it")

    def tiers(self, utterance: Utterance) -> Tiers:
        """The utterance's words and phones, without pauses, timed from its own start."""
        voices, is_of_recording = self._voices(utterance)
        start, end = (utterance.source.start, utterance.source.end) if is_of_recording else (0.0, None)
        # The voice that is named as the utterance's wins a tie.
        names = (utterance.speaker.casefold(), str(utterance.source.channel))
        cuts = [_cut(voices[name], start, end or math.inf) for name in sorted(voices, key=lambda v: v not in names)]
        if len(cuts) == 1:
            return cuts[0]
        # One transcript may hold what several speakers say.
        everyone = Tiers(*(sorted(i for tier in tiers for i in tier) for tiers in zip(*cuts, strict=True)))
        return max([*(cut for cut in cuts if cut.words), everyone], key=lambda cut: _overlap(cut.words, utterance.text))

    def _voices(self, utterance: Utterance) -> tuple[dict[str, Tiers], bool]:
        """The tiers of each channel or speaker, and whether their times count from the recording's start."""
        file, channel = utterance.file_and_channel or (utterance.recording, "")
        if tiers := self._ctms.get(file, {}).get(_channel_key(channel)):
            return {channel: tiers}, True
        for name in (utterance.id, utterance.recording, utterance.unprefixed_id, *([file] if self._textgrids else [])):
            paths = self._textgrids.get(name, [])
            # Speakers who read the same prompts often have files of the same names.
            if utterance.speaker in self._subfolders and (len(paths) > 1 or name not in (utterance.id, file)):
                paths = [path for path in paths if utterance.speaker in map(safe_id, path.parent.parts)]
            if len(paths) > 1:
                raise SiannError(f"has several alignments, {some_of(list(map(str, paths)))}; keep one")
            if paths or name in self._ctms:
                return self._read_textgrid(paths[0]) if paths else self._ctms[name], name in (utterance.recording, file)
        wanted = f"'{file}'" + f", channel {channel}," * bool(channel) if self._ctms else f"{file}.TextGrid"
        raise SiannError(f"has no alignment; {wanted} is not in {self._folder.resolve()}")


def _cut(tiers: Tiers, start: float, end: float) -> Tiers:
    words, phones = (
        [
            Interval(i.start - start, i.end - start, i.label)
            for i in between(tier, start, end)
            if split_symbol(i.label).phone.lower() not in PAUSES
        ]
        for tier in tiers
    )
    return Tiers(words, phones)


def _overlap(words: Sequence[Interval], text: str) -> float:
    """Dice's coefficient of the two bags of words."""
    aligned, written = Counter(letters_of(word.label) for word in words), Counter(map(letters_of, text.split()))
    return 2 * (aligned & written).total() / max(1, aligned.total() + written.total())


def _read_textgrid(path: Path) -> dict[str, Tiers]:
    """By speaker. Tiers of other kinds, such as `gaps` and `utterances`, say nothing that is needed."""
    from praatio import textgrid

    try:
        grid = textgrid.openTextgrid(str(path), False, reportingMode="silence", duplicateNamesMode="rename")
    except Exception:  # praatio raises whatever its parser stumbles on.
        raise SiannError(f"{path}: cannot be read as a TextGrid; save it from Praat as a text file") from None
    kinds: dict[str, dict[str, list[Interval]]] = {"word": {}, "phone": {}}
    for tier in grid.tiers:
        if isinstance(tier, textgrid.IntervalTier) and (name := _TIER_NAME.fullmatch(tier.name)):
            speaker = safe_id((name[1] + name[3]).strip(" -_:")).casefold()
            kinds[name[2].lower()].setdefault(speaker, [Interval(*entry) for entry in tier.entries])
    words, phones = kinds.values()
    if len(words) == len(phones) == 1:
        phones = dict(zip(words, phones.values(), strict=True))
    if not words.keys() & phones.keys():
        raise SiannError(f"{path}: needs interval tiers named words and phones, but has {', '.join(grid.tierNames)}")
    return {speaker: Tiers(tier, phones[speaker]) for speaker, tier in words.items() if speaker in phones}
