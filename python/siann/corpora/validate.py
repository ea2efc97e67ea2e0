"""All that is wrong with a corpus, a lexicon or a keyword list, by file and line."""

import re
from collections.abc import Sequence
from pathlib import Path
from typing import NamedTuple

from siann.audio.source import AUDIO_SUFFIXES, read_blocks
from siann.corpora.layouts import layout_of
from siann.corpora.plain import note_audio_beside, read_parts, read_plain
from siann.errors import InputError, Problem, SiannError, some_of
from siann.files import read_lines
from siann.kaldi.data import Utterance, read_data_dir, read_spk2utt
from siann.kaldi.inventories import is_lang_dir, read_inventory
from siann.model.folder import ModelFolder
from siann.parallel import parallel_map
from siann.text.cmudict_form import is_in_cmudict_form, read_lexicon
from siann.text.english import English
from siann.text.keyword_lists.keywords import describe, read_keywords, short_keyword_warnings
from siann.text.languages import BUILT_IN, language_of, load_language
from siann.text.lexicon import Lexicon
from siann.text.lexicon_file import read_lexicon_file
from siann.text.words import Language

SAMPLED_LINES = 50
DICT_FILES = ("lexicon.txt", "lexiconp.txt", "nonsilence_phones.txt")


class Readers(NamedTuple):
    """Of each, the one that reads more of the text is taken."""

    transcripts: Sequence[Language]
    keywords: Sequence[Language]


def kind_of(path: Path) -> str:
    if path.is_dir():
        is_lexicon = is_lang_dir(path) or any((path / name).exists() for name in DICT_FILES)
        return "dict" if is_lexicon and not ((path / "wav.scp").exists() or layout_of(path)) else "data"
    if path.name in DICT_FILES or path.suffix == ".dict":
        return "lexicon" if is_in_cmudict_form(path) else "dict"
    text = "\n".join(line for _, line in list(read_lines(path))[:SAMPLED_LINES])
    if re.search(r"(?im)^[^\s|/]+[\s,;\"]+([a-z]{1,2} )*(aa|ae|ah|ao|aw|ay|eh|er|ey|ih|iy|ow|oy|uh|uw)[012]\b", text):
        return "lexicon"
    return "data" if set(re.findall(r"\.\w+", text.lower())) & set(AUDIO_SUFFIXES) else "keywords"


def print_problems(
    inputs: Sequence[tuple[Path, str]], code: str | None, model: str | None, jobs: int, *, run_commands: bool
) -> int:
    """Of each path, taken as its kind; returns how many. A sound lexicon is used for the inputs after it."""
    inventory = ModelFolder(model).inventory if model else load_language(code).inventory if code else None
    languages = [language_of(inventory)] if inventory else [load_language(code) for code in reversed(BUILT_IN)]
    total, readers = 0, Readers(languages, languages)
    for path, kind in inputs:
        notes: list[str] = []
        try:
            if kind == "data":
                notes, problems = _corpus(path, readers.transcripts, jobs, run_commands=run_commands)
            elif kind == "keywords":
                findings = (_keywords(path, language) for language in readers.keywords)
                notes, problems = min(findings, key=lambda found: len(found[1]))
            elif kind == "dict" or path.is_dir():
                inventory, problems = read_inventory(path), []
                # Training knows only the lexicon's words, even where a built-in reader could say more.
                lexicon = Lexicon(inventory)
                notes = _derived(lexicon)
                readers = Readers([lexicon], [language_of(inventory) if inventory.reader else lexicon])
            else:
                language, problems = language_of(inventory or English.inventory, path), []
                entries = read_lexicon(path) if language.inventory.reader else read_lexicon_file(path)
                notes, readers = [f"{len(entries)} words"], Readers([language], [language])
        except InputError as error:
            problems = error.problems
        print(*notes, *problems, f"{path}: {len(problems) or 'no'} problem{'s' * (len(problems) != 1)}", sep="\n")
        total += len(problems)
    return total


def _derived(lexicon: Lexicon) -> list[str]:
    inventory = lexicon.inventory
    digits = " ".join(map(str, inventory.tones))
    meaning = {"stress": "stress digits", "tone": f"the tones {digits}", "none": "no tones or stress digits"}
    return [
        f"entries: {len(lexicon.vocabulary)}",
        f"{len(inventory.phones)} phones, with {meaning[inventory.prosody]}",
        f"nuclei: {' '.join(inventory.nuclei) or 'none'}",
    ]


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
    return [*notes, f"{len(utterances)} utterances"], problems + [problem for listed in found for problem in listed]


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
