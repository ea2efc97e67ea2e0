"""Running one function over many items, in order, with progress on standard error."""

import os
import sys
import time
from collections.abc import Callable, Iterator, Sequence
from typing import Any, TypeVar

from siann.errors import SiannError
from siann.stopping import is_stopping

Item = TypeVar("Item")
Result = TypeVar("Result")
SECONDS_BETWEEN_REPORTS = 10

# Forked workers inherit the task, so a loaded model is neither pickled nor loaded again.
_task: Any = None


def _run(index: int) -> Any:
    function, items = _task
    return function(items[index])


def parallel_map(function: Callable[[Item], Result], items: Sequence[Item], jobs: int, label: str) -> Iterator[Result]:
    last_report = time.monotonic()
    for done, result in enumerate(_results(function, items, min(jobs, len(items))), 1):
        yield result
        if time.monotonic() - last_report > SECONDS_BETWEEN_REPORTS and done < len(items):
            last_report = time.monotonic()
            print(f"  {label}: {done} of {len(items)}", file=sys.stderr, flush=True)


def _results(function: Callable[[Item], Result], items: Sequence[Item], jobs: int) -> Iterator[Result]:
    global _task
    if jobs <= 1 or not hasattr(os, "fork"):
        yield from map(function, items)
        return
    import multiprocessing
    from concurrent.futures.process import BrokenProcessPool, ProcessPoolExecutor

    # Doing the first item here loads the compiled kernels once, for every worker.
    yield function(items[0])
    _task = function, items
    sys.stdout.flush()
    pool = ProcessPoolExecutor(jobs, mp_context=multiprocessing.get_context("fork"))
    try:
        yield from pool.map(_run, range(1, len(items)), chunksize=max(1, min(16, len(items) // (8 * jobs))))
    except BrokenProcessPool:
        raise SiannError("a worker was killed, perhaps for lack of memory; try a lower --nj") from None
    finally:
        pool.shutdown(wait=not is_stopping(), cancel_futures=True)
