"""The stress report: the thesis's tables and plots beside ours."""

from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any

import numpy as np

from siann.evaluation.alignment_section import alignment_section
from siann.evaluation.document import Section, html, markdown, number, opening, titled
from siann.evaluation.kws.report import conditions_section
from siann.files import read_json, write_text
from siann.model.folder import ModelFolder
from siann.stress.methods import RULES
from siann.stress.thesis.features import NINE
from siann.stress.thesis.two_stage import CLASSIFIERS, LIKELIHOOD_RULES, NEAREST
from siann.text.languages import language_of
from siann.training.kws.trials import fair_keywords

THESIS = {
    "svm": "90.4 / 86.9 / 85.7",
    "max-stressed": "75.6",
    "min-unstressed": "69.3",
    "max-difference": "85.4",
    "tepperman": "72.5",
}
THESIS |= {"median-pitch": "83.6", "mean-volume": "61.5", **dict.fromkeys(NEAREST, "81.6 (mean of k)")}
VERDICT_FIGURES = {
    "precision": "words called wrong that the listeners marked wrong (precision)",
    "recall": "words marked wrong that were called wrong (recall)",
    "false_corrections": "accepted words that were called wrong",
    "correct_is_right": "words called correct that the listeners accepted",
    "unsure": "words called unsure",
    "unspoken": "words taken as not spoken, which are unsure and have no scores",
    "wrong_unspoken": "words marked wrong that were taken as not spoken",
    "strict_accuracy": "accuracy, if a word taken as not spoken counts as an error",
    "mismatched_unsure": "words called unsure when the text is another utterance's",
    "moved_heard": "stress heard where resynthesis moved it (synthetic)",
}
Results = Mapping[str, Any]


def write_stress_report(data: Path, exp: Path, systems: Sequence[str], command: str) -> None:
    language = language_of(ModelFolder(exp / "model").inventory)
    title = titled(language, "lexical stress")
    results = {system: read_json(exp / system / "stress_results.json") for system in systems}
    final, grid = results[systems[-1]], read_json(exp / "grid/grid.json")
    keywords = {system: read_json(exp / system / "kws_results.json") for system in systems}
    sections = [
        _headline(results),
        _verdicts(final["verdicts"]),
        _methods(final),
        _feature_sets(grid),
        _components(grid),
    ]
    sections += [_positions(final["positions"]), _vowels(final["vowels"]), _features(final["features"])]
    sections += [
        conditions_section("Keywords", f"The test split's commonest {fair_keywords(language)}.", keywords),
        alignment_section(exp),
    ]
    paragraphs = opening(read_json(data / "corpus.json"), command, "speechocean762")
    write_text(exp / "report.html", html(title, paragraphs, sections))
    write_text(exp / "RESULTS.md", "\n\n".join([f"# {title}", *paragraphs, markdown(sections)]))


def _headline(systems: Mapping[str, Results]) -> Section:
    final_system, final = list(systems.items())[-1]
    first, default = final["first_syllable"], final["methods"]["default"]
    chosen = [("svm", final_system), *(("default", system) for system in systems)]
    rows: list[list[object]] = [
        ["always the first syllable", None, first["accuracy"], first["balanced"], None, None, None, None],
        [
            "pronunciation evidence alone",
            final_system,
            None,
            None,
            None,
            None,
            number(final["pronunciation_auc"], 2),
            None,
        ],
    ]
    for method, system in chosen:
        figures = systems[system]["methods"][method]
        label = "two stages, GMM then SVM" if method == "svm" else method
        rows.append(
            [
                label,
                system,
                figures["accuracy"],
                figures["balanced"],
                figures["new_words"],
                number(figures["odds_auc"], 2),
                number(figures["auc"], 2),
                figures.get("unseen"),
            ]
        )
    text = (
        f"Test split, in %, with 95 % intervals. Accuracy counts the {default['accuracy']['count']} polysyllables "
        "that listeners accepted and on whose stress the lexicon is unambiguous; "
        f"{default['new_words']['count']} of them are words absent from training. "
        f"Balanced accuracy is the mean over stress on syllable 1 or 2 of words with 2 or 3 syllables. "
        f"The AUC is against {default['auc'].get('count', 0)} polysyllables marked wrong. "
        "Words taken as not spoken are left out here, and counted under Verdicts. "
        "The AUC is given for a method's stress evidence alone, and for `misstress`, which adds siann's own measure "
        "of how well the word is pronounced. That measure is no part of the thesis."
    )
    if "unseen" in default:
        text += (
            f" The unseen set has {default['unseen']['count']} words, none of which this run trained or calibrated on."
        )
    return Section(
        "Accuracy",
        text,
        (
            *("method", "model", "accuracy", "balanced", "words absent from training"),
            *("AUC, stress alone", "AUC, with pronunciation", "unseen set"),
        ),
        rows,
    )


