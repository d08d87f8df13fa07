"""What a table says about its rows besides their values: ids, and known grades or numbers."""

from contextlib import suppress
from typing import Any

import numpy as np
import polars as pl

from monograde.errors import SpecError
from monograde.tables.cells import BLANK_WORDS, CellError, first_true
from monograde.tables.column import Column
from monograde.tables.cuts import LARGEST, finite, required
from monograde.tables.frames import as_text, cells_of, to_polars
from monograde.tables.look import Look
from monograde.tables.names import listed, match_key, quoted, spelling
from monograde.tables.numbers import read_numbers, read_plain_numbers, unmistakable
from monograde.tables.settings import FileSettings
from monograde.tables.spec import Spec
from monograde.tables.values import ValueReader


def row_ids(frame: Any, spec: Spec) -> pl.Series:
    """Each row's id as text: the spec's id column, or else the row's number from 1."""
    frame = to_polars(frame)
    if spec.id is None:
        return pl.int_range(1, frame.height + 1, eager=True).cast(pl.String).alias("id")
    cells = cells_of(frame, spec.id)
    if cells.dtype.is_float():
        cells = cells.fill_nan(None).cast(pl.String).str.strip_suffix(".0")
    ids = as_text(cells).str.strip_chars().replace("", None)
    remedy = "Give every row an id of its own, or drop `id` from the spec to number the rows."
    if (row := first_true(ids.is_null())) is not None:
        raise CellError.at(ids, row, "is blank, but holds the row's id.", remedy, "id")
    if (row := first_true(~ids.is_first_distinct())) is not None:
        earlier = (ids.index_of(ids[row]) or 0) + 1
        raise CellError.at(ids, row, f"repeats the id of data row {earlier}.", remedy, "id")
    return ids.alias("id")


def known_grades(
    frame: Any, column: str, spec: Spec, look: Look | None = None
) -> tuple[np.ndarray, np.ndarray]:
    """The grades, or ranges "low..high", in `column`, as (low, high); both are -1 for a blank."""
    return known_answers(frame, column, spec, look)[:2]


def known_answers(
    frame: Any, column: str, spec: Spec, look: Look | None = None
) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """The same, and then each cell's number, or NaN. Under cuts, a cell may be one.

    Where grades have numerals as their names, a column of nothing else holds grades. The table's
    `look`, or else its other columns, say whether 42.000 is 42.
    """
    cells = cells_of(to_polars(frame), column)
    text = as_text(cells).fill_null("")
    numbers = np.full(len(cells), np.nan)
    if spec.number is None:
        return *_ranges(text, spec), numbers
    with suppress(CellError):
        return *_ranges(text, spec), numbers
    are_numbers = read_numbers(text.str.strip_chars().replace("", None)).first.is_not_null()
    low, high = _ranges(text.set(are_numbers, ""), spec)
    look = (look or Look()).completed(to_polars(frame), spec)
    numbers = cell_numbers(cells.clone().scatter((~are_numbers).arg_true(), None), spec.file, look)
    grades = spec.number.grades(numbers)
    plain = np.isnan(numbers)
    return np.where(plain, low, grades), np.where(plain, high, grades), numbers


def cell_numbers(cells: pl.Series, settings: FileSettings, look: Look | None = None) -> np.ndarray:
    """Numbers, written as in any other column of a table. A blank is NaN."""
    look = look or Look()
    shown = {cells.name: frozenset(look.decimal)} if look.decided else {}
    reader = ValueReader(
        {cells.name: Column()},
        settings,
        rest_of_file=shown,
        point_by_default=look.point_by_default,
    )
    values = reader.plain(cells.to_frame()).to_series()
    usable = values.abs() <= LARGEST if values.dtype.is_numeric() else values.is_null()
    if (row := first_true(~usable)) is not None:
        raise CellError.at(cells, row, "is no number that can be worked with.")
    return values.cast(pl.Float64).to_numpy()


def typed_number(given: Any, spec: Spec) -> float:
    """A number that is given as an answer, for which the spec needs cuts."""
    required(spec.number)
    return read_number(given, spec.file)


def refuse_two_readings(typed: object, *, heed_habit: bool = True) -> None:
    """For what a person types, where nothing says whether 1.200 is a fraction or a thousand.

    By habit, $1,200 is a thousand. That decides nothing where a setting says otherwise.
    """
    found = read_numbers(pl.Series([typed.strip()])) if isinstance(typed, str) else None
    if (
        found is not None
        and not (heed_habit and found.shown)
        and found.first_ambiguous() is not None
    ):
        small, large = sorted([found.first.item(), found.second.item()], key=abs)
        sign, times = ("%", 100) if "%" in str(typed) else ("", 1)
        small, large = (unmistakable(float(f"{times * n:.12g}")) + sign for n in (small, large))
        raise SpecError(
            f"The number {quoted(typed)} has two readings.",
            remedy=f"Write it as {small} or as {large}.",
        )


def read_number(given: Any, settings: FileSettings | None = None) -> float:
    """One number, which may be text such as "0,68" or "12%".

    Text such as "1.200" is read as programs write it, or else by the `settings`. With none, it is
    refused.
    """
    if not isinstance(given, str):
        return finite(given)
    if settings is None:
        refuse_two_readings(given)
    if (plain := read_plain_numbers(pl.Series([given.strip()]))) is not None:
        return finite(plain.first.item())
    try:
        number = cell_numbers(pl.Series("number", [given]), settings or FileSettings())[0]
    except CellError:
        refuse_two_readings(given, heed_habit=False)
        number = np.nan
    if np.isnan(number):
        raise SpecError(f"{quoted(given)} is no finite number.", remedy="Give one such as 0.7.")
    return float(number)


def number_in(reply: Any, spec: Spec) -> float | None:
    """The number in a reply that may be a number or a grade. Without cuts it is never one.

    Nor is it where a grade has a numeral as its name, since 2 could then be either.
    """
    if spec.number is None or has_numerals(spec):
        return None
    is_number = isinstance(reply, float) or _any_number([spelling(reply)])
    return typed_number(reply, spec) if is_number else None


def has_numerals(spec: Spec) -> bool:
    """Whether some grade's name reads as a number."""
    return _any_number(list(spec.grades))


def _any_number(texts: list[str]) -> bool:
    numerals = [text for text in texts if any(map(str.isdigit, text))]
    return bool(numerals) and read_numbers(pl.Series(numerals), one_unit=False).first.count() > 0


def _ranges(text: pl.Series, spec: Spec) -> tuple[np.ndarray, np.ndarray]:
    blanks = BLANK_WORDS - set(map(match_key, spec.grades))
    distinct = text.unique(maintain_order=True)
    ranges = np.full((len(distinct), 2), -1, dtype=np.int64)
    for place, cell in enumerate(distinct):
        try:
            if (word := spec.unaliased(cell)) and match_key(word) not in blanks:
                ranges[place] = spec.grade_range(word)
        except SpecError:
            what = "no number, no grade" if spec.number else "no grade"
            problem = f"is {what}, nor a range low..high. The grades are {listed(spec.grades)}."
            remedy = "Mend the cell, or say under [aliases] in the spec which grade it stands for."
            raise CellError.at(text, text.index_of(cell) or 0, problem, remedy, "grades") from None
    places = text.cast(pl.Enum(distinct)).to_physical().to_numpy()
    return ranges[places, 0], ranges[places, 1]
