"""Each row's grade, with where it came from and how sure it is."""

from dataclasses import dataclass
from typing import Any, NamedTuple

import numpy as np

from monograde.learning.state import State
from monograde.models.bayes.predictor import Predictor
from monograde.models.grades import grade_chances, median_grade
from monograde.tables import Cases, Coding

SOURCES = ("answered", "implied", "estimated")
ANSWERED, IMPLIED, ESTIMATED = range(3)


class Progress(NamedTuple):
    """Rows by source, and the number of pairs of answers that clash."""

    rows: int
    answered: int
    implied: int
    estimated: int
    clashes: int


@dataclass(frozen=True)
class Grading:
    """One array for each column of an export. Grades are 0 to k-1."""

    grade: np.ndarray  # the user's own answer, or else the implied grade, or else `predicted`
    source: np.ndarray  # an index into SOURCES
    predicted: np.ndarray  # always monotone
    lowest: np.ndarray
    highest: np.ndarray
    confidence: np.ndarray  # the chance that the grader, asked now, would give `grade`
    clash: np.ndarray  # whether an answer to this row is in a clash
    floor: np.ndarray  # the row whose answer sets `lowest`, or -1
    ceiling: np.ndarray  # the row whose answer sets `highest`, or -1


@dataclass(frozen=True)
class Grader:
    """Grades new rows as a learner did at one moment. Small, and picklable."""

    coding: Coding
    predictor: Predictor
    trusted: bool

    def chances(self, X: Any) -> np.ndarray:
        """(rows, k): the chance of each grade."""
        return self._grading(self._cases(X))[1]

    def grading(self, X: Any) -> Grading:
        return self._grading(self._cases(X))[0]

    def _cases(self, X: Any) -> Cases:
        return X if isinstance(X, Cases) else self.coding.encode(X)

    def _grading(self, cases: Cases) -> tuple[Grading, np.ndarray]:
        lower, upper, floor, ceiling = self.predictor.bounds(cases.ranks)
        reach = self.predictor.reach(self.predictor.place(cases.values, cases.ranks, lower, upper))
        predicted, chances = median_grade(reach), grade_chances(reach)
        implied = (lower == upper) & self.trusted
        grade = np.where(implied, lower, predicted)
        grading = Grading(
            grade=grade,
            source=np.where(implied, IMPLIED, ESTIMATED),
            predicted=predicted,
            lowest=lower.astype(np.int64),
            highest=upper.astype(np.int64),
            confidence=chances[np.arange(len(cases)), grade],
            clash=np.zeros(len(cases), bool),
            floor=floor,
            ceiling=ceiling,
        )
        return grading, chances

    def pool_grading(self, state: State) -> Grading:
        """The grading of the table itself, in which answered rows keep their answers."""
        grading, chances = self._grading(state.table.cases)
        rows, low, high = own_answers(state)
        grading.grade[rows] = np.clip(grading.grade[rows], low, high)
        grading.confidence[rows] = chances[rows, grading.grade[rows]]
        grading.source[rows[low == high]] = ANSWERED
        evidence = state.ledger.evidence
        clashing = evidence.rows[evidence.in_clash]
        grading.clash[clashing] = True
        grading.source[np.intersect1d(clashing, rows[low < high])] = ESTIMATED
        return grading


def own_answers(state: State) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """The answered rows, each with one answer: a single grade before a range, then the latest."""
    rows, low, high, _ = state.ledger.evidence
    order = np.lexsort((-np.arange(len(rows)), low < high))
    chosen = order[np.unique(rows[order], return_index=True)[1]]
    return rows[chosen], low[chosen], high[chosen]


def progress(state: State) -> Progress:
    """The counts that `Grader.pool_grading` would give, without fitting a model."""
    rows, low, high = own_answers(state)
    evidence, inverse = state.ledger.evidence, state.table.inverse
    answered, implied = rows[low == high], 0
    if state.ledger.trusted:
        settled = state.lower == state.upper
        not_implied = np.union1d(answered, evidence.rows[evidence.in_clash])
        implied = count_settled(state) - int(settled[inverse[not_implied]].sum())
    total, clashes = len(inverse), state.ledger.n_clashes
    return Progress(total, len(answered), implied, total - len(answered) - implied, clashes)


def count_settled(state: State) -> int:
    """The number of rows whose bounds are equal."""
    settled = state.lower == state.upper
    if len(settled) == len(state.table.inverse):
        return int(np.count_nonzero(settled))
    return int(state.counts @ settled)
