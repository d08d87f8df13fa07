"""Answers as marks that a surface should hit: a number is one height, and a grade a stretch."""

from dataclasses import dataclass

import numpy as np

from monograde.models.surfaces.inputs import LOGS, PLAIN, STEPS, Inputs

ENDLESS = 1e3  # units: where the lowest and the highest grade end
WILD = 12  # times the third largest distance from a cut: a number beyond counts only as its grade
GRADE_LEEWAY = 0.01  # units
MISFIT = 0.02  # the most noise that is put down to the form, and so grows away from the cuts


@dataclass(frozen=True)
class Units:
    """A surface's heights are counted from `origin`, in units of the numbers' spread."""

    origin: float
    unit: float
    cuts: np.ndarray  # in those units

    def noise(self, level: float, heights: np.ndarray) -> np.ndarray:
        """The deviation of a number at these heights, if it is `level` at a cut.

        No form fits everywhere. Leaving more room far from the cuts makes it fit best near them.
        """
        distance = np.abs(heights[:, None] - self.cuts).min(axis=1)
        return np.hypot(level, 2 * min(level, MISFIT) * distance)


class Marks:
    """The points in `units`, and their `inputs` on each scale."""

    def __init__(
        self, values: np.ndarray, ends: np.ndarray, cuts: np.ndarray, inputs: Inputs
    ) -> None:
        """`ends` is (points, 2): the lowest and the highest height that each allows."""
        ends, exact = ends.copy(), ends[:, 0] == ends[:, 1]
        middle = cuts[len(cuts) // 2]
        distance = np.where(exact, np.abs(ends[:, :1] - cuts).min(axis=1), 0)
        if exact.sum() >= 6 and (usual := np.sort(distance)[-3]) > 0:
            wild, edges = distance > WILD * usual, np.array([-np.inf, *cuts, np.inf])
            ends[wild] = edges[cuts.searchsorted(ends[wild, :1], "right") + np.arange(2)]
            exact &= ~wild
        widest = np.sort(np.abs(ends[exact, 0] - middle))[-max(exact.sum() // 10, 4) :]
        unit = np.hypot.reduce(widest) / np.sqrt(max(len(widest), 1)) or abs(middle) or 1.0
        with np.errstate(over="ignore"):
            cuts, ends = (((own - middle) / unit).clip(-ENDLESS, ENDLESS) for own in (cuts, ends))
        self.units, self.is_number, self.values = Units(middle, unit, cuts), exact, values
        self.low, self.high = ends.T
        self.inputs = [inputs.read(values, scale) for scale in (PLAIN, LOGS, STEPS)]
        self.blank = np.isnan(values)

    def __len__(self) -> int:
        return len(self.low)

    def off(self, heights: np.ndarray) -> np.ndarray:
        """How far each of these lies outside its mark."""
        return np.maximum(heights - self.high, self.low - heights)

    def targets(self, level: float, stakes: np.ndarray) -> np.ndarray:
        """(3, points), as `descend` takes them. `stakes` is the variance that each blank adds."""
        noise = np.where(self.is_number, self.units.noise(level, self.low), level + GRADE_LEEWAY)
        return np.array([self.low, self.high, np.sqrt(noise**2 + self.blank @ stakes)])
