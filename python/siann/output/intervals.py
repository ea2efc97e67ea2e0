"""Timed labels as CTM and TextGrid."""

import tempfile
from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping, Sequence
from pathlib import Path
from urllib.parse import quote

from siann.audio.windows import FRAME_SECONDS
from siann.files import write_lines, write_text
from siann.kaldi.data import read_utterances, safe_id
from siann.kaldi.data_tools import reconcile_with_logs
from siann.kaldi.hmm import frame_subsampling_factor
from siann.kaldi.timings import Interval, Tiers, read_kaldi_words


def ctm_line(recording: str, interval: Interval, *confidence: float, channel: str = "1") -> str:
    times = f"{interval.start:.2f} {interval.end - interval.start:.2f}"
    return " ".join(
        [f"{safe_id(recording)} {channel} {times} {safe_id(interval.label)}", *(f"{value:.6g}" for value in confidence)]
    )


def textgrid_text(tiers: Mapping[str, Iterable[Interval]]) -> str:
    """Intervals that overlap, such as hits of two keywords, go to further tiers."""
    from praatio import textgrid

    rounded = {
        name: sorted(Interval(round(i.start, 4), round(i.end, 4), i.label) for i in tier if i.end - i.start > 1e-3)
        for name, tier in tiers.items()
    }
    end = max((interval.end for tier in rounded.values() for interval in tier), default=1.0)
    grid = textgrid.Textgrid(0, end)
    for name, tier in rounded.items():
        for number, layer in enumerate(_layers(tier), 1):
            grid.addTier(textgrid.IntervalTier(name if number == 1 else f"{name} {number}", layer, 0, end))
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder, "grid")
        grid.save(str(path), "long_textgrid", includeBlankSpaces=True)
        return path.read_text(encoding="utf-8")


def textgrid_path(folder: Path, recording: str) -> Path:
    return folder / ("".join(quote(c, safe="") if c in "/\\%" else c for c in recording) + ".TextGrid")


def _layers(intervals: Sequence[Interval]) -> Iterator[list[Interval]]:
    layers: list[list[Interval]] = [[]]
    for interval in intervals:
        free = next((layer for layer in layers if not layer or layer[-1].end <= interval.start), None)
        if free is None:
            layers.append([interval])
        else:
            free.append(interval)
    return iter(layers)


def write_kaldi_alignments(data: Path, lang: Path, source: Path, folder: Path) -> None:
    utterances = read_utterances(data)
    aligned = read_kaldi_words(folder / "tmp", lang, utterances, FRAME_SECONDS * frame_subsampling_factor(source))
    reconcile_with_logs(
        "timed", data, aligned, [*source.glob("log/align.*.log"), *folder.glob("log/*.log")], folder / "failed.txt"
    )
    recordings: dict[str, Tiers] = defaultdict(lambda: Tiers([], []))
    for utterance in utterances:
        for part, whole in zip(aligned.get(utterance.id, ()), recordings[utterance.recording], strict=False):
            whole += part
    for index, level in enumerate(Tiers._fields):
        lines = (ctm_line(name, interval) for name, tiers in recordings.items() for interval in sorted(tiers[index]))
        write_lines(folder / f"{level}.ctm", lines)
    for name, tiers in recordings.items():
        if tiers.words:
            write_text(textgrid_path(folder / "textgrids", name), textgrid_text(tiers._asdict()))
