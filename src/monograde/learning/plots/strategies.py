"""The learning curves of a simulation."""

from __future__ import annotations

from typing import TYPE_CHECKING

from monograde.learning.learning_curves import Simulation
from monograde.learning.plots.style import (
    literal,
    new_figure,
    tidy,
)

if TYPE_CHECKING:
    from matplotlib.axes import Axes


def plot_learning_curves(simulation: Simulation, ax: Axes | None = None) -> Axes:
    """The share of rows graded right against the questions asked, with its standard error."""
    from matplotlib.ticker import PercentFormatter

    ax = ax or new_figure((7.5, 4.5)).subplots()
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
    ax.legend(lines, [literal(curve.strategy) for curve in simulation.curves], frameon=False)
    return tidy(ax)