def _verdicts(figures: Results) -> Section:
    rows: list[list[object]] = [
        [f"{label}, %", figures[name], figures[name]["count"]] for name, label in VERDICT_FIGURES.items()
    ]
    strict = figures["strict_auc"]
    rows.append(
        ["AUC of misstress, if a word taken as not spoken has the least", number(strict, 2), strict.get("count")]
    )
    rows.append(
        [
            "correlation of misstress with the listeners' stress score, all words",
            number(figures["correlation"], 2),
            None,
        ]
    )
    rows.append(
        ["AUC of misstress against a lexicon with the stress moved", number(figures["other_lexicon_auc"], 3), None]
    )
    return Section(
        "Verdicts", "The default method with the final model, on the test split.", ("figure", "value", "of"), rows
    )


def _methods(results: Results) -> Section:
    methods = {
        name: results["methods"][name] for name in ("default", *CLASSIFIERS, *LIKELIHOOD_RULES, *NEAREST, *RULES)
    }
    rows = [
        [
            name,
            figures["accuracy"],
            figures["balanced"],
            *(share["value"] for share in figures["by_count"].values()),
            figures["new_words"]["value"],
            number(figures["odds_auc"]["value"], 2),
            THESIS.get(name),
        ]
        for name, figures in methods.items()
    ]
    text = "Test accuracy in %. For want of examples of their length, "
    text += f"{methods['svm']['fell_back']} words fell back from stage 2 to `max-difference`."
    header = (
        "method",
        "all",
        "balanced",
        "2 syllables",
        "3",
        "4",
        "new words",
        "AUC of the odds alone",
        "the thesis, on its own corpus",
    )
    return Section("Every method", text, header, rows)


def _feature_sets(grid: Results) -> Section:
    sets = grid["sets"]
    rows = [
        [
            name,
            figures["components"],
            figures["vowel_accuracy"],
            figures["development"]["svm"],
            *(figures["test"][m]["accuracy"]["value"] for m in CLASSIFIERS),
        ]
        for name, figures in sets.items()
    ]

    def draw(axis: Any) -> None:
        for method, marker in zip(CLASSIFIERS, "osx", strict=True):
            axis.plot(
                [figures["test"][method]["accuracy"]["value"] for figures in sets.values()],
                list(sets),
                marker,
                label=method,
            )
        axis.set_xlabel("test accuracy, %")
        axis.grid(axis="y", color="0.9")
        axis.legend()

    steps = ", ".join(f"{name} {accuracy:.1f}" for name, accuracy in grid["selection"])
    text = (
        f"Accuracy in %. Settings come from three speaker-disjoint 15:7 splits "
        f"of the training and development speech, which chose `{grid['chosen']}`. "
        f"Forward selection added, with its vowel accuracy: {steps}."
    )
    return Section(
        "Feature sets",
        text,
        ("features", "stage 1 components", "test vowels", "three splits: svm", *(f"test: {m}" for m in CLASSIFIERS)),
        rows,
        draw,
    )


