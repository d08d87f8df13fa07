"""Colours, labels and frames that all plots share."""

from __future__ import annotations

from typing import TYPE_CHECKING

import numpy as np

from monograde.tables import Feature

if TYPE_CHECKING:
    from matplotlib.axes import Axes
    from matplotlib.axis import Axis
    from matplotlib.figure import Figure

MAX_LEVELS = 8  # a column with at most this many values gets a tick at each
ANSWERED, IMPLIED, ESTIMATED = "#1f3a5f", "#5b9bd5", "#d9dee5"


def grade_colours(n_grades: int) -> np.ndarray:
    """RGBA rows, lowest grade first. Lightness alone orders them, so they read in grey too."""
    from matplotlib import colormaps

    return colormaps["viridis"](np.linspace(0.8, 0.05, n_grades))


def label_axis(axis: Axis, feature: Feature, distinct: np.ndarray) -> None:
    """Name the axis, and mark it with values in the user's words."""
    from matplotlib.ticker import MaxNLocator

    ticks = distinct
    if len(distinct) > MAX_LEVELS:
        whole = bool((distinct == np.round(distinct)).all())
        locator = MaxNLocator(5, integer=whole, steps=[1, 2, 5, 10])
        ticks = np.array([float(f"{t:.12g}") for t in locator.tick_values(*distinct[[0, -1]])])
        ticks = ticks[(distinct[0] <= ticks) & (ticks <= distinct[-1])]
    labels = [literal(feature.label(tick), 20) for tick in ticks]
    crowded = axis.axis_name == "x" and len(labels) * max(map(len, labels), default=0) > 30  # type: ignore[attr-defined]
    slant = {"rotation": 30, "ha": "right", "rotation_mode": "anchor"} if crowded else {}
    axis.set_ticks(ticks, labels, **slant)  # type: ignore[arg-type]
    axis.set_label_text(literal(feature.column))


def literal(text: object, width: int = 36) -> str:
    """One short line that Matplotlib shows as it is, where two `$` would start a formula."""
    line = "".join(letter if letter.isprintable() else " " for letter in str(text))
    return (line if len(line) <= width else line[: width - 1] + "…").replace("$", r"\$")


def new_figure(size: tuple[float, float] | None) -> Figure:
    from matplotlib import pyplot

    return pyplot.figure(figsize=size, layout="constrained")


def tidy(ax: Axes) -> Axes:
    ax.spines[["top", "right"]].set_visible(False)
    ax.spines[["left", "bottom"]].set_color("0.6")
    ax.set_axisbelow(True)
    ax.tick_params(color="0.6", labelsize="small")
    return ax
