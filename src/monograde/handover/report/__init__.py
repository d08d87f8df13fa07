"""One self-contained HTML page with what a reviewer needs in order to sign."""

import base64
import io
import warnings
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from datetime import date
from importlib.metadata import version
from typing import Any

from jinja2 import Environment, PackageLoader, StrictUndefined
from matplotlib import rc_context
from matplotlib.colors import to_hex
from matplotlib.figure import Figure

from monograde.figures import counted, percent
from monograde.handover.rules import Rules
from monograde.handover.scorecard import Outline
from monograde.learning import Learner, plots
from monograde.learning.plots import style
from monograde.tables import Look


@dataclass(frozen=True)
class PartFacts:
    """What it says of one part of a hierarchy."""

    status: Mapping[str, Any]  # as in `Status.parts`
    orders: Mapping[str, str]
    cells: Sequence[Sequence[str]]  # each one's inputs, grade and source; none if there are many
    rules: Rules


@dataclass(frozen=True)
class Facts:
    """What the report says. It works none of this out."""

    title: str
    source: str  # the name of the table's file, if it had one
    fingerprint: str
    orders: Mapping[str, str]  # how each column is ordered, in words
    status: Mapping[str, Any]  # as `Project.status` gives it
    counts: Mapping[str, Mapping[str, int]]  # rows by grade and source
    stated: Sequence[str]
    clashes: Sequence[tuple[str, str, str]]  # the two statements, and how their cases differ
    reconsider: Sequence[str]
    scorecard: Outline
    rules: Rules | None  # None in a hierarchy, whose `parts` have their own
    parts: Sequence[PartFacts]


def report_html(facts: Facts, learner: Learner, look: Look) -> str:
    """The page, with the learner's plots. It runs no script and loads nothing from anywhere.

    For a hierarchy, the learner is that of the final grade.
    """
    templates = Environment(
        loader=PackageLoader(__name__, ""),
        autoescape=True,
        undefined=StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    templates.filters |= {"counted": counted, "count": "{:,}".format, "percent": percent}
    colours = map(to_hex, style.grade_colours(learner.n_grades))
    return templates.get_template("page.html").render(
        **vars(facts),
        today=date.today(),
        version=version("monograde"),
        tints=dict(zip(learner.grades, colours, strict=True)),
        shades={"answered": style.ANSWERED, "implied": style.IMPLIED, "estimated": style.ESTIMATED},
        progress=not facts.parts
        and _picture(lambda figure: plots.plot_progress(learner, figure.subplots()), 2.6),
        map=not facts.parts
        and _picture(lambda figure: plots.plot_map(learner, ax=figure.subplots(), look=look), 5),
        curves=_picture(
            lambda figure: plots.plot_curves(learner, plots.curve_axes(learner, figure), look=look)
        ),
    )


def _picture(draw: Callable[[Figure], Any], height: float = 3) -> str:
    figure, svg = Figure((9, height), layout="constrained"), io.BytesIO()
    draw(figure)
    # Text stays text, so the browser draws the scripts that Matplotlib's own font lacks.
    with rc_context({"svg.fonttype": "none"}), warnings.catch_warnings():
        warnings.filterwarnings("ignore", "Glyph .* missing from")
        figure.savefig(svg, format="svg", metadata={"Date": None})
    return f"data:image/svg+xml;base64,{base64.b64encode(svg.getvalue()).decode()}"
