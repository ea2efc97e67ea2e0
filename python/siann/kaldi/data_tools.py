"""Fixing, subsetting and splitting data directories, and checking that a stage kept every utterance."""

import hashlib
import itertools
import re
import sys
from collections.abc import Collection, Iterable, Mapping, Sequence
from dataclasses import replace
from pathlib import Path

from siann.errors import InputError, Problem, SiannError, note
from siann.files import read_lines, write_lines
from siann.kaldi.data import (
    TABLES,
    Utterance,
    by_speaker,
    data_tables,
    holds,
    in_speaker_order,
    read_data_dir,
    read_utterances,
    read_values,
    spread,
    write_table,
    write_tables,
)

MIN_KEPT_SHARE = 0.5
PROBLEMS_SHOWN = 5
SHORT_SECONDS = 8.0
# In a split: the checksum of each table as it was written, so that an edited one is never replaced.
CHECKSUMS = ".checksums"
COMPUTED_TABLES = ("feats.scp", "cmvn.scp", "utt2dur", "spk2utt")


def _copy_tables(utterances: Sequence[Utterance], carry_from: Path | None) -> dict[str, str]:
    """Of a data directory that works from any folder."""
    located = [
        u
        if u.source.is_command
        else replace(u, source=replace(u.source, location=str(Path(u.source.location).absolute())))
        for u in in_speaker_order(utterances)
    ]
    return data_tables(located, carry_from)


def _write_splits(source: Path, parts: Mapping[Path, Sequence[Utterance]]) -> None:
    """Each may take the place of an earlier split, but of nobody's own work."""
    tables = {target: _copy_tables(utterances, source) for target, utterances in parts.items()}
    outdated = []
    for target, own in tables.items():
        written = read_values(target / CHECKSUMS) if (target / CHECKSUMS).exists() else None
        for path in (target / name for name in TABLES):
            if not path.is_file() or holds(path, own.get(path.name)):
                continue
            if written is None:
                is_replaceable = _is_of_a_foreign_split(path, source / path.name)
            else:
                is_replaceable = written.get(path.name) == _checksum(path.read_bytes())
            if not is_replaceable:
                raise SiannError(f"{path}: was edited; make your changes in {source}, and remove {target.parent}")
            outdated.append(path)
    for path in outdated:
        path.unlink(missing_ok=True)
    for target, own in tables.items():
        write_table(target / CHECKSUMS, {name: _checksum(text.encode()) for name, text in own.items()})
        write_tables(target, own)


def _checksum(content: bytes) -> str:
    return hashlib.sha1(content).hexdigest()


def _is_of_a_foreign_split(table: Path, parent: Path) -> bool:
    """A split without checksums, such as Kaldi's, may go if it is older than its parent or says nothing new."""
    if table.name in COMPUTED_TABLES or (parent.is_file() and table.stat().st_mtime < parent.stat().st_mtime):
        return True
    return parent.is_file() and read_values(table).items() <= read_values(parent).items()


def fix_data_dir(source: Path, target: Path) -> None:
    write_new_copy(target, *read_data_dir(source, needs_text=(source / "text").exists()), carry_from=source)


def write_new_copy(
    target: Path, utterances: Sequence[Utterance], problems: Sequence[Problem], *, carry_from: Path | None = None
) -> None:
    if target.exists() and (not target.is_dir() or any(target.iterdir())):
        raise SiannError(f"{target}: already holds files; name a new folder")
    if not utterances:
        raise InputError(problems)
    tables = _copy_tables(utterances, carry_from)
    write_tables(target, tables)
    if carry_from and (rest := {path.name for path in carry_from.iterdir() if path.is_file()} - tables.keys()):
        note(carry_from, f"not copied: {', '.join(sorted(rest))}")
    reconcile("kept", len(utterances), problems, target / "left_out.txt")


def subset_data_dir(source: Path, count: int, target: Path, *, shortest: bool) -> None:
    utterances = read_utterances(source)
    if shortest:
        # Not the very shortest, which repeat a few words and would teach the phones little else.
        seconds = {key: float(value) for key, value in read_values(source / "utt2dur").items()}
        longest = max(SHORT_SECONDS, *sorted(seconds.values())[:count])
        utterances = [u for u in utterances if seconds[u.id] <= longest]
    write_tables(target, _copy_tables(spread(utterances, count), source))


def split_data_dir(source: Path, jobs: int) -> int:
    """Writes `split<N>/<j>/` with whole speakers in each, and returns N: no more than there are speakers."""
    speakers = list(by_speaker(read_utterances(source, needs_text=False)).values())
    jobs, total = min(jobs, len(speakers)), sum(map(len, speakers))
    ends = list(itertools.accumulate(map(len, speakers)))
    first, parts = 0, {}
    for job in range(1, jobs + 1):
        last = min(range(first, len(speakers) - jobs + job), key=lambda i: abs(ends[i] - total * job / jobs))
        parts[source / f"split{jobs}" / str(job)] = [u for own in speakers[first : last + 1] for u in own]
        first = last + 1
    _write_splits(source, parts)
    return jobs


def reconcile(
    action: str, kept: int, problems: Sequence[Problem], listing: Path, unused: Sequence[Problem] = ()
) -> None:
    """Reports and lists what was left out. Losing most of the input means that something else is wrong."""
    write_lines(listing, [*problems, *unused])
    total = kept + len(problems)
    print(
        f"  {action}: {kept} of {total} utterances" + f"; the rest are in {listing}" * bool(problems), file=sys.stderr
    )
    for problem in problems[:PROBLEMS_SHOWN]:
        print(f"    {problem}", file=sys.stderr)
    if unused:
        print(f"  files that no row uses: {len(unused)}, listed in {listing}", file=sys.stderr)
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
