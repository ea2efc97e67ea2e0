"""Fixing, subsetting and splitting data directories, and checking that a stage kept every utterance."""

import itertools
import re
import sys
from collections.abc import Collection, Iterable, Sequence
from dataclasses import replace
from pathlib import Path

from siann.errors import InputError, Problem, SiannError
from siann.files import read_lines, write_lines
from siann.kaldi.data import (
    Utterance,
    by_speaker,
    in_speaker_order,
    read_data_dir,
    read_utterances,
    read_values,
    spread,
    write_data_dir,
)

MIN_KEPT_SHARE = 0.5
PROBLEMS_SHOWN = 5
SHORT_SECONDS = 8.0


def write_copy(target: Path, utterances: Sequence[Utterance], *, carry_from: Path | None = None) -> None:
    """A data directory that works from any folder."""
    if carry_from and target.resolve() == carry_from.resolve():
        raise SiannError(f"{target}: is the input; name another folder for the copy")
    located = [
        u
        if u.source.is_command
        else replace(u, source=replace(u.source, location=str(Path(u.source.location).absolute())))
        for u in in_speaker_order(utterances)
    ]
    write_data_dir(target, located, carry_from=carry_from)


def fix_data_dir(source: Path, target: Path) -> None:
    write_new_copy(target, *read_data_dir(source, needs_text=(source / "text").exists()), carry_from=source)


def write_new_copy(
    target: Path, utterances: Sequence[Utterance], problems: Sequence[Problem], *, carry_from: Path | None = None
) -> None:
    if target.exists() and any(target.iterdir()):
        raise SiannError(f"{target}: already holds files; name a new folder")
    if not utterances:
        raise InputError(problems)
    write_copy(target, utterances, carry_from=carry_from)
    reconcile("kept", len(utterances), problems, target / "left_out.txt")


def subset_data_dir(source: Path, count: int, target: Path, *, shortest: bool) -> None:
    utterances = read_utterances(source)
    if shortest:
        # Not the very shortest, which repeat a few words and would teach the phones little else.
        seconds = {key: float(value) for key, value in read_values(source / "utt2dur").items()}
        longest = max(SHORT_SECONDS, *sorted(seconds.values())[:count])
        utterances = [u for u in utterances if seconds[u.id] <= longest]
    write_copy(target, spread(utterances, count), carry_from=source)


def split_data_dir(source: Path, jobs: int) -> int:
    """Writes `split<N>/<j>/` with whole speakers in each, and returns N: no more than there are speakers."""
    speakers = list(by_speaker(read_utterances(source, needs_text=False)).values())
    jobs, total = min(jobs, len(speakers)), sum(map(len, speakers))
    ends = list(itertools.accumulate(map(len, speakers)))
    first = 0
    for job in range(1, jobs + 1):
        last = min(range(first, len(speakers) - jobs + job), key=lambda i: abs(ends[i] - total * job / jobs))
        part = [utterance for own in speakers[first : last + 1] for utterance in own]
        write_copy(source / f"split{jobs}" / str(job), part, carry_from=source)
        first = last + 1
    return jobs


def reconcile(action: str, kept: int, problems: Sequence[Problem], listing: Path) -> None:
    """Reports and lists what was left out. Losing most of the input means that something else is wrong."""
    write_lines(listing, problems)
    total = kept + len(problems)
    print(
        f"  {action}: {kept} of {total} utterances" + f"; the rest are in {listing}" * bool(problems), file=sys.stderr
    )
    for problem in problems[:PROBLEMS_SHOWN]:
        print(f"    {problem}", file=sys.stderr)
    if kept < MIN_KEPT_SHARE * total or not kept:
        raise SiannError(f"only {kept} of {total} utterances could be {action}; the reasons are in {listing}")


def reconcile_with_logs(action: str, data: Path, done: Collection[str], logs: Iterable[Path], listing: Path) -> None:
    """Kaldi's programs succeed if one utterance does, and give their reasons only in a log."""
    missing = {key: "no result, and no reason in the logs" for key in read_values(data / "utt2spk") if key not in done}
    for log in logs if missing else ():
        for where, line in read_lines(log):
            if line.startswith("WARNING"):
                for key in missing.keys() & set(re.split(r"[\s,']+", line)):
                    missing[key] = f"{line.partition(') ')[2] or line} ({where})"
    reconcile(action, len(done), [Problem(*item) for item in missing.items()], listing)
