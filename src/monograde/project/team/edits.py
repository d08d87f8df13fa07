"""Telling an edited cell from one that a spreadsheet program only opened and saved."""

import math
from contextlib import suppress
from dataclasses import replace
from functools import cache

import polars as pl

from monograde.errors import MonogradeError
from monograde.project.editions.edition import Edition
from monograde.project.shapes import for_json
from monograde.project.team.lines import as_spelt
from monograde.tables import as_text, cells_of, match_key
from monograde.tables.formats import number_format
from monograde.tables.names import spelling

PRECISION = 1e-6


def edited(cells: pl.Series, edition: Edition, name: str, rows: pl.Series) -> dict[int, str]:
    """The cells that are not their rows' values of the ordered column `name`, each with a message.

    A grade is for the values on its line, so such a line cannot be recorded.
    """
    written = cells_of(edition.table, name).gather(rows)
    plain, text = cells_of(edition.parsed, name).gather(rows), as_text(cells)
    same = text.eq_missing(as_text(written))
    if not same.all() and plain.dtype.is_numeric():
        typed, value = text.cast(pl.Float64, strict=False), plain.cast(pl.Float64)
        same |= ((typed - value).abs() <= PRECISION * value.abs()).fill_null(False)

    @cache
    def fault(cell: object, as_written: object, value: object) -> str | None:
        shown = edition.look.text(name, value)
        forms = shown, as_written, value, for_json(value), edition.look.text(name, as_written)
        if any(is_same(cell, form) for form in forms) or _reads_as(cell, edition, name, value):
            return None
        return f"Its {name} is {_text(cell)!r}, but the case has {shown!r}."

    doubted = (~same).arg_true()
    triples = zip(*(column.gather(doubted) for column in (cells, written, plain)), strict=True)
    faults = zip(doubted, (fault(*triple) for triple in triples), strict=True)
    return {index: message for index, message in faults if message}


def other_ids(typed: pl.Series, ids: pl.Series) -> list[int]:
    """Where the ids on a sheet are not these."""
    doubted = as_spelt(typed).ne_missing(ids).arg_true()
    return [index for index in doubted if not is_same(typed[index], ids[index], precision=0)]


def is_same(cell: object, value: object, precision: float = PRECISION) -> bool:
    one, other = (match_key(_text(item).removeprefix("'")) for item in (cell, value))
    try:
        numbers = float(one.replace(",", ".")), float(other)
    except ValueError:
        return one == other
    return one == other or math.isclose(*numbers, rel_tol=precision)


def _reads_as(cell: object, edition: Edition, name: str, value: object) -> bool:
    """A workbook holds 92% as 0.92, and saved as text it has only the digits that it showed."""
    if not isinstance(value, int | float):
        return False
    code = edition.look.format(name)
    style, typed = number_format(code), cell
    if style.percent and (is_same(cell, value / 100) or is_same(cell, value * 100)):
        return True
    with suppress(MonogradeError):
        reader = replace(edition.cases.coding.reader, columns=edition.spec.sources)
        typed = edition.look.read(name, cell, reader)
    half_a_digit = 0.5 / 10 ** (style.places + 2 * style.percent) if code else 0
    close = isinstance(typed, int | float) and abs(typed - value) <= half_a_digit * (1 + PRECISION)
    return close or is_same(typed, value)


def _text(cell: object) -> str:
    return "" if cell is None else spelling(cell)
