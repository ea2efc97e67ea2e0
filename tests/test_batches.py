"""What the commands take as input, live audio, and interruption."""

import json
import os
import signal
import subprocess
from contextlib import contextmanager
from xml.etree import ElementTree

import numpy as np
import pytest
import siann
from encoding import encode
from helpers import run, table, voiced, write
from praatio import textgrid
from siann.audio.source import read_audio, wav_bytes

TEXT = "The banana is in the garden."


@pytest.fixture
def spot(tmp_path):
    return ["siann", "spot", "--keywords", write(tmp_path / "list", "tâi-uân")]


@contextmanager
def started(*words):
    pipes = dict.fromkeys(("stdin", "stdout", "stderr"), subprocess.PIPE)

    # The tests may run as a background job, which ignores Ctrl-C. The alarm ends a command that hangs.
    def prepare():
        signal.signal(signal.SIGINT, signal.SIG_DFL)
        signal.alarm(120)

    with subprocess.Popen(list(map(str, words)), **pipes, start_new_session=True, preexec_fn=prepare) as process:
        try:
            yield process
        finally:
            process.kill()


def keywords_in(form, text, tmp_path):
    if form == "textgrid":
        return [entry.label for entry in textgrid.openTextgrid(write(tmp_path / "grid", text), False).tiers[0].entries]
    if form == "kwslist":
        return [found.get("kwid") for found in ElementTree.fromstring(text) for _ in found]
    return [row["keyword"] for row in json.loads(text)]


@pytest.mark.parametrize(
    ("form", "number"), [("json", signal.SIGINT), ("kwslist", signal.SIGTERM), ("textgrid", signal.SIGINT)]
)
def test_interrupted_listening_gives_a_whole_document(form, number, spot, command, tmp_path):
    with started(*spot, "-", "--format", form) as process:
        # This is more than a pipe and the reader hold, so once it is written the speech has been taken.
        process.stdin.write(command.read_bytes()[44:] + bytes(400_000))
        process.stdin.flush()
        process.send_signal(number)
        assert keywords_in(form, process.stdout.read().decode(), tmp_path) == ["tâi-uân"]
        assert process.wait() == 128 + number and b"Traceback" not in process.stderr.read()


@pytest.mark.parametrize(("jobs", "kill"), [(1, os.killpg), (2, os.killpg), (2, os.kill)])
def test_an_interrupted_batch_gives_a_whole_document(jobs, kill, spot, command, tmp_path):
    os.mkfifo(tmp_path / "endless")
    with started(*spot, command, tmp_path / "endless", "--format", "json", "--nj", jobs) as process:
        with (tmp_path / "endless").open("wb"):
            kill(process.pid, signal.SIGINT)
            output, messages = process.communicate()
        assert keywords_in("json", output, tmp_path) == ["tâi-uân"]
        assert process.returncode == 130 and b"interrupted" in messages and b"Traceback" not in messages


def test_an_interrupted_file_keeps_its_hits_so_far(spot, command, tmp_path):
    os.mkfifo(tmp_path / "long")
    with started(*spot, tmp_path / "long", "--format", "json") as process, (tmp_path / "long").open("wb") as file:
        file.write(encode(np.pad(read_audio(command), (0, 50 * 16000)), "wav", "pcm_s16le", piped=True))
        file.flush()
        process.terminate()
        assert keywords_in("json", process.stdout.read(), tmp_path) == ["tâi-uân"]


@pytest.mark.parametrize(("form", "codec"), [("wav", "pcm_s16le"), ("mp3", "libmp3lame"), ("webm", "libopus")])
def test_encoded_audio_on_a_live_pipe_is_answered_before_it_ends(form, codec, spot, command):
    data = encode(np.pad(read_audio(command), (0, 8000)), form, codec, 48000, piped=True)
    with started(*spot, "-", "--format", "ctm") as process:
        process.stdin.write(data)
        process.stdin.flush()
        (expected,), words = siann.Spotter(["tâi-uân"]).spot(command), process.stdout.readline().decode().split()
        assert words[4] == "tâi-uân" and float(words[2]) == pytest.approx(expected.start, abs=0.06)
        assert process.communicate()[0] == b"" and process.returncode == 0


def test_a_cut_on_standard_input_is_named_after_the_hits(spot, command):
    data = encode(np.pad(read_audio(command), (0, 64000)), "ogg", "libopus", 48000)
    done = run(*spot, "-", "--format", "json", stdin=data[:-20], status=1)
    assert len(json.loads(done.stdout)) == 1 and "truncated" in done.stderr


