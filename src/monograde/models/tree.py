"""Grades, bounds and chances, passed upward through the parts of a hierarchy.

Many rows meet a part in the same way. So each part is worked out once for each distinct case of its
columns, with every combination of its parts' grades, and the rows then look their cell up.
"""

import math
from collections.abc import Callable, Iterator, Mapping
from dataclasses import dataclass, fields, replace
from functools import cached_property
from itertools import product
from typing import Any, NamedTuple, TypeVar

import numpy as np
import polars as pl

from monograde.models.estimates import Numbers
from monograde.models.frozen import ESTIMATED, IMPLIED, FrozenModel, Grading
from monograde.models.grades import grade_chances
from monograde.models.points import Points
from monograde.models.posterior import mean_adherence
from monograde.order.bounds import Bounds
from monograde.tables import Cases, Coding, Spec, cells_of
from monograde.tables.corners import standalone
from monograde.tables.grid import crossed, distinct_cases, grade_counts
from monograde.tables.parts import FINAL

MOST_ROWS, MOST_CELLS = 50_000, 4_000_000  # at a time; the second is rows times combinations

# As in `posterior`. With only a few inputs in view, graders seldom ignore the bounds.
ADHERENCE_PRIOR = np.array([0.05, 0.15, 0.3, 0.5])

ByPart = dict[str, np.ndarray]
Given = TypeVar("Given")
Found = TypeVar("Found")


class Meeting(NamedTuple):
    """How some rows meet one part."""

    cells: pl.DataFrame  # as `crossed` gives them
    which: np.ndarray  # for each row, the distinct case of the part's columns that it has
    inputs: list[str]  # the parts that this one takes
    signs: list[int]
    sizes: list[int]

    def cell(self, grades: list[Any]) -> np.ndarray:
        """Each row's cell, given the grades of the `inputs`."""
        cell = self.which
        for size, grade in zip(self.sizes, grades, strict=True):
            cell = cell * size + grade
        return cell

    def by_case(self, of_cells: np.ndarray) -> np.ndarray:
        """(distinct cases, combinations, k), from (cells, k)."""
        return of_cells.reshape(-1, math.prod(self.sizes), of_cells.shape[1])


class Ground(NamedTuple):
    """A `point` of one part, which makes that at least (if `below`) or at most a grade."""

    part: str
    below: bool
    grade: int
    point: int


