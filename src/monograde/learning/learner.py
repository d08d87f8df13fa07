"""`Learner`: ask, tell, and read off what follows."""

from collections.abc import Iterable, Mapping
from inspect import signature
from numbers import Integral
from typing import TYPE_CHECKING, Any, NamedTuple

import numpy as np

from monograde.errors import ContradictionError, MonogradeError
from monograde.figures import bound_words
from monograde.learning import plots
from monograde.learning.claims.advice import Advice, advise
from monograde.learning.claims.directions import names_with
from monograde.learning.evidence import intake, slips
from monograde.learning.evidence.grades import progress
from monograde.learning.evidence.intake import Columns
from monograde.learning.evidence.log import (
    Answer,
    Case,
    Log,
    LogEntry,
    Number,
    Reason,
    Skip,
    StatedRule,
    Values,
    grader_key,
)
from monograde.learning.evidence.pool import Pool
from monograde.learning.evidence.standing import Standing
from monograde.learning.findings import Findings
from monograde.learning.strategies import Strategy, make_strategy
from monograde.learning.strategies.auto import Auto
from monograde.learning.strategies.batches import Question, choose_questions
from monograde.learning.summary import summary_html
from monograde.models.default import DefaultModel
from monograde.models.protocol import Model, Table
from monograde.tables import Column, Cuts, Look, Spec, encode
from monograde.tables.frames import is_record
from monograde.tables.limits import MAX_GRADES
from monograde.tables.names import spelling
from monograde.tables.spec import check_is_spec

if TYPE_CHECKING:
    from matplotlib.axes import Axes


class Outcome(NamedTuple):
    """What an answer or a rule did: the rows that it settled, and whether it clashes."""

    settled: int
    clash: bool


