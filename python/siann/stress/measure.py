"""From a recording and its words to a table of measured polysyllables."""

from collections.abc import Mapping
from dataclasses import dataclass

import numpy as np

from siann.acoustic.align import Aligner, Alignment
from siann.acoustic.aligned import AlignedWord
from siann.acoustic.spectra import log_mel
from siann.audio.pitch import PitchTrack, track_pitch
from siann.model.front_end import LogMel
from siann.stress import prominence
from siann.stress.table import SYLLABLE, WORD, Table
from siann.stress.thesis.features import thesis_features
from siann.text.inventory import DEMOTED, PROMOTED, STRESSED, UNSTRESSED
from siann.text.stress_places import accepted_places
from siann.text.words import Pronunciation, Transcript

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
    spectrum: LogMel,
    given: list[AlignedWord] | None = None,
) -> Measurement:
    """`given` takes the place of the aligner's own boundaries."""
    # Pitch needs the most working memory, so it goes first.
    track, model = track_pitch(samples), aligner.model
    features = model.features(samples)
    scores = model.score(features, model.frames_to_hear(samples, features))
    aligned = aligner.align_scores(scores.loglikes, transcript, forced=bool(given))
    fits = _fits(aligned)
    if given:
        aligned[:] = given
    mel, semitones = features if model.folder.front_end == spectrum else log_mel(samples, spectrum), track.semitones
    spoken = [None, *(word for word in aligned if word.bounds), None]
    places = np.cumsum([bool(word.bounds) for word in aligned])

    polysyllables = {index: said for index, word in enumerate(aligned) if len(said := said_or_meant(word)) > 1}
    table = Table(np.zeros(len(polysyllables), WORD), np.zeros(sum(map(len, polysyllables.values())), SYLLABLE))
    table.words["stressed"] = table.words["is_wrong"] = -1
    first = 0
    for row, (index, pronunciation) in zip(table.words, polysyllables.items(), strict=True):
        word = aligned[index]
        syllables, first = table.syllables[first : first + len(pronunciation)], first + len(pronunciation)
        row["index"], row["count"], row["token"], row["match"] = index, len(syllables), word.word.token, WORST_FRAME
        row["accepted"] = sum(1 << place for place in accepted_places(word.word, pronunciation))
        if not word.bounds:
            continue
        around = spoken[places[index] - 1], spoken[places[index] + 1]
        vowels = [slice(s.nucleus, max(s.nucleus + 1, s.nucleus_end - 1)) for s in word.syllables]
        syllables["thesis"] = thesis_features(word, track, semitones, mean_frames)
        syllables["prominence"] = prominence.prominence_features(word, around, track, mel)
        syllables["vowel"] = [syllable.phones[syllable.nucleus] for syllable in word.pronunciation]
        if scores.prosody is not None:
            syllables["network"] = [_stress_odds(scores.prosody[vowel]) for vowel in vowels]
        row["match"] = (
            *fits.get(index, (WORST_FRAME, WORST_FRAME)),
            max(track.voicing[vowel].max(initial=0) for vowel in vowels),
        )
    return Measurement(aligned, track, table)


def said_or_meant(word: AlignedWord) -> Pronunciation:
    """The pronunciation that was aligned or, for a word that was not spoken, the lexicon's first."""
    return word.pronunciation if word.bounds else next(iter(word.word.pronunciations), ())


def _stress_odds(frames: np.ndarray) -> tuple[float, float]:
    natural = frames[:, STRESSED] - frames[:, UNSTRESSED]
    either = np.logaddexp(frames[:, STRESSED], frames[:, PROMOTED]) - np.logaddexp(
        frames[:, UNSTRESSED], frames[:, DEMOTED]
    )
    return natural.sum() / max(1, len(frames)), either.sum() / max(1, len(frames))


def _fits(alignment: Alignment) -> dict[int, list[float]]:
    """By the index of each known word that was spoken: its phones' mean deficit, and that of the words near it."""
    words = {index: word.bounds for index, word in enumerate(alignment) if word.pronunciation}
    sums = np.append(0, np.cumsum(np.maximum(alignment.deficits, WORST_FRAME), dtype=float))
    phones = [np.diff(sums[list(bounds)]) / np.diff(bounds) for bounds in words.values()]
    totals = np.cumsum([(0, 0), *((deficits.sum(), len(deficits)) for deficits in phones)], axis=0)
    places = np.arange(len(words))
    nearby = totals[np.minimum(places + NEARBY_WORDS + 1, len(words))] - totals[np.maximum(places - NEARBY_WORDS, 0)]
    return {
        index: [deficits.mean(), total / count]
        for index, deficits, (total, count) in zip(words, phones, nearby, strict=True)
    }
