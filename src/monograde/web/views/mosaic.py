"""A tile for each row of a fixed sample, to watch the table fill in. It needs no model."""

import numpy as np

from monograde.learning import SOURCES, Learner
from monograde.web.views import Json

MOST_TILES = 400


def tiles(learner: Learner) -> list[Json | None]:
    """The sample from the lowest cases to the highest, with None for a row that is not settled.

    A tile does not say which row it is, so it gives no spot check away.
    """
    n = len(learner.cases)
    rows = np.random.default_rng(0).choice(n, min(n, MOST_TILES), replace=False)
    values = learner.cases.values[rows][:, ~learner.cases.coding.unordered]
    height = np.zeros(len(rows), np.int64)
    for column in values.T:
        known = ~np.isnan(column)
        ordered = np.sort(column[known])
        below = ordered.searchsorted(column[known])
        height[known] += below - (len(ordered) - ordered.searchsorted(column[known], "right"))
    rows = rows[np.argsort(height, kind="stable")]
    own, sources = learner.state.standing.own, learner.sources()[rows]
    given = dict(zip(own.row.tolist(), own.low.tolist(), strict=True))

    def tile(row: int, source: int, implied: int) -> Json | None:
        if SOURCES[source] == "estimated":
            return None
        answered = SOURCES[source] == "answered"
        return {"grade": given[row] if answered else implied, "answered": answered}

    return list(map(tile, rows.tolist(), sources.tolist(), learner.lower[rows].tolist()))
