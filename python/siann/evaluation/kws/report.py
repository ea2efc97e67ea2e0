"""The keyword report: the paper's tables and plots beside ours."""

from collections.abc import Mapping, Sequence
from pathlib import Path
from statistics import NormalDist
from typing import Any

import numpy as np

from siann.evaluation.alignment_section import alignment_section
from siann.evaluation.document import Section, html, markdown, number, opening, titled
from siann.evaluation.statistics import share
from siann.files import read_json, write_text
from siann.kws.methods import PAPER_PASSES, WITHOUT_TONE
from siann.model.folder import ModelFolder
from siann.model.keyword_head import KeywordHead
from siann.text.languages import language_of
from siann.text.words import Language
from siann.training.kws.trials import fair_keywords

JOB = "keyword spotting"
VERIFIERS = {"": "alone", "+rank": "+ rank ratio", "+rank+tone": "+ tone"}
PAPER_RATES = {"hmm": "46.5 / 26.5 / 26.5", "cm": "34.0 / 28.4 / 27.3", "pm": "39.4 / 34.6 / 33.7", "ld": "42.2"}
FIGURES = (
    "keywords",
    "positive trials",
    "equal error rate, %",
    "recall at 1 false alarm, %",
    "ATWV",
    "MTWV",
    "at the threshold: recall, % / false alarms",
)
TRIALS = (
    "A trial is a keyword and an utterance. False alarms are per keyword per hour. "
    "Brackets hold 95 % intervals, from resampling utterances."
)
Results = Mapping[str, Any]


def figure_cells(figures: Results) -> list[object]:
    at_threshold = f"{number(figures['accepted_recall'])} / {figures['accepted_alarms']:.1f}"
    return [
        figures["keywords"],
        figures["positives"],
        figures["eer"],
        figures["recall"],
        number(figures["atwv"], 2),
        number(figures["mtwv"], 2),
        at_threshold,
    ]


def conditions_section(title: str, text: str, systems: Mapping[str, Results]) -> Section:
    rows = [
        [name, system, *figure_cells(figures["conditions"][name])]
        for name in next(iter(systems.values()))["conditions"]
        for system, figures in systems.items()
    ]
    return Section(title, f"{text} {TRIALS}".strip(), ("speech", "model", *FIGURES), rows)


def write_kws_report(data: Path, exp: Path, systems: Sequence[str], command: str) -> None:
    """The HTML page, and the Markdown that each search's RESULTS.md goes on to."""
    corpus = read_json(data / "corpus.json")
    folders = {system: ModelFolder(exp / system / "model") for system in systems}
    language = language_of(folders[systems[-1]].inventory)
    results = {system: read_json(exp / system / "kws_results.json") for system in systems}
    caveat = "The test split's voices are also in the training set. " * (
        corpus["kind"] in ("tw_placenames", "tw_dictionary", "suisiann")
    )
    if "unseen_test" in corpus["splits"]:
        caveat += "Unseen is speech that was not trained on: the sentences of `unseen_test`, "
        caveat += f"searched for their {fair_keywords(language)}. It shares its speakers with "
        caveat += "`unseen_dev`, so these are development figures if that half guided any choice, "
        caveat += "as `tw_unseen` did for siann's own design."
    sections = [conditions_section("The default method", caveat, results)]
    for speech in ("unseen", "test") if "unseen_methods" in results[systems[-1]] else ("test",):
        sections += [_paper_table(system, figures, speech) for system, figures in results.items()]
    sections.append(_recall_table(results))
    if language.inventory.tones:
        confusions = _tone_confusions(results[systems[-1]], read_json(exp / "tone/sweep.json"), language)
        sections += [_tone_table(results, language), confusions, _pairs_table(results)]
    else:
        sections.append(Section("Tone", "The lexicon's phones have no tones, so no tone verifier was fitted."))
    sections += [_settings(results, {system: folder.kws for system, folder in folders.items()}), alignment_section(exp)]
    paragraphs = opening(corpus, command, "tw_placenames")
    write_text(
        exp / "report.html",
        html(titled(language, JOB), paragraphs, [*sections, keyword_section(results[systems[-1]]["keywords"])]),
    )
    write_text(exp / "comparisons.md", markdown(sections))


def keyword_section(rows: Sequence[Results]) -> Section:
    header = ("keyword", "positive trials", "found", "false alarms", "equal error rate, %")
    return Section("By keyword", "On the test split, at the threshold.", header, [list(row.values()) for row in rows])


def _paper_table(system: str, results: Results, speech: str) -> Section:
    methods = results["methods" if speech == "test" else "unseen_methods"]
    rates = {method: figures["eer"] for method, figures in methods.items()}
    rows = [[name, *(rates.get(name + suffix) for suffix in VERIFIERS), PAPER_RATES[name]] for name in PAPER_PASSES]
    by_tone = [rates[WITHOUT_TONE], rates["default"]] if WITHOUT_TONE in rates else [rates["default"], None]
    rows.append(["default", None, *by_tone, None])

    def draw(*axes: Any) -> None:
        for name, thresholds, det in zip(PAPER_PASSES, axes[:4], axes[4:], strict=True):
            for colour, (suffix, label) in enumerate(item for item in VERIFIERS.items() if name + item[0] in methods):
                curve = methods[name + suffix]["curve"]
                thresholds.plot(
                    curve["thresholds"],
                    curve["misses"],
                    f"C{colour}-",
                    curve["thresholds"],
                    curve["alarms"],
                    f"C{colour}:",
                )
                _det(det, curve, f"C{colour}", label)
            _det(det, methods["default"]["curve"], "k", "default")
            thresholds.set(title=name, xlabel="threshold")
        axes[0].set_ylabel("rejects (solid), accepts (dotted), %")
        axes[4].set_ylabel("false rejects, %")
        axes[4].legend(fontsize=8)

    counts = methods["default"]
    text = f"Equal error rate in %, for {counts['keywords']} keywords with {counts['positives']} positive trials. "
    text += "Each method is as `siann spot --method` applies it."
    if speech == "test":
        lattices = {method: figures["eer"] for method, figures in results["lattice_methods"].items()}
        rows.append(["cm, on Kaldi's lattices", *(lattices.get(f"cm{suffix}") for suffix in VERIFIERS), None])
        text += " The last row searches Kaldi's N-best lists instead, "
        text += f"whose phone error rate is {results['phone_error_rate']:.1f} %."
    header = ("first pass", *VERIFIERS.values(), "the paper, on its own corpus")
    return Section(f"The paper's table: {system}, {speech} speech", text, header, rows, draw, (2, 4))


