"""`ConeRegressor.fit` against LightGBM with 100 monotone trees, on 100,000 rows by 8 columns.

Both fit the same five grades as numbers, with their default settings and threads. Each time is
the least of three fits, after a small one that loads the compiled kernels.
"""

from collections.abc import Iterator
from functools import partial

from benchmarks.datasets import SHAPES, make_grades, make_table
from benchmarks.learning.rivals import lightgbm
from benchmarks.speed.timing import Figure, seconds
from monograde.models import ConeRegressor


def measure(scale: float = 1.0) -> Iterator[Figure]:
    rows = round(100_000 * scale)
    for shape in SHAPES:
        X = make_table(shape, rows)
        y = make_grades(X).astype(float)
        times = []
        for model in (ConeRegressor(), lightgbm(X.shape[1])):
            model.fit(X[:100], y[:100])
            times.append(seconds(partial(model.fit, X, y)))
        ours, theirs = times
        yield Figure(
            f"`ConeRegressor.fit`, {rows:,} by {X.shape[1]}, {shape}",
            f"{theirs / ours:.1f} times as fast as LightGBM ({ours:.2f} s against {theirs:.2f} s)",
            "faster",
            ours < theirs,
        )
