"""Fitting a keyword head to one acoustic model, on development speech."""

from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path
from typing import Any

import numpy as np

from siann.acoustic.align import Aligner
from siann.errors import SiannError
from siann.files import Attachment, read_json, write_json
from siann.kaldi.data import Utterance, read_utterances, spread
from siann.kws.engine import EVERY_FRAME, Engine
from siann.kws.hearing import Hearing
from siann.kws.methods import TONE_FEATURES, WITHOUT_TONE, calibration_features, raw_scores
from siann.model.classifiers import Features, Perceptron
from siann.model.folder import ModelFolder
from siann.model.keyword_head import KeywordHead, KeywordMethod, ToneHead, Verifiers
from siann.text.keyword_lists.keywords import Keyword
from siann.training.classifiers import fit_logistic, fit_perceptron
from siann.training.kws.costs import cost_table_text
from siann.training.kws.curve import Curve, trial_scores
from siann.training.kws.development import Development, joined
from siann.training.kws.paper import fit_paper_methods, tune_first_passes
from siann.training.kws.trials import is_fair, sampled_phrases, tone_twins
from siann.training.kws.verifiers import fit_verifiers

MAX_UTTERANCES = 800
CALIBRATION_KEYWORDS, PAPER_KEYWORDS = 500, 40
# Each utterance is heard as it is, and in two other voices and rooms.
COPIES = 3
# Keywords with one tone changed teach the score to heed tone. More would cost hits in running speech.
TWINS = 200
# A match that scores less in the default first pass is not worth verifying.
LEAST_FIRST_PASS = 5.0
# A few distinct words in clear speech may give fewer false candidates than this. Near misses then stand in for them.
LEAST_FALSE_CANDIDATES = 10
# With fewer true or false candidates than this, a perceptron would learn them by heart.
LEAST_FOR_PERCEPTRON = 2000
# It learns from about so many false candidates, which then stand for the rest.
PERCEPTRON_FALSE_CANDIDATES = 200_000


def write_keyword_model(
    acoustic: Path, dev: Path, target: Path, *, tone: Path | None, nbest: Path | None, lexicon: Path | None, jobs: int
) -> None:
    """A recipe's stage. It writes kws_fit.json beside the model folder, for the report."""
    aligner, notes = Aligner(acoustic, lexicon=lexicon), {}
    if nbest:
        rates = read_json(nbest / "error_rates.json")
        notes["insertion_penalty"] = {"tried": rates, "chosen": min(rates, key=rates.get)}
    speech = Development(aligner, spread(read_utterances(dev), MAX_UTTERANCES), jobs)
    head, sweeps = fit_keyword_head(speech, ModelFolder(tone).tone if tone and aligner.model.inventory.tones else None)
    aligner.model.folder.copy(target, kws=head)
    write_json(target.parent / "kws_fit.json", notes | sweeps)


def fit_keyword_head(speech: Development, tone: ToneHead | None) -> tuple[KeywordHead, dict[str, Any]]:
    """Also the sweeps that chose its settings."""
    verifiers, decoded_pairs = fit_verifiers(speech, tone)
    if len(phrases := sampled_phrases(speech.utterances, speech.language, CALIBRATION_KEYWORDS)) < 2:
        raise SiannError("the development speech has too few different words to calibrate on; add more of it")
    verifiers, sweeps = tune_first_passes(speech, phrases[:PAPER_KEYWORDS], verifiers, decoded_pairs)
    methods = _fit_default_methods(speech, phrases, verifiers)
    methods |= fit_paper_methods(speech, phrases[:PAPER_KEYWORDS], verifiers)
    tables = tuple(
        Attachment(f"costs_{name}.tsv", cost_table_text(costs, speech.states.inventory.phones).encode())
        for name, costs in verifiers.costs.items()
    )
    return KeywordHead("default", methods, verifiers, tables), sweeps


def _fit_default_methods(
    speech: Development, phrases: Sequence[Keyword], verifiers: Verifiers
) -> dict[str, KeywordMethod]:
    twins = tone_twins(phrases[:TWINS], speech.language).values() if verifiers.tone else ()
    keywords, listed = list(dict.fromkeys([*phrases, *twins])), len(phrases)
    engine, truth = Engine(keywords, speech.states, verifiers), speech.truth(keywords, COPIES)

    def verified(*, near_misses: bool) -> tuple[np.ndarray, np.ndarray, float]:
        def verify(_: Utterance, hearing: Hearing) -> np.ndarray:
            found = engine.candidates(hearing, "default", LEAST_FIRST_PASS)
            if near_misses:
                found = np.concatenate([found, engine.near_misses(hearing, "default", found, EVERY_FRAME)])
            return engine.verify(hearing, found)

        results, hours = speech.each("calibrating", verify, COPIES)
        return *joined(results), hours

    evidence, utterances, hours = verified(near_misses=False)
    if np.sum(~truth[evidence["keyword"], utterances]) < LEAST_FALSE_CANDIDATES:
        evidence, utterances, hours = verified(near_misses=True)
    is_true = truth[evidence["keyword"], utterances]
    if is_true.all() or not np.any(evidence["first_pass"][is_true] >= LEAST_FIRST_PASS):
        raise SiannError("the development speech gives too few candidates to calibrate on; add more of it")
    # A positive trial's other candidates may lie anywhere in the utterance.
    best = trial_scores(evidence["keyword"], utterances, evidence["first_pass"], truth.shape)
    is_best = evidence["first_pass"] == best[evidence["keyword"], utterances]
    usable = ~is_true | (is_best & (evidence["first_pass"] >= LEAST_FIRST_PASS))
    features = calibration_features(evidence)

    # Very short keywords would use up the false alarms, and leave too high a threshold for all the others.
    fair = [n for n, phrase in enumerate(phrases) if is_fair(phrase.pronunciations[0], speech.language)]
    fair = fair or list(range(listed))

    def calibrated(*, with_tone: bool) -> KeywordMethod:
        rows = usable & (with_tone | (evidence["keyword"] < listed))
        chosen = features.rows(rows).select([name for name in features.names if with_tone or name not in TONE_FEATURES])
        calibration, perceptron = fit_logistic(chosen, is_true[rows], c=0.1), _fit_correction(chosen, is_true[rows])
        method = KeywordMethod("default", LEAST_FIRST_PASS, calibration=calibration, perceptron=perceptron)
        scores = trial_scores(evidence["keyword"], utterances, raw_scores(method, evidence), truth.shape)
        return replace(method, threshold=Curve(scores[fair], truth[fair]).threshold_for(1, hours))

    if verifiers.tone:
        return {"default": calibrated(with_tone=True), WITHOUT_TONE: calibrated(with_tone=False)}
    return {"default": calibrated(with_tone=False)}


def _fit_correction(features: Features, is_true: np.ndarray) -> Perceptron | None:
    if min(is_true.sum(), (~is_true).sum()) < LEAST_FOR_PERCEPTRON:
        return None
    every = -(-(~is_true).sum() // PERCEPTRON_FALSE_CANDIDATES)
    kept = is_true | (np.arange(len(is_true)) % every == 0)
    weights = np.where(is_true[kept], 1, every)
    return fit_perceptron(features.rows(kept), is_true[kept], hidden=(24,), alpha=0.005, passes=12, weights=weights)
