"""All that is wrong with a corpus, a lexicon or a keyword list, by file and line."""

import re
from collections.abc import Sequence
from pathlib import Path

from siann.audio.source import AUDIO_SUFFIXES, read_blocks
from siann.corpora.layouts import layout_of
from siann.corpora.plain import note_audio_beside, read_parts, read_plain
from siann.errors import InputError, Problem, SiannError, some_of
from siann.files import read_lines
from siann.kaldi.data import Utterance, read_data_dir, read_spk2utt
from siann.kaldi.dict_dir import read_dict_entries, read_groups
from siann.parallel import parallel_map
from siann.text.cmudict_form import read_lexicon
from siann.text.keyword_lists.keywords import describe, read_keywords, short_keyword_warnings
from siann.text.languages import load_language
from siann.text.words import Language

SAMPLED_LINES = 50


def kind_of(path: Path) -> str:
    if path.is_dir():
        return "lexicon" if (path / "nonsilence_phones.txt").exists() else "data"
    text = "\n".join(line for _, line in list(read_lines(path))[:SAMPLED_LINES])
    if re.search(r"(?im)^[^\s|/]+[\s,;\"]+([a-z]{1,2} )*(aa|ae|ah|ao|aw|ay|eh|er|ey|ih|iy|ow|oy|uh|uw)[012]\b", text):
        return "lexicon"
    return "data" if set(re.findall(r"\.\w+", text.lower())) & set(AUDIO_SUFFIXES) else "keywords"


def print_problems(inputs: Sequence[tuple[Path, str]], code: str | None, jobs: int, *, run_commands: bool) -> int:
    """Of each path, taken as its kind; returns how many. A sound lexicon is used for the inputs after it."""
    total, lexicon = 0, None
    for path, kind in inputs:
        notes, problems = _validate(path, kind, code, lexicon, jobs, run_commands=run_commands)
        print(*notes, *problems, f"{path}: {len(problems) or 'no'} problem{'s' * (len(problems) != 1)}", sep="\n")
        total += len(problems)
        if kind == "lexicon" and path.is_file() and not problems and code != "tw":
            lexicon = path
    return total


def _validate(
    path: Path, kind: str, code: str | None, lexicon: Path | None, jobs: int, *, run_commands: bool
) -> tuple[list[str], list[Problem]]:
    """Notes, and problems. Without a language's `code`, the one that reads more of the text is taken."""
    languages = [load_language(own, lexicon) for own in ([code] if code else ["en"] if lexicon else ["tw", "en"])]
    try:
        if kind == "data":
            return _corpus(path, languages, jobs, run_commands=run_commands)
        if kind == "keywords":
            return min((_keywords(path, language) for language in languages), key=lambda found: len(found[1]))
        if path.is_dir():
            phones = {
                phone
                for name in ("silence", "nonsilence")
                for group in read_groups(path / f"{name}_phones.txt")
                for phone in group
            }
            return [f"{len(read_dict_entries(path, phones))} entries"], []
        return [f"{len(read_lexicon(path))} words"], []
    except InputError as error:
        return [], error.problems


def _keywords(path: Path, language: Language) -> tuple[list[str], list[Problem]]:
    try:
        keywords = read_keywords(path, language)
    except InputError as error:
        return [], error.problems
    return [
        *(f"{keyword.text}: {describe(keyword, language)}" for keyword in keywords),
        *short_keyword_warnings(keywords),
    ], []


def _corpus(
    path: Path, languages: Sequence[Language], jobs: int, *, run_commands: bool
) -> tuple[list[str], list[Problem]]:
    notes = []
    if layout := layout_of(path):
        corpus = layout.load(path)
        utterances, problems = [u for split in corpus.splits.values() for u in split], corpus.left_out
        notes += [f"no row uses {some_of([where for where, _ in corpus.unused])}"] if corpus.unused else []
    elif (path / "wav.scp").exists():
        utterances, problems = read_data_dir(path, needs_text=(path / "text").exists())
        problems += _stale_spk2utt(path, utterances)
        note_audio_beside(path, utterances)
    elif folders := {found.parent.name: found.parent for found in sorted(path.glob("*/wav.scp"))}:
        parts, problems = read_parts(path, folders)
        utterances = [u for part in parts.values() for u in part]
    else:
        utterances, problems = read_plain(path)
    language = min(
        languages, key=lambda language: sum(len(_text_problems(u, language)) for u in utterances[:SAMPLED_LINES])
    )

    def is_held_back(utterance: Utterance) -> bool:
        return utterance.source.is_command and not run_commands

    def check(utterance: Utterance) -> list[Problem]:
        return ([] if is_held_back(utterance) else _audio_problems(utterance)) + _text_problems(utterance, language)

    if commands := {u.audio_where: u.source.location for u in utterances if is_held_back(u)}:
        notes += [f"{where}: not run: {_visible(command)}" for where, command in commands.items()]
        notes.append("the audio of these commands was not checked; if you trust them, give --run-commands")
    found = parallel_map(check, utterances, jobs, "checking")
    return [*notes, f"{len(utterances)} utterances"], problems + [problem for own in found for problem in own]


def _visible(command: str) -> str:
    """A terminal's control characters could hide part of it."""
    return "".join(character if character.isprintable() else ascii(character)[1:-1] for character in command)


def _stale_spk2utt(directory: Path, utterances: Sequence[Utterance]) -> list[Problem]:
    """siann goes by utt2spk, but Kaldi's programs read both."""
    problems: list[Problem] = []
    if (directory / "utt2spk").exists() and (directory / "spk2utt").exists():
        speakers = read_spk2utt(directory / "spk2utt", problems)
        for u in utterances:
            speaker, where = speakers.get(u.id, (None, str(directory / "spk2utt")))
            if speaker != u.speaker:
                reason = f"'{u.id}' is not under '{u.speaker}', its speaker in utt2spk; correct or remove spk2utt"
                problems.append(Problem(where, reason))
    return problems


def _audio_problems(utterance: Utterance) -> list[Problem]:
    try:
        if not sum(block.any() for block in read_blocks(utterance.source)):
            raise SiannError(f"{utterance.source.location}: holds only silence; record it again")
    except SiannError as error:
        return [Problem(utterance.audio_where or utterance.where, f"'{utterance.id}': {error}")]
    return []


def _text_problems(utterance: Utterance, language: Language) -> list[Problem]:
    try:
        return [Problem(utterance.where, word.problem) for word in language.words(utterance.text) if word.problem]
    except SiannError as error:
        return [Problem(utterance.where, str(error))]
