"""Users' own speech: a Kaldi data directory, a folder of audio with transcripts, or a manifest."""

import os
import re
from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from contextlib import suppress
from pathlib import Path
from unicodedata import normalize

from siann.audio.source import Source
from siann.corpora.corpus import TRANSCRIPT_SUFFIXES, is_audio_name, with_distinct_ids
from siann.corpora.manifest import read_manifest
from siann.errors import Problem, SiannError, note, some_of
from siann.files import read_lines
from siann.folders import list_files, note_unused
from siann.kaldi.data import Utterance, read_data_dir, safe_id
from siann.kaldi.wav_scp import audio_exists

NOT_A_TRANSCRIPT = re.compile("readme|licen[cs]e|copying|changelog", re.IGNORECASE)
# HTK's and Audacity's label files have a transcript's endings, and their times would be read out as numbers.
TIMED_LABEL = re.compile(r"\s*\d[\d.,]*\s+\d[\d.,]*\s+[^\s\d]")


def read_plain(path: Path) -> tuple[list[Utterance], list[Problem]]:
    """Each row and recording is an utterance or a problem. Files and columns of other kinds are noted."""
    if not path.exists():
        raise SiannError(f"{path}: no such file or folder; check the path")
    if (path / "wav.scp").is_file():
        found, problems = read_data_dir(path)
        note_audio_beside(path, found)
    elif path.is_dir():
        items = list(_read_folder(path))
        found, problems = [i for i in items if isinstance(i, Utterance)], [i for i in items if isinstance(i, Problem)]
    else:
        found, problems = read_manifest(path)
        note_audio_beside(path, found)
    usable = []
    for utterance in found:
        if problem := _problem_of(utterance):
            problems.append(problem)
        else:
            usable.append(utterance)
    if not usable and not problems:
        raise SiannError(f"{path}: holds no audio; name a data directory, a folder of recordings or a manifest")
    return with_distinct_ids(usable, problems), problems


def read_parts(folder: Path, parts: Mapping[str, Path]) -> tuple[dict[str, list[Utterance]], list[Problem]]:
    """Subfolders that are each a corpus. Speech elsewhere in `folder` is a problem, unless one of them lists it."""
    read = {name: read_plain(path) for name, path in parts.items()}
    problems = [problem for _, part_problems in read.values() for problem in part_problems]
    listed_in = {Path(u.source.location).parent for part, _ in read.values() for u in part if not u.source.is_command}
    homes = {path.resolve() for path in listed_in}
    in_use = homes.union(*(home.parents for home in homes))
    others = []
    for path in sorted(set(folder.iterdir()) - set(parts.values())):
        real = Path(os.path.realpath(path))
        if path.name.startswith(".") or real in in_use or (path.is_file() and real.parent in homes):
            continue
        inside = list_files(path)[0] if path.is_dir() else [path]
        if any(is_audio_name(file.name) or file.name == "wav.scp" for file in inside):
            problems.append(Problem(str(path), f"holds speech, but only {', '.join(parts)} are read; move it there"))
        else:
            others.append(path)
    note_unused(folder, others, f"outside {', '.join(parts)}")
    return {name: utterances for name, (utterances, _) in read.items()}, problems


def note_audio_beside(listing: Path, utterances: Sequence[Utterance]) -> None:
    """No fault, since one folder of recordings often serves several lists."""
    listed = {Path(os.path.normpath(u.source.location)).absolute() for u in utterances if not u.source.is_command}
    unused = []
    for folder in {path.parent for path in listed}:
        with suppress(OSError):  # Whoever opens the listed files reports it.
            others = (path for path in folder.iterdir() if path not in listed and not path.name.startswith("."))
            unused += [os.path.relpath(path) for path in others if is_audio_name(path.name)]
    if unused:
        note(listing, f"does not use this audio, which lies beside its own: {some_of(sorted(unused))}")


def _problem_of(utterance: Utterance) -> Problem | None:
    location, where = utterance.source.location, utterance.audio_where or utterance.where
    if not utterance.text:
        return Problem(utterance.where, "has an empty transcript; write what is said")
    if utterance.source.is_command:
        return None
    # In wav.scp, such a name would be read as a command, or as another line.
    if re.search(r"[\n\r]|[|\s]$", location):
        return Problem(where, "the file's name ends in '|' or a space, or holds a line break; rename it")
    if re.search("[\ud800-\udfff]", location + utterance.id + utterance.text):
        return Problem(where.encode(errors="backslashreplace").decode(), "holds a name that is not UTF-8; rename it")
    if not audio_exists(location):
        return Problem(where, f"'{utterance.id}': {location} does not exist; correct the path")
    return None


def _read_folder(folder: Path) -> Iterator[Utterance | Problem]:
    """A recording's first subfolder names its speaker."""
    files, problems = list_files(folder)
    yield from problems
    texts = [path for path in files if path.suffix.lower() in TRANSCRIPT_SUFFIXES]
    transcripts = defaultdict(list)
    for path in sorted(texts, key=lambda path: TRANSCRIPT_SUFFIXES.index(path.suffix.lower())):
        transcripts[_loosely(path.with_suffix(""))].append(path)
    recordings = [path for path in files if is_audio_name(path.name)]
    stems, used, spare = {path.with_suffix("") for path in recordings}, set(), set()
    for audio in recordings:
        stem, parts = audio.with_suffix(""), audio.relative_to(folder).with_suffix("").parts
        # `a.wav.txt` or `a.txt`; failing those, `A.txt`, unless that belongs to an `A.wav`.
        near = [*transcripts[_loosely(audio)], *transcripts[_loosely(stem)]]
        beside = [path for path in near if path.with_suffix("") in (audio, stem)]
        beside = beside or [path for path in near if path.with_suffix("") not in stems]
        if not beside:
            yield Problem(str(audio), f"has no transcript; add {stem.name}.txt beside it")
            continue
        used.add(beside[0])
        spare.update(beside[1:])
        try:
            key, text = safe_id("-".join(parts)), _read_transcript(beside[0])
            yield Utterance(key, Source(str(audio)), text, safe_id(parts[0]) or key, key, f"{beside[0]}:1", str(audio))
        except SiannError as error:
            yield Problem(str(audio), str(error))
    orphans = {path for path in set(texts) - used - spare if not NOT_A_TRANSCRIPT.match(path.name)}
    for path in sorted(orphans):
        yield Problem(str(path), f"has no audio; add {path.stem}.wav or another kind of recording beside it")
    note_unused(folder, sorted(spare - used), "a recording's second transcript")
    note_unused(folder, sorted(set(files) - set(recordings) - used - spare - orphans), "not audio or a transcript")


def _loosely(path: Path) -> tuple[Path, str]:
    return path.parent, normalize("NFC", path.name).casefold()


def _read_transcript(path: Path) -> str:
    lines = [line for _, line in read_lines(path)]
    if len(lines) > 1 and all(map(TIMED_LABEL.match, lines)):
        raise SiannError(f"{path}:1: holds times and labels; write only what is said")
    return " ".join(" ".join(lines).split())
