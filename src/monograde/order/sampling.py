"""Random monotone gradings (Soons and Feelders, section 4).

One Markov chain serves both functions here. A *sweep* gives each row in turn a uniform grade
between the highest grade directly below it and the lowest directly above it (a heat-bath update).
That keeps the uniform distribution on monotone gradings, and two gradings that get the same random
numbers stay in order.
"""

from numbers import Integral

import numpy as np
from numpy.typing import ArrayLike

from monograde.errors import LimitError, MonogradeError
from monograde.order.covers import Covers, find_covers
from monograde.order.kernels import kernel
from monograde.order.ranks import as_ranks, distinct_rows

RandomState = int | np.random.Generator | np.random.RandomState | None

MAX_GRADES = 2**20  # a random number has 43 bits, and times this it must fit in 63
CHAINS = 32
CHAIN_STEPS = 1_000_000  # per chain of `grade_shares`, unless its sweeps are past these bounds:
FEWEST_SWEEPS, MOST_SWEEPS = 10, 200


def sample_monotone(
    X: ArrayLike, n_grades: int, random_state: RandomState = None, *, max_steps: int = 10**10
) -> np.ndarray:
    """A grading of the rows, drawn exactly uniformly from all monotone ones.

    Grades are 0 to `n_grades - 1`, not all of which need occur. Equal rows get equal grades.
    The method is Propp and Wilson's coupling from the past, whose time has no general bound: rather
    than take more than `max_steps` steps (looks at a row or at a neighbour), it raises
    `LimitError`. A higher limit never changes a draw that a lower one allowed.

    >>> grades = sample_monotone([[0, 0], [1, 0], [0, 1], [1, 1]], 3, random_state=0)
    >>> bool(grades[0] <= grades[1] <= grades[3])
    True
    """
    if not isinstance(n_grades, Integral) or not 2 <= n_grades <= MAX_GRADES:
        raise MonogradeError(
            f"n_grades must be a whole number from 2 to {MAX_GRADES:,}, not {n_grades!r}."
        )
    ranks = as_ranks(X)
    first, inverse = distinct_rows(ranks)
    covers = find_covers(ranks[first])
    seed = int(np.random.default_rng(random_state).integers(2**63))
    lower, upper = np.zeros(len(first), np.int64), np.full(len(first), n_grades - 1, np.int64)

    # Every grading lies between the lowest and the highest. If those two, started in the past, end
    # as one, then so would a chain that has run for ever.
    steps_per_sweep = 2 * (len(first) + len(covers.rows))
    sweeps, steps = 1, steps_per_sweep
    while steps <= max_steps:
        lowest, highest = lower.copy(), upper.copy()
        _run(lowest, covers, lower, upper, seed, sweeps)
        _run(highest, covers, lower, upper, seed, sweeps)
        if np.array_equal(lowest, highest):
            return lowest[inverse]
        sweeps *= 2
        steps += sweeps * steps_per_sweep
    raise LimitError(
        f"No exact draw of {n_grades} grades for {len(first):,} distinct rows within "
        f"max_steps={max_steps:,}. Raise max_steps and keep the seed: trying other seeds would "
        "favour gradings that are quick to draw. Fewer rows or grades take less time."
    )


def grade_shares(
    ranks: np.ndarray, lower: np.ndarray, upper: np.ndarray, rng: np.random.Generator
) -> np.ndarray:
    """Estimate, for each distinct row and grade, the share of monotone gradings that give it.

    Only gradings within the bounds `lower` and `upper` count. The result has a column for each
    grade up to `upper.max()`. It comes from short chains with scattered starts, so it takes a
    bounded time and, unlike `sample_monotone`, is not exact.
    """
    lower, upper = lower.astype(np.int64), upper.astype(np.int64)
    covers = find_covers(ranks)
    sweeps = np.clip(CHAIN_STEPS // (len(ranks) + len(covers.rows)), FEWEST_SWEEPS, MOST_SWEEPS)
    tally = np.zeros((len(ranks), upper.max() + 1))
    for _ in range(CHAINS):
        grades = _scattered_start(ranks, lower, upper, rng)
        warming, counting = rng.integers(2**63, size=2).tolist()
        _run(grades, covers, lower, upper, warming, sweeps // 2)
        _tally(grades, covers, lower, upper, counting, sweeps // 2, tally)
    return tally / tally.sum(axis=1, keepdims=True)


def _scattered_start(
    ranks: np.ndarray, lower: np.ndarray, upper: np.ndarray, rng: np.random.Generator
) -> np.ndarray:
    """Line the rows up by a random rising score, and cut the line at random for each grade."""
    line = np.argsort(ranks @ rng.uniform(0.1, 1, ranks.shape[1]))
    grades = lower.copy()
    for grade in range(lower.min() + 1, upper.max() + 1):
        undecided = line[((lower < grade) & (grade <= upper))[line]]
        grades[undecided[rng.integers(len(undecided) + 1) :]] += 1
    return grades


@kernel()
def _run(
    grades: np.ndarray, covers: Covers, lower: np.ndarray, upper: np.ndarray, seed: int, sweeps: int
) -> None:
    for sweeps_left in range(sweeps, 0, -1):
        _sweep(grades, covers, lower, upper, seed, sweeps_left)


@kernel()
def _tally(
    grades: np.ndarray,
    covers: Covers,
    lower: np.ndarray,
    upper: np.ndarray,
    seed: int,
    sweeps: int,
    tally: np.ndarray,
) -> None:
    for sweeps_left in range(sweeps, 0, -1):
        _sweep(grades, covers, lower, upper, seed, sweeps_left)
        for row in range(len(grades)):
            tally[row, grades[row]] += 1


@kernel()
def _sweep(
    grades: np.ndarray,
    covers: Covers,
    lower: np.ndarray,
    upper: np.ndarray,
    seed: int,
    sweeps_left: int,
) -> None:
    """The random numbers hang on `sweeps_left`, so a run from further back meets them again."""
    rows, starts, splits = covers
    n = len(grades)
    for row in range(n):
        low, high = lower[row], upper[row]
        for cover in range(starts[row], splits[row]):
            low = max(low, grades[rows[cover]])
        for cover in range(splits[row], starts[row + 1]):
            high = min(high, grades[rows[cover]])
        if low < high:
            low += (_random_bits(seed, sweeps_left * n + row) * (high - low + 1)) >> 43
        grades[row] = min(low, upper[row])  # within the bounds even if they are not monotone


@kernel(inline="always")
def _random_bits(seed: int, index: int) -> np.int64:
    """43 bits of number `index` in the SplitMix64 stream that starts at `seed`."""
    bits = np.uint64(seed) + np.uint64(index) * np.uint64(0x9E3779B97F4A7C15)
    bits = (bits ^ (bits >> np.uint64(30))) * np.uint64(0xBF58476D1CE4E5B9)
    bits = (bits ^ (bits >> np.uint64(27))) * np.uint64(0x94D049BB133111EB)
    return np.int64((bits ^ (bits >> np.uint64(31))) >> np.uint64(21))
