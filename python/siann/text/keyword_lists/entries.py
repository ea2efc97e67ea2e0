"""What the rows of a keyword list mean: titles, a header, row numbers, and keywords with their fields."""

import itertools
import re
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field
from typing import NamedTuple

from siann.errors import SiannError, note
from siann.tables import column_key
from siann.text.han import HAN
from siann.text.keyword_lists.rows import SETTING, Row, split_cells, split_rows, unmarked, without_comment
from siann.text.romanisation import has_tone_mark
from siann.text.words import Language, phones_of

# A header follows at most this many lines of title.
MAX_TITLE_LINES = 5

# These are a header even in a Python list, and need no report.
HEADINGS = ("keyword", "keywords", "關鍵詞", "關鍵字")

_KEYWORD = (
    "keywords?(?:list|text)?|keyphrases?|(?:search|wake|hot)(?:words?|terms?)|kw|kwtext"
    "|關鍵[詞字]|关键[词字]|[詞词][彙汇語语目條]|語詞"
)
# What each column holds, by its name.
_COLUMNS = {
    "keyword": rf"{_KEYWORD}|words?|terms?|phrases?|text|query|commands?|names?|hanzi|hanji"
    "|[詞词]|[漢汉]字|名[稱称]|地名|指令|[台臺]語(?:漢字|詞)?",
    "pronunciation": r"pron(?:unciations?)?|readings?|roman[i][sz]ation|phon(?:es|emes|etics?)|t[aâ]il[oô]|poj"
    "|[台臺]羅(?:拼音)?|(?:[台臺]語)?羅馬字|白話字|拼音|[讀读發发]音|音讀",
    "label": "labels?|tags?|kwid|category|action|intent|標籤|标签|類別|分類",
    "threshold": "thresholds?|thresh|min(?:imum)?score|門檻值?|[閾阈]值",
    "number": "no|nr|num(?:ber)?|id|index|row|編號|序號?|编号|序号|項次",
    "remark": "notes?|comments?|remarks?|description|meaning|gloss|translation|english|mandarin"
    "|備註|备注|註解?|說明|意思|釋義|華語|中文|國語|英文",
}
_TITLE = re.compile(
    r"(?i).*\b(?:keywords|(?:key ?)?word list|(?:search|wake) (?:words|terms))\b.*|.*[:：]"
    r"|.*(?:關鍵[詞字]|关键[词字])(?:表|[\W\d].*)?|.+(?:清單|清单|列表|詞表|一覽表?)"
)
_KALDI_ENTRY = re.compile(r"(?i)(kw[-_\w]*\d) +(.+)")
# Numbering that could also be an initial or an amount.
_OUTLINE = re.compile(r"(?i)\s*((?:[a-z]|[ivx]+)\.|\d+(?:[-.]\d+)+)\s*[^\W\d]{2}")
_NO_NUMERAL = re.compile(rf"(?:(?![〇零空一二兩两三四五六七八九十百千萬万])[{HAN}])+")


@dataclass
class Entry:
    """`is_one_phrase`: the list's form shows that commas and spaces are part of the keyword."""

    where: str
    text: str = ""
    readings: list[str] = field(default_factory=list)
    settings: list[tuple[str, str]] = field(default_factory=list)
    is_one_phrase: bool = False
    problem: str = ""


class _Header(NamedTuple):
    separator: str
    kinds: list[str]


def text_entries(lines: Iterable[tuple[str, str]], language: Language, *, may_have_title: bool) -> list[Entry]:
    header, rows = _below_header(split_rows(lines, language.has_entry), language, may_have_title)
    if header:
        return [_in_columns(row, header, language) for row in rows]
    while may_have_title and len(rows) > 1 and _is_title(rows[0]):
        _note_taken(rows.pop(0), "title")
    if len(rows) > 2 and _is_lone(rows[0]) and all(row.is_marked for row in rows[1:]):
        rows[0].problem = f"'{rows[0].line}' is not marked like the other keywords; mark it, or put # before a title"
    _refuse_outline(rows)
    _drop_numbers(rows, language)
    return [_in_fields(row, language) for row in rows]


def _is_lone(row: Row) -> bool:
    return len(row.fields) == 1 and not row.is_marked


def _is_title(row: Row) -> bool:
    return _is_lone(row) and bool(_TITLE.fullmatch(row.fields[0]))


def _note_taken(row: Row, kind: str) -> None:
    note(row.where, f"'{row.fields[0]}' is taken as a {kind}; if it is a keyword, move it down the list")


