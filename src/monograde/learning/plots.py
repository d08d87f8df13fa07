"""Plots of a learner and of a simulation.

Each function draws on the axes it is given and returns them. Only when given none does it ask
pyplot for a figure, so servers and threads can plot without any global state.
"""

from __future__ import annotations

from collections.abc import Sequence
from typing import TYPE_CHECKING, Any

import numpy as np

from monograde.errors import MonogradeError
from monograde.order.dominance import first_below

if TYPE_CHECKING:
    from matplotlib.axes import Axes
    from matplotlib.axis import Axis
    from matplotlib.figure import Figure

    from monograde.learning.learner import Learner
    from monograde.learning.simulation import Simulation
    from monograde.tables import Feature

MAX_POINTS = 4000  # a larger table is sampled
MAX_LEVELS = 8  # a column with at most this many values gets a tick at each
MAX_PANELS = 24  # of a wider table, the columns that matter most are drawn
ANSWERED, IMPLIED, ESTIMATED = "#1f3a5f", "#5b9bd5", "#d9dee5"


def plot_map(
    learner: Learner, x: str | int | None = None, y: str | int | None = None, ax: Axes | None = None
) -> Axes:
    """The rows on two columns: colour shows the grade, and shape where it came from.

    Columns are given by name or position; by default they are the two that matter most. Grades
    rise to the right and upward, so a "down" column's axis runs from large to small.
    """
    from matplotlib.lines import Line2D
    from matplotlib.patches import Patch

    across, up = _choose_features(learner, x, y)
    ax = ax or _new_figure((7.5, 4.8)).subplots()
    grading = learner.grading()
    rng = np.random.default_rng(0)
    # A sample keeps the answered rows before any others.
    rows = np.argsort(rng.random(len(grading.source)) + (grading.source > 0))[:MAX_POINTS]
    xs = _place(learner, across, rows, ax.xaxis, rng)
    ys = _place(learner, up, rows, ax.yaxis, rng)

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
    labels = [*map(_literal, learner.grades[::-1]), "answered", "implied", "estimated"]
    ax.legend(handles, labels, loc="upper left", bbox_to_anchor=(1, 1), frameon=False)
    drawn = int(np.isfinite(xs + ys).sum())
    if drawn < len(grading.source):
        ax.set_title(f"{drawn:,} of {len(grading.source):,} rows", loc="right", fontsize="small")
    return _tidy(ax)


