"""Ctrl-C and SIGTERM end a command's input, not its output, so that what was found is still written whole."""

import os
import signal
import sys
import time
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from typing import TypeVar

from siann.errors import SiannError

Item = TypeVar("Item")
SIGNALS = (signal.SIGINT, signal.SIGTERM)
# A later signal ends the process at once. One that comes sooner is the same, sent to the process and to its group.
PATIENCE_SECONDS = 1

_signal, _signalled_at, _is_interruptible = 0, 0.0, False


def is_stopping() -> bool:
    return bool(_signal)


def listen() -> None:
    # A shell makes a background job ignore Ctrl-C.
    numbers = [number for number in SIGNALS if signal.getsignal(number) != signal.SIG_IGN]
    for number in numbers:
        signal.signal(number, _on_signal)
    if hasattr(os, "register_at_fork"):
        os.register_at_fork(after_in_child=lambda: [signal.signal(number, signal.SIG_DFL) for number in numbers])


def _on_signal(number: int, _: object) -> None:
    global _signal, _signalled_at
    if not _signal:
        _signal, _signalled_at = number, time.monotonic()
        if _is_interruptible:
            raise KeyboardInterrupt
    elif time.monotonic() - _signalled_at > PATIENCE_SECONDS:
        os._exit(128 + number)


@contextmanager
def interruptible(is_interruptible: bool) -> Iterator[None]:
    global _is_interruptible
    before, _is_interruptible = _is_interruptible, is_interruptible
    try:
        yield
    finally:
        _is_interruptible = before


def until_stopped(items: Iterable[Item]) -> Iterator[Item]:
    """A signal breaks off the making of an item, but never what the caller does with one."""
    remaining = iter(items)
    while True:
        try:
            with interruptible(True):
                if _signal:
                    return
                item = next(remaining)
        except StopIteration:
            return
        except (KeyboardInterrupt, SiannError):
            # The signal also reaches workers and pipes, whose failure is then no news.
            if _signal:
                return
            raise
        yield item


def exit_if_stopped() -> None:
    if not _signal:
        return
    print("interrupted; the results cover only the audio that had been processed", file=sys.stderr)
    sys.stdout.flush()
    if multiprocessing := sys.modules.get("multiprocessing"):
        for worker in multiprocessing.active_children():
            worker.kill()
    # An orderly exit would wait for the workers' results.
    os._exit(128 + _signal)
