"""Fitting step by step, so that the next answer costs one step and a reopened log gives the same.

Each *rung* is the fit to the first so many points, and starts from the rung below.
The rungs lie ever further apart, so a long log has few.
"""

from collections.abc import Callable, Sequence
from hashlib import blake2b
from typing import Generic, TypeVar

import numpy as np

FIRST_RUNG = 6
GROWTH = 1.3  # from rung to rung
IN_ORDER = 256  # points that are met in the order given; from there on the rungs double

Rung = TypeVar("Rung")


class Climber(Generic[Rung]):
    """It keeps the rungs of its last climb. Keeping them changes no result."""

    def __init__(self, ground: Rung) -> None:
        self._ground = ground
        self._rungs: dict[bytes, Rung] = {}

    def climb(self, parts: Sequence[np.ndarray], step: Callable[[Rung, int, int], Rung]) -> Rung:
        """The top rung, for the points that the arrays `parts` describe.

        `step(below, known, end)` makes the rung for `end` points from that for `known` points.
        """
        rung, known, rungs, digest = self._ground, 0, {}, blake2b()
        for end in _ends(len(parts[0])):
            for part in parts:
                digest.update(part[known:end].astype(float).tobytes())
            if (found := self._rungs.get(key := digest.digest())) is None:
                found = step(rung, known, end)
            rung = rungs[key] = found
            known = end
        self._rungs = rungs
        return rung


def is_built_on(end: int) -> bool:
    """Whether later fits start from the one to so many points."""
    return end in _ends(end + 1)


def schedule(n: int, most: int, seed: int) -> np.ndarray:
    """Which of n points to learn from, in order: up to twice the `most`.

    One more point changes it only at the end, but when their number has doubled. Many points are
    shuffled, as they may come sorted.
    """
    if n < IN_ORDER:
        return np.arange(n)
    block = 1 << (n.bit_length() - 1)
    shuffled = np.random.default_rng(seed).permutation(block)[:most]
    return np.append(shuffled, np.arange(block, n, max(block // most, 1)))


def _ends(n: int) -> list[int]:
    ends, end = [], FIRST_RUNG
    while end < n:
        ends.append(end)
        end = min(int(np.ceil(end * GROWTH)), IN_ORDER) if end < IN_ORDER else 2 * end
    return [*ends, n]