def plot_curves(learner: Learner, axes: Sequence[Axes] | None = None) -> list[Axes]:
    """The mean grade against each column's value: a panel per column, on one scale.

    Given fewer axes than columns, it draws the columns that matter most.
    """
    curves = learner.curves()
    panels = curve_axes(learner, _new_figure(None)) if axes is None else list(np.ravel(axes))  # type: ignore[arg-type]
    strongest = sorted(_by_strength(learner)[: len(panels)])
    effects = np.concatenate([curve.effect for curve in curves])
    top = learner.n_grades - 1
    # The whole grades around the curves, so that there are at least two to read them against.
    low = min(int(effects.min(initial=top)), top - 1)
    high = max(int(np.ceil(effects.max(initial=0))), low + 1)
    ticks = range(low, min(high, top) + 1, -(-(high - low) // 5))
    for ax, position in zip(panels, strongest, strict=False):
        feature, values, effect = curves[position]
        few = feature.unordered or len(values) <= MAX_LEVELS
        line = "" if feature.unordered else "-"
        ax.plot(values, effect, color=ANSWERED, marker="o" if few else "", linestyle=line)
        _label_axis(ax.xaxis, feature, np.unique(values))
        ax.set_yticks(ticks, [_literal(learner.grades[tick], 14) for tick in ticks])
        ax.set_ylim(low - 0.05 * (high - low), high + 0.05 * (high - low))
        ax.grid(axis="y", color="0.92")
        _tidy(ax)
    return panels[: len(strongest)]


def curve_axes(learner: Learner, figure: Figure) -> list[Axes]:
    """Size an empty figure for `plot_curves`, and lay out its panels."""
    panels = min(len(learner.cases.coding.features), MAX_PANELS)
    across = 2 if panels == 4 else min(panels, 3)
    down = -(-panels // across)
    figure.set_size_inches(max(3.0 * across, 4.5), 2.3 * down)
    return [figure.add_subplot(down, across, panel + 1) for panel in range(panels)]


def plot_progress(learner: Learner, ax: Axes | None = None) -> Axes:
    """How many rows were answered, implied and estimated after each of the standing answers."""
    from matplotlib.ticker import MaxNLocator

    ax = ax or _new_figure((7.5, 3.4)).subplots()
    answered, implied = settled_over_time(learner)
    rows = len(learner.cases)
    ax.stackplot(
        np.arange(len(answered)),
        [answered, implied, rows - answered - implied],
        colors=[ANSWERED, IMPLIED, ESTIMATED],
        labels=["answered", "implied", "estimated"],
    )
    ax.set(xlabel="answers", ylabel="rows", xlim=(0, max(len(answered) - 1, 1)), ylim=(0, rows))
    for axis in (ax.xaxis, ax.yaxis):
        axis.set_major_locator(MaxNLocator(6, integer=True, steps=[1, 2, 5, 10]))
        axis.set_major_formatter("{x:,.0f}")
    ax.legend(loc="upper left", bbox_to_anchor=(1, 1), frameon=False, reverse=True)
    return _tidy(ax)


def plot_learning_curves(simulation: Simulation, ax: Axes | None = None) -> Axes:
    """The share of rows graded right against the questions asked, with its standard error."""
    from matplotlib.ticker import PercentFormatter

    ax = ax or _new_figure((7.5, 4.5)).subplots()
    questions, lines = simulation.questions, []
    for position, curve in enumerate(simulation.curves):
        mean, error = curve.right.mean(axis=0), curve.standard_error
        (line,) = ax.plot(questions, mean, marker="osD^v"[position % 5])
        shade = line.get_color()
        ax.fill_between(questions, mean - error, mean + error, facecolor=shade, alpha=0.15)
        lines.append(line)
    ax.set(xscale="log", xlabel="questions", ylabel="rows graded right")
    ax.set_xticks(questions, [str(count) for count in questions])
    ax.minorticks_off()
    ax.yaxis.set_major_formatter(PercentFormatter(1))
    ax.grid(axis="y", color="0.92")
    ax.legend(lines, [_literal(curve.strategy) for curve in simulation.curves], frameon=False)
    return _tidy(ax)


def grade_colours(n_grades: int) -> np.ndarray:
    """RGBA rows, lowest grade first. Lightness alone orders them, so they read in grey too."""
    from matplotlib import colormaps

    return colormaps["viridis"](np.linspace(0.8, 0.05, n_grades))


def settled_over_time(learner: Learner) -> tuple[np.ndarray, np.ndarray]:
    """The numbers of rows answered, and implied, by the first 0, 1, 2, ... standing answers."""
    grading, ranks, answers = learner.grading(), learner.cases.ranks, learner.answers
    rows, low, high = np.array([(a.row, a.low, a.high) for a in answers], int).reshape(-1, 3).T
    usable = ~np.asarray(learner.in_clash, bool)
    never = len(answers) + 1
    asked_at = np.full(len(ranks), never)
    np.minimum.at(asked_at, rows, np.arange(1, never))
    asked_at[grading.source != 0] = never

    # A row is implied once the first floor and the first ceiling at its grade have both come.
    implied_at = np.where(grading.source < 2, 0, never)
    for grade in range(learner.n_grades):
        settled = np.flatnonzero((grading.source < 2) & (grading.grade == grade))
        for sign, bound, end in ((1, low, 0), (-1, high, learner.n_grades - 1)):
            if grade != end:
                times = np.flatnonzero(usable & (bound == grade))
                first = first_below(sign * ranks[rows[times]], sign * ranks[settled])
                arrival = np.append(times + 1, never)[first]
                implied_at[settled] = np.maximum(implied_at[settled], arrival)
    settled_at = np.minimum(asked_at, implied_at) if learner.trusted else asked_at

    answered, settled = (
        np.bincount(times, minlength=never + 1)[:never].cumsum() for times in (asked_at, settled_at)
    )
    return answered, settled - answered


def _by_strength(learner: Learner) -> list[int]:
    """The features' positions, the one that moves the grade most first."""
    spans = [np.ptp(curve.effect) if len(curve.effect) else 0 for curve in learner.curves()]
    return np.argsort(np.negative(spans), kind="stable").tolist()


def _choose_features(learner: Learner, *wanted: str | int | None) -> list[int]:
    """The position among the model's features of each wanted column, filling in the defaults."""
    columns = [str(feature.column) for feature in learner.cases.coding.features]
    names = list(dict.fromkeys(columns))
    known: dict[object, str] = dict(enumerate(names)) | {n.strip().casefold(): n for n in names}
    chosen = []
    for column in wanted:
        key = column.strip().casefold() if isinstance(column, str) else column
        if key is not None and key not in known:
            raise MonogradeError(f"Cannot plot column {column!r}. Choose from: {', '.join(names)}.")
        chosen.append(known.get(key))
    if None in chosen:
        spare = [columns[position] for position in _by_strength(learner)]
        for place, name in enumerate(chosen):
            chosen[place] = name or next((s for s in spare if s not in chosen), spare[0])
    return [columns.index(str(name)) for name in chosen]


def _place(
    learner: Learner, position: int, rows: np.ndarray, axis: Axis, rng: np.random.Generator
) -> np.ndarray:
    """Label an axis with a feature and give the rows' places on it, spread where many coincide."""
    values = learner.cases.values[rows, position]
    distinct = np.unique(values[np.isfinite(values)])
    _label_axis(axis, learner.cases.coding.features[position], distinct)
    if len(distinct) > 2 * MAX_LEVELS:
        return values
    gap = np.diff(distinct).min() if len(distinct) > 1 else 1.0
    return values + gap * rng.uniform(-0.28, 0.28, len(values))


def _label_axis(axis: Axis, feature: Feature, distinct: np.ndarray) -> None:
    """Name the axis, and mark it with values in the user's words."""
    from matplotlib.ticker import MaxNLocator

    ticks = distinct
    if len(distinct) > MAX_LEVELS:
        whole = bool((distinct == np.round(distinct)).all())
        locator = MaxNLocator(5, integer=whole, steps=[1, 2, 5, 10])
        ticks = np.array([float(f"{t:.12g}") for t in locator.tick_values(*distinct[[0, -1]])])
        ticks = ticks[(distinct[0] <= ticks) & (ticks <= distinct[-1])]
    labels = [_literal(feature.label(tick), 20) for tick in ticks]
    crowded = axis.axis_name == "x" and len(labels) * max(map(len, labels), default=0) > 30  # type: ignore[attr-defined]
    slant = {"rotation": 30, "ha": "right", "rotation_mode": "anchor"} if crowded else {}
    axis.set_ticks(ticks, labels, **slant)  # type: ignore[arg-type]
    axis.set_label_text(_literal(feature.column))


def _literal(text: object, width: int = 36) -> str:
    """One short line that Matplotlib shows as it is, where two `$` would start a formula."""
    line = "".join(letter if letter.isprintable() else " " for letter in str(text))
    return (line if len(line) <= width else line[: width - 1] + "…").replace("$", r"\$")


def _new_figure(size: tuple[float, float] | None) -> Figure:
    from matplotlib import pyplot

    return pyplot.figure(figsize=size, layout="constrained")


def _tidy(ax: Axes) -> Axes:
    ax.spines[["top", "right"]].set_visible(False)
    ax.spines[["left", "bottom"]].set_color("0.6")
    ax.set_axisbelow(True)
    ax.tick_params(color="0.6", labelsize="small")
    return ax
