"""From a recording and its words to a table of measured polysyllables."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass

import numpy as np

from siann.acoustic.align import Aligner
from siann.acoustic.aligned import AlignedWord
from siann.acoustic.model import DEMOTED, PROMOTED, STRESSED, UNSTRESSED
from siann.acoustic.spectra import NETWORK_INPUTS, network_features
from siann.audio.pitch import PitchTrack, track_pitch
from siann.stress import prominence
from siann.stress.features import NAMES, thesis_features
from siann.stress.table import Table
from siann.text.stress_places import accepted_places
from siann.text.words import Word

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
    words: list[AlignedWord]
    track: PitchTrack
    table: Table


def measure(
    aligner: Aligner,
    samples: np.ndarray,
    words: Sequence[Word],
    mean_frames: Mapping[str, float],
    given: list[AlignedWord] | None = None,
) -> Measurement:
    """`given` takes the place of the aligner's own boundaries."""
    scorer = aligner.model.scorer
    features = scorer.features(samples)
    scores = scorer.score(features)
    alignment = aligner.align_scores(scores, words)
    aligned, track = given or alignment.words, track_pitch(samples)
    mel, semitones = features if features.shape[1] == NETWORK_INPUTS else network_features(samples), track.semitones
    shortfalls = np.maximum(alignment.loglikes - scorer.scale * scores.loglikes.max(axis=1), WORST_FRAME)
    fits = _fits(alignment.words, shortfalls)

    indices = [index for index, word in enumerate(aligned) if len(word.pronunciation) > 1]
    table = Table(np.zeros(len(indices), WORD), np.zeros(sum(len(aligned[i].pronunciation) for i in indices), SYLLABLE))
    table.words["stressed"] = table.words["is_wrong"] = -1
    first = 0
    for row, index in zip(table.words, indices, strict=True):
        word = aligned[index]
        own, first = table.syllables[first : first + len(word.pronunciation)], first + len(word.pronunciation)
        around = [aligned[i] if 0 <= i < len(aligned) else None for i in (index - 1, index + 1)]
        vowels = [slice(s.nucleus, max(s.nucleus + 1, s.nucleus_end - 1)) for s in word.syllables]
        own["thesis"] = thesis_features(word, track, semitones, mean_frames)
        own["prominence"] = prominence.prominence_features(word, around, track, mel)
        own["vowel"] = [syllable.phones[syllable.nucleus] for syllable in word.pronunciation]
        if scores.prosody.shape[1]:
            own["network"] = [_stress_odds(scores.prosody[vowel]) for vowel in vowels]
        row["index"], row["count"], row["token"] = index, len(own), word.word.token
        row["accepted"] = sum(1 << place for place in accepted_places(word.word, word.pronunciation))
        row["match"] = (*fits[index], max(track.voicing[vowel].max(initial=0) for vowel in vowels))
    return Measurement(aligned, track, table)


def _stress_odds(frames: np.ndarray) -> list[float]:
    """Log odds of stress: as natural speech alone would suggest, and with moved prominence counted too."""
    natural = frames[:, STRESSED] - frames[:, UNSTRESSED]
    either = np.logaddexp(frames[:, STRESSED], frames[:, PROMOTED]) - np.logaddexp(
        frames[:, UNSTRESSED], frames[:, DEMOTED]
    )
    return [natural.sum() / max(1, len(frames)), either.sum() / max(1, len(frames))]


def _fits(words: Sequence[AlignedWord], shortfalls: np.ndarray) -> np.ndarray:
    """For each word: its phones' mean shortfall from the best state, and the same over the words near it."""
    sums = np.append(0, np.cumsum(shortfalls, dtype=float))
    phones = [np.diff(sums[list(word.bounds)]) / np.diff(word.bounds) for word in words]
    totals = np.cumsum([(0, 0), *((own.sum(), len(own)) for own in phones)], axis=0)
    places = np.arange(len(words))
    nearby = totals[np.minimum(places + NEARBY_WORDS + 1, len(words))] - totals[np.maximum(places - NEARBY_WORDS, 0)]
    return np.column_stack([[own.mean() for own in phones], nearby[:, 0] / nearby[:, 1]])