def test_an_unreadable_file_gets_no_textgrid(spot, command, sentence, tmp_path):
    bad = write(tmp_path / "bad.wav", "not audio")
    run(*spot, bad, command, sentence, "--format", "textgrid", "--output-dir", tmp_path / "grids", status=1)
    assert {path.stem for path in (tmp_path / "grids").iterdir()} == {command.stem, sentence.stem}


def test_folders(sentence, tmp_path):
    write(tmp_path / "talk/ann/a.wav", sentence.read_bytes())
    write(tmp_path / "talk/b.WAV", sentence.read_bytes())
    write(tmp_path / "talk/ann/a.txt", TEXT)
    assert {row["utt"] for row in table(run("siann", "pitch", tmp_path / "talk").stdout)} == {"a", "b"}
    done = run("siann", "stress", tmp_path / "talk", status=1)
    assert [(row["utt"], row["word"]) for row in table(done.stdout)] == [("ann-a", "banana"), ("ann-a", "garden")]
    assert "b.txt" in done.stderr
    (tmp_path / "empty").mkdir()
    assert "holds no audio" in run("siann", "pitch", tmp_path / "empty", status=1).stderr


def test_a_folders_commands_run_only_as_data(tmp_path):
    write(tmp_path / "wav.scp", f"u touch {tmp_path}/ran |\n")
    write(tmp_path / "text", f"u {TEXT}\n")
    assert "--data" in run("siann", "align", tmp_path, status=1).stderr
    assert not (tmp_path / "ran").exists()


@pytest.mark.parametrize(("text", "message"), [("My Transcript.txt", "no such file"), ("a.csv", "must be a .txt")])
def test_a_files_name_is_not_judged_as_text(text, message, sentence, tmp_path):
    write(tmp_path / "a.csv", TEXT)
    assert message in run("siann", "stress", sentence, text, cwd=tmp_path, status=1).stderr


def test_subtitles_are_a_transcript(sentence, tmp_path):
    subtitles = write(tmp_path / "a.srt", f"1\n00:00:00,000 --> 00:00:02,500\n{TEXT}\n")
    assert run("siann", "align", sentence, subtitles).stdout == run("siann", "align", sentence, TEXT).stdout


def test_audio_and_text_from_pipes(sentence):
    piped = run(f"siann align <(cat '{sentence}') <(echo {TEXT})").stdout
    given = run("siann", "align", "-", TEXT, stdin=sentence.read_bytes()).stdout
    assert piped and [line.split()[1:] for line in piped.splitlines()] == [
        line.split()[1:] for line in given.splitlines()
    ]


@pytest.mark.parametrize("form", ["tsv", "json"])
def test_pitch_of_long_recordings_is_written_whole_or_not_at_all(form, tmp_path):
    data = encode(voiced(np.full(16000 * 100, 150)), "flac", "flac")
    whole, cut = (write(tmp_path / (name * 200), own) for name, own in (("a", data), ("b", data[:-5000])))
    output = run(
        "siann",
        "pitch",
        write(tmp_path / "c", wav_bytes(np.zeros(160))),
        cut,
        whole,
        "--format",
        form,
        "--nj",
        2,
        status=1,
    ).stdout
    rows = json.loads(output) if form == "json" else table(output)
    assert list(rows[0]) == ["utt", "time", "hz", "volume", "voicing"]
    assert [row["utt"][0] for row in rows] == ["c"] + ["a"] * 10000
    assert [float(rows[0][name]) for name in ("hz", "voicing")] == [0, 0] and float(rows[5000]["voicing"]) > 0.9


@pytest.mark.parametrize("name", ["data/text", "./notes", "talk.srt", "My notes.docx", "folder/words"])
def test_a_mistyped_path_is_not_a_transcript(name, sentence, tmp_path):
    (tmp_path / "folder").mkdir()
    assert f"{name}: no such file" in run("siann", "align", sentence, name, cwd=tmp_path, status=1).stderr


def test_a_failed_run_of_textgrids_can_be_repeated(command, tmp_path):
    later, grids = write(tmp_path / "later.wav", ""), tmp_path / "grids"
    spot = ["siann", "spot", "--keywords", write(tmp_path / "list", "台灣"), command, later]
    spot += ["--format", "textgrid", "--output-dir", grids]
    run(*spot, status=1)
    write(later, command.read_bytes())
    run(*spot)
    assert len(list(grids.iterdir())) == 2
    write(grids / "later.TextGrid", "mine")
    assert "later.TextGrid: was kept" in run(*spot, status=1).stderr
    assert (grids / "later.TextGrid").read_text() == "mine"


def test_empty_standard_input_is_an_error(tmp_path):
    assert "no audio" in run("siann", "spot", "--keywords", write(tmp_path / "list", "台灣"), "-", status=1).stderr
