"""Every method's figures on the test split, from the code that `siann stress` runs."""

from collections import Counter
from pathlib import Path
from typing import Any

import numpy as np

from siann.evaluation.statistics import area_under_curve, share
from siann.evaluation.stress.metrics import accuracies, wrong_stress_auc
from siann.files import read_json, write_json
from siann.model.folder import ModelFolder
from siann.model.stress_head import StressHead
from siann.stress.methods import CORRECT, METHODS, UNSURE, WRONG, judge, misstress, misstress_evidence, verdicts
from siann.stress.table import Table, join_tables, load_table
from siann.stress.thesis.features import NAMES, NINE
from siann.training.stress.corpus_tables import MISMATCHED, MOVED, ORIGINAL, UNSPOKEN

SCATTERED_VOWELS = 1500


def run_experiment(model_dir: Path, measured: Path) -> None:
    """Writes stress_results.json beside the model folder."""
    head = ModelFolder(model_dir).stress
    train, copies = load_table(measured / "train.npz"), load_table(measured / "test.npz")
    test = copies.where(copies.words["copy"] == ORIGINAL)
    unseen = [load_table(path) for path in sorted(measured.glob("unseen_*.npz"))]
    is_new = ~np.isin(test.words["token"], train.words["token"]) & (test.words["stressed"] >= 0)
    results: dict[str, Any] = {"first_syllable": accuracies(test, np.zeros(len(test.words))), "methods": {}}
    results["pronunciation_auc"] = wrong_stress_auc(test, misstress_evidence(test, np.zeros(len(test.words))))
    for method in METHODS:
        judged = judge(method, head, test)
        results["methods"][method] = {
            **accuracies(test, judged.heard),
            "new_words": share((judged.heard == test.words["stressed"])[is_new]),
            "auc": wrong_stress_auc(test, misstress(method, head, test, judged.odds)),
            "odds_auc": wrong_stress_auc(test, judged.odds),
            "fell_back": int(judged.fell_back.sum()),
        }
        if unseen:
            other = join_tables(unseen)
            results["methods"][method]["unseen"] = accuracies(other, judge(method, head, other).heard)["accuracy"]
    results["verdicts"] = _verdict_figures(head, copies, read_json(measured / "measured.json")["unjudged"]["test"])
    known = test.labelled()
    results["positions"] = sorted([*key, n] for key, n in Counter(known.words[["count", "stressed"]].tolist()).items())
    results["vowels"] = {
        method: _vowel_errors(known, judge(method, head, known).heard) for method in ("svm", "default")
    }
    results["features"] = {
        name: known.syllables["thesis"][:SCATTERED_VOWELS, NAMES.index(name)].round(2) for name in NINE
    }
    results["features"]["is_stressed"] = known.is_stressed[:SCATTERED_VOWELS]
    write_json(model_dir.parent / "stress_results.json", results)


def _verdict_figures(head: StressHead, copies: Table, unjudged: dict[str, int]) -> dict[str, Any]:
    judged = judge("default", head, copies)
    outcome = verdicts("default", head, copies, judged.odds)
    words = copies.words
    is_own, is_unspoken = np.isin(words["copy"], (ORIGINAL, UNSPOKEN)), words["copy"] == UNSPOKEN
    chance = np.where(is_unspoken, 0, misstress("default", head, copies, judged.odds))
    is_wrong, is_labelled = words["is_wrong"] == 1, words["is_wrong"] >= 0
    is_moved, is_known = ((words["copy"] == copy) & (words["stressed"] >= 0) for copy in (MOVED, ORIGINAL))
    is_missed = is_unspoken & ~is_wrong & (np.bitwise_count(words["accepted"]) == 1)
    # Words without a verdict, mostly monosyllables, count as having no chance of being wrong.
    scores = np.concatenate([chance[is_labelled], np.zeros(unjudged["wrong"] + unjudged["right"])])
    labels = np.concatenate([is_wrong[is_labelled], np.ones(unjudged["wrong"]), np.zeros(unjudged["right"])])
    return {
        "precision": share(is_wrong[is_labelled & (outcome == WRONG)]),
        "recall": share(outcome[is_wrong] == WRONG),
        "false_corrections": share(outcome[words["is_wrong"] == 0] == WRONG),
        "correct_is_right": share(~is_wrong[is_labelled & (outcome == CORRECT)]),
        "unsure": share(outcome[is_own] == UNSURE),
        "unspoken": share(is_unspoken[is_own]),
        "wrong_unspoken": share(is_unspoken[is_wrong]),
        "strict_accuracy": share((judged.heard == words["stressed"])[is_known | is_missed]),
        "strict_auc": wrong_stress_auc(copies, chance),
        "mismatched_unsure": share(outcome[words["copy"] == MISMATCHED] == UNSURE),
        "moved_heard": share((judged.heard == words["stressed"])[is_moved]),
        "correlation": np.corrcoef(scores, labels)[0, 1] if labels.any() and not labels.all() else np.nan,
        "other_lexicon_auc": _other_lexicon_auc(head, copies.where(is_known & (words["is_wrong"] != 1))),
    }


def _other_lexicon_auc(head: StressHead, table: Table) -> float:
    """How well misstress tells the true lexicon from one that has each word's stress on another syllable."""
    words = table.words.copy()
    shifts = np.random.default_rng(0).integers(1, words["count"])
    words["accepted"] = 1 << ((words["stressed"] + shifts) % words["count"])
    tables = (table, Table(words, table.syllables))
    chances = np.concatenate(
        [misstress("default", head, either, judge("default", head, either).odds) for either in tables]
    )
    return area_under_curve(chances, np.arange(len(chances)) >= len(words))


def _vowel_errors(table: Table, heard: np.ndarray) -> dict[str, list[int]]:
    """For each vowel: stressed ones missed and in all, then unstressed ones chosen and in all."""
    is_heard, stressed, vowels = table.places == heard[table.owners], table.is_stressed, table.syllables["vowel"]
    masks = (stressed & ~is_heard, stressed, ~stressed & is_heard, ~stressed)
    return {vowel: [int(np.sum(mask & (vowels == vowel))) for mask in masks] for vowel in np.unique(vowels).tolist()}
