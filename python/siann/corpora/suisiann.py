"""SuiSiann: Taiwanese sentences read by one speaker."""

from pathlib import Path

from siann.corpora.corpus import Corpus, read_listed

COLUMNS = {"audio": "音檔", "text": "羅馬字"}


def matches(folder: Path) -> bool:
    return (folder / "SuiSiann.csv").is_file()


def load(folder: Path) -> Corpus:
    # Each recording counts as its own speaker, or the work could not be split into jobs.
    utterances, left_out, unused = read_listed(folder / "SuiSiann.csv", COLUMNS, folder / "ImTong", lambda u, _: u)
    return Corpus("suisiann", {"train": utterances}, left_out, unused)
