"""Users' frames as Polars frames, and their columns by name."""

from collections import Counter
from collections.abc import Mapping
from typing import Any

import numpy as np
import polars as pl

from monograde.errors import TableError
from monograde.tables.formats import clock_text
from monograde.tables.names import find_name, listed, spelling

_PANDAS_BLANKS = "NAType", "NaTType"  # by name, since pandas may not be installed


def is_frame(X: Any) -> bool:
    """Whether X has named columns, as opposed to an array or a list of lists."""
    records = isinstance(X, list) and bool(X) and isinstance(X[0], Mapping)
    return records or isinstance(X, Mapping) or hasattr(type(X), "columns")


def is_record(value: Any) -> bool:
    """Whether it maps columns to one case's values, as a dictionary or a pandas Series does."""
    return hasattr(value, "keys")


def as_cell(value: Any) -> Any:
    """A value that was taken out of an array or a frame, in Python's own types; None if blank."""
    if isinstance(value, np.datetime64 | np.timedelta64):  # nanoseconds would become an integer
        value = value.astype(f"{value.dtype.kind}8[us]")
    if isinstance(value, np.float32):  # by its digits, as in a frame's column
        return float(str(value))
    if isinstance(value, np.generic):
        return value.item()
    return None if type(value).__name__ in _PANDAS_BLANKS else value


def to_polars(frame: Any) -> pl.DataFrame:
    """Any frame that Narwhals knows, a dictionary of columns, or a list of rows as dictionaries.

    Rows keep their positions. A pandas index is left behind, and pyarrow is not needed.
    """
    if isinstance(frame, pl.LazyFrame):
        frame = frame.collect()
    if not is_frame(frame):
        raise TableError(f"Expected a pandas or Polars frame, not {type(frame).__name__}.")
    if isinstance(frame, list):
        names = dict.fromkeys(name for row in frame for name in row)
        frame = {name: [row.get(name) for row in frame] for name in names}
    if isinstance(frame, pl.DataFrame):
        return frame
    own = frame if isinstance(frame, Mapping) else getattr(frame, "column_names", frame.columns)
    counts = Counter(map(str, own))
    if repeated := [name for name, count in counts.items() if count > 1]:
        cause = f"Several columns are called {listed(repeated)}."
        raise TableError(cause, remedy="Rename all but one.")
    if not isinstance(frame, Mapping):
        import narwhals as nw

        frame = nw.from_native(frame).lazy().collect().to_dict()
    columns = [to_series("", cells).alias(str(name)) for name, cells in frame.items()]
    if len({len(cells) for cells in columns}) > 1:
        raise TableError("The columns differ in length.", remedy="Give each a value for every row.")
    return pl.DataFrame(columns)


def to_series(name: str, cells: Any) -> pl.Series:
    """A frame's column, an array, a list, or a single value. Mixed types become text."""
    if isinstance(cells, pl.Series):
        return cells.alias(name)
    if hasattr(cells, "to_numpy") and hasattr(cells, "__len__"):
        return _from_column(name, cells)
    if isinstance(cells, np.ndarray | np.generic) and cells.dtype.kind in "biufMm":
        if cells.dtype.kind in "Mm" and np.datetime_data(cells.dtype.str)[0] not in ("ns", "us"):
            cells = cells.astype(f"{cells.dtype.kind}8[us]")
        return pl.Series(name, np.atleast_1d(cells), nan_to_null=True)
    values = list(cells) if isinstance(cells, list | tuple | range | np.ndarray) else [cells]
    types = set(map(type, values)) - {type(None)}
    if any(issubclass(kind, np.generic) or kind.__name__ in _PANDAS_BLANKS for kind in types):
        return to_series(name, list(map(as_cell, values)))
    if len(types) == 1 or types == {int, float}:
        series = pl.Series(name, values, strict=False)
        single = series.dtype != pl.Object and not series.dtype.is_nested()
        if single and series.null_count() == values.count(None):
            return series
    return pl.Series(name, [_text(value) for value in values], dtype=pl.String)


def find_column(frame: pl.DataFrame, name: str) -> str:
    """The frame's own spelling of `name`. If it has none, the error offers the nearest."""
    return find_name(frame.columns, name)


def cells_of(frame: pl.DataFrame, name: str) -> pl.Series:
    """The column that `name` stands for, ready to be worked on: see `escaped`."""
    cells = frame[find_column(frame, name)]
    return cells.alias(_escaped(cells.name))


def escaped(frame: pl.DataFrame) -> pl.DataFrame:
    """The frame with a space after the name `*` and any like `^a$`.

    Polars takes those for patterns, even in a method of one series. A name still matches with
    the space, and a message shows it without.
    """
    new = {name: _escaped(name) for name in frame.columns if _escaped(name) != name}
    return frame.rename(new) if new else frame


def _escaped(name: str) -> str:
    return f"{name} " if name == "*" or (name.startswith("^") and name.endswith("$")) else name


def flattened(cells: pl.Series) -> pl.Series:
    """A column as a text file can hold it: spans, categories, lists and the like as text."""
    dtype, cells = cells.dtype, cells.alias(_escaped(cells.name))
    if dtype == pl.Duration:
        spans = (None if span is None else clock_text(span) for span in cells)
        return pl.Series(cells.name, spans, dtype=pl.String)
    if dtype == pl.Binary:
        return cells.bin.encode("hex")
    if dtype.is_nested() or dtype == pl.Object:
        return pl.Series(cells.name, map(_text, cells.to_list()), dtype=pl.String)
    return cells.cast(pl.String) if dtype in (pl.Categorical, pl.Enum, pl.Null) else cells


def as_text(cells: pl.Series) -> pl.Series:
    """A column of any type as text. A moment has no spare zeros, and at midnight no time."""
    text = flattened(cells).cast(pl.String)
    if cells.dtype == pl.Datetime:
        return text.str.replace(r"\.0+([+-]|$)", "${1}").str.strip_suffix(" 00:00:00")
    return text


def _from_column(name: str, cells: Any) -> pl.Series:
    import narwhals as nw

    column = nw.from_native(cells, series_only=True, pass_through=True)
    if not isinstance(column, nw.Series):  # such as a pandas index
        return to_series(name, column.to_numpy())
    dtype = column.dtype
    if dtype in (nw.Datetime, nw.Duration) or dtype.is_float():
        series = to_series(name, column.to_numpy())  # which gives moments in UTC
        return series.dt.replace_time_zone("UTC") if getattr(dtype, "time_zone", None) else series
    if (dtype.is_integer() or dtype == nw.Boolean) and not column.null_count():
        return to_series(name, column.to_numpy())
    pairs = zip(column.to_list(), column.is_null().to_list(), strict=True)
    return to_series(name, [None if blank else value for value, blank in pairs])


def _text(value: object) -> str | None:
    return value if value is None or isinstance(value, str) else spelling(value)
