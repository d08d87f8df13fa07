"""A table with its spec: the cases by id, and their values as people and programs see them."""

import math
from collections.abc import Sequence
from datetime import date, time
from decimal import Decimal
from functools import cache, cached_property
from typing import Any

import polars as pl

from monograde.errors import MonogradeError, ProjectError, TableError
from monograde.project.results import Values
from monograde.tables import Cases, Spec, encode, find_column, plain_values, row_ids


class Edition:
    """What follows from a table and a spec alone. Each part is worked out once, when needed."""

    def __init__(self, table: pl.DataFrame, spec: Spec) -> None:
        self.table = table
        self.spec = spec
        self.grade_index = cache(spec.grade_index)  # it is asked twice for each answer in the log

    @cached_property
    def ids(self) -> pl.Series:
        return row_ids(self.table, self.spec)

    @cached_property
    def plain(self) -> pl.DataFrame:
        return plain_values(self.table, self.spec)

    @cached_property
    def cases(self) -> Cases:
        return encode(self.table, self.spec)

    @cached_property
    def shown(self) -> pl.DataFrame:
        """The table with its ordered columns parsed, under the spec's spelling of their names."""
        names = {find_column(self.table, name): name for name in self.spec.columns}
        return self.table.rename(names).with_columns(self.plain.get_columns())

    def validate(self) -> None:
        """Raise whatever is wrong with the ids and the ordered columns."""
        if self.table.is_empty():
            raise TableError("The table has no rows. Give one with a case on each row.")
        for name, dtype in self.table.schema.items():
            if dtype == pl.Object:
                raise TableError(f"Column {name!r} holds Python objects. Drop it, or make it text.")
        _ = self.ids, self.cases

    def row(self, id: str | int) -> int:
        """The position of the case with this id."""
        wanted = str(id).strip()
        row = self.ids.index_of(wanted) if is_text(wanted) else None
        if row is None:
            raise ProjectError(self.unknown_id(wanted))
        return row

    def rows(self, ids: Sequence[str]) -> list[int | None]:
        """The positions of many ids, in one pass over the table; None for an unknown id."""
        rows = self.ids.is_in(list(ids)).arg_true()
        found = dict(zip(self.ids.gather(rows), rows, strict=True))
        return [found.get(id) for id in ids]

    def unknown_id(self, id: str) -> str:
        if self.spec.id is None:
            return f"No case has the id {id!r}. The ids are the row numbers, 1 to {len(self.ids)}."
        some = ", ".join(map(repr, self.ids.head(3)))
        return f"No case has the id {id!r}. Use one from column {self.spec.id!r}, such as {some}."

    def has_range(self, low: str | None, high: str | None) -> bool:
        """Does the spec have both grades, in this order?"""
        try:
            return self.grade_index(low) <= self.grade_index(high)
        except MonogradeError:
            return False

    def values(self, row: int) -> Values:
        """Every column of a row: the ordered ones parsed, the others as they came."""
        return for_json(self.shown.row(row, named=True))

    def ordered_values(self, rows: Sequence[int]) -> list[Values]:
        return [for_json(values) for values in self.plain[list(rows)].iter_rows(named=True)]


def is_text(text: str) -> bool:
    """False for an argument that held bytes of another encoding than the terminal's."""
    return not any("\ud800" <= letter <= "\udfff" for letter in text)


def for_json(value: Any) -> Any:
    """A cell, or a collection of cells, in the types that JSON has."""
    match value:
        case None | bool() | int() | str():
            return value
        case float() if not math.isfinite(value):
            return None if math.isnan(value) else str(value)
        case float():
            return int(value) if value.is_integer() and abs(value) < 2**53 else value
        case Decimal():
            return for_json(float(value))
        case date() | time():
            return value.isoformat().removesuffix("T00:00:00")
        case dict():
            return {name: for_json(item) for name, item in value.items()}
        case list():
            return [for_json(item) for item in value]
    return str(value)
