"""The entries of a keyword list, as people type it, as spreadsheets save it, or as a NIST kwlist."""

import csv
import itertools
import re
import unicodedata
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from xml.etree import ElementTree

from siann.errors import InputError, SiannError
from siann.files import StrPath, read_text
from siann.text.han import HAN

MAX_CHARACTERS = 1000
# A header follows at most this many lines of title.
MAX_TITLE_LINES = 5

_KEYWORD = (
    "key ?words?|key ?phrases?|(?:search|wake|hot) ?(?:words?|terms?)|kw|kwtext"
    "|關鍵[詞字]|关键[词字]|[詞词][彙汇語语目條]|語詞"
)
# What each column holds, by its name.
_COLUMNS = {
    "keyword": rf"{_KEYWORD}|words?|terms?|phrases?|text|query|commands?|names?|hanzi|hanji"
    "|[詞词]|[漢汉]字|名[稱称]|地名|指令|[台臺]語(?:漢字|詞)?",
    "pronunciation": r"pron(?:unciations?)?|readings?|roman[i][sz]ation|phon(?:es|emes|etics?)|t[aâ]i ?l[oô]|poj"
    "|[台臺]羅(?:拼音)?|(?:[台臺]語)?羅馬字|白話字|拼音|[讀读發发]音|音讀",
    "label": "labels?|tags?|kwid|category|action|intent|標籤|标签|類別|分類",
    "threshold": "thresholds?|thresh|min(?:imum)? score|門檻值?|[閾阈]值",
    "number": "#|no|nr|num(?:ber)?|id|index|row|編號|序號?|编号|序号|項次",
    "remark": "notes?|comments?|remarks?|description|meaning|gloss|translation|english|mandarin"
    "|備註|备注|註解?|說明|意思|釋義|華語|中文|國語|英文",
}
_TITLE = re.compile(
    r"(?i).*\b(?:keywords|(?:key ?)?word list|(?:search|wake) (?:words|terms))\b.*|.*[:：]"
    r"|.*(?:關鍵[詞字]|关键[词字])(?:表|[\W\d].*)?|.+(?:清單|清单|列表|詞表|一覽表?)"
)
_RULE = re.compile(r"(?i)[-=_*|:+\s,;]*|sep=.")
_BULLET = r"[•·‧・●○◦▪▫■□◆◇★☆※→➢➤►▶✓✔\uf0a7\uf0b7]|[-*+–—](?:\s+\[[ xX]\])?(?=\s)|[-*](?=[^\W\d])"
_NUMBERING = (
    r"[0-9０-９]{1,5}(?:[.．](?![0-9０-９])|[)）、]|[:：](?=\s))|[(（][0-9０-９一二三四五六七八九十]{1,5}[)）]|[①-⒛]"
    r"|[一二三四五六七八九十]{1,3}、|[a-z][)）](?=\s)"
)
_MARKER = re.compile(rf"(?:{_BULLET}|{_NUMBERING})[\s,;|]*(?=[^\s|])")
_SETTING = r"(?i:label|threshold)\s*[=＝]"
_BRACKETS = re.compile(r"[(（][^()（）=\t]*[)）]")
# Stand-ins, from a private-use area, for the separators that brackets hold.
_HIDE, _SHOW = (
    str.maketrans("|,;", "\U0010fff0\U0010fff1\U0010fff2"),
    str.maketrans("\U0010fff0\U0010fff1\U0010fff2", "|,;"),
)


@dataclass
class Entry:
    """`is_one_phrase`: the list's form shows that commas and spaces are part of the keyword."""

    where: str
    text: str = ""
    readings: list[str] = field(default_factory=list)
    settings: list[tuple[str, str]] = field(default_factory=list)
    is_one_phrase: bool = False
    problem: str = ""


@dataclass
class _Row:
    where: str
    line: str
    is_marked: bool = False
    separator: str = "|"
    cells: list[str] = field(default_factory=list)
    problem: str = ""


