import shutil

import pytest
from helpers import ROOT, run, write
from siann.kaldi.options import checked_options

SCRIPT = f"""#!/usr/bin/env bash
# Says its options, which parse_options.sh has read.
set -euo pipefail
num_jobs=2  # how many
fast=false
title=
arguments=1
. '{ROOT}/utils/parse_options.sh'
echo "$num_jobs $fast $title $1"
"""


@pytest.fixture
def script(tmp_path):
    return write(tmp_path / "script.sh", SCRIPT)


def test_the_command_line_wins_over_a_config_file(script, tmp_path):
    config = write(tmp_path / "conf", '\ufeffnum_jobs=7  # many\r\n\r\nfast = true\r\ntitle="$(touch x) y"')
    assert (
        run("bash", script, "--num-jobs=08", "--config", config, "end", cwd=tmp_path).stdout
        == "8 true $(touch x) y end\n"
    )
    assert "--num-jobs 2 how many" in " ".join(run("bash", script, "--help").stdout.split())


def test_a_config_file_is_read_as_editors_save_it(script, tmp_path):
    config = write(tmp_path / "conf", "# mine\rfast=True\rtitle=~/corpus\r")
    assert run("bash", script, "--config", config, "end", env={"HOME": "/me"}).stdout == "2 true /me/corpus end\n"
    write(config, "fast=true\r\nnum_jobs=many\r\n")
    assert "conf:2: --num_jobs takes a whole" in run("bash", script, "--config", config, "end", status=1).stderr


def test_kaldi_gets_an_option_file_without_what_editors_add(tmp_path):
    config = write(tmp_path / "mfcc.conf", '\ufeff--dither=0 --window-type="hamming"  # mine\r\n')
    assert checked_options("compute-mfcc-feats", config) == ["--dither=0", "--window-type=hamming"]


@pytest.mark.parametrize(
    ("words", "message"),
    [
        ("--jobs 2 x", "no option --jobs"),
        ("--num-jobs abc x", "whole number"),
        ("--fast yes x", "true or false"),
        ("--PATH y x", "no option"),
        ("--title", "needs a value"),
        ("x y", "expected 1"),
    ],
)
def test_bad_options_are_refused(script, words, message):
    assert message in run("bash", script, *words.split(), status=1).stderr


def test_jobs_get_their_numbers_and_a_shell(tmp_path):
    run(
        "run.py",
        "--mem",
        "2G",
        "N=1:3",
        "--num-threads",
        "1",
        "log/N.log",
        "echo",
        "a  N",
        "|",
        "tr",
        "a",
        "b",
        ">",
        "outN",
        cwd=tmp_path,
    )
    assert [(tmp_path / f"out{n}").read_text() for n in (1, 2, 3)] == ["b  1\n", "b  2\n", "b  3\n"]


def test_the_job_limit_holds(tmp_path):
    run(
        "run.py",
        "--max-jobs-run",
        1,
        "JOB=1:3",
        "JOB.log",
        "mkdir",
        "busy",
        "&&",
        "sleep",
        "0.05",
        "&&",
        "rmdir",
        "busy",
        cwd=tmp_path,
    )
    assert len(list(tmp_path.glob("*.log"))) == 3


@pytest.mark.parametrize(
    ("job", "shown"),
    [("ls absentJOB | cat", "absent1"), ("kill -9 $PPID", "did not finish"), ("echo JOB > /dev/full", "No space")],
)
def test_a_failed_job_shows_the_end_of_its_log(tmp_path, job, shown):
    message = run("run.py", "JOB=1:2", "log/JOB.log", *job.split(), cwd=tmp_path, status=1).stderr
    assert "2 of 2 jobs failed; see log/1.log" in message and shown in message


@pytest.fixture
def setup(tmp_path):
    """Runs a copy of local/setup.sh on a machine that has only a few tools, and the programs put in bin/."""
    for name in ("local/setup.sh", "path.sh", "environment.yml", "pyproject.toml"):
        write(tmp_path / name, (ROOT / name).read_text())
    (tmp_path / "bin").mkdir()
    for tool in ("bash", "dirname", "readlink", "cat", "cksum", "rm", "rmdir", "cp", "mkdir"):
        (tmp_path / "bin" / tool).symlink_to(shutil.which(tool))
    bare = {"PATH": str(tmp_path / "bin"), "MAMBA_EXE": "", "CONDA_EXE": "", "KALDI_ROOT": ""}
    return lambda *parts, status=0: run("bash", "local/setup.sh", *parts, cwd=tmp_path, env=bare, status=status).stderr


def test_without_a_manager_or_kaldi_one_message_says_what_to_install(setup):
    assert "Install micromamba" in setup(status=1)


def test_setup_leaves_a_users_environment_alone(setup, tmp_path):
    mine = write(tmp_path / ".env/pyvenv.cfg", "mine")
    assert "did not make" in setup(status=1) and mine.exists()


def test_a_gpu_elsewhere_replaces_the_cpu_pytorch_and_a_broken_build_starts_again(setup, tmp_path):
    stand_in = """#!/usr/bin/env bash
        echo "$*"
        if [ "$1" = env ]; then mkdir -p .env/{bin,conda-meta}; cp "$0" .env/bin/python; [ -e online ]; fi &&
        if [ "$1" = install ]; then : >.env/conda-meta/pytorch-2.13.0-cpu_generic.json; fi"""
    write(tmp_path / "bin/micromamba", stand_in).chmod(0o755)
    setup(status=1)
    (tmp_path / "online").touch()
    assert "cpu_generic" in setup("network")
    message = setup("gpu", "network")
    assert message.index("pytorch libtorch") < message.index(".[network]")
    (tmp_path / "pyproject.toml").write_text("changed")
    assert "cpu_generic" not in setup("network")


def test_the_trial_cluster_leaves_another_clusters_folder_alone(tmp_path):
    conf = write(tmp_path / "slurm.conf", "ClusterName=mine\n")
    assert "another cluster" in run("local/test_cluster.sh", "start", tmp_path, status=1).stderr
    assert conf.read_text() == "ClusterName=mine\n"
