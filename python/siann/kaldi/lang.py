"""Lang directories. The FSTs are written as text, for OpenFst's programs to compile."""

import math
from collections import Counter
from collections.abc import Iterable, Mapping, Sequence
from pathlib import Path

from siann.errors import SiannError, some_of
from siann.files import read_lines, write_lines, write_text
from siann.kaldi.dict_dir import Entry, read_dict_dir, read_groups, with_unknown_word
from siann.kaldi.lexicon_fst import lexicon_fst, read_silence_model
from siann.kaldi.topology import topology_text
from siann.text.inventory import split_symbol

POSITIONS = {"_B": "begin", "_E": "end", "_I": "internal", "_S": "singleton"}


def read_symbols(path: Path) -> dict[str, int]:
    try:
        return {symbol: int(number) for symbol, number in (line.split() for _, line in read_lines(path))}
    except ValueError:
        raise SiannError(f"{path}: not a symbol table; each line must be a symbol and a number") from None


def base_phone(phone: str) -> str:
    """Without Kaldi's word-position suffix or a stress or tone digit."""
    return split_symbol(phone).phone


def write_lang_dir(
    dict_dir: Path,
    unknown_word: str,
    lang: Path,
    *,
    position_dependent: bool,
    spoken_states: int = 3,
    silent_states: int = 5,
    silence_probability: float = 0.5,
    share_silence: bool = False,
    phone_table: Path | None = None,
) -> None:
    _, silent, spoken, optional, questions = dictionary = read_dict_dir(dict_dir)
    try:
        entries, unknown_word = with_unknown_word(dictionary, unknown_word)
    except SiannError as error:
        raise SiannError(f"{dict_dir}: {error}") from None
    if not 0 <= silence_probability < 1:
        raise SiannError(f"--sil-prob must be at least 0 and below 1, not {silence_probability}")
    pauses = read_silence_model(dict_dir, entries) or silence_probability
    if position_dependent:
        plain_silent, plain_spoken = sum(silent, []), sum(spoken, [])

        def expand(group: list[str]) -> list[str]:
            return [phone + suffix for phone in group for suffix in [""] * (phone in plain_silent) + [*POSITIONS]]

        silent, spoken, questions = ([expand(group) for group in groups] for groups in (silent, spoken, questions))
        questions += [[phone + suffix for phone in plain_spoken] for suffix in POSITIONS]
        questions += [[phone + suffix for phone in plain_silent] for suffix in ("", *POSITIONS)]
        entries = [entry._replace(phones=_with_positions(entry.phones)) for entry in entries]

    marked = _disambiguate(entries)
    last_mark = max((int(e.phones[-1][1:]) for e in marked if e.phones[-1].startswith("#")), default=0) + 1
    marks = [f"#{number}" for number in range(last_mark + 1)]
    silence, nonsilence = sum(silent, []), sum(spoken, [])
    order = _in_order_of(phone_table, silence + nonsilence) if phone_table else silence + nonsilence
    phones = _write_symbols(lang / "phones.txt", ["<eps>", *order, *marks])
    silence, nonsilence = (sorted(group, key=phones.__getitem__) for group in (silence, nonsilence))
    words = _write_symbols(lang / "words.txt", ["<eps>", *sorted({e.word for e in entries}), "#0", "<s>", "</s>"])

    def write_phone_file(name: str, rows: Sequence[Sequence[str]], *columns: Mapping[str, object] | None) -> None:
        """Both forms of a file. `columns` maps the first fields to numbers, or keeps them; the rest are phones."""
        write_lines(lang / f"phones/{name}.txt", map(" ".join, rows))
        tables = [*columns, *[phones] * max(map(len, rows), default=0)]
        numbered = (
            [table[field] if table else field for field, table in zip(row, tables, strict=False)] for row in rows
        )
        write_lines(lang / f"phones/{name}.int", (" ".join(map(str, row)) for row in numbered))

    lists = {"silence": silence, "nonsilence": nonsilence, "context_indep": silence, "disambig": marks}
    for name, members in {**lists, "optional_silence": [optional]}.items():
        write_phone_file(name, [[phone] for phone in members])
        write_lines(lang / f"phones/{name}.csl", [":".join(str(phones[phone]) for phone in members)])
    roots = [["shared", "split", *group] for group in silent + spoken]
    if share_silence:
        roots[: len(silent)] = [["not-shared", "not-split", *silence]]
    write_phone_file("sets", [root[2:] for root in roots])
    write_phone_file("roots", roots, None, None)
    write_phone_file("extra_questions", questions)
    alignable = sorted({(e.word, e.word, *e.phones) for e in [*entries, Entry("<eps>", (optional,))]})
    write_phone_file("align_lexicon", alignable, words, words)
    if position_dependent:
        boundaries = [[phone, POSITIONS.get(phone[-2:], "nonword")] for phone in silence + nonsilence]
        write_phone_file("word_boundary", boundaries, phones, None)
    for name, value in (("wdisambig.txt", "#0"), ("wdisambig_phones.int", phones["#0"])):
        write_lines(lang / "phones" / name, [value])
    write_lines(lang / "phones/wdisambig_words.int", [words["#0"]])
    write_lines(lang / "oov.txt", [unknown_word])
    write_lines(lang / "oov.int", [words[unknown_word]])
    topology = topology_text(
        [phones[p] for p in nonsilence], spoken_states, [phones[p] for p in silence], silent_states
    )
    write_text(lang / "topo", topology)
    write_lines(lang / "L.txt", lexicon_fst(entries, optional, pauses))
    write_lines(lang / "L_disambig.txt", lexicon_fst(marked, optional, pauses, marks[-1]))


