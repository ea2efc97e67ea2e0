"""The lines of a keyword list as cells, without their bullets, numbering and comments."""

import csv
import re
from collections.abc import Callable, Iterable
from dataclasses import dataclass, field

MAX_CHARACTERS = 1000

_RULE = re.compile(r"(?i)[-=_*|:+`\s,;]*|sep=.")
_BULLET = r"[•·‧・●○◦▪▫■□◆◇★☆※→➢➤►▶✓✔\uf0a7\uf0b7]|[-*+–—](?:\s+\[[ xX]\])?(?=\s)|[-*](?=[^\W\d])|>(?= \D)"
_NUMBERING = (
    r"[0-9０-９]{1,5}(?:[.．](?![0-9０-９])|[)）、]|[:：](?=\s)| [-–—](?= \D))|[①-⒛]"
    r"|[(（][0-9０-９一二三四五六七八九十]{1,5}[)）]|[一二三四五六七八九十]{1,3}、|[a-z][)）](?=\s)"
)
_MARKER = re.compile(rf"(?:{_BULLET}|{_NUMBERING})[\s,;|]*(?=[^\s|])")
SETTING = r"(?i:label|threshold)\s*[=＝]"
_BRACKETS = re.compile(r'[(（][^()（）=\t]*[)）]|(?<==)"[^"]*"')
# Stand-ins, from a private-use area, for the separators that brackets or a quoted value hold.
_STAND_INS = "\U0010fff0\U0010fff1\U0010fff2"
_HIDE, _SHOW = str.maketrans("|,;", _STAND_INS), str.maketrans(_STAND_INS, "|,;")


@dataclass
class Row:
    where: str
    line: str
    is_marked: bool = False
    separator: str = "|"
    # Its cells that are not empty.
    fields: list[str] = field(default_factory=list)
    problem: str = ""


def placed(prefix: str, lines: Iterable[str]) -> list[tuple[str, str]]:
    """Each line that is not blank, after its place. Tabs at its start are kept, as they stand for empty cells."""
    trimmed = (re.sub(r"^(?:[^\S\t]|[\ufeff\u200b])+", "", line).rstrip().rstrip("\u200b\x1a") for line in lines)
    return [(f"{prefix}{number}", line) for number, line in enumerate(trimmed, 1) if line]


def split_rows(lines: Iterable[tuple[str, str]], is_word: Callable[[str], bool]) -> list[Row]:
    """Those that hold more than a comment or a rule."""
    rows = (_row(where, line, is_word) for where, line in lines if not _RULE.fullmatch(line))
    return [row for row in rows if row.problem or row.fields]


def _row(where: str, line: str, is_word: Callable[[str], bool]) -> Row:
    row = Row(where, line)
    if len(line.strip(",; \t")) > MAX_CHARACTERS:
        is_comment = line.lstrip().startswith("#")
        row.problem = "" if is_comment else too_long(MAX_CHARACTERS, "characters")
        return row
    rest = unmarked(line.lstrip(), is_word)
    row.is_marked, text = rest != line.lstrip(), without_comment(rest)
    bare = re.sub(r'"[^"]*"|(?<=\d),(?=\d{3}\b)', "x", _hidden(text)).rstrip(",; \t")
    row.separator = next((mark for mark in "\t|;," if mark in bare), "|")
    if text.count('"') % 2 and re.search(rf'(?:^|[{row.separator}])\s*"', text):
        row.problem = "a quotation mark is not closed; close it, and keep each cell on one line"
    # A spreadsheet's cell may hold a whole typed line.
    fields = (part.strip() for cell in _hidden_cells(text, row.separator) for part in re.split(r"[|\t]", cell))
    row.fields = [part.translate(_SHOW) for part in fields if part]
    return row


def unmarked(text: str, is_word: Callable[[str], bool]) -> str:
    """A word of the user's lexicon may begin with a bullet's sign."""
    first = re.split(r"[\s|,;]", text)[0]
    if re.search(r"[^\W\d]", first) and is_word(first):
        return text
    return text[marker.end() :] if (marker := _MARKER.match(text)) else text


def without_comment(line: str) -> str:
    """A # after a space begins one, but not in quotation marks, or where it reads as part of a name: `room #3`."""
    for sign in re.finditer(r'(?:^"?|(?<=\s))[#＃]', line):
        before, after = line[: sign.start()], line[sign.end() :]
        setting_follows = re.search(rf"[|｜\t]\s*{SETTING}", after)
        if not before:
            # It heads a column of numbers, or numbers a row.
            is_text = bool(re.match(r'\d*"?[,;]\S|\d+\t|\t.*\t', after))
        elif re.search(r"(?i)label\s*[=＝][^|｜\t]*$", before):
            is_text = bool(setting_follows or re.match(r"\d|\S[^|｜\t]*[|｜\t]", after))
        else:
            is_in_a_name = after[:1].isdecimal() and not re.search(rf"{SETTING}[^|｜\t]*$", before)
            is_text = is_in_a_name or bool(after[:1].strip() and setting_follows)
        if not (is_text or before.count('"') % 2):
            return before
    return line


def _hidden(line: str) -> str:
    return _BRACKETS.sub(lambda held: held[0].translate(_HIDE), line.replace("｜", "|"))


def split_cells(line: str, separator: str) -> list[str]:
    """With the empty ones among them."""
    return [cell.translate(_SHOW) for cell in _hidden_cells(line, separator)]


def _hidden_cells(line: str, separator: str) -> list[str]:
    line = _hidden(line)
    if re.search(rf'(?:^|[{separator}])\s*"(?:[^"]|"")*"\s*(?:[{separator}]|[,;\s]*$)', line):
        line = re.sub(rf'(?<=")[ ]+(?=[{separator}])|(?<=")[,;\s]+$|[\r\n]', "", line)
        cells = next(csv.reader([line], delimiter=separator, skipinitialspace=True))
    else:
        cells = line.rstrip(",;、，； ").split(separator)
    return [cell.strip() for cell in cells]


def too_long(limit: int, what: str) -> str:
    return f"longer than the limit of {limit} {what}; write one keyword on each line"
