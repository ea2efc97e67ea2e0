"""Checking that a data directory is as Kaldi's programs need it, and making it so in place."""

import itertools
import re
import shutil
import sys
import unicodedata
from collections.abc import Iterator, Mapping
from pathlib import Path

from siann.errors import Problem, raise_problems, some_of
from siann.files import read_lines, write_text
from siann.kaldi.data import (
    CARRIED_TABLES,
    data_tables,
    holds,
    read_data_dir,
    read_table,
    speaker_order_problems,
    table_text,
)
from siann.kaldi.data_tools import reconcile

# What the keys of each table name.
KEYS = {"text": "id", "utt2spk": "id", "segments": "id", "spk2utt": "speaker"}
KEYS |= {"wav.scp": "recording", "reco2file_and_channel": "recording", **CARRIED_TABLES}
# Control characters but tab and line feed, and the byte-order mark.
UNPRINTABLE = re.compile("[\x00-\x08\x0b-\x1f\x7f-\x9f\ufeff]")
FIX = "run utils/fix_data_dir.sh"


def find_problems(
    directory: Path, *, needs_features: bool, needs_text: bool, needs_speaker_order: bool, needs_printable_text: bool
) -> list[Problem]:
    utterances, problems = read_data_dir(directory, needs_text=needs_text)
    required = {"utt2spk": FIX, "spk2utt": FIX}
    required |= {"feats.scp": "run steps/make_mfcc.sh, or give --no-feats"} if needs_features else {}
    for name, remedy in required.items():
        if not (directory / name).is_file():
            problems.append(Problem(str(directory / name), f"no such file; {remedy}"))
    is_whole = not problems
    for name, field in KEYS.items():
        if (path := directory / name).is_file():
            problems += _form_problems(path, is_printable=needs_printable_text or name != "text")
            # Otherwise every table would name the same utterances again.
            if is_whole:
                problems += _key_problems(path, {getattr(u, field) for u in utterances})
    if not problems:
        expected = data_tables(utterances)["spk2utt"].splitlines()
        for (where, line), right in zip(read_lines(directory / "spk2utt"), expected, strict=True):
            if unicodedata.normalize("NFC", line).split() != right.split():
                problems.append(Problem(where, f"does not agree with utt2spk; {FIX}"))
    return problems + (speaker_order_problems(directory, utterances) if needs_speaker_order else [])


def _form_problems(path: Path, *, is_printable: bool) -> Iterator[Problem]:
    """The first line of each kind, as one remedy mends them all."""
    keys = [(where, line.split()[0]) for where, line in read_lines(path)]
    if late := next((where for (_, before), (where, key) in itertools.pairwise(keys) if key <= before), None):
        yield Problem(late, f"is out of byte order, or repeats a key; {FIX}")
    for number, line in enumerate(path.read_bytes().decode().removesuffix("\n").split("\n"), 1):
        if not line.strip():
            yield Problem(f"{path}:{number}", f"is empty; {FIX}")
            break
        if is_printable and (found := UNPRINTABLE.search(line)):
            remedy = FIX if found[0] in "\r\ufeff" else "remove it"
            yield Problem(f"{path}:{number}", f"holds the unprintable character {ascii(found[0])}; {remedy}")
            break


def _key_problems(path: Path, expected: set[str]) -> Iterator[Problem]:
    keys = read_table(path, []).keys()
    for fault, odd in (("lacks", expected - keys), ("has lines for the unknown", keys - expected)):
        if odd:
            yield Problem(str(path), f"{fault} {some_of(sorted(odd))}; {FIX}")


def fix_in_place(directory: Path, extra_tables: Mapping[str, str]) -> None:
    """Keeps the utterances that every table has. A table that changes is first copied to a new folder in .backup/."""
    utterances, problems = read_data_dir(directory, needs_text=(directory / "text").exists())
    raise_problems(speaker_order_problems(directory, utterances))
    fields = {name: field for name, field in {**KEYS, **extra_tables}.items() if (directory / name).is_file()}
    tables = {name: read_table(directory / name, problems) for name in fields if name != "spk2utt"}
    problems = list(dict.fromkeys(problems))
    for name in [name for name in CARRIED_TABLES if name in tables]:
        lacking = {u.id for u in utterances if getattr(u, fields[name]) not in tables[name]}
        problems += [Problem(str(directory / name), f"has no line for '{key}'") for key in sorted(lacking)]
        utterances = [u for u in utterances if u.id not in lacking]

    texts = {}
    for name, table in tables.items():
        keys = {getattr(u, fields[name]) for u in utterances} & table.keys()
        texts[name] = table_text({key: table[key][0] for key in keys})
    if "segments" in texts:
        texts["segments"] = unicodedata.normalize("NFC", texts["segments"])
    texts |= {name: text for name, text in data_tables(utterances).items() if name in ("text", "utt2spk", "spk2utt")}
    changed = [name for name, text in texts.items() if not holds(directory / name, text)]
    if not changed:
        print(f"  kept: all {len(utterances)} utterances", file=sys.stderr)
        return
    backup = next(path for n in itertools.count(1) if not (path := directory / ".backup" / str(n)).exists())
    # This stops before anything has changed, if most would be lost.
    reconcile("kept", len(utterances), problems, backup / "left_out.txt")
    for name in changed:
        if (directory / name).exists():
            (backup / name).parent.mkdir(parents=True, exist_ok=True)
            shutil.copy2(directory / name, backup / name)
    for name in changed:
        write_text(directory / name, texts[name])
    print(f"  wrote {', '.join(sorted(changed))}; what was there is in {backup}", file=sys.stderr)
