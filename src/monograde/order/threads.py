"""Spread `nogil` kernels over the cores.

Plain threads, and not Numba's own pool, which may be entered by one caller at a time only.
`NUMBA_NUM_THREADS` limits their number.
"""

from collections.abc import Callable, Sequence
from concurrent.futures import ThreadPoolExecutor
from typing import TypeVar

import numba

Item = TypeVar("Item")
Result = TypeVar("Result")

THREADS: int = numba.config.NUMBA_NUM_THREADS  # type: ignore[attr-defined]
WORTH_A_THREAD = (
    2_000_000  # elementary steps; below this, starting threads costs more than it saves
)


def in_threads(work: Callable[[Item], Result], items: Sequence[Item], steps: int) -> list[Result]:
    """`work` on each item, in threads if the whole takes enough elementary `steps`."""
    if THREADS == 1 or steps < WORTH_A_THREAD:
        return [work(item) for item in items]
    with ThreadPoolExecutor(THREADS) as pool:
        return list(pool.map(work, items))


def in_slices(work: Callable[[slice], object], length: int, steps: int) -> None:
    """`work` on consecutive slices that cover `range(length)`, one for each thread."""
    parts = 1 if steps < WORTH_A_THREAD else THREADS
    size = max(1, -(-length // parts))
    in_threads(work, [slice(start, start + size) for start in range(0, length, size)], steps)
