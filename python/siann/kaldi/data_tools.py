"""Copying data directories, and checking that a stage kept every utterance."""

import re
import sys
from collections.abc import Collection, Iterable, Sequence
from pathlib import Path

from siann.errors import InputError, Problem, SiannError, note
from siann.files import read_lines, read_text, require_new_folder, write_lines
from siann.kaldi.data import Utterance, portable_tables, read_data_dir, read_values, write_tables

MIN_KEPT_SHARE = 0.5
PROBLEMS_SHOWN = 5


def fix_data_dir(source: Path, target: Path) -> None:
    write_new_copy(target, *read_data_dir(source, needs_text=(source / "text").exists()), carry_from=source)


def write_new_copy(
    target: Path, utterances: Sequence[Utterance], problems: Sequence[Problem], *, carry_from: Path | None = None
) -> None:
    require_new_folder(target)
    if not utterances:
        raise InputError(problems)
    copy_tables(utterances, carry_from, target)
    reconcile("kept", len(utterances), problems, target / "left_out.txt")


def copy_tables(utterances: Sequence[Utterance], source: Path | None, target: Path) -> None:
    """With the utterances' lines of the other tables in `source`."""
    tables = portable_tables(utterances, source)
    if source and (source / "frame_shift").is_file():
        tables["frame_shift"] = read_text(source / "frame_shift")
    write_tables(target, tables)
    if source and (rest := {path.name for path in source.glob("[!.]*") if path.is_file()} - tables.keys()):
        note(source, f"not copied: {', '.join(sorted(rest))}")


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
