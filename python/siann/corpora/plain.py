"""Users' own speech: a Kaldi data directory, a folder of audio with transcripts, or a CSV or TSV manifest."""

from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path

from siann.audio.source import Source
from siann.corpora.corpus import audio_files, stem_of
from siann.errors import Problem, SiannError
from siann.files import NoHeaderError, read_rows, read_text
from siann.kaldi.data import Utterance, find_audio, read_data_dir, safe_id

TRANSCRIPT_SUFFIXES = (".txt", ".lab", ".TXT", ".LAB")
AUDIO_COLUMNS = ("audio", "path", "file", "file_name", "filename", "wav")
TEXT_COLUMNS = ("text", "transcript", "transcription", "sentence")


def read_plain(path: Path) -> tuple[list[Utterance], list[Problem]]:
    if (path / "wav.scp").is_file():
        return read_data_dir(path)
    if not path.exists():
        raise SiannError(f"{path}: no such file or folder; check the path")
    kept: dict[str, Utterance] = {}
    problems = []
    for item in _folder(path) if path.is_dir() else _manifest(path):
        if isinstance(item, Problem):
            problems.append(item)
        elif not item.text:
            problems.append(Problem(item.where, "has an empty transcript; write what is said"))
        elif "\n" in item.source.location or item.source.location.endswith("|"):
            # In wav.scp, such a name would be read as a command.
            problems.append(Problem(item.where, "the file's name ends in '|' or holds a line break; rename it"))
        elif not Path(item.source.location).is_file():
            problems.append(Problem(item.where, f"{item.source.location} does not exist; correct the path"))
        elif kept.setdefault(item.id, item) is not item:
            problems.append(Problem(item.where, f"has the same id, '{item.id}', as {kept[item.id].where}; rename one"))
    if not kept and not problems:
        raise SiannError(f"{path}: holds no audio; name a data directory, a folder of recordings or a manifest")
    return list(kept.values()), problems


def _folder(folder: Path) -> Iterator[Utterance | Problem]:
    """A recording's first subfolder names its speaker."""
    for audio in audio_files(folder):
        parts = audio.relative_to(folder).with_suffix("").parts
        key = safe_id("-".join(parts))
        transcript = next(filter(Path.is_file, map(audio.with_suffix, TRANSCRIPT_SUFFIXES)), None)
        try:
            if not transcript:
                raise SiannError(f"has no transcript; add {audio.with_suffix('.txt').name} beside it")
            text = " ".join(read_text(transcript).split())
            yield Utterance(key, Source(str(audio)), text, safe_id(parts[0]), key, f"{transcript}:1")
        except SiannError as error:
            yield Problem(str(audio), str(error))


def _manifest(path: Path) -> Iterator[Utterance]:
    audio_column, text_column = _column(path, AUDIO_COLUMNS), _column(path, TEXT_COLUMNS)
    for where, row in read_rows(path, [audio_column, text_column]):
        speaker, key = safe_id(row.get("speaker", "")), safe_id(row.get("id", "") or row.get("utt", ""))
        key = key or safe_id(
            "-".join([*Path(row[audio_column].replace("\\", "/")).parts[-2:-1], stem_of(row[audio_column])])
        )
        source = Source(find_audio(row[audio_column], [path.parent, Path.cwd()]))
        yield Utterance(key, source, " ".join(row[text_column].split()), speaker or key, key, where)


def _column(path: Path, names: tuple[str, ...]) -> str:
    """The first of the usual names for a column that the table uses."""
    for name in names:
        with suppress(NoHeaderError):
            next(read_rows(path, [name]), None)
            return name
    return names[0]