def _in_order_of(table: Path, phones: Sequence[str]) -> list[str]:
    """So that a model that was trained with the table can use the new lang directory."""
    numbers = {name: number for name, number in read_symbols(table).items() if number and not name.startswith("#")}
    if odd := sorted(numbers.keys() ^ set(phones)):
        raise SiannError(
            f"{table}: it and the dict directory differ in {some_of(odd)}; "
            "give them the same phones, and the same --position-dependent-phones"
        )
    if sorted(numbers.values()) != list(range(1, len(numbers) + 1)):
        raise SiannError(f"{table}: its phones must be numbered from 1, without gaps")
    return sorted(phones, key=numbers.__getitem__)


def _write_symbols(path: Path, symbols: Sequence[str]) -> dict[str, int]:
    if repeated := [symbol for symbol, count in Counter(symbols).items() if count > 1]:
        raise SiannError(f"the phone '{repeated[0]}' is listed twice in the dict directory; keep one")
    write_lines(path, (f"{symbol} {number}" for number, symbol in enumerate(symbols)))
    return {symbol: number for number, symbol in enumerate(symbols)}


def _with_positions(phones: tuple[str, ...]) -> tuple[str, ...]:
    if len(phones) == 1:
        return (phones[0] + "_S",)
    return (phones[0] + "_B", *(phone + "_I" for phone in phones[1:-1]), phones[-1] + "_E")


def _disambiguate(entries: Sequence[Entry]) -> list[Entry]:
    """Ends each homophone, and each prefix of another entry, with its own mark, so that L can be determinised."""
    counts = Counter(entry.phones for entry in entries)
    prefixes = {entry.phones[:length] for entry in entries for length in range(1, len(entry.phones))}
    used: Counter[tuple[str, ...]] = Counter()
    marked = []
    for entry in entries:
        if counts[entry.phones] > 1 or entry.phones in prefixes:
            used[entry.phones] += 1
            entry = entry._replace(phones=(*entry.phones, f"#{used[entry.phones]}"))
        marked.append(entry)
    return marked


def write_phone_loop(lang: Path, sequences: Iterable[Sequence[str]] | None, target: Path) -> None:
    """A lexicon whose words are the base phones, and a flat or, given `sequences`, bigram grammar over them."""
    symbols = [phone for phone in read_symbols(lang / "phones.txt") if phone != "<eps>" and not phone.startswith("#")]
    # Of the silence phones, only the optional one is worth hypothesising.
    unused = set(sum(read_groups(lang / "phones/silence.txt"), []))
    unused -= set(read_groups(lang / "phones/optional_silence.txt")[0])
    symbols = [phone for phone in symbols if phone not in unused]
    names = list(_write_symbols(target / "words.txt", ["<eps>", *dict.fromkeys(map(base_phone, symbols))]))[1:]
    write_lines(target / "L_disambig.txt", [*(f"0 0 {phone} {base_phone(phone)}" for phone in symbols), "0"])
    if sequences is None:
        write_lines(target / "G.txt", [*(f"0 0 {name} {name} {math.log(len(names))}" for name in names), "0"])
        return
    pairs: Counter[tuple[str, str]] = Counter()
    for sequence in sequences:
        known = [name for name in map(base_phone, sequence) if name in names]
        pairs.update(zip(["<s>", *known], [*known, "</s>"], strict=True))
    arcs = []
    for state, before in enumerate(["<s>", *names]):
        # Adding a half keeps every phone pair possible, as a new keyword may need.
        counts = {after: pairs[before, after] + 0.5 for after in [*names, "</s>"]}
        costs = {after: math.log(sum(counts.values()) / count) for after, count in counts.items()}
        arcs += [f"{state} {next_state} {name} {name} {costs[name]}" for next_state, name in enumerate(names, 1)]
        arcs.append(f"{state} {costs['</s>']}")
    write_lines(target / "G.txt", arcs)
