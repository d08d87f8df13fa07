"""Styles of grading, and how likely each is for a table that nobody has graded yet."""

from math import comb
from typing import NamedTuple

import numpy as np

PAIRED = 200  # rows that are compared with each other
OFTEN = 0.06  # a share of pairs that compare
FEW_LEVELS = 7


class Style(NamedTuple):
    """One kind of grader."""

    dense: float  # the chance that nearly every column earns points
    few: float  # otherwise, about how many do
    shapes: tuple[float, ...]  # the odds of each of `SHAPES`
    rules: float  # the mean number
    noise: tuple[float, float]  # its median, in deviations of the score, and its log deviation
    shares: tuple[float, ...] = (0.08, 0.24, 0.12, 0.38, 0.18)  # see `prior._patterns`
    weight: float = 1.0


SMOOTH = (2, 1, 4, 0.5, 0.1, 0.3, 4)
STYLES = {
    "weighing": Style(0.97, 5, SMOOTH, 0.05, (0.5, 0.55), (0.6, 0.04, 0.22, 0.1, 0.04)),
    "outcome": Style(0.6, 4, SMOOTH, 0.1, (0.9, 0.8), (0.4, 0.15, 0.1, 0.25, 0.1)),
    "sum": Style(0.4, 4, (10, 1, 2, 1, 0.2, 0.2, 1), 0.2, (0.04, 1.2)),
    "product": Style(0.4, 3, (1, 12, 1, 0.5, 0.1, 0.1, 0.5), 0.15, (0.03, 1.2)),
    "points": Style(0.1, 4, (0.5, 0.3, 0.5, 3, 3, 5, 0.5), 0.4, (0.03, 1.0)),
    "hierarchy": Style(0.8, 5, (1, 0.5, 2, 3, 1, 2, 2), 3.0, (0.08, 1.0)),
    "rules": Style(0.0, 0, (1, 1, 1, 2, 2, 2, 1), 4.0, (0.02, 1.0)),
}
# Their weights, in that order.
OF_MEASUREMENTS = np.array([0.01, 0.14, 0.12, 0.22, 0.21, 0.04, 0.26])
OF_LEVELS = np.array([0.02, 0.1, 0.1, 0.03, 0.15, 0.45, 0.15])
OF_A_GRID = np.array([0.05, 0.02, 0.06, 0.02, 0.1, 0.5, 0.25])
WEIGHING = 0.82  # the first one's further weight, where rows often compare
OUTCOMES = 0.1  # the part of that which goes to the second: few columns may also explain little
AGREEMENT = 0.65  # the part of the first one's noise that is gone where all rows compare


def styles_for(ranks: np.ndarray) -> list[Style]:
    """For the `ranks` (ordered columns, rows) of a random sample of the table.

    Columns of a few levels suit a hierarchy, and measurements a formula. A grid is a policy table.
    Where rows often compare, the columns are few or measure the same thing, so that a grader can
    weigh them all, and they leave less to chance.
    """
    counts = [np.unique(column, return_counts=True)[1] for column in ranks]
    levels = sum(len(count) <= FEW_LEVELS for count in counts) / max(len(counts), 1)
    comparable = _comparable(ranks[:, :PAIRED])
    weighing = WEIGHING * comparable**2 / (comparable**2 + OFTEN**2)
    weights = (levels * OF_LEVELS + (1 - levels) * OF_MEASUREMENTS) * (1 - weighing)
    weights[:2] += weighing * np.array([1 - OUTCOMES, OUTCOMES])
    if _is_grid(ranks, counts):
        weights = OF_A_GRID
    first, *rest = (s._replace(weight=w) for s, w in zip(STYLES.values(), weights, strict=True))
    noise = first.noise[0] * (1 - AGREEMENT * comparable), first.noise[1]
    return [first._replace(noise=noise), *rest]


def _is_grid(ranks: np.ndarray, counts: list[np.ndarray]) -> bool:
    """Whether no two rows are equal, though among real cases several would be by chance."""
    rows = ranks.shape[1]
    alike = np.prod([np.square(count / rows).sum() for count in counts])
    return comb(rows, 2) * alike > 4 and np.unique(ranks, axis=1).shape[1] == rows


def _comparable(ranks: np.ndarray) -> float:
    """The share of pairs of rows of which one is at least the other in every column."""
    above = np.ones((ranks.shape[1],) * 2, bool)
    for column in ranks:
        above &= column[:, None] >= column
    return float(np.tril(above | above.T, -1).sum() / max(comb(len(above), 2), 1))
