"""Count the lower sets of a two-column table (Soons and Feelders, section 3.1).

A lower set holds, with each of its rows, every row below it: it is the low side of a monotone
grading with two grades. The paper fills a grid with a cell for each pair of values. Here the rows
stand in a line instead, each with a *height*, so that a row is below another exactly when it is
further left and lower. A lower set is fixed by its maximal rows, which form a *falling sequence*:
each is right of, and lower than, the one before. So counting lower sets is counting those.
"""

import math

import numpy as np
from numpy.typing import ArrayLike

from monograde.errors import LimitError, MonogradeError
from monograde.order.kernels import kernel
from monograde.order.ranks import as_ranks, distinct_rows

MAX_COUNTING_BITS = 2**33  # distinct rows times the binary digits of the count: at most 1 GB

# A node of the segment tree holds three sums, as logarithms.
ENDING, STARTING, JOINED = 0, 1, 2


def count_lower_sets(X: ArrayLike) -> int:
    """The exact number of lower sets, the empty and the full one included.

    Equal rows are one row. Raises `MonogradeError` for more than two columns, where the problem
    is #P-complete, and `LimitError` where the numbers along the way could fill a gigabyte.

    >>> count_lower_sets([[0, 0], [1, 0], [0, 1], [1, 1]])
    6
    """
    heights = _line_up(X)[0]
    n = len(heights)
    digits = _log_total(_log_falling_to(heights)) / math.log(2)
    if n * digits > MAX_COUNTING_BITS:
        raise LimitError(
            f"X has about 2**{digits:.0f} lower sets over {n:,} distinct rows: too many to count "
            "exactly. lower_set_shares has no such limit."
        )
    tree = [0] * (n + 1)  # Fenwick, from the top down; Python's integers never overflow
    total = 1
    for depth in (n - heights).tolist():
        ending_here, node = 1, depth - 1
        while node:
            ending_here += tree[node]
            node &= node - 1
        total += ending_here
        node = depth
        while node <= n:
            tree[node] += ending_here
            node += node & -node
    return total


def lower_set_shares(X: ArrayLike) -> np.ndarray:
    """For each row, the share of all lower sets that hold it. Takes O(n log n) time.

    This is the chance that the row gets the lower of two grades, when all monotone gradings are
    equally likely. Raises `MonogradeError` for more than two columns.

    >>> (6 * lower_set_shares([[0, 0], [1, 0], [0, 1], [1, 1]])).round(9).tolist()
    [5.0, 3.0, 3.0, 1.0]
    """
    heights, places = _line_up(X)
    ending = _log_falling_to(heights)
    # Turned by half a circle, sequences that start at a row end at it.
    starting = _log_falling_to(len(heights) - 1 - heights[::-1])[::-1].copy()
    holding = _log_holding(heights, ending, starting)
    return np.exp(np.minimum(holding - _log_total(ending), 0))[places]


def _line_up(X: ArrayLike) -> tuple[np.ndarray, np.ndarray]:
    """The heights of the distinct rows from left to right, and each row's place in that line."""
    ranks = as_ranks(X)
    n, width = ranks.shape
    if width > 2:
        raise MonogradeError(
            f"Lower sets can be counted exactly for one or two columns, but X has {width}. "
            "With more, estimate their shares from draws of sample_monotone."
        )
    distinct, inverse = distinct_rows(ranks)
    first, second = ranks[distinct, 0].astype(np.int64), ranks[distinct, -1].astype(np.int64)
    places, heights = np.empty((2, len(distinct)), np.int64)
    places[np.argsort(first * n + second)] = np.arange(len(distinct))
    heights[places[np.argsort(second * n + first)]] = np.arange(len(distinct))
    return heights, places[inverse]


def _log_total(ending: np.ndarray) -> float:
    return float(np.logaddexp.reduce(ending, initial=0.0))  # 0 is the empty sequence


@kernel(inline="always")
def _add(a: float, b: float) -> float:
    """The sum of two numbers that are given, and returned, as logarithms."""
    larger, smaller = max(a, b), min(a, b)
    if smaller <= larger - 40:  # too small to change a float, or minus infinity
        return larger
    return larger + math.log1p(math.exp(smaller - larger))


@kernel()
def _log_falling_to(heights: np.ndarray) -> np.ndarray:
    """For each row, the logarithm of the number of falling sequences that end at it."""
    n = len(heights)
    tree = np.full(n + 1, -np.inf)
    ending = np.zeros(n)
    for row in range(n):
        node = n - heights[row] - 1
        while node:
            ending[row] = _add(ending[row], tree[node])
            node &= node - 1
        node = n - heights[row]
        while node <= n:
            tree[node] = _add(tree[node], ending[row])
            node += node & -node
    return ending


@kernel()
def _log_holding(heights: np.ndarray, ending: np.ndarray, starting: np.ndarray) -> np.ndarray:
    """For each row, the logarithm of the number of lower sets that hold it.

    Cut a falling sequence just left of the row. Its lower set holds the row if the right part
    starts no lower than the row. Sweeping from left to right, a segment tree over the heights sums
    the left parts (ENDING at rows passed), the right parts (STARTING at the other rows) and the
    pairs that fit together (JOINED). One more leaf, above all rows, is the empty left part.
    """
    n = len(heights)
    levels = 1
    while 1 << levels <= n:
        levels += 1
    leaves = 1 << levels
    tree = np.full((2 * leaves, 3), -np.inf)
    tree[leaves + n, ENDING] = 0.0
    for row in range(n):
        tree[leaves + heights[row], STARTING] = starting[row]
    for node in range(leaves - 1, 0, -1):
        _join(tree, node)

    holding = np.full(n, -np.inf)
    siblings = np.empty((levels, 3))
    for row in range(n):
        leaf = leaves + heights[row]
        for level in range(levels):  # fetched in one go, so that the cache misses overlap
            for part in range(3):
                siblings[level, part] = tree[(leaf >> level) ^ 1, part]
        right_parts = starting[row]
        for level in range(levels):
            if (leaf >> level) & 1 == 0:  # the sibling is the higher of the two
                across = siblings[level, ENDING] + right_parts
                holding[row] = _add(holding[row], _add(siblings[level, JOINED], across))
                right_parts = _add(right_parts, siblings[level, STARTING])
        tree[leaf, ENDING], tree[leaf, STARTING] = ending[row], -np.inf
        for level in range(1, levels):
            _join(tree, leaf >> level)
    return holding


@kernel(inline="always")
def _join(tree: np.ndarray, node: int) -> None:
    low, high = 2 * node, 2 * node + 1
    tree[node, ENDING] = _add(tree[low, ENDING], tree[high, ENDING])
    tree[node, STARTING] = _add(tree[low, STARTING], tree[high, STARTING])
    across = tree[high, ENDING] + tree[low, STARTING]
    tree[node, JOINED] = _add(_add(tree[low, JOINED], tree[high, JOINED]), across)
