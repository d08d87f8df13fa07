"""Drivers found by asking the model about each row, with each of its cells changed in turn."""

from collections.abc import Sequence

import numpy as np

from monograde.handover.drivers.found import Changes, strongest
from monograde.handover.drivers.ladders import Ladder, changed
from monograde.models.frozen import FrozenModel
from monograde.tables import Cases


def pulling(
    model: FrozenModel,
    ladders: Sequence[Ladder],
    cases: Cases,
    cuts: np.ndarray,
    reach: np.ndarray,
    usual: np.ndarray,
    template: Cases,
    sign: int,
) -> np.ndarray:
    """The columns that most keep each case from the other side of its cut, which is above if
    `sign` is 1. `usual` (ladders, k-1) holds the rungs of the usual case on that side.

    A column's effect is the change in the chance of passing the cut when the case takes the usual
    cell, plus that when the usual case takes this one's. The second sees a column that is enough
    alone, even where another is too.
    """
    effects = np.zeros((len(ladders), len(cases)))
    able = np.flatnonzero((cuts >= 0) & (cuts < usual.shape[1]))
    if not len(able):
        return strongest(effects)
    needed, among = np.unique(cuts[able], return_inverse=True)
    others = template.take(np.zeros(len(needed), int))
    for ladder, rungs in zip(ladders, usual[:, needed], strict=True):
        others.ranks[:, ladder.rank_place] = ladder.ranks[rungs]
        others.values[:, ladder.value_place] = ladder.values[rungs]

    keys = np.array([ladder.keys_of(cases)[able] for ladder in ladders])
    gaps = np.array([each.keys[usual[j, cuts[able]]] for j, each in enumerate(ladders)]) - keys
    ordered = np.array([[ladder.ordered] for ladder in ladders])
    which, at = np.nonzero(np.where(ordered, sign * gaps, np.abs(gaps)) > 0)
    rows, cut = able[at], cuts[able[at]]
    mended = changed(cases, ladders, rows, which, usual[which, cut])
    spoilt, ranks = others.take(among[at]), cases.cell_ranks()
    for number, ladder in enumerate(ladders):
        own = np.flatnonzero(which == number)
        spoilt.ranks[own, ladder.rank_place] = ranks[rows[own], ladder.rank_place]
        spoilt.values[own, ladder.value_place] = cases.values[rows[own], ladder.value_place]

    if len(rows):
        each = np.arange(len(rows))
        gained = model.reach(mended)[each, cut] - reach[rows, cut]
        lost = model.reach(others)[among[at], cut] - model.reach(spoilt)[each, cut]
        effects[which, rows] = sign * (gained + lost)
    return strongest(effects)


def smallest_changes(
    model: FrozenModel, ladders: Sequence[Ladder], cases: Cases, grades: np.ndarray, sign: int
) -> Changes:
    """For each case, the rung that moves its grade up (`sign` 1) or down and passes fewest rows.

    Grades are monotone along a ladder, so each is bisected, for as long as it can beat the best.
    """
    movable = grades != (model.points.n_grades - 1 if sign > 0 else 0)
    starts = np.cumsum([0, *map(len, ladders)])
    shares = np.concatenate([ladder.shares for ladder in ladders])
    tries = [np.empty((5, 0))]
    for number, ladder in enumerate(ladders):
        keys = ladder.keys_of(cases)
        first = ladder.keys.searchsorted(keys, "right" if sign > 0 else "left") - (sign < 0)
        inside = (first >= 0) & (first < len(ladder)) & ~np.isnan(keys)
        rows = np.flatnonzero(movable & inside & ladder.ordered)
        last = np.full(len(rows), len(ladder) - 1 if sign > 0 else 0)
        own = np.interp(keys[rows], ladder.keys, ladder.shares)
        tries.append(np.array([rows, 0 * rows + number, first[rows], last, own]))
    *parts, own = np.hstack(tries)
    rows, which, near, far = np.array(parts, int)

    found, rungs = Changes.none(len(cases)), far
    while len(rows):
        then = model.grading(changed(cases, ladders, rows, which, rungs)).grade
        moved = sign * (then - grades[rows]) > 0
        distance = np.abs(shares[starts[which] + rungs] - own)
        better = np.flatnonzero(moved & (distance <= found.distance[rows]))
        better = better[np.argsort(-distance[better], kind="stable")]  # The least is written last.
        found.note(rows[better], which[better], rungs[better], then[better], distance[better])
        near, far = np.where(moved, near, rungs + sign), np.where(moved, rungs - sign, far)
        live = np.flatnonzero(sign * (far - near) >= 0)
        least = np.abs(shares[starts[which[live]] + near[live]] - own[live])
        live = live[least < found.distance[rows[live]]]
        rows, which, near, far, own = (part[live] for part in (rows, which, near, far, own))
        rungs = (near + far) // 2
    return found
