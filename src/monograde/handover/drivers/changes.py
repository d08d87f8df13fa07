"""The smallest change in one column that alters a case's grade, found by asking the model."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from monograde.handover.drivers.ladders import Ladder, changed
from monograde.models.frozen import FrozenModel
from monograde.tables import Cases


class Changes(NamedTuple):
    """For each row, a change in one column that the model was seen to grade differently."""

    ladder: np.ndarray  # its number, or -1 for none
    rung: np.ndarray
    grade: np.ndarray  # that the changed case gets
    distance: np.ndarray  # the share of the table's rows that the cell passes; infinite for none

    @classmethod
    def none(cls, rows: int) -> "Changes":
        return cls(
            np.full(rows, -1), np.zeros(rows, int), np.zeros(rows, int), np.full(rows, np.inf)
        )

    def note(self, rows: np.ndarray, *parts: np.ndarray) -> None:
        for own, part in zip(self, parts, strict=True):
            own[rows] = part


def smallest_changes(
    model: FrozenModel, ladders: Sequence[Ladder], cases: Cases, grades: np.ndarray, sign: int
) -> Changes:
    """For each case, the rung that moves its grade up (`sign` 1) or down and passes fewest rows.

    Grades are monotone along a way, so each is bisected, for as long as it can beat the best.
    """
    movable = grades != (model.points.n_grades - 1 if sign > 0 else 0)
    starts = np.cumsum([0, *map(len, ladders)])
    shares = np.concatenate([ladder.shares for ladder in ladders])
    tries = [np.empty((6, 0))]
    for number, ladder in enumerate(ladders):
        keys = ladder.keys_of(cases)
        for first, last, way in ladder.ways(keys, sign) if ladder.ordered and ladder.free else ():
            rows = np.flatnonzero(movable & (way * (last - first) >= 0) & ~np.isnan(keys))
            own, each = np.interp(keys[rows], ladder.keys, ladder.shares), np.ones_like(rows)
            tries.append(np.array([rows, number * each, first[rows], last[rows], way * each, own]))
    *parts, own = np.hstack(tries)
    rows, which, near, far, step = np.array(parts, int)

    found, rungs = Changes.none(len(cases)), far
    while len(rows):
        then = model.grading(changed(cases, ladders, rows, which, rungs)).grade
        moved = sign * (then - grades[rows]) > 0
        distance = np.abs(shares[starts[which] + rungs] - own)
        better = np.flatnonzero(moved & (distance <= found.distance[rows]))
        better = better[np.argsort(-distance[better], kind="stable")]  # The least is written last.
        found.note(rows[better], which[better], rungs[better], then[better], distance[better])
        near, far = np.where(moved, near, rungs + step), np.where(moved, rungs - step, far)
        live = np.flatnonzero(step * (far - near) >= 0)
        least = np.abs(shares[starts[which[live]] + near[live]] - own[live])
        live = live[least < found.distance[rows[live]]]
        rows, which, near, far, step, own = (p[live] for p in (rows, which, near, far, step, own))
        rungs = (near + far) // 2
    return found
