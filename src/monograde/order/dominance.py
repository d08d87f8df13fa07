"""The one relation: a row is *below* another if it is at most that row in every column.

A row is below itself and its equals. For "above", negate both sides. Nothing here holds a
rows-by-rows matrix.
"""

import numpy as np
from numpy.typing import ArrayLike

from monograde.errors import MonogradeError
from monograde.order._bits import bitsets, scans
from monograde.order.kernels import as_input
from monograde.order.ranks import as_ranks, distinct_rows
from monograde.order.threads import THREADS, in_slices, in_threads

FEW_QUERIES = 256  # up to here, a direct scan beats building the tables
FEW_PAIRS = 1_000_000
MANY_POINTS = 2_000


def dominance_counts(X: ArrayLike) -> tuple[np.ndarray, np.ndarray]:
    """`down` and `up`: for each row, how many rows are at most it, and at least it.

    A row counts itself and its equals. Raises `MonogradeError` for NaN or text.

    >>> [counts.tolist() for counts in dominance_counts([[0, 0], [1, 0], [0, 1], [1, 1]])]
    [[1, 2, 2, 4], [4, 2, 2, 1]]
    """
    ranks = as_ranks(X)
    first, inverse = distinct_rows(ranks)
    rows, copies = ranks[first], np.bincount(inverse)
    return count_below(rows, rows, copies)[inverse], count_below(-rows, -rows, copies)[inverse]


def comparability(X: ArrayLike) -> float:
    """The share of the pairs of distinct rows in which one is below the other.

    Equal rows count as one row (Soons and Feelders, Table 6). One distinct row gives 1.

    >>> round(comparability([[0, 0], [1, 0], [0, 1]]), 3)
    0.667
    """
    ranks = as_ranks(X)
    if len(ranks) == 0:
        raise MonogradeError("X has no rows, so it has no comparability.")
    rows = ranks[distinct_rows(ranks)[0]]
    n = len(rows)
    return 1.0 if n == 1 else float((count_below(rows, rows).sum() - n) / (n * (n - 1) / 2))


def related(ranks: np.ndarray, row: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Masks of the rows of `ranks` below `row`, and above it. Fastest on column-major ranks."""
    columns, row = as_columns(ranks), np.array(row, np.int32)
    below, above = np.empty((2, len(ranks)), np.bool_)
    scans.flag_related(columns, row, below, above)
    return below, above


def count_below(
    points: np.ndarray, queries: np.ndarray, weights: np.ndarray | None = None
) -> np.ndarray:
    """For each query, the number of points below it. Both are integer rank matrices.

    With non-negative integer `weights`, (points,) or (points, sums), their sums in place of counts.
    """
    if weights is None:
        weights = np.ones(len(points), np.int32)
    shape = (len(queries), *weights.shape[1:])
    if len(points) == 0 or len(queries) == 0:
        return np.zeros(shape, np.int64)
    weights = np.ascontiguousarray(weights.reshape(len(points), -1).T, np.int32)
    if len(queries) <= FEW_QUERIES or len(points) * len(queries) <= FEW_PAIRS:
        columns = as_columns(points)
        sums = np.empty((len(queries), len(weights)), np.int64)

        def scan(part: slice) -> None:
            sums[part] = scans.weigh_by_scan(columns, queries[part], weights)

        in_slices(scan, len(queries), len(queries) * points.size // 8)
        return sums.reshape(shape)

    points, queries = _relative_ranks(points, queries)
    point_order, query_order = np.argsort(points[:, 0]), np.argsort(queries[:, 0])
    weigh = scans.weigh_by_sweep if points.shape[1] <= 2 else _weigh_by_bit_sets
    sums = np.empty((len(queries), len(weights)), np.int64)
    sums[query_order] = weigh(
        points[point_order], queries[query_order], weights.take(point_order, axis=1)
    )
    return sums.reshape(shape)


def first_below(points: np.ndarray, queries: np.ndarray) -> np.ndarray:
    """For each query, the index of the first point below it, or -1."""
    if len(points) * len(queries) <= FEW_PAIRS:
        return scans.first_by_scan(as_columns(points), queries)
    points, queries = _relative_ranks(points, queries)
    found = np.full(len(queries), -1, np.int64)
    in_slices(
        lambda part: bitsets.first_in_blocks(points, queries[part], found[part]),
        len(queries),
        queries.size * max(len(points) // 64, bitsets.WORDS),
    )
    return found


def highest_below(
    points: np.ndarray, grades: np.ndarray, queries: np.ndarray
) -> tuple[np.ndarray, np.ndarray]:
    """For each query, the highest grade among the points below it, and the point that has it.

    Where no point below has a grade above 0, they are 0 and -1. Of points with one grade, the
    highest is taken: it is the nearest to the query.
    """
    order = np.lexsort((-points.sum(axis=1), -grades))[: np.count_nonzero(grades)]
    if len(order) > MANY_POINTS:  # equal rows on either side would multiply the work
        order = order[distinct_rows(points[order])[0]]
        distinct, inverse = distinct_rows(queries)
        found = first_below(points[order], queries[distinct])[inverse]
    else:
        found = first_below(points[order], queries)
    point = np.append(order, -1)[found]
    return np.append(grades, 0).astype(np.int16)[point], point


def minimal_rows(ranks: np.ndarray) -> np.ndarray:
    """The rows with no other row strictly below them; of equal rows, the first."""
    first = distinct_rows(ranks)[0]
    return first[count_below(ranks[first], ranks[first]) == 1]


def as_columns(ranks: np.ndarray) -> np.ndarray:
    """Ranks as the kernels take them."""
    return as_input(ranks.T, np.int32)


def _relative_ranks(points: np.ndarray, queries: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Renumber each value as the count of the points' distinct values that it reaches."""
    renumbered = np.empty(points.shape, np.int32), np.empty(queries.shape, np.int32)
    for column in range(points.shape[1]):
        known = np.unique(points[:, column])
        before, last = int(known[0]) - 1, int(known[-1])
        if last - before < 4 * (len(points) + len(queries)):  # a look-up then beats a search
            reached = np.zeros(last - before + 1, np.int32)
            reached[known - before] = 1
            np.cumsum(reached, out=reached)
            for ranks, out in zip((points, queries), renumbered, strict=True):
                out[:, column] = reached.take(ranks[:, column] - before, mode="clip")
        else:
            for ranks, out in zip((points, queries), renumbered, strict=True):
                out[:, column] = np.searchsorted(known, ranks[:, column], "right")
    return renumbered


def _weigh_by_bit_sets(points: np.ndarray, queries: np.ndarray, weights: np.ndarray) -> np.ndarray:
    """A sum of weights is a sum of counts: one for each binary digit of the weights."""
    digits = np.arange(max(1, int(weights.max()).bit_length()))
    planes = np.array([(row >> digit) & 1 == 1 for row in weights for digit in digits])
    sums = np.empty((len(queries), len(weights)), np.int64)

    def count(thread: int) -> None:
        # Later queries meet more blocks, so each thread takes every n-th query.
        part = np.ascontiguousarray(queries[thread::THREADS])
        counts = bitsets.count_in_blocks(points, part, planes)
        sums[thread::THREADS] = counts.reshape(len(part), len(weights), len(digits)) @ (1 << digits)

    in_threads(count, range(THREADS), queries.size * len(points) // 64)
    return sums
