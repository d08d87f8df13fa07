"""Kernels that compare each query with a block of points at once.

For one block and one column, a table holds a bit set for each value: the block's points that are at
most that value. The points below a query are then one AND for each column.

Ranks here are relative to the points: a point's is at least 1, and a query's is the largest
point rank that it reaches, or 0.
"""

from typing import Any

import numpy as np
from numba import njit, types
from numba.extending import intrinsic

WORDS = 16
BLOCK = 64 * WORDS  # the tables of eight columns then fit a second-level cache


@intrinsic
def popcount(typing_context: Any, word: Any) -> Any:
    """The number of bits set in a uint64, as one instruction."""

    def generate(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        return builder.ctpop(arguments[0])

    return types.int64(types.uint64), generate


@njit(cache=True, nogil=True)
def _fill_tables(block: np.ndarray, tables: np.ndarray, lines: np.ndarray) -> None:
    """Make `tables[c, lines[c, v]]` the set of the block's points with at most v in column c."""
    for column in range(block.shape[1]):
        table, line_of = tables[column], lines[column]
        line_of[:] = 0
        for point in range(len(block)):
            line_of[block[point, column]] = 1
        used = 0
        for value in range(len(line_of)):
            used += line_of[value]
            line_of[value] = used
        table[: used + 1] = 0
        for point in range(len(block)):
            bit = np.uint64(1) << np.uint64(point % 64)
            table[line_of[block[point, column]], point // 64] |= bit
        for line in range(1, used + 1):
            for word in range(WORDS):
                table[line, word] |= table[line - 1, word]


@njit(cache=True, nogil=True)
def _empty_tables(points: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    n, width = points.shape
    tables = np.empty((width, min(n, BLOCK) + 1, WORDS), np.uint64)
    return tables, np.empty((width, points.max() + 1), np.uint16)


@njit(cache=True, nogil=True, inline="always")
def _points_below(
    tables: np.ndarray, lines: np.ndarray, queries: np.ndarray, query: int, below: np.ndarray
) -> None:
    line = lines[0, np.uint32(queries[query, 0])]
    for word in range(WORDS):
        below[word] = tables[0, line, word]
    for column in range(1, queries.shape[1]):
        line = lines[column, np.uint32(queries[query, column])]
        for word in range(WORDS):
            below[word] &= tables[column, line, word]


@njit(cache=True, nogil=True)
def count_in_blocks(points: np.ndarray, queries: np.ndarray, planes: np.ndarray) -> np.ndarray:
    """For each query and each plane, how many points of the plane lie below the query.

    `planes` is (planes, points), boolean. Points and queries are sorted by their first column.
    """
    tables, lines = _empty_tables(points)
    counts = np.zeros((len(queries), len(planes)), np.int32)
    masks = np.empty((len(planes), WORDS), np.uint64)
    below = np.empty(WORDS, np.uint64)
    first_query = 0
    for start in range(0, len(points), BLOCK):
        block = points[start : start + BLOCK]
        _fill_tables(block, tables, lines)
        masks[:] = 0
        for plane in range(len(planes)):
            for point in range(len(block)):
                bit = np.uint64(planes[plane, start + point]) << np.uint64(point % 64)
                masks[plane, point // 64] |= bit
        while first_query < len(queries) and queries[first_query, 0] < block[0, 0]:
            first_query += 1
        for query in range(first_query, len(queries)):
            _points_below(tables, lines, queries, query, below)
            for plane in range(len(planes)):
                count = 0
                for word in range(WORDS):
                    count += popcount(below[word] & masks[plane, word])
                counts[query, plane] += count
    return counts


@njit(cache=True, nogil=True)
def first_in_blocks(points: np.ndarray, queries: np.ndarray, found: np.ndarray) -> None:
    """Where `found` is -1, set it to the first point below the query, if there is one."""
    tables, lines = _empty_tables(points)
    below = np.empty(WORDS, np.uint64)
    for start in range(0, len(points), BLOCK):
        _fill_tables(points[start : start + BLOCK], tables, lines)
        for query in range(len(queries)):
            if found[query] >= 0:
                continue
            _points_below(tables, lines, queries, query, below)
            for word in range(WORDS):
                if below[word]:
                    trailing_zeros = popcount(~below[word] & (below[word] - np.uint64(1)))
                    found[query] = start + 64 * word + trailing_zeros
                    break
