"""NIST's keyword list, an XML file."""

import re
from collections.abc import Sequence
from pathlib import Path
from xml.etree import ElementTree

from siann.errors import InputError, SiannError
from siann.files import StrPath, read_text
from siann.text.keyword_lists.entries import Entry


def read_declared(path: StrPath) -> str:
    """A text file, which may be XML that declares another encoding than UTF-8."""
    try:
        return read_text(path)
    except InputError:
        data = Path(path).read_bytes()
        # UTF-16 puts a byte order mark before the declaration, and a zero beside each of its letters.
        start = data[:1000].replace(b"\0", b"").lstrip(b"\xff\xfe")
        if not (declared := re.match(rb"""\s*<\?xml[^>]*encoding\s*=\s*["']([\w.-]+)""", start)):
            raise
        try:
            return data.decode(declared[1].decode())
        except (LookupError, UnicodeError):
            raise SiannError(f"{path}:1: cannot be read as {declared[1].decode()}; save the file as UTF-8") from None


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
        text = " ".join(part for element in entry.iterfind("{*}kwtext") for part in "".join(element.itertext()).split())
        entries.append(Entry(f"{name}: kwid {kwid}", text, settings=[("label", kwid)], is_one_phrase=True))
    return entries
