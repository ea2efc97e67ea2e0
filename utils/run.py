#!/usr/bin/env python3
"""Runs a batch of jobs on this machine, no more at once than it has cores. Options for clusters are ignored."""

import os
import subprocess
import sys
import time

from jobs import Batch, parse_batch

SECONDS_BETWEEN_REPORTS = 30


def run(batch: Batch) -> None:
    cores = len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1
    limit = int(batch.options.get("max-jobs-run") or max(1, cores // int(batch.options.get("num-threads") or 1)))
    waiting = list(batch.numbers)
    running: dict[int, subprocess.Popen[bytes]] = {}
    last_report = time.monotonic()
    while waiting or running:
        while waiting and len(running) < limit:
            number = waiting.pop(0)
            # Jobs inherit the recipe's lock, so that it holds for as long as any of them writes.
            running[number] = subprocess.Popen(["bash", "-c", batch.script(number)], close_fds=False)
        time.sleep(0.005)
        running = {number: job for number, job in running.items() if job.poll() is None}
        if running and time.monotonic() - last_report > SECONDS_BETWEEN_REPORTS:
            last_report, number = time.monotonic(), min(running)
            print(f"  {batch.log(number)}: {''.join(batch.log_end(number)[-1:]).strip()[:120]}", file=sys.stderr)


if __name__ == "__main__":
    jobs = parse_batch(sys.argv[1:])
    if "test-only" in jobs.options:
        sys.exit()
    try:
        jobs.clear_logs()
        run(jobs)
    except KeyboardInterrupt:
        sys.exit(130)
    except OSError as error:
        sys.exit(f"{error.filename}: {error.strerror}")
    jobs.exit_if_failed()
