"""Searching a stored index for one keyword list, and writing its RESULTS.md."""

import sys
from pathlib import Path

import numpy as np

from siann.acoustic.model import AcousticModel
from siann.evaluation.document import Section, markdown, opening, titled
from siann.evaluation.kws.experiment import keyword_count
from siann.evaluation.kws.index import Index
from siann.evaluation.kws.report import FIGURES, JOB, TRIALS, figure_cells, keyword_section
from siann.evaluation.kws.scoring import Searched, Trials
from siann.files import read_json, read_text, write_lines, write_text
from siann.kaldi.data import Utterance, read_utterances
from siann.kws.spotter import Hit, Spotter
from siann.parallel import parallel_map
from siann.text.keyword_lists.keywords import describe, short_keyword_warnings
from siann.text.languages import language_of
from siann.training.kws.trials import commonest_words


def search_index(
    data: Path, exp: Path, target: Path, *, keywords: Path | None, method: str, command: str, jobs: int
) -> list[tuple[Utterance, Hit]]:
    """Returns the hits, which belong in `target`/hits.tsv."""
    utterances, index, model = read_utterances(data / "test"), Index(exp / "index"), AcousticModel(exp / "model")
    language = language_of(model.inventory)
    listed = keywords or commonest_words(utterances, language, keyword_count(language))
    spotter = Spotter(listed, model, method=method, near_misses=True)
    for warning in short_keyword_warnings(spotter.keywords):
        print(f"  {warning}", file=sys.stderr)

    def search(number: int) -> tuple[Searched, list[Hit]]:
        rows, entry = spotter.search(index.hearing(number, spotter)), index.entries[number]
        return Searched(entry["seconds"], np.array(entry["unit_times"]), [rows]), spotter.hits(rows[rows["accepted"]])

    results = list(parallel_map(search, range(len(utterances)), jobs, "searching"))
    trials = Trials(spotter, utterances, [searched for searched, _ in results])
    write_lines(
        target / "pronunciations.txt",
        (f"{keyword.text}\t{describe(keyword, language)}" for keyword in spotter.keywords),
    )

    text = f"The test split, searched with the final model. The hits are in `{target / 'hits.tsv'}`. {TRIALS}"
    section = Section("This keyword list", text, ("method", *FIGURES), [[method, *figure_cells(trials.figures())]])
    head = "\n\n".join(
        [
            f"# {titled(language, JOB)}",
            *opening(read_json(data / "corpus.json"), command, "tw_placenames"),
            markdown([section]),
        ]
    )
    by_keyword = markdown([keyword_section(trials.by_keyword())])
    write_text(target / "RESULTS.md", f"{head}\n{by_keyword}")
    write_text(exp / "RESULTS.md", f"{head}\n{read_text(exp / 'comparisons.md')}\n{by_keyword}")
    found = [(utterance, hit) for utterance, (_, hits) in zip(utterances, results, strict=True) for hit in hits]
    print(f"  {len(found)} hits of {len(spotter.keywords)} keywords: {target}", file=sys.stderr)
    return found
