"""Cells as declared levels: by their spelling, or else by the value that they spell."""

from contextlib import suppress
from typing import Any

import polars as pl

from monograde.tables.cells import BLANK_WORDS, CellError
from monograde.tables.column import Column
from monograde.tables.dates import read_dates, read_durations
from monograde.tables.frames import as_text
from monograde.tables.names import listed, match_key, spelling, suggestion
from monograde.tables.numbers import read_numbers
from monograde.tables.settings import FileSettings


def read_levels(
    cells: pl.Series, column: Column, settings: FileSettings | None = None
) -> pl.Series:
    """Each cell as its declared level. With none declared, all spellings of a value become one."""
    text = single_values(cells)
    levels = {match_key(level): level for level in column.levels}
    for alias, level in column.aliases:
        levels |= dict.fromkeys(map(match_key, (alias, level)), level)
    blanks = (BLANK_WORDS | set(map(match_key, column.missing))) - set(levels)
    keys = {cell: match_key(cell) for cell in text.drop_nulls().unique(maintain_order=True)}
    if not column.levels:
        for cell, key in keys.items():
            if key not in blanks:
                levels.setdefault(key, cell.strip())
    spelt = {cell: levels.get(key) for cell, key in keys.items()}
    if others := [cell for cell, key in keys.items() if key not in levels and key not in blanks]:
        codes = [spelling(code) for code in column.missing]
        declared = spelt_values([*column.words, *codes], settings or FileSettings())
        meant = spelt_values(others[: 10 * len(declared)], settings or FileSettings())
        for cell in others:
            fits = {
                levels.get(match_key(word))
                for word, values in declared.items()
                if values & meant.get(cell, set())
            }
            if len(fits) != 1:
                problem = f"is not one of the levels {listed(column.levels)}."
                problem += suggestion(cell, column.levels)
                remedy = "Mend the cell, or add it to the spec's levels, `aliases` or `missing`."
                raise CellError.at(text, text.index_of(cell) or 0, problem, remedy, "levels")
            spelt[cell] = fits.pop()
    dtype = pl.Enum(column.levels) if column.levels else pl.String()
    return text.replace_strict(spelt, default=None, return_dtype=pl.String).cast(dtype)


def spelt_values(words: list[str], settings: FileSettings) -> dict[str, set[Any]]:
    """The values that each word can spell: 0.25 for "25%". A code such as 007 spells none."""
    text = pl.Series(words, dtype=pl.String).str.strip_chars()
    text = text.set(text.str.contains("^0[0-9]+$"), None)
    readings = {
        (".", ","): read_numbers(text, one_unit=False),
        ("h:mm", "m:ss"): read_durations(text),
    }
    with suppress(CellError):
        readings["day", "month"] = read_dates(text, settings.date_format)
    meanings: dict[str, set[Any]] = {word: set() for word in words}
    for rivals, found in readings.items():
        said = (found.shown & set(rivals)) or (settings.conventions & set(rivals)) or rivals
        for rival, values in zip(rivals, (found.first, found.second), strict=True):
            for word, value in zip(words, values, strict=True):
                if rival in said and value is not None:
                    meanings[word].add(value)
    return meanings


def single_values(cells: pl.Series) -> pl.Series:
    if cells.dtype.is_nested() or cells.dtype in (pl.Object, pl.Binary):
        raise CellError.at(
            as_text(cells), 0, "is not a single value.", "Give numbers, dates or words."
        )
    return as_text(cells)
