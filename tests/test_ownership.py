"""What a recipe may replace, on a recipe of four small stages that can be paused, failed and killed."""

import hashlib
import json
import os
import shutil
import signal
import subprocess
import tempfile
import time
from contextlib import contextmanager
from pathlib import Path

import pytest
from helpers import ROOT, run, write

RECIPE = """#!/usr/bin/env bash
set -euo pipefail
name=demo
stage=0
stop_stage=99
word=one
parts=2
list=a
cd "$(dirname "$0")"
. utils/parse_options.sh
. utils/stages.sh
data=data/$name exp=exp/$name

stage_text() { mkdir "$data/train"; echo "u $word" >"$data/train/text"; }
stage_align() {
  mkdir -p "$exp/ali/textgrids" "$data/train/split2"
  cp "$data/train/text" "$data/train/split2"
  utils/run.py JOB=1:"$parts" "$exp/ali/log/JOB.log" cp "$data/train/text" "$exp/ali/textgrids/JOB.TextGrid"
  cp "$data/train/text" "$exp/ali/words.ctm"
  eval "${THEN:-}"
}
stage_report() { cat "$exp"/ali/textgrids/* >"$exp/report.html"; }
stage_search() { mkdir "$exp/$list"; echo "$list" | tee "$exp/$list/hits.tsv" >"$exp/RESULTS.md"; }

stages() {
  stage 0 text Text --writes "$data/train/text"
  stage 1 align Align --after 0
  stage 2 report Report --after 1 --report --writes "$exp/report.html"
  stage 3 search Search --after 2 --report --variant ".$list-1" --writes "$exp/RESULTS.md"
}
run_stages stages
"""
GRID = "exp/demo/ali/textgrids/1.TextGrid"
ADDED = ["exp/demo/NOTES.md", "exp/demo/ali/.notes", "exp/demo/ali/log/3.log", "exp/demo/ali/tmp/x"]
ADDED += ["exp/demo/ali/textgrids/3.TextGrid", "data/demo/train/split2/text", "exp/demo/stages/1.notes.json"]


@pytest.fixture
def recipe(tmp_path):
    write(tmp_path / "my recipe/run.sh", RECIPE)
    (tmp_path / "my recipe/utils").symlink_to(ROOT / "utils")
    return tmp_path / "my recipe"


@pytest.fixture
def finished(recipe):
    start(recipe)
    return recipe


def start(recipe, *options, **keywords):
    return run("bash", recipe / "run.sh", *options, **keywords).stderr


def contents(recipe):
    return {path: path.read_bytes() for top in ("data", "exp") for path in (recipe / top).rglob("*") if path.is_file()}


def add_files(recipe):
    return [write(recipe / name, "mine") for name in ADDED]


@contextmanager
def paused_in_stage_1(recipe, *options):
    wait = "touch .recipe/paused; until [ -e .recipe/go ]; do sleep 0.02; done"
    command, env = ["bash", recipe / "run.sh", *options], {**os.environ, "THEN": wait}
    process = subprocess.Popen(command, env=env, start_new_session=True, stderr=subprocess.PIPE, text=True)
    while not (recipe / "paused").exists():
        assert process.poll() is None
        time.sleep(0.02)
    try:
        yield process
    finally:
        (recipe / "go").touch()
        process.message = process.communicate()[1]


def test_files_saved_while_a_stage_runs_are_not_its_own(recipe):
    with paused_in_stage_1(recipe) as first:
        assert "Ended with status 0" in (recipe / "exp/demo/ali/log/1.log").read_text()
        assert "another run is using it" in start(recipe, status=1)
        added = add_files(recipe)
        (recipe / "exp/demo/ali/link").symlink_to("words.ctm")
    assert first.returncode == 0
    start(recipe, "--word", "two", "--parts", 1)
    assert {path.read_text() for path in added} == {"mine"}
    assert (recipe / "exp/demo/ali/link").read_text() == (recipe / "exp/demo/report.html").read_text() == "u two\n"
    assert not (recipe / "exp/demo/ali/textgrids/2.TextGrid").exists()
    assert not list((recipe / ".running").iterdir())


