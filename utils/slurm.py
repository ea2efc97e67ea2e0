#!/usr/bin/env python3
"""Runs a batch of jobs as one Slurm job array. Options that Kaldi does not define go to sbatch as they are."""

import shlex
import signal
import subprocess
import sys
import time
from pathlib import Path

from jobs import Batch, parse_batch

SBATCH_NAMES = {"num-threads": "cpus-per-task", "gpu": "gpus"}
LONGEST_POLL_SECONDS = 10


def submit(batch: Batch) -> str:
    options = {SBATCH_NAMES.get(name, name): value for name, value in batch.options.items() if name != "config"}
    limit = f"%{options.pop('max-jobs-run')}" if "max-jobs-run" in options else ""
    flags = [f"-{name}{value}" if len(name) == 1 else f"--{name}={value}" for name, value in options.items()]
    cases = "".join(f"{number}) {batch.script(number)} ;;\n" for number in batch.numbers)
    script = f"#!/usr/bin/env bash\ncd {shlex.quote(str(Path.cwd()))} || exit\n[ ! -f path.sh ] || . ./path.sh\n"
    first_log = batch.log(batch.numbers[0])
    command = ["sbatch", "--parsable", "--export=PATH,KALDI_ROOT", "--no-requeue", f"--job-name={first_log.stem}"]
    command += [f"--array={batch.numbers[0]}-{batch.numbers[-1]}{limit}", "--open-mode=append"]
    command += [f"--output={first_log.parent / 'slurm.out'}", *flags]
    script += f"case $SLURM_ARRAY_TASK_ID in\n{cases}esac\n"
    done = subprocess.run(command, input=script, capture_output=True, text=True)
    if done.returncode:
        sys.exit(f"Slurm refused the jobs for {batch.log_pattern}; check cmd.sh: {done.stderr.strip()}")
    return done.stdout.strip().split(";")[0]


def wait_for(job_id: str) -> None:
    # `sbatch --wait` sleeps for many seconds at a time, which is longer than most training iterations.
    started = time.monotonic()
    while True:
        queue = subprocess.run(
            ["squeue", "--noheader", "--format=%i", "--jobs", job_id], capture_output=True, text=True
        )
        if not queue.stdout.strip() and (queue.returncode == 0 or "Invalid job id" in queue.stderr):
            return
        time.sleep(min(0.1 + (time.monotonic() - started) / 10, LONGEST_POLL_SECONDS))


if __name__ == "__main__":
    jobs = parse_batch(sys.argv[1:])
    signal.signal(signal.SIGTERM, signal.default_int_handler)
    try:
        jobs.clear_logs()
        array = submit(jobs)
    except OSError as error:
        sys.exit(f"{error.filename}: {error.strerror}; slurm.py needs Slurm's sbatch, and a log folder to write to")
    try:
        wait_for(array)
    except KeyboardInterrupt:
        subprocess.run(["scancel", array])
        sys.exit(130)
    jobs.exit_if_failed()
