"""Running a Typer application so that whatever the user can mend ends in a message, not a traceback."""

import gc
import os
import sys
import warnings

import typer

from siann.errors import SiannError


def new_app(description: str) -> typer.Typer:
    return typer.Typer(help=description, add_completion=False, no_args_is_help=True, pretty_exceptions_enable=False)


def start_quickly() -> None:
    """For the commands that apply a model. Numba imports these two if it can, and no kernel here needs them.

    Hiding them takes `siann align` on one sentence from 0.68 to 0.60 s. scikit-learn, and so all fitting, needs SciPy.
    """
    for name in ("scipy", "cffi"):
        sys.modules.setdefault(name, None)  # type: ignore[arg-type]


def run(app: typer.Typer) -> None:
    # Parallel work comes from --nj. This must be set before NumPy is first imported.
    os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")
    # Start-up makes many objects and no garbage, so collecting often, or at exit, would only cost time.
    gc.set_threshold(200_000)
    for stream in (sys.stdout, sys.stderr):
        stream.reconfigure(encoding="utf-8", errors="backslashreplace")  # type: ignore[union-attr]
    warnings.formatwarning = lambda message, *_, **__: f"{message}\n"
    try:
        app()
    except SiannError as error:
        sys.exit(str(error))
    except OSError as error:
        sys.exit(f"{error.filename or 'siann'}: {error.strerror or error}")
    finally:
        gc.freeze()
