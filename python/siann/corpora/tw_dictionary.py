"""The Taiwanese dictionary of Taiwan's Ministry of Education: its spoken headwords and example sentences."""

import re
from pathlib import Path
from typing import NamedTuple
from unicodedata import normalize

from siann.corpora.corpus import Corpus, Recordings, is_audio_name, stem_of, with_distinct_ids
from siann.errors import Problem, SiannError, note, some_of
from siann.kaldi.data import Utterance
from siann.tables import Table, read_columns, read_sheet


class Part(NamedTuple):
    sheet: str
    audio_column: str
    # What the Ministry calls it, as in the name of its archive of recordings.
    name: str


HEADWORDS, SENTENCES = Part("詞目", "羅馬字音檔檔名", "sutiau"), Part("例句", "音檔檔名", "leku")
PARTS = (HEADWORDS, SENTENCES)
TEXT_COLUMN = "羅馬字"
WORKBOOK = "kautian*.ods"
# A headword's recording is named as 12(1), and a sentence's as 12-1-2.
AUDIO_NAME = re.compile(r"\d+(\(\d+\)|-\d+-\d+)")
# 【白】, 【文】 and 【俗】 say which kind of reading it is.
MARK = re.compile("【[^】]*】")


def matches(path: Path) -> bool:
    if path.is_file():
        return path.match(WORKBOOK)
    return not (path / "wav.scp").is_file() and any(_table_file(path, part) for part in PARTS)


def load(path: Path) -> Corpus:
    folder = path.parent if path.is_file() else path
    recordings, utterances, left_out = Recordings(folder), [], []
    for part in PARTS:
        if not (file := path if path.is_file() else _table_file(folder, part)):
            continue
        table = _read_table(file, part)
        left_out += table.problems
        for where, row in _rows_to_use(table, part, folder, recordings):
            try:
                source = recordings.claim(row["audio"], where)
                key = "-".join([part.name, *re.findall(r"\w+", stem_of(row["audio"]))])
                # The readers are not named, so each recording counts as a speaker.
                utterances.append(Utterance(key, source, _what_is_said(row["text"], part), key, key, where))
            except SiannError as error:
                left_out.append(Problem(where, str(error)))
    if not utterances and not left_out:
        raise SiannError(f"{folder}: holds none of the recordings; unpack sutiau-mp3.zip or leku-mp3.zip in it")
    unused = [problem for problem in recordings.unclaimed if is_audio_name(problem.where)]
    splits = {"train": with_distinct_ids(utterances, left_out)}
    return Corpus("tw_dictionary", splits, left_out, unused, split_key=_syllables)


def _find(folder: Path, pattern: str) -> list[Path]:
    found = [*folder.glob(pattern)] or [*folder.glob(f"*/{pattern}")]
    return sorted(path for path in found if not path.name.startswith("."))


def _table_file(folder: Path, part: Part) -> Path | None:
    """An export comes before the workbook, as it may have been corrected. LibreOffice names it kautian-詞目.csv."""
    found = _find(folder, f"{part.sheet}.csv") or _find(folder, f"kautian*{part.sheet}.csv") or _find(folder, WORKBOOK)
    if len(found) > 1:
        raise SiannError(
            f"{folder}: holds the dictionary more than once, as {some_of(list(map(str, found)))}; keep one"
        )
    return found[0] if found else None


def _read_table(file: Path, part: Part) -> Table:
    columns = {part.audio_column: (part.audio_column,), TEXT_COLUMN: (TEXT_COLUMN,)}
    if file.match(WORKBOOK):
        table = read_sheet(file, part.sheet, columns)
    else:
        table = read_columns(file, columns, columns, lambda cell: bool(AUDIO_NAME.fullmatch(cell)))
    table.rows = [(where, {"audio": row[part.audio_column], "text": row[TEXT_COLUMN]}) for where, row in table.rows]
    return table


def _rows_to_use(table: Table, part: Part, folder: Path, recordings: Recordings) -> list[tuple[str, dict[str, str]]]:
    """Many entries were never recorded, and a user may have one archive or a sample of it. Neither is a loss."""
    recorded = [(where, row) for where, row in table.rows if row["audio"]]
    present = [(where, row) for where, row in recorded if recordings.holds(row["audio"])]
    if not present and (archives := _find(folder, f"{part.name}*.zip")):
        raise SiannError(f"{archives[0]}: is not read while it is zipped; unpack it anywhere under {folder}")
    if unrecorded := len(table.rows) - len(recorded):
        note(table.where, f"rows that name no recording, so are not used: {unrecorded}")
    if 2 * len(present) >= len(recorded):
        return recorded
    absent = len(recorded) - len(present)
    note(table.where, f"{absent} of {len(recorded)} recordings are not here; for them, unpack {part.name}-mp3.zip")
    return present


def _what_is_said(cell: str, part: Part) -> str:
    """Of a headword's readings, which slashes part, the recording has only the first."""
    reading = cell.split("/")[0] if part is HEADWORDS else cell
    text = " ".join(MARK.sub("", reading).split())
    if not text:
        raise SiannError("has an empty transcript")
    if re.search(r"[(（]|(?<![^\W_])\d", text):
        raise SiannError("has a second name in brackets or a number in figures, so what is spoken is unknown")
    return text


def _syllables(utterance: Utterance) -> str:
    """The same for a headword and for an example that differs from it in capitals, hyphens or punctuation."""
    return " ".join(re.findall(r"[\w\u0300-\u036f]+", normalize("NFC", utterance.text.casefold())))