class Learner(Findings):
    """Chooses the rows to grade, and grades the rest.

    `X` is an array in which larger is higher, with `n_grades`; grades are then 0 to k-1. Or it is
    a pandas or Polars frame with a `spec`; grades then go by name. Rows always go by position.
    `shares` maps some grades to the share of rows that they are expected to have: a prior, which
    takes the place of the spec's. `model` is any object that follows `models.protocol.Model`.

    `cuts` let numbers be told in place of grades: a list such as `[0.7]`, or a mapping like the
    spec's `[number]`, whose place they take. With them, `n_grades` may be left out.

    >>> learner = Learner([[1], [2], [3], [4], [5]], n_grades=2, strategy="greedy")
    >>> learner.ask()
    2
    >>> learner.tell(2, 1)
    Outcome(settled=3, clash=False)
    >>> learner.lower.tolist(), learner.upper.tolist()
    ([0, 0, 1, 1, 1], [1, 1, 1, 1, 1])

    Everything is a function of the table, the log of answers and `random_state`.
    """

    _HAS_PARTS = False

    def __init__(
        self,
        X: Any,
        n_grades: int | None = None,
        *,
        spec: Spec | None = None,
        strategy: str | Strategy = "auto",
        random_state: int | None = 0,
        shares: Mapping[Any, float] | None = None,
        model: Model | None = None,
        cuts: Any = None,
    ) -> None:
        entry = cuts if cuts is None or isinstance(cuts, Mapping) else {"cuts": cuts}
        if entry is not None and n_grades is None and spec is None:
            n_grades = len(Cuts.from_entry(entry).at) + 1
        n_grades = _count_grades(n_grades, spec)
        cuts = _cuts(entry, spec, n_grades)
        if bool(spec and spec.parts) != self._HAS_PARTS:
            raise MonogradeError(
                "A spec with parts is learned by a Hierarchy, and one without by a Learner.",
                remedy="Both are in monograde.learning, and take (table, spec=spec).",
            )
        self.strategy = make_strategy(strategy)
        cases = encode(X, spec)
        if len(cases) == 0:
            raise MonogradeError("The table has no rows.", remedy="Give it at least one.")
        expected = _expected_shares(shares, spec, n_grades)
        seed, heights = _seed(random_state), cuts.heights if cuts else ()
        table = Table(cases.values, cases.coding.unordered, n_grades, seed, expected, heights)
        super().__init__(Pool(cases, table, _model(model)), spec, cuts)

    def ask(self) -> Any:
        """The position of the row to grade next, or None when nothing is left to ask.

        A strategy of your own may ask about a case that is in no row. This then gives its values.
        """
        return next((question.row for question in self.questions(1)), None)

    def questions(self, n: int) -> list[Question]:
        """Up to `n` questions whose answers cannot settle one another."""
        self._check_count(n)
        rng = np.random.default_rng([self._pool.seed, len(self._log)])
        return choose_questions(self.state, self.strategy, n, rng)

    def advice(self) -> Advice:
        """The expected share of rows that are right, now and later, and whether to stop."""
        # Only `auto` asks spot checks, and those of a part are up to its hierarchy.
        checks = isinstance(self.strategy, Auto) and not self._pool.is_part
        doubted = names_with("reversed", self.suspects())
        return advise(self.state, self.grades, doubted, lambda: checks and self.ask() is not None)

    def _check_count(self, n: int) -> None:
        if not isinstance(n, Integral) or n < 1:
            raise MonogradeError(f"Ask for one question or more, not {n!r}.")

    def tell(
        self,
        row: Any,
        grade: Any = None,
        *,
        number: float | None = None,
        by: str | None = None,
        peeked: bool = False,
        raised_by: Columns = None,
        capped_by: Columns = None,
    ) -> Outcome:
        """Record a grade, a range `(low, high)` or a `number`. One that clashes is recorded too.

        `row` is a position in the table, or maps the columns to the values of a case in no row,
        as a dictionary or a pandas Series does.

        A second answer to a case revises the first, reasons and all, if it is `by` the same grader.
        `peeked` says that the grader had seen the row's bounds, so that the answer is no spot
        check. `raised_by` names the columns whose values alone make the row at least this grade,
        and `capped_by` those that alone make it at most this grade.
        """
        if is_record(row):
            row = self.case(row)
        if (grade is None) == (number is None):
            raise MonogradeError("An answer is a grade or a number.", remedy="Give one of them.")
        given = (
            Answer(row, *self._range(grade), by, peeked)
            if number is None
            else Number(row, number, by, peeked)
        )
        cases = self._pool.cases
        answer = self._graded(intake.checked(given, cases, self.grades))
        assert isinstance(answer, Answer)
        reasons = intake.reasons_for(answer, raised_by, capped_by, cases, self.n_grades)
        return self._record([given, *reasons])

    def case(self, values: Mapping[Any, Any], look: Look | None = None) -> Values:
        """A case in no row, as the log holds it. `look` says how the table wrote its values."""
        return intake.case_values(dict(values), self._pool.cases.coding, look or Look())

    def add_rule(
        self,
        when: Mapping[Any, Any],
        *,
        at_least: Any = None,
        at_most: Any = None,
        by: str | None = None,
    ) -> Outcome:
        """State that every case at or beyond the values `when` is at least, or at most, a grade.

        `when` maps columns, by name or position, to values. With `at_least`, a condition means that
        value or any that raises the grade; with `at_most`, the reverse. The rule binds, whatever
        the answers say. Raises `ContradictionError` if an earlier rule rules it out.

        >>> learner = Learner([[1, 9], [5, 1], [6, 4]], n_grades=3)
        >>> learner.add_rule({0: 4.5}, at_least=2)
        Outcome(settled=2, clash=False)
        """
        return self._record([self.draft_rule(when, at_least, at_most, by)])

    def draft_rule(
        self,
        when: Mapping[Any, Any],
        at_least: Any,
        at_most: Any,
        by: str | None = None,
        look: Look | None = None,
    ) -> StatedRule:
        """The entry that `add_rule` would record. `look` says how the table wrote its values."""
        if self.spec is not None:
            index = self.spec.grade_index
            at_least, at_most = (g if g is None else index(g) for g in (at_least, at_most))
        conditions = intake.rule_conditions(when, self.cases.coding, look or Look())
        return StatedRule(conditions, *intake.rule_range(at_least, at_most, self.grades), by)

    def skip(self, row: int) -> None:
        """Do not ask about this row, or its equals, again. It can still be answered."""
        self.replay([Skip(row)])

    def undo(self) -> LogEntry:
        """Take back the last answer with its reasons, stated rule or skip, and return it."""
        entries = self._log.given
        if not entries:
            raise MonogradeError("There is nothing to undo.")
        length = len(entries) - 1
        if isinstance(last := entries[-1], Reason):
            answer = self._log.answer_by(last.row, last.by) or 0
            if len(self._log.reasons_of(answer)) == length - answer:
                length = answer
        self._log = Log(entries[:length], self.cuts)
        return entries[length]

    def replay(self, entries: Iterable[LogEntry]) -> None:
        """Record many entries at once, all or none. Their grades are 0 to k-1."""
        new = [intake.checked(entry, self._pool.cases, self.grades) for entry in entries]
        self._check_reasons(list(map(self._graded, new)))
        self.check_rules([entry for entry in new if isinstance(entry, StatedRule)])
        for entry in new:
            self._log.append(entry)

    def follow(self, log: Log) -> None:
        """Go by a log that someone else keeps, and has checked, in place of this learner's own."""
        self._log = log

    def outcome(self, start: int, stop: int) -> Outcome:
        """What the entries of the log from `start` to before `stop` did."""
        before = progress(self.state_after(start))
        state = self.state_after(stop)
        points = state.standing.points
        settled = max(before.estimated - progress(state).estimated, 0)
        return Outcome(settled, bool(points.in_clash[points.entry >= start].any()))

    def supposing(self, entries: Iterable[LogEntry]) -> "Learner":
        """Another learner, which has these entries too."""
        other = object.__new__(type(self))
        vars(other).update(vars(self), _log=Log(self._log.given, self.cuts), _found={})
        other.replay(entries)
        return other

    def check_rules(self, new: list[StatedRule]) -> None:
        """Raise `ContradictionError` if some case would have no grade left under all the rules."""
        if not new:
            return
        rules = [entry for entry in self._log.entries if isinstance(entry, StatedRule)] + new
        pairs = slips.worst_clashes(Standing(self._pool, Log(rules), len(rules)), 1)
        if len(pairs):
            earlier = rules[pairs.min()]
            when = " and ".join(
                f"{name} = {intake.BLANK if value is None else spelling(value)}"
                for name, value in earlier.when
            )
            end = bound_words(self.grades, earlier.low or earlier.high, earlier.low > 0)
            raise ContradictionError(f"{end} when {when}", earlier)

    def _graded(self, entry: LogEntry) -> LogEntry:
        return entry.answer(self.cuts) if isinstance(entry, Number) else entry

    def _check_reasons(self, new: list[LogEntry]) -> None:
        if not any(isinstance(entry, Reason) for entry in new):
            return
        told: dict[tuple[Case, str], LogEntry] = {}
        for entry in new:
            if isinstance(entry, Answer):
                told[entry.row, grader_key(entry.by)] = entry
            elif isinstance(entry, Reason):
                place = self._log.answer_by(entry.row, entry.by)
                earlier = None if place is None else self._log.entries[place]
                answer = told.get((entry.row, grader_key(entry.by)), earlier)
                raised, capped = (entry.columns, ()) if entry.low else ((), entry.columns)
                if not isinstance(answer, Answer) or [entry[:3]] != [
                    reason[:3]
                    for reason in intake.reasons_for(
                        answer, raised, capped, self._pool.cases, self.n_grades
                    )
                ]:
                    raise MonogradeError(f"{entry!r} is the reason of no standing answer.")

    def _record(self, entries: list[LogEntry]) -> Outcome:
        start = len(self._log)
        self.replay(entries)
        return self.outcome(start, len(self._log))

    def _range(self, grade: Any) -> tuple[int, int]:
        ends = tuple(grade) if isinstance(grade, tuple | list) or np.ndim(grade) else (grade, grade)
        if len(ends) != 2:
            raise MonogradeError(f"A range of grades is (low, high), not {grade!r}.")
        if self.spec is None:
            return ends
        if isinstance(grade, str):
            return self.spec.grade_range(grade)
        return self.spec.grade_index(ends[0]), self.spec.grade_index(ends[1])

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
                f"n_grades is {n_grades}, but the spec has {len(spec.grades)} grades.",
                remedy="Leave n_grades out.",
            )
        return len(spec.grades)
    if isinstance(n_grades, Spec):
        raise MonogradeError("The spec goes by name.", remedy="Write Learner(table, spec=spec).")
    if not isinstance(n_grades, Integral) or not 2 <= int(n_grades) <= MAX_GRADES:
        raise MonogradeError(
            f"Give a spec, or n_grades from 2 to {MAX_GRADES}; n_grades is {n_grades!r}."
        )
    return int(n_grades)


