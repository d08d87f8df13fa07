"""`Hierarchy`: the learner of a spec with parts."""

import math
from collections.abc import Collection, Iterable, Iterator, Mapping
from copy import copy
from functools import cached_property
from itertools import islice
from typing import Any, cast

import numpy as np
import polars as pl

from monograde.errors import MonogradeError
from monograde.learning.claims.advice import Advice
from monograde.learning.claims.curves import Curve
from monograde.learning.claims.suspects import Suspect
from monograde.learning.evidence.grades import Progress
from monograde.learning.evidence.log import Answer, LogEntry, Skip
from monograde.learning.hierarchy.choice import Chooser, PartCell
from monograde.learning.hierarchy.outlook import advise
from monograde.learning.hierarchy.whole import Tree, WholeStanding, WholeState
from monograde.learning.learner import Learner, Outcome
from monograde.learning.strategies import Strategy
from monograde.learning.strategies.auto import Auto
from monograde.learning.strategies.batches import Question
from monograde.models.cells import CellModel
from monograde.models.tree import MOST_ROWS, Paths
from monograde.tables import Cases, Spec, encode, make_grid
from monograde.tables.grid import part_table
from monograde.tables.parts import FINAL

SAMPLE = 1000  # rows that stand for the table when questions are chosen
# A part is settled and reviewed in full if it has so few cells: as a grid, and else.
SMALL_GRID, SMALL = 2_000, 100


class PartLearner(Learner):
    """The learner of one part's own `table`, whose `cases` the caller may have encoded already."""

    def __init__(
        self,
        table: pl.DataFrame,
        spec: Spec,
        strategy: str | Strategy,
        seed: int | None,
        cases: Cases | None = None,
    ) -> None:
        self.table, cases = table, encode(table, spec) if cases is None else cases
        model = CellModel() if CellModel.suits(cases.values) else None
        super().__init__(cases, spec=spec, strategy=strategy, random_state=seed, model=model)
        cells, self._pool.is_part = len(self._pool.first), True
        self._pool.is_reviewed = cells <= SMALL or (cells <= SMALL_GRID and _is_grid(cases))


def _is_grid(cases: Cases) -> bool:
    columns = (cases.values[:, own] for own in cases.coding.value_columns.values())
    return math.prod(len(np.unique(np.nan_to_num(own), axis=0)) for own in columns) <= len(cases)


