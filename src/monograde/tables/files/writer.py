"""Write a table to a file."""

import os
import re
from collections.abc import Callable, Iterable
from functools import partial
from itertools import chain
from pathlib import Path

import polars as pl

from monograde.errors import TableError
from monograde.tables.files.apostrophes import guard
from monograde.tables.files.drafts import atomic_write
from monograde.tables.files.sheet_writer import Finish, write_sheet
from monograde.tables.files.typed_files import write_parquet
from monograde.tables.formats import number_format
from monograde.tables.frames import escaped, flattened
from monograde.tables.look import Look


def write_table(
    table: pl.DataFrame | Iterable[pl.DataFrame],
    path: str | os.PathLike[str],
    look: Look | None = None,
    finish: Finish | None = None,
) -> None:
    """Write a frame, or its batches in turn, in the form that the suffix names.

    The file appears only when it is complete. Text never becomes a spreadsheet's formula.
    `look` gives a workbook its number formats, and a text file its separator and decimal mark.
    For a workbook, `finish` is called with XlsxWriter's book and sheet before they are closed.
    """
    write = _WRITERS.get(Path(path).suffix.lower())
    if write is None:
        raise TableError(
            f"Cannot write {Path(path).name}: its name tells no form.",
            remedy=f"End it in one of {', '.join(_WRITERS)}.",
        )
    write = partial(write_sheet, finish=finish) if write is write_sheet else write
    frames = iter([table] if isinstance(table, pl.DataFrame) else table)
    with atomic_write(path) as draft:
        first = next(frames, None)
        if first is None:
            raise TableError(f"Cannot write {Path(path).name}: there are no rows.")
        try:
            write(chain([first], frames), draft, look or Look())
        except pl.exceptions.PolarsError as error:  # how Polars meets a full disk
            if not re.search("os error|transport error", str(error)):
                raise
            reason = re.search(r"([^:]*) \(os error", str(error))
            raise OSError(reason[1].strip() if reason else "the disk took only a part") from error


def _write_delimited(frames: Iterable[pl.DataFrame], path: Path, look: Look) -> None:
    separator = "\t" if path.suffix.lower() == ".tsv" else look.separator or ","
    with path.open("wb") as file:
        for number, frame in enumerate(frames):
            if number == 0:
                names = guard(pl.Series(frame.columns, dtype=pl.String))
                header = pl.DataFrame([names.to_list()], orient="row")
                file.write(header.write_csv(separator=separator, include_header=False).encode())
            pl.DataFrame([_for_text(cells, look) for cells in escaped(frame)]).write_csv(
                file,
                separator=separator,
                include_header=False,
                decimal_comma=look.decimal == ",",
                time_format="%T%.f",
            )


def _for_text(cells: pl.Series, look: Look) -> pl.Series:
    """A code keeps the leading zeros that its format showed, and text is never a formula."""
    if cells.dtype.is_integer() and (figures := number_format(look.format(cells.name)).figures) > 1:
        return cells.cast(pl.String).str.zfill(figures)
    cells = flattened(cells)
    return guard(cells) if cells.dtype == pl.String else cells


_WRITERS: dict[str, Callable[[Iterable[pl.DataFrame], Path, Look], None]] = {
    ".csv": _write_delimited,
    ".tsv": _write_delimited,
    ".xlsx": write_sheet,
    ".parquet": lambda frames, path, _: write_parquet(frames, path),
}
