"""All that a model needs to know of a language, derived from its lexicon."""

from collections import Counter
from collections.abc import Iterable, Sequence
from dataclasses import replace
from functools import cache
from itertools import groupby

from siann.errors import SiannError, some_of
from siann.files import Attachment
from siann.text.inventory import Inventory, Prosody, StoredLexicon, Symbol, split_symbol
from siann.text.syllables import nucleus_places
from siann.text.vocabulary import in_lookup_order

# Where fewer entries than this have digits, those are part of the phones' names, as in X-SAMPA.
LEAST_MARKED_SHARE = 0.5
# Stress differs from tone in that nearly every polysyllable has a 1, and seldom two.
STRESS_DIGITS, LEAST_STRESSED_SHARE = {0, 1, 2}, 0.8
MAX_TONES = 30
# In more than this share of words, neighbours with one tone show that a syllable's consonants carry its tone too.
MOST_TONE_PAIRS_SHARE = 0.25
# A phone that stands somewhere less often than this does so only in odd words, such as interjections.
ODD_SHARE = 0.02
# An onset must begin this share of the words, as a few foreign names do not make it one.
LEAST_ONSET_SHARE = 0.0005


def derive_inventory(
    entries: Sequence[tuple[str, Sequence[str]]],
    phone_set: Iterable[str],
    built_in: Iterable[Inventory],
    prosody: Prosody | None = None,
) -> Inventory:
    """From each word and its phones, without silence. `prosody` says what digits mean, if that is not to be derived.

    A `phone_set` that has all the phones of one of the `built_in` inventories extends that one.
    """
    split = cache(split_symbol)
    words = [list(map(split, phones)) for _, phones in entries if phones]
    if not words:
        raise SiannError("has no word with a phone that is not silence; add the words that are spoken")
    has_marks = sum(any(symbol.mark is not None for symbol in word) for word in words) >= LEAST_MARKED_SHARE * len(
        words
    )
    if not has_marks:
        words = [list(map(Symbol, phones)) for _, phones in entries if phones]
    symbols = {split(phone) if has_marks else Symbol(phone) for phone in phone_set}
    extended = next((base for base in built_in if _extends(base, symbols, prosody)), None)
    inventory = _with_more_phones(extended, symbols) if extended else _new_inventory(words, symbols, prosody)
    names = {symbol: symbol._replace(phone=inventory.phones[inventory.number_of(symbol.phone)]) for symbol in symbols}
    onsets, ends = _edges([[names[symbol] for symbol in word] for word in words], inventory)
    consonants = set(inventory.phones) - set(inventory.nuclei)
    before, after = ({phone for run in runs for phone in run} & consonants for runs in (onsets, ends))
    if not extended:
        initials = consonants - after if inventory.nuclei else ()
        inventory = replace(inventory, initials=tuple(sorted(initials)), codas=tuple(sorted(after - before)))
    text = "".join(f"{line}\n" for line in in_lookup_order(" ".join([word, *phones]) for word, phones in entries))
    common = {onset for onset, count in onsets.items() if count >= LEAST_ONSET_SHARE * len(words)}
    # A small lexicon may begin no word with a consonant. If it ends none with it either, it begins its syllable.
    common |= {(phone,) for phone in consonants - after - set(inventory.codas)}
    return replace(inventory, lexicon=StoredLexicon(Attachment("lexicon.txt", text.encode()), tuple(sorted(common))))


def _extends(base: Inventory, symbols: set[Symbol], prosody: Prosody | None) -> bool:
    phones = {symbol.phone for symbol in symbols}
    in_any_case = {phone.casefold() for phone in phones}
    has_its_phones = len(in_any_case) == len(phones) and in_any_case >= {phone.casefold() for phone in base.phones}
    return (
        has_its_phones
        and prosody in (None, base.prosody)
        and {symbol.mark for symbol in symbols} <= {None, *base.digits}
    )


def _with_more_phones(base: Inventory, symbols: set[Symbol]) -> Inventory:
    more = [symbol for symbol in symbols if not base.parse(symbol.phone)]
    nuclei = sorted({symbol.phone for symbol in more if symbol.mark is not None})
    return replace(base, phones=(*base.phones, *sorted({s.phone for s in more})), nuclei=(*base.nuclei, *nuclei))


