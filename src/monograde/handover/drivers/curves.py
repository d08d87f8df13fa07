"""How each column moves the model's chances, measured once on cases that lie near each cut.

A *cut* lies between a grade and the next. A column's *curve* (cuts, rungs) is the mean log odds
that those cases would pass the cut, were their cell at that rung.
"""

from collections.abc import Sequence

import numpy as np
import polars as pl

from monograde.handover.drivers.ladders import Ladder, changed
from monograde.models.frozen import FrozenModel
from monograde.tables import Cases, cells_of, escaped

CELLS = 1000  # of the cases that a curve is the mean of; a wide case costs the model more
CASES = 16, 128  # the fewest and most of those
SURE = 0.002  # Chances nearer than this to 0 or 1 are mostly slips, and say little.
STEP = 0.4  # in log odds: between two rungs that differ by no more, a curve is taken to be straight


class Background:
    """Some of the `cases`, from both sides of each cut, and the nearer to it the likelier."""

    def __init__(self, model: FrozenModel, cases: Cases, reach: np.ndarray) -> None:
        weights = _nearness(reach).sum(axis=1)
        count = min(int(np.clip(CELLS // cases.values.shape[1], *CASES)), len(cases))
        rows = np.random.default_rng(0).choice(len(cases), count, False, weights / weights.sum())
        self.model, self.cases, self.weights = model, cases.take(rows), _nearness(reach[rows])
        self._rows, self._odds = rows, _log_odds(reach[rows])

    def of_blank(self, sample: pl.DataFrame, column: str) -> np.ndarray:
        """(cuts,): how far a blank in a column shifts the log odds. `sample` is plain values."""
        plain = escaped(sample[self._rows])
        cells = cells_of(plain, column)
        weights = self.weights * cells.is_not_null().to_numpy()[:, None]
        blanked = plain.with_columns(cells.clear(len(plain)))
        odds = _log_odds(self.model.reach(self.cases.coding.cases(blanked, new=True)))
        return np.asarray(
            ((odds - self._odds) * weights).sum(axis=0) / (weights.sum(axis=0) + 1e-12)
        )

    def curves(self, ladders: Sequence[Ladder], step: float = STEP) -> list[np.ndarray]:
        """A curve that can only rise is measured at its ends, and then halfway between any two
        measured rungs that are more than `step` apart. Any other is measured at every rung."""
        curves = [np.full((self.weights.shape[1], len(each)), np.nan) for each in ladders]
        wanted = [np.arange(len(each)) for each in ladders]
        wanted = [r[[0, -1]] if each.linear else r for each, r in zip(ladders, wanted, strict=True)]
        while any(map(len, wanted)):
            for number, odds in enumerate(self._measured(ladders, wanted)):
                curves[number][:, wanted[number]] = odds
                known = np.flatnonzero(~np.isnan(curves[number][0]))
                steep = np.diff(curves[number][:, known]).max(axis=0, initial=0) > step
                wanted[number] = ((known[1:] + known[:-1]) // 2)[steep & (np.diff(known) > 1)]
        for ladder, curve in zip(ladders, curves, strict=True):
            known = ~np.isnan(curve[0])
            curve[:] = [np.interp(ladder.shares, ladder.shares[known], c[known]) for c in curve]
        return curves

    def _measured(self, ladders: Sequence[Ladder], wanted: list[np.ndarray]) -> list[np.ndarray]:
        """Each curve at its `wanted` rungs. A case that is blank in a column has no say there."""
        which, rungs = np.repeat(range(len(ladders)), list(map(len, wanted))), np.hstack(wanted)
        filled = np.array([~np.isnan(each.keys_of(self.cases)) for each in ladders])[which]
        tries, rows = np.nonzero(filled)
        odds = np.zeros((*filled.shape, self.weights.shape[1]))
        tried = changed(self.cases, ladders, rows, which[tries], rungs[tries])
        odds[tries, rows] = _log_odds(self.model.reach(tried))
        means = (odds * self.weights).sum(axis=1) / np.maximum(filled @ self.weights, 1e-12)
        return np.split(means.T, np.cumsum(list(map(len, wanted)))[:-1], axis=1)


def _log_odds(reach: np.ndarray) -> np.ndarray:
    reach = reach.clip(SURE, 1 - SURE)
    return np.asarray(np.log(reach / (1 - reach)))


def _nearness(reach: np.ndarray) -> np.ndarray:
    """(rows, cuts): how much each row counts for each cut. Its two sides count alike."""
    doubt, above = np.sqrt(reach * (1 - reach) + 1e-6), reach >= 0.5
    sides = np.where(above, (doubt * above).sum(axis=0), (doubt * ~above).sum(axis=0))
    return np.asarray(doubt / sides)
