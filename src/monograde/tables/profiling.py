"""A first look at each column, for someone who is about to write a spec."""

from typing import Any, Literal, TypedDict

import polars as pl

from monograde.errors import AmbiguousFileError, TableError
from monograde.tables.cells import without_blanks
from monograde.tables.column import Column
from monograde.tables.frames import as_text, to_polars
from monograde.tables.limits import MAX_LEVELS
from monograde.tables.names import spelling
from monograde.tables.spec import FileSettings
from monograde.tables.values import ValueReader, read_levels

FEW_NUMBERS = 30


class Profile(TypedDict):
    """What a column looks like, in plain JSON types."""

    name: str
    kind: Literal["number", "date", "words"]
    distinct: int
    values: list[str] | None  # if few: numbers and dates rising, words as they first appear
    min: str | None
    max: str | None
    blanks: int
    unique: bool  # whether it could serve as the id


def profile(frame: Any, settings: FileSettings | None = None) -> list[Profile]:
    """Describe every column. Where a column has two readings, this shows the first."""
    return [_describe(cells, settings or FileSettings()) for cells in to_polars(frame)]


def _describe(cells: pl.Series, settings: FileSettings) -> Profile:
    values = _measured(cells, settings)
    kind: Literal["number", "date", "words"] = "words"
    if values is None or values.null_count() == len(values):
        values = _words(cells)
        distinct = values.drop_nulls().unique(maintain_order=True)
    else:
        kind = "date" if values.dtype.is_temporal() else "number"
        distinct = values.drop_nulls().unique().sort()
    few = MAX_LEVELS if kind == "words" else FEW_NUMBERS
    return Profile(
        name=cells.name,
        kind=kind,
        distinct=len(distinct),
        values=[spelling(value) for value in distinct] if len(distinct) <= few else None,
        min=None if kind == "words" else spelling(distinct[0]),
        max=None if kind == "words" else spelling(distinct[-1]),
        blanks=values.null_count(),
        unique=len(distinct) == len(cells),
    )


def _measured(cells: pl.Series, settings: FileSettings) -> pl.Series | None:
    try:
        return ValueReader({cells.name: Column("up")}, settings).read(cells.to_frame())[0][:, 0]
    except AmbiguousFileError as error:
        chosen = settings.to_dict() | {error.setting: error.choices[0]}
        return _measured(cells, FileSettings.from_dict(chosen))
    except TableError:
        return None


def _words(cells: pl.Series) -> pl.Series:
    text = without_blanks(as_text(cells))
    return read_levels(text, Column("same")) if text.n_unique() <= 10 * MAX_LEVELS else text
