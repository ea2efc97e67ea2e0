"""Fitting the fillers, cost tables, verifiers and thresholds of one acoustic model, on development speech."""

import itertools
import sys
from collections.abc import Callable, Sequence
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np

from siann.acoustic.align import Aligner
from siann.audio.source import SAMPLE_RATE, read_audio
from siann.errors import SiannError
from siann.evaluation.kws.metrics import Curve
from siann.files import read_json, write_json
from siann.kaldi.data import Utterance, read_utterances, spread
from siann.kws.engine import Engine
from siann.kws.hearing import Hearing
from siann.kws.methods import PAPER_PASSES, PAPER_TREE, calibration_inputs, raw_scores
from siann.kws.paper import fillers
from siann.kws.paper.rank import fit_rank
from siann.kws.paths import best_of_each
from siann.kws.states import Units
from siann.model.classifiers import fit_logistic
from siann.model.folder import Arrays, ModelFolder, pack_arrays, write_model
from siann.parallel import parallel_map
from siann.text.keyword_lists.keywords import read_keywords
from siann.text.words import phones_of
from siann.training.kws import costs
from siann.training.kws.nbest import read_nbest
from siann.training.kws.trials import sampled_phrases, tone_twins, truth_matrix
from siann.training.vary import seeded, vary

MAX_UTTERANCES = 800
CALIBRATION_KEYWORDS, PAPER_KEYWORDS = 500, 40
# Copy 0 of an utterance is the recording itself; the others are in new voices and rooms.
COPIES = (0, 1, 2)
# Keywords with one tone changed teach the score to heed tone. More weight would cost hits in running speech.
TWINS, TWIN_WEIGHT = 200, 0.25


class Aligned(NamedTuple):
    phones: np.ndarray
    rights: np.ndarray
    durations: np.ndarray
    rivals: np.ndarray
    pairs: list[tuple[int, int]]
    fillers: np.ndarray
    contests: np.ndarray


def fit_keyword_model(
    acoustic: Path, dev: Path, target: Path, *, tone: Path | None, nbest: Path | None, lexicon: Path | None, jobs: int
) -> None:
    fitter = _Fitter(Aligner(acoustic, lexicon=lexicon), spread(read_utterances(dev), MAX_UTTERANCES), nbest, jobs)
    if tone:
        fitter.model["tone"] = ModelFolder(tone).arrays("tone")
    fitter.fit_from_alignments()
    fitter.fit_paper_methods()
    fitter.fit_default_methods()
    folder = fitter.aligner.model.folder
    tables = {
        f"costs_{name}.tsv": costs.cost_table_text(own, fitter.units.names).encode()
        for name, own in fitter.model["costs"].items()
    }
    write_model(target, folder.settings, {**folder.files, **tables, "kws.npz": pack_arrays(fitter.model)})
    write_json(target.parent / "kws_fit.json", fitter.notes)


def trial_scores(rows: np.ndarray, utterances: np.ndarray, scores: np.ndarray, shape: tuple[int, ...]) -> np.ndarray:
    best = np.full(shape, -np.inf)
    np.maximum.at(best, (rows, utterances), scores)
    return best


