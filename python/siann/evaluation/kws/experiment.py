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
    """Writes kws_results.json beside the model folder."""
    aligner, test = Aligner(model, lexicon=lexicon), read_utterances(data / "test")
    language, head = aligner.language, aligner.model.folder.kws
    notes = read_json(model.parent / "kws_fit.json")
    listed = keywords or commonest_words(test, language, keyword_count(language))

    def spotter(words: Path | list[Keyword], method: str = "default") -> Spotter:
        return Spotter(words, aligner.model, method=method, near_misses=True, lexicon=lexicon)

    defaults = [method for method in ("default", WITHOUT_TONE) if method in head.methods]
    # The paper's methods are compared where Kaldi has decoded the phone strings that three of them search.
    compared = [*defaults, *(method for method in PAPER_METHODS if nbest and method in head.methods)]
    spotters = {method: spotter(listed, method) for method in compared}
    results: dict[str, Any] = {"fit": notes, "conditions": {}, "tones": {}}
    lists = None
    if nbest:
        penalty = notes["insertion_penalty"]["chosen"]
        results["phone_error_rate"] = read_json(nbest / "error_rates.json")[penalty]
        lists = read_nbest(nbest, penalty, language.inventory)
    pairs = tone_twins(spotters["default"].keywords, language) if head.verifiers.tone else {}
    twins = [spotter(list(pairs.values()), method) for method in defaults] if pairs else []
    searched, tones = search(aligner, test, [*spotters.values(), *twins], jobs, nbest=lists)
    trials = {method: Trials(spotters[method], test, searched, which) for which, method in enumerate(spotters)}
    results["methods"] = {method: {**trials[method].figures(), "curve": trials[method].curve()} for method in trials}
    results["conditions"]["test"] = results["methods"]["default"]
    results["keywords"] = trials["default"].by_keyword()
    if head.verifiers.tone:
        results["tones"]["test"] = _confusions(tones, language.inventory)
    if twins:
        results["tone_pairs"] = {
            method: _pair_results(trials[method], Trials(twin, test, searched, len(spotters) + i), list(pairs))
            for i, (method, twin) in enumerate(zip(defaults, twins, strict=True))
        }

    def measure(name: str, utterances: list[Utterance], searcher: Spotter, snr: int | None) -> list[np.ndarray]:
        change = conditions.noise(snr) if snr else None
        searched, tones = search(aligner, utterances, [searcher], jobs, change=change)
        trials, speakers = Trials(searcher, utterances, searched), by_speaker(utterances)
        results["conditions"][name + (f", noise at {snr} dB" if snr else "")] = trials.figures()
        for speaker in speakers if not snr and 1 < len(speakers) <= MOST_SPEAKERS_LISTED else ():
            results["conditions"][f"{name}: {speaker}"] = trials.figures(
                np.flatnonzero([u.speaker == speaker for u in utterances])
            )
        return tones

    measure("test", spread(test, NOISY_UTTERANCES), spotters["default"], NOISE_SNRS[-1])
    unseen = sentences(read_utterances(data / "unseen_test"), language) if (data / "unseen_test").is_dir() else []
    if unseen:
        searcher = spotter(commonest_words(unseen, language, keyword_count(language)))
        tones, *_ = [measure("unseen", unseen, searcher, snr) for snr in (None, *NOISE_SNRS)]
        if head.verifiers.tone:
            results["tones"]["unseen"] = _confusions(tones, language.inventory)
    write_json(model.parent / "kws_results.json", results)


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
