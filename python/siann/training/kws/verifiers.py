"""Fitting the verifiers that need only alignments: rank ratios, durations, fillers and cost tables."""

import itertools
import sys
from typing import NamedTuple

import numpy as np

from siann.errors import SiannError
from siann.kaldi.data import Utterance
from siann.kws.hearing import Hearing
from siann.model.keyword_head import Fillers, ToneHead, Verifiers
from siann.text.words import phones_of
from siann.training.kws import costs, fillers
from siann.training.kws.development import Development
from siann.training.kws.rank import fit_rank

# A phone's mean duration is drawn towards that of all phones, as if by this many more examples.
PRIOR_DURATIONS = 3


class _Aligned(NamedTuple):
    """One utterance. The first four have a row for each phone."""

    phones: np.ndarray
    rights: np.ndarray
    durations: np.ndarray
    competitors: np.ndarray
    decoded_pairs: list[tuple[int, int]]
    filler_counts: np.ndarray
    contests: np.ndarray


def fit_verifiers(speech: Development, tone: ToneHead | None) -> tuple[Verifiers, list[tuple[int, int]]]:
    """Also each true phone with the one decoded for it. The filler penalty and the `cm` table are yet to be chosen."""
    states, contests, size = speech.states, costs.PenaltyContests(speech.states), speech.states.pause

    def measure(utterance: Utterance, hearing: Hearing) -> _Aligned | None:
        try:
            alignment = speech.aligner.force(hearing.scores.loglikes, utterance.text)
        except SiannError:
            return None
        words = [word for word in alignment if word.pronunciation]
        phones = np.array([states.inventory.numbers[p] for word in words for p in phones_of(word.pronunciation)])
        spans = np.array([span for word in words for span in itertools.pairwise(word.bounds)])
        rights = np.append(np.where(spans[1:, 0] == spans[:-1, 1], phones[1:], size), size)
        competitors = states.competitor_scores(hearing.deficits, rights, spans)
        return _Aligned(
            phones,
            rights,
            np.diff(spans)[:, 0],
            competitors,
            [pair for best in hearing.nbest[:1] for pair in costs.edit_pairs(phones.tolist(), best[:, 0].tolist())],
            fillers.filler_counts(words, alignment.pdfs, speech.aligner.model.hmm.pdf_count),
            contests.counts(hearing.deficits, phones, spans, competitors),
        )

    results, count = speech.each("aligning", measure, copies=2)[0], len(speech.utterances)
    originals, both = list(filter(None, results[:count])), list(filter(None, results))
    print(f"  aligned for fitting: {len(originals)} of {count} utterances", file=sys.stderr)
    if not originals:
        raise SiannError("no development utterance could be aligned; check that the transcripts match the audio")
    phones, rights, durations, competitors = map(np.concatenate, zip(*(aligned[:4] for aligned in both), strict=True))
    logs = np.log(durations)
    log_durations = np.bincount(phones, logs, size) + PRIOR_DURATIONS * logs.mean()
    log_durations /= np.bincount(phones, minlength=size) + PRIOR_DURATIONS
    filler_weights = fillers.filler_weights(np.sum([aligned.filler_counts for aligned in originals], axis=0))
    tables = {
        "pm": costs.penalty_costs(np.sum([aligned.contests for aligned in originals], axis=0)),
        "ld": costs.edit_distance_costs(size),
    }
    verifiers = Verifiers(
        fit_rank(phones, rights, competitors), log_durations, Fillers(filler_weights, 0), tables, tone
    )
    return verifiers, [pair for aligned in originals for pair in aligned.decoded_pairs]
