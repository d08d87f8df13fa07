"""The kinds of value that a scorecard tells apart in one column."""

from collections.abc import Iterable
from dataclasses import dataclass
from itertools import compress, groupby, pairwise
from typing import Any, Self

import numpy as np
import polars as pl

from monograde.handover.conditions import BLANK, COMPARISONS, Condition, Limit, as_limit
from monograde.handover.fields import Field
from monograde.handover.thresholds import least_float, least_whole
from monograde.tables import match_key


@dataclass(frozen=True)
class Bands:
    """A column's `levels`, or the stretches between its `edges`, and last one band for blanks.

    All the values in a band get the same points and pass the same tests.
    """

    field: Field
    levels: tuple[str, ...]
    # Each is a plain value, and whether it lies in the band below. They rise.
    edges: tuple[tuple[Any, bool], ...]

    @classmethod
    def told_by(cls, field: Field, tests: Iterable[Condition]) -> Self:
        """The bands that these tests of the column tell apart."""
        if field.holds == "level":
            return cls(field, field.levels_in(tests), ())
        edges = {(field.plain(t.value), t.op == "<=") for t in tests if t.op in COMPARISONS}
        return cls(field, (), tuple(sorted(edges)))

    @property
    def blank(self) -> int:
        """The band of blanks, and of the unlisted values of an unordered column."""
        return len(self.levels) if self.field.holds == "level" else len(self.edges) + 1

    def of(self, cells: pl.Series) -> np.ndarray:
        """(rows,): the band of each plain value."""
        if self.field.holds == "level":
            if isinstance(cells.dtype, pl.Enum):
                own = [*map(self.levels.index, cells.dtype.categories), self.blank]
                codes = cells.to_physical().cast(pl.Int32).fill_null(self.blank).to_numpy()
                return np.array(own, np.int32).take(codes)  # A part may have turned them round.
            places = {match_key(level): place for place, level in enumerate(self.levels)}
            text = cells.cast(pl.String).fill_null(BLANK)
            found = {v: places.get(match_key(v), self.blank) for v in text.unique()}
            return text.replace_strict(found, default=self.blank, return_dtype=pl.Int32).to_numpy()
        if self.field.holds in ("date", "duration"):
            cells = cells.cast((pl.Datetime if self.field.holds == "date" else pl.Duration)("us"))
        bands = np.zeros(len(cells), np.int32)
        exact = cells.dtype.is_temporal() or cells.dtype.is_integer()
        values = cells if exact else cells.cast(pl.Float64).to_numpy()
        for limit, below in self.edges:
            bands += _beyond(values, limit, below)
        if cells.has_nulls():
            bands[cells.is_null().to_numpy()] = self.blank
        return bands

    def passing(self, test: Condition) -> np.ndarray:
        """(bands,): whether each passes the test."""
        if test.op in COMPARISONS:
            edge = self.edges.index((self.field.plain(test.value), test.op == "<="))
            known = (np.arange(self.blank) > edge) == (test.op == ">=")
        elif self.levels:
            listed = set(test.levels)
            known = np.array([(level in listed) == (test.op == "in") for level in self.levels])
        else:
            known = np.full(self.blank, test.op != "in")
        return np.append(known, test.or_blank)

    def conditions(self, passing: np.ndarray) -> list[tuple[Condition, ...]]:
        """The reverse: the tests for each run of these bands. No run may begin above a "<="."""
        name, known, blank = self.field.column, passing[:-1], bool(passing[-1])
        if self.field.is_open and blank:
            return [(Condition(name, "not in", tuple(compress(self.levels, ~known)), True),)]
        if self.field.holds == "level" or not known.any():
            return [(Condition(name, "in", tuple(compress(self.levels, known)), blank),)]
        found = []
        for run in ([*run] for passes, run in groupby(range(self.blank), known.item) if passes):
            limits: list[Any] = [(">=", edge) for edge, _ in self.edges[: run[0]][-1:]]
            limits += [("<=" if below else "<", e) for e, below in self.edges[run[-1] :][:1]]
            tests = tuple(Condition(name, op, as_limit(edge), blank) for op, edge in limits)
            found.append(tests or (Condition(name, "known", None, blank),))
        return found

    def spread(self, breaks: Iterable[Limit]) -> np.ndarray:
        """(bands but the last,): how many of the `breaks` each reaches."""
        reached = {(self.field.plain(limit), False) for limit in breaks}
        return np.cumsum([0, *(edge in reached for edge in self.edges)])

    def rise(self, by_band: np.ndarray) -> bool:
        """Whether these numbers never fall as a case gets better."""
        column, numbers = self.field.declared, by_band.astype(int)
        if column.measured and column.middle:  # The middle is in both chains, so it must be level.
            low, high = (self.of(pl.Series([end]))[0] for end in column.middle)
            sides = numbers[: high + 1], numbers[low:-1][::-1]
            chains = [side[:: 1 if column.kind == "best" else -1].tolist() for side in sides]
        elif column.measured:
            chains = [numbers[:-1][:: 1 if column.kind == "up" else -1].tolist()]
        else:
            by_level = dict(zip(self.levels, numbers, strict=False))
            chains = [[by_level[level] for level in chain] for chain in column.chains]
        end = {"lowest": numbers.min(), "highest": numbers.max(), None: numbers[-1]}[column.blank]
        return numbers[-1] == end and all(a <= b for chain in chains for a, b in pairwise(chain))


def _beyond(cells: pl.Series | np.ndarray, limit: Any, strictly: bool) -> np.ndarray:
    """Floats come as an array. Others are compared in their own type, lest Polars round them."""
    if isinstance(cells, np.ndarray):
        if strictly and limit == np.inf:
            return cells > limit
        return cells >= least_float(limit, strictly)
    if cells.dtype.is_temporal():
        found = cells > limit if strictly else cells >= limit
    else:
        least = min(max(least_whole(limit, strictly), 1 - 2**127), 2**127 - 1)
        found = cells >= pl.Series([least], dtype=pl.Int64 if abs(least) < 2**63 else pl.Int128)
    return found.fill_null(False).to_numpy()
