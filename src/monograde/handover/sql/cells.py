"""How SQL reads each kind of column. No test here can fail on a cell, whatever it holds."""

from datetime import datetime
from typing import Any

import numpy as np

from monograde.handover.conditions import COMPARISONS, Condition
from monograde.handover.fields import Field
from monograde.handover.sql.literals import (
    Dialect,
    for_float32,
    sql_name,
    sql_number,
    sql_text,
    sql_words,
)

_DUCKDB_NUMBERS = "(U?(TINY|SMALL|BIG|HUGE)?INT(EGER)?|FLOAT|DOUBLE|DECIMAL.*)"
_NO_NUMBERS = "('text', 'blob', 'VARC', 'ENUM', 'DATE', 'TIME')"
_DAY = "[0-9][0-9][0-9][0-9]-[01][0-9]-[0-3][0-9]"
_CLOCK = "[0-2][0-9]:[0-5][0-9]"


class Cell:
    """`unreadable` is tested first. `blank` and `passes` are for the cells that get past it."""

    unreadable: list[str]
    blank: str

    def __init__(self, field: Field, dialect: Dialect) -> None:
        self.field, self.dialect = field, dialect
        self.name = sql_name(field.header, dialect)
        cast = dialect in (None, "sqlite")
        self.text = f"CAST({self.name} AS TEXT)" if cast else f"{self.name}::TEXT"
        self.word = f"LOWER(TRIM(COALESCE({self.text}, '')))"

    def passes(self, test: Condition) -> str:
        """The test, for a cell that is not blank."""
        if test.op in ("in", "known"):
            return "FALSE" if test.op == "in" else "TRUE"
        passes, limit = self._compare(test.op, test.value), self.field.plain(test.value)
        for code, value in self.field.codes.items():  # such as 999 that counts as 0
            coded = f"{self.word} IN {sql_words([code, f'{code}.0'], self.dialect)}"
            counts = COMPARISONS[test.op](self.field.plain(value), limit)
            passes = f"({coded} OR {passes})" if counts else f"(NOT {coded} AND {passes})"
        return passes

    def holds(self, test: Condition) -> str:
        """The test, for any cell."""
        if test.op in ("in", "known"):
            return f"({self.blank})" if test.op == "in" else f"NOT ({self.blank})"
        if test.or_blank:
            return f"({self.blank} OR {self.passes(test)})"
        return f"NOT ({self.blank}) AND {self.passes(test)}"

    def _compare(self, op: str, limit: Any) -> str:
        raise NotImplementedError

    def _among(self, forms: list[str]) -> str:
        return f"{self.word} IN {sql_words(forms, self.dialect)}"


class LevelCell(Cell):
    """Levels are looked up among their spellings. With none declared, any other value is blank."""

    def __init__(self, field: Field, dialect: Dialect) -> None:
        super().__init__(field, dialect)
        self.levels = field.declared.levels
        self.blank = self._among(field.blank_forms())
        known = self._among([*self._forms(self.levels), *field.blank_forms()])
        self.unreadable = [f"NOT {known}"] if field.declared.levels else []

    def passes(self, test: Condition) -> str:
        return self._among(self._forms(test.levels)) if test.levels else "FALSE"

    def holds(self, test: Condition) -> str:
        if not test.or_blank:
            return self.passes(test)
        if test.op == "not in":
            return f"NOT {self.passes(test)}"
        others = tuple(level for level in self.levels if level not in test.levels)
        return f"NOT {self._among(self._forms(others))}" if others else "TRUE"

    def _forms(self, levels: tuple[str, ...]) -> list[str]:
        return [form for level in levels for form in self.field.forms(level)]


class TruthCell(Cell):
    """TRUE and FALSE, as 1 and 0."""

    def __init__(self, field: Field, dialect: Dialect) -> None:
        super().__init__(field, dialect)
        self.blank = self._among(["", "nan"])
        self.unreadable = [
            f"NOT {self._among(['', 'nan', 'false', 'true', '0', '1', '0.0', '1.0'])}"
        ]

    def _compare(self, op: str, limit: Any) -> str:
        return f"CAST({self._among(['true', '1', '1.0'])} AS INTEGER) {op} {limit}"


class NumberCell(Cell):
    """Numbers, and durations in seconds. The cell must have a numeric type."""

    def __init__(self, field: Field, dialect: Dialect) -> None:
        super().__init__(field, dialect)
        name, text = self.name, self.text
        if dialect == "postgres":  # As JSON, NaN and the infinities are text.
            wrong = f"jsonb_typeof(to_jsonb({name})) <> 'number' AND {text} <> 'NaN'"
            self.unreadable, self.blank = [wrong], f"COALESCE({text}, 'NaN') = 'NaN'"
        elif dialect == "sqlite":  # It stores NaN as NULL.
            self.unreadable = [f"typeof({name}) IN ('text', 'blob') OR {name} IN (9e999, -9e999)"]
            self.blank = f"{name} IS NULL"
        else:
            wrong = f"typeof({name}) NOT SIMILAR TO '{_DUCKDB_NUMBERS}'"
            if dialect is None:
                wrong = f"SUBSTR(typeof({name}), 1, 4) IN {_NO_NUMBERS}"
            self.unreadable = [f"{name} IS NOT NULL AND ({wrong} OR {text} LIKE '%nf')"]
            self.blank = f"COALESCE({text}, 'nan') LIKE '%nan'"
        for code in field.blanks:
            self.blank += f" OR ({self._compare('>=', code)} AND {self._compare('<=', code)})"

    def _compare(self, op: str, limit: Any) -> str:
        """DuckDB and PostgreSQL read a 32-bit float by its digits, as the project does."""
        if self.dialect in (None, "sqlite") and self.field.float32:
            limit = for_float32(limit, op)
        if self.dialect == "sqlite":
            value = self.name
        elif self.dialect == "postgres":
            value = f"{self.text}::NUMERIC"
        elif isinstance(limit, int) and abs(limit) >= 2**53:
            value = f"CAST({self.name} AS DECIMAL(38))"
        elif self.dialect == "duckdb" and (abs(limit) > 2**24 or float(np.float32(limit)) != limit):
            value = f"{self.text}::DOUBLE"
        else:
            value = f"CAST({self.name} AS DOUBLE)"
        return f"{value} {op} {sql_number(limit, self.dialect)}"


