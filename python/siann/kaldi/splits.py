"""A data directory's `split<N>/<j>/`, one for each job."""

import hashlib
import itertools
from collections.abc import Mapping, Sequence
from pathlib import Path

from siann.errors import SiannError, raise_problems
from siann.kaldi.data import (
    TABLES,
    Utterance,
    by_speaker,
    holds,
    portable_tables,
    read_utterances,
    read_values,
    speaker_order_problems,
    write_table,
    write_tables,
)

# In a split: the checksum of each table as it was written, so that an edited one is never replaced.
CHECKSUMS = ".checksums"
COMPUTED_TABLES = ("feats.scp", "cmvn.scp", "utt2dur", "utt2num_frames", "spk2utt")


def split_data_dir(source: Path, jobs: int, *, per_utterance: bool = False) -> int:
    """Returns the number of parts, which is less than `jobs` if there are fewer speakers, or utterances."""
    utterances = read_utterances(source, needs_text=False)
    raise_problems(speaker_order_problems(source, utterances))
    groups = [[u] for u in utterances] if per_utterance else list(by_speaker(utterances).values())
    jobs = min(jobs, len(groups))
    starts = _utterance_starts(len(groups), jobs) if per_utterance else _speaker_starts([*map(len, groups)], jobs)
    folder = source / f"split{jobs}{'utt' * per_utterance}"
    parts = {
        folder / str(job): [u for group in groups[start:end] for u in group]
        for job, (start, end) in enumerate(itertools.pairwise(starts), 1)
    }
    _write_parts(source, parts)
    return jobs


def _utterance_starts(count: int, jobs: int) -> list[int]:
    size, spare = divmod(count, jobs)
    return [job * size + min(job, spare) for job in range(jobs + 1)]


def _speaker_starts(sizes: Sequence[int], jobs: int) -> list[int]:
    """Each job's first speaker, and then the end.

    These must be the places at which Kaldi cuts, since either side's scripts pair ali.N.gz with part N. From equal
    numbers of speakers, each job in turn gives away its last speaker, then its first, if that evens the two jobs.
    """
    before = [0, *itertools.accumulate(sizes)]
    starts = [-(-job * len(sizes) // jobs) for job in range(jobs + 1)]

    def imbalance(cut: int, place: int) -> int:
        return abs(before[starts[cut - 1]] + before[starts[cut + 1]] - 2 * before[place])

    moves = [(cut, step) for job in range(jobs) for cut, step in ((job + 1, -1), (job, 1)) if 0 < cut < jobs]
    previous = None
    while starts != previous:
        previous = starts.copy()
        for cut, step in moves:
            if imbalance(cut, starts[cut] + step) < imbalance(cut, starts[cut]):
                starts[cut] += step
    return starts


def _write_parts(source: Path, parts: Mapping[Path, Sequence[Utterance]]) -> None:
    """Each may take the place of an earlier part, but of nothing that a user wrote."""
    part_tables = {target: portable_tables(utterances, source) for target, utterances in parts.items()}
    outdated = []
    for target, tables in part_tables.items():
        checksums = read_values(target / CHECKSUMS) if (target / CHECKSUMS).exists() else None
        for path in (target / name for name in TABLES):
            if path.is_file() and not holds(path, tables.get(path.name)):
                if not _is_replaceable(path, source / path.name, checksums):
                    raise SiannError(f"{path}: was edited; make your changes in {source}, and remove {target.parent}")
                outdated.append(path)
    for path in outdated:
        path.unlink(missing_ok=True)
    for target, tables in part_tables.items():
        write_table(target / CHECKSUMS, {name: _checksum(text.encode()) for name, text in tables.items()})
        write_tables(target, tables)


def _checksum(content: bytes) -> str:
    return hashlib.sha1(content).hexdigest()


def _is_replaceable(table: Path, parent: Path, checksums: Mapping[str, str] | None) -> bool:
    """Kaldi's script keeps no checksums. What it wrote may go if it is older than its parent or says nothing new."""
    if table.name in COMPUTED_TABLES or (checksums or {}).get(table.name) == _checksum(table.read_bytes()):
        return True
    if not parent.is_file():
        return False
    is_outdated = checksums is None and table.stat().st_mtime < parent.stat().st_mtime
    return is_outdated or read_values(table).items() <= read_values(parent).items()
