"""The log of answers and skips, and what it says before any model: clashes, spot checks, trust."""

from collections.abc import Sequence
from functools import cached_property
from typing import NamedTuple

import numpy as np

from monograde.models.bayes.predictor import LATEST, Evidence
from monograde.order import clash_counts
from monograde.order.bounds import bounds_when_answered, count_separate_clashes

# Implication is given up after two or more mishaps, if they reach this share. One may be a slip.
FAILED_CHECKS = 0.2  # of the spot checks
SLIPS = 0.05  # of the answers
OUTVOTED = 3  # clashes, from which on an answer is taken for a slip when questions are chosen


class Answer(NamedTuple):
    """A grade, or a range of grades, for one row. `peeked`: the grader had seen the bounds."""

    row: int
    low: int
    high: int
    by: str | None = None
    peeked: bool = False


class Skip(NamedTuple):
    """A row that the grader passed over."""

    row: int


class SpotChecks(NamedTuple):
    """How many implied rows were answered unseen, and how many of those answers agreed."""

    asked: int
    held: int


class Ledger:
    """One reading of the log. It is a function of the log alone, and never changes."""

    def __init__(self, log: Sequence[Answer | Skip], ranks: np.ndarray, n_grades: int) -> None:
        self._ranks, self._n_grades = ranks, n_grades
        self._given: list[Answer] = []
        self._replaces: list[int] = []
        self._first: list[bool] = []  # whether an answer was the first to its row
        self.skipped: dict[int, None] = {}  # unanswered rows, in order
        self.seen_again: set[int] = set()  # answered rows that were answered again, or skipped
        latest: dict[tuple[int, str], int] = {}
        answered: set[int] = set()
        for entry in log:
            again = entry.row in answered
            if again:
                self.seen_again.add(entry.row)
            if isinstance(entry, Skip):
                if not again:
                    self.skipped[entry.row] = None
                continue
            grader = entry.row, (entry.by or "").strip().casefold()
            self._replaces.append(latest.pop(grader, -1))
            self._first.append(not again)
            latest[grader] = len(self._given)
            self._given.append(entry)
            answered.add(entry.row)
            self.skipped.pop(entry.row, None)
        # Whether the grader last skipped or peeked, and so would spoil a spot check too.
        self.evading = bool(log) and (isinstance(log[-1], Skip) or log[-1].peeked)
        self.answers = tuple(self._given[index] for index in latest.values())

    @cached_property
    def clash_counts(self) -> np.ndarray:
        """For each standing answer, how many others it clashes with."""
        rows, low, high = self._standing
        return np.add(*clash_counts(self._ranks[rows], low, high))

    @property
    def n_clashes(self) -> int:
        return int(self.clash_counts.sum()) // 2

    @cached_property
    def _standing(self) -> np.ndarray:
        return _as_arrays(self.answers)

    @cached_property
    def evidence(self) -> Evidence:
        rows, low, high = self._standing
        return Evidence(rows, low, high, self.clash_counts > 0)

    @cached_property
    def outvoters(self) -> np.ndarray:
        """(3, answers): the rows, lows and highs of those that clash with outvoted answers only."""
        few = (self.clash_counts > 0) & (self.clash_counts < OUTVOTED)
        rows, low, high = among = self._standing[:, few]
        return among[:, np.add(*clash_counts(self._ranks[rows], low, high)) == 0]

    @property
    def n_unseen(self) -> int:
        """How many of the latest answers were given without seeing the bounds."""
        return sum(not answer.peeked for answer in self._given[-LATEST:])

    @cached_property
    def spot_checks(self) -> SpotChecks:
        """Among the latest answers. A later revision does not mend a failed check; an undo does."""
        start = max(0, len(self._given) - LATEST)
        unseen = [
            first and not answer.peeked
            for first, answer in zip(self._first[start:], self._given[start:], strict=True)
        ]
        if not any(unseen):
            return SpotChecks(0, 0)
        start += (skipped := unseen.index(True))
        rows, low, high = _as_arrays(self._given)
        lower, upper = bounds_when_answered(
            self._ranks[rows], low, high, self._n_grades, np.array(self._replaces), start
        )
        asked = np.array(unseen[skipped:]) & (lower == upper)
        held = asked & (low[start:] <= lower) & (lower <= high[start:])
        return SpotChecks(int(asked.sum()), int(held.sum()))

    @cached_property
    def trusted(self) -> bool:
        """Whether implication has not been shown unreliable for this table."""
        asked, held = self.spot_checks
        if asked - held >= max(2, FAILED_CHECKS * asked):
            return False
        clashing = np.flatnonzero(self.evidence.in_clash)
        if len(clashing) == 0:
            return True
        rows, low, high = self._standing[:, clashing[:: -(-len(clashing) // LATEST)]]
        slips = count_separate_clashes(self._ranks[rows], low, high) * len(clashing) / len(rows)
        return slips < max(2, SLIPS * len(self.answers))


def _as_arrays(answers: Sequence[Answer]) -> np.ndarray:
    """(3, answers): rows, lows and highs."""
    return np.array([answer[:3] for answer in answers], np.int64).reshape(-1, 3).T.copy()
