"""Dict directories: a lexicon, and the lists of its phones."""

import re
from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from pathlib import Path
from typing import NamedTuple

from siann.errors import Problem, SiannError, raise_problems
from siann.files import read_lines, write_lines
from siann.text.inventory import split_symbol
from siann.text.lexicon_file import Line, read_lexicon_file

SILENCE, NOISE, UNKNOWN_WORD = "SIL", "SPN", "<unk>"
RESERVED_WORDS = ("<eps>", "#0", "<s>", "</s>")
_NOISE_WORD = re.compile(r"<.+>|\[.+\]|\{.+\}|!SIL|\+\+.+\+\+")


class Entry(NamedTuple):
    word: str
    phones: tuple[str, ...]
    probability: float = 1.0


class DictDir(NamedTuple):
    """The phones of one group in `silent` or `spoken` share a root of the tree."""

    entries: list[Entry]
    silent: list[list[str]]
    spoken: list[list[str]]
    optional_silence: str
    questions: list[list[str]]


def read_groups(path: Path) -> list[list[str]]:
    return [line.split() for _, line in read_lines(path)]


def write_dict_dir(directory: Path, entries: Iterable[Entry], phones: Sequence[str]) -> None:
    lexicon = sorted({Entry(UNKNOWN_WORD, (NOISE,)), *entries})
    write_lines(directory / "lexicon.txt", (" ".join((entry.word, *entry.phones)) for entry in lexicon))
    write_lines(directory / "nonsilence_phones.txt", phones)
    write_lines(directory / "silence_phones.txt", [SILENCE, NOISE])
    write_lines(directory / "optional_silence.txt", [SILENCE])
    write_lines(directory / "extra_questions.txt", [f"{SILENCE} {NOISE}"])


def read_dict_dir(source: Path) -> DictDir:
    """`source` may also be a lexicon alone. Whichever lists it lacks are derived."""

    def listed(name: str) -> list[list[str]]:
        return read_groups(source / f"{name}.txt") if (source / f"{name}.txt").exists() else []

    path = source
    if source.is_dir():
        path = source / ("lexiconp.txt" if (source / "lexiconp.txt").exists() else "lexicon.txt")
        if not path.exists():
            raise SiannError(f"{source} has no lexicon.txt; give a dict directory, or a file of words and their phones")
    spoken, questions = listed("nonsilence_phones"), listed("extra_questions")
    lines = list(_kaldi_lines(path)) if spoken else read_lexicon_file(path)
    if path.name == "lexiconp.txt" and (plain := source / "lexicon.txt").exists():
        _check_alike(lines, list(_kaldi_lines(plain)) if spoken else read_lexicon_file(plain))
    silent = listed("silence_phones") or _silence_phones(lines, sum(spoken, []))
    silence = sum(silent, [])
    if not spoken:
        spoken, by_digit = _group_by_digit({phone for line in lines for phone in line.phones} - set(silence))
        questions = questions or [silence, *by_digit]
    named = [*sum(listed("optional_silence"), []), *(phone for phone in silence if phone.upper() == SILENCE), *silence]
    if named[0] not in silence:
        raise SiannError(f"{source / 'optional_silence.txt'}:1: add {named[0]} to silence_phones.txt")
    raise_problems(list(_problems(lines, {*silence, *sum(spoken, [])})))
    return DictDir(list(dict.fromkeys(Entry(*line[1:]) for line in lines)), silent, spoken, named[0], questions)


def with_unknown_word(dictionary: DictDir, word: str) -> tuple[list[Entry], str]:
    """The entries, and the word as they spell it. Only the usual one is supplied, as another may be a slip."""
    words = {entry.word for entry in dictionary.entries}
    if word in words:
        return dictionary.entries, word
    if word != UNKNOWN_WORD:
        raise SiannError(f"the lexicon lacks '{word}'; add it, spoken as a noise phone")
    if word.upper() in words:
        return dictionary.entries, word.upper()
    silence = sum(dictionary.silent, [])
    noise = next((phone for phone in silence if phone.upper() == NOISE), silence[-1])
    return [*dictionary.entries, Entry(word, (noise,))], word


def _check_alike(weighted: Sequence[Line], plain: Sequence[Line]) -> None:
    """Kaldi's prepare_lang.sh leaves a lexiconp.txt behind, which goes stale when lexicon.txt is edited."""
    for lines, others, name in ((plain, weighted, "lexiconp.txt"), (weighted, plain, "lexicon.txt")):
        known = {(line.word, line.phones) for line in others}
        if line := next((line for line in lines if (line.word, line.phones) not in known), None):
            reason = f"this entry for '{line.word}' is not in {name}; remove whichever of the two files is out of date"
            raise_problems([Problem(line.where, reason)])


def _kaldi_lines(path: Path) -> Iterator[Line]:
    """Split at spaces alone, since its words and phones may hold any other character."""
    for where, text in read_lines(path):
        word, *fields = text.split()
        try:
            probability = float(fields.pop(0)) if path.name == "lexiconp.txt" else 1.0
        except (ValueError, IndexError):
            probability = 0.0
        yield Line(where, word, tuple(fields), probability)


def _silence_phones(lines: Sequence[Line], spoken: Sequence[str]) -> list[list[str]]:
    """Those that only words like <unk> and [noise] have, and SIL and SPN in any case."""
    in_speech = {*spoken, *(phone for line in lines if not _NOISE_WORD.fullmatch(line.word) for phone in line.phones)}
    phones = {phone for line in lines for phone in line.phones}
    silent = sorted(p for p in phones - set(spoken) if p not in in_speech or p.upper() in (SILENCE, NOISE))
    return [[phone] for phone in (*(p for p in (SILENCE, NOISE) if p not in map(str.upper, silent)), *silent)]


def _group_by_digit(phones: Iterable[str]) -> tuple[list[list[str]], list[list[str]]]:
    """A phone's tones or stresses share its states, unless the tree finds a question about the digit worth asking."""
    by_phone, by_digit = defaultdict(list), defaultdict(list)
    for phone in sorted(phones):
        symbol = split_symbol(phone)
        by_phone[symbol.phone].append(phone)
        by_digit[symbol.mark].append(phone)
    return list(by_phone.values()), list(by_digit.values())


def _problems(lines: Iterable[Line], phones: set[str]) -> Iterator[Problem]:
    for where, word, spoken, probability in lines:
        if not 0 < probability <= 1:
            yield Problem(where, "put a probability above 0 and up to 1 after the word")
        elif not spoken or word in RESERVED_WORDS:
            yield Problem(where, f"'{word}' has no phones or is reserved; complete or remove the line")
        elif unknown := set(spoken) - phones:
            yield Problem(where, f"add {' '.join(sorted(unknown))} to nonsilence_phones.txt")
        elif reserved := [phone for phone in spoken if phone.startswith("#") or phone == "<eps>"]:
            yield Problem(where, f"Kaldi reserves the symbol '{reserved[0]}'; rename the phone, or remove the comment")
