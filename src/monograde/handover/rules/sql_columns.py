"""How SQL reads each kind of column, whether the database holds it typed or as text."""

import sqlite3
import string
from collections.abc import Iterable
from contextlib import closing
from datetime import date, datetime, time, timedelta
from typing import Any, Protocol

import polars as pl

from monograde.handover.rules.rule import Condition
from monograde.tables import Column, match_key
from monograde.tables.cells import BLANK_WORDS
from monograde.tables.names import spelling

_ASCII_LOWER = str.maketrans(string.ascii_uppercase, string.ascii_lowercase)


class SqlColumn(Protocol):
    unusable: list[str]  # tests, in order, for a cell that leaves its row with no implied grade

    def test(self, condition: Condition) -> str:
        """The condition, for a cell that has passed `unusable`."""


def sql_column(cells: pl.Series, plain: pl.Series, column: Column) -> SqlColumn:
    """The reading of a column, given its `cells` as they came and their `plain` values."""
    if column.kind not in ("up", "down"):
        return _Levels(cells, plain, column)
    return (_Dates if plain.dtype in (pl.Date, pl.Datetime) else _Numbers)(cells, plain, column)


def sql_text(text: str) -> str:
    return "'" + text.replace("'", "''") + "'"


class _Cell:
    """The ways to write a cell: as it is, as text, and as a word to look up in a list."""

    def __init__(self, cells: pl.Series, column: Column) -> None:
        self.name = '"' + cells.name.replace('"', '""') + '"'
        self.text = f"CAST({self.name} AS TEXT)"
        self.word = f"LOWER(TRIM({self.text}))"
        self.word_or_empty = f"COALESCE({self.word}, '')"
        levels = set(map(match_key, column.levels))
        blanks = [*sorted(BLANK_WORDS - levels), *map(spelling, column.missing)]
        self.blanks = [form for blank in blanks for form in _spellings(blank)]


class _Levels:
    """Levels are looked up among their usual spellings and those that the table uses."""

    def __init__(self, cells: pl.Series, plain: pl.Series, column: Column) -> None:
        self.cell = _Cell(cells, column)
        self.spelt: dict[str | None, list[str]] = {None: self.cell.blanks}
        self.spelt |= {level: _spellings(level) for level in column.levels}
        first = cells.arg_unique()
        for cell, level in zip(cells.gather(first), plain.gather(first), strict=True):
            if cell is not None:
                forms = [str(cell), str(int(cell))] if isinstance(cell, bool) else [str(cell)]
                self.spelt.setdefault(level, _spellings(level or "")).extend(forms)
        self.unusable = []
        if column.kind != "same":  # on a "same" column, every rule has a condition
            usable = self._list(column.levels, or_blank=bool(column.blank))
            self.unusable = [f"{self.cell.word_or_empty} NOT IN {usable}"]

    def test(self, condition: Condition) -> str:
        word = self.cell.word_or_empty if condition.or_blank else self.cell.word
        return f"{word} IN {self._list(condition.value, condition.or_blank)}"

    def _list(self, levels: Iterable[str], or_blank: bool) -> str:
        wanted = [*levels, None] if or_blank else levels
        return _word_list(form for level in wanted for form in self.spelt[level])


class _Measured:
    """An "up" or "down" column. `value` is NULL for a blank, where blanks have an end."""

    def __init__(self, cell: _Cell, column: Column, readable: str, value: str, coded: str) -> None:
        """`readable` tests that `value` can be taken, and `coded` that it is a `missing` code."""
        self.value = value
        if column.blank:
            blank = f"{cell.word_or_empty} IN {_word_list(cell.blanks)}"
            self.unusable = [f"({readable} OR {blank}) IS NOT TRUE"]
            # CASE, since only there are the tests sure to run in order.
            self.value = f"CASE WHEN {coded} THEN NULL ELSE {value} END" if coded else value
            self.value = f"CASE WHEN {readable} THEN {self.value} END"
        else:
            self.unusable = [f"({readable}) IS NOT TRUE", *filter(None, [coded])]

    def test(self, condition: Condition) -> str:
        if condition.op == "in":
            return f"{self.value} IS NULL"
        test = f"{self.value} {condition.op} {self._limit(condition.value, condition.op)}"
        return f"COALESCE({test}, TRUE)" if condition.or_blank else test

    def _limit(self, value: Any, op: str) -> str:
        raise NotImplementedError


