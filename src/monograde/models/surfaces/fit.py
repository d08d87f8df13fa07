"""The fitted model: surfaces, averaged by their evidence."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass
from functools import cache, cached_property, partial

import numpy as np
from scipy.spatial.distance import cdist
from scipy.special import expit, ndtri

from monograde.models.surfaces.descent import HIGH, LEEWAY, LOW, descend
from monograde.models.surfaces.forms import Form
from monograde.models.surfaces.inputs import PLAIN, Inputs
from monograde.models.surfaces.marks import Marks
from monograde.models.surfaces.search import Surface
from monograde.order.threads import in_slices

# Powers of the evidence. They are under 1, since no form is quite true.
VOTE = 0.5  # in the estimate
DOUBT = 0.2  # in what may yet be wrong with it
NEGLIGIBLE = 0.02  # a weight
DRAWS, DRAW_STEPS = 48, 4
NEAR = 64  # rows of the sample, nearest to a cut, that say how sure the surface is there
WITNESSES = 8  # points nearest to a cut, whose mean distance a surface must bridge
ASTRAY = 0.15  # of that distance: the deviation of an error that all forms share
# Away from the points the draws differ too little, since they share the faults of their forms.
REMOTE = 6  # times their deviation is added, for a row that is as far from any as rows usually vary
STEEPEST = 0.5  # of its distance, at most
LOGISTIC = 1.7  # the slope at which a logistic curve is most like a normal one
COMPARED = 256  # points, at most, to which a row's distance is measured
CHUNK = 4096  # rows at a time, which bounds the memory
FAR = 1e6  # units, at most, of any height


@dataclass(frozen=True, eq=False)
class SurfaceFit:
    """Heights, and chances of reaching each cut, that rise with every ordered column.

    `sample` has random rows of the table. For each column, `effects` has the variance of the
    heights that is due to it, and `stakes` the variance that a blank adds.
    """

    inputs: Inputs
    surfaces: list[Surface]  # the best first
    marks: Marks
    sample: np.ndarray
    effects: np.ndarray
    stakes: np.ndarray
    seed: int

    def reach(self, values: np.ndarray) -> np.ndarray:
        own = self._unexplained(values) + np.isnan(values) @ self._doubt_of_blanks
        spread = np.sqrt(self._doubt_at_cuts + own[:, None])
        return expit(LOGISTIC * (self._mean(values)[:, None] - self.marks.units.cuts) / spread)

    def reach_by_draw(self, values: np.ndarray) -> np.ndarray:
        normal = np.random.default_rng(self.seed).permutation(
            ndtri(np.arange(1, DRAWS, 2) / 2 / DRAWS)
        )
        shifts = np.outer(self._astray, np.outer(normal, (1, -1)))
        over = self._by_draw(values)[:, None] - (self.marks.units.cuts[:, None] + shifts)
        return expit(over * (LOGISTIC / np.sqrt(self._unexplained(values)))[:, None, None])

    @property
    def cuts(self) -> np.ndarray:
        return self.marks.units.origin + self.marks.units.unit * self.marks.units.cuts

    def heights(self, values: np.ndarray) -> np.ndarray:
        return self.marks.units.origin + self.marks.units.unit * self._mean(values)

    def deviations(self, values: np.ndarray) -> np.ndarray:
        variance = np.empty(len(values))

        def work(part: slice) -> None:
            for rows in _chunks(part, len(values)):
                mean = self._mean(values[rows])
                between = ((self._by_draw(values[rows]) - mean[:, None]) ** 2).mean(axis=1)
                slope = np.minimum(REMOTE**2 * between / self.effects.sum(), STEEPEST**2)
                shared = slope * self._remoteness(values[rows])
                variance[rows] = between + shared + self._unexplained(values[rows], mean)

        in_slices(work, len(values), len(values) * DRAWS * 100)
        return self.marks.units.unit * np.sqrt(variance + self.marks.units.step**2 / 12)

    def errors(self, values: np.ndarray) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
        mean, read, factors = self._mean(values), self._reader(values), []
        for (form, x, _, _, root, _), weight in self._weighted(DOUBT):
            slopes = np.empty((len(values), len(x)))
            apart = form.heights(x, read(form.scale), slopes) - mean
            factors += [slopes @ (root * form.spread * weight**0.5).T, apart[:, None] * weight**0.5]
        origin, unit = self.marks.units.origin, self.marks.units.unit
        noise = np.sqrt(self._unexplained(values, mean) + self.marks.units.step**2 / 12)
        return origin + unit * mean, unit * np.hstack(factors).clip(-FAR, FAR), unit * noise

    def _weighted(self, power: float) -> list[tuple[Surface, float]]:
        evidence = np.array([surface.evidence for surface in self.surfaces]).clip(-1e300)
        weights = np.exp(power * (evidence - evidence[0]))
        weights[1:] *= weights[1:] > NEGLIGIBLE * weights.sum()
        return [
            pair for pair in zip(self.surfaces, weights / weights.sum(), strict=True) if pair[1]
        ]

    def _reader(self, values: np.ndarray) -> Callable[[int], np.ndarray]:
        return cache(partial(self.inputs.read, values))

    def _mean(self, values: np.ndarray) -> np.ndarray:
        mean, voters = np.zeros(len(values)), self._weighted(VOTE)

        def work(part: slice) -> None:
            for rows in _chunks(part, len(values)):
                read = self._reader(values[rows])
                for (form, x, *_), weight in voters:
                    mean[rows] += weight * form.heights(x, read(form.scale)).clip(-FAR, FAR)

        in_slices(work, len(values), len(values) * len(voters) * 100)
        return mean

    def _remoteness(self, values: np.ndarray) -> np.ndarray:
        """The squared distance to the nearest point, with each column counted by its effect."""
        weights = np.sqrt(self.effects[self.inputs.ordered])
        rows = self.inputs.read(values, PLAIN), self.marks.inputs[PLAIN][:COMPARED]
        return cdist(*(own[:, : len(weights)] * weights for own in rows), "sqeuclidean").min(axis=1)

    def _unexplained(self, values: np.ndarray, heights: np.ndarray | None = None) -> np.ndarray:
        """The variance from noise and from blanks: at a cut, or at these heights."""
        level = sum(surface.noise * weight for surface, weight in self._weighted(VOTE))
        noise = level if heights is None else self.marks.units.noise(level, heights)
        return noise**2 + np.where(np.isnan(values), self.stakes, 0).sum(axis=1)

    @cached_property
    def _doubt_at_cuts(self) -> np.ndarray:
        """The estimate's variance near each cut. Were it each row's own, chances could fall."""
        rows, where = np.unique(self._near, return_inverse=True)
        variance = ((self.errors(self.sample[rows])[1] / self.marks.units.unit) ** 2).sum(axis=1)
        return np.median(variance[where.reshape(self._near.shape)], axis=0) + self._astray**2

    @cached_property
    def _doubt_of_blanks(self) -> np.ndarray:
        """For each column, the variance of what a blank there is worth, near the cuts."""
        rows, doubt = self.sample[self._near.ravel()[:NEAR]], np.zeros(len(self.stakes))
        for column in self.inputs.with_blanks:
            tried = np.tile(rows, (2, 1))
            tried[: len(rows), column] = np.nan
            apart = np.subtract(*np.split(self.errors(tried)[1], 2)) / self.marks.units.unit
            doubt[column] = np.median((apart**2).sum(axis=1))
        return doubt

    @cached_property
    def _near(self) -> np.ndarray:
        """(rows, cuts): those of the sample that are nearest to each cut."""
        distance = np.abs(self._mean(self.sample)[:, None] - self.marks.units.cuts)
        return distance.argsort(axis=0)[:NEAR]

    @cached_property
    def _astray(self) -> np.ndarray:
        """At each cut. Forms that agree where the points are may all be wrong far from them."""
        marks = self.marks
        heights = self._mean(marks.values).clip(marks.low, marks.high)
        distances = np.sort(np.abs(heights[:, None] - marks.units.cuts), axis=0)
        return ASTRAY * distances[:WITNESSES].mean(axis=0)

    def _by_draw(self, values: np.ndarray) -> np.ndarray:
        read = self._reader(values)
        heights = [form.heights(x, read(form.scale)) for form, x in self._draws]
        return np.column_stack(heights).clip(-FAR, FAR)

    @cached_property
    @np.errstate(all="ignore")
    def _draws(self) -> list[tuple[Form, np.ndarray]]:
        """Each is fitted anew to a shaken prior and shaken points.

        They come in pairs that are shaken opposite ways, so that their mean is steady.
        """
        surfaces, weights = zip(*self._weighted(DOUBT), strict=True)
        rng, draws = np.random.default_rng(self.seed), []
        for index in np.cumsum(weights).searchsorted(np.arange(1, DRAWS, 2) / DRAWS):
            form, best, _, _, root, targets = surfaces[index]
            anchor, shake = rng.normal(size=len(best)), rng.normal(size=len(self.marks))
            misses, factor = np.empty((2, len(shake))), np.empty_like(root, order="C")
            for side in (1, -1):
                x, shaken = best.copy(), targets.copy()
                shaken[[LOW, HIGH]] += side * shake * targets[LEEWAY]
                given = tuple(form), self.marks.inputs[form.scale], shaken
                descend(x, side * anchor, *given, DRAW_STEPS, misses, factor)
                draws.append((form, x))
        return draws


def _chunks(part: slice, length: int) -> Iterator[slice]:
    stop = min(part.stop, length)
    return (slice(start, min(start + CHUNK, stop)) for start in range(part.start, stop, CHUNK))
