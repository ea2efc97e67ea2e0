import re

import numpy as np
import pytest
from helpers import run
from siann.evaluation.kws.metrics import Curve, Detection, term_weighted_values
from siann.evaluation.statistics import area_under_curve, share
from sklearn.metrics import roc_auc_score


@pytest.mark.parametrize("seed", range(3))
def test_atwv_and_mtwv_match_kaldi(tmp_path, seed):
    random = np.random.default_rng(seed)
    references = {
        (k, u): [(t, t + 0.5) for t in (1, 5)[: random.integers(1, 3)]]
        for k, u in np.ndindex(3, 10)
        if random.random() < 0.5
    }
    scores = iter(random.permutation(90) / 100 + 0.055)
    hits = [
        Detection(k, u, t := random.choice([1, 1.2, 3, 5]), t + 0.5, next(scores)) for k, u, _ in np.ndindex(3, 10, 2)
    ]
    lines = (f"K{k} {u + 1} {a * 100:.0f} {b * 100:.0f} 1\n" for (k, u), spans in references.items() for a, b in spans)
    (tmp_path / "ref").write_text("".join(lines))

    def kaldi(threshold):
        kept = sorted((h for h in hits if h.score >= threshold), key=lambda h: -h.score)
        (tmp_path / "hyp").write_text(
            "".join(f"K{h.keyword} {h.utterance + 1} {h.start * 100:.0f} {h.end * 100:.0f} 1\n" for h in kept)
        )
        return float(
            re.search(
                r"aproximate ATWV = (\S+)", run("compute-atwv", 36000, "ark,t:ref", "ark,t:hyp", cwd=tmp_path).stdout
            )[1]
        )

    atwv, mtwv = term_weighted_values(hits, references, 36000, 0.5)
    assert atwv == pytest.approx(kaldi(0.5), abs=1e-3)
    assert mtwv == pytest.approx(max(0, *(kaldi(hit.score) for hit in hits)), abs=1e-3)


def test_equal_error_rate_matches_kaldi():
    truth = np.arange(4000).reshape(4, -1) % 4 == 0
    scores = np.random.default_rng(0).normal(2.0 * truth)
    lines = "".join(
        f"{score} {'non' * (not true)}target\n"
        for score, true in zip(scores.ravel(), truth.ravel().tolist(), strict=True)
    )
    assert Curve(scores, truth).equal_error_rate() == pytest.approx(
        float(run("compute-eer", "-", stdin=lines.encode()).stdout), abs=0.15
    )


def test_a_missed_candidate_stays_a_miss():
    scores, truth = np.array([[9, 8, -np.inf, -np.inf, 1, -np.inf, -np.inf, -np.inf]]), np.arange(8)[None] < 4
    assert Curve(scores, truth).equal_error_rate() == 50
    assert Curve(scores, truth).recall(1000, hours=1) == 50


def test_recall_at_false_alarms_by_hand():
    curve = Curve(np.array([[9.0, 8, 7, 6], [5, 4, 3, 2]]), np.array([[1, 0, 1, 0], [1, 0, 1, 0]], bool))
    assert [curve.recall(1, hours) for hours in (0.4, 0.5, 1, 1.5)] == [25, 50, 75, 100]
    assert curve.threshold_for(1, hours=0.5) == 6.5


def test_auc_with_ties_matches_scikit_learn():
    random = np.random.default_rng(0)
    scores, truth, weights = random.integers(5, size=99), random.random(99) < 0.3, random.integers(3, size=99)
    assert area_under_curve(scores, truth, weights) == pytest.approx(
        roc_auc_score(truth, scores, sample_weight=weights)
    )


def test_wilsons_interval():
    assert share(np.arange(10) < 8) == pytest.approx({"value": 80, "low": 49.0, "high": 94.3, "count": 10}, abs=0.05)


@pytest.mark.parametrize("seed", range(5))
def test_a_condensed_curve_gives_the_figures_of_every_threshold(monkeypatch, seed):
    random = np.random.default_rng(seed)
    truth, weights = random.random((6, 40)) < 0.1, random.integers(3, size=40)
    scores = np.where(random.random(truth.shape) < 0.3, -np.inf, random.normal(truth).round(1))
    scores[~truth & (random.random(truth.shape) < 0.1)] = np.nan
    whole = Curve(scores, truth).equal_error_rate(weights)
    monkeypatch.setattr("siann.training.kws.curve.EXACT_FALSE_ALARMS", 0)
    curve = Curve(scores, truth)
    assert len(curve.thresholds) < len(np.unique(scores)) and curve.equal_error_rate(weights) == pytest.approx(whole)
    counts = [
        [((scores >= least) & side).sum(axis=0) @ weights for side in (truth, ~truth)]
        for least in (np.inf, *scores[np.isfinite(scores)])
    ]
    best = max(hits for hits, alarms in counts if alarms <= 18)
    assert curve.recall(3, 1, weights) == pytest.approx(100 * best / (truth.sum(axis=0) @ weights))
