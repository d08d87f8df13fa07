"""What the speed benchmarks share."""

import time
from collections.abc import Callable
from dataclasses import dataclass


@dataclass(frozen=True)
class Figure:
    """One line of the results."""

    work: str
    measured: str
    target: str
    met: bool


def seconds(work: Callable[[], object], repeats: int = 3) -> float:
    """The least wall time of `repeats` calls."""
    times = []
    for _ in range(repeats):
        start = time.perf_counter()
        work()
        times.append(time.perf_counter() - start)
    return min(times)
