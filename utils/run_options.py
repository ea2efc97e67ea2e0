#!/usr/bin/env python3
"""The options of a recipe's run: those given, over those that it remembers.

As a program, in the recipe's folder: `run_options.py CALLER'S_FOLDER DECLARATIONS PATH_OPTIONS NAME=VALUE...` prints
the names and values of the variables to set, each ended by a NUL. Bash takes them as data, and runs none of it.
"""

from __future__ import annotations

import json
import os
import re
import shlex
import sys
from collections.abc import Collection, Iterable, Iterator
from pathlib import Path

from option_memory import Options, recall

PER_CALL = ("name", "stage", "stop-stage", "nj", "reuse-options")
DOWNLOADED = ("speechocean762", "tw_placenames")
LIST_DEFAULT = "()"
# A new value of the first would have no effect, or a wrong one, beside a remembered value of the others.
OF_GMM = ["fbank-config", "plp-config", "online-pitch-config", "pitch-postprocess-config", "ivector-extractor"]
DISPLACES = {"dict": ["lang", "gmm", "lattices", *OF_GMM], "lang": ["dict"], "epochs": ["network"]}
DISPLACES |= {"share-with": ["network"], "network": ["share-with"]}
# These may name the run's own results, such as a lexicon or a keyword list that was saved there.
MAY_LIE_IN_RUN = ("keywords", "labels", "lexicon", "lattices", "mfcc-config", "pitch-config", "share-with", "network")


def read_defaults(declarations: str) -> dict[str, str]:
    settings = (shlex.split(line, comments=True)[0].partition("=") for line in declarations.splitlines())
    return {name.replace("_", "-"): default for name, _, default in settings}


def gather(settings: Iterable[str], defaults: dict[str, str]) -> Options:
    """An option without values was cleared."""
    given: Options = {}
    for name, _, value in (setting.partition("=") for setting in settings):
        earlier = given.get(name, []) if defaults[name] == LIST_DEFAULT else []
        given[name] = [*earlier, value] if value else []
    return given


def locate(name: str, value: str, caller: Path) -> str:
    """Paths that users give are relative to where they stand; a recipe works in its own folder."""
    path = caller / value
    if name == "corpus" and (value == "demo" or (value in DOWNLOADED and not path.exists())):
        return value
    if not path.exists():
        run = folder_name(value)
        hint = f"; --name {run} alone resumes that run" if name == "corpus" and Path("exp", run).is_dir() else ""
        sys.exit(f"--{name} {value}: no such file or folder{hint}")
    return str(path.resolve())


def folder_name(name: str) -> str:
    """It goes into Kaldi's command lines, so it holds nothing that a shell would read."""
    last = name.rstrip("/").rpartition("/")[2] or "/"
    return re.sub(r"[^A-Za-z0-9_.\x80-\U0010ffff-]|^[.-]", "_", last).replace("JOB", "job")


def reusable(remembered: Options, given: Options, exp: Path) -> Options:
    reused = {name: values for name, values in remembered.items() if name not in given}
    for name, values in given.items():
        if values and values != remembered.get(name):
            for rival in [rival for rival in DISPLACES.get(name, []) if rival in reused]:
                print(f"--{name} takes the place of {words({rival: reused.pop(rival)})}", file=sys.stderr)
    if reused:
        print(f"Reusing the options of {exp}: {words(reused)}", file=sys.stderr)
    return reused


def check_paths(options: Options, paths: Collection[str], run: str) -> None:
    for name in paths:
        for path in filter(Path.is_absolute, map(Path, options.get(name, []))):
            if not path.exists():
                sys.exit(
                    f"exp/{run} remembers --{name} {path}, which is gone; put it back, give --{name} with its new "
                    f'place, or clear it with --{name} ""'
                )
            if name not in MAY_LIE_IN_RUN and any(
                path.is_relative_to(Path.cwd() / top / run) for top in ("data", "exp")
            ):
                sys.exit(f"--{name} lies where this run would write; choose other folders with --name")


def words(options: Options) -> str:
    return " ".join(f"--{name} {shlex.quote(value)}" for name, values in options.items() for value in values)


def command_line(options: Options, paths: Collection[str], run: str) -> str:
    """For the report, which is passed around: paths are cut to their names."""

    def short(path: str) -> str:
        return f"exp/{path.rpartition('/exp/')[2]}" if "/exp/" in path else Path(path).name

    shown = {name: [*map(short, values)] if name in paths else values for name, values in options.items()}
    if run != folder_name(options.get("corpus", ["demo"])[0]):
        shown = {"name": [run], **shown}
    return f"./run.sh {words(shown)}".strip().replace("`", "")


def settle(caller: Path, defaults: dict[str, str], paths: list[str], settings: list[str]) -> Iterator[tuple[str, str]]:
    given = gather(settings, defaults)
    given |= {name: [locate(name, value, caller) for value in given[name]] for name in paths if name in given}
    run = folder_name((given.get("name") or given.get("corpus") or [defaults["corpus"]])[0])
    lasting = [name for name in defaults if name not in PER_CALL]

    def without_defaults(options: Options) -> Options:
        return {name: options[name] for name in lasting if options.get(name, []) not in ([], [defaults[name]])}

    exp = Path("exp", run)
    if given.get("stage", ["0"])[0] not in ("0", "") and not exp.exists():
        runs = ", ".join(sorted(path.parent.name for path in Path("exp").glob("*/stages"))) or "none"
        sys.exit(
            f"{exp} does not exist, so its stage 0 has not been run to its end; run with --stage 0, or give --name "
            f"one of the runs that there are: {runs}"
        )
    remembered = {} if given.get("reuse-options") == ["false"] else without_defaults(recall(exp, given))
    options = without_defaults(reusable(remembered, given, exp) | given)
    check_paths(options, paths, run)
    for name in lasting:
        # An empty value comes first in a list, and clears it.
        start = [""] if defaults[name] == LIST_DEFAULT else [defaults[name]]
        if name in given or name in options:
            yield from ((f"--{name}", value) for value in start + options.get(name, []))
    yield from {"name": run, "command": command_line(options, paths, run), "run_options": json.dumps(options)}.items()


if __name__ == "__main__":
    try:
        variables = list(settle(Path(sys.argv[1]), read_defaults(sys.argv[2]), sys.argv[3].split(), sys.argv[4:]))
    except OSError as error:
        sys.exit(f"{error.filename}: {error.strerror}")
    sys.stdout.buffer.write(b"".join(os.fsencode(word) + b"\0" for pair in variables for word in pair))
