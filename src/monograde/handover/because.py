"""The column `because`: in one line, why each row has its grade."""

from collections.abc import Callable

import numpy as np
import polars as pl

from monograde.handover.drivers import Drivers, Explainer
from monograde.handover.rules.minimal import stated_conditions
from monograde.handover.words import Phrasing
from monograde.learning import Learner
from monograde.models.frozen import ANSWERED, ESTIMATED, Grading
from monograde.models.points import REASON, RULE, Points
from monograde.order.bounds import implied_bounds
from monograde.tables import Cases, Look


class Because:
    """Words for one learner's bounds and drivers. It is picklable, and holds nothing of the table
    but the ids of answered rows."""

    def __init__(
        self, learner: Learner, ids: pl.Series, explainer: Explainer, say: Phrasing, look: Look
    ) -> None:
        self.explainer, self.look = explainer, look
        self.grades = pl.Series(learner.grades, dtype=pl.String)
        points = explainer.model.points
        self.entries = points.entry
        like = np.where(points.kind == REASON, "by the reason for case ", "like case ")
        origins = pl.Series(like, dtype=pl.String) + _at(ids, points.row)
        if len(stated := np.flatnonzero(points.kind == RULE)):
            rules = learner.state.standing.entries(points.entry[stated])
            tests = (
                say.conditions(stated_conditions(rule, learner.cases.coding)) for rule in rules
            )
            origins.scatter(stated, [f"by the stated rule that {' and '.join(t)}" for t in tests])
        self.floors = "at least " + self.grades.gather(points.low) + ", " + origins
        self.ceilings = "at most " + self.grades.gather(points.high) + ", " + origins

    def column(
        self, grading: Grading, take: Callable[[np.ndarray], Cases], rows: np.ndarray | None = None
    ) -> pl.Series:
        """For graded cases, of which `take` gives some under the model's coding. `rows` are their
        places, if they are the table's own.

        A bound is left out if the row's own answer sets it, or if the grade lies beyond it, as it
        may once implication is distrusted.
        """
        unanswered, own = grading.source != ANSWERED, -2 if rows is None else rows
        floor = unanswered & (grading.floor != own) & (grading.grade >= grading.lowest)
        ceiling = unanswered & (grading.ceiling != own) & (grading.grade <= grading.highest)
        parts = [
            _at(texts, np.where(cited & (entries >= 0), self.entries.searchsorted(entries), -1))
            for texts, cited, entries in (
                (self.floors, floor, grading.floor_entry),
                (self.ceilings, ceiling, grading.ceiling_entry),
            )
        ]
        estimated = driven(grading)
        if not len(estimated):
            return joined(parts)
        some = take(estimated)
        drivers = self.explainer.drivers(some, grading.grade[estimated], grading.chances[estimated])
        places = np.full(len(unanswered), -1)
        places[estimated] = np.arange(len(estimated))
        parts += [_at(texts, _at_or_none(codes, places)) for texts, codes in self._words(drivers)]
        return joined(parts)

    def _words(self, drivers: Drivers) -> list[tuple[pl.Series, np.ndarray]]:
        """For each part of the line: its distinct texts, and which one each row has, or -1."""
        ladders, parts = self.explainer.ladders, []
        names = [ladder.column for ladder in ladders]
        for lead, named in (("raised by ", drivers.raised), ("held back by ", drivers.held)):
            first, codes = _distinct(np.ravel_multi_index(named + 1, [len(names) + 1] * len(named)))
            lists = ([names[n] for n in some if n >= 0] for some in named.T[first].tolist())
            parts.append(([lead + ", ".join(some) if some else None for some in lists], codes))

        change = drivers.nearest()
        sizes = len(names) + 1, max(map(len, ladders), default=1), len(self.grades)
        keys = np.ravel_multi_index((change.ladder + 1, change.rung, change.grade), sizes)
        first, codes = _distinct(keys)
        changes = zip(*(part[first].tolist() for part in change[:3]), strict=True)
        parts.append(([self._change(*each) if each[0] >= 0 else None for each in changes], codes))
        silent = (drivers.raised[0] < 0) & (drivers.held[0] < 0) & (change.ladder < 0)
        parts.append((["no one column decides"], silent - 1))
        return [(pl.Series(texts, dtype=pl.String), codes) for texts, codes in parts]

    def _change(self, ladder: int, rung: int, grade: int) -> str:
        column, plain = self.explainer.ladders[ladder].column, self.explainer.ladders[ladder].plain
        return f"{self.grades[grade]} if {column} were {self.look.text(column, plain[rung])}"


def driven(grading: Grading) -> np.ndarray:
    """The rows whose grade is the model's: estimated, and not moved by a range of their own."""
    return np.flatnonzero((grading.source == ESTIMATED) & (grading.grade == grading.predicted))


def own_notes(learner: Learner, ids: pl.Series) -> pl.Series:
    """For each row of the table: its range, if that is its answer, and a partner in its clash."""
    standing, grades = learner.state.standing, pl.Series(learner.grades, dtype=pl.String)
    ranges, clashes = (pl.Series([None], dtype=pl.String).clear(len(ids)) for _ in range(2))
    own = standing.own[standing.own.low < standing.own.high]
    ranges.scatter(own.row, "answered " + grades.gather(own.low) + ".." + grades.gather(own.high))

    points = standing.points[standing.points.in_clash]
    if len(points):
        partner, answers = _partners(points), np.flatnonzero(points.kind < REASON)
        kind, row = points.kind[partner[answers]], points.row[partner[answers]]
        what = np.where(kind == REASON, "clashes with the reason for case ", "clashes with case ")
        texts = (pl.Series(what, dtype=pl.String) + _at(ids, row)).fill_null(
            "clashes with a stated rule"
        )
        texts = texts.set(
            pl.Series(row == points.row[answers]), "the median of graders who disagree"
        )
        rows, first = np.unique(points.row[answers], return_index=True)
        clashes.scatter(rows, texts.gather(first))
    return joined([ranges, clashes])


def joined(parts: list[pl.Series]) -> pl.Series:
    """The parts of each row that are not null, or null if none is left."""
    line = pl.select(pl.concat_str(parts, separator="; ", ignore_nulls=True)).to_series()
    return line.set(line == "", None)


def _partners(points: Points) -> np.ndarray:
    """For each of some points that all clash, the one that it clashes with most."""
    found = implied_bounds(points.ranks, points.low, points.high, points.n_grades, points.ranks)
    return np.where(
        found.lower - points.high >= points.low - found.upper, found.floor, found.ceiling
    )


def _distinct(keys: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """A row for each distinct small integer, and each row's place among those."""
    row_of = np.full(int(keys.max(initial=0)) + 1, -1)
    row_of[keys] = np.arange(len(keys))
    seen = row_of >= 0
    return row_of[seen], (seen.cumsum() - 1)[keys]


def _at_or_none(codes: np.ndarray, places: np.ndarray) -> np.ndarray:
    return np.append(codes, -1)[places]


def _at(texts: pl.Series, places: np.ndarray) -> pl.Series:
    """The texts at these places, and null for -1."""
    return pl.concat([texts, texts.clear(1)]).gather(np.where(places < 0, len(texts), places))