@pytest.mark.parametrize("name", [GRID, "exp/demo/ali/log/2.log", "exp/demo/a/hits.tsv", "data/demo/train/text"])
def test_an_edit_stops_the_run_before_any_change_even_with_its_date_and_size_kept(finished, name):
    before = (finished / name).stat()
    write(finished / name, "x" * before.st_size)
    os.utime(finished / name, ns=(before.st_atime_ns, before.st_mtime_ns))
    files = contents(finished)
    assert start(finished, "--word", "two", "--stop-stage", 1, status=1).endswith(f"\n  {name}\n")
    assert contents(finished) == files
    (finished / name).rename(finished / "moved")
    start(finished, "--word", "two")


def test_a_link_or_a_folder_in_a_results_place_is_the_users(finished):
    (finished / GRID).rename(finished / "elsewhere")
    (finished / GRID).symlink_to(finished / "elsewhere")
    (finished / "exp/demo/report.html").unlink()
    write(finished / "exp/demo/report.html/page", "mine")
    assert start(finished, status=1).endswith(f"\n  {GRID}\n  exp/demo/report.html\n")


def test_a_file_with_a_coming_results_name_is_refused(recipe):
    start(recipe, "--stop-stage", 0)
    write(recipe / "exp/demo/RESULTS.md", "mine")
    assert "Stage" not in start(recipe, status=1)
    (recipe / "exp/demo/RESULTS.md").unlink()
    for name in ("exp/demo/ali", GRID):
        mine = write(recipe / name, "mine")
        assert start(recipe, "--stage", 1, status=1).endswith(f"--stage 1:\n  {name}\n")
        assert mine.read_text() == "mine" and not (recipe / "exp/demo/ali/words.ctm").exists()
        mine.unlink()


def test_an_edit_made_during_a_rerun_is_kept(finished):
    with paused_in_stage_1(finished, "--word", "two") as rerun:
        write(finished / GRID, "mine")
    assert rerun.returncode == 1 and GRID in rerun.message and (finished / GRID).read_text() == "mine"


def test_later_stages_build_on_an_edit(finished):
    write(finished / "data/demo/train/text", "u mended\n")
    assert "run with --stage 1" in start(finished, "--stage", 2, status=1)
    start(finished, "--stage", 1)
    assert (finished / "exp/demo/report.html").read_text() == "u mended\n" * 2


@pytest.mark.parametrize("ending", [signal.SIGKILL, signal.SIGINT, signal.SIGTERM])
def test_a_stopped_run_needs_no_cleaning_up(recipe, ending):
    with paused_in_stage_1(recipe) as first:
        os.killpg(first.pid, ending)
    added = add_files(recipe)
    assert "run with --stage 1" in start(recipe, "--stage", 2, status=1)
    start(recipe, "--stage", 1, "--parts", 1)
    assert {path.read_text() for path in added} == {"mine"}
    assert sorted(path.name for path in (recipe / "exp/demo/ali/log").iterdir()) == ["1.log", "3.log"]


def test_a_failed_stage_shows_its_logs_but_replaces_no_finished_result(recipe):
    failure = {"THEN": "utils/run.py $exp/log/bad.log false"}
    assert "see exp/demo/log/bad.log" in start(recipe, env=failure, status=1)
    assert "status 1" in (recipe / "exp/demo/log/bad.log").read_text()
    assert "run with --stage 1" in start(recipe, "--stage", 2, status=1)
    start(recipe, "--stage", 1)
    files = contents(recipe)
    assert recipe / "exp/demo/log/bad.log" not in files
    folder = start(recipe, "--stage", 1, "--parts", 1, env=failure, status=1).rpartition(" are in ")[2].strip()
    assert Path(folder, "exp/demo/log/bad.log").exists() and files.items() <= contents(recipe).items()
    start(recipe, "--stage", 2)


def test_each_list_keeps_its_results_until_they_are_stale(finished):
    start(finished, "--stage", 3, "--list", "b")
    start(finished, "--stage", 3)
    assert (finished / "exp/demo/b/hits.tsv").exists()
    start(finished, "--stage", 1, "--stop-stage", 1)
    assert sorted(path.name for path in finished.glob("exp/demo/[!.]*")) == ["ali", "stages"]


