"""The column `because` of a hierarchy: the path to the part that held each row back."""

from collections.abc import Iterator, Mapping
from dataclasses import replace
from typing import NamedTuple

import numpy as np
import polars as pl

from monograde.handover.because import Because, joined
from monograde.handover.drivers import Explainer, driven
from monograde.handover.drivers.explainer import MOST_NAMED
from monograde.handover.drivers.ladders import changed
from monograde.models.frozen import ESTIMATED, Grading
from monograde.models.tree import FrozenTree, TreeGrading, typed
from monograde.tables import Cases, cells_of
from monograde.tables.grid import distinct_cases
from monograde.tables.parts import FINAL

THEN = " > "


class Met(NamedTuple):
    """The distinct cells in which some rows meet one part, and `which` of them each row has."""

    plain: pl.DataFrame
    cases: Cases
    grading: Grading  # as estimates, so that their smallest changes are looked for
    which: np.ndarray


class TreeBecause:
    """It has the methods of `Because`, and holds one of those for each part."""

    def __init__(self, model: FrozenTree, parts: Mapping[str, Because]) -> None:
        self.model, self.parts = model, parts

    def new_rows(self, cases: Cases, changes: bool) -> tuple[Grading, pl.Series]:
        grading = self.model.grading(cases)
        return grading, self.own_rows(cases, grading, changes, 0)

    def own_rows(self, cases: Cases, grading: Grading, changes: bool, start: int) -> pl.Series:
        assert isinstance(grading, TreeGrading)
        grades = pl.Series(self.model.spec.grades, dtype=pl.String)
        columns = pl.repeat(None, len(cases), dtype=pl.String, eager=True)
        for name, rows in self.ends(grading):
            met = self.met(name, cases, grading, rows)
            named = self.columns(name, met, grading.held_back_by[name][rows])
            columns.scatter(rows, self.parts[name].named("", named))
        path = "held back by " + joined([self._parts_on_path(grading), columns], THEN)
        nothing = pl.Series(["no one input stands out", "nothing holds it back"])
        line = path.fill_null(nothing.gather((grading.predicted == len(grades) - 1).astype(int)))
        other = np.flatnonzero(grading.grade != grading.predicted)
        line.scatter(other, "the parts give " + grades.gather(grading.predicted[other]))
        if not changes or not len(rows := np.flatnonzero(driven(grading))):
            return line
        met = self.met(FINAL, cases, grading, rows)
        texts = self.parts[FINAL].changes(met.cases, met.grading).gather(met.which)
        return joined([line, line.clear(len(line)).scatter(rows, texts)])

    def ends(self, grading: TreeGrading) -> Iterator[tuple[str, np.ndarray]]:
        """Each part that takes a column, with the rows whose paths end there, if there are any."""
        spec, goes_on = self.model.spec, np.zeros(len(grading.grade), bool)
        for name, part in spec.parts.items():
            on_path = grading.held_back_by[name] != 0
            rows, goes_on = np.flatnonzero(on_path & ~goes_on), goes_on | on_path
            if len(rows) and any(one in spec.columns for one in part.inputs):
                yield name, rows

    def met(self, name: str, cases: Cases, grading: TreeGrading, rows: np.ndarray) -> Met:
        spec, model = self.model.spec, self.parts[name].model
        assert cases.plain is not None
        inputs = {
            one: pl.Series(own, dtype=pl.Enum(own)).gather(grading.parts[one][rows])
            if (own := one in spec.parts and spec.parts[one].grades)
            else cells_of(cases.plain, one).gather(rows)
            for one in spec.parts[name].inputs
        }
        first, which = distinct_cases(list(inputs.values()))
        plain = typed(pl.DataFrame(inputs)[first], model.coding)
        cells = model.coding.cases(plain, new=True)
        grade = grading.parts[name][rows[first]].astype(np.int64)
        source = np.full(len(grade), ESTIMATED)
        graded = replace(model.grading(cells), grade=grade, predicted=grade, source=source)
        return Met(plain, cells, graded, which)

    def columns(self, name: str, met: Met, ways: np.ndarray) -> np.ndarray:
        """As `Explainer.drivers`: the columns that kept a part from moving each row's way."""
        explainer, columns = self.parts[name].explainer, self.model.spec.columns
        is_column = np.array([*(ladder.column in columns for ladder in explainer.ladders), False])
        found = np.full((MOST_NAMED, len(ways)), -1)
        for way, named in zip((-1, 1), explainer.drivers(met.cases, met.grading), strict=True):
            if (ways == way).any():
                named = np.where(is_column[named], named, -1)
                if all(column.levels for column in explainer.model.coding.reader.columns.values()):
                    named = _borne_out(explainer, met.cases, named, way)
                found[:, ways == way] = named[:, met.which[ways == way]]
        return found

    def _parts_on_path(self, grading: TreeGrading) -> pl.Series:
        texts: list[str | None] = [None]
        text_of = np.zeros(len(grading.grade), np.int64)
        for name, part in reversed(list(self.model.spec.parts.items())[:-1]):
            rows, k = np.flatnonzero(grading.held_back_by[name]), len(part.grades)
            steps, which = np.unique(
                text_of[rows] * k + grading.parts[name][rows], return_inverse=True
            )
            text_of[rows] = len(texts) + which
            for before, grade in (divmod(step, k) for step in steps.tolist()):
                texts.append(
                    THEN.join(filter(None, [texts[before], f"{name} ({part.grades[grade]})"]))
                )
        return pl.Series(texts, dtype=pl.String).gather(text_of)


def _borne_out(explainer: Explainer, cases: Cases, named: np.ndarray, way: int) -> np.ndarray:
    """The `named` ladders at whose far end the grade does move: alone, or with the others there.

    Drivers follow the model's smooth trend, which a settled table of levels need not do. They all
    stay where none is borne out.
    """
    ladders, rows = explainer.ladders, np.arange(len(cases))
    ends = np.array([*((way * ladder.ranks.sum(axis=1)).argmax() for ladder in ladders), 0])
    unordered = np.array([*(not ladder.ordered for ladder in ladders), False])[named]

    def grade(moved: np.ndarray) -> np.ndarray:
        tried = cases
        for which in moved:
            tried = changed(tried, ladders, rows, which, ends[which])
        return way * explainer.model.grading(tried).grade

    tested = np.where(unordered, -1, named)
    now, together = grade(tested[:0]), grade(tested)
    moves = unordered | [
        (grade(tested[[place]]) > now) | (grade(np.delete(tested, place, axis=0)) < together)
        for place in range(len(named))
    ]
    return np.where(moves | ~moves.any(axis=0), named, -1)
