"""The rows settled, answer by answer."""

from __future__ import annotations

from typing import TYPE_CHECKING

import numpy as np

from monograde.learning.findings import Findings
from monograde.learning.plots.style import (
    ANSWERED,
    ESTIMATED,
    IMPLIED,
    new_figure,
    tidy,
)
from monograde.models import frozen
from monograde.models.points import ANSWER
from monograde.order.dominance import first_below

if TYPE_CHECKING:
    from matplotlib.axes import Axes


def plot_progress(learner: Findings, ax: Axes | None = None) -> Axes:
    """How many rows were answered, implied and estimated after each of the standing answers."""
    from matplotlib.ticker import MaxNLocator

    ax = ax or new_figure((7.5, 3.4)).subplots()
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
    return tidy(ax)


def settled_over_time(learner: Findings) -> tuple[np.ndarray, np.ndarray]:
    """The numbers of rows answered, and implied, by the first 0, 1, 2, ... standing answers.

    A reason or a stated rule counts from the answer before it.
    """
    points, cases, sources = learner.points, learner.cases, learner.sources()
    is_answer = points.kind == ANSWER
    times, never = is_answer.cumsum(), int(is_answer.sum()) + 1
    asked_at = np.full(len(cases), never)
    on_row = is_answer & (points.row >= 0)
    np.minimum.at(asked_at, points.row[on_row], times[on_row])
    asked_at[sources != frozen.ANSWERED] = never

    # A row is implied once the first floor and the first ceiling at its grade have both come.
    lower, upper = learner.lower, learner.upper
    implied = (lower == upper) & (sources != frozen.ESTIMATED)
    implied_at = np.where(implied & (learner.trusted | (sources == frozen.IMPLIED)), 0, never)
    for grade in range(learner.n_grades):
        settled = np.flatnonzero(implied & (lower == grade))
        for sign, bound, end in ((1, points.low, 0), (-1, points.high, learner.n_grades - 1)):
            if grade != end:
                setting = np.flatnonzero(points.is_sound & (bound == grade))
                ranks, queries = points[setting].ranked_with(cases.take(settled))
                arrival = np.append(times[setting], never)[
                    first_below(sign * ranks, sign * queries)
                ]
                implied_at[settled] = np.maximum(implied_at[settled], arrival)

    answered, settled = (
        np.bincount(at, minlength=never + 1)[:never].cumsum()
        for at in (asked_at, np.minimum(asked_at, implied_at))
    )
    return answered, settled - answered
