"""The part of a report that says how much of the corpus Kaldi aligned."""

from pathlib import Path

from siann.evaluation.document import Section
from siann.files import read_json


def alignment_section(exp: Path) -> Section:
    folders = {"train": exp / "kaldi/final", "dev": exp / "ali/dev/kaldi", "test": exp / "ali/test/kaldi"}
    counts = {split: read_json(folder / "counts.json") for split, folder in folders.items()}
    rows = [
        (split, count["utterances"], count["aligned"], f"{100 * count['aligned'] / count['utterances']:.2f}")
        for split, count in counts.items()
    ]
    return Section(
        "Alignment", "By Kaldi, with the last GMM or the imported model.", ("split", "utterances", "aligned", "%"), rows
    )