class Hierarchy(Learner):
    """Asks about one part at a time, and grades whole cases through the parts.

    `X` is a frame, or None for the grid of the spec's levels. `parts` holds a `Learner` for each
    part, and under the name "" that of the final grade. The methods of `Learner` speak of whole
    cases, but that `ask` gives a `PartCell` of one part, which `tell` and `skip` take.

    >>> spec = Spec.from_dict({
    ...     "grades": ["no", "yes"],
    ...     "columns": {"a": [0, 1], "b": [0, 1], "c": [0, 1]},
    ...     "parts": {"both": {"from": ["a", "b"], "grades": ["no", "yes"]}},
    ... })
    >>> learner = Hierarchy(None, spec=spec)
    >>> while cell := learner.ask():
    ...     fine = all(value in ("1", "yes") for value in learner.values(cell).values())
    ...     _ = learner.tell(cell, "yes" if fine else "no")
    >>> learner.predict().tolist().count("yes")
    1
    """

    spec: Spec
    _HAS_PARTS = True

    def __init__(
        self,
        X: Any,
        *,
        spec: Spec,
        strategy: str | Strategy = "auto",
        random_state: int | None = 0,
        parts: Mapping[str, PartLearner] | None = None,
    ) -> None:
        X = make_grid(spec) if X is None else X
        super().__init__(X, spec=spec, strategy=strategy, random_state=random_state)
        assert self._pool.cases.plain is not None
        self._plain = self._pool.cases.plain
        self.parts = parts or {
            name: PartLearner(
                part_table(spec, name, self._plain), spec.of_part(name), strategy, self._pool.seed
            )
            for name in spec.parts
        }
        self._whole: WholeState | None = None

    @property
    def state(self) -> WholeState:
        return self.state_after(len(self._log))

    def state_after(self, length: int, of_parts: Mapping[str, int] | None = None) -> WholeState:
        """With each part as it is now, or after so many entries `of_parts`."""
        states = {
            name: part.state_after(of_parts[name]) if of_parts else part.state
            for name, part in self.parts.items()
        }
        last = self._whole
        if last is None or (last.standing.log, last.standing.length, last.standing.tree.states) != (
            self._log,
            length,
            states,
        ):
            standing = WholeStanding(self._pool, self._log, length, Tree(self.spec, states))
            last = self._whole = WholeState.under(standing, self._paths())
        return last

    def _paths(self) -> Iterator[Paths]:
        """Of the distinct rows."""
        if self._kept_paths:
            return iter(self._kept_paths)
        return Paths.in_batches(self.spec, self._plain[self._pool.first])

    @cached_property
    def _kept_paths(self) -> list[Paths]:
        """Empty if a part has so many cells that they would not fit in memory."""
        kept, cells = [], 0
        for paths in Paths.in_batches(self.spec, self._plain[self._pool.first]):
            kept.append(paths)
            if (
                cells := cells + sum(len(m.cells) for m in paths.meetings.values())
            ) > 100 * MOST_ROWS:
                return []
        return kept

    @cached_property
    def _chooser(self) -> Chooser:
        return Chooser(self._sampled())

    @cached_property
    def _judged(self) -> Paths:
        """For the advice, whose models would take the place of the chooser's in shared paths."""
        return self._sampled()

    def _sampled(self) -> Paths:
        rows = np.random.default_rng(self._pool.seed).permutation(len(self._plain))[:SAMPLE]
        return next(Paths.in_batches(self.spec, self._plain[rows]))

    @property
    def tree(self) -> Tree:
        return Tree(self.spec, {name: part.state for name, part in self.parts.items()})

    def questions(
        self, n: int, part: str | Collection[str] | None = None, *, apart: bool = True
    ) -> list[Question]:
        """Up to `n` questions, of any part or of some. The `row` of each is a `PartCell`.

        Unless they are to be `apart`, the later ones may be settled by the earlier ones' answers.
        """
        self._check_count(n)
        named = self.parts if part is None else [part] if isinstance(part, str) else part
        among = list(dict.fromkeys(map(self.spec.part_name, named)))
        if not isinstance(self.strategy, Auto):
            asked = ((name, q) for name in among for q in self.parts[name].questions(n))
            return [Question(PartCell(name, q.row), q.kind) for name, q in islice(asked, n)]
        tree, found = self.tree, []
        for name, row in self._chooser.choose(tree, n, among, apart):
            state = tree.states[name]
            kind = "spot check" if state.lower[row] == state.upper[row] else "new"
            found.append(Question(PartCell(name, int(state.pool.first[row])), kind))
        return found

    def values(self, cell: PartCell) -> dict[str, Any]:
        """A cell's inputs, by the names of their levels and grades."""
        return self.parts[cell.part].table.row(cell.row, named=True)

    def tell(self, row: Any, grade: Any = None, **options: Any) -> Outcome:
        """Record a grade for a part's `PartCell`, or for a whole case."""
        if isinstance(row, PartCell):
            return self.parts[row.part].tell(row.row, grade, **options)
        return super().tell(row, grade, **options)

    def skip(self, row: Any) -> None:
        if isinstance(row, PartCell):
            self.parts[row.part].skip(row.row)
        else:
            super().skip(row)

    def replay(self, entries: Iterable[LogEntry]) -> None:
        entries = list(entries)
        if not all(isinstance(entry, Answer | Skip) for entry in entries):
            raise MonogradeError(
                "In a hierarchy, a rule or a reason belongs to one part, not to a whole case.",
                remedy="Name its part.",
                setting="part",
            )
        super().replay(entries)

    def outcome(self, start: int, stop: int) -> Outcome:
        """A whole case clashes if it contradicts the parts."""
        settled, clash = super().outcome(start, stop)
        standing = self.state_after(stop).standing
        against = standing.against_parts[standing.points.entry >= start]
        return Outcome(settled, clash or bool(against.any()))

    def with_part(self, name: str | None, learner: Learner | None) -> "Hierarchy":
        """This hierarchy, or one for `progress` in which `learner` takes the named part's place."""
        if name is None or learner is None:
            return self
        other = copy(self)
        other.parts, other._found = {**self.parts, name: cast(PartLearner, learner)}, {}
        return other

    def progress(self) -> Progress:
        """Of the table's rows, with the clashes within the parts too."""
        own = super().progress()
        return own._replace(clashes=own.clashes + sum(p.n_clashes for p in self.parts.values()))

    def against_parts(self) -> list[Answer]:
        """The answers to whole cases that the parts' answers rule out."""
        standing = self.state.standing
        return standing.entries(standing.points.entry[standing.against_parts])

    def advice(self) -> Advice:
        """The expected share of right final grades, now and later, and whether to stop."""
        grading = self.tree.frozen(self._pool.cases).grading_along(self._judged)
        return advise(self.parts, self.state, grading, len(self.against_parts()))

    def suspects(self) -> list[Suspect]:
        """None: each part judges its own inputs."""
        return []

    def curves(self) -> list[Curve]:
        """Those of the final grade's own inputs."""
        return self.parts[FINAL].curves()

    def plot_curves(self, axes: Any = None) -> Any:
        return self.parts[FINAL].plot_curves(axes)

    def plot_map(self, x: str | None = None, y: str | None = None, ax: Any = None) -> Any:
        """The table on two columns, which must be named."""
        if x is None or y is None:
            raise MonogradeError("A hierarchy's map needs two columns.", remedy="Give x and y.")
        return super().plot_map(x, y, ax)

    def plot_progress(self, ax: Any = None) -> Any:
        raise MonogradeError(
            "Each part makes its own progress.", remedy="Plot that of a learner in `parts`."
        )

    def reconsider(self) -> list[Any]:
        """The answers to whole cases that clash, with the parts or with another grader's."""
        standing = self.state.standing
        return standing.entries(
            standing.points.entry[standing.against_parts | standing.points.in_clash]
        )

    def review(self) -> list[Any]:
        """None: an answer to a whole case implies nothing. Each part has its own review."""
        return []