def _below_header(rows: list[Row], language: Language, may_have_title: bool) -> tuple[_Header | None, list[Row]]:
    """The header, if there is one of several columns, and the rows that follow any."""
    for place, row in enumerate(rows[: MAX_TITLE_LINES * may_have_title + 1]):
        if kinds := _column_kinds(row, language):
            is_table, body = sum(map(bool, kinds)) > 1, rows[place + 1 :]
            is_certain = row.fields[0].lower() in HEADINGS or sum(kind in _COLUMNS for kind in kinds) > 1
            is_below_titles = all(_is_title(other) or (is_table and _is_lone(other)) for other in rows[:place])
            if not (is_below_titles and (is_certain or (may_have_title and body))):
                break
            for title in rows[:place]:
                _note_taken(title, "title")
            if is_certain:
                body = [other for other in body if other.fields != row.fields]
            else:
                _note_taken(row, "header")
            return _Header(row.separator, kinds) if is_table else None, body
    return None, rows


def _column_kinds(row: Row, language: Language) -> list[str]:
    """What each column holds, if the row names them. A column of no known kind has its name after a ?."""
    if row.problem or any("=" in part for part in row.fields):
        return []
    cells = split_cells(without_comment(row.line), row.separator)
    names = [column_key(re.sub(r"(?i)[(（].*[)）]|(?<=\D)(?<!kw)\d$", "", cell.replace("#", "no"))) for cell in cells]
    kinds = [
        next((kind for kind, pattern in _COLUMNS.items() if re.fullmatch(pattern, name)), cell and f"?{cell}")
        for name, cell in zip(names, cells, strict=True)
    ]
    known = [kind for kind in kinds if kind in _COLUMNS]
    if not {"keyword", "pronunciation"} & set(known) or _is_reading(row.fields, language):
        return []
    if any(kind.startswith("?") and has_tone_mark(kind) for kind in kinds) and language.is_romanised:
        return []
    # A word like `name` or 地名 could as well be a keyword, unless it is English in a list of another language.
    is_foreign = row.fields[0].isascii() and "keyword" in known and language.is_foreign(row.fields[0])
    return kinds if len(known) > 1 or is_foreign or any(re.fullmatch(_KEYWORD, name) for name in names) else []


def _is_reading(fields: Sequence[str], language: Language) -> bool:
    """Whether the second field is a way to say the first."""
    try:
        ways = [{phones_of(p) for p in language.keyword(part)} for part in fields[:2]]
    except SiannError:
        return False
    return len(ways) == 2 and not ways[0].isdisjoint(ways[1])


def _in_columns(row: Row, header: _Header, language: Language) -> Entry:
    entry = Entry(row.where, is_one_phrase=True, problem=row.problem)
    line = re.sub(r"\s[#＃]\s[^\"|]*$", "", row.line) if header.separator == "|" else row.line
    cells = [] if row.problem else split_cells(line, header.separator)
    for place, (kind, cell) in enumerate(itertools.zip_longest(header.kinds, cells, fillvalue="")):
        # Programs write a first column of row numbers with no name.
        is_row_number = (kind == "number" or not (kind or place)) and re.fullmatch(r"#?\d+(\.0?)?", cell)
        if not cell or kind == "remark" or is_row_number or (kind == "number" and "label" in header.kinds):
            continue
        if kind == "keyword" and not entry.text:
            entry.text = unmarked(cell, language.has_entry)
        elif re.match(SETTING, cell):
            entry.settings.append(_setting(cell))
        elif kind == "pronunciation":
            entry.readings += [part.strip() for part in re.split(r"[|;、]|\s/\s", cell) if part.strip()]
        elif kind in ("label", "threshold", "number"):
            entry.settings.append((kind.replace("number", "label"), cell))
        else:
            column = f"the column '{kind[1:]}'" if kind.startswith("?") else f"column {place + 1}"
            remedy = "head one column keyword, and the others pronunciation, label, threshold or note"
            entry.problem = f"'{cell}' is in {column}, which has no use; {remedy}"
    if "keyword" not in header.kinds:
        entry.text = "".join(entry.readings[:1])
    return entry


def _refuse_outline(rows: Sequence[Row]) -> None:
    """`a.`, `b.` and `1-1`, `1-2` number the rows if they start as numbering does. `E. coli` does not."""
    marked = [(row, mark[1]) for row in rows if (mark := _OUTLINE.match(row.line))]
    start = r"(?i)[ai]\.|.*[-.]1" if len(marked) > 1 else r"a\.|.*-1"
    if marked and re.fullmatch(start, marked[0][1]):
        for row, number in marked:
            row.problem = f"'{number}' may be a row's number; remove it, or write it in letters alone if it is said"


