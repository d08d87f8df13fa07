"""A first look at an uploaded table, and plain words for the ways in which it can be read."""

import polars as pl

from monograde.tables import FileSettings, profile
from monograde.tables.cells import without_blanks
from monograde.web import Json
from monograde.web.columns import text

PREVIEW_ROWS = 5
MOST_STRAYS = 10
ALPHABETS = {
    "cp1252": "Western European",
    "cp1250": "Central European",
    "cp1251": "Cyrillic",
    "cp1253": "Greek",
    "cp1254": "Turkish",
    "cp1255": "Hebrew",
    "cp1256": "Arabic",
    "cp1257": "Baltic",
}


def describe_table(table: pl.DataFrame, settings: FileSettings) -> Json:
    return {
        "rows": len(table),
        "columns": [
            _describe(vars(column), table[column.name]) for column in profile(table, settings)
        ],
        "head": [list(map(text, row)) for row in table.head(PREVIEW_ROWS).iter_rows()],
        "encodings": list(ALPHABETS.items()),
    }


def _describe(column: Json, cells: pl.Series) -> Json:
    kind, levels = column["kind"], column["values"] or []
    strays = _words_among_numbers(cells) if kind == "words" else None
    if kind != "words":
        summary = f"{kind.capitalize()}s from {column['min']} to {column['max']}"
    elif column["values"] is None:
        summary = f"{column['distinct']:,} different texts"
    else:
        summary = ", ".join(levels[:50]) or "Empty"
    return {
        "name": column["name"],
        "kind": kind if strays is None else "number",
        "summary": text(summary),
        "levels": levels,
        "strays": strays or [],
        "blanks": column["blanks"],
        "unique": column["unique"],
    }


def _words_among_numbers(cells: pl.Series) -> list[str] | None:
    """Words such as "unknown" in a column of mostly numbers; None if it is no such column."""
    if cells.dtype != pl.String:
        return None
    filled = without_blanks(cells).drop_nulls()
    strays = filled.filter(~filled.str.contains(r"\d")).unique(maintain_order=True)
    numeric = filled.str.contains(r"^[\W\d]*\d[\W\d]*$").sum()
    return strays.to_list() if 2 * numeric > len(filled) and len(strays) <= MOST_STRAYS else None
