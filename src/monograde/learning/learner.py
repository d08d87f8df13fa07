"""`Learner`: ask, tell, and read off what follows."""

from collections.abc import Iterable
from copy import deepcopy
from numbers import Integral, Real
from typing import TYPE_CHECKING, Any, NamedTuple

import numpy as np

from monograde.errors import MonogradeError
from monograde.learning import plots, slips
from monograde.learning.advice import Advice, advise
from monograde.learning.answers import Answer, Skip, SpotChecks
from monograde.learning.curves import Curve, learned_curves
from monograde.learning.grading import Grader, Grading, Progress, progress
from monograde.learning.questions import Question, choose_questions
from monograde.learning.state import State, Table
from monograde.learning.strategies import Strategy, make_strategy
from monograde.learning.summary import summary_html
from monograde.tables import Spec, encode
from monograde.tables.limits import MAX_GRADES
from monograde.tables.spec import check_is_spec

if TYPE_CHECKING:
    from matplotlib.axes import Axes


class Outcome(NamedTuple):
    """What one answer did: the rows that it settled, its own among them, and whether it clashes."""

    settled: int
    clash: bool


class Learner:
    """Chooses the rows to grade, and grades the rest.

    `X` is an array in which larger is higher, with `n_grades`; grades are then 0 to k-1. Or it is
    a pandas or Polars frame with a `spec`; grades then go by name. Rows always go by position.

    >>> learner = Learner([[1], [2], [3], [4], [5]], n_grades=2, strategy="greedy")
    >>> learner.ask()
    2
    >>> learner.tell(2, 1)
    Outcome(settled=3, clash=False)
    >>> learner.lower.tolist(), learner.upper.tolist()
    ([0, 0, 1, 1, 1], [1, 1, 1, 1, 1])

    Everything is a function of the table, the log of answers and `random_state`.
    """

    def __init__(
        self,
        X: Any,
        n_grades: int | None = None,
        *,
        spec: Spec | None = None,
        strategy: str | Strategy = "auto",
        random_state: int | None = 0,
    ) -> None:
        self.spec = spec
        self.n_grades = _count_grades(n_grades, spec)
        self.grades = spec.grades if spec else tuple(map(str, range(self.n_grades)))
        self.strategy = make_strategy(strategy)
        self.cases = encode(X, spec)
        if len(self.cases) == 0:
            raise MonogradeError("The table has no rows. Give it at least one.")
        self._table = Table(self.cases, self.n_grades, _seed(random_state))
        self._log: list[Answer | Skip] = []
        self._state = State(self._table, self._log)
        self._grading: Grading | None = None

    # Asking and telling

    def ask(self) -> int | None:
        """The position of the row to grade next, or None when nothing is left to ask."""
        return next((question.row for question in self.questions(1)), None)

    def questions(self, n: int) -> list[Question]:
        """Up to `n` questions whose answers cannot settle one another."""
        if not isinstance(n, Integral) or n < 1:
            raise MonogradeError(f"Ask for one question or more, not {n!r}.")
        rng = np.random.default_rng([self._table.seed, len(self._log)])
        return choose_questions(self._state, self.strategy, n, rng)

    def tell(self, row: int, grade: Any, *, by: str | None = None, peeked: bool = False) -> Outcome:
        """Record a grade, or a range `(low, high)`. An answer that clashes is recorded too.

        A second answer to a row revises the first if it is `by` the same grader. `peeked` says
        that the grader had seen the row's bounds, so that the answer is no spot check.
        """
        before = progress(self._state)
        self.replay([Answer(row, *self._range(grade), by, peeked)])
        settled = max(before.estimated - progress(self._state).estimated, 0)
        return Outcome(settled, bool(self.in_clash[-1]))

    def skip(self, row: int) -> None:
        """Do not ask about this row, or its equals, again. It can still be answered."""
        self.replay([Skip(row)])

    def undo(self) -> Answer | Skip:
        """Take back the last answer or skip, and return it."""
        if not self._log:
            raise MonogradeError("There is nothing to undo.")
        entry = self._log.pop()
        self._state, self._grading = State(self._table, self._log, self._state), None
        return entry

    def replay(self, entries: Iterable[Answer | Skip]) -> None:
        """Record many entries at once, all or none. Their grades are 0 to k-1."""
        log = self._log + [self._checked(entry) for entry in entries]
        self._log, self._state, self._grading = log, State(self._table, log, self._state), None

    def _range(self, grade: Any) -> tuple[int, int]:
        ends = tuple(grade) if isinstance(grade, tuple | list) or np.ndim(grade) else (grade, grade)
        if len(ends) != 2:
            raise MonogradeError(f"A range of grades is (low, high), not {grade!r}.")
        if self.spec is None:
            return ends
        if isinstance(grade, str):
            return self.spec.grade_range(grade)
        return self.spec.grade_index(ends[0]), self.spec.grade_index(ends[1])

    def _checked(self, entry: Answer | Skip) -> Answer | Skip:
        if not isinstance(entry, Answer | Skip):
            raise MonogradeError(f"{entry!r} is no entry. Give an Answer or a Skip.")
        row = _index(entry.row, len(self.cases), "row position")
        if isinstance(entry, Skip):
            return Skip(row)
        low = _index(entry.low, self.n_grades, "grade")
        high = _index(entry.high, self.n_grades, "grade")
        if low > high:
            raise MonogradeError(
                f"The range {self.grades[low]}..{self.grades[high]} runs backwards. "
                "Give the lower grade first."
            )
        return Answer(row, low, high, None if entry.by is None else str(entry.by), entry.peeked)

    # What the answers say

    @property
    def log(self) -> tuple[Answer | Skip, ...]:
        """Every answer and skip, in order. Replaying it restores this learner."""
        return tuple(self._log)

    @property
    def answers(self) -> tuple[Answer, ...]:
        """The answers that stand: a revision replaces the answer before it."""
        return self._state.ledger.answers

    @property
    def skipped(self) -> tuple[int, ...]:
        """The rows that were skipped, and not answered since."""
        return tuple(self._state.ledger.skipped)

    @property
    def lower(self) -> np.ndarray:
        """The lowest grade, 0 to k-1, that the answers in no clash leave each row."""
        return self._state.lower.astype(np.int64)[self._table.inverse]

    @property
    def upper(self) -> np.ndarray:
        """The highest grade, 0 to k-1, that the answers in no clash leave each row."""
        return self._state.upper.astype(np.int64)[self._table.inverse]

    @property
    def in_clash(self) -> np.ndarray:
        """For each of `answers`, whether it clashes with another."""
        return self._state.ledger.evidence.in_clash.copy()

    @property
    def n_clashes(self) -> int:
        """The number of pairs of answers that clash."""
        return self._state.ledger.n_clashes

    @property
    def spot_checks(self) -> SpotChecks:
        """How often an implied grade held when its row was asked."""
        return self._state.ledger.spot_checks

    @property
    def trusted(self) -> bool:
        """False once spot checks or clashes show that implication is unreliable here."""
        return self._state.ledger.trusted

    def progress(self) -> Progress:
        """How many rows are answered, implied and estimated."""
        return progress(self._state)

    def clashes(self, limit: int = 100) -> list[tuple[Answer, Answer]]:
        """Pairs that clash, worst first. The first of a pair grades the lesser row higher."""
        return slips.worst_clashes(self._state, limit)

    def reconsider(self) -> list[Answer]:
        """The fewest answers that account for every clash, likeliest slip first."""
        return slips.to_reconsider(self._state)

    def review(self) -> list[Answer]:
        """The answers that no others imply, likeliest slip first.

        Answering a row again, or skipping it, takes it off the list.
        """
        return slips.to_review(self._state)

    # What the model adds

    def advice(self) -> Advice:
        """The expected share of rows that are right, now and after ten more answers."""
        return advise(self._state)

    def grader(self) -> Grader:
        """What grades new rows, apart from the table: small enough to send to a worker."""
        return Grader(self.cases.coding, self._state.predictor, self.trusted)

    def grading(self, X: Any = None) -> Grading:
        """Grade, source, bounds and confidence, for the table's rows or for new ones."""
        if X is not None:
            return self.grader().grading(X)
        if self._grading is None:
            self._grading = self.grader().pool_grading(self._state)
        return deepcopy(self._grading)

    def predict(self, X: Any = None) -> np.ndarray:
        """The median grade of the table's rows, or of new ones. A better row never gets less."""
        predicted = self.grading(X).predicted
        return np.array(self.grades, dtype=object)[predicted] if self.spec else predicted

    def predict_proba(self, X: Any = None) -> np.ndarray:
        """(rows, k): the chance of each grade, lowest first."""
        return self.grader().chances(self.cases if X is None else X)

    def curves(self) -> list[Curve]:
        """Each column's learned effect on the grade."""
        return learned_curves(self._state)

    # Pictures

    def plot_map(self, x: str | None = None, y: str | None = None, ax: Any = None) -> "Axes":
        """The table on two columns, coloured by grade."""
        return plots.plot_map(self, x, y, ax)

    def plot_curves(self, axes: Any = None) -> Any:
        """Each column's learned curve, on axes of its own."""
        return plots.plot_curves(self, axes)

    def plot_progress(self, ax: Any = None) -> "Axes":
        """The rows settled, answer by answer."""
        return plots.plot_progress(self, ax)

    def _repr_html_(self) -> str:
        return summary_html(self)

    def __repr__(self) -> str:
        counts = ", ".join(f"{name}={count}" for name, count in self.progress()._asdict().items())
        return f"Learner({counts})"


def _count_grades(n_grades: int | None, spec: Spec | None) -> int:
    if spec is not None:
        check_is_spec(spec)
        if n_grades not in (None, len(spec.grades)):
            raise MonogradeError(
                f"n_grades is {n_grades}, but the spec has {len(spec.grades)} grades. "
                "Leave n_grades out."
            )
        return len(spec.grades)
    if not isinstance(n_grades, Integral) or not 2 <= int(n_grades) <= MAX_GRADES:
        raise MonogradeError(
            f"Give a spec, or n_grades from 2 to {MAX_GRADES}; n_grades is {n_grades!r}."
        )
    return int(n_grades)


def _seed(random_state: Any) -> int:
    if isinstance(random_state, Integral) and int(random_state) >= 0:
        return int(random_state)
    try:
        return int(np.random.default_rng(random_state).integers(2**31))
    except (TypeError, ValueError) as error:
        raise MonogradeError(f"random_state={random_state!r} is no seed: {error}") from error


def _index(value: Any, size: int, name: str) -> int:
    number = type(value) is int or isinstance(value, Real | np.bool_)
    if number and 0 <= value < size and value == int(value):
        return int(value)
    raise MonogradeError(f"{value!r} is no {name} here. Give a whole number from 0 to {size - 1}.")
