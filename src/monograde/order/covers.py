"""The Hasse diagram: for each row, the rows directly below it and directly above it."""

from typing import NamedTuple

import numpy as np

from monograde.errors import LimitError
from monograde.order.kernels import kernel

MAX_ROWS = 20_000  # finding covers takes one bit for each pair of rows: 50 MB here
MAX_COVERS = 20_000_000


class Covers(NamedTuple):
    """Row `i` has `rows[starts[i]:splits[i]]` directly below it, and the rest of its stretch,
    `rows[splits[i]:starts[i + 1]]`, directly above it."""

    rows: np.ndarray
    starts: np.ndarray
    splits: np.ndarray


def find_covers(ranks: np.ndarray) -> Covers:
    """The covers among distinct rows. Raises `LimitError` past `MAX_ROWS` or `MAX_COVERS`."""
    n = len(ranks)
    if n > MAX_ROWS:
        raise LimitError(
            f"Gradings can be drawn for at most {MAX_ROWS:,} distinct rows, but there are {n:,}. "
            "Take a sample of the rows, or round the values."
        )
    order = np.lexsort(ranks.T)  # a row now comes after every row below it
    lower, higher = _cover_pairs(np.ascontiguousarray(ranks[order], np.int32), MAX_COVERS)
    if len(lower) > MAX_COVERS:
        raise LimitError(
            f"More than {MAX_COVERS:,} pairs of rows lie directly one above the other, which is "
            "too many to draw gradings. Take a sample of the rows."
        )
    lower, higher = order[lower], order[higher]
    stretch = np.concatenate([2 * higher, 2 * lower + 1])
    rows = np.concatenate([lower, higher], dtype=np.int32)[np.argsort(stretch, kind="stable")]
    edges = np.concatenate([[0], np.cumsum(np.bincount(stretch, minlength=2 * n))])
    return Covers(rows, edges[::2].copy(), edges[1::2].copy())


@kernel()
def _cover_pairs(ranks: np.ndarray, limit: int) -> tuple[np.ndarray, np.ndarray]:
    """Stops early once there are more than `limit` pairs."""
    n, width = ranks.shape
    below = np.zeros((n, n // 64 + 1), np.int64)  # bit sets
    pairs = np.empty((2, min(n * n // 4, limit + n)), np.int32)
    found = 0
    for high in range(n):
        for low in range(high - 1, -1, -1):
            if (below[high, low >> 6] >> (low & 63)) & 1:
                continue  # it is below a cover found already
            column = 0
            while column < width and ranks[low, column] <= ranks[high, column]:
                column += 1
            if column == width:
                pairs[0, found], pairs[1, found] = low, high
                found += 1
                below[high, low >> 6] |= 1 << (low & 63)
                for word in range(low // 64 + 1):
                    below[high, word] |= below[low, word]
        if found > limit:
            break
    return pairs[0, :found], pairs[1, :found]
