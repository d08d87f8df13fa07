"""The table on two columns."""

from __future__ import annotations

from typing import TYPE_CHECKING, Any

import numpy as np

from monograde.errors import MonogradeError
from monograde.learning.claims.curves import strongest_first
from monograde.learning.findings import Findings
from monograde.learning.plots.style import (
    MAX_LEVELS,
    grade_colours,
    label_axis,
    literal,
    new_figure,
    tidy,
)

if TYPE_CHECKING:
    from matplotlib.axes import Axes
    from matplotlib.axis import Axis

    from monograde.tables import Look

MAX_POINTS = 4000  # a larger table is sampled


def plot_map(
    learner: Findings,
    x: str | int | None = None,
    y: str | int | None = None,
    ax: Axes | None = None,
    *,
    look: Look | None = None,
) -> Axes:
    """The rows on two columns: colour shows the grade, and shape where it came from.

    Columns are given by name or position; by default they are the two that matter most. Grades
    rise to the right and upward, so a "down" column's axis runs from large to small. A `look`
    gives the table's formats.
    """
    from matplotlib.lines import Line2D
    from matplotlib.patches import Patch

    across, up = _choose_features(learner, x, y)
    ax = ax or new_figure((7.5, 4.8)).subplots()
    grading = learner.grading()
    rng = np.random.default_rng(0)
    # A sample keeps the answered rows before any others.
    rows = np.argsort(rng.random(len(grading.source)) + (grading.source > 0))[:MAX_POINTS]
    xs = _place(learner, across, rows, ax.xaxis, rng, look)
    ys = _place(learner, up, rows, ax.yaxis, rng, look)

    palette = grade_colours(learner.n_grades)
    colours, source = palette[grading.grade[rows]], grading.source[rows]
    size = float(np.clip(12_000 / len(rows), 7, 30))
    for code in (2, 1, 0):
        shown = source == code
        style: dict[str, Any] = [
            {"marker": "D", "s": 42, "facecolors": colours[shown], "edgecolors": "black"},
            {"s": size, "facecolors": colours[shown], "edgecolors": "none"},
            {"s": size, "facecolors": "none", "edgecolors": colours[shown]},
        ][code]
        ax.scatter(xs[shown], ys[shown], linewidths=0.9, **style)

    grey: dict[str, Any] = {"color": "0.45", "linestyle": "none"}
    handles = [
        *(Patch(color=colour) for colour in palette[::-1]),
        Line2D([], [], marker="D", markeredgecolor="black", **grey),
        Line2D([], [], marker="o", **grey),
        Line2D([], [], marker="o", markerfacecolor="none", **grey),
    ]
    labels = [*map(literal, learner.grades[::-1]), "answered", "implied", "estimated"]
    ax.legend(handles, labels, loc="upper left", bbox_to_anchor=(1, 1), frameon=False)
    drawn = int(np.isfinite(xs + ys).sum())
    if drawn < len(grading.source):
        ax.set_title(f"{drawn:,} of {len(grading.source):,} rows", loc="right", fontsize="small")
    return tidy(ax)


def _choose_features(learner: Findings, *wanted: str | int | None) -> list[int]:
    """The position among the coding's lines of each wanted column, filling in the defaults."""
    columns = [str(line.feature.column) for line in learner.cases.coding.lines]
    names = list(dict.fromkeys(columns))
    known: dict[object, str] = dict(enumerate(names)) | {n.strip().casefold(): n for n in names}
    chosen = []
    for column in wanted:
        key = column.strip().casefold() if isinstance(column, str) else column
        if key is not None and key not in known:
            raise MonogradeError(f"Cannot plot column {column!r}. Choose from: {', '.join(names)}.")
        chosen.append(known.get(key))
    if None in chosen:
        spare = [columns[position] for position in strongest_first(learner.curves())]
        for place, name in enumerate(chosen):
            chosen[place] = name or next((s for s in spare if s not in chosen), spare[0])
    return [columns.index(str(name)) for name in chosen]


def _place(
    learner: Findings,
    position: int,
    rows: np.ndarray,
    axis: Axis,
    rng: np.random.Generator,
    look: Look | None,
) -> np.ndarray:
    """Label an axis with a feature and give the rows' places on it, spread where many coincide."""
    line = learner.cases.coding.lines[position]
    values = line.read(learner.cases.values[rows])
    distinct = np.unique(values[np.isfinite(values)])
    label_axis(axis, line.feature, distinct, look)
    if len(distinct) > 2 * MAX_LEVELS:
        return values
    gap = np.diff(distinct).min() if len(distinct) > 1 else 1.0
    return values + gap * rng.uniform(-0.28, 0.28, len(values))
