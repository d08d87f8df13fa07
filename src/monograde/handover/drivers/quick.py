"""Drivers for many rows, read off each column's mean effect. Each change is then tried once."""

from collections.abc import Sequence

import numpy as np

from monograde.handover.drivers.found import Changes, Drivers, strongest
from monograde.handover.drivers.ladders import Ladder, changed
from monograde.models.frozen import FrozenModel
from monograde.tables import Cases

RUNGS = 48  # of each ladder
SURE = 0.02  # Chances nearer than this to 0 or 1 are mostly slips, and say little.
SPAN = 100  # more than any effect, so that the effects on all cuts lie in one rising row
OVERSHOOT = 1.25  # aims past the cut, since a change that falls short cannot be given


def log_odds(reach: np.ndarray) -> np.ndarray:
    reach = reach.clip(SURE, 1 - SURE)
    return np.asarray(np.log(reach / (1 - reach)))


class Effects:
    """For each ladder, cut and some rungs: the mean log odds of the `background` rows passing the
    cut, were their cell at that rung. Rows near a cut count most for it."""

    def __init__(self, model: FrozenModel, ladders: Sequence[Ladder], background: Cases) -> None:
        self.model, self.ladders = model, ladders
        reach = model.reach(background)
        self.rungs, self.tables = [], []
        for number, ladder in enumerate(ladders):
            wanted = np.interp(np.linspace(0, 1, RUNGS), ladder.shares, np.arange(len(ladder)))
            ends = [0, len(ladder) - 1]
            rungs = np.union1d(
                wanted.astype(int), ends if len(ladder) > RUNGS else range(len(ladder))
            )
            known = np.flatnonzero(~np.isnan(ladder.keys_of(background)))
            table = np.zeros((reach.shape[1], len(rungs)))
            if len(known):
                rows, at = known.repeat(len(rungs)), np.tile(rungs, len(known))
                tried = model.reach(changed(background, ladders, rows, 0 * rows + number, at))
                weights = reach[known] * (1 - reach[known]) + 1e-6
                odds = log_odds(tried).reshape(len(known), len(rungs), -1)
                table = np.einsum("irc,ic->cr", odds, weights / weights.sum(axis=0))
            self.rungs.append(rungs)
            self.tables.append(np.maximum.accumulate(table, axis=1) if ladder.ordered else table)

    def drivers(
        self, cases: Cases, grades: np.ndarray, reach: np.ndarray, usual: dict[int, np.ndarray]
    ) -> Drivers:
        """`usual` holds, for the side above (1) and below (-1) each cut, its usual case's rungs."""
        each, top = np.arange(len(cases)), reach.shape[1]
        cuts = {1: grades.clip(max=top - 1), -1: (grades - 1).clip(min=0)}
        able = {1: grades < top, -1: grades > 0}
        odds = {side: log_odds(reach[each, cuts[side]]) for side in cuts}
        upward = able[1] & (~able[-1] | (-odds[1] <= odds[-1]))
        sign, cut = np.where(upward, 1, -1), np.where(upward, cuts[1], cuts[-1])
        aim = SPAN * cut + 0.1 * sign - OVERSHOOT * np.where(upward, odds[1], odds[-1])

        effects = {side: np.zeros((len(self.ladders), len(cases)), np.float32) for side in cuts}
        best = Changes.none(len(cases))
        for number, ladder in enumerate(self.ladders):
            rungs, table, keys = self.rungs[number], self.tables[number], ladder.keys_of(cases)
            spans = np.ptp(table, axis=1)
            if spans.max() < 0.05:
                continue
            known, width = ~np.isnan(keys), len(rungs)
            at = (ladder.keys[rungs].searchsorted(keys, "right") - 1).clip(min=0)
            for side in cuts:
                middle = (rungs.searchsorted(usual[side][number], "right") - 1)[:, None]
                gaps = side * (np.take_along_axis(table, middle, axis=1) - table)
                effects[side][number] = gaps.take(cuts[side] * width + at) * (known & able[side])
            if not ladder.ordered:
                continue
            rows = np.flatnonzero(known & (np.abs(aim - SPAN * cut) <= spans[cut]))
            start, row_of_all = cut[rows] * width, (table + SPAN * np.arange(top)[:, None]).ravel()
            to = row_of_all.searchsorted(table.take(start + at[rows]) + aim[rows])
            to -= start + ~upward[rows]
            fits = (to >= 0) & (to < width)
            rows, to = rows[fits], rungs[to[fits]]
            distance = np.abs(ladder.shares[to] - ladder.shares[rungs[at[rows]]])
            nearer = distance < best.distance[rows]
            best.note(rows[nearer], np.array(number), to[nearer], np.array(0), distance[nearer])

        changes = {side: Changes.none(len(cases)) for side in cuts}
        if len(rows := np.flatnonzero(best.ladder >= 0)):
            tried = changed(cases, self.ladders, rows, best.ladder[rows], best.rung[rows])
            best.grade[rows] = self.model.grading(tried).grade
            for side, found in changes.items():
                held = rows[(sign[rows] == side) & (side * (best.grade[rows] - grades[rows]) > 0)]
                found.note(held, *(part[held] for part in best))
        return Drivers(strongest(effects[-1]), strongest(effects[1]), changes[1], changes[-1])
