"""Kaldi's dispatch convention, shared by run.py and slurm.py: `[options] [JOB=a:b] log command...`."""

from __future__ import annotations

import re
import shlex
import sys
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path

LOG_LINES_SHOWN = 12
LAST_LINE = "# Ended with status "
# sbatch's options that take no value, or need none. The word after any other is its value, unless it cannot be one.
FLAGS = {"contiguous", "hold", "ignore-pbs", "no-requeue", "overcommit", "oversubscribe", "parsable", "quiet", "reboot"}
FLAGS |= {"requeue", "spread-job", "stepmgr", "test-only", "use-min-nodes", "verbose", "wait", *"HkOQsvVW"}
OPTIONAL_VALUES = {"exclusive": "user|mcs|topo", "nice": r"-?\d+", "no-kill": "off", "propagate": "[A-Z,]+"}
OPTIONAL_VALUES |= {"get-user-env": r"\d+[SL]?"}
# In a recipe's stage, which works in a private folder, this is a link to the real one.
RECIPE_LINK = Path(".recipe")


@dataclass(frozen=True)
class Batch:
    options: dict[str, str | None]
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
            f"bash -o pipefail -c {shlex.quote(command)}; status=$?; "
            f'[ -z "$(tail -c 1 {log})" ] || echo; echo "{LAST_LINE}$status" && exit $status'
        )

    def clear_logs(self) -> None:
        for number in self.numbers:
            self.log(number).parent.mkdir(parents=True, exist_ok=True)
            self.log(number).unlink(missing_ok=True)
            # So that the log can be followed at its usual path, unless an earlier one is still there.
            if RECIPE_LINK.is_symlink() and self.log(number).parent.name == "log":
                with suppress(OSError):
                    (RECIPE_LINK / self.log(number)).parent.mkdir(parents=True, exist_ok=True)
                    (RECIPE_LINK / self.log(number)).symlink_to(self.log(number).absolute())

    def log_end(self, number: int) -> list[str]:
        log = self.log(number)
        return log.read_text(errors="replace").splitlines()[-LOG_LINES_SHOWN:] if log.exists() else []

    def has_ended(self, number: int) -> bool:
        return "".join(self.log_end(number)[-1:]).startswith(LAST_LINE)

    def exit_if_failed(self) -> None:
        failed = [number for number in self.numbers if self.log_end(number)[-1:] != [LAST_LINE + "0"]]
        if failed:
            end = self.log_end(failed[0])
            if not self.has_ended(failed[0]):
                end.append("(The job did not finish: it was killed or cancelled, or the disk is full.)")
            logs = ", ".join(str(self.log(number)) for number in failed[:5])
            sys.exit("\n  ".join([f"{len(failed)} of {len(self.numbers)} jobs failed; see {logs}, which ends:", *end]))


def parse_batch(arguments: list[str]) -> Batch:
    options: dict[str, str | None] = {}
    variable, numbers, words = "", range(1, 2), list(arguments)
    while words:
        if span := re.fullmatch(r"(\w+)=(\d+)(?::(\d+))?", words[0]):
            variable, numbers = span[1], range(int(span[2]), int(span[3] or span[2]) + 1)
            words.pop(0)
        elif option := re.fullmatch(r"--([\w-]+)(?:=(.*))?|-(\w)(.+)?", words[0]):
            words.pop(0)
            name, value = option[1] or option[3], option[2] if option[1] else option[4]
            options[name] = words.pop(0) if value is None and words and _is_value(name, words[0]) else value
        else:
            break
    for name, least in (("max-jobs-run", 1), ("num-threads", 1), ("gpu", 0)):
        if not re.fullmatch(r"\d+", value := options.get(name, "1") or "") or int(value) < least:
            sys.exit(f"{sys.argv[0]}: --{name} takes a whole number from {least}, not '{value}'")
    if len(words) < 2 or not numbers:
        sys.exit(f"Usage: {sys.argv[0]} [--mem 2G] [--num-threads N] [--max-jobs-run N] [JOB=1:N] log command...")
    if len(numbers) > 1 and variable not in words[0]:
        sys.exit(f"{words[0]}: put {variable} in the log's name, so that each job has its own")
    return Batch(options, variable, numbers, words[0], " ".join(map(_quote, words[1:])))


def _is_value(option: str, word: str) -> bool:
    if option in OPTIONAL_VALUES:
        return bool(re.fullmatch(OPTIONAL_VALUES[option], word))
    return option not in FLAGS and not re.fullmatch(r"--.*|-\D.*|\w+=\d+:\d+", word)


def _quote(argument: str) -> str:
    # Only white space is protected: a bare | or > is meant for the shell.
    if argument and not re.search(r"\s", argument):
        return argument
    return shlex.quote(argument)
