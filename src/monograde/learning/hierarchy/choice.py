"""Which part to ask about, and which of its cases.

A cell's *stake* is how far the final grades of the table's rows would move, were that cell one
grade off. A question is worth the fall in the staked error of its part's cells that its answer is
expected to bring. Once little is at stake, what counts is to settle the rest in few questions.
"""

from collections.abc import Collection
from math import isqrt
from typing import NamedTuple

import numpy as np

from monograde.learning.evidence.state import State
from monograde.learning.hierarchy.whole import Tree
from monograde.learning.strategies.spot_checks import AFTER_A_MISHAP, BEFORE_DONE
from monograde.learning.strategies.worth import eliminations
from monograde.models.grades import grade_chances
from monograde.models.tree import ByPart, Paths, joint
from monograde.order.dominance import related
from monograde.tables.parts import FINAL

CANDIDATES, TARGETS, MOST_PAIRS = 200, 400, 1_000_000  # of one part; the last times its grades
CHECK_EVERY = 40  # the n-th spot check falls after this many answers times n squared
SHARED = 0.1  # of a part's mean stake goes to each of its cells
SPARING = 0.01  # the worth of sparing a question, beside that of one row in all
ELIMINATING = 0.1  # of that, the worth of the logarithm of the grades that an answer eliminates
PENDING = 0.7  # what is left of a part's worth with each of its questions in the batch


class PartCell(NamedTuple):
    """A row of one part's own table."""

    part: str
    row: int


class Offer(NamedTuple):
    """What asking about each of some rows of one part would do."""

    rows: np.ndarray
    cells: np.ndarray  # those of the table's rows that are not settled, or a sample of them
    mends: np.ndarray  # (rows, cells times cuts): the expected fall in each one's error
    settles: np.ndarray


class Chooser:
    """`paths` are those of a sample of the table. A part's offer is kept until the part changes."""

    def __init__(self, paths: Paths) -> None:
        self.paths = paths
        self._offers: dict[str, tuple[State, Offer]] = {}

    def choose(self, tree: Tree, n: int, among: Collection[str], apart: bool) -> list[PartCell]:
        """Up to `n` distinct rows of these parts. If they are to be `apart`, none can settle
        another; otherwise such rows come last."""
        chosen = _spot_checks(tree, among, n)
        offers = {name: self._offer(name, tree.states[name]) for name in among}
        offers = {name: offer for name, offer in offers.items() if len(offer.rows)}
        staked = stakes(tree, self.paths) if offers else {}
        worth = {
            name: offer.mends @ staked[name][offer.cells].ravel() + SPARING * offer.settles
            for name, offer in offers.items()
        }
        while len(chosen) < n and (batch := _batch(tree, offers, worth, chosen, n)):
            chosen += batch
            if apart:
                break
        return chosen

    def _offer(self, name: str, state: State) -> Offer:
        if name not in self._offers or self._offers[name][0] is not state:
            self._offers[name] = state, _offer(state, self.paths, name)
        return self._offers[name][1]


def _batch(
    tree: Tree, offers: dict[str, Offer], worth: ByPart, chosen: list[PartCell], n: int
) -> list[PartCell]:
    """Further rows, to make up `n`, none of which can settle another."""
    batch: list[PartCell] = []
    worth = {name: own.copy() for name, own in worth.items()}
    for name, row in chosen:
        if name in worth:
            worth[name][offers[name].rows == row] = -np.inf
    while worth and len(chosen) + len(batch) < n:
        name = max(worth, key=lambda name: worth[name].max())
        if worth[name].max() == -np.inf:
            break
        rows, state = offers[name].rows, tree.states[name]
        batch.append(PartCell(name, row := int(rows[worth[name].argmax()])))
        barred = np.logical_or(*related(state.ranks[rows], state.ranks[row]))
        worth[name] = np.where(barred, -np.inf, worth[name] * PENDING)
    return batch


def askable(state: State) -> np.ndarray:
    """A part's open rows; or all that were not asked, if it is large and proved noisy."""
    if not state.trusted and not state.pool.is_reviewed:
        return np.flatnonzero(state.unasked & state.unruled)
    return state.overruled().open


def stakes(tree: Tree, paths: Paths) -> ByPart:
    """For each part, (cells, cuts): the mean move of the final grade, were a cell to cross a cut.

    The slope of the expected final grade is passed down through the parts.
    """
    of_cells = {
        name: grade_chances(paths.cell_reach(name, state.standing.model)).astype(np.float32)
        for name, state in tree.states.items()
    }
    chances, found = paths.chances(of_cells), {}
    rows, k = chances[FINAL].shape
    slopes = {FINAL: np.tile(np.arange(k, dtype=np.float32), (rows, 1))}
    for name, meeting in reversed(paths.meetings.items()):
        table, moves = meeting.by_case(of_cells[name]), np.abs(np.diff(slopes[name])) + 0.003
        stake = np.zeros((*table.shape[:2], moves.shape[1]), np.float32)
        if len(table) == 1:
            stake[0], expected = joint(meeting, chances).T @ moves, slopes[name] @ table[0].T
        else:
            np.add.at(stake, meeting.which, joint(meeting, chances)[..., None] * moves[:, None])
            expected = np.einsum("rk,rck->rc", slopes[name], table[meeting.which])
        found[name] = (stake + SHARED * stake.mean()).reshape(-1, moves.shape[1]) / rows
        expected = expected.reshape(rows, *meeting.sizes)
        for axis, one in enumerate(meeting.inputs):
            rest = meeting._replace(inputs=[other for other in meeting.inputs if other != one])
            by_grade = np.moveaxis(expected, axis + 1, 1).reshape(rows, meeting.sizes[axis], -1)
            slopes[one] = slopes.get(one, 0) + np.einsum(
                "rgc,rc->rg", by_grade, joint(rest, chances)
            )
    return found