def _new_inventory(words: Sequence[Sequence[Symbol]], symbols: set[Symbol], prosody: Prosody | None) -> Inventory:
    phones = tuple(sorted({symbol.phone for symbol in symbols}))
    nuclei = tuple(sorted({symbol.phone for symbol in symbols if symbol.mark is not None}))
    marks = tuple(sorted({symbol.mark for symbol in symbols if symbol.mark is not None}))
    if len(phones) < 2:
        raise SiannError(f"has only the phone {phones[0]}; give each word its phones, with spaces between them")
    if prosody == "stress" and not (1 in marks and set(marks) <= STRESS_DIGITS):
        found = f"the digits {some_of(list(map(str, marks)))}" if marks else "no digits"
        remedy = "put 1 after each stressed vowel, 2 for secondary stress and 0 for none, as in b a0 n a1 n a0"
        raise SiannError(f"has {found} on its phones, so it does not say where stress falls; {remedy}")
    if (prosody or _meaning(words, nuclei, marks)) == "stress":
        return Inventory(phones, nuclei, (), (), "stress", tuple(sorted(STRESS_DIGITS)))
    if len(marks) > MAX_TONES:
        raise SiannError(f"has {len(marks)} tones, more than the limit of {MAX_TONES}; keep digits for tones alone")
    tones, nuclei = marks if len(marks) > 1 else (), _without_consonants(words, nuclei)
    return Inventory(
        phones, nuclei, (), (), "tone" if tones else "none", marks, tones, {f"tone {t}": (t,) for t in tones}
    )


def _without_consonants(words: Sequence[Sequence[Symbol]], toned: tuple[str, ...]) -> tuple[str, ...]:
    """Of the `toned` phones, those that make a syllable alone or after initials."""
    by_word = [
        [[s.phone for s in run] for mark, run in groupby(w, lambda s: s.mark) if mark is not None] for w in words
    ]
    if sum(any(len(run) > 1 for run in runs) for runs in by_word) <= MOST_TONE_PAIRS_SHARE * len(words):
        return toned
    runs = [run for runs in by_word for run in runs]
    counts, lasts = Counter(phone for run in runs for phone in run), Counter(run[-1] for run in runs)
    # If initials have tones, they are the phones that never end a run of one tone.
    are_initials_toned = 2 * sum(word[0].mark is not None for word in words) > len(words)
    initials = {phone for phone in counts if are_initials_toned and lasts[phone] <= ODD_SHARE * counts[phone]}
    finals = [[phone for phone in run if phone not in initials] for run in runs]
    alone = Counter(final[0] for final in finals if len(final) == 1)
    nuclei = {phone for phone in alone if alone[phone] > ODD_SHARE * counts[phone]}
    # A vowel that always has a coda after it.
    nuclei |= {run[-2] for run in runs if len(run) > 1 and nuclei.isdisjoint(run)}
    return tuple(sorted(nuclei))


def _meaning(words: Sequence[Sequence[Symbol]], nuclei: Sequence[str], marks: Sequence[int]) -> Prosody:
    polysyllables = [word for word in words if sum(symbol.phone in nuclei for symbol in word) > 1]
    stressed_once = sum([symbol.mark for symbol in word].count(1) == 1 for word in polysyllables)
    is_stress = set(marks) <= STRESS_DIGITS and stressed_once > LEAST_STRESSED_SHARE * len(polysyllables)
    return "stress" if is_stress else "tone"


def _edges(
    words: Sequence[Sequence[Symbol]], inventory: Inventory
) -> tuple[Counter[tuple[str, ...]], set[tuple[str, ...]]]:
    """The phones before the words' first nuclei, with counts, and those after their last."""
    onsets: Counter[tuple[str, ...]] = Counter()
    ends, nuclei = set(), set(inventory.nuclei)
    for word in words:
        if places := nucleus_places(word, nuclei, is_tonal=inventory.prosody == "tone"):
            onsets[tuple(symbol.phone for symbol in word[: places[0]])] += 1
            ends.add(tuple(symbol.phone for symbol in word[places[-1] + 1 :]))
    del onsets[()]
    return onsets, ends
