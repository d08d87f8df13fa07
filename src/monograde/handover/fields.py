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
from monograde.tables.arithmetic import Calculation
from monograde.tables.formats import TRUTH, WORKED_OUT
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
    inputs: tuple["Field", ...] = ()  # of a formula, which then names no other formula
    is_part: bool = False  # whether it is no column, but the grade of an earlier part

    @cached_property
    def declared(self) -> Column:
        return Column.from_entry(self.column, self.order)

    @property
    def reading(self) -> tuple[Any, ...]:
        """What is equal in two fields that read and order every value alike.

        How a file writes its numbers and dates belongs to that file, and is no part of this.
        """
        own = self.column, self.declared.to_entry(), self.holds, self.blanks, self.codes
        return *own, *(each.reading for each in self.inputs)

    @cached_property
    def calculation(self) -> Calculation:
        """Of a column that has a formula."""
        measures = {each.column: each.measure for each in self.inputs}
        return Calculation.of(self.column, self.declared.formula or "", measures)

    @property
    def measure(self) -> Any:
        """What its plain values are, unless they are levels."""
        return "number" if self.holds == "truth" else self.holds

    @property
    def sources(self) -> tuple["Field", ...]:
        """The columns of the table that it is read from."""
        return self.inputs or (self,)

    @property
    def is_open(self) -> bool:
        """Whether it is unordered with no levels declared, so that any value may turn up."""
        return self.holds == "level" and not self.declared.levels

    def plain(self, limit: Any) -> Any:
        """The plain value that a limit stands for."""
        if self.holds == "date":
            return datetime.fromisoformat(limit)
        if self.inputs and limit in ("inf", "-inf"):
            return float(limit)
        return timedelta(seconds=limit) if self.holds == "duration" else limit

    def amount(self, limit: Any) -> float:
        """What a formula takes it for."""
        if self.holds == "date":
            return (self.plain(limit) - datetime(1970, 1, 1)).total_seconds()
        return float(limit)

    def levels_in(self, tests: Iterable[Condition]) -> tuple[str, ...]:
        """The declared levels, or else those that these tests name in this column."""
        named = (level for test in tests if test.column == self.column for level in test.levels)
        return self.declared.levels or tuple(dict.fromkeys(named))


def make_fields(
    table: pl.DataFrame, plain: pl.DataFrame, reader: ValueReader, look: Look
) -> dict[str, Field]:
    """The fields of a table, given its `plain` values and its `Coding`'s reader."""
    reader = look.guiding(reader)
    formulas, fields = reader.formulas, {}
    of_inputs = replace(reader, columns=formulas.inputs)
    amounts = of_inputs.plain(table) if formulas.inputs else plain
    inputs = {name: _field(name, table, amounts, of_inputs, look) for name in formulas.inputs}
    for name, column in reader.columns.items():
        if column.formula is None:
            fields[name] = _field(name, table, plain, reader, look)
            continue
        order = replace(column.for_plain_values(), formula=formulas.texts[name]).to_entry()
        holds = (reader.original or Habits()).measures[name]
        own = tuple(inputs[each] for each in formulas.inputs_of(name))
        fields[name] = Field(name, name, order, holds, WORKED_OUT, inputs=own)
    return fields


def _field(
    name: str, table: pl.DataFrame, plain: pl.DataFrame, reader: ValueReader, look: Look
) -> Field:
    column, habits = reader.columns[name], reader.original or Habits()
    cells, values = cells_of(table, name), cells_of(plain, name)
    each = Field(name, find_column(table, name), column.to_entry(), "level", look.format(name))
    if not column.measured:
        return replace(each, spellings=_spellings(cells, values))
    truth = cells.dtype == pl.Boolean or each.format == TRUTH
    blanks = (_value_of(code, name, reader) for code in column.missing)
    codes = {cell: _value_of(cell, name, reader) for cell, _ in column.codes}
    return replace(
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


def reader_for(fields: Iterable[Field], settings: Mapping[str, Any]) -> ValueReader:
    """What reads new rows as the project does. `settings` are those of the spec's `[file]`."""
    habits, columns, fields = Habits(), {}, list(fields)
    for each in [*(used for one in fields for used in one.inputs), *fields]:
        name = each.column
        columns[name] = each.declared
        if each.holds != "level":
            habits.measures[name] = each.measure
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
