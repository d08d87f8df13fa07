"""The default model."""

from typing import Any

from monograde.models.points import Points
from monograde.models.protocol import Fit, Table


class PolicyModel:
    """An average over policies. It keeps its work on the last table that it met."""

    _ladder: Any = None

    def fit(self, points: Points, table: Table) -> Fit:
        from monograde.models.policy.ladder import Ladder  # recording an answer loads no kernel

        if self._ladder is None or self._ladder.table is not table:
            self._ladder = Ladder(table)
        return self._ladder.fit(points)
