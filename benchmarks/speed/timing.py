"""What the speed benchmarks share."""

import re
import time
from collections.abc import Callable
from concurrent.futures import ProcessPoolExecutor
from dataclasses import dataclass
from multiprocessing import get_context
from pathlib import Path
from typing import TypeVar

Result = TypeVar("Result")


@dataclass(frozen=True)
class Figure:
    """One line of the results."""

    work: str
    measured: str
    target: str
    met: bool


def timed(work: Callable[[], Result]) -> tuple[Result, float]:
    """What one call returns, and its wall time."""
    start = time.perf_counter()
    return work(), time.perf_counter() - start


def seconds(work: Callable[[], object], repeats: int = 3) -> float:
    """The least wall time of `repeats` calls."""
    return min(timed(work)[1] for _ in range(repeats))


def in_new_process(work: Callable[..., Result], *arguments: object) -> Result:
    """Call `work` where nothing else has used memory or loaded a kernel."""
    with ProcessPoolExecutor(1, get_context("spawn")) as process:
        return process.submit(work, *arguments).result()


def peak_bytes() -> int:
    """This process's peak resident size, on Linux. Unlike getrusage, it ignores the parent's."""
    (peak,) = re.findall(r"VmHWM:\s*(\d+) kB", Path("/proc/self/status").read_text())
    return 1024 * int(peak)
