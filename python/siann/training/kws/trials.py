"""Which utterances hold which keywords, and keyword lists drawn from transcripts."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Sequence

import numpy as np

from siann.errors import SiannError
from siann.kaldi.data import Utterance
from siann.text.keyword_lists.keywords import Keyword
from siann.text.romanisation import parse_syllable
from siann.text.sandhi import in_every_tone
from siann.text.words import Language, phones_of

LEAST_ENGLISH_PHONES = 5


def occurrences(
    keywords: Sequence[Keyword], utterances: Sequence[Utterance], language: Language
) -> dict[tuple[int, int], list[tuple[int, int]]]:
    """For each (keyword, utterance) that is positive: the first and last unit of each occurrence."""
    by_first_unit = defaultdict(list)
    for number, keyword in enumerate(keywords):
        for reading in keyword.readings:
            # Phones alone cannot be found in a transcript; the word that they stand for can.
            is_phones = reading.startswith("/")
            for wanted in [language.units(keyword.text)] if is_phones else language.keyword_units(reading):
                for spelling in wanted[0] if wanted else ():
                    by_first_unit[spelling].append((number, wanted))
    found = defaultdict(set)
    for index, utterance in enumerate(utterances):
        spoken = transcript_units(utterance, language)
        for first, spellings in enumerate(spoken):
            for number, wanted in (entry for spelling in spellings for entry in by_first_unit.get(spelling, ())):
                there = spoken[first : first + len(wanted)]
                if len(there) == len(wanted) and all(a & b for a, b in zip(there, wanted, strict=True)):
                    found[number, index].add((first, first + len(wanted) - 1))
    return {key: sorted(spans) for key, spans in found.items()}


def truth_matrix(keywords: Sequence[Keyword], utterances: Sequence[Utterance], language: Language) -> np.ndarray:
    return marked(occurrences(keywords, utterances, language), (len(keywords), len(utterances)))


def marked(trials: Iterable[tuple[int, int]], shape: tuple[int, int]) -> np.ndarray:
    matrix = np.zeros(shape, bool)
    for trial in trials:
        matrix[trial] = True
    return matrix


def transcript_units(utterance: Utterance, language: Language) -> list[set[str]]:
    """A word that cannot be read is one unit that matches nothing."""
    words = language.words(utterance.text)
    return [unit for word in words for unit in (language.units(word.token) if word.pronunciations else [set()])]


def commonest_words(utterances: Sequence[Utterance], language: Language, count: int) -> list[str]:
    """Of two to four syllables in a tonal language; otherwise polysyllables of five or more phones."""
    counts: Counter[str] = Counter()
    for word in (word for u in utterances for word in language.words(u.text) if word.pronunciations):
        first = word.pronunciations[0]
        if len(first) >= 2 and (len(first) <= 4 if language.tonal else len(phones_of(first)) >= LEAST_ENGLISH_PHONES):
            counts[word.token] += 1
    if not counts:
        raise SiannError("the transcripts have no polysyllable to search for; give --keywords FILE")
    return sorted(counts, key=lambda token: (-counts[token], token))[:count]


def sampled_phrases(utterances: Sequence[Utterance], language: Language, count: int) -> list[str]:
    """Runs of words or syllables as a user might list them: mostly two or three syllables long."""
    random = np.random.default_rng(0)
    phrases: dict[str, None] = {}
    lengths = (1, *[2] * 11, *[3] * 5, 4, 4) if language.tonal else (1, 1, 1, 1, 2)
    for index in random.integers(len(utterances), size=6 * count):
        spoken, length = transcript_units(utterances[index], language), int(random.choice(lengths))
        run = spoken[(first := random.integers(max(1, len(spoken) - length + 1))) : first + length]
        if run and all(run) and not min(run[0]).endswith("0"):
            text = " ".join("/".join(sorted(spellings)) for spellings in run)
            if len(phones_of(language.keyword(text)[0])) >= 4 or random.random() < 0.1:
                phrases[text] = None
    return list(phrases)[:count]


def tone_twins(keywords: Sequence[Keyword], language: Language) -> dict[int, str]:
    """By keyword: a twin whose first syllable has the next tone that cannot sound the same."""
    twins: dict[int, str] = {}
    for number, keyword in enumerate(keywords):
        first, *rest = (min(spellings) for spellings in language.keyword_units(keyword.readings[0])[0])
        spelling, heard = parse_syllable(first), {tone for p in keyword.pronunciations for tone in p[0].marks}
        for other in sorted(in_every_tone(spelling), key=lambda other: (other.tone - spelling.tone) % 9):
            twin = "-".join([str(other), *rest])
            if heard.isdisjoint(language.keyword(twin)[0][0].marks) and twin not in twins.values():
                twins[number] = twin
                break
    return twins
