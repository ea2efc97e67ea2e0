"""A report's content, written once and rendered both as Markdown and as one self-contained HTML page."""

import base64
import io
import math
import re
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from importlib.resources import files
from typing import Any

from siann.text.words import Language


@dataclass
class Section:
    """`text` may mark code with backticks. `draw` is given `panels` matplotlib axes, and shows only in HTML."""

    title: str
    text: str = ""
    header: Sequence[str] = ()
    rows: Sequence[Sequence[object]] = ()
    draw: Callable[..., None] | None = None
    panels: tuple[int, int] = (1, 1)
    cells: list[list[str]] = field(init=False)

    def __post_init__(self) -> None:
        self.cells = [[number(value) for value in row] for row in self.rows]


def number(value: object, digits: int = 1) -> str:
    """A measurement may be a mapping with a `value`, an interval from `low` to `high`, and a `count`."""
    if isinstance(value, Mapping):
        interval = f" ({value['low']:.{digits}f}–{value['high']:.{digits}f})" if "low" in value else ""
        return number(value["value"], digits) + interval
    if isinstance(value, float):
        return "–" if math.isnan(value) else f"{value:.{digits}f}"
    return "–" if value is None else str(value)


def titled(language: Language, job: str) -> str:
    return f"{language.name} {job}".strip().capitalize()


def opening(corpus: Mapping[str, Any], command: str, real_corpus: str) -> list[str]:
    sizes = "; ".join(f"{name} {size['utterances']} ({size['hours']:.2f} h)" for name, size in corpus["splits"].items())
    lines = [
        f"Command: `{command}`",
        f"Utterances: {sizes}. Left out, with reasons in `left_out.txt`: {corpus['left_out']}.",
    ]
    if corpus["kind"] == "demo":
        lines.insert(
            0,
            f"This speech is synthetic, so the figures show only that the recipe runs. "
            f"For real speech: `./run.sh --corpus {real_corpus}`",
        )
    return lines


def markdown(sections: Sequence[Section]) -> str:
    def line(cells: Sequence[str]) -> str:
        return "| " + " | ".join(re.sub(r"([\\`*_\[\]<>|&$])", r"\\\1", cell) for cell in cells) + " |"

    blocks = []
    for section in (section for section in sections if section.cells or not section.draw):
        table = (
            [line(section.header), "|" + " --- |" * len(section.header), *map(line, section.cells)]
            if section.cells
            else []
        )
        blocks += [f"## {section.title}", section.text, "\n".join(table)]
    return "\n\n".join(filter(None, blocks)) + "\n"


def html(title: str, paragraphs: Sequence[str], sections: Sequence[Section]) -> str:
    import jinja2

    template = jinja2.Environment(autoescape=True).from_string(
        files("siann.evaluation").joinpath("page.html").read_text("utf-8")
    )
    return template.render(
        title=title, paragraphs=paragraphs, sections=[(section, _picture(section)) for section in sections]
    )


def _picture(section: Section) -> str:
    if not section.draw:
        return ""
    from matplotlib.figure import Figure

    rows, columns = section.panels
    figure = Figure(figsize=(10, 3.6 if rows == 1 else 2.7 * rows), layout="constrained")
    axes = figure.subplots(rows, columns, squeeze=False).ravel()
    for axis in axes:
        axis.spines[["top", "right"]].set_visible(False)
    section.draw(*axes)
    buffer = io.BytesIO()
    figure.savefig(buffer, format="png", dpi=110)
    return "data:image/png;base64," + base64.b64encode(buffer.getvalue()).decode()
