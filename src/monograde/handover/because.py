"""The column `because`: in one line, why each row has its grade."""

import numpy as np
import polars as pl

from monograde.figures import bound_words
from monograde.handover.cases import case_ids
from monograde.handover.drivers import Explainer, driven
from monograde.handover.rules.minimal import stated_conditions
from monograde.handover.words import Phrasing
from monograde.learning import Learner
from monograde.models.frozen import ANSWERED, Grading
from monograde.models.points import REASON, RULE
from monograde.order.bounds import Bounds
from monograde.tables import Cases, Look


class Because:
    """Words for one learner's bounds and drivers. It is picklable, and holds nothing of the table
    but the ids of answered cases."""

    def __init__(
        self, learner: Learner, ids: pl.Series, explainer: Explainer, say: Phrasing, look: Look
    ) -> None:
        self.explainer, self.model, self.look = explainer, explainer.model, look
        self.grades = pl.Series(learner.grades, dtype=pl.String)
        points = explainer.model.points
        like = np.where(points.kind == REASON, "by the reason for case ", "like case ")
        origins = pl.Series(like, dtype=pl.String) + case_ids(learner, ids, points.case)
        if len(stated := np.flatnonzero(points.kind == RULE)):
            rules = learner.state.standing.entries(points.entry[stated])
            tests = (
                say.conditions(stated_conditions(rule, learner.cases.coding)) for rule in rules
            )
            origins.scatter(stated, [f"by the stated rule that {' and '.join(t)}" for t in tests])
        self.floors, self.ceilings = (
            pl.Series(
                [bound_words(learner.grades, g, below) for g in range(len(self.grades))]
            ).gather(ends)
            + ", "
            + origins
            for ends, below in ((points.low, True), (points.high, False))
        )
        self.likes = self.grades.gather(points.low) + ", " + origins

    def new_rows(self, cases: Cases, changes: bool) -> tuple[Grading, pl.Series]:
        """The grading of cases under the model's coding, and their column."""
        bounds = self.model.points.bounds(cases)
        grading = self.model.grading(cases, bounds)
        return grading, self._column(cases, grading, bounds, changes)

    def own_rows(self, cases: Cases, grading: Grading, changes: bool, start: int) -> pl.Series:
        """The column for the table's own rows, from the one at `start` on."""
        points, rows = self.model.points, start + np.arange(len(cases))
        at = np.where((points.row >= start) & (points.row <= rows[-1]), points.row - start, -1)
        return self._column(cases, grading, points.bounds_among(cases, at), changes, rows)

    def _column(
        self,
        cases: Cases,
        grading: Grading,
        bounds: Bounds,
        changes: bool,
        rows: np.ndarray | None = None,
    ) -> pl.Series:
        """For graded cases under the model's coding, with the `bounds` that its points leave them.
        `rows` are their places, if they are the table's own. With `changes`, an estimated grade
        gets its smallest change too.

        A bound is left out if the row's own answer sets it, or if the grade lies beyond it, as it
        may once implication is distrusted.
        """
        answered_row = np.append(self.explainer.model.points.row, -1)
        unanswered, own = grading.source != ANSWERED, -2 if rows is None else rows
        floor, ceiling = (
            np.where(unanswered & holds & (answered_row[point] != own), point, -1)
            for point, holds in (
                (bounds.floor, grading.grade >= bounds.lower),
                (bounds.ceiling, grading.grade <= bounds.upper),
            )
        )
        both = (floor == ceiling) & (bounds.lower == bounds.upper)
        parts = [
            _at(self.likes, np.where(both, floor, -1)),
            _at(self.floors, np.where(both, -1, floor)),
            _at(self.ceilings, np.where(both, -1, ceiling)),
        ]
        raised, held = self.explainer.drivers(cases, grading)
        silent = (raised[0] < 0) & (held[0] < 0) & driven(grading)
        parts += [self.named("raised by ", raised), self.named("held back by ", held)]
        parts.append(_at(pl.Series(["no one column stands out"]), silent - 1))
        return joined([*parts, self.changes(cases, grading)] if changes else parts)

    def named(self, lead: str, named: np.ndarray) -> pl.Series:
        """For each row, the columns that `Explainer.drivers` names."""
        names = [ladder.column for ladder in self.explainer.ladders] if (named >= 0).any() else []
        first, codes = _distinct(np.ravel_multi_index(named + 1, [len(names) + 1] * len(named)))
        lists = ([names[n] for n in some if n >= 0] for some in named.T[first].tolist())
        texts = [lead + ", ".join(some) if some else None for some in lists]
        return pl.Series(texts, dtype=pl.String).gather(codes)

    def changes(self, cases: Cases, grading: Grading) -> pl.Series:
        """For each row, the smaller of its changes up and down."""
        up, down = (self.explainer.changes(cases, grading, sign) for sign in (1, -1))
        change = np.where(up.distance <= down.distance, up[:3], down[:3])
        ladders = self.explainer.ladders
        sizes = len(ladders) + 1, max(map(len, ladders), default=1), len(self.grades)
        first, codes = _distinct(np.ravel_multi_index(tuple(change), sizes, "wrap"))
        texts = [self._change(*each) if each[0] >= 0 else None for each in change.T[first].tolist()]
        return pl.Series(texts, dtype=pl.String).gather(codes)

    def _change(self, ladder: int, rung: int, grade: int) -> str:
        column, plain = self.explainer.ladders[ladder].column, self.explainer.ladders[ladder].plain
        value = self.look.text(column, plain[rung]) or "blank"
        return f"{self.grades[grade]} if {column} were {value}"


def own_notes(learner: Learner, ids: pl.Series) -> pl.Series:
    """For each row of the table: its range, if that is its answer, and a partner in its clash."""
    standing, grades = learner.state.standing, pl.Series(learner.grades, dtype=pl.String)
    ranges, clashes = (pl.Series([None], dtype=pl.String).clear(len(ids)) for _ in range(2))
    own = standing.own[standing.own.low < standing.own.high]
    ranges.scatter(own.row, "answered " + grades.gather(own.low) + ".." + grades.gather(own.high))

    points = standing.points[standing.points.in_clash]
    if len(points):
        answers = np.flatnonzero((points.kind < REASON) & (points.row >= 0))
        partner = points.partners(answers)
        kind, row = points.kind[partner], points.case[partner]
        what = np.where(kind == REASON, "clashes with the reason for case ", "clashes with case ")
        texts = (pl.Series(what, dtype=pl.String) + case_ids(learner, ids, row)).fill_null(
            "clashes with a stated rule"
        )
        texts = texts.set(
            pl.Series(row == points.row[answers]), "the median of graders who disagree"
        )
        rows, first = np.unique(points.row[answers], return_index=True)
        clashes.scatter(rows, texts.gather(first))
    return joined([ranges, clashes])


def joined(parts: list[pl.Series], separator: str = "; ") -> pl.Series:
    """The parts of each row that are not null, or null if none is left."""
    line = pl.select(pl.concat_str(parts, separator=separator, ignore_nulls=True)).to_series()
    return line.set(line == "", None)


def _distinct(keys: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """A row for each distinct small integer, and each row's place among those."""
    row_of = np.full(int(keys.max(initial=0)) + 1, -1)
    row_of[keys] = np.arange(len(keys))
    seen = row_of >= 0
    return row_of[seen], (seen.cumsum() - 1)[keys]


def _at(texts: pl.Series, places: np.ndarray) -> pl.Series:
    """The texts at these places, and null for -1."""
    return pl.concat([texts, texts.clear(1)]).gather(np.where(places < 0, len(texts), places))
