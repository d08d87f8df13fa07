"""Each column's learned curve."""

from __future__ import annotations

from collections.abc import Sequence
from typing import TYPE_CHECKING

import numpy as np

from monograde.learning.claims.curves import MOST_TRACED, strongest_first
from monograde.learning.findings import Findings
from monograde.learning.plots.style import (
    ANSWERED,
    MAX_LEVELS,
    label_axis,
    literal,
    new_figure,
    tidy,
)

if TYPE_CHECKING:
    from matplotlib.axes import Axes
    from matplotlib.figure import Figure

    from monograde.tables import Look


def plot_curves(
    learner: Findings, axes: Sequence[Axes] | None = None, *, look: Look | None = None
) -> list[Axes]:
    """The mean grade against each column's value: a panel per column, on one scale.

    Given fewer axes than columns, it draws the columns that matter most. A `look` gives the
    table's formats.
    """
    curves = learner.curves()
    panels = curve_axes(learner, new_figure(None)) if axes is None else list(np.ravel(axes))  # type: ignore[arg-type]
    strongest = sorted(strongest_first(curves)[: len(panels)])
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
        label_axis(ax.xaxis, feature, np.unique(values), look)
        ax.set_yticks(ticks, [literal(learner.grades[tick], 14) for tick in ticks])
        ax.set_ylim(low - 0.05 * (high - low), high + 0.05 * (high - low))
        ax.grid(axis="y", color="0.92")
        tidy(ax)
    return panels[: len(strongest)]


def curve_axes(learner: Findings, figure: Figure) -> list[Axes]:
    """Size an empty figure for `plot_curves`, and lay out its panels."""
    panels = min(len(learner.cases.coding.lines), MOST_TRACED)
    across = 2 if panels == 4 else min(panels, 3)
    down = -(-panels // across)
    figure.set_size_inches(max(3.0 * across, 4.5), 2.3 * down)
    return [figure.add_subplot(down, across, panel + 1) for panel in range(panels)]