class Paths:
    """The ways that some rows take through a hierarchy."""

    def __init__(self, spec: Spec, plain: pl.DataFrame) -> None:
        self.spec, self.meetings = spec, {}
        for name, part in spec.parts.items():
            columns = {one: cells_of(plain, one) for one in part.inputs if one in spec.columns}
            which = np.zeros(len(plain), np.int64)
            if columns:
                rows, which = distinct_cases(list(columns.values()))
                columns = {one: cells[rows] for one, cells in columns.items()}
            inputs = [one for one in part.inputs if one in spec.parts]
            signs, sizes = list(map(part.sign, inputs)), grade_counts(spec, name)
            self.meetings[name] = Meeting(crossed(spec, name, columns), which, inputs, signs, sizes)
        self._kept: dict[tuple[str, str], tuple[object, Any]] = {}

    @classmethod
    def in_batches(cls, spec: Spec, plain: pl.DataFrame) -> Iterator["Paths"]:
        widest = max(math.prod(grade_counts(spec, name)) for name in spec.parts)
        size = min(MOST_ROWS, MOST_CELLS // widest)
        return (cls(spec, plain.slice(at, size)) for at in range(0, max(len(plain), 1), size))

    def _once(self, name: str, what: str, given: Given, find: Callable[[Given], Found]) -> Found:
        if (kept := self._kept.get((name, what))) is None or kept[0] is not given:
            kept = self._kept[name, what] = given, find(given)
        return kept[1]

    def cells(self, name: str, coding: Coding) -> Cases:
        """A part's cells, ranked as its own table is."""
        cells = self.meetings[name].cells
        return self._once(name, "cells", coding, lambda c: c.cases(typed(cells, c), new=True))

    def cell_bounds(self, name: str, points: Points) -> Bounds:
        """What a part's points leave its cells."""
        return self._once(
            name, "bounds", points, lambda p: p.bounds(self.cells(name, p.cases.coding))
        )

    def cell_reach(self, name: str, model: FrozenModel) -> np.ndarray:
        """(cells, k-1): each cell's chance of reaching each of the part's grades."""
        return self._once(name, "reach", model, lambda m: m.reach(self.cells(name, m.coding)))

    def bounds(self, points: Mapping[str, Points]) -> tuple[ByPart, ByPart]:
        """Each row's lowest and highest grade in each part."""
        lower: ByPart = {}
        upper: ByPart = {}
        for name, meeting in self.meetings.items():
            least, most, _, _ = self.cell_bounds(name, points[name])
            lows, highs = ([ends[one] for one in meeting.inputs] for ends in (lower, upper))
            lower[name] = np.minimum.reduce([least[c] for c in _corners(meeting, lows, highs)])
            upper[name] = np.maximum.reduce([most[c] for c in _corners(meeting, highs, lows)])
        return lower, upper

    def grounds(self, points: Mapping[str, Points], row: int, below: bool) -> list[Ground]:
        """What sets a row's lowest final grade (if `below`) or its highest, from the top down."""
        lower, upper = self.bounds(points)
        found: dict[tuple[str, bool], Ground] = {}

        def visit(name: str, below: bool) -> None:
            meeting, own, way = self.meetings[name], points[name], 1 if below else -1
            ends = [[end[one] for one in meeting.inputs] for end in (lower, upper)][::way]
            bounds, cells = self.cell_bounds(name, own), self.cells(name, own.cases.coding)
            grades, setters = (
                (bounds.lower, bounds.floor) if below else (bounds.upper, bounds.ceiling)
            )
            cell = min((c[row] for c in _corners(meeting, *ends)), key=lambda c: way * grades[c])
            if (point := setters[cell]) < 0 or (name, below) in found:
                return
            found[name, below] = Ground(name, below, int(grades[cell]), int(point))
            asks = way * own.values[point] > (way * cells.values).min(axis=0)
            asked = {f.column for f, does in zip(cells.coding.features, asks, strict=True) if does}
            for one, sign in zip(meeting.inputs, meeting.signs, strict=True):
                for side in (True, False):
                    if not sign or (one in asked and side == (way * sign > 0)):
                        visit(one, side)

        visit(FINAL, below)
        return list(found.values())

    def chances(self, of_cells: ByPart) -> ByPart:
        """Each row's chance of each grade in each part, from the cells': (cells, k).

        A part's inputs are taken as independent, which is exact unless they share a part.
        """
        found: ByPart = {}
        for name, meeting in self.meetings.items():
            table = meeting.by_case(of_cells[name].astype(np.float32))
            if not meeting.inputs:
                found[name] = table[meeting.which, 0]
            elif len(table) == 1:
                found[name] = joint(meeting, found) @ table[0]
            else:
                found[name] = np.einsum("rc,rck->rk", joint(meeting, found), table[meeting.which])
        return found


def typed(cells: pl.DataFrame, coding: Coding) -> pl.DataFrame:
    """Plain values of one part's inputs, with their levels in the order of that part's `coding`."""
    found = {}
    for name, column in coding.reader.columns.items():
        own = cells_of(cells, name)
        found[name] = own.cast(pl.String).cast(pl.Enum(column.levels)) if column.levels else own
    return pl.DataFrame(found)


def joint(meeting: Meeting, chances: ByPart) -> np.ndarray:
    """(rows, combinations): each row's chance of each combination of the inputs' grades."""
    found = np.ones((1, len(meeting.which)), np.float32)
    for one in meeting.inputs:
        found = (found[:, None] * chances[one].T).reshape(-1, len(meeting.which))
    return found.T


def _corners(meeting: Meeting, near: list[np.ndarray], far: list[np.ndarray]) -> list[np.ndarray]:
    """The cells among which a bound lies: each input at its `near` end, or if it is reversed at
    its `far` one. An unordered input may be anywhere between them."""
    choices = [
        [one if sign > 0 else other]
        if sign
        else [np.clip(grade, *np.sort([one, other], axis=0)) for grade in range(size)]
        for one, other, sign, size in zip(near, far, meeting.signs, meeting.sizes, strict=True)
    ]
    return [meeting.cell(list(grades)) for grades in product(*choices)]


@dataclass(frozen=True)
class TreeGrading(Grading):
    """With each row's grade in each part, and its path of parts that held it back.

    The path leads down from the final grade. `held_back_by` is 1 where a part is on it and a higher
    grade there would help, -1 where a lower one would, and 0 where it is not on the path.
    """

    parts: ByPart
    held_back_by: ByPart


@dataclass(frozen=True)
class FrozenTree:
    """Grades rows as a hierarchy did at one moment. It has the methods of a `FrozenModel`.

    Each part takes the grades that its inputs got, so a row's grades always agree with one another.
    """

    spec: Spec
    sample: Cases  # any rows of the table, for their coding
    parts: dict[str, FrozenModel]

    @cached_property
    def held(self) -> dict[str, FrozenModel]:
        """The `parts`, with the adherence that all their answers show together.

        One part has too few answers to show it, and the doubts of many would add up. For that
        reason too, there is no further wariness, and each part has only its share of straying.
        """
        evidence = np.sum([model.posterior.evidence for model in self.parts.values()], axis=0)
        shared, found = mean_adherence(evidence, ADHERENCE_PRIOR), dict(self.parts)
        for name, model in self.parts.items():
            if model.trusted:
                straying = model.posterior.straying / len(self.parts)
                posterior = replace(model.posterior, adherence=shared, straying=straying)
                found[name] = replace(model, posterior=posterior)
        return found

    @cached_property
    def relied_on(self) -> dict[str, Points]:
        """Each part's points that set bounds."""
        return {n: m.points if m.trusted else m.points.rules for n, m in self.parts.items()}

    estimator = None  # of numbers

    @property
    def coding(self) -> Coding:
        return self.sample.coding

    def numbers(self, X: Any, predicted: np.ndarray | None = None) -> Numbers:
        """Unknown: the parts give grades."""
        return Numbers.unknown(len(self.coding.encode(X)))

    def standalone(self) -> "FrozenTree":
        parts = {name: model.standalone() for name, model in self.parts.items()}
        return FrozenTree(self.spec, standalone(self.sample), parts)

    def chances(self, X: Any) -> np.ndarray:
        return self.grading(X).chances

    def reach(self, X: Any) -> np.ndarray:
        return self.chances(X)[:, :0:-1].cumsum(axis=1)[:, ::-1]

    def grading(self, X: Any) -> TreeGrading:
        plain = self.coding.encode(X).plain
        assert plain is not None
        return joined([self.grading_along(paths) for paths in Paths.in_batches(self.spec, plain)])

    def grading_own(self, rows: Cases, place: np.ndarray) -> TreeGrading:
        return self.grading(rows)

    def grading_along(self, paths: Paths) -> TreeGrading:
        grades: ByPart = {}
        of_cells, cells = {}, {}
        for name, meeting in paths.meetings.items():
            reach = paths.cell_reach(name, model := self.held[name])
            least, most, _, _ = paths.cell_bounds(name, self.relied_on[name])
            cell = cells[name] = meeting.cell([grades[one] for one in meeting.inputs])
            of_cells[name] = grade_chances(reach)
            median = model.median(paths.cells(name, model.coding), reach, least, most)
            grades[name] = median.astype(np.int8)[cell]
        lower, upper = (ends[FINAL].astype(np.int64) for ends in paths.bounds(self.relied_on))
        grade, chances = grades[FINAL].astype(np.int64), paths.chances(of_cells)[FINAL]
        chances = chances / chances.sum(axis=1, keepdims=True, dtype=float)
        nowhere = np.full(len(grade), -1)
        return TreeGrading(
            grade=grade,
            source=np.where(lower == upper, IMPLIED, ESTIMATED),
            predicted=grade.copy(),
            lowest=lower,
            highest=upper,
            confidence=chances[np.arange(len(grade)), grade],
            chances=chances,
            clash=np.zeros(len(grade), bool),
            floor=nowhere,
            ceiling=nowhere,
            parts=grades,
            held_back_by=self._held_back_by(paths, cells),
        )

    def _held_back_by(self, paths: Paths, cells: ByPart) -> ByPart:
        held = {name: np.full(len(cell), name == FINAL, np.int8) for name, cell in cells.items()}
        for name, meeting in reversed(paths.meetings.items()):
            for way in (1, -1) if meeting.inputs else ():
                if len(rows := np.flatnonzero(held[name] == way)):
                    mean = paths.cell_reach(name, self.held[name]).sum(axis=1)
                    ways = _weakest(meeting, way * mean)[:, cells[name][rows]]
                    for one, own in zip(meeting.inputs, ways, strict=True):
                        held[one][rows] = own
        return held


def _weakest(meeting: Meeting, mean: np.ndarray) -> np.ndarray:
    """(inputs, cells): 0, but for the input at whose best grade the `mean` would rise most. That
    has 1 if its best grade is a higher one, and else -1."""
    table = mean.reshape(-1, *meeting.sizes)
    axes, gains = set(range(1, table.ndim)), [np.full(table.shape, 0.5)]  # the least that is named
    ways = []
    for axis in sorted(axes):
        # The mean of its gain now, and its gain were the others at their best: two may both veto.
        alone = table.max(axis=axis, keepdims=True) - table
        others = table.max(axis=tuple(axes - {axis}), keepdims=True)
        gains.append((alone + others.max(axis=axis, keepdims=True) - others) / 2)
        best = (table + others).argmax(axis=axis, keepdims=True)
        ways.append(np.sign(best - np.indices(table.shape, sparse=True)[axis]))
    weakest = np.argmax(gains, axis=0)
    return np.array([(way * (weakest == axis)).ravel() for axis, way in enumerate(ways, 1)])


def joined(gradings: list[TreeGrading]) -> TreeGrading:
    """Of one batch after another."""

    def join(parts: list[Any]) -> Any:
        if isinstance(parts[0], dict):
            return {name: join([part[name] for part in parts]) for name in parts[0]}
        return None if parts[0] is None else np.concatenate(parts)

    columns = {part.name: [getattr(g, part.name) for g in gradings] for part in fields(TreeGrading)}
    return replace(gradings[0], **{name: join(parts) for name, parts in columns.items()})
