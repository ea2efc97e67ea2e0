"""The comparisons in a recipe's report: every method on the test split, then unseen speech, noise and tone."""

from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any

import numpy as np

from siann.acoustic.align import Aligner
from siann.acoustic.aligned import AlignedWord
from siann.audio.source import SAMPLE_RATE, read_audio
from siann.evaluation.kws import conditions
from siann.evaluation.kws.scoring import Searched, Trials, aligned_words, term_times
from siann.files import read_json, write_json
from siann.kaldi.data import Utterance, by_speaker, read_utterances, spread
from siann.kws.hearing import Hearing
from siann.kws.methods import PAPER_METHODS, WITHOUT_TONE
from siann.kws.spotter import Spotter
from siann.kws.tone import contour_loglikes, tone_features, tone_log_posteriors
from siann.model.keyword_head import ToneHead
from siann.parallel import parallel_map
from siann.text.inventory import Inventory
from siann.text.keyword_lists.keywords import Keyword
from siann.text.words import Language
from siann.training.kws.nbest import read_nbest
from siann.training.kws.tone import finals
from siann.training.kws.trials import commonest_words, tone_twins

NOISE_SNRS = (20, 10)
NOISY_UTTERANCES = 800
# The paper's methods prune nothing, so they search for fewer.
UNSEEN_KEYWORDS, UNSEEN_PAPER_KEYWORDS = 1000, 100
# The paper's best matching of phone strings is also tried on Kaldi's N-best lists, to show what a real decoder adds.
LATTICE_METHODS = ("cm", "cm+rank", "cm+rank+tone")
SENTENCE_WORDS = 3
MOST_SPEAKERS_LISTED = 5
# A syllable's contour: as spoken, and as each classifier heard it.
CONTOURS = np.dtype([("spoken", int), ("gmm", int), ("default", int)])


def keyword_count(language: Language) -> int:
    return 40 if language.matches_syllables else 20


def sentences(utterances: Sequence[Utterance], language: Language) -> list[Utterance]:
    return [u for u in utterances if len(language.words(u.text)) >= SENTENCE_WORDS]


def run_experiment(
    model: Path, data: Path, *, keywords: Path | None, nbest: Path | None, lexicon: Path | None, jobs: int
) -> None:
    """Writes kws_results.json beside the model folder. The paper's methods are compared if there is an `nbest`."""
    experiment = _Experiment(Aligner(model, lexicon=lexicon), lexicon, jobs, with_paper=bool(nbest))
    language, test, results = experiment.language, read_utterances(data / "test"), experiment.results
    results["fit"] = read_json(model.parent / "kws_fit.json")
    listed = experiment.spotter(keywords or commonest_words(test, language, keyword_count(language))).keywords
    experiment.on_test(test, listed)
    if nbest:
        penalty = results["fit"]["insertion_penalty"]["chosen"]
        results["phone_error_rate"] = read_json(nbest / "error_rates.json")[penalty]
        lists = read_nbest(nbest, penalty, language.inventory)
        results["lattice_methods"] = experiment.compared(LATTICE_METHODS, test, listed, lists)
    if (data / "unseen_test").is_dir() and (unseen := sentences(read_utterances(data / "unseen_test"), language)):
        experiment.on_unseen(unseen)
    write_json(model.parent / "kws_results.json", results)