class _Fitter:
    def __init__(self, aligner: Aligner, utterances: Sequence[Utterance], nbest: Path | None, jobs: int) -> None:
        self.aligner, self._utterances, self._jobs = aligner, utterances, jobs
        self.units = Units(aligner.model, aligner.language)
        self.model: Arrays = {"methods": {}, "method": "default"}
        self.notes: dict[str, Any] = {}
        self._nbest = None
        if nbest:
            rates = read_json(nbest / "error_rates.json")
            self.notes["insertion_penalty"] = {"tried": rates, "chosen": min(rates, key=rates.get)}
            self._nbest = read_nbest(nbest, min(rates, key=rates.get), aligner.language.phones)
        self._phrases = sampled_phrases(utterances, aligner.language, CALIBRATION_KEYWORDS)

    def _each(
        self, label: str, function: Callable[[Utterance, Hearing], Any], copies: Sequence[int]
    ) -> tuple[list[Any], float]:
        """The function's result for each copy of each utterance, copy by copy; and their hours."""

        def hear(item: tuple[int, Utterance]) -> tuple[Any, int]:
            copy, utterance = item
            samples = read_audio(utterance.source)
            samples = vary(samples, seeded(utterance.id, copy))[0] if copy else samples
            hearing = Hearing(self.units, self.aligner.model, samples)
            if self._nbest is not None and not copy:
                hearing.nbest = self._nbest.get(utterance.id, [])
            return function(utterance, hearing), len(samples)

        results = list(parallel_map(hear, list(itertools.product(copies, self._utterances)), self._jobs, label))
        return [result for result, _ in results], sum(length for _, length in results) / SAMPLE_RATE / 3600

    def fit_from_alignments(self) -> None:
        units, contests, size = self.units, costs.PenaltyContests(self.units), self.units.pause

        def measure(utterance: Utterance, hearing: Hearing) -> Aligned | None:
            try:
                alignment = self.aligner.force(hearing.scores.loglikes, utterance.text)
            except SiannError:
                return None
            words = [word for word in alignment if word.pronunciation]
            phones = np.array([units.numbers[phone] for word in words for phone in phones_of(word.pronunciation)])
            spans = np.array([span for word in words for span in itertools.pairwise(word.bounds)])
            rights = np.append(np.where(spans[1:, 0] == spans[:-1, 1], phones[1:], size), size)
            rivals = units.rival_scores(hearing.deficits, rights, spans)
            pairs = [
                pair for best in hearing.nbest[:1] for pair in costs.edit_pairs(phones.tolist(), best[:, 0].tolist())
            ]
            counts = fillers.filler_counts(words, alignment.pdfs, self.aligner.model.hmm.pdf_count)
            return Aligned(
                phones,
                rights,
                np.diff(spans)[:, 0],
                rivals,
                pairs,
                counts,
                contests.counts(hearing.deficits, phones, spans, rivals),
            )

        results = self._each("aligning", measure, COPIES[:2])[0]
        clean, both = ([own for own in part if own] for part in (results[: len(self._utterances)], results))
        print(f"  aligned for fitting: {len(clean)} of {len(self._utterances)} utterances", file=sys.stderr)
        if not clean:
            raise SiannError("no development utterance could be aligned; check that the transcripts match the audio")
        phones, rights, durations, rivals = (np.concatenate([own[i] for own in both]) for i in range(4))
        self.model["rank"] = fit_rank(phones, rights, rivals)
        logs = np.log(durations)
        self.model["log_durations"] = (np.bincount(phones, logs, size) + 3 * logs.mean()) / (
            np.bincount(phones, minlength=size) + 3
        )
        self.model["fillers"] = {"weights": fillers.filler_weights(np.sum([own.fillers for own in clean], axis=0))}
        self._pairs = [pair for own in clean for pair in own.pairs]
        self.model["costs"] = {
            "pm": costs.penalty_costs(np.sum([own.contests for own in clean], axis=0)),
            "ld": costs.edit_distance_costs(size),
        }

    def fit_paper_methods(self) -> None:
        keywords = read_keywords(self._phrases[:PAPER_KEYWORDS], self.aligner.language)
        truth = truth_matrix(keywords, self._utterances, self.aligner.language)
        trials: dict[tuple[str, float], Arrays] = {
            ("hmm", p): {"fillers": {**self.model["fillers"], "penalty": p}} for p in fillers.PENALTIES
        }
        for constant in costs.CM_CONSTANTS:
            trials["cm", constant] = {
                "costs": {**self.model["costs"], "cm": costs.confusion_costs(self._pairs, self.units.pause, constant)}
            }
        engines = {key: Engine(keywords, self.units, {**self.model, **change}) for key, change in trials.items()}

        def first_passes(_: Utterance, hearing: Hearing) -> list[np.ndarray]:
            return [engine.best_scores(hearing, name) for (name, _), engine in engines.items()]

        swept = np.array(self._each("tuning the first passes", first_passes, COPIES[:1])[0]).transpose(1, 2, 0)
        rates = {key: Curve(scores, truth).equal_error_rate() for key, scores in zip(engines, swept, strict=True)}
        for name, note in (("hmm", "filler_penalty"), ("cm", "cm_constant")):
            tried = {value: rate for (own, value), rate in rates.items() if own == name}
            self.notes[note] = {"tried": tried, "chosen": min(tried, key=tried.__getitem__)}
            self.model |= trials[name, self.notes[note]["chosen"]]

        engine = Engine(keywords, self.units, self.model)

        def verified(_: Utterance, hearing: Hearing) -> list[np.ndarray]:
            return [engine.verify(hearing, best_of_each(engine.candidates(hearing, name))) for name in PAPER_PASSES]

        for name, evidence in zip(
            PAPER_PASSES, zip(*self._each("verifying", verified, COPIES[:1])[0], strict=True), strict=True
        ):
            self.model["methods"] |= _fit_decision_trees(name, *_joined(evidence), truth, "tone" in self.model)
        self.notes["trees"] = {
            name: own for name, own in self.model["methods"].items() if name.endswith(("tone", "rank"))
        }

    def fit_default_methods(self) -> None:
        language, listed = self.aligner.language, len(self._phrases)
        keywords = read_keywords(self._phrases, language)
        twins = tone_twins(keywords[:TWINS], language).values() if language.tonal else ()
        keywords = read_keywords([*self._phrases, *twins], language)
        truth = np.tile(truth_matrix(keywords, self._utterances, self.aligner.language), len(COPIES))
        engine = Engine(keywords, self.units, self.model)
        results, hours = self._each(
            "calibrating", lambda _, h: engine.verify(h, engine.candidates(h, "default")), COPIES
        )
        evidence, utterances = _joined(results)
        is_true = truth[evidence["keyword"], utterances]
        # A positive trial's other candidates may lie anywhere in the utterance.
        best = trial_scores(evidence["keyword"], utterances, evidence["first_pass"], truth.shape)
        usable = ~is_true | (evidence["first_pass"] == best[evidence["keyword"], utterances])
        if is_true.all() or not is_true.any():
            raise SiannError("the development speech gives too few candidates to calibrate on; add more of it")
        defaults = {}
        for method in ("default", "default-tone") if "tone" in self.model else ("default",):
            with_tone = method == "default" and "tone" in self.model
            weights = np.where(evidence["keyword"] < listed, 1, TWIN_WEIGHT * with_tone)[usable]
            inputs = calibration_inputs(evidence[usable], with_tone=with_tone)
            calibration = fit_logistic(inputs, is_true[usable], c=0.1, weights=weights)
            settings = {"calibration": calibration, "with_tone": with_tone, "spread": 1.0, "least_first_pass": -np.inf}
            scores = trial_scores(evidence["keyword"], utterances, raw_scores(method, settings, evidence), truth.shape)
            defaults[method] = {**settings, "threshold": Curve(scores[:listed], truth[:listed]).threshold_for(1, hours)}
        self.model["methods"] = defaults | self.model["methods"]


