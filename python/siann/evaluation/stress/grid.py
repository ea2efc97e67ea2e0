"""The thesis's experiment: every feature set and setting, chosen on three speaker-disjoint splits."""

from collections.abc import Sequence
from pathlib import Path
from typing import Any

from siann.errors import SiannError
from siann.evaluation.stress.metrics import accuracies
from siann.files import write_json
from siann.model.folder import write_model
from siann.model.stress_head import TwoStage
from siann.parallel import parallel_map
from siann.stress.table import join_tables, load_table
from siann.stress.thesis.features import NAMES, NINE
from siann.stress.thesis.two_stage import CLASSIFIERS, two_stage_scores
from siann.training.stress.corpus_tables import ORIGINAL
from siann.training.stress.two_stage import fit_two_stage, forward_selection, speaker_splits, vowel_accuracy

FIXED_SETS = (
    *("meanV+D", "medianP+medianV", "meanP+meanV", "medianP+meanV", "medianP+D", "medianP+medianV+D"),
    *("meanP+meanV+D", "meanP+medianV+D", "medianP+meanV+D"),
)
# The thesis's future work: quartiles; and the relative length that its duration feature was perhaps meant to be.
FURTHER_SETS = {"all nine, Q1 and Q3": (*NINE, "q1P", "q3P", "q1V", "q3V"), "all nine and R": (*NINE, "R")}


def run_grid(measured: Path, target: Path, *, feature_set: str | None, jobs: int) -> None:
    train, dev, test = (load_table(measured / f"{split}.npz") for split in ("train", "dev", "test"))
    train, dev, test = (table.where(table.words["copy"] == ORIGINAL).labelled() for table in (train, dev, test))
    dev.words["speaker"] += train.words["speaker"].max(initial=0) + 1
    if min(len(train.words), len(dev.words), len(test.words)) < 2:
        raise SiannError("each split needs polysyllables whose stress is known; add speech or labels")
    selected, selection = forward_selection(train)
    sets = {
        **{name: name.split("+") for name in FIXED_SETS},
        "forward selection": selected,
        "all nine": NINE,
        **FURTHER_SETS,
    }
    if feature_set:
        if unknown := set(feature_set.split("+")) - set(NAMES):
            raise SiannError(f"no feature is named {unknown.pop()}; join some of these with +: {' '.join(NAMES)}")
        sets = {feature_set: feature_set.split("+")}
    splits = speaker_splits(join_tables([train, dev]))

    def fit_and_test(names: Sequence[str]) -> tuple[dict[str, Any], TwoStage]:
        model, sweeps = fit_two_stage(names, splits, train)
        tested = {m: accuracies(test, test.best(two_stage_scores(m, model, test)[0])) for m in CLASSIFIERS}
        return {"names": names, **sweeps, "vowel_accuracy": vowel_accuracy(model.vowels, test), "test": tested}, model

    fitted = list(parallel_map(fit_and_test, list(sets.values()), jobs, "feature sets"))
    results = dict(zip(sets, (result for result, _ in fitted), strict=True))
    # R and the quartiles are reported, but the thesis's own sets are the ones that compete.
    best = max(
        (name for name in results if name not in FURTHER_SETS), key=lambda name: results[name]["development"]["svm"]
    )
    write_model(target, two_stage=fitted[list(sets).index(best)][1])
    write_json(target / "grid.json", {"sets": results, "chosen": best, "selection": selection})
