"""The utterances that a command's arguments name: files, folders, standard input, and the text."""

import os
import re
from collections import Counter
from collections.abc import Sequence
from pathlib import Path

from siann.audio.opening import STANDARD_INPUT
from siann.audio.source import Source
from siann.errors import Problem, SiannError
from siann.files import read_text
from siann.kaldi.data import Utterance

# Unlike Path's methods, these say no to a name that is too long, such as a sentence.
exists, is_file, is_folder = os.path.exists, os.path.isfile, os.path.isdir
TEXT_FILE_SUFFIXES = (".txt", ".lab", ".srt", ".vtt")
_LIKE_A_PATH = re.compile(
    r"(?i)\S\.(docx?|odt|rtf|pdf|md|csv|tsv|json|textgrid|trn|stm|ctm)\Z|\A(\S*/text|([.~]*/|[a-z]:\\)\S+)\Z"
)


def list_recordings(paths: Sequence[Path]) -> tuple[list[Utterance], list[Problem]]:
    """Each is named by its stem or, where two share one, by its path."""
    if Path("-") in paths:
        if len(set(paths)) > 1:
            raise SiannError("- reads standard input, and cannot be given with files")
        return [Utterance("stdin", Source(STANDARD_INPUT), "", "stdin", "stdin")], []
    files, problems = [], []
    for path in paths:
        if not is_folder(path):
            files.append(path)
            continue
        from siann.corpora.corpus import audio_files

        if not (found := audio_files(path)):
            problems.append(Problem(str(path), "holds no audio files; name the folder that does, or use --data"))
        files += found
    stems = Counter(path.stem for path in set(files))
    names = {path: path.stem if stems[path.stem] == 1 else str(path) for path in files}
    return [Utterance(name, Source(str(path)), "", name, name) for path, name in names.items()], problems


def list_transcribed(folder: Path) -> tuple[list[Utterance], list[Problem]]:
    from siann.corpora.layouts import read_speech

    utterances, problems = read_speech(folder)
    if any(utterance.source.is_command for utterance in utterances):
        raise SiannError(f"{folder}: its wav.scp holds commands; to run them, give the folder as --data")
    return utterances, problems


def transcript(text: str) -> str:
    """The TEXT argument itself, or what the file or pipe that it names holds."""
    if text.lower().endswith(TEXT_FILE_SUFFIXES):
        if not exists(text):
            raise SiannError(f"{text}: no such file; check the path, or end with a full stop if this is what is said")
        return read_text(text)
    # A word may happen to be a file's name too, but hardly one with a folder or a suffix.
    if exists(text) and not is_folder(text) and (os.sep in text or Path(text).suffix):
        if is_file(text) and text != STANDARD_INPUT:
            raise SiannError(f"{text}: a transcript must be a .txt, .lab, .srt or .vtt file; save its words as one")
        return read_text(text)
    # A slash may also stand in a fraction or between variants, but then no folder comes before it.
    is_in_a_folder = os.sep in text and is_folder(Path(text).parent) and not re.search(r"\s", text)
    if is_in_a_folder or _LIKE_A_PATH.search(text):
        raise SiannError(f"{text}: no such file; give what is said, or a .txt file that holds it")
    return text
