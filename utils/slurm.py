#!/usr/bin/env python3
"""Runs a batch of jobs as Slurm job arrays. Options that Kaldi does not define go to sbatch as they are."""

import os
import re
import shlex
import signal
import subprocess
import sys
import time
from contextlib import suppress
from pathlib import Path
from typing import NamedTuple

from jobs import Batch, parse_batch

SBATCH_NAMES = {"num-threads": "cpus-per-task", "gpu": "gpus"}
# Kaldi's own, and those that would hide the job's id or keep it back until the job ends.
NOT_FOR_SBATCH = {"config", "max-jobs-run", "quiet", "Q", "wait", "W"}
# A user's defaults for squeue and scancel are filters, which could hide these jobs.
IGNORED_VARIABLES = re.compile("SQUEUE_|SCANCEL_|SBATCH_(WAIT|ARRAY_INX)$")
KILLED_STATES = "BOOT_FAIL,CANCELLED,DEADLINE,NODE_FAIL,OUT_OF_MEMORY,PREEMPTED,TIMEOUT"
LONGEST_POLL_SECONDS = 10
# By default, NFS may remember for a minute that a file was absent or shorter.
LATE_LOG_SECONDS = 90


class Array(NamedTuple):
    id: str
    cluster: str
    numbers: range

    def command(self, program: str, *arguments: str) -> subprocess.CompletedProcess[str]:
        return call([program, *([f"--clusters={self.cluster}"] if self.cluster else []), *arguments])

    def is_listed(self, *filters: str) -> bool:
        """Whether any task waits or runs or, given `filters`, is of that kind."""
        queue = self.command("squeue", "--noheader", "--all", "--format=%i", *filters, "--jobs", self.id)
        if queue.returncode and "Invalid job id" not in queue.stderr:
            raise ConnectionError(queue.stderr.strip())
        # With --clusters there may be a heading, even when there is no job.
        return bool(re.search(r"(?m)^\s*\d", queue.stdout))


def call(command: list[str], script: str = "") -> subprocess.CompletedProcess[str]:
    env = {name: value for name, value in os.environ.items() if not IGNORED_VARIABLES.match(name)}
    return subprocess.run(command, input=script, capture_output=True, text=True, env=env)


def sbatch_flags(batch: Batch) -> list[str]:
    flags = []
    for name, value in batch.options.items():
        if name in ("array", "a", "wrap"):
            sys.exit(f"slurm.py makes the job array and its script itself; remove --{name} from cmd.sh")
        if name not in NOT_FOR_SBATCH and (name, value) != ("gpu", "0"):
            dashes, sign = ("-", "") if len(name) == 1 else ("--", "=")
            flags.append(dashes + SBATCH_NAMES.get(name, name) + ("" if value is None else sign + value))
    return flags


def submit(batch: Batch, numbers: range) -> Array:
    """Submits as many of `numbers` as one array may hold on this cluster."""
    first_log, limit = batch.log(numbers[0]), batch.options.get("max-jobs-run")
    output = os.devnull if "test-only" in batch.options else first_log.with_suffix(".slurm.out")
    command = ["sbatch", "--parsable", "--export=PATH,KALDI_ROOT", "--no-requeue", f"--job-name={first_log.stem}"]
    command += ["--open-mode=append", f"--output={output}", *sbatch_flags(batch)]
    # MaxArraySize bounds a task's index too, so each array counts from 1. A cluster may allow no arrays at all.
    if len(numbers) > 1:
        command.append(f"--array=1-{len(numbers)}" + (f"%{limit}" if limit else ""))
        cases = "".join(f"{task}) {batch.script(number)} ;;\n" for task, number in enumerate(numbers, 1))
        work = f"case $SLURM_ARRAY_TASK_ID in\n{cases}esac"
    else:
        work = batch.script(numbers[0])
    start = f"#!/usr/bin/env bash\ncd {shlex.quote(str(Path.cwd()))} || exit\n[ ! -f path.sh ] || . ./path.sh"
    done = call(command, f"{start}\n{work}\n")
    if len(numbers) > 1 and done.returncode and re.search("(?i)invalid (job array|--array)", done.stderr):
        return submit(batch, numbers[: len(numbers) // 2])
    # A site's own sbatch may print notices around the id.
    ids = re.findall(r"(?m)^(\d+)(?:;(\S+))?$", done.stdout)
    if done.returncode or not (ids or "test-only" in batch.options):
        sys.exit(f"Slurm refused the jobs; check cmd.sh: {(done.stderr + done.stdout).strip()}")
    job_id, cluster = ids[-1] if ids else ("", "")
    return Array(job_id, cluster, numbers)


def wait_for(batch: Batch, array: Array) -> None:
    # `sbatch --wait` sleeps for many seconds at a time, which is longer than most training iterations.
    started, complaint = time.monotonic(), ""
    while True:
        try:
            if not array.is_listed():
                return
        except ConnectionError as error:
            if have_ended(batch, array):
                return
            if str(error) != complaint:
                print(f"  squeue fails, so only the logs can show job {array.id}'s end: {error}", file=sys.stderr)
            complaint = str(error)
        time.sleep(min(0.1 + (time.monotonic() - started) / 10, LONGEST_POLL_SECONDS))


def have_ended(batch: Batch, array: Array) -> bool:
    # Reading a folder makes NFS ask the server what is in it.
    for folder in {batch.log(number).parent for number in array.numbers}:
        list(folder.glob("*"))
    return all(map(batch.has_ended, array.numbers))


def wait_for_logs(batch: Batch, array: Array) -> None:
    """A log without its last line is late, unless Slurm says that a task was killed."""
    deadline = time.monotonic() + LATE_LOG_SECONDS
    with suppress(ConnectionError):
        if not have_ended(batch, array) and array.is_listed(f"--states={KILLED_STATES}"):
            return
    while not have_ended(batch, array) and time.monotonic() < deadline:
        time.sleep(0.5)


def run(batch: Batch) -> None:
    arrays: list[Array] = []
    try:
        waiting, size = batch.numbers, len(batch.numbers)
        while waiting:
            arrays.append(submit(batch, waiting[:size]))
            size = len(arrays[-1].numbers)
            waiting = waiting[size:]
            # Slurm limits the tasks of each array apart.
            if waiting and "max-jobs-run" in batch.options:
                wait_for(batch, arrays[-1])
        for array in arrays:
            wait_for(batch, array)
    except BaseException:
        for array in arrays:
            array.command("scancel", array.id)
        raise
    for array in arrays:
        wait_for_logs(batch, array)


if __name__ == "__main__":
    jobs = parse_batch(sys.argv[1:])
    for ending in (signal.SIGTERM, signal.SIGHUP):
        # Under nohup, a hang-up is ignored and must stay so.
        if signal.getsignal(ending) is signal.SIG_DFL:
            signal.signal(ending, signal.default_int_handler)
    try:
        if "test-only" in jobs.options:
            submit(jobs, jobs.numbers)
            sys.exit()
        jobs.clear_logs()
        run(jobs)
    except KeyboardInterrupt:
        sys.exit(130)
    except OSError as error:
        sys.exit(f"{error.filename}: {error.strerror}; slurm.py needs Slurm's programs, and a log folder to write to")
    jobs.exit_if_failed()
