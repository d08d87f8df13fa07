"""Colours, labels and frames that all plots share."""

from __future__ import annotations

from typing import TYPE_CHECKING

import numpy as np

from monograde.tables import Feature, Look

if TYPE_CHECKING:
    from matplotlib.axes import Axes
    from matplotlib.axis import Axis
    from matplotlib.figure import Figure

MAX_LEVELS = 8  # a column with at most this many values gets a tick at each
ANSWERED, IMPLIED, ESTIMATED = "#1c222b", "#7488d8", "#d6d5d0"  # as on the page

# From Oklab to linear sRGB (CSS Color 4, section 9).
_LAB_TO_CONES = [[1.0, 1.0, 1.0], [0.39634, -0.10556, -0.08948], [0.2158, -0.06385, -1.29149]]
_CONES_TO_RGB = [[4.0767, -1.2684, -0.0042], [-3.3077, 2.6098, -0.7034], [0.231, -0.3413, 1.7076]]


def grade_colours(n_grades: int) -> np.ndarray:
    """RGBA rows, lowest grade first: the page's tints, from sand through teal to indigo.

    Lightness alone orders them, so they read in grey too.
    """
    rise = np.linspace(0, 1, n_grades)
    chroma, hue = 0.115 + 0.02 * rise, np.radians(88 + 182 * rise)
    lab = np.column_stack([0.87 - 0.38 * rise, chroma * np.cos(hue), chroma * np.sin(hue)])
    linear = ((lab @ _LAB_TO_CONES) ** 3 @ _CONES_TO_RGB).clip(0, 1)
    rgb = np.where(linear < 0.0031308, 12.92 * linear, 1.055 * linear ** (1 / 2.4) - 0.055)
    return np.column_stack([rgb, np.ones(n_grades)])


def label_axis(axis: Axis, feature: Feature, distinct: np.ndarray, look: Look | None) -> None:
    """Name the axis, and mark it with values in the user's words."""
    from matplotlib.ticker import MaxNLocator

    ticks = distinct
    if len(distinct) > MAX_LEVELS:
        whole = bool((distinct == np.round(distinct)).all())
        locator = MaxNLocator(5, integer=whole, steps=[1, 2, 5, 10])
        ticks = np.array([float(f"{t:.12g}") for t in locator.tick_values(*distinct[[0, -1]])])
        ticks = ticks[(distinct[0] <= ticks) & (ticks <= distinct[-1])]
    labels = [literal(_label(feature, tick, look), 20) for tick in ticks]
    crowded = axis.axis_name == "x" and len(labels) * max(map(len, labels), default=0) > 30  # type: ignore[attr-defined]
    slant = {"rotation": 30, "ha": "right", "rotation_mode": "anchor"} if crowded else {}
    axis.set_ticks(ticks, labels, **slant)  # type: ignore[arg-type]
    axis.set_label_text(literal(feature.column))


def _label(feature: Feature, value: float, look: Look | None) -> str:
    """In the table's own format, if it has one."""
    column, plain = str(feature.column), feature.label(value)
    if look is None or not look.format(column) or feature.words or plain == "blank":
        return plain
    if feature.measure in ("date", "duration"):
        return look.spell(column, plain)
    return look.text(column, look.rounded(column, float(f"{feature.plain(value):.15g}")))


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
