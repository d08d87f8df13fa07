"""Kernels that need no tables: direct scans for a few rows, and a sweep for two columns.

`columns` is a table's ranks, transposed, so that each comparison runs along contiguous memory.
"""

import numpy as np

from monograde.order.kernels import as_input, kernel, kernel_part

STRIP = 4096  # rows compared at a time; their flags stay in the first-level cache


@kernel()
def flag_related(
    columns: np.ndarray, row: np.ndarray, below: np.ndarray, above: np.ndarray
) -> None:
    """Flag the rows that are at most `row`, and those that are at least `row`."""
    for start in range(0, len(below), STRIP):
        down, up = below[start : start + STRIP], above[start : start + STRIP]
        for i in range(len(down)):
            down[i] = up[i] = True
        for column in range(len(row)):
            values, value = columns[column, start:], row[column]
            for i in range(len(down)):
                down[i] &= values[i] <= value
                up[i] &= values[i] >= value


@kernel_part(forceinline=True)
def _strip(start: int, length: int) -> range:
    """Unsigned, since a loop that must allow for negative indices is not vectorised."""
    return range(np.uint64(start), np.uint64(start + STRIP if start + STRIP < length else length))


def weigh_by_scan(columns: np.ndarray, queries: np.ndarray, weights: np.ndarray) -> np.ndarray:
    """The sums of `weights` (sums, points) over the points below each query."""
    sums = np.zeros((len(queries), len(weights)), np.int64)
    columns, queries, weights = (as_input(given, np.int32) for given in (columns, queries, weights))
    _weigh_by_scan(columns, queries, weights, np.empty(columns.shape[1], np.bool_), sums)
    return sums


@kernel()
def _weigh_by_scan(
    columns: np.ndarray,
    queries: np.ndarray,
    weights: np.ndarray,
    below: np.ndarray,
    sums: np.ndarray,
) -> None:
    for start in range(0, len(below), STRIP):
        strip = _strip(start, len(below))
        for query in range(len(queries)):
            _flag_below(columns, queries, query, strip, below)
            for which in range(len(weights)):
                total = 0
                for i in strip:
                    total += weights[which, i] if below[i] else 0
                sums[query, which] += total


def first_by_scan(columns: np.ndarray, queries: np.ndarray) -> np.ndarray:
    """The first point below each query, or -1."""
    found, below = np.full(len(queries), -1, np.int64), np.empty(columns.shape[1], np.bool_)
    _first_by_scan(as_input(columns, np.int32), as_input(queries, np.int32), below, found)
    return found


@kernel()
def _first_by_scan(
    columns: np.ndarray, queries: np.ndarray, below: np.ndarray, found: np.ndarray
) -> None:
    for query in range(len(queries)):
        _flag_below(columns, queries, query, range(np.uint64(len(below))), below)
        for i in range(len(below)):
            if below[i]:
                found[query] = i
                break


@kernel_part(forceinline=True)
def _flag_below(
    columns: np.ndarray, queries: np.ndarray, query: int, strip: range, below: np.ndarray
) -> None:
    for i in strip:
        below[i] = True
    for column in range(len(columns)):
        value = queries[query, column]
        for i in strip:
            below[i] &= columns[column, i] <= value


def weigh_by_sweep(points: np.ndarray, queries: np.ndarray, weights: np.ndarray) -> np.ndarray:
    """As `weigh_by_scan` for one or two columns, by a Fenwick tree over the last.

    Ranks are relative to the points, and both sides are sorted by their first column.
    """
    sums = np.zeros((len(weights), len(queries)), np.int64)
    points, queries = as_input(points, np.int32), as_input(queries, np.int32)
    for these, out in zip(as_input(weights, np.int32), sums, strict=True):
        _weigh_by_sweep(points, queries, these, np.zeros(points.max() + 1, np.int64), out)
    return sums.T


@kernel()
def _weigh_by_sweep(
    points: np.ndarray, queries: np.ndarray, weights: np.ndarray, tree: np.ndarray, sums: np.ndarray
) -> None:
    point = 0
    for query in range(len(queries)):
        while point < len(points) and points[point, 0] <= queries[query, 0]:
            node = np.int64(points[point, -1])
            while node < len(tree):
                tree[node] += weights[point]
                node += node & -node
            point += 1
        node = np.int64(queries[query, -1])
        while node > 0:
            sums[query] += tree[node]
            node -= node & -node