def _drop_numbers(rows: Sequence[Row], language: Language) -> None:
    """A number that begins each row counts the rows, unless it is part of the keyword: `119 | it-it-kiú`, `3 號`."""
    numbered = [(row, *parts) for row in rows if (parts := _after_number(row, language))]
    numbers = [number for _, number, _ in numbered]
    is_every_row = len(numbered) == len(rows)
    rises = is_every_row and len(rows) > 1 and numbers == sorted(set(numbers))
    # Nobody lists one word again and again, so in `1 dollar`, `2 dollars` the numbers are said.
    is_one_unit = len({rest[0].lower().removesuffix("s") for _, _, rest in numbered}) == 1
    for row, number, rest in numbered:
        if len(rest) < len(row.fields):
            is_column = is_every_row and (numbers[0] <= 1 or (row.separator in ",;" and len(rows) > 1))
            is_column |= rises and numbers[-1] - numbers[0] < len(rows)
            is_doubtful = number <= len(rows) or (row.separator != "|" and len(numbered) > 1)
        else:
            is_doubtful = rises and numbers[0] <= 1 and not is_one_unit
            is_column = (
                is_doubtful and language.is_romanised and bool(re.match(rf"\d+\s+([{HAN}]{{2}}|\S+-)", row.fields[0]))
            )
        if is_column:
            row.fields = rest
        elif is_doubtful:
            remedy = f"if so write '{number}.', and if not add | and the keyword's reading in Latin letters"
            row.problem = f"'{number}' may be a row's number; {remedy}"


def _after_number(row: Row, language: Language) -> tuple[int, list[str]] | None:
    """A first number that may not belong to the keyword, and the fields without it."""
    first, *rest = row.fields or [""]
    if (count := re.fullmatch(r"#?(\d{1,6})(?:\.0)?", first)) and rest:
        # What follows a | is a reading wherever it can be one: `1 | first`.
        is_keyword = not _NO_NUMERAL.fullmatch(rest[0]) if row.separator == "|" else re.match(f"/|{SETTING}", rest[0])
    elif count := re.fullmatch(rf"(\d{{1,6}})(?:\s+|(?=[{HAN}]|[A-Za-z]{{3}}))(\D.+)", first):
        is_keyword, rest = False, [count[2], *rest]
    else:
        return None
    return None if is_keyword or _is_reading(row.fields, language) else (int(count[1]), rest)


def _in_fields(row: Row, language: Language) -> Entry:
    if row.problem:
        return Entry(row.where, problem=row.problem)
    text, *others = row.fields
    entry = Entry(
        row.where, unmarked(text, language.has_entry), is_one_phrase=row.line.startswith('"') and ", " in text
    )
    if with_id := _KALDI_ENTRY.fullmatch(entry.text):
        entry = Entry(row.where, with_id[2], settings=[("label", with_id[1])], is_one_phrase=True)
    for cell in others:
        if re.search("[=＝]", cell):
            entry.settings.append(_setting(cell))
        else:
            entry.readings.append(cell)
    after_commas = row.separator in ",;" and not all(_is_other_script(part, text) for part in entry.readings)
    after_tabs = "|" not in row.line and any(_are_other_characters(part, text) for part in entry.readings)
    if after_commas or (row.separator == "\t" and after_tabs):
        entry.problem = not_one_keyword(row.line)
    return entry


def _is_other_script(cell: str, keyword: str) -> bool:
    """After a comma, nothing else shows that a cell is a pronunciation, and not another keyword."""
    return cell.startswith("/") or bool(re.search(f"[{HAN}]", keyword) and not re.search(f"[{HAN}]", cell))


def _are_other_characters(cell: str, keyword: str) -> bool:
    """A spreadsheet's second column of Han characters is more often a second keyword, or a label, than a reading."""
    return bool(re.fullmatch(f"[{HAN}]+", cell + keyword)) and set(cell).isdisjoint(keyword)


def _setting(cell: str) -> tuple[str, str]:
    name, value = re.split("[=＝]", cell, maxsplit=1)
    return name.strip(), re.sub(r'^"(.*)"$', r"\1", value.strip())


def not_one_keyword(text: str) -> str:
    remedy = "write one on each line, with | between fields; if it is one phrase, add | and its reading in plain words"
    return f"'{text}' is not one keyword; {remedy}"
