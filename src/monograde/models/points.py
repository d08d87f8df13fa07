"""Answers as points: each has its own values and ranks, whether or not a row has them too."""

from dataclasses import dataclass, fields, replace
from functools import cached_property

import numpy as np

from monograde.order.bounds import Bounds, implied_bounds
from monograde.order.clashes import clash_counts
from monograde.order.dominance import highest_below
from monograde.tables.coding import Cases
from monograde.tables.corners import blank_aware_ranks, standalone

ANSWER, REASON, RULE = range(3)


@dataclass(frozen=True, eq=False)
class Points:
    """Answers, reasons and stated rules, in the order given. Each array is (m,).

    A point says that its case has a grade from `low` to `high`. The case of a reason or a rule is a
    *corner*, with infinite `values` in the columns that it leaves open. An answer that was a number
    has a `height`: that number, negated if smaller ones give higher grades.
    """

    cases: Cases
    n_grades: int
    low: np.ndarray
    high: np.ndarray
    kind: np.ndarray  # ANSWER, REASON or RULE
    grader: np.ndarray  # numbered from 0
    entry: np.ndarray  # its place in the log
    case: np.ndarray  # the row that was answered; -1 for a rule, and less for a case in no row
    height: np.ndarray  # NaN for all but numbers
    margin: float = 0.0  # by how much a noisy number may be off

    @classmethod
    def of_rows(cls, cases: Cases, n_grades: int, low: np.ndarray, high: np.ndarray) -> "Points":
        """One grader's answers to the first rows of `cases`."""
        rows, none = np.arange(len(low)), np.full(len(low), np.nan)
        return cls(cases.take(rows), n_grades, low, high, 0 * rows, 0 * rows, rows, rows, none)

    def __len__(self) -> int:
        return len(self.low)

    def __getitem__(self, chosen: np.ndarray | slice) -> "Points":
        """Some of the points, by a mask, indices or a slice. Their clashes are counted afresh."""
        index = np.arange(len(self))[chosen]
        arrays = {part.name: getattr(self, part.name)[index] for part in fields(self)[2:-1]}
        return replace(self, cases=self.cases.take(index), **arrays)

    @property
    def values(self) -> np.ndarray:
        """(m, features), as in `Cases`."""
        return self.cases.values

    @cached_property
    def row(self) -> np.ndarray:
        """The row that was answered, or -1 if there is none."""
        return np.maximum(self.case, -1)

    @cached_property
    def has_corners(self) -> bool:
        return bool((self.kind != ANSWER).any())

    @cached_property
    def ranks(self) -> np.ndarray:
        """Ranks for comparing the points with one another. See also `ranked_with`."""
        with_blanks = self.has_corners and self.cases.blank.any()
        return blank_aware_ranks(self.cases) if with_blanks else self.cases.ranks

    @cached_property
    def ends(self) -> tuple[np.ndarray, np.ndarray]:
        """`low` and `high` on a finer scale, which also orders the numbers within a grade."""
        if (plain := np.isnan(self.height)).all():
            return self.low, self.high
        sides = np.array([[-1], [1]])
        within = np.where(plain, sides * np.inf, self.height + sides * self.margin)
        steps = np.unique(within.ravel(), return_inverse=True)[1].reshape(2, -1)
        places = np.array([self.low, self.high], np.int64) * within.size + steps
        low, high = np.unique(places.ravel(), return_inverse=True)[1].reshape(2, -1)
        return low, high

    @cached_property
    def clash_counts(self) -> np.ndarray:
        """How many others each point clashes with, in grade or in number."""
        if np.isnan(self.height).all():
            return self.grade_clashes
        return np.add(*clash_counts(self.ranks, *self.ends))

    @cached_property
    def grade_clashes(self) -> np.ndarray:
        """The same in grade alone. Only such a clash puts a point's grade in doubt."""
        return np.add(*clash_counts(self.ranks, self.low, self.high))

    @cached_property
    def in_clash(self) -> np.ndarray:
        return self.clash_counts > 0

    def partners(self, some: np.ndarray) -> np.ndarray:
        """For each of some points that clash, the one that it clashes with most."""
        ranks, (low, high) = self.ranks, self.ends
        floor = highest_below(ranks, low, ranks[some])[1]
        ceiling = highest_below(-ranks, high.max() - high, -ranks[some])[1]
        over = np.append(low, 0)[floor] - high[some]
        return np.where(over >= low[some] - np.append(high, high.max())[ceiling], floor, ceiling)

    @cached_property
    def is_sound(self) -> np.ndarray:
        """Which points set bounds: those whose grades clash with none, and stated rules."""
        return (self.grade_clashes == 0) | (self.kind == RULE)

    @cached_property
    def sound(self) -> "Points":
        return self[self.is_sound]

    @cached_property
    def rules(self) -> "Points":
        return self[self.kind == RULE]

    def bounds(self, cases: Cases) -> Bounds:
        """What all these points leave each case; `floor` and `ceiling` index the points.

        A case with a blank is bounded by its own answers, and by corners that are open there.
        """
        grades = self.low, self.high, self.n_grades
        found = implied_bounds(self.cases.ranks, *grades, cases.ranks)
        if self.has_corners and len(rows := cases.blank_rows):  # only these need the wider ranks
            ranks, blank = self.ranked_with(cases.take(rows))
            for whole, part in zip(found, implied_bounds(ranks, *grades, blank), strict=True):
                whole[rows] = part
        return found

    def bounds_by_blanks(self, cases: Cases) -> Bounds:
        """What the answers with the very same blanks leave each case, by its other columns."""
        own = self[(self.kind == ANSWER) & self.cases.blank]
        ranks, others = (blank_aware_ranks(each)[:, :-2] for each in (own.cases, cases))
        return implied_bounds(ranks, own.low, own.high, self.n_grades, others)

    def bounds_among(self, cases: Cases, at: np.ndarray) -> Bounds:
        """`bounds`, for cases among which the points' own rows lie `at` these places, or -1.

        A case that is answered with one grade needs no search, which matters where most are.
        """
        own = np.flatnonzero((self.kind == ANSWER) & (self.low == self.high) & (at >= 0))
        if len(own) < len(cases) // 10:
            return self.bounds(cases)
        point = np.full(len(cases), -1)
        point[at[own]] = own
        grade = np.append(self.low, 0)[point].astype(np.int16)
        floor, ceiling = (np.where(grade == end, -1, point) for end in (0, self.n_grades - 1))
        found, rest = Bounds(grade, grade.copy(), floor, ceiling), np.flatnonzero(point < 0)
        for whole, part in zip(found, self.bounds(cases.take(rest)), strict=True):
            whole[rest] = part
        return found

    def ranked_with(self, cases: Cases) -> tuple[np.ndarray, np.ndarray]:
        """Ranks of the points, and of cases with the same coding, for comparing the two."""
        if self.has_corners and (len(cases.blank_rows) or len(self.cases.blank_rows)):
            return blank_aware_ranks(self.cases), blank_aware_ranks(cases)
        return self.cases.ranks, cases.ranks

    def standalone(self) -> "Points":
        """The same points, holding nothing of the size of their table."""
        return replace(self, cases=standalone(self.cases))

    def finite_values(self, among: np.ndarray) -> np.ndarray:
        """`values`, with each corner moved in to the edge of the rows `among`, (n, features).

        An unordered column has no edge, so a corner that is open there becomes blank.
        """
        edges = np.array([np.fmin.reduce(among), np.fmax.reduce(among)])
        edges[:, self.cases.coding.unordered] = np.nan
        edge = np.where(self.values < 0, edges[0], edges[1])
        return np.where(np.isinf(self.values), edge, self.values)
