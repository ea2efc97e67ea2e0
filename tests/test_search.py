import itertools

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from siann.acoustic.viterbi import GraphBuilder, best_path, score_segments, viterbi
from siann.kws.evidence import EVIDENCE
from siann.kws.methods import method_scores
from siann.kws.overlaps import without_overlaps
from siann.kws.paper.mismatch import mismatch
from siann.kws.paper.rank import rank_ratios, rank_scores
from siann.model.classifiers import Linear
from siann.model.keyword_head import KeywordMethod, RankCurves
from siann.training.kws.costs import confusion_costs, edit_pairs, penalty_costs
from siann.training.kws.paper import with_papers_tree

SEEDS = st.integers(0, 10**6)


def chain_score(loglikes, columns):
    """By trying every way to share the frames among the states."""
    cuts = ((0, *inner, len(loglikes)) for inner in itertools.combinations(range(1, len(loglikes)), len(columns) - 1))
    return max(
        (sum(loglikes[a:b, c].sum() for a, b, c in zip(cut, cut[1:], columns, strict=False)) for cut in cuts),
        default=-np.inf,
    )


def chains(*columns):
    builder = GraphBuilder()
    start = builder.state()
    for label, chain in enumerate(columns):
        builder.end(builder.chain([start], chain), label)
    return builder.build()


@given(SEEDS)
def test_the_best_path_through_any_graph(seed):
    random = np.random.default_rng(seed)
    loglikes, weights, builder = random.normal(size=(5, 3)).astype("f"), random.normal(size=(4, 3)), GraphBuilder()
    for column in (0, 0, 1, 2):
        builder.state(column)
    for source, target in np.ndindex(4, 3):
        builder.arc(source, target + 1, weights[source, target])
    builder.end(3)

    def score(path):
        return loglikes[range(5), np.array(path) - 1].sum() + weights[[0, *path[:-1]], np.array(path) - 1].sum()

    every = ((*path, 3) for path in itertools.product((1, 2, 3), repeat=4))
    assert score(best_path(loglikes, builder.build(), 0, np.inf).tolist()) == pytest.approx(
        max(map(score, every)), abs=1e-4
    )


@given(SEEDS)
def test_segment_scores(seed):
    loglikes, columns = np.random.default_rng(seed).normal(size=(9, 4)).astype("f"), [(0, 1), (2, 3, 1)]
    spans = np.array([[0, 2], [1, 9]])
    expected = [[chain_score(loglikes[a:b], chain) for chain in columns] for a, b in spans]
    np.testing.assert_allclose(
        score_segments(loglikes, chains(*columns), np.zeros(2, int), spans, 2), expected, atol=1e-4
    )


@given(SEEDS)
def test_a_search_from_anywhere_finds_the_best_stretch(seed):
    loglikes = np.random.default_rng(seed).normal(size=(9, 3)).astype("f")
    ends = viterbi(loglikes, chains((0, 1, 2)), 0, np.inf, -np.inf, True, False)[0]
    best = ends[ends["score"].argmax()]
    expected = max((chain_score(loglikes[a:b], (0, 1, 2)), a, b) for a, b in itertools.combinations(range(10), 2))
    assert (best["score"], best["start"], best["end"]) == pytest.approx(expected, abs=1e-4)


@given(SEEDS)
def test_the_mismatch_recurrence_against_every_edit_path(seed):
    random = np.random.default_rng(seed)
    q, p = random.integers(3, size=random.integers(1, 6)), random.integers(3, size=random.integers(1, 4))
    sub, ins, dele = random.random((3, 3, 3))

    def paths(i, j):
        """The cost and first decoded phone of every path that ends at (i, j)."""
        if j == 0:
            yield sub[q[i], p[0]], i
        if i and j:
            yield from ((cost + sub[q[i], p[j]], first) for cost, first in paths(i - 1, j - 1))
        if i:
            yield from ((cost + ins[q[i], p[j]], first) for cost, first in paths(i - 1, j))
        if j:
            yield from ((cost + dele[p[j - 1], p[j]], first) for cost, first in paths(i, j - 1))

    for i, (distance, begin) in enumerate(zip(*mismatch(q, p, sub, ins, dele), strict=True)):
        every = list(paths(i, len(p) - 1))
        assert distance * len(p) == pytest.approx(min(every)[0])
        assert distance * len(p) == pytest.approx(min(cost for cost, first in every if first == begin))


def test_overlapping_hits_of_one_keyword_are_one():
    rows = np.array([(0, 0, 50, 1), (0, 10, 60, 2), (0, 58, 100, 1), (1, 10, 60, 0)]).T
    assert sorted(without_overlaps(*rows)) == [1, 2, 3]


def test_edit_pairs():
    assert edit_pairs([1, 2, 3, 4, 5], [9, 1, 7, 3, 5]) == [(-1, 9), (1, 1), (2, 7), (3, 3), (4, -1), (5, 5)]


def test_cost_tables_by_hand():
    costs = confusion_costs([(0, 0)] * 10 + [(0, 1)] * 2 + [(0, -1)], 2, 4.5)
    np.testing.assert_allclose(costs.substitution, [[0, np.log(5.5 / 0.5)], [np.log(15.5 / 2.5), 0]])
    assert (costs.insertion == 4.5).all() and (costs.deletion == 4.5).all()
    wins, contests = np.array([[0, 0], [2500, 0]]), np.full((2, 2), 10000)
    assert penalty_costs(np.array([[wins, contests]] * 3)).substitution[1, 0] == pytest.approx(
        np.log(4) + 0.5, abs=1e-3
    )


def test_the_rank_ratio_score_by_hand():
    phones = np.array([0, 1, 4])
    ratios = rank_ratios(np.tile([9.0, 7, 5, 3, 1], (3, 1)), phones)
    model = RankCurves(a=np.full((5, 1), 0.25), b=np.full((5, 1), 2.0))
    np.testing.assert_allclose(rank_scores(model, phones, np.zeros(3, int), ratios), [100, 50, 100 / 17])


def test_a_hopeless_near_miss_scores_low_whatever_the_calibration_says():
    evidence = np.ones(3, EVIDENCE)
    evidence["first_pass"], evidence["is_accent"] = (60, 5, -400), False
    method = KeywordMethod("default", 5.0, threshold=3.0, calibration=Linear({"rank": 0.0}, bias=3.0))
    assert method_scores(method, evidence) == pytest.approx([0.5, 0.5, 0], abs=1e-6)


def test_the_papers_decision_tree():
    cases = [(0, 70, -20), (0, 69, -7), (0, 50, -7), (0, 69, -8), (0, 49, 0), (-9, 100, 0)]
    evidence = np.array(cases, [("first_pass", "f"), ("rank", "f"), ("contour", "f")])
    scores = method_scores(with_papers_tree(KeywordMethod("cm", -1, spread=10)), evidence)
    assert (scores >= 0.5).tolist() == [True, True, True, False, False, False]
