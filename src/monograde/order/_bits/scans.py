"""Kernels that need no tables: direct scans for a few rows, and a sweep for two columns.

`columns` is a table's ranks, transposed, so that each comparison runs along contiguous memory.
"""

import numpy as np

from monograde.order.kernels import kernel

STRIP = 4096  # rows compared at a time; their flags stay in the first-level cache


@kernel()
def flag_related(
    columns: np.ndarray, row: np.ndarray, below: np.ndarray, above: np.ndarray
) -> None:
    """Flag the rows that are at most `row`, and those that are at least `row`."""
    for offset in range(0, len(below), STRIP):
        down, up = below[offset : offset + STRIP], above[offset : offset + STRIP]
        down[:] = True
        up[:] = True
        for column in range(len(row)):
            values, value = columns[column, offset:], row[column]
            for i in range(len(down)):
                down[i] &= values[i] <= value
                up[i] &= values[i] >= value


@kernel()
def weigh_by_scan(columns: np.ndarray, queries: np.ndarray, weights: np.ndarray) -> np.ndarray:
    """The sums of `weights` (sums, points) over the points below each query."""
    sums = np.zeros((len(queries), len(weights)), np.int64)
    flags = np.empty(STRIP, np.bool_)
    for start in range(0, columns.shape[1], STRIP):
        below = flags[: columns.shape[1] - start]
        for query in range(len(queries)):
            below[:] = True
            for column in range(len(columns)):
                values, value = columns[column, start:], queries[query, column]
                for i in range(len(below)):
                    below[i] &= values[i] <= value
            for which in range(len(weights)):
                strip, total = weights[which, start:], 0
                for i in range(len(below)):
                    total += strip[i] if below[i] else 0
                sums[query, which] += total
    return sums


@kernel()
def first_by_scan(columns: np.ndarray, queries: np.ndarray) -> np.ndarray:
    """The first point below each query, or -1."""
    found = np.full(len(queries), -1, np.int64)
    below = np.empty(columns.shape[1], np.bool_)
    for query in range(len(queries)):
        below[:] = True
        for column in range(len(columns)):
            values, value = columns[column], queries[query, column]
            for i in range(len(below)):
                below[i] &= values[i] <= value
        for i in range(len(below)):
            if below[i]:
                found[query] = i
                break
    return found


@kernel()
def weigh_by_sweep(points: np.ndarray, queries: np.ndarray, weights: np.ndarray) -> np.ndarray:
    """As `weigh_by_scan` for one or two columns, by a Fenwick tree over the last.

    Ranks are relative to the points, and both sides are sorted by their first column.
    """
    sums = np.zeros((len(queries), len(weights)), np.int64)
    tree = np.zeros(points.max() + 1, np.int64)
    for which in range(len(weights)):
        tree[:] = 0
        point = 0
        for query in range(len(queries)):
            while point < len(points) and points[point, 0] <= queries[query, 0]:
                node = np.int64(points[point, -1])
                while node < len(tree):
                    tree[node] += weights[which, point]
                    node += node & -node
                point += 1
            node = np.int64(queries[query, -1])
            while node > 0:
                sums[query, which] += tree[node]
                node -= node & -node
    return sums