def test_copied_renamed_and_half_deleted_runs_rerun(finished, tmp_path):
    run("cp", "-r", finished, tmp_path / "copy")
    start(tmp_path / "copy", "--stage", 1)
    files = contents(finished)
    for top in ("data", "exp"):
        run("cp", "-r", finished / top / "demo", finished / top / "other")
    start(finished, "--name", "other", "--word", "two")
    assert files.items() <= contents(finished).items()
    for top in ("exp", "data"):
        shutil.rmtree(finished / top)
        start(finished)


@pytest.mark.skipif(not Path("/dev/shm").is_dir(), reason="needs a second file system")
@pytest.mark.parametrize("top", ["data", "exp", "exp/demo/ali"])
def test_results_may_lie_on_another_disk(recipe, top):
    start(recipe, "--stop-stage", 1)
    with tempfile.TemporaryDirectory(dir="/dev/shm") as disk:
        (recipe / top).symlink_to(shutil.move(recipe / top, disk))
        start(recipe, "--word", "two")
        assert (recipe / "exp/demo/report.html").read_text() == "u two\n" * 2
        assert (recipe / top).is_symlink() and not list(Path(disk).rglob(".running"))


@pytest.fixture
def format_1(recipe):
    """A run as format 1 recorded it: files by date, no logs, and the notes that were saved during stage 1."""

    def record(key, names, inputs):
        written = {name: write(recipe / name, "u old\n").stat().st_mtime_ns for name in names}
        fields = {"format": 1, "number": int(key[0]), "is_report": key[0] > "1", "inputs": inputs, "written": written}
        write(recipe / f"exp/demo/stages/{key}.json", json.dumps(fields))
        signature = "6:" + hashlib.sha1(b"u old\n").hexdigest()
        lines = [" ".join(inputs.values()), *(f"{Path(n).name} {signature}" for n in names if "TextGrid" not in n)]
        return {f"stage {key}": hashlib.sha1("\n".join(lines).encode()).hexdigest()}

    for name in ("data/demo/.siann", "exp/demo/.siann", "exp/demo/ali/log/1.log"):
        write(recipe / name, "")
    aligned = ["exp/demo/NOTES.md", "exp/demo/ali/notes.txt", "exp/demo/ali/words.ctm", GRID]
    inputs = record("1", aligned, record("0", ["data/demo/train/text"], {}))
    record("3.a-1", ["exp/demo/RESULTS.md", "exp/demo/a/hits.tsv"], record("2", ["exp/demo/report.html"], inputs))
    return recipe


@pytest.mark.parametrize("is_copied", [False, True])
def test_a_run_of_format_1_resumes_and_reruns(format_1, tmp_path, is_copied):
    if is_copied:
        run("cp", "-r", format_1, format_1 := tmp_path / "copy")
    start(format_1, "--stage", 3, "--list", "b")
    start(format_1, "--stage", 2)
    write(format_1 / "exp/demo/NOTES.md", "more notes")
    start(format_1, "--stop-stage", 1)
    assert (format_1 / GRID).read_text() == "u one\n" and not (format_1 / "exp/demo/RESULTS.md").exists()
    assert (format_1 / "exp/demo/NOTES.md").read_text() == "more notes"
    assert (format_1 / "exp/demo/ali/notes.txt").exists()
    assert "set_aside" not in start(format_1, "--word", "two")


def test_edits_to_a_run_of_format_1_are_refused_or_set_aside(format_1):
    before = (format_1 / GRID).stat()
    write(format_1 / GRID, "mine")
    os.utime(format_1 / GRID, ns=(0, before.st_mtime_ns + 10**9))
    assert GRID in start(format_1, status=1)
    os.utime(format_1 / GRID, ns=(0, before.st_mtime_ns))
    assert "exp/demo/set_aside/1" in start(format_1, "--stage", 1)
    assert (format_1 / "exp/demo/set_aside/1/ali/textgrids/1.TextGrid").read_text() == "mine"
