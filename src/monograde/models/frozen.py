"""What grades rows: a posterior, held to the bounds that some points set."""

from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any

import numpy as np

from monograde.models.estimates import Estimator, Numbers
from monograde.models.grades import grade_chances, median_grade
from monograde.models.points import ANSWER, Points
from monograde.models.posterior import Posterior
from monograde.models.protocol import NumberFit
from monograde.order.bounds import Bounds
from monograde.tables.coding import Cases, Coding
from monograde.tables.cuts import Cuts

SOURCES = ("answered", "implied", "estimated")
ANSWERED, IMPLIED, ESTIMATED = range(3)


@dataclass(frozen=True)
class Grading:
    """One array for each column of an export. Grades are 0 to k-1."""

    grade: np.ndarray  # the user's own answer, or else the implied grade, or else `predicted`
    source: np.ndarray  # an index into SOURCES
    predicted: np.ndarray  # always monotone
    lowest: np.ndarray
    highest: np.ndarray
    confidence: np.ndarray  # the chance that the grader, asked now, would give `grade`
    chances: np.ndarray  # (rows, k): the same for every grade
    clash: np.ndarray  # whether an answer to this row is in a clash
    floor: np.ndarray  # the row whose answer, or its reason, sets `lowest`; or -1
    ceiling: np.ndarray  # the same for `highest`


@dataclass(frozen=True)
class FrozenModel:
    """Grades rows as a learner did at one moment. A better row never gets a lower chance."""

    points: Points  # those that set bounds
    posterior: Posterior
    trusted: bool  # whether a settled row counts as implied
    cuts: Cuts | None = None
    binding: bool = False  # whether `predicted` keeps to the bounds, as a part's does

    @cached_property
    def estimator(self) -> Estimator | None:
        """What estimates numbers, if any were given and the model knows how."""
        if self.cuts is None or not isinstance(fit := self.posterior.fit, NumberFit):
            return None
        return Estimator(fit, self.points, self.cuts)

    @property
    def coding(self) -> Coding:
        """How it reads and ranks new rows."""
        return self.points.cases.coding

    def standalone(self) -> "FrozenModel":
        """The same model, holding nothing of the size of its table."""
        return replace(self, points=self.points.standalone())

    def reach(self, X: Any) -> np.ndarray:
        """(rows, k-1): P(grade >= g) for g = 1 to k-1. `X` is a frame, an array or `Cases`."""
        cases = self.coding.encode(X)
        return self._reach(cases, *self.points.bounds(cases)[:2])[0]

    def chances(self, X: Any) -> np.ndarray:
        """(rows, k): the chance of each grade."""
        return grade_chances(self.reach(X))

    def grading(self, X: Any, bounds: Bounds | None = None) -> Grading:
        """Grade, source, bounds and confidence, for rows that have no answer of their own."""
        cases = self.coding.encode(X)
        lower, upper, floor, ceiling = bounds or self.points.bounds(cases)
        reach, by_rules = self._reach(cases, lower, upper)
        predicted, chances = self.median(cases, reach, lower, upper), grade_chances(reach)
        implied = (lower == upper) if self.trusted else by_rules
        grade = np.where(implied, lower, predicted)
        row = np.append(self.points.row, -1)
        return Grading(
            grade=grade,
            source=np.where(implied, IMPLIED, ESTIMATED),
            predicted=predicted,
            lowest=lower.astype(np.int64),
            highest=upper.astype(np.int64),
            confidence=chances[np.arange(len(cases)), grade],
            chances=chances,
            clash=np.zeros(len(cases), bool),
            floor=row[floor],
            ceiling=row[ceiling],
        )

    def median(
        self, cases: Cases, reach: np.ndarray, lower: np.ndarray, upper: np.ndarray
    ) -> np.ndarray:
        """The predicted grade of cases with these chances and bounds."""
        grade = median_grade(reach)
        if not self.binding:
            return grade
        grade = grade.clip(lower, upper)
        if len(blank := cases.blank_rows):
            grade[blank] = grade[blank].clip(*self.points.bounds_by_blanks(cases.take(blank))[:2])
        return grade

    def numbers(self, X: Any, predicted: np.ndarray | None = None) -> Numbers:
        """Each row's estimated number. Giving the rows' `predicted` grades saves work."""
        cases = self.coding.encode(X)
        if self.estimator is None:
            return Numbers.unknown(len(cases))
        return self.estimator.numbers(
            cases, self.grading(cases).predicted if predicted is None else predicted
        )

    def grading_own(self, rows: Cases, place: np.ndarray) -> Grading:
        """The same for rows of the points' own table. `place` has each table row's, or -1."""
        return self.grading(rows, self.points.bounds_among(rows, place[self.points.row]))

    def _reach(
        self, cases: Cases, lower: np.ndarray, upper: np.ndarray
    ) -> tuple[np.ndarray, np.ndarray]:
        """The chances, and which rows the stated rules alone settle."""
        if len(blank := cases.blank_rows):
            # A blank row's own answer must not hold it: that would lift it over its betters.
            corners = self.points[self.points.kind != ANSWER]
            lower, upper = lower.copy(), upper.copy()
            lower[blank], upper[blank], _, _ = corners.bounds(cases.take(blank))
        reach = self.posterior.tempered(self.posterior.reach(cases.values, lower, upper))
        if not len(self.points.rules):
            return reach, np.zeros(len(cases), bool)
        least, most, _, _ = self.points.rules.bounds(cases)
        grades = np.arange(1, self.points.n_grades)
        reach = np.where(grades <= least[:, None], 1.0, reach)
        return np.where(grades > most[:, None], 0.0, reach), least == most
