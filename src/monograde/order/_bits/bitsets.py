"""Kernels that compare each query with a block of points at once.

For one block and one column, a table holds a bit set for each value: the block's points that are at
most that value. The points below a query are then one AND for each column.

Ranks here are relative to the points: a point's is at least 1, and a query's is the largest
point rank that it reaches, or 0.
"""

from collections.abc import Iterator
from typing import Any

import numpy as np

from monograde.order._bits.simd import WORDS, both, count_bits, lowest_bit, read_set
from monograde.order.kernels import as_input, kernel

BLOCK = 64 * WORDS


def count_in_blocks(points: np.ndarray, queries: np.ndarray, planes: np.ndarray) -> np.ndarray:
    """For each query and each plane, how many points of the plane lie below the query.

    `planes` is (planes, points), boolean. Points and queries are sorted by their first column.
    """
    queries = as_input(queries, np.int32)
    counts = np.zeros((len(queries), len(planes)), np.int32)
    members = np.pad(planes, [(0, 0), (0, -len(points) % BLOCK)])
    masks = np.packbits(members, axis=1, bitorder="little").view("<u8")
    masks = as_input(masks.reshape(len(planes), -1, WORDS), np.uint64)
    firsts = np.searchsorted(queries[:, 0], points[::BLOCK, 0]).tolist()
    for block, (tables, lines) in enumerate(_tables_of_blocks(points)):
        _count(tables, lines, queries[firsts[block] :], masks, block, counts[firsts[block] :])
    return counts


def first_in_blocks(points: np.ndarray, queries: np.ndarray, found: np.ndarray) -> None:
    """Where `found` is -1, set it to the first point below the query, if there is one."""
    queries = as_input(queries, np.int32)
    for block, (tables, lines) in enumerate(_tables_of_blocks(points)):
        _find(tables, lines, queries, block * BLOCK, found)


def _tables_of_blocks(points: np.ndarray) -> Iterator[tuple[np.ndarray, np.ndarray]]:
    """For each block in turn: `tables[c, lines[c, v]]` is its points with at most v in column c."""
    n, width = points.shape
    tables = np.zeros((width, min(n, BLOCK) + 1, WORDS), np.uint64)
    lines = np.empty((width, points.max() + 1), np.uint16)
    for start in range(0, n, BLOCK):
        columns = as_input(points[start : start + BLOCK].T, np.int32)
        _fill_tables(columns, np.argsort(columns), tables, lines)
        yield tables, lines


@kernel()
def _fill_tables(
    columns: np.ndarray, orders: np.ndarray, tables: np.ndarray, lines: np.ndarray
) -> None:
    for column in range(len(columns)):
        line, start = 0, 0  # line 0 stays the empty set
        for place in range(columns.shape[1]):
            point = orders[column, place]
            value = columns[column, point]
            if value > start:
                for below in range(np.uint64(start), np.uint64(value)):
                    lines[column, below] = line
                line, start = line + 1, value
                for word in range(WORDS):
                    tables[column, line, word] = tables[column, line - 1, word]
            tables[column, line, point >> 6] |= np.uint64(1) << np.uint64(point & 63)
        for above in range(np.uint64(start), np.uint64(lines.shape[1])):
            lines[column, above] = line


@kernel(inline="always")
def _below(tables: np.ndarray, lines: np.ndarray, queries: np.ndarray, query: int) -> Any:
    below = read_set(tables, 0, lines[0, queries[query, 0]])
    for column in range(1, queries.shape[1]):
        below = both(below, read_set(tables, column, lines[column, queries[query, column]]))
    return below


@kernel()
def _count(
    tables: np.ndarray,
    lines: np.ndarray,
    queries: np.ndarray,
    masks: np.ndarray,
    block: int,
    counts: np.ndarray,
) -> None:
    for query in range(len(queries)):
        below = _below(tables, lines, queries, query)
        for plane in range(len(masks)):
            counts[query, plane] += count_bits(both(below, read_set(masks, plane, block)))


@kernel()
def _find(
    tables: np.ndarray, lines: np.ndarray, queries: np.ndarray, start: int, found: np.ndarray
) -> None:
    for query in range(len(queries)):
        if found[query] < 0:
            below = _below(tables, lines, queries, query)
            if count_bits(below):
                found[query] = start + lowest_bit(below)
