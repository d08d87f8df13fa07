"""Made-up policies of three grades, over the rows of a public table."""

from dataclasses import dataclass
from functools import cache
from pathlib import Path
from typing import Any

import numpy as np
import polars as pl

from benchmarks.datasets import load
from monograde import Learner, Spec

TABLES = ("loans_ratio", "colleges", "pima", "heloc_outcome", "auto_mpg", "mortgages")
PLAIN = ("sum", "points", "rules")  # the kinds of policy that use only the table's own columns
GRADES = ["low", "middle", "high"]


@dataclass(frozen=True)
class Problem:
    frame: pl.DataFrame
    columns: dict[str, Any]  # the spec's, for the table's own columns
    truth: np.ndarray
    ratio: tuple[str, str] | None = None  # more of the first over the second is worse
    bend: tuple[str, float, float] | None = None  # a column, and the range in which it is best

    def spec(self, **more: Any) -> Spec:
        return Spec.from_dict({"grades": GRADES, "columns": self.columns | more})


@cache
def real_rows(folder: Path, table: str) -> tuple[pl.DataFrame, dict[str, str]]:
    data = load(folder, table)
    orders = {name: c.kind for name, c in data.spec.columns.items() if c.kind in ("up", "down")}
    return data.frame.select(pl.col(list(orders)).cast(pl.Float64)).drop_nulls(), orders


def made_up(folder: Path, seed: int, kind: str, ratio: str = "", bend: bool = False) -> Problem:
    """A `kind` of `PLAIN`. A `ratio` is a "knock-out" or a "term"; a `bend` fails at both ends."""
    rng = np.random.default_rng([seed, 21])
    frame, orders = real_rows(folder, TABLES[seed % len(TABLES)])
    fine = [str(name) for name in rng.permutation(frame.columns) if frame[name].n_unique() > 30]
    under = next(name for name in fine if frame[name].min() > 0)
    over, bent, *_ = (name for name in fine if name != under)
    orders = orders | {over: "down", under: "up"} if ratio else orders
    signed = {n: frame[n].to_numpy() * (1 if way == "up" else -1) for n, way in orders.items()}
    others = [n for n in rng.permutation(list(signed)) if n not in (over, under, bent)]
    used = [signed[name] for name in [*others, bent][:3]]
    if not ratio:  # Its two columns count all the same, each by itself.
        used = [signed[over], signed[under], *used[: rng.integers(3)]]
    burden = (frame[over] / frame[under]).to_numpy()
    truth = _grades([-burden, *used[:2]] if ratio == "term" else used, kind, rng)
    if ratio == "knock-out":
        truth[burden > np.quantile(burden, rng.uniform(0.75, 0.9))] = 0
    middle = None
    if bend:
        values = frame[bent].to_numpy()
        first, low, high, last = np.quantile(values, [0.08, 0.25, 0.7, 0.9], method="nearest")
        truth[(values < first) | (values > last)] = 0
        middle = bent, float(low), float(high)
    return Problem(frame, orders, truth, (over, under) if ratio else None, middle)


def _grades(used: list[np.ndarray], kind: str, rng: np.random.Generator) -> np.ndarray:
    def under(values: np.ndarray, low: float, high: float) -> np.ndarray:
        return values <= np.quantile(values, rng.uniform(low, high))

    if kind == "rules":
        capped = under(used[0], 0.1, 0.25) | under(used[-1], 0.05, 0.2)
        return np.where(under(used[0], 0.3, 0.5) & under(used[1], 0.3, 0.5), 0, 2 - capped)
    terms = [
        values / values.std() if kind == "sum" else -sum(under(values, 0.1, 0.9) for _ in range(3))
        for values in used
    ]
    score = np.sort(rng.uniform(0.5, 1.5, len(terms)))[::-1] @ np.array(terms)
    return np.searchsorted(
        np.quantile(score, [rng.uniform(0.1, 0.25), rng.uniform(0.4, 0.6)]), score
    )


def halves(rows: int, seed: int) -> list[np.ndarray]:
    """The rows that may be asked about, and the third that is kept for the test."""
    return np.split(np.random.default_rng(seed).permutation(rows), [rows * 2 // 3])


def teach(learner: Learner, truth: np.ndarray, answers: int) -> Learner:
    """Answer its questions until it has so many answers."""
    while len(learner.log) < answers and (row := learner.ask()) is not None:
        learner.tell(row, learner.grades[truth[row]])
    return learner
