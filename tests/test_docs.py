"""Runs every fenced `sh` and `python` example in the docs, and follows their links."""

import re
import shutil
import sys

import pytest
from helpers import ROOT, run, write

PAGES = [ROOT / "README.md", *sorted(ROOT.glob("docs/*.md"))]
EXAMPLES = [
    pytest.param(*block, id=f"{page.stem}-{number}")
    for page in PAGES
    for number, block in enumerate(re.findall(r"(?ms)^```(sh|python|keywords)\n(.*?)^```", page.read_text()))
]


@pytest.mark.parametrize(("kind", "code"), EXAMPLES)
def test_an_example_runs(kind, code, sentence, command, tmp_path):
    shutil.copy(sentence, tmp_path / "sentence.wav")
    shutil.copy(command, tmp_path / "command.wav")
    write(tmp_path / "keywords.txt", code if kind == "keywords" else "台灣\n")
    write(tmp_path / "manifest.csv", "audio,text\nsentence.wav,The banana is in the garden.\n")
    write(tmp_path / "data/wav.scp", "u sentence.wav\n")
    write(tmp_path / "data/text", "u The banana is in the garden.\n")
    words = {"sh": [code], "python": [sys.executable, "-c", code], "keywords": ["siann validate keywords.txt"]}[kind]
    assert run(*words, cwd=tmp_path).stdout


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.stem)
def test_links_and_named_code_exist(page):
    text = page.read_text()
    assert [link for link in re.findall(r"\]\((?!http)([^)#]+)", text) if not (page.parent / link).exists()] == []
    modules = re.findall(
        r"`((?:audio|text|kaldi|model|acoustic|stress|kws|corpora|training|evaluation|output|cli)/[\w/]+\.py)`", text
    )
    assert [module for module in modules if not (ROOT / "python/siann" / module).exists()] == []
