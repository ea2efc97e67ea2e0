"""The recordings that a command was given, and running it over them so that one bad file stops no other."""

import sys
from collections.abc import Callable, Iterator, Sequence
from dataclasses import replace
from pathlib import Path
from typing import Self, TypeVar

from siann import stopping
from siann.cli.inputs import is_folder, list_recordings, list_transcribed, transcript
from siann.errors import Problem, SiannError
from siann.kaldi.data import Utterance, read_data_dir
from siann.parallel import parallel_map

Result = TypeVar("Result")


class Batch:
    """Within `with`, a signal ends the work early. Leaving it sets the exit status."""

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
        has_transcripts = needs_text and bool(files) and is_folder(files[0])
        if bool(files) == bool(data) or (files and needs_text and (text is None) != has_transcripts):
            wanted = "an audio file and its text, a folder of audio with transcripts" if needs_text else "audio files"
            raise SiannError(f"give either {wanted}, or --data DIR")
        self.jobs, self.failures = jobs, 0
        self.is_standard_input = Path("-") in files
        # Those that have given a result so far, in order.
        self.recordings: dict[str, None] = {}
        if data:
            utterances, problems = read_data_dir(data, needs_text=needs_text)
        else:
            utterances, problems = list_transcribed(files[0]) if has_transcripts else list_recordings(files)
        if text is not None:
            utterances = [replace(utterances[0], text=transcript(text))]
        self.utterances = [replace(u, source=replace(u.source, channel=channel)) if channel else u for u in utterances]
        self.channels = {u.recording: u.file_and_channel for u in utterances if u.file_and_channel}
        for problem in problems:
            self.fail(problem)

    def __enter__(self) -> Self:
        stopping.listen()
        return self

    def __exit__(self, kind: type[BaseException] | None, *_: object) -> None:
        if kind is None:
            stopping.exit_if_stopped()
            if self.failures:
                raise SiannError(f"{self.failures} could not be processed")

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
        for utterance, result in stopping.until_stopped(zip(utterances, results, strict=True)):
            if isinstance(result, SiannError):
                self.fail(Problem(utterance.id, str(result)))
            else:
                self.recordings[utterance.recording] = None
                yield utterance, result

    def fail(self, problem: Problem) -> None:
        self.failures += 1
        print(problem, file=sys.stderr)

    def check_output(self, form: str, folder: Path | None) -> None:
        """Before any work is done."""
        names = dict.fromkeys(utterance.recording for utterance in self.utterances)
        if folder and form != "textgrid":
            raise SiannError("--output-dir is for --format textgrid; other formats go to standard output")
        if form == "textgrid" and not folder and len(names) > 1:
            raise SiannError("a TextGrid holds one recording; give --output-dir for several")
