"""What a formula or a best range would make of a table, while it is being typed."""

import polars as pl

from monograde.project.editions.edition import Edition
from monograde.tables import Column, FileSettings, Look, Spec
from monograde.web.views import Json
from monograde.web.views.columns import axes

WORKED_ROWS = 3


def column_trial(
    table: pl.DataFrame, look: Look, settings: FileSettings, columns: dict[str, Column]
) -> Json:
    """Of the first of the `columns`. The others are those that its formula may use."""
    entries = {name: column.to_entry() for name, column in columns.items()}
    spec = Spec.from_dict({"grades": [0, 1], "columns": entries, "file": settings.to_dict()})
    look.check(table, spec)
    edition = Edition(table, spec, look)
    axis, *_ = axes(edition).values()
    values, column = axis.plain.alias(""), axis.column
    rows = edition.parsed.head(WORKED_ROWS).iter_rows(named=True) if column.formula else ()
    ends = [values.min(), values.max()] if column.formula and values.count() else []
    found: Json = {
        "worked": [[edition.working(axis.name, row), axis.spell(row[axis.name])] for row in rows],
        "ends": list(map(axis.spell, ends)),
        "blanks": values.null_count(),
        "infinite": values.is_infinite().sum() if values.dtype.is_float() else 0,
        "middle": list(dict.fromkeys(map(axis.spell, column.middle))),
    }
    if not column.middle:
        return found
    heights, (low, high) = axis.heights(values), column.middle_places
    sides = heights < low, (low <= heights) & (heights <= high), heights > high
    return found | {"sides": [int(side.sum()) for side in sides]}
