"""`Explainer`: what drives the grades of one frozen model. Each row is explained by itself."""

from functools import cached_property

import numpy as np
import polars as pl

from monograde.handover.drivers.changes import Changes, smallest_changes
from monograde.handover.drivers.curves import Background
from monograde.handover.drivers.ladders import Ladder, make_ladders
from monograde.models.frozen import ESTIMATED, IMPLIED, FrozenModel, Grading
from monograde.tables import Cases

MOST_COLUMNS = 24  # of a wider table, only those of largest effect are looked at
MOST_NAMED = 3
LEAST_SHARE = 0.25  # of the strongest column's effect, for another to be named
LEAST_EFFECT = 0.01  # in log odds
TELLING_BLANK = 1.5  # in log odds; a blank that is only averaged over moves them less
SEARCHED = 5000  # rows whose changes are searched at once


class Explainer:
    """`sample` holds the plain values of some rows of the table, with declared levels as Enums.

    It is small and picklable, and asks the model for nothing but grades and chances.
    """

    def __init__(self, model: FrozenModel, sample: pl.DataFrame) -> None:
        self.model, self._sample = model, sample

    @property
    def ladders(self) -> list[Ladder]:
        """The columns that may be named."""
        return self._effects[0]

    @cached_property
    def _effects(self) -> tuple[list[Ladder], list[np.ndarray], list[np.ndarray]]:
        """Measured when a row first needs them, which no answered row does."""
        model, sample = self.model, self._sample
        cases = model.coding.cases(sample, new=True)
        reach = model.reach(cases)
        background = Background(model, cases, reach)
        ladders = make_ladders(model.coding, sample, cases)
        gappy = [each.column for each in ladders if np.isnan(each.keys_of(cases)).any()]
        effects = {name: background.of_blank(sample, name) for name in gappy}
        blanks = {name: e * (np.abs(e) > TELLING_BLANK) for name, e in effects.items()}
        telling = [each for each in ladders if len(each) and np.any(blanks.get(each.column))]
        ladders = [each for each in ladders if len(each) > 1]
        if len(ladders) > MOST_COLUMNS:
            spans = [-np.ptp(curve, axis=1).max() for curve in background.curves(ladders, np.inf)]
            ladders = [ladders[n] for n in np.sort(np.argsort(spans, kind="stable")[:MOST_COLUMNS])]
        ladders += [each for each in telling if not any(each is other for other in ladders)]
        curves = background.curves(ladders)

        # For each ladder, (grades, rungs + 1): how far a cell lies above the usual one of lower
        # grades, and below that of higher grades. The last rung is a blank.
        raising, holding = [], []
        for ladder, curve in zip(ladders, curves, strict=True):
            lower, higher = (
                np.take_along_axis(curve, ladder.middle(cases, chances**2 + 1e-9)[:, None], axis=1)
                for chances in (1 - reach, reach)
            )
            blank = blanks.get(ladder.column, np.zeros(len(curve)))
            above, below = np.c_[curve - lower, blank], np.c_[higher - curve, -blank]
            raising.append(np.pad(above, ((1, 0), (0, 0))).astype(np.float32))
            holding.append(np.pad(below, ((0, 1), (0, 0))).astype(np.float32))
        return ladders, raising, holding

    def drivers(self, cases: Cases, grading: Grading) -> tuple[np.ndarray, np.ndarray]:
        """The ladders that raised each implied or estimated grade, and those that held it back.

        Each is (MOST_NAMED, rows), strongest first, with -1 for none. A column *held a grade back*
        if the case is worse there than the usual case of higher grades. One that is not named so
        *raised* it, if the case is better there than the usual case of lower grades.
        """
        unexplained = (grading.source != IMPLIED) & ~driven(grading)
        if unexplained.all():
            return np.full((MOST_NAMED, len(cases)), -1), np.full((MOST_NAMED, len(cases)), -1)
        raising, holding = np.zeros((2, len(cases), len(self.ladders) + 1), np.float32)
        for number, (ladder, above, below) in enumerate(zip(*self._effects, strict=True)):
            cells = grading.grade * (len(ladder) + 1) + ladder.nearest(cases)
            raising[:, number], holding[:, number] = above.take(cells), below.take(cells)
        raising[unexplained] = holding[unexplained] = 0
        held = _strongest(holding)
        raising[np.arange(len(cases)), held] = 0  # -1 falls on the spare last column.
        return _strongest(raising), held

    def changes(self, cases: Cases, grading: Grading, sign: int) -> Changes:
        """The smallest change that moves each estimated grade up, if `sign` is 1, or down."""
        found, estimated = Changes.none(len(cases)), np.flatnonzero(driven(grading))
        for start in range(0, len(estimated) if self.ladders else 0, SEARCHED):
            rows = estimated[start : start + SEARCHED]
            asked = self.model, self.ladders, cases.take(rows), grading.grade[rows]
            found.note(rows, *smallest_changes(*asked, sign))
        return found


def driven(grading: Grading) -> np.ndarray:
    """Which rows' grade is the model's: estimated, and not moved by a range of their own."""
    return np.asarray((grading.source == ESTIMATED) & (grading.grade == grading.predicted))


def _strongest(effects: np.ndarray) -> np.ndarray:
    """(MOST_NAMED, rows): the ladders of largest effect, given (rows, ladders). It spoils those."""
    each, named = np.arange(len(effects)), np.empty((MOST_NAMED, len(effects)), int)
    least = np.full(len(effects), LEAST_EFFECT)
    for places in named:
        best = effects.argmax(axis=1)
        effect = effects[each, best]
        least = np.maximum(least, LEAST_SHARE * effect)
        places[:], effects[each, best] = np.where(effect >= least, best, -1), 0
    return named