def _cuts(entry: Mapping[str, Any] | None, spec: Spec | None, n_grades: int) -> Cuts | None:
    """A bare list keeps the order of the spec's number."""
    own = spec.number if spec else None
    if entry is None:
        return own
    return Cuts.from_entry({"order": own.order if own else "up", **entry}, n_grades)


def _expected_shares(
    shares: Mapping[Any, float] | None, spec: Spec | None, n_grades: int
) -> dict[int, float] | None:
    """By grade, 0 to k-1. They pass the same checks as a spec's."""
    if shares is not None:
        if not isinstance(shares, Mapping):
            raise MonogradeError("shares must map grades to their shares, such as {0: 0.02}.")
        spec = spec or Spec(tuple(map(str, range(n_grades))), {"x": Column()})
        given = {spelling(grade): share for grade, share in shares.items()}
        spec = Spec.from_dict(spec.to_dict() | {"shares": given})
    return spec.shares_by_index if spec else None


def _model(model: Model | None) -> Model:
    if model is None:
        return DefaultModel()
    if isinstance(model, type) or not callable(getattr(model, "fit", None)):
        raise MonogradeError(
            f"{model!r} is no model.", remedy="Give an object with a method fit(points, table)."
        )
    if hasattr(model, "get_params") and "X" in signature(model.fit).parameters:
        raise MonogradeError(
            f"{type(model).__name__} is a scikit-learn estimator, which fits (X, y). A learner's "
            "model fits (points, table), and returns an object with reach and reach_by_draw.",
            remedy='Wrap it as "A model of your own" in the manual shows, or leave out `model`.',
        )
    return model


def _seed(random_state: Any) -> int:
    if isinstance(random_state, Integral) and int(random_state) >= 0:
        return int(random_state)
    try:
        return int(np.random.default_rng(random_state).integers(2**31))
    except (TypeError, ValueError) as error:
        raise MonogradeError(f"random_state={random_state!r} is no seed: {error}") from error
