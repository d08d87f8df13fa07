"""The tables that benchmarks run on: public ones from a folder, and made-up ones of any size."""

from dataclasses import dataclass
from pathlib import Path

import numpy as np
import polars as pl

from monograde.tables import Spec, encode, read_table

SHAPES = ("independent", "correlated", "tied")
GROUPS = {
    "shapes": (
        *("ssvc_coordinator_triage", "car_evaluation", "nursery", "dexi_enterprise", "diamonds"),
        *(
            "colleges",
            "mortgages",
            "loans_rules",
            "loans_points",
            "loans_ratio",
            "borehole",
            "beam",
        ),
    ),
    "consistent": ("auto_mpg", "cpu", "haberman", "windsor_housing", "pima"),
    "human": ("esl", "era", "lev", "swd"),
    "outcomes": ("heloc_outcome", "loans_outcome", "mortgages"),
}


@dataclass(frozen=True)
class Dataset:
    frame: pl.DataFrame
    spec: Spec
    X: np.ndarray  # (rows, columns), larger is higher
    y: np.ndarray  # (rows,), grades 0 to k-1

    @property
    def n_grades(self) -> int:
        return len(self.spec.grades)


def load(folder: Path, name: str, known: str = "truth_monotone") -> Dataset:
    """Read NAME.csv with its spec NAME.toml; the column `known` holds the grades."""
    spec = Spec.load(folder / f"{name}.toml")
    frame = read_table(folder / f"{name}.csv", spec)
    y = np.array([spec.grade_index(value) for value in frame[known]])
    return Dataset(frame, spec, encode(frame, spec).values, y)


def make_table(shape: str, rows: int, columns: int = 8, seed: int = 0) -> np.ndarray:
    """A column-major float64 table: independent, correlated (0.8) or tied (five levels)."""
    rng = np.random.default_rng(seed)
    X = rng.normal(size=(columns, rows)).T
    if shape == "correlated":
        X += 2 * rng.normal(size=(rows, 1))
    if shape == "tied":
        X = np.clip(np.round(X), -2, 2)
    return np.asfortranarray(X)


def make_grades(X: np.ndarray, n_grades: int = 5) -> np.ndarray:
    """Monotone grades of about equal shares, from a score with one interaction."""
    score = X @ np.linspace(1, 2, X.shape[1]) + 2 * np.minimum(X[:, 0], X[:, -1])
    return np.searchsorted(np.quantile(score, np.arange(1, n_grades) / n_grades), score)
