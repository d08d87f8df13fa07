"""What the parts say of whole cases, in the terms in which a flat learner says it.

An answer to a whole case tests the parts, and changes none of them. So it bounds no other case.
"""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any, NamedTuple

import numpy as np

from monograde.learning.evidence.bounds import PoolBounds
from monograde.learning.evidence.log import Log
from monograde.learning.evidence.pool import Pool, read_only
from monograde.learning.evidence.standing import Standing
from monograde.learning.evidence.state import State
from monograde.learning.evidence.trust import SpotChecks, Trust
from monograde.models.grades import grade_chances
from monograde.models.points import Points
from monograde.models.tree import FrozenTree, Paths
from monograde.tables import Cases, Spec
from monograde.tables.parts import FINAL

APART = 2**29 + 2**27  # a rank beyond those of rows with a blank, and short of a corner's
DRAWS = 32


@dataclass(frozen=True, eq=False)
class Tree:
    """Every part's state at one moment."""

    spec: Spec
    states: Mapping[str, State]

    @cached_property
    def relied_on(self) -> dict[str, Points]:
        """Each part's points that set bounds."""
        return {
            name: state.standing.points.sound if state.trusted else state.standing.points.rules
            for name, state in self.states.items()
        }

    def frozen(self, sample: Cases) -> FrozenTree:
        models = {name: state.standing.model for name, state in self.states.items()}
        return FrozenTree(self.spec, sample, models)

    def paths(self, cases: Cases) -> Iterator[Paths]:
        assert cases.plain is not None
        return Paths.in_batches(self.spec, cases.plain)

    def bounds(self, batches: Iterator[Paths]) -> np.ndarray:
        """(2, rows): the lowest and the highest final grade."""
        found = (paths.bounds(self.relied_on) for paths in batches)
        return np.hstack([[lower[FINAL], upper[FINAL]] for lower, upper in found]).astype(np.int16)


class WholeStanding(Standing):
    """The answers to whole cases."""

    def __init__(self, pool: Pool, log: Log, length: int, tree: Tree) -> None:
        super().__init__(pool, log, length)
        self.tree = tree

    def _cases(self, kind: np.ndarray, case: np.ndarray, entry: np.ndarray) -> Cases:
        """Ranked so that only answers to the same case compare."""
        cases = self.pool.take(case)
        ranks = np.zeros_like(cases.ranks)
        ranks[:, 0], ranks[:, 1] = APART + case, -APART - case
        return replace(cases, ranks=ranks, blank=np.zeros(len(case), bool), blank_ranks=ranks[:0])

    @cached_property
    def gaps(self) -> np.ndarray:
        """By how many grades each of the `points` lies above what the parts leave its case; or if
        negative, below."""
        if not len(points := self.points):
            return points.low
        lower, upper = self.tree.bounds(self.tree.paths(points.cases))
        return np.asarray((points.low - upper).clip(min=0) + (points.high - lower).clip(max=0))

    @property
    def against_parts(self) -> np.ndarray:
        """A mask of the `points` whose grade the parts rule out."""
        return np.asarray(self.gaps != 0)

    @cached_property
    def clashing_rows(self) -> np.ndarray:
        rows = self.points.row[self.points.in_clash | self.against_parts]
        return np.unique(rows[rows >= 0])

    @cached_property
    def trust(self) -> Trust:
        """A part that is not trusted sets no bounds, so those that are left can be relied on."""
        checks = [state.standing.trust.spot_checks for state in self.tree.states.values()]
        return Trust(SpotChecks(*map(sum, zip(*checks, strict=True))), 0, 0)

    @cached_property
    def shows_slips(self) -> bool:
        parts = (state.standing for state in self.tree.states.values())
        return bool(self.against_parts.any() or any(part.n_clashes for part in parts))

    @cached_property
    def model(self) -> Any:
        return self.tree.frozen(self.pool.cases.take(np.arange(0)))


class ByRows(NamedTuple):
    """A `Posterior` for the table's distinct rows, which it takes by position."""

    tree: Tree
    cases: Cases

    def reach(self, rows: np.ndarray, *_: Any, **__: Any) -> np.ndarray:
        return self.tree.frozen(self.cases).reach(self.cases.take(rows))

    def reach_by_draw(self, rows: np.ndarray, *_: Any, **__: Any) -> np.ndarray:
        return np.concatenate(list(map(self._by_draw, self.tree.paths(self.cases.take(rows)))))

    def _by_draw(self, paths: Paths) -> np.ndarray:
        rng, of_cells = np.random.default_rng(0), {}
        for name, state in self.tree.states.items():
            cases = paths.cells(name, state.pool.cases.coding)
            ends = paths.cell_bounds(name, self.tree.relied_on[name])[:2]
            reach = state.posterior.reach_by_draw(cases.values, *ends, adherence=1)
            of_cells[name] = reach[..., rng.choice(reach.shape[2], DRAWS)]
        draws = [
            paths.chances({name: grade_chances(own[..., draw]) for name, own in of_cells.items()})
            for draw in range(DRAWS)
        ]
        return np.dstack([own[FINAL][:, :0:-1].cumsum(axis=1)[:, ::-1] for own in draws])


class WholeState(State):
    """The table's rows, with the bounds that the parts leave them."""

    standing: WholeStanding

    @classmethod
    def under(cls, standing: WholeStanding, batches: Iterator[Paths]) -> "WholeState":
        """`batches` are the paths of the pool's distinct rows."""
        pool, nothing = standing.pool, np.empty(0)
        lower, upper = read_only(standing.tree.bounds(batches))
        unasked = np.ones(len(pool.first), bool)
        unasked[pool.inverse[standing.used]] = False
        unbounded = PoolBounds(0 * lower, 0 * lower + (pool.n_grades - 1), nothing)
        return cls(standing, PoolBounds(lower, upper, nothing), unbounded, read_only(unasked))

    @property
    def posterior(self) -> Any:
        return ByRows(self.standing.tree, self.pool.distinct)

    def placed(self, rows: np.ndarray) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
        return rows, self.lower[rows], self.upper[rows]