def _joined(evidence: Sequence[np.ndarray]) -> tuple[np.ndarray, np.ndarray]:
    return np.concatenate(evidence), np.repeat(np.arange(len(evidence)), [len(own) for own in evidence])


def _fit_decision_trees(
    name: str, evidence: np.ndarray, utterances: np.ndarray, truth: np.ndarray, with_tone: bool
) -> Arrays:
    """One first pass's methods. Each takes the settings, and the threshold, of its lowest equal error rate."""
    true = evidence[truth[evidence["keyword"], utterances]]
    spread = float(evidence["first_pass"].std() / 4 + 1e-6)

    def best_of(method: str, choices: Sequence[Arrays]) -> Arrays:
        scores = (raw_scores(method, settings, evidence) for settings in choices)
        curves = [Curve(trial_scores(evidence["keyword"], utterances, own, truth.shape), truth) for own in scores]
        best = int(np.argmin([curve.equal_error_rate() for curve in curves]))
        return {**choices[best], "threshold": curves[best].equal_error_threshold()}

    methods = {name: best_of(name, [{"spread": spread}])}
    methods[name]["least_first_pass"] = methods[name]["threshold"] - 3 * spread
    gates = np.percentile(true["first_pass"], [0, 0.5, 1, 2, 4, 8, 16], method="lower").tolist()
    plain = {"spread": 10.0, "width": 0.0, "least_contour": 0.0}
    ranked = methods[f"{name}+rank"] = best_of(
        "tree", [{**plain, "gate": gate, "least_first_pass": gate} for gate in gates]
    )
    if with_tone:
        grid = itertools.product(
            (2.0, 5.0, 10.0, 20.0, 40.0), np.percentile(true["contour"], [1, 3, 10, 30, 50]).tolist()
        )
        trees = [{**ranked, "width": width, "least_contour": least} for width, least in grid]
        methods[f"{name}+rank+tone"] = best_of("tree", trees)
        methods[f"{name}+paper"] = {**ranked, **PAPER_TREE}
    return methods
