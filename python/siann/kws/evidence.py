"""Verification: each candidate is aligned, and measured in the ways that the methods then weigh."""

import numpy as np

from siann.kws.hearing import Hearing
from siann.kws.paper.rank import rank_ratios, rank_scores
from siann.kws.paths import Paths, ragged
from siann.kws.states import PhoneStates
from siann.kws.tone import contour_loglikes, tone_features, tone_log_posteriors
from siann.model.keyword_head import ToneHead, Verifiers
from siann.text.inventory import Inventory

MEASURES = (
    *("first_pass", "phones", "loop_ratio", "phone_mean", "worst_phone", "worst_syllable", "rank", "worst_rank"),
    *("tempo", "duration", "pause", "cut_start", "cut_end", "tone", "worst_tone", "contour", "is_accent"),
    *("first_phone", "last_phone"),
)
# A method fills in the last two.
EVIDENCE = np.dtype(
    [
        ("keyword", "i4"),
        ("start", "i4"),
        ("end", "i4"),
        *((name, "f4") for name in MEASURES),
        ("score", "f8"),
        ("accepted", "?"),
    ]
)
WORST_TONE = -6.0
# A keyword with no tones fits whatever is heard, which is no evidence for it. It is marked down to the mean that
# spoken keywords get with their right tones, so that a threshold means the same for both.
USUAL_TONE_FITS = {"tone": -0.5, "worst_tone": -0.9}
EDGE_FRAMES = 4
BATCH = 4000