def read_list(path: StrPath) -> list[tuple[str, str]]:
    """Its lines. An XML file may declare another encoding than UTF-8."""
    try:
        text = read_text(path)
    except InputError:
        data = Path(path).read_bytes()
        if not (declared := re.match(rb"""\s*<\?xml[^>]*encoding\s*=\s*["']([\w.-]+)""", data)):
            raise
        try:
            text = data.decode(declared[1].decode())
        except (LookupError, UnicodeError):
            raise SiannError(f"{path}:1: cannot be read as {declared[1].decode()}; save the file as UTF-8") from None
    return placed(f"{path}:", text.split("\n"))


def placed(prefix: str, lines: Iterable[str]) -> list[tuple[str, str]]:
    """Each line that is not blank, after its place. Tabs at its start are kept, as they stand for empty cells."""
    trimmed = (re.sub(r"^(?:[^\S\t]|[\ufeff\u200b])+", "", line).rstrip().rstrip("\u200b\x1a") for line in lines)
    return [(f"{prefix}{number}", line) for number, line in enumerate(trimmed, 1) if line]


def is_kwlist(lines: Sequence[tuple[str, str]]) -> bool:
    return bool(lines and re.match(r"\s*<(\?xml|(\w+:)?kwlist|!)", lines[0][1]))


def nist_entries(name: str, lines: Sequence[tuple[str, str]]) -> list[Entry]:
    try:
        root = ElementTree.fromstring("\n".join(line for _, line in lines).strip())
    except ElementTree.ParseError as error:
        where = lines[min(error.position[0], len(lines)) - 1][0]
        raise SiannError(f"{where}: not well-formed XML ({str(error).partition(':')[0]}); correct it") from None
    entries = []
    for entry in root.iterfind(".//{*}kw"):
        kwid = entry.get("kwid", "")
        text = " ".join(part for own in entry.iterfind("{*}kwtext") for part in "".join(own.itertext()).split())
        entries.append(Entry(f"{name}: kwid {kwid}", text, settings=[("label", kwid)], is_one_phrase=True))
    return entries


def text_entries(lines: Iterable[tuple[str, str]], is_reading: Callable[[str, str], bool], tonal: bool) -> list[Entry]:
    """`is_reading` tells whether its second text is a way to say its first."""
    rows = [_row(where, line) for where, line in lines if not _RULE.fullmatch(line)]
    rows = [row for row in rows if row.problem or any(row.cells) or _header(row, tonal)]
    for place, row in enumerate(rows[: MAX_TITLE_LINES + 1]):
        if header := _header(row, tonal):
            if all(_is_title(own) or (_is_lone(own) and len(header) > 1) for own in rows[:place]):
                body = [own for own in rows[place + 1 :] if own.cells != row.cells]
                if sum(map(bool, header)) > 1:
                    return [entry for own in body if (entry := _in_columns(own, row.separator, header))]
                rows = body
            break
    rows = [row for row in rows if row.problem or any(row.cells)]
    while len(rows) > 1 and _is_title(rows[0]):
        del rows[0]
    if len(rows) > 2 and _is_lone(rows[0]) and all(row.is_marked for row in rows[1:]):
        rows[0].problem = f"'{rows[0].line}' is not marked like the other keywords; mark it, or put # before a title"
    _drop_numbers(rows, is_reading)
    return list(map(_in_fields, rows))


def _row(where: str, line: str) -> _Row:
    if len(line.strip(",; \t")) > MAX_CHARACTERS and not line.lstrip().startswith("#"):
        problem = f"longer than the limit of {MAX_CHARACTERS} characters; write one keyword on each line"
        return _Row(where, line, problem=problem)
    marker = _MARKER.match(line, len(line) - len(line.lstrip()))
    row = _Row(where, line, is_marked=bool(marker))
    try:
        row.separator, row.cells = _split(_without_comment(line[marker.end() if marker else 0 :]))
    except SiannError as error:
        row.problem = str(error)
    return row