def _offer(state: State, paths: Paths, name: str) -> Offer:
    rng = np.random.default_rng([state.pool.seed, state.standing.length])
    rows, k = rng.permutation(askable(state).copy())[:CANDIDATES], state.n_grades
    if len(rows) == 0:
        return Offer(rows, rows, rows, rows)
    points = state.standing.points
    cases = paths.cells(name, points.cases.coding)
    lower, upper, _, _ = paths.cell_bounds(name, points.sound)
    unsettled = np.flatnonzero(lower < upper)
    cells = rng.permutation(unsettled)[: max(min(TARGETS, MOST_PAIRS // (len(rows) * k * k)), 1)]
    adherence = None if points.in_clash.any() else 1
    asked = state.posterior.reach_by_draw(*state.placed(rows), adherence)
    aimed = state.posterior.reach_by_draw(
        cases.values[cells], lower[cells], upper[cells], adherence
    )

    # Each cell's chances once a row has got each answer: by the draws, and by the order itself.
    said, draws = grade_chances(asked), asked.shape[2]
    chance = said.mean(axis=2)
    after = said.reshape(-1, draws) @ aimed.reshape(-1, draws).T / draws
    after = after.reshape(len(rows), k, len(cells), k - 1) / (chance[..., None, None] + 1e-9)
    ranks, others = state.ranks[rows, None], cases.ranks[cells]
    above, below = (
        side.all(axis=2)[:, None, :, None] for side in (ranks <= others, ranks >= others)
    )
    passes = (np.arange(k)[:, None] >= np.arange(1, k))[:, None]
    after = np.where(below & ~passes, 0, np.where(above & passes, 1, after.clip(0, 1)))
    mends = _error(aimed.mean(axis=2)) - np.einsum("ra,racg->rcg", chance, _error(after))
    mends = mends.reshape(len(rows), -1) * (len(unsettled) / max(len(cells), 1))
    eliminated = np.log(eliminations(state, rows, asked.mean(axis=2)))
    return Offer(rows, cells, mends, ELIMINATING * eliminated - needless(state, rows, asked))


def needless(state: State, rows: np.ndarray, reach: np.ndarray) -> np.ndarray:
    """For each of these open rows, the chance that the grades of the others would imply its own.

    Any other row must be asked sooner or later, so asking it first costs nothing. `reach` is
    (rows, k-1, draws). Within a draw, a row's neighbours are taken as independent.
    """
    ranks = state.ranks[rows]
    below = ((ranks <= ranks[:, None]).all(axis=2) & ~np.eye(len(rows), dtype=bool)).astype("f4")
    just_below = below * (below @ below == 0)
    passes = reach.clip(1e-4, 1 - 1e-4).astype("f4")
    lifted = 1 - np.exp(np.tensordot(just_below, np.log(1 - passes), 1))
    capped = 1 - np.exp(np.tensordot(just_below.T, np.log(passes), 1))
    grades, end = np.arange(state.n_grades)[:, None], np.ones_like(passes[:, :1])
    lifted = np.where(grades <= state.lower[rows, None, None], 1, np.hstack([end, lifted]))
    capped = np.where(grades >= state.upper[rows, None, None], 1, np.hstack([capped, end]))
    return np.asarray((grade_chances(reach) * lifted * capped).sum(axis=1).mean(axis=1))


def _error(reach: np.ndarray) -> np.ndarray:
    """The chance of lying on the wrong side of a cut, rounded off so that any lesson counts."""
    return np.minimum(reach, 1 - reach) + 0.3 * reach * (1 - reach)


def _spot_checks(tree: Tree, among: Collection[str], n: int) -> list[PartCell]:
    """Those that are due, one at most in each part. The parts share one schedule."""
    standings = [state.standing for state in tree.states.values()]
    asked, held = np.sum([standing.trust.spot_checks for standing in standings], axis=0)
    due = isqrt((sum(standing.n_unseen for standing in standings) + n) // CHECK_EVERY)
    if not any(len(state.open) for state in tree.states.values()):
        due = max(due, BEFORE_DONE)
    due += AFTER_A_MISHAP * (asked - held) - asked
    found = []
    for name in among if due > 0 else ():
        state, checks = tree.states[name], tree.states[name].standing.trust.spot_checks
        rows = np.flatnonzero((state.lower == state.upper) & state.unasked & state.unruled)
        if len(rows := rows[:TARGETS]) and state.trusted and not state.standing.evading:
            chances = grade_chances(state.posterior.reach(*state.placed(rows), adherence=0))
            doubt = 1 - chances[np.arange(len(rows)), state.lower[rows]]
            urge = doubt.max() * (1 + checks.asked - checks.held) / (1 + checks.held)
            found.append((urge, PartCell(name, int(rows[doubt.argmax()]))))
    return [cell for _, cell in sorted(found, reverse=True)[: max(min(due, n), 0)]]