def _components(grid: Results) -> Section:
    chosen = grid["sets"][grid["chosen"]]

    def draw(vowels: Any, words: Any, svm: Any) -> None:
        for name, figures in grid["sets"].items():
            vowels.plot(
                list(figures["by_components"]),
                list(figures["by_components"].values()),
                color="C0" if name == grid["chosen"] else "0.8",
                zorder=name == grid["chosen"],
            )
        vowels.set(title="stage 1 (chosen set in blue)", xlabel="components", ylabel="accuracy, %")
        for name, curve in chosen["curves"].items():
            if name.startswith("gmm"):
                words.plot(
                    range(1, len(curve) + 1),
                    curve,
                    f"C{name[-1]}" + ("--" if "pca" in name else "-"),
                    label=f"{name} syllables",
                )
        words.set(title="stage 2, GMM", xlabel="components")
        if chosen["curves"]:
            words.legend(fontsize=7)
            surface = np.reshape(next(iter(chosen["curves"].values())), (10, 7))
            svm.figure.colorbar(svm.imshow(surface, origin="lower", extent=(-1.5, 5.5, -10.5, -0.5), aspect="auto"))
        svm.set(title="stage 2, SVM, shortest words", xlabel="log2 C", ylabel="log2 γ")

    return Section("Accuracy against settings", "Means over the three splits.", draw=draw, panels=(1, 3))


def _positions(positions: Sequence[Sequence[int]]) -> Section:
    counts = {(count, place): words for count, place, words in positions}
    longest = max(count for count, _ in counts)
    rows = [
        [count, *(counts.get((count, place), 0) if place < count else None for place in range(longest))]
        for count in range(2, longest + 1)
    ]
    return Section(
        "Stress position by syllable count",
        "Test words.",
        ("syllables", *(f"on {place + 1}" for place in range(longest))),
        rows,
    )


def _vowels(errors: Mapping[str, Mapping[str, Sequence[int]]]) -> Section:
    def draw(*axes: Any) -> None:
        for axis, column, title in zip(
            axes, (0, 2), ("stressed, but not heard so", "unstressed, but heard as stressed"), strict=True
        ):
            vowels = sorted(errors["svm"], key=lambda vowel: -errors["svm"][vowel][column])
            for side, (method, figures) in enumerate(errors.items()):
                axis.bar(
                    np.arange(len(vowels)) + 0.4 * side - 0.2,
                    [figures[vowel][column] for vowel in vowels],
                    0.4,
                    label=method,
                )
            axis.set_xticks(
                range(len(vowels)), [f"{vowel}\n{errors['svm'][vowel][column + 1]}" for vowel in vowels], fontsize=7
            )
            axis.set(title=title, ylabel="errors", xlabel="vowel, and how many there are")
            axis.legend()

    return Section("Errors by vowel", draw=draw, panels=(1, 2))


def _features(features: Mapping[str, Sequence[float]]) -> Section:
    def draw(*axes: Any) -> None:
        for label, side in (("unstressed", False), ("stressed", True)):
            figures = {name: np.array(features[name])[np.array(features["is_stressed"]) == side] for name in NINE}
            for axis, name in zip(axes, NINE, strict=False):
                axis.hist(
                    figures[name],
                    np.linspace(min(features[name]), max(features[name]) + 1e-3, 30),
                    alpha=0.5,
                    label=label,
                )
                axis.set(xlabel=name, yticks=[])
            for axis, (x, y) in zip(
                axes[len(NINE) :], (("medianP", "meanV"), ("medianP", "D"), ("meanV", "D")), strict=True
            ):
                axis.scatter(figures[x], figures[y], 4, alpha=0.5)
                axis.set(xlabel=x, ylabel=y)
        axes[0].legend(fontsize=8)

    return Section("The nine features", "Test vowels. P is pitch, V volume and D duration.", draw=draw, panels=(3, 4))
