"""Answers as marks that a surface should hit: a number is one height, and a grade a stretch.

Numbers that come in equal steps, as scores and counts do, are stretches too: each stands for all
the heights that round to it.
"""

from dataclasses import dataclass

import numpy as np

from monograde.models.surfaces.inputs import LOGS, PLAIN, STEPS, Inputs

ENDLESS = 1e3  # units: where the lowest and the highest grade end
WILD = 12  # times the third largest distance from a cut: a number beyond counts only as its grade
GRADE_LEEWAY = 0.01  # units
MISFIT = 0.02  # the most noise that is put down to the form, and so grows away from the cuts
ON_STEPS = 0.8  # the share of the distinct numbers that must keep to a step


@dataclass(frozen=True)
class Units:
    """A surface's heights are counted from `origin`, in units of the numbers' spread."""

    origin: float
    unit: float
    cuts: np.ndarray  # in those units
    step: float  # from one possible number to the next, in those units; or 0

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
        start, step = _steps(ends[exact, 0])
        if step:  # A cut parts the two numbers around it, wherever between them it was put.
            cuts, ends[~exact] = (
                start + step * (np.ceil((own - start) / step - 1e-6) - 0.5)
                for own in (cuts, ends[~exact])
            )
        middle = cuts[len(cuts) // 2]
        distance = np.where(exact, np.abs(ends[:, :1] - cuts).min(axis=1), 0)
        if exact.sum() >= 6 and (usual := np.sort(distance)[-3]) > 0:
            wild, edges = distance > WILD * usual, np.array([-np.inf, *cuts, np.inf])
            ends[wild] = edges[cuts.searchsorted(ends[wild, :1], "right") + np.arange(2)]
            exact &= ~wild
        widest = np.sort(np.abs(ends[exact, 0] - middle))[-max(exact.sum() // 10, 4) :]
        unit = np.hypot.reduce(widest) / np.sqrt(max(len(widest), 1)) or abs(middle) or 1.0
        ends[exact] += -step / 2, step / 2
        with np.errstate(over="ignore"):
            cuts, ends = (((own - middle) / unit).clip(-ENDLESS, ENDLESS) for own in (cuts, ends))
        self.units = Units(middle, unit, cuts, step / unit)
        self.is_number, self.values = exact, values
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
        of_numbers = self.units.noise(level, (self.low + self.high) / 2)
        noise = np.where(self.is_number, of_numbers, level + GRADE_LEEWAY)
        return np.array([self.low, self.high, np.sqrt(noise**2 + self.blank @ stakes)])


@np.errstate(over="ignore", invalid="ignore")
def _steps(numbers: np.ndarray) -> tuple[float, float]:
    """A start, and the step by which nearly all numbers lie from it; 0 if there is none.

    >>> _steps(np.array([2.5, 1, 1.5, 4, 1.5, 2])), _steps(np.array([0, 0, 0, 0.31, 0.7]))
    ((1.5, 0.5), (0.0, 0.0))
    """
    distinct, counts = np.unique(numbers, return_counts=True)
    if not distinct.any():
        return 0.0, 0.0
    tried = [(0.0, 1.0)]  # whole numbers
    if len(distinct) + np.count_nonzero(counts > 1) >= 4:  # enough to show any other step
        usual = np.quantile(np.diff(distinct), 0.5, method="lower")
        tried.insert(0, (distinct[counts.argmax()], usual))
    for start, step in tried:
        places = (distinct - start) / step
        if np.mean((np.abs(places - places.round()) < 1e-4) & (np.abs(places) < 1e6)) > ON_STEPS:
            return float(start), float(step)
    return 0.0, 0.0
