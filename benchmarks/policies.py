"""Made-up credit policies over real rows: a dozen terms on five columns, beside five idle ones."""

from pathlib import Path

import numpy as np
import polars as pl

from benchmarks.datasets import Dataset, load
from monograde.tables import Spec, encode, plain_values

TABLES = ("loans_outcome", "heloc_outcome")
GRADES = ["decline", "refer", "accept"]
USED, STEPS = 5, 9
MARITAL = ["married", "single", "divorced", "widowed"]


def make_policy(folder: Path, seed: int) -> tuple[Dataset, list[str]]:
    """The graded table, and the columns that the policy ignores.

    It has nine steps of points, a knock-out of one condition, and a cap of two. Four of the idle
    columns are real, and so go with the others; the fifth is unordered.
    """
    rng = np.random.default_rng(seed)
    real = load(folder, TABLES[seed % len(TABLES)])
    plain = plain_values(real.frame, real.spec)
    names = rng.permutation(plain.columns)[: USED + 4].tolist()
    signs = {name: 1 if real.spec.columns[name].kind == "down" else -1 for name in names}

    def short_of(column: int, least: float, most: float) -> np.ndarray:
        """The rows below a limit of two digits, which lies between two quantiles."""
        values = signs[names[column]] * plain[names[column]].to_numpy()
        limit = float(f"{np.quantile(values, rng.uniform(least, most)):.2g}")
        return values < max(limit, np.unique(values)[1])

    scored = [*range(USED), *rng.integers(USED, size=STEPS - USED)]
    total = sum(~short_of(column, 0.1, 0.8) * 5 * rng.integers(1, 6) for column in scored)
    shares = rng.uniform(0.02, 0.1), rng.uniform(0.25, 0.5)
    y = np.searchsorted(np.quantile(total, shares), total, "right")
    one, two, three = rng.permutation(USED)[:3]
    y = np.where(short_of(one, 0.15, 0.35) & short_of(two, 0.15, 0.35), y.clip(max=1), y)
    y = np.where(short_of(three, 0.02, 0.05), 0, y)

    marital = rng.choice(MARITAL, len(y), p=[0.5, 0.3, 0.15, 0.05])
    frame = plain.select(names).with_columns(marital=pl.Series(marital))
    columns = {name: "up" if signs[name] > 0 else "down" for name in sorted(names)}
    spec = Spec.from_dict({"grades": GRADES, "columns": columns | {"marital": "same"}})
    return Dataset(frame, spec, encode(frame, spec).values, y), [*names[USED:], "marital"]
