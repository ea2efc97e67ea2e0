"""Which utterances hold which keywords, and keyword lists drawn from transcripts."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Sequence

import numpy as np

from siann.errors import SiannError
from siann.kaldi.data import Utterance
from siann.text.keyword_lists.keywords import RELIABLE_PHONES, Keyword, plain_keywords
from siann.text.words import Language, Pronunciation, phones_of

# Where terms are words, one of fewer phones is too short to be a fair keyword.
LEAST_WORD_PHONES = 5
# How many terms a user's keyword has, as often as each count is likely.
SYLLABLES_IN_A_PHRASE, WORDS_IN_A_PHRASE = (1, *[2] * 11, *[3] * 5, 4, 4), (1, 1, 1, 1, 2)


def occurrences(
    keywords: Sequence[Keyword], utterances: Sequence[Utterance], language: Language, *, any_tone: bool = False
) -> dict[tuple[int, int], list[tuple[int, int]]]:
    """For each (keyword, utterance) that is positive: the first and last term of each occurrence."""

    def compared(terms: list[set[str]]) -> list[set[str]]:
        return [set(map(language.without_tone, term)) for term in terms] if any_tone else terms

    by_first_term = defaultdict(list)
    for number, keyword in enumerate(keywords):
        for reading in keyword.readings:
            # Phones alone cannot be found in a transcript; the word that they stand for can.
            for wanted in map(compared, language.keyword_terms(reading) or [language.terms(keyword.text)]):
                for spelling in wanted[0] if wanted else ():
                    by_first_term[spelling].append((number, wanted))
    found = defaultdict(set)
    for index, utterance in enumerate(utterances):
        spoken = compared(transcript_terms(utterance, language))
        for first, spellings in enumerate(spoken):
            for number, wanted in (entry for spelling in spellings for entry in by_first_term.get(spelling, ())):
                there = spoken[first : first + len(wanted)]
                if len(there) == len(wanted) and all(a & b for a, b in zip(there, wanted, strict=True)):
                    found[number, index].add((first, first + len(wanted) - 1))
    return {key: sorted(spans) for key, spans in found.items()}


def truth_matrix(keywords: Sequence[Keyword], utterances: Sequence[Utterance], language: Language) -> np.ndarray:
    return marked(occurrences(keywords, utterances, language), (len(keywords), len(utterances)))


def left_out_matrix(keywords: Sequence[Keyword], utterances: Sequence[Utterance], language: Language) -> np.ndarray:
    """The pairs that are no trial, as they differ only in written tone. After sandhi they may well sound alike."""
    shape = (len(keywords), len(utterances))
    if not language.inventory.tones:
        return np.zeros(shape, bool)
    alike = marked(occurrences(keywords, utterances, language, any_tone=True), shape)
    return alike & ~truth_matrix(keywords, utterances, language)


def marked(trials: Iterable[tuple[int, int]], shape: tuple[int, int]) -> np.ndarray:
    matrix = np.zeros(shape, bool)
    for trial in trials:
        matrix[trial] = True
    return matrix


def transcript_terms(utterance: Utterance, language: Language) -> list[set[str]]:
    """A word that cannot be read is one term that matches nothing."""
    words = language.words(utterance.text)
    return [term for word in words for term in (language.terms(word.token) if word.pronunciations else [set()])]


def commonest_words(utterances: Sequence[Utterance], language: Language, count: int) -> list[Keyword]:
    """Of those that make fair keywords, or else of all."""
    words = [word for u in utterances for word in language.words(u.text) if word.pronunciations]
    if not words:
        raise SiannError("the transcripts have no word to search for; give --keywords FILE")
    counts = Counter(word.token for word in [w for w in words if is_fair(w.pronunciations[0], language)] or words)
    return plain_keywords(sorted(counts, key=lambda token: (-counts[token], token))[:count], language)


def fair_keywords(language: Language) -> str:
    if language.matches_syllables:
        return "words of two to four syllables"
    return f"{'polysyllables' if language.inventory.nuclei else 'words'} of five or more phones"


def is_fair(pronunciation: Pronunciation, language: Language) -> bool:
    if language.matches_syllables:
        return 2 <= len(pronunciation) <= 4
    is_long = len(phones_of(pronunciation)) >= LEAST_WORD_PHONES
    return is_long and (len(pronunciation) > 1 or not language.inventory.nuclei)


def sampled_phrases(utterances: Sequence[Utterance], language: Language, count: int) -> list[Keyword]:
    """Runs of words or syllables as a user might list them: mostly two or three syllables long."""
    random = np.random.default_rng(0)
    phrases = []
    lengths = SYLLABLES_IN_A_PHRASE if language.matches_syllables else WORDS_IN_A_PHRASE
    for index in random.integers(len(utterances), size=6 * count):
        spoken, length = transcript_terms(utterances[index], language), int(random.choice(lengths))
        run = spoken[(first := random.integers(max(1, len(spoken) - length + 1))) : first + length]
        text = language.phrase(run) if run and all(run) else ""
        if text and (len(phones_of(language.keyword(text)[0])) >= RELIABLE_PHONES or random.random() < 0.1):
            phrases.append(text)
    return plain_keywords(list(dict.fromkeys(phrases))[:count], language)


def tone_twins(keywords: Sequence[Keyword], language: Language) -> dict[int, Keyword]:
    """By keyword: a twin whose first syllable has the next tone that cannot sound the same."""
    twins: dict[int, str] = {}
    for number, keyword in enumerate(keywords):
        heard = {tone for pronunciation in keyword.pronunciations for tone in pronunciation[0].marks}
        for twin in language.tone_twins(keyword.readings[0]):
            if heard.isdisjoint(language.keyword(twin)[0][0].marks) and twin not in twins.values():
                twins[number] = twin
                break
    return dict(zip(twins, plain_keywords(twins.values(), language), strict=True))
