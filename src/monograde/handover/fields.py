"""What a form that has left the project must know in order to read and show a column."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field, replace
from datetime import datetime, timedelta
from functools import cached_property
from typing import Any, Literal

import polars as pl

from monograde.errors import MonogradeError
from monograde.handover.conditions import Condition, Limit, as_limit
from monograde.tables import Column, FileSettings, Look, cells_of, find_column
from monograde.tables.formats import TRUTH
from monograde.tables.frames import as_text
from monograde.tables.names import spelling
from monograde.tables.values import Habits, ValueReader


@dataclass(frozen=True)
class Field:
    """One ordered column."""

    column: str  # its name in the spec, by which conditions and points go
    header: str  # its name in the table
    order: Any  # its entry in the spec
    holds: Literal["number", "truth", "date", "duration", "level"]
    format: str = ""  # a spreadsheet's code for showing it
    spellings: dict[str, tuple[str, ...]] = field(default_factory=dict)  # the table's, by level
    blanks: tuple[Limit, ...] = ()  # the values that stand for a blank
    codes: dict[str, Limit] = field(default_factory=dict)  # the value that each code counts as
    float32: bool = False
    # How the table wrote the column, which decides text with two readings, and a bare 25 for 25%:
    conventions: tuple[str, ...] = ()
    percent: bool = False
    largest: float | None = None
    largest_share: float | None = None  # of a column of percents: a larger number may lack its %

    @cached_property
    def declared(self) -> Column:
        return Column.from_entry(self.column, self.order)

    @property
    def is_open(self) -> bool:
        """Whether it is unordered with no levels declared, so that any value may turn up."""
        return self.holds == "level" and not self.declared.levels

    def plain(self, limit: Any) -> Any:
        """The plain value that a limit stands for."""
        if self.holds == "date":
            return datetime.fromisoformat(limit)
        return timedelta(seconds=limit) if self.holds == "duration" else limit

    def levels_in(self, tests: Iterable[Condition]) -> tuple[str, ...]:
        """The declared levels, or else those that these tests name in this column."""
        named = (level for test in tests if test.column == self.column for level in test.levels)
        return self.declared.levels or tuple(dict.fromkeys(named))


def make_fields(
    table: pl.DataFrame, plain: pl.DataFrame, reader: ValueReader, look: Look
) -> dict[str, Field]:
    """The fields of a table, given its `plain` values and its `Coding`'s reader."""
    reader = look.guiding(reader)
    habits = reader.original or Habits()
    fields = {}
    for name, column in reader.columns.items():
        cells, values, header = (
            cells_of(table, name),
            cells_of(plain, name),
            find_column(table, name),
        )
        each = Field(name, header, column.to_entry(), "level", look.format(name))
        if column.kind not in ("up", "down"):
            fields[name] = replace(each, spellings=_spellings(cells, values))
            continue
        truth = cells.dtype == pl.Boolean or each.format == TRUTH
        blanks = (_value_of(code, name, reader) for code in column.missing)
        codes = {cell: _value_of(cell, name, reader) for cell, _ in column.codes}
        fields[name] = replace(
            each,
            holds="truth" if truth else habits.measures.get(name, "number"),
            blanks=tuple(value for value in blanks if value is not None),
            codes={cell: value for cell, value in codes.items() if value is not None},
            float32=cells.dtype == pl.Float32,
            conventions=tuple(sorted(habits.shown.get(name, ()))),
            percent=name in habits.percent,
            largest=habits.largest.get(name),
            largest_share=_largest_share(values) if name in habits.percent else None,
        )
    return fields


def reader_for(fields: Iterable[Field], settings: Mapping[str, Any]) -> ValueReader:
    """What reads new rows as the project does. `settings` are those of the spec's `[file]`."""
    habits, columns = Habits(), {}
    for each in fields:
        name = each.column
        columns[name] = each.declared
        if each.holds != "level":
            habits.measures[name] = "number" if each.holds == "truth" else each.holds
            habits.shown[name] = frozenset(each.conventions)
        if each.percent:
            habits.percent.add(name)
        if each.largest is not None:
            habits.largest[name] = each.largest
    return ValueReader(columns, FileSettings.from_dict(settings), original=habits)


def _value_of(cell: object, name: str, reader: ValueReader) -> Limit | None:
    """What a cell of a measured column would be if it were no `missing` code."""
    habits = replace(reader.original or Habits(), percent=set(), largest={})
    alone = replace(
        reader, columns={name: replace(reader.columns[name], missing=())}, original=habits
    )
    try:
        return as_limit(alone.read(pl.DataFrame({name: [spelling(cell)]}))[0].item())
    except MonogradeError:
        return None


def _spellings(cells: pl.Series, plain: pl.Series) -> dict[str, tuple[str, ...]]:
    """Each level that the table has, with its other spellings there."""
    first = cells.arg_unique()
    found: dict[str, tuple[str, ...]] = {}
    for cell, level in zip(as_text(cells.gather(first)), plain.gather(first), strict=True):
        if level is not None:
            found[level] = found.get(level, ()) + ((cell,) if cell != level else ())
    return found


def _largest_share(plain: pl.Series) -> float:
    return max(plain.cast(pl.Float64).abs().to_frame().max().item() or 0.0, 1.0)
