"""`Explainer`: what drives the estimated grades of one frozen model."""

from functools import cached_property

import numpy as np
import polars as pl

from monograde.handover.drivers.found import Drivers
from monograde.handover.drivers.ladders import changed, make_ladders
from monograde.handover.drivers.quick import Effects
from monograde.handover.drivers.thorough import pulling, smallest_changes
from monograde.models.frozen import FrozenModel
from monograde.tables import Cases

MOST_COLUMNS = 24  # of a wider table, only those of largest effect are tried
BACKGROUND = 40  # rows over which a column's effect is averaged
THOROUGH = 60_000  # cells, for up to eight grades, that are searched one by one


class Explainer:
    """`sample` holds the plain values of some rows of the table, with declared levels as Enums.

    It is small and picklable, and asks the model for nothing but grades and chances.
    """

    def __init__(self, model: FrozenModel, sample: pl.DataFrame) -> None:
        self.model = model
        cases = model.coding.cases(sample, new=True)
        reach = model.reach(cases)
        self.ladders = [each for each in make_ladders(model.coding, sample, cases) if len(each)]

        doubt = reach * (1 - reach) + 1e-6
        weights = (doubt / doubt.sum(axis=0)).sum(axis=1)
        count, rng = min(BACKGROUND, len(cases)), np.random.default_rng(0)
        self.background = cases.take(rng.choice(len(cases), count, False, weights / weights.sum()))
        # The usual cases are written over this one, which is blank only where every row is.
        self.template = model.coding.cases(sample.fill_null(strategy="backward")[:1], new=True)
        if len(self.ladders) > MOST_COLUMNS:
            kept = np.argsort(-self._spans(), kind="stable")[:MOST_COLUMNS]
            self.ladders = [self.ladders[number] for number in np.sort(kept)]
        self.usual = {
            side: np.array([each.middle(cases, chances**2 + 1e-9) for each in self.ladders], int)
            for side, chances in ((1, reach), (-1, 1 - reach))
        }

    def _spans(self) -> np.ndarray:
        """(ladders,): how far the mean grade moves from a column's worst value to its best."""
        few = self.background.take(np.arange(min(len(self.background), 12)))
        which, rows = np.nonzero([~np.isnan(each.keys_of(few)) for each in self.ladders])
        last = np.array([len(each) - 1 for each in self.ladders])[which]
        low, high = (
            self.model.reach(changed(few, self.ladders, rows, which, rungs)).sum(axis=1)
            for rungs in (0 * last, last)
        )
        return np.bincount(which, np.abs(high - low), len(self.ladders))

    @cached_property
    def _effects(self) -> Effects:
        return Effects(self.model, self.ladders, self.background)

    def drivers(self, cases: Cases, grades: np.ndarray, chances: np.ndarray) -> Drivers:
        """The drivers of cases to which the model gives these `grades` and `chances` (rows, k).

        A column *raised* a grade if the case is better there than the usual case of lower grades,
        and *held it back* if it is worse than the usual case of higher grades. Few cases are
        searched thoroughly. For many, a change may be missed or be larger than need be.
        """
        reach = chances[:, :0:-1].cumsum(axis=1)[:, ::-1]
        if not self.ladders:
            return Drivers.none(len(cases))
        if len(cases) * len(self.ladders) * max(chances.shape[1] / 8, 1) > THOROUGH:
            return self._effects.drivers(cases, grades, reach, self.usual)
        asked = self.model, self.ladders, cases
        return Drivers(
            pulling(*asked, grades - 1, reach, self.usual[-1], self.template, -1),
            pulling(*asked, grades, reach, self.usual[1], self.template, 1),
            smallest_changes(*asked, grades, 1),
            smallest_changes(*asked, grades, -1),
        )
