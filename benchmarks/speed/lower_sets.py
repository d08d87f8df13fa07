"""`lower_set_shares` against the paper's grid recurrence, and its growth with the rows.

The baseline is section 3.1 of Soons and Feelders in plain Python, with exact integers, on the
2,000 by 2,000 grid that 2,000 continuous rows span. Both get the same table, and must agree. Growth
is the time for a million rows over the time for 100,000, ranking included. Tied columns have at
most 25 distinct rows, so the comparison with the grid leaves them out.
"""

from collections.abc import Iterator
from functools import partial

import numpy as np

from benchmarks.datasets import SHAPES, make_table
from benchmarks.speed.timing import Figure, seconds
from monograde.order import lower_set_shares


def measure(scale: float = 1.0) -> Iterator[Figure]:
    rows = max(20, int(2_000 * scale))
    for shape in ("independent", "correlated"):
        X = make_table(shape, rows, 2)
        np.testing.assert_allclose(lower_set_shares(X), shares_by_grid(X), atol=1e-9)
        ratio = seconds(partial(shares_by_grid, X), 1) / seconds(partial(lower_set_shares, X))
        yield Figure(
            f"`lower_set_shares`, {rows:,} rows, {shape}",
            f"{ratio:,.0f} times as fast as the grid recurrence",
            "at least 100",
            ratio >= 100,
        )
    rows = max(20, int(100_000 * scale))
    for shape in SHAPES:
        small, large = (
            seconds(partial(lower_set_shares, make_table(shape, n, 2))) for n in (rows, 10 * rows)
        )
        yield Figure(
            f"`lower_set_shares`, {10 * rows:,} rows, {shape}",
            f"{large:.2f} s, {large / small:.1f} times the time of {rows:,} rows",
            "at most 15",
            large <= 15 * small,
        )


def shares_by_grid(X: np.ndarray) -> list[float]:
    places = [np.unique(column, return_inverse=True)[1] + 1 for column in X.T]
    cells = list(zip(places[0].tolist(), places[1].tolist(), strict=True))
    D, _, C = grid_counts(set(cells))
    return [C[i][j] / D[max(places[0])][1] for i, j in cells]


def grid_counts(cells: set[tuple[int, int]]) -> tuple[list[list[int]], ...]:
    """The paper's matrices D, E and C, indexed from 1, for the observed `cells`."""
    m, n = max(i for i, _ in cells), max(j for _, j in cells)
    D, E, C = ([[1] * (n + 2) for _ in range(m + 3)] for _ in range(3))
    for i in range(1, m + 1):
        for j in range(n, 0, -1):
            D[i][j] = D[i - 1][j] + D[i][j + 1] - (0 if (i, j) in cells else D[i - 1][j + 1])
    for i in range(m, 0, -1):
        for j in range(1, n + 1):
            E[i][j] = E[i + 1][j] + E[i][j - 1] - (0 if (i, j) in cells else E[i + 1][j - 1])
            if i == m:
                C[i][j] = D[i][j + 1]
            else:
                C[i][j] = C[i + 1][j] + D[i][j + 1] * (E[i + 1][j] - E[i + 2][j])
    return D, E, C
