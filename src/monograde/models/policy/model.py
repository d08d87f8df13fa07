"""The default model."""

from typing import Any

from monograde.models.points import Points
from monograde.models.protocol import Table, WaryFit


class PolicyModel:
    """An average over policies. It keeps its work on the last table that it met."""

    _rungs: Any = None

    def fit(self, points: Points, table: Table) -> WaryFit:
        from monograde.models.policy.rungs import Rungs  # recording an answer loads no kernel

        if self._rungs is None or self._rungs.table is not table:
            self._rungs = Rungs(table)
        return self._rungs.fit(points)
