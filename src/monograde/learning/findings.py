"""All that can be read off a table and a log. Nothing here changes the log."""

from collections.abc import Callable
from copy import deepcopy
from typing import Any, TypeVar

import numpy as np

from monograde.learning.claims.curves import Curve, learned_curves
from monograde.learning.claims.directions import doubted_columns
from monograde.learning.claims.pairings import suggested_formulas
from monograde.learning.claims.ranking import Ranking, rank_rows
from monograde.learning.claims.shares import Shares, estimate_shares
from monograde.learning.claims.suspects import SuggestedFormula, Suspect
from monograde.learning.claims.validation import random_rows
from monograde.learning.evidence import slips
from monograde.learning.evidence.grades import Progress, grade_rows, number_rows, progress
from monograde.learning.evidence.log import Answer, Log, LogEntry, Reason, StatedRule
from monograde.learning.evidence.pool import Pool
from monograde.learning.evidence.state import State
from monograde.learning.evidence.trust import SpotChecks
from monograde.models.estimates import Numbers
from monograde.models.frozen import FrozenModel, Grading
from monograde.models.points import ANSWER, REASON, Points
from monograde.tables import Cases, Cuts, Spec

Found = TypeVar("Found")


class Findings:
    """The half of `Learner` that only reads."""

    def __init__(self, pool: Pool, spec: Spec | None, cuts: Cuts | None) -> None:
        self.spec, self.n_grades, self.cuts = spec, pool.n_grades, cuts
        self.grades = spec.grades if spec else tuple(map(str, range(self.n_grades)))
        self._pool, self._log = pool, Log(cuts=cuts)
        self._state: State | None = None
        self._found: dict[Callable[[State], Any], tuple[State, Any]] = {}

    @property
    def state(self) -> State:
        """What follows from the log as it is now."""
        return self.state_after(len(self._log))

    def state_after(self, length: int) -> State:
        """What followed from the log's first `length` entries."""
        state = self._state
        if state is None or state.standing.log is not self._log or state.standing.length != length:
            state = self._state = State.of(self._pool, self._log, length, state)
        return state

    @property
    def cases(self) -> Cases:
        """The table, as ranks and values."""
        return self.state.pool.cases

    # What the answers say

    @property
    def log(self) -> tuple[LogEntry, ...]:
        """Each answer, number, reason, rule and skip, in order. Replaying it restores a learner."""
        return tuple(self._log.given)

    @property
    def points(self) -> Points:
        """The answers, reasons and stated rules that stand, as arrays."""
        return self.state.standing.points

    @property
    def answers(self) -> tuple[Answer, ...]:
        """The answers that stand: a revision replaces the answer before it."""
        return tuple(self._entries(self.state.standing.answers.entry))

    @property
    def reasons(self) -> tuple[Reason, ...]:
        """The reasons of the answers that stand."""
        return tuple(self._entries(self.points.entry[self.points.kind == REASON]))

    @property
    def stated_rules(self) -> tuple[StatedRule, ...]:
        return self.state.pool.rules

    @property
    def skipped(self) -> tuple[int, ...]:
        """The rows that were skipped, and not answered since."""
        return self.state.standing.skipped

    @property
    def lower(self) -> np.ndarray:
        """The lowest grade, 0 to k-1, that stated rules and answers in no clash leave each row."""
        return self._pool.by_row(self.state.lower).astype(np.int64)

    @property
    def upper(self) -> np.ndarray:
        """The highest grade, 0 to k-1, that stated rules and answers in no clash leave each row."""
        return self._pool.by_row(self.state.upper).astype(np.int64)

    @property
    def in_clash(self) -> np.ndarray:
        """For each of `answers`, whether it clashes with another, a reason or a stated rule."""
        return self.points.in_clash[self.points.kind == ANSWER]

    @property
    def n_clashes(self) -> int:
        """The number of pairs that clash."""
        return self.state.standing.n_clashes

    @property
    def spot_checks(self) -> SpotChecks:
        """How often an implied grade held when its row was asked."""
        return self.state.standing.trust.spot_checks

    @property
    def trusted(self) -> bool:
        """False while spot checks or clashes show that implication is unreliable here."""
        return self.state.trusted

    def sources(self) -> np.ndarray:
        """Where each row's grade comes from, as an index into `SOURCES`. It needs no model."""
        return self.state.sources

    def progress(self) -> Progress:
        """How many rows are answered, implied and estimated."""
        return progress(self.state)

    def clashes(self, limit: int = 100) -> list[tuple[slips.Statement, slips.Statement]]:
        """Pairs that clash, worst first. The first of a pair grades the lesser row higher."""
        entries, pairs = self._log.entries, slips.worst_clashes(self.state.standing, limit)
        return [(entries[one], entries[other]) for one, other in pairs.tolist()]

    def reconsider(self) -> list[slips.Statement]:
        """The fewest answers and reasons that account for every clash, likeliest slip first."""
        return self._entries(slips.to_reconsider(self.state.standing))

    def review(self) -> list[Answer | Reason]:
        """The answers and reasons that no others imply, likeliest slip first.

        Answering a row again, or skipping it, takes it off the list.
        """
        return self._entries(slips.to_review(self.state.standing))

    def suspects(self) -> list[Suspect]:
        """The columns that look reversed or bent, or seem not to count."""
        return self._once(doubted_columns)

    def suggested_formulas(self) -> list[SuggestedFormula]:
        """A ratio or a difference of two columns, if one explains the answers far better."""
        return self._once(suggested_formulas) if self.spec and not self.spec.parts else []

    def _once(self, find: Callable[[State], Found]) -> Found:
        """A copy of what `find` gives, which is worked out once for each state."""
        state = self.state
        if find not in self._found or self._found[find][0] is not state:
            self._found[find] = state, find(state)
        return deepcopy(self._found[find][1])

    def _entries(self, places: np.ndarray) -> list[Any]:
        return self.state.standing.entries(places)

    # What the model adds

    def shares(self) -> Shares:
        """Each grade's share of the table, with a 95% interval and what the bounds allow."""
        return self._once(estimate_shares)

    def random_rows(self, n: int) -> np.ndarray:
        """Up to `n` unanswered rows, drawn at random. Asking twice gives the same."""
        return random_rows(self.state, n)

    def freeze(self) -> FrozenModel:
        """What grades new rows, apart from the table: small enough to send to a worker."""
        return self.state.standing.model.standalone()

    def grading(self, X: Any = None) -> Grading:
        """Grade, source, bounds and confidence, for the table's rows or for new ones."""
        return self._once(grade_rows) if X is None else self.state.standing.model.grading(X)

    def grading_of(self, rows: Any) -> Grading:
        """The same for some rows of the table, by position, without grading the others."""
        return grade_rows(self.state, np.asarray(rows, np.int64))

    def predict(self, X: Any = None) -> np.ndarray:
        """The median grade of the table's rows, or of new ones. A better row never gets less."""
        predicted = self.grading(X).predicted
        return np.array(self.grades, dtype=object)[predicted] if self.spec else predicted

    def predict_proba(self, X: Any = None) -> np.ndarray:
        """(rows, k): the chance of each grade, lowest first."""
        return self.grading(X).chances

    def predict_numbers(self, X: Any = None) -> Numbers:
        """Each row's number, with a 95% interval. An answered row of the table keeps its own."""
        if X is not None:
            return self.state.standing.model.numbers(X)
        return number_rows(self.state, np.arange(len(self.cases)), self.grading().predicted)

    def ranking(self) -> Ranking:
        """Each row's place, 1 being the highest, and how many so far should have the top grade."""
        return self._once(rank_rows)

    def curves(self) -> list[Curve]:
        """Each column's learned effect on the grade."""
        return self._once(learned_curves)
