"""Calling Kaldi's programs, for the few things that only they can read or compute."""

import subprocess

from siann.errors import SiannError


def run_kaldi(*command: object, stdin: bytes = b"") -> bytes:
    try:
        done = subprocess.run([str(part) for part in command], input=stdin, capture_output=True)
    except FileNotFoundError:
        raise SiannError(f"this needs Kaldi's {command[0]}; put Kaldi on PATH, as `. ./path.sh` does") from None
    if done.returncode:
        lines = done.stderr.decode(errors="replace").splitlines()
        raise SiannError(f"{command[0]} failed: {next((line for line in lines if 'ERROR' in line), lines[-1:])}")
    return done.stdout
