"""slurm.py against stand-ins for what one node cannot show. Their messages are those of Slurm 22.05."""

import os
import sys

import pytest
from helpers import run, write

STAND_IN = f"""#!{sys.executable}
import os, re, subprocess, sys
from pathlib import Path

program, words, env = Path(sys.argv[0]).name, sys.argv[1:], os.environ
options = dict(word.partition("=")[::2] for word in words)
cluster = options.get("--clusters") or env.get("SBATCH_CLUSTERS") if program == "sbatch" else options.get("--clusters")
if program == "sbatch":
    last = int(re.match(r"1-(\\d+)", options["--array"])[1]) if "--array" in options else 0
    if "--array" in options and last >= int(env.get("MAX_ARRAY_SIZE", 1001)):
        sys.exit("sbatch: error: Batch job submission failed: Invalid job array specification")
    if options.get("--partition") == "absent":
        sys.exit("sbatch: error: invalid partition specified: absent")
    if "--test-only" not in options:
        print(*words, file=open("submitted", "a"))
        script = Path(f"script{{os.getpid()}}")
        script.write_text(sys.stdin.read())
        tasks = f"for n in $(seq {{last or 1}}); do SLURM_ARRAY_TASK_ID=$n bash {{script}}; done; rm {{script}}"
        subprocess.Popen(["bash", "-c", "sleep 0.4; " + tasks], stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL)
        print(f"{{os.getpid()}};{{cluster}}" if cluster else os.getpid())
elif program == "squeue":
    if "NO_CONTROLLER" in env:
        sys.exit("slurm_load_jobs error: Unable to contact slurm controller (connect failure)")
    if cluster:
        print("CLUSTER:", cluster)
    is_hidden = cluster != env.get("JOBS_ARE_ON") or any(name.startswith("SQUEUE_") for name in env)
    if "--states" in options:
        print(words[-1] + "_1" if "KILLED" in env else "")
    elif Path("script" + words[-1]).exists() and not is_hidden and "LATE_LOGS" not in env:
        print(words[-1] + "_1")
"""


@pytest.fixture
def slurm(tmp_path):
    for name in ("sbatch", "squeue", "scancel"):
        write(tmp_path / "bin" / name, STAND_IN).chmod(0o755)

    def dispatch(words, status=0, **env):
        env["PATH"] = f"{tmp_path / 'bin'}:{os.environ['PATH']}"
        message = run("slurm.py", *words.split(), cwd=tmp_path, env=env, status=status).stderr
        return message if status else [line.split() for line in (tmp_path / "submitted").read_text().splitlines()]

    return dispatch


@pytest.mark.parametrize(
    ("options", "flags"),
    [
        ("--partition=short --exclusive JOB=1:2", "--partition=short --exclusive"),
        ("JOB=1:2 --nice -5 --exclusive=user --requeue", "--nice=-5 --exclusive=user --requeue"),
        ("-p short -Aproject -s JOB=1:2 --gpu 0 --quiet", "-pshort -Aproject -s"),
        (
            "--comment a=1 --a-new-flag JOB=1:2 --gpu=1 --num-threads 2",
            "--comment=a=1 --a-new-flag --gpus=1 --cpus-per-task=2",
        ),
    ],
)
def test_both_dispatchers_take_sbatchs_options(slurm, tmp_path, options, flags):
    (submitted,) = slurm(f"{options} JOB.log printf JOB")
    assert submitted[-1 - len(flags.split()) :] == [*flags.split(), "--array=1-2"]
    run("run.py", *options.split(), "localJOB.log", "printf", "JOB", cwd=tmp_path)
    for name in ("2.log", "local2.log"):
        assert (tmp_path / name).read_text().splitlines()[1] == "2"


@pytest.mark.parametrize(("size", "jobs"), [(4, "3:9"), (0, "1:2")])
def test_a_batch_is_cut_to_the_largest_array(slurm, tmp_path, size, jobs):
    slurm(f"JOB={jobs} JOB.log echo JOB >> ran", MAX_ARRAY_SIZE=str(size))
    assert sorted(map(int, (tmp_path / "ran").read_text().split())) == list(range(int(jobs[0]), int(jobs[2]) + 1))


def test_the_job_limit_holds_across_arrays(slurm):
    assert len(slurm("--max-jobs-run 1 JOB=1:4 JOB.log mkdir busy && sleep 0.2 && rmdir busy", MAX_ARRAY_SIZE="3")) == 2


@pytest.mark.parametrize(
    ("options", "env"),
    [
        ("--clusters far", {"JOBS_ARE_ON": "far"}),
        ("", {"JOBS_ARE_ON": "far", "SBATCH_CLUSTERS": "far"}),
        ("", {"SQUEUE_STATES": "PENDING"}),
    ],
)
def test_a_running_job_is_seen(slurm, options, env):
    # With KILLED there is no wait for late logs, so only a correct squeue keeps slurm.py waiting.
    assert slurm(f"{options} JOB=1:2 JOB.log sleep 0.2", KILLED="", **env)


@pytest.mark.parametrize("trouble", ["LATE_LOGS", "NO_CONTROLLER"])
def test_the_logs_have_the_last_word(slurm, trouble):
    assert "1 of 2 jobs failed; see 2.log" in slurm("JOB=1:2 JOB.log test JOB = 1", status=1, **{trouble: ""})


def test_killed_and_refused_jobs_fail_at_once(slurm):
    assert "did not finish" in slurm("JOB=1:2 JOB.log kill -9 $PPID", status=1, KILLED="")
    assert "invalid partition" in slurm("--partition absent --test-only x.log true", status=1)
    assert "--num-threads takes a whole number" in slurm("--num-threads x x.log true", status=1)
