"""Kaldi's dispatch convention, shared by run.py and slurm.py: `[options] [JOB=a:b] log command...`."""

import re
import shlex
import sys
from dataclasses import dataclass
from pathlib import Path

LOG_LINES_SHOWN = 12
LAST_LINE = "# Ended with status "


@dataclass(frozen=True)
class Batch:
    options: dict[str, str]
    variable: str
    numbers: range
    log_pattern: str
    command: str

    def _fill(self, text: str, number: object) -> str:
        return text.replace(self.variable, str(number)) if self.variable else text

    def log(self, number: int) -> Path:
        return Path(self._fill(self.log_pattern, number))

    def script(self, number: int) -> str:
        """Bash that runs one job. The log's last line is the proof that the job ended, and how."""
        command, log = self._fill(self.command, number), shlex.quote(str(self.log(number)))
        return (
            f"exec >{log} 2>&1 </dev/null; printf '# %s\\n' {shlex.quote(command)}; "
            f'bash -o pipefail -c {shlex.quote(command)}; status=$?; echo "{LAST_LINE}$status" && exit $status'
        )

    def clear_logs(self) -> None:
        for number in self.numbers:
            self.log(number).parent.mkdir(parents=True, exist_ok=True)
            self.log(number).unlink(missing_ok=True)

    def log_end(self, number: int) -> list[str]:
        log = self.log(number)
        return log.read_text(errors="replace").splitlines()[-LOG_LINES_SHOWN:] if log.exists() else []

    def exit_if_failed(self) -> None:
        failed = [number for number in self.numbers if self.log_end(number)[-1:] != [LAST_LINE + "0"]]
        if failed:
            end = self.log_end(failed[0])
            if not end or not end[-1].startswith(LAST_LINE):
                end.append("(The job did not finish: it was killed or cancelled, or the disk is full.)")
            logs = ", ".join(str(self.log(number)) for number in failed[:5])
            sys.exit("\n  ".join([f"{len(failed)} of {len(self.numbers)} jobs failed; see {logs}, which ends:", *end]))


def parse_batch(arguments: list[str]) -> Batch:
    options, variable, numbers = {}, "", range(1, 2)
    while arguments:
        if span := re.fullmatch(r"(\w+)=(\d+)(?::(\d+))?", arguments[0]):
            variable, numbers = span[1], range(int(span[2]), int(span[3] or span[2]) + 1)
            arguments = arguments[1:]
        elif arguments[0].startswith("-") and len(arguments) > 1:
            options[arguments[0].lstrip("-")] = arguments[1]
            arguments = arguments[2:]
        else:
            break
    if len(arguments) < 2 or not numbers or not re.fullmatch(r"[1-9]\d*", options.get("max-jobs-run", "1")):
        sys.exit(f"Usage: {sys.argv[0]} [--mem 2G] [--num-threads N] [--max-jobs-run N] [JOB=1:N] log command...")
    if len(numbers) > 1 and variable not in arguments[0]:
        sys.exit(f"{arguments[0]}: put {variable} in the log's name, so that each job has its own")
    return Batch(options, variable, numbers, arguments[0], " ".join(map(_quote, arguments[1:])))


def _quote(argument: str) -> str:
    # Only white space is protected: a bare | or > is meant for the shell.
    if argument and not re.search(r"\s", argument):
        return argument
    return shlex.quote(argument)
