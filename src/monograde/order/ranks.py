"""Numbers to ranks, and rows to distinct rows."""

import numpy as np
from numpy.typing import ArrayLike

from monograde.errors import MonogradeError
from monograde.order.kernels import as_input, kernel
from monograde.order.threads import in_threads


def as_ranks(X: ArrayLike) -> np.ndarray:
    """Replace each value by the number of distinct smaller values in its column.

    >>> as_ranks([[0.5, 7], [0.1, 7], [0.9, 3]]).tolist()
    [[1, 1], [0, 1], [2, 0]]

    Raises `MonogradeError` unless `X` is a two-dimensional table of numbers without NaN.
    """
    table = _as_numbers(X)
    ranks = np.empty(table.shape, np.int32, order="F")

    def rank(column: int) -> None:
        values = np.ascontiguousarray(table[:, column])
        order = np.argsort(values)
        ordered = values[order]
        ranks[order[:1], column] = 0
        ranks[order[1:], column] = np.cumsum(ordered[1:] != ordered[:-1], dtype=np.int32)

    in_threads(rank, range(table.shape[1]), 20 * table.size)
    return ranks


def _as_numbers(X: ArrayLike) -> np.ndarray:
    try:
        table = np.asarray(X)
        if table.dtype.kind not in "biufUS":
            table = table.astype(np.float64)
    except (TypeError, ValueError) as error:
        raise MonogradeError(f"X must be a table of numbers: {error}") from error
    if table.dtype.kind in "US":
        raise MonogradeError("X holds text, which has no order. Give numbers, or use a spec.")
    if table.ndim != 2 or table.shape[1] == 0:
        raise MonogradeError(f"X must have rows and columns, but its shape is {table.shape}.")
    if table.dtype.kind == "f" and np.isnan(table).any():
        row, column = np.argwhere(np.isnan(table))[0]
        raise MonogradeError(f"X[{row}, {column}] is NaN, which has no order. Fill it or drop it.")
    return table


def distinct_rows(ranks: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """`first`, where each distinct row first occurs (ascending), and `inverse`.

    `ranks[first][inverse]` equals `ranks`.

    >>> [part.tolist() for part in distinct_rows(np.array([[4, 1], [0, 0], [4, 1]]))]
    [[0, 1], [0, 1, 0]]
    """
    n = len(ranks)
    slots = np.full(2 << n.bit_length(), -1, np.int32)  # open addressing: each kind's first row
    first, inverse = np.empty(n, np.int64), np.empty(n, np.int64)
    columns = as_input(ranks.T, np.int32)
    found = _distinct_rows(columns, np.zeros(n, np.uint64), slots, first, inverse)
    return first[:found].copy(), inverse


@kernel()
def _distinct_rows(
    columns: np.ndarray,
    hashes: np.ndarray,
    slots: np.ndarray,
    first: np.ndarray,
    inverse: np.ndarray,
) -> int:
    width, n = columns.shape
    for column in range(width):
        for row in range(n):
            mixed = (hashes[row] + np.uint64(columns[column, row])) * np.uint64(0x9E3779B97F4A7C15)
            hashes[row] = mixed ^ (mixed >> np.uint64(32))

    size, found = len(slots), 0
    for row in range(n):
        slot = np.int64(hashes[row] & np.uint64(size - 1))
        while True:
            other = slots[slot]
            if other < 0:
                slots[slot], first[found], inverse[row] = row, row, found
                found += 1
                break
            equal = hashes[other] == hashes[row]
            for column in range(width):
                equal = equal and columns[column, other] == columns[column, row]
            if equal:
                inverse[row] = inverse[other]
                break
            slot = (slot + 1) & (size - 1)
    return found
