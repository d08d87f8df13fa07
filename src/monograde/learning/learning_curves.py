"""How fast each strategy learned in a simulation."""

from dataclasses import dataclass
from typing import Any

import numpy as np


@dataclass(frozen=True)
class LearningCurve:
    """One strategy's runs. Each array holds shares of rows, shaped (repeats, checkpoints)."""

    strategy: str
    right: np.ndarray  # the row's grade is the known one, be it answered, implied or estimated
    settled: np.ndarray  # the row is answered or implied
    asked: np.ndarray  # (repeats,) questions asked; below the budget when nothing was left to ask

    @property
    def standard_error(self) -> np.ndarray:
        """The standard error of the mean of `right`, per checkpoint; zero for a single run."""
        repeats = len(self.right)
        return self.right.std(axis=0) / np.sqrt(max(repeats - 1, 1))


@dataclass(frozen=True)
class Simulation:
    """What `simulate` found."""

    rows: int  # rows simulated
    table_rows: int  # more than `rows` if some have no known grade, or the table was sampled
    questions: tuple[int, ...]  # the checkpoints
    curves: tuple[LearningCurve, ...]

    def to_dict(self) -> dict[str, Any]:
        """The means over the runs, as plain data."""
        return {
            "rows": self.rows,
            "table_rows": self.table_rows,
            "repeats": len(self.curves[0].asked),
            "questions": list(self.questions),
            "strategies": {
                curve.strategy: {
                    "right": curve.right.mean(axis=0).tolist(),
                    "standard_error": curve.standard_error.tolist(),
                    "settled": curve.settled.mean(axis=0).tolist(),
                    "asked": float(curve.asked.mean()),
                }
                for curve in self.curves
            },
        }
