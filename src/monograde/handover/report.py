"""One self-contained HTML page: progress, spot checks, clashes, rules, curves and the map."""

import base64
import io
import warnings
from collections.abc import Callable, Iterable
from datetime import date
from html import escape
from importlib.resources import files
from typing import TYPE_CHECKING, Any

import polars as pl

from monograde.handover.rules import Rule, Rules, make_rules
from monograde.handover.words import counted
from monograde.learning import SOURCES, Answer, Learner, plots
from monograde.learning.summary import summary_html
from monograde.tables import FilePath, Spec, atomic_write, plain_values
from monograde.tables.names import spelling

if TYPE_CHECKING:
    from matplotlib.figure import Figure

MOST_CLASHES = 10
MOST_RULES = 200  # in each group; `monograde rules` prints them all
OPEN_RULES = 12  # a longer group starts folded


def write_report(
    learner: Learner,
    table: pl.DataFrame,
    spec: Spec,
    ids: pl.Series,
    path: FilePath,
    title: str,
) -> None:
    """Write the page, atomically. It runs no script and loads nothing from anywhere."""
    with atomic_write(path) as draft:
        sections = {
            "Progress": _progress(learner),
            "Grades": _grades(learner),
            "Spot checks": _spot_checks(learner),
            "Clashes": _clashes(learner, table, spec, ids),
            "Map": _map(learner),
            "Columns": _curves(learner),
            "Rules": _rules(make_rules(learner, table, spec)),
        }
        draft.write_text(_page(title, sections), encoding="utf-8", errors="replace")


def _page(title: str, sections: dict[str, str]) -> str:
    style = files("monograde.handover").joinpath("report.css").read_text(encoding="utf-8")
    body = "\n".join(f"<section><h2>{name}</h2>{html}</section>" for name, html in sections.items())
    return f"""<!doctype html>
<html lang="en">
<head>
<meta charset="utf-8">
<meta name="viewport" content="width=device-width, initial-scale=1">
<meta http-equiv="Content-Security-Policy"
      content="default-src 'none'; style-src 'unsafe-inline'; img-src data:">
<title>{escape(title)}</title>
<style>{style}</style>
</head>
<body>
<header><h1>{escape(title)}</h1><p>Graded with monograde · {date.today()}</p></header>
<main>{body}</main>
</body>
</html>
"""


def _progress(learner: Learner) -> str:
    html = summary_html(learner) + _text(learner.advice().message)
    if learner.answers:
        html += _picture(
            "Rows answered, implied and estimated after each answer",
            lambda figure: plots.plot_progress(learner, figure.subplots()),
            height=2.8,
        )
    return html


def _grades(learner: Learner) -> str:
    grading = learner.grading()
    lines = []
    for grade in reversed(range(learner.n_grades)):
        source = grading.source[grading.grade == grade]
        counts = [(source == code).sum() for code in range(len(SOURCES))] + [len(source)]
        share = f"{len(source) / len(grading.grade):.0%}"
        lines.append([learner.grades[grade], *(f"{count:,}" for count in counts), share])
    return _text(
        "An implied grade follows from the answers and the order of the columns. "
        "An estimated one is the model's."
    ) + _table(["grade", *SOURCES, "rows", "share"], lines, "numbers")


def _spot_checks(learner: Learner) -> str:
    asked, held = learner.spot_checks
    html = _text(
        "A spot check asks about an implied row without showing what is implied. "
        + (f"The implied grade held in {held:,} of {asked:,}." if asked else "None was asked yet.")
    )
    if not learner.trusted:
        html += _text(
            "The answers break the order too often for implication to be relied on, "
            "so every unanswered row counts as estimated.",
            "warning",
        )
    return html


