"""What is known about the table after some log. Strategies choose from this."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from monograde.learning.evidence.bounds import PoolBounds, rule_bounds, sound_bounds, tightened
from monograde.learning.evidence.log import Log
from monograde.learning.evidence.pool import Pool, read_only
from monograde.learning.evidence.standing import OUTVOTED, Standing
from monograde.models.frozen import ANSWERED, ESTIMATED, IMPLIED
from monograde.models.points import ANSWER, RULE
from monograde.models.posterior import Posterior
from monograde.models.protocol import Fit


@dataclass(frozen=True, eq=False)
class State:
    """Arrays here run over the *distinct* rows of the table. Nothing in it can be changed.

    Attributes
    ----------
    ranks : (rows, columns). One row is below another if it is at most that row in every column.
    counts : how many rows of the table each one stands for.
    lower, upper : the bounds.
    unasked : a mask of the rows with no answer and no skip, that may join the present batch.
    open : the indices of the unasked rows that are not settled.
    pending : the rows already chosen for the present batch.
    """

    standing: Standing
    bounds: PoolBounds
    by_rules: PoolBounds  # what the stated rules alone leave
    unasked: np.ndarray
    pending: tuple[int, ...] = ()

    @classmethod
    def of(cls, pool: Pool, log: Log, length: int, before: "State | None" = None) -> "State":
        """The state after the first `length` entries. Any state `before` may save work."""
        standing = Standing(pool if before is None else before.pool, log, length)
        pool, points = standing.pool, standing.points
        if before is None or before.pool is not pool:
            by_rules, earlier = rule_bounds(pool, points.rules), None
        else:
            by_rules, earlier = before.by_rules, before.bounds
        unasked = np.ones(len(pool.first), bool)
        unasked[pool.inverse[standing.used]] = False
        bounds = sound_bounds(pool, points.sound, by_rules, earlier)
        return cls(standing, bounds, by_rules, read_only(unasked))

    @property
    def pool(self) -> Pool:
        return self.standing.pool

    @property
    def n_grades(self) -> int:
        return self.pool.n_grades

    @property
    def ranks(self) -> np.ndarray:
        return self.pool.ranks

    @property
    def counts(self) -> np.ndarray:
        return self.pool.counts

    @property
    def lower(self) -> np.ndarray:
        return self.bounds.lower

    @property
    def upper(self) -> np.ndarray:
        return self.bounds.upper

    @property
    def trusted(self) -> bool:
        return self.standing.trust.trusted

    @property
    def fit(self) -> Fit:
        return self.standing.fit

    @property
    def posterior(self) -> Posterior:
        return self.standing.model.posterior

    @cached_property
    def open(self) -> np.ndarray:
        return read_only(np.flatnonzero((self.lower < self.upper) & self.unasked))

    @cached_property
    def unruled(self) -> np.ndarray:
        """A mask of the rows that the stated rules alone do not settle. Only they can teach."""
        return read_only(self.by_rules.lower < self.by_rules.upper)

    @property
    def repeatable(self) -> np.ndarray:
        """The answered rows that have an equal still to ask, should answers prove noisy."""
        inverse = self.pool.inverse
        rows, used = np.unique(inverse[self.standing.used], return_counts=True)
        barred = [*inverse[list(self.standing.skipped)], *self.pending]
        return np.setdiff1d(rows[used < self.counts[rows]], barred)

    def possible(self, rows: np.ndarray) -> np.ndarray:
        """(rows, k): whether each grade lies within each row's bounds."""
        grades = np.arange(self.n_grades)
        return (self.lower[rows, None] <= grades) & (grades <= self.upper[rows, None])

    def placed(self, rows: np.ndarray) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
        """These distinct rows as a `Posterior` takes them: values, lower and upper bounds."""
        cases, lower, upper = self.pool.distinct, self.lower[rows], self.upper[rows]
        blank = cases.blank[rows] & ~self.unasked[rows]  # their own answers do not hold them
        lower[blank], upper[blank] = (
            self.by_rules.lower[rows[blank]],
            self.by_rules.upper[rows[blank]],
        )
        return cases.values[rows], lower, upper

    @cached_property
    def sources(self) -> np.ndarray:
        """For every row of the table, not only the distinct ones: an index into `SOURCES`."""
        implied = (self.lower == self.upper) if self.trusted else ~self.unruled
        sources = np.int8(ESTIMATED) - self.pool.by_row(implied) * np.int8(ESTIMATED - IMPLIED)
        own = self.standing.own
        sources[self.standing.clashing_rows] = ESTIMATED
        sources[own.row[own.low == own.high]] = ANSWERED
        return read_only(sources)

    @cached_property
    def relied_on(self) -> tuple[np.ndarray, np.ndarray]:
        """For every row of the table: its own answer, or else its bounds as far as they count."""
        bounds, own = self.bounds if self.trusted else self.by_rules, self.standing.own
        lower, upper = (self.pool.by_row(end).astype(np.int16) for end in bounds[:2])
        lower[own.row], upper[own.row] = own.low, own.high
        return read_only(lower), read_only(upper)

    @cached_property
    def open_by_clashes(self) -> int:
        """How many estimated rows the answers and reasons that are in clashes would settle."""
        points = self.standing.points
        if points.is_sound.all():
            return 0
        lower, upper, _ = tightened(self.bounds, self.pool, points[~points.is_sound])
        settled = lower >= upper
        if self.trusted or not self.standing.trust.clashes_to_resolve:
            settled &= self.lower < self.upper
        return int(np.count_nonzero(self.pool.by_row(settled) & (self.sources == ESTIMATED)))

    def overruled(self) -> "State":
        """This state, had the outvoted answers, and the reasons in clashes, not been given.

        A slip voids every answer that clashes with it. Going by the true bounds, a strategy would
        ask on and on about the rows that those answers should have settled.
        """
        points = self.standing.points
        if points.is_sound.all():
            return self
        few = ~points.is_sound & (points.grade_clashes < OUTVOTED) & (points.kind == ANSWER)
        rest = points[few | (points.kind == RULE)]
        outvoters = rest[rest.is_sound & (rest.kind == ANSWER)]
        return replace(self, bounds=tightened(self.bounds, self.pool, outvoters))

    def without(self, barred: np.ndarray, pending: Sequence[int]) -> "State":
        """This state, for the next question of a batch: `barred` rows may not be asked."""
        return replace(self, unasked=read_only(self.unasked & ~barred), pending=tuple(pending))
