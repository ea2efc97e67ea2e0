"""Compiling the numeric kernels."""

import warnings
from collections.abc import Callable
from typing import Any

import numba


def kernel(**options: Any) -> Callable[[Callable[..., Any]], Any]:
    """`numba.njit`, with the machine code kept between runs wherever there is a folder to keep it in."""

    def compiled(function: Callable[..., Any]) -> Any:
        try:
            return numba.njit(cache=True, **options)(function)
        except RuntimeError:
            # Numba's cache holds pickles, so a temporary folder that other users can write to is no place for it.
            warnings.warn("siann starts slowly without a cache; set NUMBA_CACHE_DIR to a writable folder", stacklevel=1)
            return numba.njit(**options)(function)

    return compiled
