"""`ConeRegressor.fit` against LightGBM with 100 monotone trees, on 100,000 rows by 8 columns.

Both fit the same five grades as numbers, with their default settings and threads. Each time is
the least of three fits, after a small one that loads the compiled kernels. The reduced model is
timed against itself, on a tenth of the rows.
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
        fit = ConeRegressor(reduced=True).fit
        few, many = (seconds(partial(fit, X[:n], y[:n])) for n in (rows // 20, rows // 2))
        yield Figure(
            f"The reduced cone model, {rows // 2:,} rows against {rows // 20:,}, {shape}",
            f"{many / few:.1f} times as long ({many:.2f} s against {few:.2f} s)",
            "at most 15",
            many <= 15 * few,
        )
