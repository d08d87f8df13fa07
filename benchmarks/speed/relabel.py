"""`relabel` under absolute loss against a linear program, and its memory on a big table.

Tables have 5 columns and 5 grades; a tenth of the rows get another grade at random. The baseline is
HiGHS, through `scipy.optimize.linprog`, with one constraint for each clashing pair. Only its solve
is timed, not listing the pairs, while `relabel` is timed from the raw table. Both must reach the
same loss. Memory is the peak of a fresh process, its imports included, as Linux reports it.
"""

from collections.abc import Iterator
from functools import partial

import numpy as np
from scipy import sparse
from scipy.optimize import linprog

from benchmarks.datasets import SHAPES, make_grades, make_table
from benchmarks.speed.timing import Figure, in_new_process, peak_bytes, seconds
from monograde.order import relabel

COLUMNS = GRADES = 5


def measure(scale: float = 1.0) -> Iterator[Figure]:
    rows = max(200, int(3_000 * scale))
    for shape in SHAPES:
        X, y = noisy_table(shape, rows)
        program = linear_program(X, y)
        losses: list[float] = []
        baseline = seconds(partial(solve, program, losses), 1)
        np.testing.assert_allclose(np.abs(relabel(X, y) - y).sum(), losses[0])
        ratio = baseline / seconds(partial(relabel, X, y), 5)
        yield Figure(
            f"`relabel`, {rows:,} rows, {shape}",
            f"{ratio:,.0f} times as fast as HiGHS on the {len(program['b_ub']):,} clashing pairs",
            "at least 20",
            ratio >= 20,
        )
    rows = max(200, int(100_000 * scale))
    for shape in SHAPES:
        time, peak = in_new_process(time_and_peak, shape, rows)
        yield Figure(
            f"`relabel`, {rows:,} rows by {COLUMNS} columns, {shape}",
            f"{peak / 1e9:.2f} GB, {time:.2f} s",
            "under 4 GB",
            peak < 4e9,
        )


def noisy_table(shape: str, rows: int) -> tuple[np.ndarray, np.ndarray]:
    X = make_table(shape, rows, COLUMNS)
    y = make_grades(X, GRADES)
    rng = np.random.default_rng(1)
    wrong = rng.choice(rows, rows // 10, replace=False)
    y[wrong] = (y[wrong] + rng.integers(1, GRADES, len(wrong))) % GRADES
    return X, y


def linear_program(X: np.ndarray, y: np.ndarray) -> dict:
    """Row i rises by u[i] and falls by v[i]. For each clash, the lower row must end no higher."""
    lower, higher = np.nonzero((X[:, None] <= X[None]).all(axis=2) & (y[:, None] > y[None]))
    pick = sparse.eye_array(len(y), format="csr")
    gaps = pick[lower] - pick[higher]
    return {
        "c": np.ones(2 * len(y)),
        "A_ub": sparse.hstack([gaps, -gaps], format="csc"),
        "b_ub": y[higher] - y[lower],
    }


def solve(program: dict, losses: list[float]) -> None:
    losses.append(linprog(**program, method="highs").fun)


def time_and_peak(shape: str, rows: int) -> tuple[float, int]:
    relabel(*noisy_table(shape, 200))  # loads the kernels
    time = seconds(partial(relabel, *noisy_table(shape, rows)), 1)
    return time, peak_bytes()
