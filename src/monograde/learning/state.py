"""What is known about the table after some log. Strategies choose from this."""

from collections.abc import Sequence
from copy import copy
from dataclasses import replace
from functools import cached_property

import numpy as np

from monograde.learning.answers import Answer, Ledger, Skip
from monograde.models.bayes.chances import Placed
from monograde.models.bayes.predictor import Pool, Predictor
from monograde.order.bounds import implied_bounds
from monograde.order.dominance import related
from monograde.order.ranks import distinct_rows
from monograde.tables import Cases

FEW = 16  # new answers that are cheaper to apply one by one than to start afresh


class Table:
    """The pool, with equal rows merged. `first` and `inverse` map to and from its rows."""

    def __init__(self, cases: Cases, n_grades: int, seed: int) -> None:
        self.cases, self.n_grades, self.seed = cases, n_grades, seed
        self.first, self.inverse = distinct_rows(cases.ranks)
        self.counts = np.bincount(self.inverse)
        all_distinct = len(self.first) == len(cases)
        self.ranks = cases.ranks if all_distinct else cases.ranks.T.take(self.first, axis=1).T

    @cached_property
    def pool(self) -> Pool:
        cases = self.cases
        return Pool(cases.values, cases.ranks, cases.coding.unordered, self.n_grades, self.seed)


class State:
    """Arrays here run over the *distinct* rows of the table.

    Attributes
    ----------
    ranks : (rows, columns). One row is below another if it is at most that row in every column.
    counts : how many rows of the table each one stands for.
    lower, upper : the bounds.
    unasked : a mask of the rows with no answer and no skip, that may join the present batch.
    open : the indices of the unasked rows that are not settled.
    pending : the rows already chosen for the present batch.
    """

    def __init__(
        self, table: Table, log: Sequence[Answer | Skip], before: "State | None" = None
    ) -> None:
        self.table, self.n_grades = table, table.n_grades
        self.ranks, self.counts = table.ranks, table.counts
        self.ledger = Ledger(log, table.cases.ranks, table.n_grades)
        self.pending: tuple[int, ...] = ()
        rows, low, high, in_clash = self.ledger.evidence
        self._sound = np.array([table.inverse[rows], low, high])[:, ~in_clash]
        self.lower, self.upper = self._bounds(before)
        self.used = np.union1d(rows, list(self.ledger.skipped)).astype(np.int64)
        self.unasked = np.ones(len(self.ranks), bool)
        self.unasked[table.inverse[self.used]] = False
        self._whole: State | None = None

    def _bounds(self, before: "State | None") -> tuple[np.ndarray, np.ndarray]:
        """The bounds `before`, tightened, if a few answers were only added; otherwise afresh."""
        kept = 0 if before is None else before._sound.shape[1]
        if (
            before is not None
            and self._sound.shape[1] <= kept + FEW
            and np.array_equal(self._sound[:, :kept], before._sound)
        ):
            lower, upper = before.lower.copy(), before.upper.copy()
        elif self._sound.shape[1] <= FEW:
            kept, lower = 0, np.zeros(len(self.ranks), np.int16)
            upper = lower + (self.n_grades - 1)
        else:
            rows, low, high = self._sound
            return implied_bounds(self.ranks[rows], low, high, self.n_grades, self.ranks)[:2]
        top = self.n_grades - 1
        for row, low, high in self._sound[:, kept:].T:
            below, above = related(self.ranks, self.ranks[row])
            np.maximum(lower, above * np.int16(low), out=lower)
            np.minimum(upper, top - below * np.int16(top - high), out=upper)
        return lower, upper

    @cached_property
    def open(self) -> np.ndarray:
        return np.flatnonzero((self.lower < self.upper) & self.unasked)

    @property
    def repeatable(self) -> np.ndarray:
        """The answered rows that have an equal still to ask, should answers prove noisy."""
        inverse = self.table.inverse
        rows, used = np.unique(inverse[self.used], return_counts=True)
        barred = [*inverse[list(self.ledger.skipped)], *self.pending]
        return np.setdiff1d(rows[used < self.counts[rows]], barred)

    def possible(self, rows: np.ndarray) -> np.ndarray:
        """(rows, k): whether each grade lies within each row's bounds."""
        grades = np.arange(self.n_grades)
        return (self.lower[rows, None] <= grades) & (grades <= self.upper[rows, None])

    @cached_property
    def predictor(self) -> Predictor:
        """The model, fitted to the standing answers."""
        if self._whole is not None:
            return self._whole.predictor
        predictor = self.table.pool.fit(self.ledger.evidence)
        if self.ledger.trusted:
            return predictor
        asked, held = self.ledger.spot_checks  # revisions can hide the clashes that they found
        return replace(predictor, trust=min(predictor.trust, held / max(asked, 1)))

    def placed(self, rows: np.ndarray) -> Placed:
        """These distinct rows, as the model takes them."""
        values = self.table.cases.values[self.table.first[rows]]
        return self.predictor.place(values, self.ranks[rows], self.lower[rows], self.upper[rows])

    def overruled(self) -> "State":
        """This state, had the outvoted answers not been given.

        A slip voids every answer that clashes with it. Going by the true bounds, a strategy would
        ask on and on about the rows that those answers should have settled.
        """
        if not self.ledger.evidence.in_clash.any():
            return self
        rows, low, high = self.ledger.outvoters
        found = implied_bounds(self.table.cases.ranks[rows], low, high, self.n_grades, self.ranks)
        state = self.without(~self.unasked, self.pending)
        state.lower = np.maximum(self.lower, found.lower)
        state.upper = np.minimum(self.upper, found.upper)
        return state

    def without(self, barred: np.ndarray, pending: Sequence[int]) -> "State":
        """This state, for the next question of a batch: `barred` rows may not be asked."""
        narrowed = copy(self)
        narrowed.__dict__.pop("open", None)
        narrowed._whole = self._whole or self
        narrowed.unasked, narrowed.pending = self.unasked & ~barred, tuple(pending)
        return narrowed
