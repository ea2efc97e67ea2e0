"""The table of what listeners heard: `utt word_index stress`, where stress is a syllable's number, correct or wrong."""

from collections.abc import Sequence
from pathlib import Path

from siann.errors import Problem, SiannError, raise_problems
from siann.files import write_lines
from siann.kaldi.data import Utterance, safe_id
from siann.kaldi.timings import letters_of
from siann.tables import read_columns
from siann.text.stress_places import Label, Labels, stressed_syllables
from siann.text.words import Language

COLUMNS = {"utt": ("utt", "utt(erance)?(id)?", "id"), "word_index": ("wordindex",), "stress": ("stress",)}


def read_labels(path: Path, utterances: Sequence[Utterance], language: Language, *, whole: bool = True) -> Labels:
    """With `whole`, every row must be about one of `utterances`; without, the other rows are passed over."""
    named = {u.id: u for u in utterances}
    shared = {u.id: u for u in utterances if u.source != named[u.id].source}
    table = read_columns(path, {**COLUMNS, "word": ("word",)}, COLUMNS, lambda cell: safe_id(cell) in named)
    table.note_other_columns()
    words, problems = {}, table.problems
    labels: Labels = {}
    for where, row in table.rows:
        key, stress = safe_id(row["utt"]), row["stress"].lower().removesuffix(".0")
        if key not in named and not whole:
            continue
        try:
            if key not in named:
                raise SiannError(
                    f"the corpus has no utterance '{key}'; check the id, and that it kept any leading zeros"
                )
            if key in shared:
                raise SiannError(f"'{key}' is the id at both {shared[key].where} and {named[key].where}; rename one")
            if key not in words:
                words[key] = language.words(named[key].text)
            index = row["word_index"].removesuffix(".0")
            if not index.isdecimal() or int(index) >= len(words[key]):
                raise SiannError(f"word_index must be from 0 to {len(words[key]) - 1}, not '{index}'")
            word = words[key][int(index)]
            if row.get("word") and letters_of(row["word"]) != letters_of(word.text):
                raise SiannError(f"word {index} is '{word.text}', not '{row['word']}'; count the words from 0")
            longest = max(map(len, word.pronunciations), default=9)
            if stress in ("correct", "wrong"):
                label = Label(stress == "correct")
            elif stress.isdecimal() and 1 <= int(stress) <= longest:
                label = Label(
                    any(int(stress) - 1 in stressed_syllables(p) for p in word.pronunciations), int(stress) - 1
                )
            else:
                raise SiannError(
                    f"the stress of '{word.text}' must be 1 to {longest}, correct or wrong, not '{stress}'"
                )
            if labels.setdefault((key, int(index)), label) != label:
                raise SiannError("an earlier row gives this word another label; keep one")
        except SiannError as error:
            problems.append(Problem(where, str(error)))
    raise_problems(problems)
    if whole and not labels:
        raise SiannError(f"{path}: holds no label; write a row for each labelled word")
    return labels


def write_labels(path: Path, labels: Labels) -> None:
    rows = [
        (key, index, ("correct" if label.is_correct else "wrong") if label.heard is None else label.heard + 1)
        for (key, index), label in sorted(labels.items())
    ]
    write_lines(path, ("\t".join(map(str, row)) for row in [COLUMNS, *rows]))