class _Experiment:
    def __init__(self, aligner: Aligner, lexicon: Path | None, jobs: int, *, with_paper: bool) -> None:
        self._aligner, self._lexicon, self._jobs, self.language = aligner, lexicon, jobs, aligner.language
        self._head = aligner.model.folder.kws
        self._defaults = [method for method in ("default", WITHOUT_TONE) if method in self._head.methods]
        self._papers = [method for method in PAPER_METHODS if with_paper and method in self._head.methods]
        self.results: dict[str, Any] = {"conditions": {}, "tones": {}, "tone_pairs": {}}

    def spotter(self, keywords: Path | Sequence[Keyword], method: str = "default") -> Spotter:
        return Spotter(keywords, self._aligner.model, method=method, near_misses=True, lexicon=self._lexicon)

    def on_test(self, utterances: Sequence[Utterance], keywords: Sequence[Keyword]) -> None:
        trials = self._by_default("test", utterances, keywords)
        self.results["keywords"] = trials["default"].by_keyword()
        self.results["methods"] = {method: _with_curve(trials[method]) for method in trials}
        self.results["methods"] |= self.compared(self._papers, utterances, keywords)
        self._in_noise("test", spread(utterances, NOISY_UTTERANCES), keywords, NOISE_SNRS[-1])

    def on_unseen(self, utterances: Sequence[Utterance]) -> None:
        keywords = commonest_words(utterances, self.language, UNSEEN_KEYWORDS)
        trials, speakers = self._by_default("unseen", utterances, keywords)["default"], by_speaker(utterances)
        for speaker in speakers if 1 < len(speakers) <= MOST_SPEAKERS_LISTED else ():
            chosen = np.flatnonzero([u.speaker == speaker for u in utterances])
            self.results["conditions"][f"unseen: {speaker}"] = trials.figures(chosen)
        for snr in NOISE_SNRS:
            self._in_noise("unseen", utterances, keywords, snr)
        if self._papers:
            methods = [*self._defaults, *self._papers]
            self.results["unseen_methods"] = self.compared(methods, utterances, keywords[:UNSEEN_PAPER_KEYWORDS])

    def compared(
        self,
        methods: Sequence[str],
        utterances: Sequence[Utterance],
        keywords: Sequence[Keyword],
        nbest: Mapping[str, list[np.ndarray]] | None = None,
    ) -> dict[str, Any]:
        """The figures of each method that the model has."""
        spotters = [self.spotter(keywords, method) for method in methods if method in self._head.methods]
        searched = search(self._aligner, utterances, spotters, self._jobs, nbest=nbest)[0] if spotters else []
        return {s.method: _with_curve(Trials(s, utterances, searched, which)) for which, s in enumerate(spotters)}

    def _by_default(self, name: str, utterances: Sequence[Utterance], keywords: Sequence[Keyword]) -> dict[str, Trials]:
        """The default methods' trials. Also records the figures of search and of tone."""
        pairs = tone_twins(keywords, self.language) if self._head.verifiers.tone else {}
        lists = filter(None, (keywords, list(pairs.values())))
        spotters = [self.spotter(listed, method) for listed in lists for method in self._defaults]
        searched, tones = search(self._aligner, utterances, spotters, self._jobs)
        trials = [Trials(spotter, utterances, searched, which) for which, spotter in enumerate(spotters)]
        self.results["conditions"][name] = trials[0].figures()
        if self._head.verifiers.tone:
            self.results["tones"][name] = _confusions(tones, self.language.inventory)
        self.results["tone_pairs"][name] = {
            method: _pair_results(true, twins, list(pairs))
            for method, true, twins in zip(self._defaults, trials, trials[len(self._defaults) :], strict=False)
        }
        return dict(zip(self._defaults, trials, strict=False))

    def _in_noise(self, name: str, utterances: Sequence[Utterance], keywords: Sequence[Keyword], snr: int) -> None:
        spotter = self.spotter(keywords)
        searched = search(self._aligner, utterances, [spotter], self._jobs, change=conditions.noise(snr))[0]
        self.results["conditions"][f"{name}, noise at {snr} dB"] = Trials(spotter, utterances, searched).figures()


def _with_curve(trials: Trials) -> dict[str, Any]:
    return {**trials.figures(), "curve": trials.curve()}


def search(
    aligner: Aligner,
    utterances: Sequence[Utterance],
    spotters: Sequence[Spotter],
    jobs: int,
    *,
    nbest: Mapping[str, list[np.ndarray]] | None = None,
    change: conditions.Change | None = None,
) -> tuple[list[Searched], list[np.ndarray]]:
    """Also, with a tone head, the syllables' contours."""

    def search_one(utterance: Utterance) -> tuple[Searched, np.ndarray]:
        samples = read_audio(utterance.source)
        hearing = Hearing(spotters[0].states, aligner.model, change(utterance, samples) if change else samples)
        if nbest is not None:
            hearing.nbest = nbest.get(utterance.id, [])
        words, tone = aligned_words(aligner, hearing, utterance), aligner.model.folder.kws.verifiers.tone
        contours = _contours(tone, aligner.model.inventory, hearing, words) if tone else np.zeros(0, CONTOURS)
        hits = [spotter.search(hearing) for spotter in spotters]
        return Searched(len(samples) / SAMPLE_RATE, term_times(words, aligner.language), hits), contours

    results = list(parallel_map(search_one, utterances, jobs, "searching"))
    return [searched for searched, _ in results], [tones for _, tones in results]


def _contours(head: ToneHead, inventory: Inventory, hearing: Hearing, words: Sequence[AlignedWord]) -> np.ndarray:
    spans, spoken, _ = finals(words, inventory)
    features, of_tone = tone_features(hearing.track, spans), np.array(inventory.contour_of_tone)
    posteriors = np.exp(tone_log_posteriors(head, inventory, features, hearing.prosody, spans))
    contours = np.zeros(len(spans), CONTOURS)
    contours["spoken"] = of_tone[spoken]
    contours["gmm"] = of_tone[contour_loglikes(head, inventory, features).argmax(axis=1)]
    contours["default"] = (posteriors @ np.eye(len(inventory.contours))[of_tone]).argmax(axis=1)
    return contours


def _confusions(contours: Sequence[np.ndarray], inventory: Inventory) -> dict[str, np.ndarray]:
    rows, size = np.concatenate(contours), len(inventory.contours)
    return {
        name: np.bincount(rows["spoken"] * size + rows[name], minlength=size * size).reshape(size, size)
        for name in ("gmm", "default")
    }


def _pair_results(true: Trials, twins: Trials, numbers: list[int]) -> dict[str, float]:
    spoken = true.truth[numbers] & ~twins.truth
    margins = true.scores[numbers][spoken] - twins.scores[spoken]
    count = max(1, len(margins))
    return {
        "pairs": len(margins),
        "right_one_wins": 100 * (np.sum(margins > 0) + np.sum(margins == 0) / 2) / count,
        "right_one_accepted": 100 * true.accepted[numbers][spoken].sum() / count,
        "twin_accepted": 100 * twins.accepted[spoken].sum() / count,
    }