class _Numbers(_Measured):
    """Numbers, and durations in seconds. Text is checked, since SQLite reads '1,5' as 1."""

    def __init__(self, cells: pl.Series, plain: pl.Series, column: Column) -> None:
        cell = _Cell(cells, column)
        readable = f"TRIM({cell.text}, ' +-.eE0123456789') = '' AND {cell.text} GLOB '*[0-9]*'"
        beyond_floats = plain.dtype.is_integer() and (plain.cast(pl.Float64).abs() >= 2**53).any()
        value = f"CAST({cell.name} AS {'DECIMAL(38)' if beyond_floats else 'DOUBLE'})"
        if cells.dtype == pl.Boolean:
            readable = f"{cell.word} IN ('false', 'true', '0', '1')"
            value = f"CAST({cell.word} IN ('true', '1') AS INTEGER)"
        codes = pl.Series(map(spelling, column.missing), dtype=pl.String)
        numbers = codes.filter(codes.cast(pl.Float64, strict=False).is_finite())
        coded = f"{value} IN ({', '.join(numbers)})" if len(numbers) else ""
        super().__init__(cell, column, readable, value, coded)

    def _limit(self, value: Any, op: str) -> str:
        if isinstance(value, timedelta):
            value = value.total_seconds()
        text = repr(value)
        if isinstance(value, int) or len(text) <= 6:
            return text.removesuffix(".0")
        # SQLite reads about one long decimal in 3,000 as the neighbouring float, which could shut
        # out the answered row itself. It reads 19 digits exactly.
        with closing(sqlite3.connect(":memory:")) as sqlite:
            (read,) = sqlite.execute("SELECT CAST(? AS REAL)", [text]).fetchone()
        if read > value if op == ">=" else read < value:
            return f"{value:.18e}"
        # Without an exponent, DuckDB takes a long number for a decimal, and may round it twice.
        return f"{text}e0" if len(text) > 16 and "e" not in text else text


class _Dates(_Measured):
    """Dates and times, compared as ISO text: the one form that both databases share."""

    def __init__(self, cells: pl.Series, plain: pl.Series, column: Column) -> None:
        cell = _Cell(cells, column)
        value = f"REPLACE(TRIM({cell.text}), 'T', ' ')"
        readable = f"TRIM({cell.text}) GLOB '[0-9][0-9][0-9][0-9]-[0-9][0-9]-[0-9][0-9]*'"
        days = [code for code in map(spelling, column.missing) if code[:1].isdigit()]
        coded = f"SUBSTR({value}, 1, 10) IN {_word_list(days)}" if days else ""
        super().__init__(cell, column, readable, value, coded)

    def _limit(self, value: date, op: str) -> str:
        """Of a moment's spellings, the shortest sorts first and the longest last."""
        moment = value if isinstance(value, datetime) else datetime.combine(value, time())
        longest = moment.isoformat(" ", "microseconds") + "000"
        shortest = longest.rstrip("0").rstrip(".").removesuffix(":00").removesuffix(" 00:00")
        return sql_text(shortest if op == ">=" else longest)


def _spellings(level: str) -> list[str]:
    """A level's usual spellings: in each letter case, and 3 also as 3.0."""
    key = match_key(level)
    forms = (level, key, key.upper(), key.title(), key.capitalize(), level.upper(), f"{key}.0")
    return [form for form in forms if match_key(form) == key]


def _word_list(forms: Iterable[str]) -> str:
    """The forms as LOWER(TRIM()) leaves them. SQLite lowers only A to Z; DuckDB every letter."""
    words = (
        word
        for form in forms
        for trimmed in (form.strip(" "), form.strip())
        for word in (trimmed.translate(_ASCII_LOWER), "".join(c.lower()[0] for c in trimmed))
    )
    return f"({', '.join(map(sql_text, dict.fromkeys(words)))})"
