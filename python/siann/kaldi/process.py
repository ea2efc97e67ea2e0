"""A Kaldi program that stays running, so that it loads its model once and then answers one matrix after another."""

import os
import subprocess
import tempfile
import threading
import weakref
from collections.abc import Iterator, Mapping, Sequence
from contextlib import ExitStack, contextmanager, suppress
from typing import IO

import numpy as np

from siann.kaldi.matrices import matrix_bytes, read_matrix
from siann.kaldi.programs import KaldiError, require_kaldi


class KaldiProcess:
    """In `command`, `{name}` stands for one of `files` or of the `archives` that it reads. It writes to `ark,f:-`.

    All are passed as open descriptors, so Kaldi sees no path that it could take for a command, and no file is left.
    An archive named `spk2utt` says that the utterances of one call are a speaker's.
    """

    _running: "_Running | None"

    def __init__(self, command: Sequence[str], files: Mapping[str, bytes], archives: Sequence[str]) -> None:
        require_kaldi(command[0])
        self._command, self._files, self._archives = command, files, archives
        self._forget()
        _ALL.add(self)

    def matrices(self, **inputs: Sequence[np.ndarray]) -> list[np.ndarray]:
        """The answer for each utterance, given its matrix in each archive, in the order that the program reads them."""
        utterances, answers = list(zip(*inputs.values(), strict=True)), []
        with self._lock, self._exchange() as running:
            # Kaldi drops what it has read of an archive only if the keys are in order.
            keys = [f"{running.count + number:012}".encode() for number in range(len(utterances))]
            running.count += len(keys)
            if "spk2utt" in self._archives and keys:
                running.send("spk2utt", b" ".join([keys[0], *keys]) + b"\n")
            for key, matrices in zip(keys, utterances, strict=True):
                for name, matrix in zip(inputs, matrices, strict=True):
                    running.send(name, key + b" " + matrix_bytes(matrix))
                answers.append(read_matrix(running.output))
        return answers

    @contextmanager
    def _exchange(self) -> Iterator["_Running"]:
        running = self._running = self._running or _Running(self._command, self._files, self._archives)
        try:
            yield running
        except BaseException as error:
            # Half an exchange may be left in the pipes, so the next call starts the program again.
            self._running = None
            failure = running.failure() if isinstance(error, BrokenPipeError | EOFError) else None
            running.stop()
            raise failure or error from None

    def _forget(self) -> None:
        self._running = None
        self._lock = threading.Lock()


class _Running:
    def __init__(self, command: Sequence[str], files: Mapping[str, bytes], archives: Sequence[str]) -> None:
        self.count, self._program = 0, command[0]
        with ExitStack() as passed, ExitStack() as kept:
            descriptors, self._pipes = {}, {}
            for name, content in files.items():
                file = passed.enter_context(tempfile.TemporaryFile())
                file.write(content)
                file.seek(0)
                descriptors[name] = file.fileno()
            for name in archives:
                descriptors[name], self._pipes[name] = os.pipe()
                passed.callback(os.close, descriptors[name])
                kept.callback(os.close, self._pipes[name])
            self._log = kept.enter_context(tempfile.TemporaryFile())
            paths = {name: f"/dev/fd/{descriptor}" for name, descriptor in descriptors.items()}
            self._process = subprocess.Popen(
                [word.format_map(paths) for word in command],
                stdin=subprocess.DEVNULL,
                stdout=subprocess.PIPE,
                stderr=self._log,
                pass_fds=list(descriptors.values()),
                # Ctrl-C must not reach it, as the audio that was read by then is still to be scored.
                start_new_session=True,
            )
            assert self._process.stdout
            self.output: IO[bytes] = kept.enter_context(self._process.stdout)
            self.stop = weakref.finalize(self, _stop, self._process, os.getpid(), kept.pop_all())

    def send(self, archive: str, content: bytes) -> None:
        left = memoryview(content)
        while left:
            left = left[os.write(self._pipes[archive], left) :]

    def failure(self) -> KaldiError:
        with suppress(subprocess.TimeoutExpired):
            self._process.wait(timeout=5)
        self._log.seek(0)
        return KaldiError(self._program, self._log.read().decode(errors="replace").splitlines())


def _stop(process: subprocess.Popen[bytes], owner: int, descriptors: ExitStack) -> None:
    """If we are killed before this runs, the program ends by itself, as its input does."""
    if os.getpid() == owner:
        process.kill()
        process.wait()
    else:
        process.poll()  # It is no child of this worker's, which is then not warned that it still runs.
    descriptors.close()


def _forget_all() -> None:
    """A forked worker starts programs of its own, and leaves its parent's alone."""
    for process in _ALL:
        process._forget()


_ALL: weakref.WeakSet[KaldiProcess] = weakref.WeakSet()
if hasattr(os, "register_at_fork"):
    os.register_at_fork(after_in_child=_forget_all)
