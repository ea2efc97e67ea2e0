"""The recordings that a command was given, and running it over them so that one bad file stops no other."""

import os
import sys
from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from dataclasses import replace
from pathlib import Path
from typing import TypeVar

from siann.audio.source import Source
from siann.errors import Problem, SiannError
from siann.files import read_text
from siann.kaldi.data import Utterance, read_data_dir, read_values
from siann.parallel import parallel_map
from siann.reports.intervals import textgrid_path
from siann.reports.rows import Row

Result = TypeVar("Result")


class Batch:
    def __init__(
        self,
        files: Sequence[Path],
        data: Path | None,
        jobs: int,
        *,
        needs_text: bool = False,
        text: str | None = None,
        channel: int | None = None,
    ) -> None:
        if bool(files) == bool(data) or (files and needs_text and text is None):
            raise SiannError(
                f"give either {'an audio file and its text' if needs_text else 'audio files'}, or --data DIR"
            )
        self.jobs, self.failures, self.channels = jobs, 0, {}
        if data:
            self.utterances, problems = read_data_dir(data, needs_text=needs_text)
            self.utterances = [replace(u, source=replace(u.source, channel=channel)) for u in self.utterances]
            for problem in problems:
                self.fail(problem)
            if (data / "reco2file_and_channel").exists():
                listed = read_values(data / "reco2file_and_channel").items()
                self.channels = {key: value.split() for key, value in listed if len(value.split()) == 2}
            return
        if text and text.lower().endswith((".txt", ".lab")) and (" " not in text or os.access(text, os.F_OK)):
            text = read_text(text)
        stems = Counter(path.stem for path in set(files))
        names = {path: path.stem if stems[path.stem] == 1 else str(path) for path in files}
        self.utterances = [
            Utterance(name, Source(str(path), channel=channel), text or "", name, name) for path, name in names.items()
        ]

    @property
    def recordings(self) -> list[str]:
        return list(dict.fromkeys(utterance.recording for utterance in self.utterances))

    def take_standard_input(self) -> bool:
        """Whether `-` was given in place of files. If so, it is named `stdin`."""
        if all(utterance.source.location != "-" for utterance in self.utterances):
            return False
        if len(self.utterances) > 1:
            raise SiannError("- reads standard input, and cannot be given with files")
        self.utterances = [Utterance("stdin", Source("-"), "", "stdin", "stdin")]
        return True

    def each(self, function: Callable[[Utterance], Result]) -> Iterator[tuple[Utterance, Result]]:
        def attempt(utterance: Utterance) -> Result | SiannError:
            try:
                return function(utterance)
            except SiannError as error:
                return error

        yield from self.successes(self.utterances, parallel_map(attempt, self.utterances, self.jobs, "recordings"))

    def successes(
        self, utterances: Sequence[Utterance], results: Iterator[Result | SiannError]
    ) -> Iterator[tuple[Utterance, Result]]:
        for utterance, result in zip(utterances, results, strict=True):
            if isinstance(result, SiannError):
                self.fail(Problem(utterance.id, str(result)))
            else:
                yield utterance, result

    def fail(self, problem: Problem) -> None:
        self.failures += 1
        print(problem, file=sys.stderr)

    def check_output(self, form: str, folder: Path | None) -> None:
        """Before any work is done."""
        if folder and form != "textgrid":
            raise SiannError("--output-dir is for --format textgrid; other formats go to standard output")
        if form == "textgrid" and not folder and len(self.recordings) > 1:
            raise SiannError("a TextGrid holds one recording; give --output-dir for several")
        if folder and (taken := [path for name in self.recordings if (path := textgrid_path(folder, name)).exists()]):
            raise SiannError(f"{taken[0]}: already exists, and may hold your own work; give another --output-dir")

    def finish(self) -> None:
        if self.failures:
            raise SiannError(f"{self.failures} could not be processed")


def with_warnings(results: Iterator[tuple[Utterance, tuple[list[Row], list[str]]]]) -> Iterator[Row]:
    for utterance, (rows, warnings) in results:
        for warning in warnings:
            print(f"{utterance.where or utterance.id}: {warning}", file=sys.stderr)
        yield from rows