def _det(axis: Any, curve: Results, colour: str, label: str) -> None:
    deviate = np.vectorize(lambda percent: NormalDist().inv_cdf(min(max(percent, 0.01), 99) / 100))
    ticks = [0.1, 1, 5, 20, 50]
    axis.plot(deviate(curve["alarms"]), deviate(curve["misses"]), colour, label=label)
    limits = deviate([0.02, 70])
    axis.set(
        xticks=deviate(ticks),
        yticks=deviate(ticks),
        xticklabels=ticks,
        yticklabels=ticks,
        xlim=limits,
        ylim=limits,
        xlabel="false accepts, %",
    )


def _recall_table(systems: Mapping[str, Results]) -> Section:
    rows = [
        [
            method,
            system,
            figures["recall_at"]["0.1"],
            figures["recall"]["value"],
            figures["recall_at"]["5"],
            figures["recall_at"]["10"],
            number(figures["mtwv"], 2),
        ]
        for system, results in systems.items()
        for method, figures in results["methods"].items()
        if not method.endswith("+rank") and method not in PAPER_PASSES
    ]
    return Section(
        "Recall at fixed false alarms",
        "In %, on the test split.",
        ("method", "model", "0.1 an hour", "1", "5", "10", "MTWV"),
        rows,
    )


def _tone_table(systems: Mapping[str, Results], language: Language) -> Section:
    def accuracy(right: int, total: int) -> object:
        return share(np.arange(total) < right)

    rows = []
    for system, results in systems.items():
        for speech, tables in results["tones"].items():
            for name, table in ((name, np.array(table)) for name, table in tables.items()):
                label = "the paper's GMM" if name == "gmm" else name
                by_contour = (number(share(np.arange(row.sum()) < row[i])["value"]) for i, row in enumerate(table))
                rows.append([speech, system, label, table.sum(), accuracy(table.trace(), table.sum()), *by_contour])
    text = "Accuracy in %, on every syllable that is not neutral. The true class is that of its likeliest spoken tone."
    header = ("speech", "model", "classifier", "syllables", "all", *language.inventory.contours)
    return Section("Tone", text, header, rows)


def _tone_confusions(results: Results, sweep: Results, language: Language) -> Section:
    tables = results["tones"]["test"]
    rows = [[name, *tables["gmm"][i], *tables["default"][i]] for i, name in enumerate(language.inventory.contours)]

    def draw(axis: Any) -> None:
        axis.plot(list(sweep["accuracies"]), list(sweep["accuracies"].values()), "o-")
        axis.set(xlabel="components of the paper's GMM", ylabel="development accuracy, %")

    header = (
        "spoken",
        *(f"{classifier}: {name}" for classifier in ("GMM", "default") for name in language.inventory.contours),
    )
    return Section(
        "Tone confusions", f"Test split. Development speech chose {sweep['chosen']} components.", header, rows, draw
    )


def _pairs_table(systems: Mapping[str, Results]) -> Section:
    rows = [
        [speech, system, "with tone" if method == "default" else "without", *figures.values()]
        for system, results in systems.items()
        for speech, methods in results["tone_pairs"].items()
        for method, figures in methods.items()
    ]
    text = "Each keyword against a twin with another tone on its first syllable, wherever the keyword is spoken."
    return Section(
        "Words that differ only in tone",
        text,
        (
            "speech",
            "model",
            "default method",
            "pairs",
            "right one wins, %",
            "right one accepted, %",
            "twin accepted, %",
        ),
        rows,
    )


def _settings(systems: Mapping[str, Results], heads: Mapping[str, KeywordHead]) -> Section:
    sweeps = {
        "insertion_penalty": "phone error rate",
        "filler_penalty": "equal error rate",
        "cm_constant": "equal error rate",
    }
    rows = []
    for system, results in systems.items():
        for name, measure in sweeps.items():
            tried = ", ".join(f"{value}: {rate:.1f}" for value, rate in results["fit"][name]["tried"].items())
            rows.append([name.replace("_", " "), system, results["fit"][name]["chosen"], f"{measure} at {tried}"])
        for name in PAPER_PASSES:
            method = heads[system].methods.get(f"{name}+rank+tone")
            if method and (tree := method.tree):
                rule = f"accept from {method.threshold:.1f}, reject under {method.threshold - tree.width:.1f}"
                rule += f", tone over {tree.least_contour:.1f}"
                rows.append([f"{name} decision tree", system, rule, f"first pass from {tree.gate:.2f}"])
    return Section("Settings chosen on development speech", "", ("setting", "model", "chosen", "notes"), rows)
