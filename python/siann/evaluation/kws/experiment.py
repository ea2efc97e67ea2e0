"""The comparisons in a recipe's report: every method on the test split, then unseen speech, noise and tone."""

from collections.abc import Callable, Mapping, Sequence
from pathlib import Path
from typing import Any

import numpy as np

from siann.acoustic.align import Aligner
from siann.audio.distort import add_noise
from siann.audio.source import SAMPLE_RATE, read_audio
from siann.evaluation.kws.scoring import Searched, Trials, aligned_words, unit_times
from siann.files import read_json, write_json
from siann.kaldi.data import Utterance, by_speaker, read_utterances, spread
from siann.kws.hearing import Hearing
from siann.kws.methods import PAPER_METHODS
from siann.kws.spotter import Spotter
from siann.kws.tone import CLASSES_OF_TONES, contour_loglikes, tone_features, tone_log_probabilities
from siann.parallel import parallel_map
from siann.text.taiwanese import TONE_CLASSES
from siann.text.words import Language
from siann.training.kws.nbest import read_nbest
from siann.training.kws.tone import finals
from siann.training.kws.trials import commonest_words, tone_twins
from siann.training.vary import seeded

NOISE_SNRS = (20, 10)
NOISY_UTTERANCES = 800
SENTENCE_WORDS = 3
MOST_SPEAKERS_LISTED = 5


def keyword_count(language: Language) -> int:
    return 40 if language.tonal else 20


def sentences(utterances: Sequence[Utterance]) -> list[Utterance]:
    return [u for u in utterances if len(u.text.split()) >= SENTENCE_WORDS]


def run_experiment(
    model: Path, data: Path, *, keywords: Path | None, nbest: Path | None, lexicon: Path | None, jobs: int
) -> None:
    """Writes kws_results.json beside the model folder."""
    aligner, test = Aligner(model, lexicon=lexicon), read_utterances(data / "test")
    language, arrays = aligner.language, aligner.model.folder.arrays("kws")
    notes = read_json(model.parent / "kws_fit.json")
    listed = keywords or commonest_words(test, language, keyword_count(language))

    def spotter(words: Path | list[str], method: str = "default") -> Spotter:
        return Spotter(words, aligner.model, method=method, near_misses=True, lexicon=lexicon)

    defaults = [method for method in arrays["methods"] if method.startswith("default")]
    spotters = {method: spotter(listed, method) for method in (*defaults, *(PAPER_METHODS if language.tonal else ()))}
    results: dict[str, Any] = {"fit": notes, "conditions": {}}
    lists = None
    if nbest:
        penalty = notes["insertion_penalty"]["chosen"]
        results["phone_error_rate"] = read_json(nbest / "error_rates.json")[penalty]
        lists = read_nbest(nbest, penalty, language.phones)
    pairs = tone_twins(spotters["default"].keywords, language) if language.tonal else {}
    rivals = [spotter(list(pairs.values()), method) for method in defaults] if pairs else []
    searched, tones = search(
        aligner, test, [*spotters.values(), *rivals], jobs, nbest=lists, tone_model=arrays.get("tone")
    )
    trials = {method: Trials(own, test, searched, which) for which, (method, own) in enumerate(spotters.items())}
    results["methods"] = {method: {**own.figures(), "curve": own.curve()} for method, own in trials.items()}
    results["conditions"]["test"] = results["methods"]["default"]
    results["keywords"] = trials["default"].by_keyword()
    if language.tonal:
        results["tones"] = {"test": _confusions(tones)}
    if rivals:
        results["tone_pairs"] = {
            method: _pair_results(trials[method], Trials(rival, test, searched, len(spotters) + i), list(pairs))
            for i, (method, rival) in enumerate(zip(defaults, rivals, strict=True))
        }

    def measure(name: str, utterances: list[Utterance], own: Spotter, snr: int | None) -> list[np.ndarray]:
        change = (lambda u, samples: add_noise(samples, snr, seeded(u.id, snr))) if snr else None
        searched, tones = search(aligner, utterances, [own], jobs, change=change, tone_model=arrays.get("tone"))
        trials, speakers = Trials(own, utterances, searched), by_speaker(utterances)
        results["conditions"][name + (f", noise at {snr} dB" if snr else "")] = trials.figures()
        for speaker in speakers if not snr and 1 < len(speakers) <= MOST_SPEAKERS_LISTED else ():
            results["conditions"][f"{name}: {speaker}"] = trials.figures(
                np.flatnonzero([u.speaker == speaker for u in utterances])
            )
        return tones

    measure("test", spread(test, NOISY_UTTERANCES), spotters["default"], NOISE_SNRS[-1])
    unseen = sentences(read_utterances(data / "unseen_test")) if (data / "unseen_test").is_dir() else []
    if unseen:
        own = spotter(commonest_words(unseen, language, keyword_count(language)))
        tones, *_ = [measure("unseen", unseen, own, snr) for snr in (None, *NOISE_SNRS)]
        if language.tonal:
            results["tones"]["unseen"] = _confusions(tones)
    write_json(model.parent / "kws_results.json", results)


def search(
    aligner: Aligner,
    utterances: Sequence[Utterance],
    spotters: Sequence[Spotter],
    jobs: int,
    *,
    nbest: Mapping[str, list[np.ndarray]] | None = None,
    change: Callable[[Utterance, np.ndarray], np.ndarray] | None = None,
    tone_model: Any = None,
) -> tuple[list[Searched], list[np.ndarray]]:
    """Also, with a tone model, each syllable's true class and its classes by the GMM and by default."""

    def search_one(utterance: Utterance) -> tuple[Searched, np.ndarray]:
        samples = read_audio(utterance.source)
        hearing = Hearing(spotters[0].units, aligner.model, change(utterance, samples) if change else samples)
        if nbest is not None:
            hearing.nbest = nbest.get(utterance.id, [])
        words, tones = aligned_words(aligner, hearing, utterance), np.zeros((0, 3), int)
        if tone_model:
            spans, true, _ = finals(words)
            features = tone_features(hearing.track, spans)
            by_tone = np.exp(tone_log_probabilities(tone_model, features, hearing.prosody, spans))
            by_default = (by_tone @ np.eye(len(TONE_CLASSES))[CLASSES_OF_TONES]).argmax(axis=1)
            by_gmm = CLASSES_OF_TONES[contour_loglikes(tone_model, features).argmax(axis=1)]
            tones = np.column_stack([CLASSES_OF_TONES[true], by_gmm, by_default])
        hits = [spotter.search(hearing) for spotter in spotters]
        return Searched(len(samples) / SAMPLE_RATE, unit_times(words, tonal=aligner.language.tonal), hits), tones

    results = list(parallel_map(search_one, utterances, jobs, "searching"))
    return [searched for searched, _ in results], [tones for _, tones in results]


def _confusions(tones: Sequence[np.ndarray]) -> dict[str, np.ndarray]:
    rows, size = np.concatenate(tones), len(TONE_CLASSES)
    columns = {"gmm": rows[:, 1], "default": rows[:, 2]}
    return {
        name: np.bincount(rows[:, 0] * size + heard, minlength=size * size).reshape(size, size)
        for name, heard in columns.items()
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