def verify(
    hearing: Hearing, candidates: np.ndarray, paths: Paths, states: PhoneStates, verifiers: Verifiers
) -> np.ndarray:
    """A row for each candidate and each keyword pronunciation that uses its path."""
    # A phone string may match in fewer frames than the keyword's states need.
    frames, least = len(hearing.deficits), paths.least_frames[candidates["label"]]
    candidates, least = candidates[least <= frames], least[least <= frames]
    short = np.maximum(0, least - (candidates["end"] - candidates["start"]))
    candidates["start"] = np.clip(candidates["start"] - short // 2, 0, frames - least)
    candidates["end"] = np.maximum(candidates["end"], candidates["start"] + least)
    batches = (candidates[first : first + BATCH] for first in range(0, len(candidates), BATCH))
    return np.concatenate(
        [np.empty(0, EVIDENCE), *(_verify(hearing, batch, paths, states, verifiers) for batch in batches)]
    )


def _verify(
    hearing: Hearing, candidates: np.ndarray, paths: Paths, states: PhoneStates, verifiers: Verifiers
) -> np.ndarray:
    labels, lengths = candidates["label"], candidates["end"] - candidates["start"]
    items, first_phones = ragged(paths.phone_offsets, labels)
    phones, rights, sizes = paths.phones[items], paths.rights[items], np.diff(first_phones, append=len(items))
    syllables, first_syllables = ragged(paths.syllable_offsets, labels)
    syllable_sizes = paths.syllable_sizes[syllables]
    syllable_phones = np.cumsum(syllable_sizes) - syllable_sizes

    frames, columns, owners = paths.align(hearing.deficits, candidates)
    spoken = owners >= 0
    owners = (owners + np.repeat(first_phones - paths.phone_offsets[labels], lengths))[spoken]
    frames, columns = frames[spoken], columns[spoken]
    durations = np.bincount(owners)
    starts = frames[np.cumsum(durations) - durations]
    spans = np.column_stack([starts, starts + durations])
    gains = np.bincount(owners, hearing.deficits[frames, columns] - hearing.loop[frames])

    def mean(values: np.ndarray) -> np.ndarray:
        return np.add.reduceat(values, first_phones) / sizes

    rows = np.zeros(len(candidates), EVIDENCE)
    rows["start"], rows["end"] = candidates["start"], candidates["end"]
    rows["first_pass"], rows["phones"] = candidates["score"], sizes
    rows["loop_ratio"] = mean(gains) / mean(durations)
    rows["phone_mean"] = mean(gains / durations)
    rows["worst_phone"] = np.minimum.reduceat(gains / durations, first_phones)
    rows["first_phone"], rows["last_phone"] = (gains / durations)[[first_phones, first_phones + sizes - 1],]
    by_syllable = np.add.reduceat(gains / durations, syllable_phones) / syllable_sizes
    rows["worst_syllable"] = np.minimum.reduceat(by_syllable, first_syllables)
    ranks = rank_scores(
        verifiers.rank, phones, rights, rank_ratios(states.competitor_scores(hearing.deficits, rights, spans), phones)
    )
    rows["rank"], rows["worst_rank"] = mean(ranks), np.minimum.reduceat(ranks, first_phones)
    stretches = np.log(durations) - verifiers.log_durations[phones]
    rows["tempo"] = mean(stretches)
    rows["duration"] = np.sqrt(np.maximum(0, mean(stretches**2) - rows["tempo"] ** 2))
    rows["pause"] = 1 - mean(durations) * sizes / lengths

    def presence(column: int, near: np.ndarray) -> np.ndarray:
        return np.exp(hearing.deficits[near.clip(0, len(hearing.deficits) - 1), column]).mean(axis=1)

    # A match that begins after its syllable's initial, or ends before its coda, is part of another word.
    before, after = rows["start"][:, None] - 1 - np.arange(EDGE_FRAMES), rows["end"][:, None] + np.arange(EDGE_FRAMES)
    rows["cut_start"] = presence(states.initial_end, before) * ~states.is_initial[phones[first_phones]]
    rows["cut_end"] = presence(states.coda_start, after) * ~states.is_coda[phones[first_phones + sizes - 1]]

    variants, first_variants = ragged(paths.variant_offsets, labels)
    owners = np.repeat(np.arange(len(rows)), np.diff(first_variants, append=len(variants)))
    rows = rows[owners]
    rows["keyword"], rows["is_accent"] = paths.variant_keywords[variants], paths.variant_is_accent[variants]
    if verifiers.tone:
        finals = np.column_stack(
            [spans[syllable_phones + paths.nuclei[syllables], 0], spans[syllable_phones + syllable_sizes - 1, 1]]
        )
        spoken_syllables, starts = ragged(np.append(first_syllables, len(syllables)), owners)
        tone_bits = paths.variant_tones[ragged(paths.tone_offsets, variants)[0], None]
        allowed = (tone_bits >> np.arange(len(states.inventory.tones))) & 1 > 0
        _judge_tones(rows, hearing, verifiers.tone, states.inventory, finals, spoken_syllables, starts, allowed)
        for measure, usual in USUAL_TONE_FITS.items():
            rows[measure] += usual * paths.variant_is_toneless[variants]
    return rows


def _judge_tones(
    rows: np.ndarray,
    hearing: Hearing,
    head: ToneHead,
    inventory: Inventory,
    finals: np.ndarray,
    syllables: np.ndarray,
    starts: np.ndarray,
    allowed: np.ndarray,
) -> None:
    """Row i has the syllables from `starts[i]`; each has its frames in `finals`, and a row of `allowed` tones."""
    features = tone_features(hearing.track, finals)
    # A neutral tone may sound like any.
    allowed[~allowed.any(axis=1)] = True
    posteriors = np.exp(tone_log_posteriors(head, inventory, features, hearing.prosody, finals))[syllables]
    fits = np.log((posteriors * allowed).sum(axis=1) + np.exp(WORST_TONE))
    contours = np.where(allowed, contour_loglikes(head, inventory, features)[syllables], -np.inf).max(axis=1)
    counts = np.diff(starts, append=len(syllables))
    rows["tone"], rows["worst_tone"] = np.add.reduceat(fits, starts) / counts, np.minimum.reduceat(fits, starts)
    rows["contour"] = np.add.reduceat(contours, starts) / counts
