"""Results as rows, timed in their recordings, and written as TSV, JSON, CTM, TextGrid or NIST XML."""

import json
import re
import sys
from collections import defaultdict
from collections.abc import Iterable, Mapping, Sequence
from pathlib import Path
from typing import Any, TextIO

from siann.errors import Problem, raise_problems
from siann.files import write_text
from siann.kaldi.data import Utterance
from siann.kaldi.timings import Interval
from siann.kaldi.wav_scp import channel_number
from siann.output.intervals import ctm_line, textgrid_path, textgrid_text

Row = dict[str, Any]
STRESS_COLUMNS = (
    "utt",
    "word_index",
    "word",
    "start",
    "end",
    "syllables",
    "expected",
    "heard",
    "confidence",
    "misstress",
    "verdict",
    "note",
)
HIT_COLUMNS = ("utt", "keyword", "start", "end", "score", "accepted", "label")
# Scores near 1 differ only in their last digits, so they are written whole.
_FORMATS = {"start": ".2f", "end": ".2f", "score": "", "misstress": ".6g"}


def timed_row(utterance: Utterance, fields: Mapping[str, Any]) -> Row:
    row = {"utt": utterance.id, **fields, "recording": utterance.recording}
    for name in ("start", "end"):
        if row[name] is not None:
            row[name] = round(row[name] + utterance.source.start, 3)
    return row


def hit_row(utterance: Utterance, hit: Any) -> Row:
    fields = dict(vars(hit))
    return timed_row(utterance, {**fields.pop("measures"), **fields})


def tsv_cell(text: str) -> str:
    # A spreadsheet would run text that begins like a formula.
    text = f"'{text}" if text[:1] in ("=", "+", "-", "@") else text
    return '"' + text.replace('"', '""') + '"' if re.search('^"|[\t\r\n]', text) else text


def write_tsv(rows: Iterable[Row], columns: Sequence[str], stream: TextIO) -> None:
    def cell(name: str, value: Any) -> str:
        if value is None:
            return ""
        if isinstance(value, float):
            return format(value, _FORMATS.get(name, ".4g"))
        return tsv_cell(value) if isinstance(value, str) else str(int(value))

    stream.write("\t".join(columns) + "\n")
    for row in rows:
        stream.write("\t".join(cell(name, row[name]) for name in columns) + "\n")


def write_json_rows(rows: Iterable[Row], stream: TextIO) -> None:
    """One array, with a row on each line."""
    stream.write("[")
    for number, row in enumerate(rows):
        stream.write(("," if number else "") + json_line(row))
    stream.write("\n]\n")


def json_line(row: Row) -> str:
    return "\n" + json.dumps(row, ensure_ascii=False)


def write_ctm(rows: Iterable[Row], token: str, channels: Mapping[str, Sequence[str]], stream: TextIO) -> None:
    """CTM cannot hold a row without times, so such a row is left out."""
    for row in rows:
        if row["start"] is not None:
            file, channel = _file_and_channel(row, channels)
            confidence = [row[name] for name in ("confidence", "score") if row.get(name) is not None][:1]
            interval = Interval(row["start"], row["end"], row[token])
            print(ctm_line(file, interval, *confidence, channel=channel), file=stream)


def _file_and_channel(row: Row, channels: Mapping[str, Sequence[str]]) -> tuple[str, str]:
    file, channel = channels.get(row["recording"], (row["recording"], "1"))
    # The user's own name for a channel, such as B, is kept.
    return file, channel if row.get("channel") in (None, channel_number(channel)) else str(row["channel"])


def write_textgrids(
    labelled: Iterable[tuple[str, str, Interval]], recordings: Iterable[str], tiers: Sequence[str], folder: Path | None
) -> None:
    """From (recording, tier, interval). One file for each recording in `folder`, or standard output without one.

    `recordings` is read last, so it may grow while `labelled` is made. Those without an interval get an empty grid.
    No file is replaced. One that already holds the same grid, from an earlier try, is no fault.
    """
    grids: dict[str, dict[str, list[Interval]]] = defaultdict(lambda: {tier: [] for tier in tiers})
    for recording, tier, interval in labelled:
        grids[recording][tier].append(interval)
    problems = []
    for recording in dict.fromkeys([*recordings, *grids]):
        text = textgrid_text(grids[recording])
        if not folder:
            sys.stdout.write(text)
        elif not (path := textgrid_path(folder, recording)).exists():
            write_text(path, text)
        elif path.read_bytes().splitlines() != text.encode().splitlines():
            problems.append(
                Problem(str(path), "was kept, as it may hold your own work; move it, or give another --output-dir")
            )
    raise_problems(problems)


def kwslist_text(
    rows: Iterable[Row], keywords: Sequence[Any], kwlist: str, language: str, channels: Mapping[str, Sequence[str]]
) -> str:
    """NIST's list of hits. A keyword's label, such as a kwlist's kwid, identifies it; without one, its text does."""
    from xml.etree.ElementTree import Element, SubElement, indent, tostring

    by_keyword = defaultdict(list)
    for row in rows:
        by_keyword[row["label"] or row["keyword"]].append(row)
    root = Element(
        "kwslist", kwlist_filename=kwlist, language={"en": "english", "tw": "taiwanese"}[language], system_id="siann"
    )
    for kwid in dict.fromkeys(keyword.label or keyword.text for keyword in keywords):
        found = SubElement(root, "detected_kwlist", kwid=kwid, search_time="0", oov_count="0")
        for row in sorted(by_keyword[kwid], key=lambda row: -row["score"]):
            file, channel = _file_and_channel(row, channels)
            times = {"tbeg": f"{row['start']:.2f}", "dur": f"{row['end'] - row['start']:.2f}"}
            decision = {"score": f"{row['score']:.12f}", "decision": "YES" if row["accepted"] else "NO"}
            SubElement(
                found, "kw", {"file": file, "channel": {"A": "1", "B": "2"}.get(channel, channel), **times, **decision}
            )
    indent(root)
    # XML has no way to write most control characters.
    return (
        '<?xml version="1.0" encoding="UTF-8"?>\n'
        + re.sub("[\0-\x08\x0b-\x1f]", "\ufffd", tostring(root, encoding="unicode"))
        + "\n"
    )
