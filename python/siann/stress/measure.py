"""From a recording and its words to a table of measured polysyllables."""

from collections.abc import Mapping
from dataclasses import dataclass

import numpy as np

from siann.acoustic.align import Aligner, Alignment
from siann.acoustic.aligned import AlignedWord
from siann.acoustic.model import DEMOTED, PROMOTED, STRESSED, UNSTRESSED
from siann.acoustic.spectra import NETWORK_INPUTS, network_features
from siann.audio.pitch import PitchTrack, track_pitch
from siann.stress import prominence
from siann.stress.table import Table
from siann.stress.thesis.features import NAMES, thesis_features
from siann.text.stress_places import accepted_places
from siann.text.words import Pronunciation, Transcript

# `accepted` has a bit for each syllable that the lexicon lets be stressed. `match` holds how well the word, and the
# words near it, fit the audio, and how voiced its vowels are. The fields from `stressed` on are known only in a corpus.
WORD = np.dtype(
    [
        *(("index", "i4"), ("count", "i4"), ("accepted", "i8"), ("match", "f4", 3)),
        *(("stressed", "i4"), ("is_wrong", "i4"), ("copy", "i4"), ("token", "U20"), ("speaker", "i4")),
    ]
)
SYLLABLE = np.dtype(
    [("thesis", "f4", len(NAMES)), ("prominence", "f4", prominence.FEATURES), ("network", "f4", 2), ("vowel", "U2")]
)
NEARBY_WORDS = 5
WORST_FRAME = -6.0


@dataclass(frozen=True)
class Measurement:
    """The table has a row for a polysyllable that was not spoken too: it has no measures, and matches worst."""

    words: Alignment
    track: PitchTrack
    table: Table


def measure(
    aligner: Aligner,
    samples: np.ndarray,
    transcript: Transcript,
    mean_frames: Mapping[str, float],
    given: list[AlignedWord] | None = None,
) -> Measurement:
    """`given` takes the place of the aligner's own boundaries."""
    # Pitch needs the most working memory, so it goes first.
    track, scorer = track_pitch(samples), aligner.model.scorer
    features = scorer.features(samples)
    scores = scorer.score(features)
    aligned = aligner.align_scores(scores.loglikes, transcript, forced=bool(given))
    fits = _fits(aligned)
    if given:
        aligned[:] = given
    mel, semitones = features if features.shape[1] == NETWORK_INPUTS else network_features(samples), track.semitones
    spoken = [None, *(word for word in aligned if word.bounds), None]
    places = np.cumsum([bool(word.bounds) for word in aligned])

    polysyllables = {index: said for index, word in enumerate(aligned) if len(said := said_or_meant(word)) > 1}
    table = Table(np.zeros(len(polysyllables), WORD), np.zeros(sum(map(len, polysyllables.values())), SYLLABLE))
    table.words["stressed"] = table.words["is_wrong"] = -1
    first = 0
    for row, (index, pronunciation) in zip(table.words, polysyllables.items(), strict=True):
        word = aligned[index]
        own, first = table.syllables[first : first + len(pronunciation)], first + len(pronunciation)
        row["index"], row["count"], row["token"], row["match"] = index, len(own), word.word.token, WORST_FRAME
        row["accepted"] = sum(1 << place for place in accepted_places(word.word, pronunciation))
        if not word.bounds:
            continue
        around = spoken[places[index] - 1], spoken[places[index] + 1]
        vowels = [slice(s.nucleus, max(s.nucleus + 1, s.nucleus_end - 1)) for s in word.syllables]
        own["thesis"] = thesis_features(word, track, semitones, mean_frames)
        own["prominence"] = prominence.prominence_features(word, around, track, mel)
        own["vowel"] = [syllable.phones[syllable.nucleus] for syllable in word.pronunciation]
        if scores.prosody.shape[1]:
            own["network"] = [_stress_odds(scores.prosody[vowel]) for vowel in vowels]
        row["match"] = (
            *fits.get(index, (WORST_FRAME, WORST_FRAME)),
            max(track.voicing[vowel].max(initial=0) for vowel in vowels),
        )
    return Measurement(aligned, track, table)


def said_or_meant(word: AlignedWord) -> Pronunciation:
    """The pronunciation that was aligned or, for a word that was not spoken, the lexicon's first."""
    return word.pronunciation if word.bounds else next(iter(word.word.pronunciations), ())


def _stress_odds(frames: np.ndarray) -> list[float]:
    """Log odds of stress: as natural speech alone would suggest, and with moved prominence counted too."""
    natural = frames[:, STRESSED] - frames[:, UNSTRESSED]
    either = np.logaddexp(frames[:, STRESSED], frames[:, PROMOTED]) - np.logaddexp(
        frames[:, UNSTRESSED], frames[:, DEMOTED]
    )
    return [natural.sum() / max(1, len(frames)), either.sum() / max(1, len(frames))]


def _fits(alignment: Alignment) -> dict[int, list[float]]:
    """By the index of each known word that was spoken: its phones' mean deficit, and that of the words near it."""
    words = {index: word.bounds for index, word in enumerate(alignment) if word.pronunciation}
    sums = np.append(0, np.cumsum(np.maximum(alignment.deficits, WORST_FRAME), dtype=float))
    phones = [np.diff(sums[list(bounds)]) / np.diff(bounds) for bounds in words.values()]
    totals = np.cumsum([(0, 0), *((own.sum(), len(own)) for own in phones)], axis=0)
    places = np.arange(len(words))
    nearby = totals[np.minimum(places + NEARBY_WORDS + 1, len(words))] - totals[np.maximum(places - NEARBY_WORDS, 0)]
    return {
        index: [own.mean(), total / count] for index, own, (total, count) in zip(words, phones, nearby, strict=True)
    }
