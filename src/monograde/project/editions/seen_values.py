"""The values that a grader saw, read under another edition's spec."""

from collections.abc import Iterable
from dataclasses import replace

import polars as pl

from monograde.project.editions.edition import Edition, json_lines
from monograde.project.store.entries import for_storage, typed_values
from monograde.tables import Column, cells_of, column_key, match_key
from monograde.tables.cells import CellError
from monograde.tables.formats import number_format
from monograde.tables.values import ValueReader

MOST_FAULTS = 200  # different cells that cannot be read, beyond which their whole column cannot


def seen_values(seen: pl.DataFrame, old: Edition, new: Edition) -> list[str | None]:
    """Cases as `old` showed them, each as JSON with the columns that `new` orders or reads.

    A column that they lack is blank. A case is None if `new` cannot read one of its cells, or
    would take what nobody saw for a blank that counts as the lowest or the highest.
    """
    columns, formulas = new.spec.columns | new.spec.sources, new.spec.formulas
    key = column_key(seen.columns, columns)
    had = set(map(key, seen.columns))
    lacking = {name for name in formulas.sources if key(name) not in had}
    lacking |= {name for name in formulas.texts if lacking & set(formulas.inputs_of(name))}
    if lacking >= set(new.spec.columns) or any(columns[name].blank for name in lacking):
        return [None] * len(seen)
    decoded = {key(name): column.codes for name, column in old.spec.sources.items()}
    reader = old.look.reading(replace(new.cases.coding.reader, settings=old.spec.file))
    percent = frozenset(name for name in columns if number_format(old.look.format(name)).percent)

    faulty = pl.repeat(False, len(seen), eager=True)

    def read(name: str, column: Column) -> pl.Series:
        nonlocal faulty
        if name in lacking:
            return pl.Series([None] * len(seen))
        codes = tuple(code for code in column.codes if code not in decoded.get(key(name), ()))
        alone = replace(reader, columns={name: replace(column, codes=codes)}, in_percent=percent)
        values, unread = _read(cells_of(seen, name).alias(name), alone)
        faulty |= unread
        return values

    plain = {name: read(name, column) for name, column in formulas.sources.items()}
    plain |= reader.work_out({name: read(name, column) for name, column in formulas.inputs.items()})
    lines = json_lines(pl.DataFrame({name: plain[name] for name in columns}), for_storage)
    return [None if fault else line for line, fault in zip(lines, faulty, strict=True)]


def agree(one: str, other: str, columns: Iterable[str]) -> bool:
    """Whether two cases that `seen_values` gave are the same in these columns."""
    first, second = typed_values(one), typed_values(other)
    return all(match_key(first[name]) == match_key(second[name]) for name in columns)


def _read(cells: pl.Series, reader: ValueReader) -> tuple[pl.Series, pl.Series]:
    """The plain values, and which cells cannot be read."""
    rest = cells
    for _ in range(MOST_FAULTS):
        try:
            return reader.plain(rest.to_frame()).to_series(), rest.is_null() & cells.is_not_null()
        except CellError as error:
            rest = rest.zip_with(rest.ne_missing(rest[error.row : error.row + 1]), rest.clear(1))
    return pl.Series(cells.name, [None] * len(cells)), cells.is_not_null()
