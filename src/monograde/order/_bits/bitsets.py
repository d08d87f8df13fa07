"""Kernels that compare each query with a block of points at once.

For one block and one column, a table holds a bit set for each value: the block's points that are at
most that value. The points below a query are then one AND for each column.

Ranks here are relative to the points: a point's is at least 1, and a query's is the largest
point rank that it reaches, or 0.
"""

import numpy as np

from monograde.order._bits.simd import WORDS, both, count_bits, lowest_bit, read_set
from monograde.order.kernels import kernel

BLOCK = 64 * WORDS


@kernel()
def _empty_tables(points: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    n, width = points.shape
    tables = np.empty((width, min(n, BLOCK) + 1, WORDS), np.uint64)
    return tables, np.empty((width, points.max() + 1), np.uint16)


@kernel()
def _fill_tables(block: np.ndarray, tables: np.ndarray, lines: np.ndarray) -> None:
    """Make `tables[c, lines[c, v]]` the set of the block's points with at most v in column c."""
    for column in range(block.shape[1]):
        table, line_of = tables[column], lines[column]
        line, start = 0, 0
        table[0] = 0
        for point in np.argsort(block[:, column]):
            value = block[point, column]
            if value > start:
                line_of[start:value] = line
                line, start = line + 1, value
                for word in range(WORDS):
                    table[line, word] = table[line - 1, word]
            table[line, point // 64] |= np.uint64(1) << np.uint64(point % 64)
        line_of[start:] = line


@kernel()
def count_in_blocks(points: np.ndarray, queries: np.ndarray, planes: np.ndarray) -> np.ndarray:
    """For each query and each plane, how many points of the plane lie below the query.

    `planes` is (planes, points), boolean. Points and queries are sorted by their first column.
    """
    tables, lines = _empty_tables(points)
    counts = np.zeros((len(queries), len(planes)), np.int32)
    masks = np.empty((1, len(planes), WORDS), np.uint64)
    first_query = 0
    for start in range(0, len(points), BLOCK):
        block = points[start : start + BLOCK]
        _fill_tables(block, tables, lines)
        masks[:] = 0
        for plane in range(len(planes)):
            for point in range(len(block)):
                bit = np.uint64(planes[plane, start + point]) << np.uint64(point % 64)
                masks[0, plane, point // 64] |= bit
        while first_query < len(queries) and queries[first_query, 0] < block[0, 0]:
            first_query += 1
        for query in range(first_query, len(queries)):
            below = read_set(tables, 0, lines[0, queries[query, 0]])
            for column in range(1, queries.shape[1]):
                below = both(below, read_set(tables, column, lines[column, queries[query, column]]))
            for plane in range(len(planes)):
                counts[query, plane] += count_bits(both(below, read_set(masks, 0, plane)))
    return counts


@kernel()
def first_in_blocks(points: np.ndarray, queries: np.ndarray, found: np.ndarray) -> None:
    """Where `found` is -1, set it to the first point below the query, if there is one."""
    tables, lines = _empty_tables(points)
    for start in range(0, len(points), BLOCK):
        _fill_tables(points[start : start + BLOCK], tables, lines)
        for query in range(len(queries)):
            if found[query] >= 0:
                continue
            below = read_set(tables, 0, lines[0, queries[query, 0]])
            for column in range(1, queries.shape[1]):
                below = both(below, read_set(tables, column, lines[column, queries[query, column]]))
            if count_bits(below):
                found[query] = start + lowest_bit(below)
