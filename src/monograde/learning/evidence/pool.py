"""The rows that questions are chosen from."""

from copy import copy
from functools import cached_property
from typing import TypeVar

import numpy as np

from monograde.learning.evidence.log import StatedRule, Values
from monograde.models.protocol import Model, Table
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

    It is ranked together with the stated `rules`, whose `corners` it holds, and with the answered
    cases that are `outside` it, which it holds as `others`.
    """

    is_part = False  # whether it is the table of a part, whose grades are passed on
    is_reviewed = False  # whether all its rows are settled and reviewed before the work is done

    def __init__(self, cases: Cases, table: Table, model: Model) -> None:
        self.cases, self.table, self.model = cases, table, model
        self.n_grades, self.seed = table.n_grades, table.seed
        self.first, self.inverse = map(read_only, distinct_rows(cases.ranks))
        self.counts = read_only(np.bincount(self.inverse))
        self.rules: tuple[StatedRule, ...] = ()
        self.outside: tuple[Values, ...] = ()
        self.corners = self.others = cases.take(np.empty(0, np.int64))
        self.alone = cases  # ranked by itself

    @cached_property
    def distinct(self) -> Cases:
        return self.cases if len(self.first) == len(self.cases) else self.cases.take(self.first)

    @cached_property
    def ranks(self) -> np.ndarray:
        """Those of the distinct rows."""
        return read_only(self.distinct.ranks)

    def by_row(self, of_distinct: np.ndarray) -> np.ndarray:
        """Spread an array over the distinct rows to all rows."""
        return of_distinct if self.distinct is self.cases else of_distinct[self.inverse]

    def take(self, numbers: np.ndarray) -> Cases:
        """The cases that have these numbers in the log: rows, or cases outside the table."""
        inside = numbers >= 0
        if inside.all():
            return self.cases.take(numbers)
        both = self.cases.take(numbers[inside]).followed_by(self.others.take(-2 - numbers[~inside]))
        return both.take((~inside).argsort(kind="stable").argsort())

    def joined(self, rules: tuple[StatedRule, ...], outside: tuple[Values, ...]) -> "Pool":
        """The same rows, ranked together with these rules and cases, and no others."""
        if (rules, outside) == (self.rules, self.outside):
            return self
        pool = copy(self)
        pool.rules, pool.outside, when = rules, outside, [dict(rule.when) for rule in rules]
        pool.cases, points = rank_together(self.alone, [*when, *map(dict, outside)])
        stated, others = np.split(np.arange(len(points)), [len(rules)])
        raising = np.array([rule.low > 0 for rule in rules], bool)
        pool.corners = as_corners(points.take(stated), [list(own) for own in when], raising)
        pool.others = points.take(others)
        if pool.cases is not self.cases:
            for ranked in ("distinct", "ranks"):
                vars(pool).pop(ranked, None)
        return pool