def _clashes(learner: Learner, table: pl.DataFrame, spec: Spec, ids: pl.Series) -> str:
    if not learner.n_clashes:
        return _text("No two answers break the order.")
    plain = plain_values(table, spec)

    def line(answer: Answer) -> list[str]:
        grade = "..".join(dict.fromkeys([spec.grades[answer.low], spec.grades[answer.high]]))
        values = ("blank" if cell is None else spelling(cell) for cell in plain.row(answer.row))
        return [ids[answer.row], f"{grade} (by {answer.by})" if answer.by else grade, *values]

    suspects = list(dict.fromkeys(ids[answer.row] for answer in learner.reconsider()))
    more = f" and {len(suspects) - MOST_CLASHES:,} more" if len(suspects) > MOST_CLASHES else ""
    worst = f" These are the worst {MOST_CLASHES}." if learner.n_clashes > MOST_CLASHES else ""
    lines = [line(answer) for pair in learner.clashes(MOST_CLASHES) for answer in pair]
    named = ", ".join(f"case {id}" for id in suspects[:MOST_CLASHES])
    return (
        _text(
            f"The order is broken by {counted(learner.n_clashes, 'pair')} of answers. In each, "
            f"the first case is better in no column, yet has the higher grade.{worst}"
        )
        + _table(["case", "answer", *plain.columns], lines, "pairs")
        + _text(f"To reconsider, likeliest slip first: {named}{more}.")
    )


def _map(learner: Learner) -> str:
    return _text("The rows on the two columns that matter most.") + _picture(
        "The rows on two columns, coloured by grade",
        lambda figure: plots.plot_map(learner, ax=figure.subplots()),
        height=5,
    )


def _curves(learner: Learner) -> str:
    return _text(
        "The mean grade that the model would give the rows, were one column set to each value."
    ) + _picture(
        "Each column's learned curve",
        lambda figure: plots.plot_curves(learner, plots.curve_axes(learner, figure)),
    )


def _rules(rules: Rules) -> str:
    def item(rule: Rule) -> str:
        tests = " <b>and</b> ".join(map(escape, rules.phrasing.conditions(rule.conditions)))
        return f"<li><b>if</b> {tests} <small>{escape(rule.origin)}</small></li>"

    html = "".join(_text(note, "warning") for note in rules.notes())
    for heading, group in rules.groups().items():
        items = "".join(map(item, group[:MOST_RULES]))
        if len(group) > MOST_RULES:
            items += f"<li>and {len(group) - MOST_RULES:,} more: see <b>monograde rules</b></li>"
        html += (
            f"<details{' open' if len(group) <= OPEN_RULES else ''}><summary>{escape(heading)} "
            f"<small>{counted(len(group), 'rule')}</small></summary><ul>{items}</ul></details>"
        )
    return html if rules.rules else html + _text("There are no rules yet.")


def _text(text: str, kind: str = "") -> str:
    return f'<p class="{kind}">{escape(text)}</p>'


def _table(header: list[str], lines: Iterable[list[str]], kind: str) -> str:
    def row(cells: list[str], tag: str) -> str:
        return "<tr>" + "".join(f"<{tag}>{escape(cell)}</{tag}>" for cell in cells) + "</tr>"

    body = "".join(row(cells, "td") for cells in lines)
    return (
        f'<div class="scroll"><table class="{kind}"><thead>{row(header, "th")}</thead>'
        f"<tbody>{body}</tbody></table></div>"
    )


def _picture(description: str, draw: Callable[["Figure"], Any], height: float = 3) -> str:
    from matplotlib import rc_context
    from matplotlib.figure import Figure

    figure, svg = Figure((9, height), layout="constrained"), io.BytesIO()
    draw(figure)
    # Text stays text, so the browser draws the scripts that Matplotlib's own font lacks.
    with rc_context({"svg.fonttype": "none"}), warnings.catch_warnings():
        warnings.filterwarnings("ignore", "Glyph .* missing from")
        figure.savefig(svg, format="svg", metadata={"Date": None})
    source = base64.b64encode(svg.getvalue()).decode()
    return f'<img alt="{escape(description)}" src="data:image/svg+xml;base64,{source}">'
