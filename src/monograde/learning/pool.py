"""The rows that questions are chosen from."""

from copy import copy
from functools import cached_property
from typing import TypeVar

import numpy as np

from monograde.learning.log import StatedRule
from monograde.models.protocol import Model
from monograde.order.ranks import distinct_rows
from monograde.tables.coding import Cases
from monograde.tables.corners import as_corners, rank_together

Array = TypeVar("Array", bound=np.ndarray)


def read_only(array: Array) -> Array:
    """A view that cannot be written to."""
    view = array.view()
    view.flags.writeable = False
    return view


class Pool:
    """A table, with equal rows merged. `first` and `inverse` map to and from the distinct rows.

    It is ranked together with the stated `rules`, whose `corners` it holds.
    """

    def __init__(
        self, cases: Cases, n_grades: int, seed: int, shares: dict[int, float] | None = None
    ) -> None:
        self.cases, self.n_grades, self.seed, self.shares = cases, n_grades, seed, shares
        self.first, self.inverse = map(read_only, distinct_rows(cases.ranks))
        self.counts = read_only(np.bincount(self.inverse))
        self.rules: tuple[StatedRule, ...] = ()
        self.corners = cases.take(np.empty(0, np.int64))
        self._unruled = cases

    @cached_property
    def distinct(self) -> Cases:
        return self.cases if len(self.first) == len(self.cases) else self.cases.take(self.first)

    @cached_property
    def ranks(self) -> np.ndarray:
        """Those of the distinct rows."""
        return read_only(self.distinct.ranks)

    @cached_property
    def model(self) -> Model:
        from monograde.models.policy.model import PolicyModel  # recording an answer needs none

        return PolicyModel(self.cases, self.n_grades, self.seed, self.shares)

    def by_row(self, of_distinct: np.ndarray) -> np.ndarray:
        """Spread an array over the distinct rows to all rows."""
        return of_distinct if self.distinct is self.cases else of_distinct[self.inverse]

    def with_rules(self, rules: tuple[StatedRule, ...]) -> "Pool":
        """The same rows, ranked together with these rules and no others."""
        if rules == self.rules:
            return self
        pool = copy(self)
        pool.rules, when = rules, [dict(rule.when) for rule in rules]
        pool.cases, points = rank_together(self._unruled, when)
        raising = np.array([rule.low > 0 for rule in rules], bool)
        pool.corners = as_corners(points, [list(own) for own in when], raising)
        if pool.cases is not self.cases:
            for ranked in ("distinct", "ranks", "model"):
                vars(pool).pop(ranked, None)
        return pool
