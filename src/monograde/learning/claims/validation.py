"""A random draw of rows, and what answers to it say of the whole table."""

import zlib

import numpy as np

from monograde.learning.evidence.state import State

TAIL = 0.025  # on each side of a 95% interval


def random_order(table: int, n_rows: int, seed: int, draw: int) -> np.ndarray:
    """All rows, shuffled. Each `draw`, and each `table` by its `fingerprint`, has its own order."""
    return np.random.default_rng([seed, table, draw]).permutation(n_rows)


def fingerprint(ranks: np.ndarray, n_grades: int) -> int:
    """A number that changes with the rows and with their order, but not with any name."""
    return zlib.crc32(np.asfortranarray(ranks, np.int32).T.data, n_grades)


def still_to_ask(order: np.ndarray, used: np.ndarray) -> np.ndarray:
    """The rows of `order` that are not among `used`."""
    return order[np.isin(order, used, invert=True)]


def random_rows(state: State, n: int) -> np.ndarray:
    """`n` of the rows that have no answer, skipped or not. Any new entry makes a fresh draw."""
    pool, standing = state.pool, state.standing
    table = fingerprint(pool.alone.ranks, pool.n_grades)
    order = random_order(table, len(pool.cases), pool.seed, standing.length)
    return still_to_ask(order, standing.own.row)[: max(n, 0)]


def share_interval(least: float, most: float, drawn: float) -> tuple[float, float]:
    """A 95% interval on a share, if from `least` to `most` of `drawn` random rows have it.

    It is exact (Clopper and Pearson, Biometrika, 1934), and takes the worst case at each end for
    the rows in doubt.
    """
    from scipy.special import betaincinv

    low = betaincinv(least, drawn - least + 1, TAIL) if least else 0
    high = betaincinv(most + 1, drawn - most, 1 - TAIL) if most < drawn else 1
    return float(low), float(high)