def _without_comment(line: str) -> str:
    """A # after a space begins one, but not in quotation marks, or where it reads as part of a name: `room #3`."""
    for sign in re.finditer(r'(?:^"?|(?<=\s))[#＃]', line):
        before, after = line[: sign.start()], line[sign.end() :]
        is_spaced = not after[:1].strip()
        in_label = re.search(r"(?i)label\s*[=＝][^|｜\t]*$", before)
        is_text = after[:1].isdecimal() or (in_label and (not is_spaced or re.search(rf"[|｜\t]\s*{_SETTING}", after)))
        if not before.strip() or not (is_text or before.count('"') % 2):
            return before
    return line


def _split(line: str, separator: str = "") -> tuple[str, list[str]]:
    """The separator, and the cells with the empty ones among them."""
    line = _BRACKETS.sub(lambda held: held[0].replace("｜", "|").translate(_HIDE), line).replace("｜", "|")
    bare = re.sub(r'"[^"]*"|(?<=\d),(?=\d{3}\b)', "", line).strip().rstrip(",; \t")
    separator = separator or next((own for own in "\t|;," if own in bare), "\t" if line[:1] == "\t" else "|")
    if re.search(rf'(?:^|[{separator}])\s*"(?:[^"]|"")*"\s*(?:[{separator}]|[,;\s]*$)', line):
        line = re.sub(rf'(?<=")[ ]+(?=[{separator}])|(?<=")[,;\s]+$', "", line)
        cells = next(csv.reader([line.replace("\r", " ")], delimiter=separator, skipinitialspace=True))
    elif line.count('"') % 2 and re.search(rf'(?:^|[{separator}])\s*"', line):
        raise SiannError("a quotation mark is not closed; close it, and keep each cell on one line")
    else:
        cells = line.rstrip(",;、，； ").split(separator)
    return separator, [cell.strip() for cell in cells]


def _filled(row: _Row) -> list[str]:
    """A spreadsheet's cell may hold a whole typed line."""
    fields = (own.strip() for cell in row.cells for own in re.split(r"[|\t]", cell))
    return [own.translate(_SHOW) for own in fields if own]


def _is_lone(row: _Row) -> bool:
    return len(_filled(row)) == 1 and not row.is_marked


def _is_title(row: _Row) -> bool:
    return not (row.problem or any(row.cells)) or (_is_lone(row) and bool(_TITLE.fullmatch(_filled(row)[0])))


def _header(row: _Row, tonal: bool) -> list[str]:
    """What each column holds, if the row names them. A column whose name is unknown has its name after a ?."""
    if re.match(r'"?#"?[,;\t]', row.line) and len(row.line) <= MAX_CHARACTERS:
        row.separator, cells = _split(row.line.replace("#", "no", 1))
    else:
        cells = row.cells
    names = [unicodedata.normalize("NFKC", cell).lower() for cell in cells]
    names = [" ".join(re.sub(r"\(.*\)|[-_.:*]|(?<=\D)\d$", " ", name).split()) for name in names]
    kinds = [
        next((kind for kind, own in _COLUMNS.items() if re.fullmatch(own, name)), name and f"?{cell}")
        for name, cell in zip(names, cells, strict=True)
    ]
    known, filled = [kind for kind in kinds if kind in _COLUMNS], [name for name in names if name]
    if not {"keyword", "pronunciation"} & set(known) or any("=" in name for name in names):
        return []
    # A word like `name` or 地名 could as well be a keyword, unless it is English in a Taiwanese list.
    is_sure = any(re.fullmatch(_KEYWORD, name) for name in filled) or (
        tonal and filled[0].isascii() and kinds[0] in known
    )
    return kinds if is_sure or len(known) > 1 else []


