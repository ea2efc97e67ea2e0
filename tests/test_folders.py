"""Folders of recordings: every file is kept, listed with a reason, or noted."""

import io
import os
from contextlib import redirect_stderr
from pathlib import Path

import pytest
from helpers import write
from hypothesis import given
from hypothesis import strategies as st
from siann.corpora.corpus import audio_files
from siann.corpora.layouts import load_corpus
from siann.corpora.plain import read_plain

NAMES = st.tuples(
    st.sampled_from(["", "amy/", "amy/day 1/"]),
    st.sampled_from(["a", "A", "a.b", "a b", "a_b", "語"]),
    st.sampled_from([".wav", ".WAV", ".aiff", ".webm", ".txt", ".Txt", ".lab", ".wav.txt", ".xyz"]),
).map("".join)


def make(folder, *names):
    for name in names:
        write(folder / name, f"text of {name}")
    return folder


@given(st.sets(NAMES, min_size=1, max_size=12).filter(lambda names: sum(n.endswith("xyz") for n in names) <= 5))
def test_every_file_is_accounted_for(tmp_path_factory, names):
    folder = make(tmp_path_factory.mktemp("folder"), "z.wav", "z.txt", *names)
    with redirect_stderr(io.StringIO()) as notes:
        utterances, problems = read_plain(folder)
    noted = [name for line in notes.getvalue().splitlines() for name in line.partition("used: ")[2].split(", ")]
    audio = [u.source.location for u in utterances] + [p.where for p in problems if "has no audio" not in p.reason]
    assert sorted(map(Path, audio)) == audio_files(folder)
    assert len({u.id for u in utterances}) == len(utterances)
    for u in utterances:
        assert Path(u.source.location).stem.lower() in Path(u.text.removeprefix("text of ")).name.lower()
    # A transcript shares the fate of its recording.
    stems = {str(form).lower() for path in map(Path, audio) for form in (path, path.with_suffix(""))}
    for path in (folder / name for name in names):
        is_of_audio = path.suffix.lower() in (".txt", ".lab") and str(path.with_suffix("")).lower() in stems
        is_listed = str(path) in audio or str(path) in (problem.where for problem in problems)
        assert is_of_audio or is_listed or str(path.relative_to(folder)) in noted


def test_each_recording_gets_its_own_transcript(tmp_path, capsys):
    make(tmp_path, "a.1.aiff", "a.1.TXT", "a.2.WEBM", "a.2.WEBM.txt", "B.wav", "b.lab", "x/B.wav", "x/b.wav", "x/b.txt")
    make(tmp_path, "c.flac", "c.wav", "c.txt", "c.lab", "d.txt", "d.xyz", "README.txt", ".e.wav", "._B.wav", "f.wav")
    write(tmp_path / "f.lab", "0 1200000 sil\n1200000 3400000 one\n")
    utterances, problems = read_plain(tmp_path)
    texts = {u.id: u.text.removeprefix("text of ") for u in utterances}
    assert texts == {"B": "b.lab", "a.1": "a.1.TXT", "a.2": "a.2.WEBM.txt", "c": "c.txt", "x-b": "x/b.txt"}
    reasons = {os.path.relpath(where, tmp_path): reason for where, reason in problems}
    expected = {"x/B.wav": "no transcript", "c.wav": "same id", "d.txt": "no audio", "f.wav": "times and labels"}
    assert reasons.keys() == expected.keys() and all(expected[name] in reasons[name] for name in expected)
    notes = capsys.readouterr().err
    assert all(name in notes for name in ("c.lab", "d.xyz", "README.txt", ".e.wav")) and "._B" not in notes


def test_links_are_followed_once_and_broken_ones_listed(tmp_path, capsys):
    make(tmp_path, "in/zoe/a.wav", "in/zoe/a.txt", "elsewhere/b.wav", "elsewhere/b.txt", "private/c.wav")
    links = {
        "bob": "../elsewhere",
        "alias": "zoe",
        "zoe/loop": "..",
        "up": "..",
        "gone": "nowhere",
        "self.wav": "self.wav",
    }
    for name, target in links.items():
        (tmp_path / "in" / name).symlink_to(target)
    utterances, problems = read_plain(tmp_path / "in")
    assert [u.id for u in utterances] == ["bob-b", "zoe-a"]
    assert [Path(where).name for where, _ in problems] == ["gone", "self.wav"]
    assert capsys.readouterr().err.count("is not followed") == 3
    assert [path.name for path in audio_files(tmp_path / "in")] == ["b.wav", "gone", "self.wav", "a.wav"]


def test_a_folder_that_cannot_be_listed_is_a_problem(tmp_path, monkeypatch):
    # Permissions would not stop root, as whom containers run tests.
    def scandir(path, real=os.scandir):
        if path.name == "locked":
            raise PermissionError(13, "Permission denied")
        return real(path)

    make(tmp_path, "a.wav", "a.txt", "locked/b.wav")
    with monkeypatch.context() as patch:
        patch.setattr(os, "scandir", scandir)
        (_,), (problem,) = read_plain(tmp_path)
    assert str(problem).startswith(f"{tmp_path}/locked: cannot be listed (Permission denied)")


@pytest.mark.parametrize("name", ["a\nb", os.fsdecode(b"caf\xe9")])
def test_a_name_that_no_table_can_hold_is_listed(tmp_path, name):
    write(tmp_path / f"{name}.wav", "")
    write(tmp_path / f"{name}.txt", "one")
    utterances, (problem,) = read_plain(tmp_path)
    assert not utterances and b"rename it" in str(problem).encode()


def test_speech_beside_the_splits_is_listed(tmp_path):
    for split in ("Train", "dev", "test", "valid"):
        make(tmp_path / split, "a.wav", "a.txt")
    corpus = load_corpus(str(make(tmp_path, "stray.wav", "docs/paper.pdf")), None, tmp_path)
    assert list(corpus.splits) == ["train", "dev", "test"]
    assert [Path(where).name for where, _ in corpus.left_out] == ["stray.wav", "valid"]
