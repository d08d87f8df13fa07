"""Estimated numbers, held to the bounds that the answered numbers set."""

from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

import numpy as np

from monograde.models.points import Points
from monograde.models.protocol import NumberFit
from monograde.order.clashes import fewest_to_drop
from monograde.order.dominance import first_below
from monograde.tables.coding import Cases
from monograde.tables.cuts import Cuts

WIDTH = 2.2  # deviations on each side of a 95% interval: errors have longer tails than the normal


class Numbers(NamedTuple):
    """Each row's number, with a 95% interval. All are NaN while no answer is a number."""

    number: np.ndarray
    low: np.ndarray
    high: np.ndarray

    @classmethod
    def unknown(cls, rows: int) -> "Numbers":
        return cls(*np.full((3, rows), np.nan))


@dataclass(frozen=True, eq=False)
class Estimator:
    """A better case never gets a lower height."""

    fit: NumberFit
    points: Points
    cuts: Cuts

    def heights(self, cases: Cases, predicted: np.ndarray) -> np.ndarray:
        """Each lies within its row's bounds, and has its `predicted` grade if those allow that."""
        return self._estimates(cases, predicted, self._bounds(cases))

    def numbers(self, cases: Cases, predicted: np.ndarray) -> Numbers:
        bounds = self._bounds(cases)
        heights, reach = (
            self._estimates(cases, predicted, bounds),
            self.fit.deviations(cases.values),
        )
        ends = [(heights + side * WIDTH * reach).clip(*bounds) for side in (-1, 1)]
        sign = self.cuts.sign
        return Numbers(sign * heights, *(sign * end for end in ends[::sign]))

    def _estimates(self, cases: Cases, predicted: np.ndarray, bounds: np.ndarray) -> np.ndarray:
        edges = np.array([-np.inf, *self.cuts.heights, np.inf])
        span = edges[predicted], np.nextafter(edges[predicted + 1], -np.inf)
        return self.fit.heights(cases.values).clip(*span).clip(*bounds)

    def _bounds(self, cases: Cases) -> np.ndarray:
        """(2, rows): the greatest height of a case below each row, and the least of one above."""
        return _between(self._in_order, cases) + self.points.margin * np.array([[-1], [1]])

    @cached_property
    def _in_order(self) -> Points:
        """The most numbers that keep the order. One with a blank bounds no case."""
        points = self.points[~np.isnan(self.points.height) & ~self.points.cases.blank]
        kept = ~points.in_clash
        if len(rest := points[~kept]):
            # Among sets of one size, the numbers that the model misses by most are left out.
            misses = np.abs(self.fit.heights(rest.values) - rest.height).argsort().argsort()
            kept[~kept] = ~fewest_to_drop(rest.ranks, *rest.ends, 2 - misses / len(rest) ** 2)
        return points[kept]


def _between(points: Points, cases: Cases) -> np.ndarray:
    ends = []
    for side in (1, -1):
        order = np.argsort(-side * points.height, kind="stable")
        nearest = first_below(side * points.cases.ranks[order], side * cases.ranks)
        ends.append(np.append(points.height[order], -side * np.inf)[nearest])
    return np.array(ends)
