"""The forms for one table, and their fits."""

from typing import NamedTuple

import numpy as np

from monograde.models.points import Points
from monograde.models.protocol import Table
from monograde.models.rungs import IN_ORDER, Climber, is_built_on, schedule
from monograde.models.surfaces.fit import SurfaceFit
from monograde.models.surfaces.forms import forms_for
from monograde.models.surfaces.inputs import Inputs
from monograde.models.surfaces.marks import Marks
from monograde.models.surfaces.search import Surface, search

POOL_SAMPLE = 5000  # rows that the inputs are cut from
SAMPLE = 1000  # of those, that a fit keeps
MOST_POINTS = 1024
STAKED = 64  # rows, on which a column's effect is measured
BELIEF = 2  # answers' worth of belief that a blank may hide any value


class _Rung(NamedTuple):
    surfaces: list[Surface]
    stakes: np.ndarray
    effects: np.ndarray = np.empty(0)
    marks: Marks | None = None


class SurfaceRungs:
    """It keeps its rungs, so that the next fit has one rung to climb."""

    def __init__(self, table: Table) -> None:
        self.table, rng = table, np.random.default_rng(table.seed)
        rows = rng.choice(len(table.values), min(len(table.values), POOL_SAMPLE), replace=False)
        self._pool = table.values[rows]
        self._inputs = Inputs.of(self._pool, table.unordered, np.isnan(table.values).any(axis=0))
        surfaces = [Surface(form, form.start(rng)) for form in forms_for(self._inputs)]
        self._climber = Climber(_Rung(surfaces, np.zeros(len(table.unordered))))

    def fit(self, points: Points) -> SurfaceFit:
        """Numbers come first, since grades alone have no units."""
        seed, cuts = self.table.seed, np.array(self.table.cuts)
        kinds = np.flatnonzero(~np.isnan(points.height)), np.flatnonzero(np.isnan(points.height))
        points = points[np.concatenate([k[schedule(len(k), MOST_POINTS, seed)] for k in kinds])]
        edges = np.array([-np.inf, *cuts, np.inf])
        ends = np.column_stack([edges[points.low], edges[points.high + 1]])
        ends = np.where(np.isnan(points.height[:, None]), ends, points.height[:, None])
        values = points.finite_values(self._pool) if points.has_corners else points.values

        def step(below: _Rung, known: int, end: int) -> _Rung:
            marks = Marks(values[:end], ends[:end], cuts, self._inputs)
            surfaces, stakes = below.surfaces, np.full(len(below.stakes), 0.2 / len(below.stakes))
            if below.marks is not None:
                surfaces = [own.moved(below.marks.units, marks.units) for own in surfaces]
                stakes = below.stakes * (below.marks.units.unit / marks.units.unit) ** 2
            rng, thorough = np.random.default_rng([seed, end]), is_built_on(end) and end <= IN_ORDER
            surfaces = search(surfaces, marks, known, stakes, thorough, rng)
            effects = self._effects(surfaces[0])
            return _Rung(surfaces, _stakes(surfaces[0], marks, effects), effects, marks)

        surfaces, stakes, effects, marks = self._climber.climb((values, ends), step)
        assert marks is not None
        sample = self._pool[:SAMPLE].copy()
        return SurfaceFit(self._inputs, surfaces, marks, sample, effects, stakes, seed)

    def _effects(self, surface: Surface) -> np.ndarray:
        """For each column, the variance of a row's height if that cell is unknown."""
        form, rows = surface.form, self._pool[:STAKED]
        columns = rows.shape[1]
        tried = np.where(np.eye(columns + 1, columns, dtype=bool)[:, None], np.nan, rows)
        inputs = self._inputs.read(tried.reshape(-1, columns), form.scale, worth=0)
        heights = form.heights(surface.x, inputs).reshape(columns + 1, -1)
        known = (~np.isnan(rows)).sum(axis=0).clip(1)
        return ((heights[:-1] - heights[-1]).clip(-3, 3) ** 2).sum(axis=1) / known + 1e-12


def _stakes(surface: Surface, marks: Marks, effects: np.ndarray) -> np.ndarray:
    """For each column, the variance that a blank adds.

    At first that is the column's whole effect, as if the blank hid any value. Then the numbers of
    such rows show how far they stray, each sharing its miss among its blanks.
    """
    form, blank = surface.form, marks.blank & marks.is_number[:, None]
    off = marks.off(form.heights(surface.x, marks.inputs[form.scale])).clip(0, 3)
    strays = effects * (off**2 / (blank @ effects).clip(1e-12) @ blank)
    spare = (blank.sum(axis=0) - 1).clip(0)  # one number is spent on what the blank is worth
    return np.asarray((BELIEF * effects + strays) / (BELIEF + spare))
