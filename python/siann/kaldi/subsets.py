"""Choosing some of a data directory's utterances."""

import random
import sys
from collections.abc import Callable, Sequence
from enum import StrEnum
from pathlib import Path

from siann.errors import SiannError, note, some_of
from siann.files import read_lines
from siann.kaldi.data import Utterance, by_speaker, read_utterances, read_values, safe_id, spread
from siann.kaldi.data_tools import copy_tables
from siann.kaldi.jobs import count_frames

SHORT_SECONDS = 8.0


class Choice(StrEnum):
    """The options of utils/subset_data_dir.sh that choose by a count."""

    spread = "spread"
    first = "first"
    last = "last"
    shortest = "shortest"
    short = "short"
    speakers = "speakers"
    per_spk = "per-spk"


def write_counted_subset(source: Path, count: int, choice: Choice, target: Path) -> None:
    _write_subset(source, lambda utterances: _choose(source, utterances, count, choice), target)


def write_listed_subset(source: Path, listing: Path, field: str, target: Path) -> None:
    """Of the utterances whose `field`, id or speaker, begins a line of the listing."""
    _write_subset(source, lambda utterances: _listed(utterances, listing, field), target)


def _write_subset(source: Path, select: Callable[[Sequence[Utterance]], Sequence[Utterance]], target: Path) -> None:
    utterances = read_utterances(source, needs_text=(source / "text").exists())
    chosen = select(utterances)
    copy_tables(chosen, source, target)
    print(f"  chosen: {len(chosen)} of {len(utterances)} utterances", file=sys.stderr)


def _choose(source: Path, utterances: Sequence[Utterance], count: int, choice: Choice) -> Sequence[Utterance]:
    match choice:
        case Choice.spread:
            return spread(utterances, count)
        case Choice.first:
            return utterances[:count]
        case Choice.last:
            return utterances[-count:]
        case Choice.shortest:
            name = next((name for name in ("utt2num_frames", "utt2dur") if (source / name).is_file()), "feats.scp")
            lengths = _lengths(source / name, utterances)
            return sorted(utterances, key=lambda u: lengths[u.id])[:count]
        case Choice.short:
            # Not the very shortest, which repeat a few words and would teach the phones little else.
            seconds = _lengths(source / "utt2dur", utterances)
            longest = max(SHORT_SECONDS, *sorted(seconds.values())[:count])
            return spread([u for u in utterances if seconds[u.id] <= longest], count)
        case Choice.speakers:
            speakers = list(by_speaker(utterances).values())
            random.Random(0).shuffle(speakers)
            chosen: list[Utterance] = []
            while speakers and len(chosen) < count:
                chosen += speakers.pop()
            return chosen
        case Choice.per_spk:
            return [u for spoken in by_speaker(utterances).values() for u in spread(spoken, count)]


def _lengths(table: Path, utterances: Sequence[Utterance]) -> dict[str, float]:
    if not table.is_file():
        raise SiannError(f"{table}: no such file; run steps/make_mfcc.sh on {table.parent}")
    lengths = count_frames(table) if table.name == "feats.scp" else read_values(table)
    try:
        return {u.id: float(lengths[u.id]) for u in utterances}
    except (KeyError, ValueError):
        raise SiannError(f"{table}: needs a length for every utterance; run utils/fix_data_dir.sh") from None


def _listed(utterances: Sequence[Utterance], listing: Path, field: str) -> Sequence[Utterance]:
    listed = {safe_id(line.split()[0]) for _, line in read_lines(listing)}
    chosen = [u for u in utterances if getattr(u, field) in listed]
    if not chosen:
        raise SiannError(f"{listing}: names no {field} of the data directory; begin each line with one")
    if absent := listed - {getattr(u, field) for u in chosen}:
        note(listing, f"not in the data directory: {some_of(sorted(absent))}")
    return chosen
