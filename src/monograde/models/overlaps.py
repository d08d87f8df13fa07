"""Inner products of order matrices, without forming them."""

from typing import NamedTuple

import numpy as np

from monograde.order.kernels import as_input, kernel


class Ordering(NamedTuple):
    """An order on some rows, by their levels. Z is its order matrix over the levels.

    With a `table`, that is Z. Otherwise the levels below `chain` form a linear order, and each of
    the others is at or above itself alone.
    """

    codes: np.ndarray  # each row's level
    size: int
    chain: int = 0
    table: np.ndarray | None = None

    def up(self, amounts: np.ndarray) -> np.ndarray:
        """Z @ amounts. Its sums run in one order, so rounding cannot put a higher level lower."""
        if self.table is not None:
            return np.cumsum(self.table * amounts, axis=1)[:, -1].copy()
        return np.concatenate([amounts[: self.chain].cumsum(), amounts[self.chain :]])

    def down(self, amounts: np.ndarray) -> np.ndarray:
        """Z.T @ amounts: for each level, the sum over those at or above it."""
        if self.table is not None:
            return np.tensordot(self.table, amounts, (0, 0))
        total = amounts.copy()
        np.cumsum(amounts[: self.chain][::-1], axis=0, out=total[: self.chain][::-1])
        return total

    def at_or_above(self, weights: np.ndarray) -> np.ndarray:
        """For each row, the weight of the rows at or above it."""
        return self.down(np.bincount(self.codes, weights, self.size))[self.codes]

    def as_seen_by(self, rows: np.ndarray) -> "Ordering":
        """The same, with the levels merged that the levels of these rows do not tell apart."""
        if self.table is not None:
            return self
        own = np.zeros(self.size, bool)
        own[self.codes[rows]] = own[0] = True
        merged, size = own.cumsum() - 1, int(own.sum())
        merged[self.chain :][~own[self.chain :]] = size
        return Ordering(merged[self.codes], size + 1, int(own[: self.chain].sum()))

    @property
    def starts(self) -> np.ndarray:
        """For each row, the lowest level that it is at or above. It has no meaning with a table."""
        return np.where(self.codes < self.chain, 0, self.codes)


def overlap(one: Ordering, other: Ordering, weights: np.ndarray) -> float:
    """The sum of weights[i] * weights[k], over the rows i that are at or above k in both orders.

    It takes O(n log n) for n rows; with a table, O(n) for each of its levels.
    """
    if other.table is not None and (one.table is None or one.size < other.size):
        one, other = other, one
    if one.table is not None:
        total = 0.0
        for level, above in enumerate(one.table.T):
            own = one.codes == level
            total += weights[own] @ other.at_or_above(weights * above[one.codes])[own]
        return total
    pairs, inverse = np.unique(one.codes * other.size + other.codes, return_inverse=True)
    first, second = np.divmod(pairs, other.size)
    first_start = Ordering(first, one.size, one.chain).starts
    second_start = Ordering(second, other.size, other.chain).starts
    # Rows compare only within a stretch of `heights`, which is sorted by the second order.
    heights, height = np.unique(first_start * other.size + second, return_inverse=True)
    lowest = heights.searchsorted(first_start * other.size + second_start)
    mass = as_input(np.bincount(inverse, weights), np.float64)
    ends = as_input(lowest, np.int64), as_input(height + 1, np.int64)
    return _sweep(*ends, mass, np.zeros(len(heights) + 1))


@kernel()
def _sweep(start: np.ndarray, end: np.ndarray, mass: np.ndarray, tree: np.ndarray) -> float:
    """Put each mass at its `end` in a Fenwick tree, and weigh it by all there after its `start`."""
    total = 0.0
    for point in range(len(mass)):
        node = end[point]
        while node < len(tree):
            tree[node] += mass[point]
            node += node & -node
        high, low, below = end[point], start[point], 0.0
        while high > 0:
            below += tree[high]
            high -= high & -high
        while low > 0:
            below -= tree[low]
            low -= low & -low
        total += mass[point] * below
    return total
