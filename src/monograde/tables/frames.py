"""Users' frames as Polars frames, and their columns by name."""

from collections import Counter
from collections.abc import Mapping
from datetime import timedelta
from typing import Any

import numpy as np
import polars as pl

from monograde.errors import TableError
from monograde.tables.names import find_name, listed, refuse_patterns, spelling


def is_frame(X: Any) -> bool:
    """Whether X has named columns, as opposed to an array or a list of lists."""
    records = isinstance(X, list) and bool(X) and isinstance(X[0], Mapping)
    return records or isinstance(X, Mapping | pl.LazyFrame) or hasattr(X, "columns")


def to_polars(frame: Any) -> pl.DataFrame:
    """A pandas, Polars or Arrow table, a dictionary of columns, or a list of rows as dictionaries.

    Rows keep their positions. A pandas index is left behind, and pyarrow is not needed.
    """
    if isinstance(frame, pl.DataFrame):
        refuse_patterns(frame.columns, "The table")
        return frame
    if isinstance(frame, pl.LazyFrame):
        return to_polars(frame.collect())
    if not is_frame(frame):
        raise TableError(f"Expected a pandas or Polars frame, not {type(frame).__name__}.")
    if isinstance(frame, list):
        names = dict.fromkeys(name for row in frame for name in row)
        frame = {name: [row.get(name) for row in frame] for name in names}
    if not hasattr(frame, "items"):
        return to_polars(pl.DataFrame(frame))
    refuse_patterns(map(str, frame.keys()), "The table")
    columns = [to_series(str(name), cells) for name, cells in frame.items()]
    if repeated := [name for name, n in Counter(cells.name for cells in columns).items() if n > 1]:
        raise TableError(f"Several columns are called {listed(repeated)}. Rename all but one.")
    if len({len(cells) for cells in columns}) > 1:
        raise TableError("The columns differ in length. Give each a value for every row.")
    return pl.DataFrame(columns)


def to_series(name: str, cells: Any) -> pl.Series:
    """A pandas or NumPy column, a list, or a single value. Mixed types become text."""
    if isinstance(cells, pl.Series):
        return cells.alias(name)
    dtype = getattr(cells, "dtype", None)
    if getattr(dtype, "tz", None):
        utc = to_series(name, cells.dt.tz_convert(None))
        return utc.dt.replace_time_zone("UTC")
    if isinstance(dtype, np.dtype) and dtype.kind in "biufMm":
        array = np.atleast_1d(cells)
        if dtype.kind in "Mm" and np.datetime_data(dtype)[0] not in ("ns", "us"):
            array = array.astype(f"{dtype.kind}8[us]")
        return pl.Series(name, array, nan_to_null=True)
    if hasattr(cells, "isna"):
        cells = np.where(cells.isna().to_numpy(), None, cells.to_numpy(dtype=object))
    values = list(cells) if isinstance(cells, list | tuple | range | np.ndarray) else [cells]
    types = set(map(type, values)) - {type(None)}
    if any(issubclass(kind, np.generic) for kind in types):
        return to_series(name, [v.item() if isinstance(v, np.generic) else v for v in values])
    if len(types) == 1 or types == {int, float}:
        series = pl.Series(name, values, strict=False)
        single = series.dtype != pl.Object and not series.dtype.is_nested()
        if single and series.null_count() == values.count(None):
            return series
    return pl.Series(name, [_text(value) for value in values], dtype=pl.String)


def find_column(frame: pl.DataFrame, name: str) -> str:
    """The frame's own spelling of `name`. If it has none, the error offers the nearest."""
    return find_name(frame.columns, name)


def flattened(cells: pl.Series) -> pl.Series:
    """A column as a text file or a sheet can hold it: categories, lists and the like as text."""
    dtype = cells.dtype
    if dtype == pl.Duration:  # as hours:minutes:seconds
        return pl.Series(cells.name, map(_clock, cells), dtype=pl.String)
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


def _clock(span: timedelta | None) -> str | None:
    if span is None:
        return None
    hours, rest = divmod(abs(span), timedelta(hours=1))
    return f"{'-' if span < timedelta() else ''}{hours}{str(rest)[1:]}"


def _text(value: object) -> str | None:
    return value if value is None or isinstance(value, str) else spelling(value)