class TypedDateCell(Cell):
    """Dates and times in DuckDB and PostgreSQL. A time without a zone is taken as UTC."""

    def __init__(self, field: Field, dialect: Dialect) -> None:
        super().__init__(field, dialect)
        name, text = self.name, self.text
        if dialect == "postgres":
            kind = f"pg_typeof({name})::TEXT"
            self.value = (
                f"CASE WHEN {kind} = 'timestamp with time zone' "
                f"THEN {text}::TIMESTAMPTZ AT TIME ZONE 'UTC' ELSE {text}::TIMESTAMP END"
            )
            wrong = f"{kind} !~ '^(date|timestamp)' OR {text} LIKE '%infinity'"
        else:
            self.value = (
                f"CASE WHEN regexp_matches({text}, ':.*[-+Z]') "
                f"THEN make_timestamp(epoch_us(TRY_CAST({text} AS TIMESTAMPTZ))) "
                f"ELSE TRY_CAST({text} AS TIMESTAMP) END"
            )
            shape = f"{_DAY}([ T]{_CLOCK}[:.0-9]*(Z|[-+][:0-9]+)?)?"
            wrong = f"{text} NOT SIMILAR TO '{shape}' OR {self.value} IS NULL"
        self.unreadable = [f"{name} IS NOT NULL AND ({wrong})"]
        codes = (self._compare("=", day) for day in field.blanks)
        self.blank = " OR ".join([f"{name} IS NULL", *codes])

    def _compare(self, op: str, limit: Any) -> str:
        return f"{self.value} {op} TIMESTAMP '{self.field.plain(limit)}'"


class TextDateCell(Cell):
    """Dates and times as ISO text, which is all that SQLite has for them."""

    def __init__(self, field: Field, dialect: Dialect) -> None:
        super().__init__(field, dialect)
        text = f"REPLACE({self.text}, 'T', ' ')"
        if dialect == "sqlite":
            zoned = f"strftime('%Y-%m-%d %H:%M:%f', {self.name})"
            self.value = f"CASE WHEN {text} GLOB '*:*[Z+-]*' THEN {zoned} ELSE {text} END"
            day = f"SUBSTR({text}, 1, 10)"
            fits = f"{text} GLOB '{_DAY}*' AND date({day}, '+0 days') = {day} AND {zoned} > ''"
        else:  # The two share no function for offsets, so only UTC's can be read.
            self.value = f"REPLACE(REPLACE(REPLACE({text}, '+00:00', ''), '+00', ''), 'Z', '')"
            month, day, rest = (f"SUBSTR({self.value}, {part})" for part in ("6, 2", "9, 2", "11"))
            last = "CASE {} WHEN '02' THEN '29' {} ELSE '31' END".format(
                month, " ".join(f"WHEN '{short:02}' THEN '30'" for short in (4, 6, 9, 11))
            )
            fits = (
                f"{text} GLOB '{_DAY}*' AND {month} BETWEEN '01' AND '12' "
                f"AND {day} BETWEEN '01' AND {last} "
                f"AND ({rest} = '' OR {rest} GLOB ' {_CLOCK}*' "
                f"AND RTRIM({rest}, ':.0123456789') = ' ')"
            )
        self.unreadable = [f"{self.name} IS NOT NULL AND ({fits}) IS NOT TRUE"]
        codes = (
            f"({self._compare('>=', day)} AND {self._compare('<=', day)})" for day in field.blanks
        )
        self.blank = " OR ".join([f"{self.name} IS NULL", *codes])

    def _compare(self, op: str, limit: Any) -> str:
        """Of a moment's spellings, the shortest sorts first and the longest last."""
        moment: datetime = self.field.plain(limit)
        longest = moment.isoformat(" ", "microseconds") + "000"
        shortest = longest.rstrip("0").rstrip(".").removesuffix(":00").removesuffix(" 00:00")
        return f"{self.value} {op} {sql_text(longest if op == '<=' else shortest, self.dialect)}"


def make_cell(field: Field, dialect: Dialect) -> Cell:
    if field.holds == "level":
        return LevelCell(field, dialect)
    if field.holds == "date":
        return (TextDateCell if dialect in (None, "sqlite") else TypedDateCell)(field, dialect)
    return (TruthCell if field.holds == "truth" else NumberCell)(field, dialect)
