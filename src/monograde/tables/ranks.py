"""The order and the ranks of a long column of numbers."""

import numpy as np


def fill_ranks(keys: np.ndarray, ranks: np.ndarray) -> np.ndarray:
    """Fill `ranks` with 2, 4, 6 ... in the order of `keys`, and return the distinct keys."""
    order, ordered = sort_keys(keys)
    rises = np.ones(len(keys), dtype=bool)
    np.not_equal(ordered[1:], ordered[:-1], out=rises[1:])
    rises &= ordered == ordered  # NaN is no value
    steps = np.cumsum(rises, dtype=np.int32)
    ranks[order] = np.add(steps, steps, out=steps)
    return ordered if rises.all() else ordered[rises]


def sort_keys(keys: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """The order of the keys, and the keys in it. NaN may come at either end.

    NumPy sorts integers several times as fast as it finds their order. So turn each float into an
    integer that sorts alike, and overwrite its last bits with its position. Keys that differ only
    in those bits may come out of order, and are sorted again.
    """
    if len(keys) < 2_000 or keys.dtype != np.float64:
        order = np.argsort(keys)
        return order, keys[order]
    last_bits = (1 << len(keys).bit_length()) - 1
    packed = keys.view(np.int64) >> 63
    packed &= 2**63 - 1
    packed ^= keys.view(np.int64)
    packed &= ~last_bits
    packed |= np.arange(len(keys), dtype=np.int32)
    packed.sort()
    order = packed & last_bits
    ordered = keys.take(order)
    if (ordered[1:] < ordered[:-1]).any():
        packed ^= order
        alike = packed[1:] == packed[:-1]
        close = np.flatnonzero(np.append(alike, False) | np.append(False, alike))
        again = close[np.argsort(ordered[close])]
        order[close], ordered[close] = order[again], ordered[again]
    return order, ordered