def _in_columns(row: _Row, separator: str, header: list[str]) -> Entry | None:
    entry = Entry(row.where, is_one_phrase=True, problem=row.problem)
    if row.problem or not any(row.cells):
        return entry if row.problem else None
    line = re.sub(r"\s[#＃]\s[^\"|\t]*$", "", row.line) if separator == "|" else row.line
    cells = [cell.translate(_SHOW) for cell in _split(line, separator)[1]]
    for kind, cell in itertools.zip_longest(header, cells, fillvalue=""):
        if (
            not cell
            or kind == "remark"
            or (kind in ("number", "") and re.fullmatch(r"\d+(\.0?)?", cell) and not (kind == "" and entry.text))
        ):
            continue
        if re.match(_SETTING, cell) and kind != "keyword":
            entry.settings.append(_setting(cell))
        elif kind == "keyword" and not entry.text:
            entry.text = _MARKER.sub("", cell, count=1) if _MARKER.match(cell) else cell
        elif kind == "pronunciation":
            entry.readings += [own.strip() for own in re.split(r"[|;、]|\s/\s", cell) if own.strip()]
        elif kind in ("label", "threshold") or (kind == "number" and "label" not in header):
            entry.settings.append((kind.replace("number", "label"), cell))
        elif kind != "number":
            column = (
                f"the column '{kind[1:]}'" if kind.startswith("?") else "a column of no name, or a second keyword's"
            )
            entry.problem = (
                f"'{cell}' is in {column}; name the columns keyword, pronunciation, label, threshold or note"
            )
    if not entry.text and "keyword" not in header:
        entry.text = "".join(entry.readings[:1])
    return entry


def _drop_numbers(rows: Sequence[_Row], is_reading: Callable[[str, str], bool]) -> None:
    """A number that begins each row counts the rows, unless it is itself the keyword: `119 | it-it-kiú`."""
    numbered = []
    for row in rows:
        first, *rest = _filled(row) or [""]
        if (count := re.fullmatch(r"(\d{1,6})(?:\.0)?", first)) and rest and not re.match(_SETTING, rest[0]):
            if not (rest[0].startswith("/") or is_reading(first, rest[0])):
                numbered.append((row, int(count[1]), rest))
        elif len(rows) > 1 and (count := re.fullmatch(r"(\d{1,6})\s+(\D.*)", first)):
            numbered.append((row, int(count[1]), [count[2], *rest]))
    numbers = [number for _, number, _ in numbered]
    counts_up = len(numbers) > 1 and all(b == a + 1 for a, b in itertools.pairwise(numbers))
    for row, number, rest in numbered:
        is_a_cell = len(rest) < len(_filled(row))
        is_likely = is_a_cell and (row.separator != "|" or numbers[0] <= 1)
        if len(numbered) == len(rows) and (counts_up and (is_a_cell or numbers[0] <= 1) or is_likely):
            row.cells = rest
        elif is_a_cell and (row.separator != "|" or number <= len(rows)):
            row.problem = f"'{number}' may be a row's number or a keyword; number every row or none, or add a header"


def _in_fields(row: _Row) -> Entry:
    if row.problem:
        return Entry(row.where, problem=row.problem)
    text, *others = _filled(row)
    entry = Entry(row.where, text, is_one_phrase=row.line.startswith('"') and ", " in text)
    for cell in others:
        if re.search("[=＝]", cell):
            entry.settings.append(_setting(cell))
        else:
            entry.readings.append(cell)
    # After a comma, only a change of script or phones between slashes show that a cell is not another keyword.
    is_han = bool(re.search(f"[{HAN}]", text))
    are_readings = (own.startswith("/") or (is_han and not re.search(f"[{HAN}]", own)) for own in entry.readings)
    if row.separator in ",;" and not all(are_readings):
        entry.problem = not_one_keyword(row.line)
    return entry


def _setting(cell: str) -> tuple[str, str]:
    name, value = re.split("[=＝]", cell, maxsplit=1)
    return name.strip(), re.sub(r'^"(.*)"$', r"\1", value.strip())


def not_one_keyword(text: str) -> str:
    return f"'{text}' is not one keyword; write one on each line, with | between fields: keyword | threshold=0.8"
