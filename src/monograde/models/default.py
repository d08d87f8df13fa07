"""The default model: policies for grades, and surfaces for numbers."""

from typing import Any

import numpy as np

from monograde.models.points import ANSWER, Points
from monograde.models.policy.model import PolicyModel
from monograde.models.protocol import Fit, NumberFit, Table, WaryFit

GRADES_TO_A_NUMBER = 4  # With more answers than this for each number, policies give the chances.


class DefaultModel:
    """It keeps its work on the last table that it met."""

    _rungs: Any = None

    def __init__(self) -> None:
        self._policies = PolicyModel()

    def fit(self, points: Points, table: Table) -> Fit:
        numbers = np.count_nonzero(~np.isnan(points.height))
        if not numbers:
            return self._policies.fit(points, table)
        from monograde.models.surfaces.rungs import SurfaceRungs  # as late as the policies' kernels

        if self._rungs is None or self._rungs.table is not table:
            self._rungs = SurfaceRungs(table)
        surfaces: NumberFit = self._rungs.fit(points)
        if np.count_nonzero(points.kind == ANSWER) <= GRADES_TO_A_NUMBER * numbers:
            return surfaces
        return _MixedFit(self._policies.fit(points, table), surfaces)


class _MixedFit:
    """The chances of one fit, with the heights of another."""

    def __init__(self, grades: WaryFit, numbers: NumberFit) -> None:
        self.reach, self.reach_by_draw = grades.reach, grades.reach_by_draw
        self.straying = grades.straying
        self.heights, self.deviations = numbers.heights, numbers.deviations
        self.errors, self.cuts = numbers.errors, numbers.cuts
