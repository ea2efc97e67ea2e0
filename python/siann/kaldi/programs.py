"""Calling Kaldi's programs, for the few things that only they can read or compute."""

import shutil
import subprocess

from siann.errors import SiannError


class KaldiError(SiannError):
    def __init__(self, program: object, log: list[str]) -> None:
        super().__init__(program, log)
        # Without the place in Kaldi's source, which stands before the first ") ".
        self.reason = next((line.partition(") ")[2] or line for line in log if "ERROR" in line), "")

    def __str__(self) -> str:
        program, log = self.args
        return f"{program} failed: {self.reason or ''.join(log[-1:])}"


def require_kaldi(*programs: str) -> None:
    if missing := [program for program in programs if not shutil.which(program)]:
        raise SiannError(f"this needs Kaldi's {' and '.join(missing)}; put Kaldi on PATH, as `. ./path.sh` does")


def run_kaldi(*command: object, stdin: bytes = b"") -> bytes:
    require_kaldi(str(command[0]))
    done = subprocess.run([str(part) for part in command], input=stdin, capture_output=True)
    if done.returncode:
        raise KaldiError(command[0], done.stderr.decode(errors="replace").splitlines())
    return done.stdout
