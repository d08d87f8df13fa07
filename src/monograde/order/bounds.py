"""What range answers imply, and which of them clash.

Answers come as three arrays: their rows' `ranks`, and the `low` and `high` ends of their grades.
Two answers clash when one's row is below the other's, yet its range lies wholly above.
"""

from typing import NamedTuple

import numpy as np

from monograde.order._bits.scans import flag_related
from monograde.order.clashes import clash_counts
from monograde.order.dominance import as_columns, highest_below, related
from monograde.order.kernels import kernel


class Bounds(NamedTuple):
    lower: np.ndarray
    upper: np.ndarray
    floor: np.ndarray  # the answer that sets `lower`, or -1
    ceiling: np.ndarray  # the answer that sets `upper`, or -1


def implied_bounds(
    ranks: np.ndarray, low: np.ndarray, high: np.ndarray, n_grades: int, queries: np.ndarray
) -> Bounds:
    """The lowest and highest grade that answers without clashes leave each query."""
    lower, floor = highest_below(ranks, low, queries)
    from_top, ceiling = highest_below(-ranks, n_grades - 1 - high, -queries)
    return Bounds(lower, n_grades - 1 - from_top, floor, ceiling)


def bounds_when_answered(
    ranks: np.ndarray,
    low: np.ndarray,
    high: np.ndarray,
    n_grades: int,
    *,
    ends: np.ndarray | None = None,
    binding: np.ndarray | None = None,
    start: int = 0,
) -> tuple[np.ndarray, np.ndarray]:
    """For each answer from `start` on, the bounds that the answers before it left its row.

    `ends` holds, for each answer, the later one on whose arrival it ceased to stand. A `binding`
    answer sets bounds even while it is in a clash.
    """
    n = len(low)
    ends = np.full(n, n) if ends is None else ends.astype(np.int64)
    standing = (np.arange(n) < start) & (ends >= start)
    clashes = np.zeros(n, np.int64)
    if start:
        clashes[standing] = sum(clash_counts(ranks[standing], low[standing], high[standing]))
    if binding is not None:
        clashes[binding] -= 2 * n
    lower, upper = np.zeros(n, np.int64), np.full(n, n_grades - 1)
    low, high = low.astype(np.int64), high.astype(np.int64)
    flags = np.empty(n, np.bool_), np.empty(n, np.bool_)
    rows = np.array(ranks, np.int32, order="C")
    _replay(as_columns(ranks), rows, low, high, ends, start, clashes, lower, upper, *flags)
    return lower[start:], upper[start:]


@kernel()
def _replay(
    columns: np.ndarray,
    rows: np.ndarray,
    low: np.ndarray,
    high: np.ndarray,
    ends: np.ndarray,
    start: int,
    clashes: np.ndarray,
    lower: np.ndarray,
    upper: np.ndarray,
    below: np.ndarray,
    above: np.ndarray,
) -> None:
    """An answer sets bounds while its count of `clashes` is not above 0."""
    for new in range(start, len(low)):
        for old in range(new):
            if ends[old] == new:
                flag_related(columns, rows[old], below[:new], above[:new])
                for i in range(new):
                    if (below[i] and low[i] > high[old]) or (above[i] and high[i] < low[old]):
                        clashes[i] -= 1
        flag_related(columns, rows[new], below[:new], above[:new])
        for i in range(new):
            if ends[i] <= new or not (below[i] or above[i]):
                continue
            if clashes[i] <= 0 and below[i] and low[i] > lower[new]:
                lower[new] = low[i]
            if clashes[i] <= 0 and above[i] and high[i] < upper[new]:
                upper[new] = high[i]
            if (below[i] and low[i] > high[new]) or (above[i] and high[i] < low[new]):
                clashes[i] += 1
                clashes[new] += 1


def count_separate_clashes(ranks: np.ndarray, low: np.ndarray, high: np.ndarray) -> int:
    """The size of a maximal set of clashes that share no answer: at least so many are slips."""
    ranks, matched = np.asfortranarray(ranks), np.zeros(len(low), bool)
    for new in range(len(low)):
        below, above = related(ranks, ranks[new])
        clash = ((below & (low > high[new])) | (above & (high < low[new]))) & ~matched
        if clash[:new].any():
            matched[[clash.argmax(), new]] = True
    return int(matched.sum()) // 2
