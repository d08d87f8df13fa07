"""How SQL reads numbers, durations and dates: by their value."""

from abc import abstractmethod
from datetime import datetime, timedelta
from typing import Any

from monograde.handover.conditions import COMPARISONS, Condition, as_limit
from monograde.handover.sql.cells import Cell
from monograde.handover.sql.literals import (
    Dialect,
    as_float,
    as_float32,
    for_float32,
    sql_float,
    sql_number,
    sql_text,
)
from monograde.handover.vocabulary import Unread, Vocabulary

_NUMBERS = "('integer', 'real', 'INTEGER', 'UINTEGER', 'FLOAT', 'DOUBLE', 'DECIMAL')"
_IS_FLOAT = "= ANY('{real,float8}'::REGTYPE[])"
_RECORD_TESTS = {">=": "record_ge", "<=": "record_le", "<": "record_lt"}
_DAY = "[0-9][0-9][0-9][0-9]-[01][0-9]-[0-3][0-9]"
_DAYS_BEFORE = "306337000031061092122153184214245275"  # each month, since the first of March
_CLOCK = "[0-2][0-9]:[0-5][0-9]"


class MeasuredCell(Cell):
    """It knows the codes that are values of its kind, such as a 999 that counts as 0."""

    def __init__(self, known: Vocabulary, dialect: Dialect) -> None:
        super().__init__(known, dialect)
        self.unreadable, empty = self._reading()
        kinds: Any = datetime if self.field.holds == "date" else int | float | timedelta
        values = [(as_limit(v), meant) for v, meant in known.values.items() if isinstance(v, kinds)]
        coded = [(self._between(value, value), meaning) for value, meaning in values]
        self.blank = " OR ".join([empty, *(test for test, m in coded if m == Unread.BLANK)])
        self.codes = [(test, meaning) for test, meaning in coded if not isinstance(meaning, Unread)]
        self.unreadable += [test for test, meaning in coded if meaning == Unread.DOUBTFUL]
        if most := self.field.largest_share:
            sound = [self.blank, *(test for test, _ in self.codes), self._between(-most, most)]
            self.unreadable.append(f"NOT ({' OR '.join(sound)})")

    def passes(self, test: Condition) -> str:
        if test.op not in COMPARISONS:
            return "FALSE" if test.op == "in" else "TRUE"
        passes, plain = self._compare(test.op, test.value), self.field.plain
        for coded, value in self.codes:
            counts = COMPARISONS[test.op](plain(value), plain(test.value))
            passes = f"({coded} OR {passes})" if counts else f"(NOT {coded} AND {passes})"
        return passes

    def amount(self) -> str:
        amounts = ((test, self.field.amount(value)) for test, value in self.codes)
        coded = " ".join(f"WHEN {t} THEN {sql_float(value, self.dialect)}" for t, value in amounts)
        return f"CASE {coded} ELSE {self._amount()} END" if coded else self._amount()

    def _between(self, low: Any, high: Any) -> str:
        return f"({self._compare('>=', low)} AND {self._compare('<=', high)})"

    @abstractmethod
    def _reading(self) -> tuple[list[str], str]:
        """The tests for a cell that holds no such value, and the one for an empty cell."""

    @abstractmethod
    def _compare(self, op: str, limit: Any) -> str: ...

    @abstractmethod
    def _amount(self) -> str:
        """As a float: a date in seconds since 1970."""


class NumberCell(MeasuredCell):
    """Numbers and seconds in SQLite and DuckDB. A 32-bit float goes by its digits."""

    def _reading(self) -> tuple[list[str], str]:
        name, kind = self.name, self.type
        if self.dialect == "sqlite":  # It stores NaN as NULL.
            return [f"{kind} IN ('text', 'blob') OR {name} IN (9e999, -9e999)"], f"{name} IS NULL"
        wrong = f"{kind} NOT LIKE '%INT' AND RTRIM({kind}, '(0123456789,)') NOT IN {_NUMBERS}"
        unreadable = f"{name} IS NOT NULL AND ({wrong} OR {self.text} LIKE '%nf')"
        return [unreadable], f"COALESCE({self.text}, 'nan') LIKE '%nan'"

    def _compare(self, op: str, limit: Any) -> str:
        if self.dialect != "duckdb" and self.field.float32:  # SQLite has widened them.
            limit = for_float32(limit, op)
        if self.dialect == "sqlite":
            near = limit if abs(limit) < 2**63 else as_float(limit, op)
            return f"{self.name} {op} {sql_number(near, self.dialect)}"
        value = f"CAST({self.name} AS DOUBLE)"
        if limit != int(limit) or abs(limit) > 2**24:
            value = self._by_digits()
        test = f"{value} {op} {sql_number(as_float(limit, op), self.dialect)}"
        if not 2**53 <= abs(limit) < 2**127:
            return test
        whole = f"CAST({self.name} AS HUGEINT) {op} {int(limit)}"
        return f"CASE WHEN {self.type} IN ('real', 'FLOAT', 'DOUBLE') THEN {test} ELSE {whole} END"

    def _amount(self) -> str:
        if self.dialect != "duckdb" and self.field.float32:
            return f"CAST(printf('%.7g', CAST({self.name} AS DOUBLE)) AS DOUBLE)"
        return f"CAST({self.name} AS DOUBLE)" if self.dialect == "sqlite" else self._by_digits()

    def _by_digits(self) -> str:
        value, digits = (f"CAST({form} AS DOUBLE)" for form in (self.name, self.text))
        return f"CASE WHEN {self.type} IN ('real', 'DOUBLE') THEN {value} ELSE {digits} END"


class PostgresNumberCell(MeasuredCell):
    """A float's text depends on `extra_float_digits`, and a cast is an error for some other types.
    Only within a record can it be compared as it is."""

    def _reading(self) -> tuple[list[str], str]:
        text = f"{self.name}::TEXT"
        # As JSON, NaN and the infinities are text. A float cannot hold the longest NUMERIC.
        wrong = f"jsonb_typeof(to_jsonb({self.name})) <> 'number' AND {text} <> 'NaN'"
        # The record of a domain matches no other, so its floats do go by their text.
        domain = (
            f"pg_typeof({self.name}) <> pg_typeof({self.own}) "
            f"AND pg_typeof({self.own}) {_IS_FLOAT} "
            "AND current_setting('extra_float_digits')::INTEGER < 1"
        )
        return [f"{wrong} OR LENGTH({text}) > 300", domain], f"COALESCE({text}, 'NaN') = 'NaN'"

    def _compare(self, op: str, limit: Any) -> str:
        name, kind = self.name, f"pg_typeof({self.name})"
        double, single = sql_number(as_float(limit, op), self.dialect), str(as_float32(limit, op))
        other = f"FLOAT8 {op} {double}" if abs(limit) < 2**53 else f"NUMERIC {op} {int(limit)}"
        return (
            f"CASE WHEN {kind} {_IS_FLOAT} THEN {_RECORD_TESTS[op]}(ROW({name}), CASE {kind} "
            f"WHEN 'real'::REGTYPE THEN ROW(REAL '{single}') ELSE ROW(FLOAT8 '{double}') END) "
            f"ELSE {name}::TEXT::{other} END"
        )

    def _amount(self) -> str:
        return f"{self.name}::TEXT::FLOAT8"


class TypedDateCell(MeasuredCell):
    """Dates and times in DuckDB and PostgreSQL. A time without a zone is taken as UTC."""

    def _reading(self) -> tuple[list[str], str]:
        text = self.text
        if self.dialect == "postgres":
            self.value = (
                f"CASE WHEN {self.type} = 'timestamp with time zone' "
                f"THEN {text}::TIMESTAMPTZ AT TIME ZONE 'UTC' ELSE {text}::TIMESTAMP END"
            )
            wrong = f"{self.type} !~ '^(date|timestamp.*zone)$' OR {text} !~ '^{_DAY}'"
        else:
            self.value = (
                f"CASE WHEN regexp_matches({text}, ':.*[-+Z]') "
                f"THEN make_timestamp(epoch_us(TRY_CAST({text} AS TIMESTAMPTZ))) "
                f"ELSE TRY_CAST({text} AS TIMESTAMP) END"
            )
            shape = f"{_DAY}([ T]{_CLOCK}(:[0-5][0-9]([.][0-9]+)?)?(Z|[-+][:0-9]+)?)?"
            wrong = f"{text} NOT SIMILAR TO '{shape}' OR {self.value} IS NULL"
        return [f"{self.name} IS NOT NULL AND ({wrong})"], f"{self.name} IS NULL"

    def _compare(self, op: str, limit: Any) -> str:
        return f"{self.value} {op} TIMESTAMP '{self.field.plain(limit)}'"

    def _amount(self) -> str:
        return f"date_part('epoch', {self.value})"


class TextDateCell(MeasuredCell):
    """Dates and times as ISO text, which is all that SQLite has for them."""

    def _reading(self) -> tuple[list[str], str]:
        text = f"REPLACE({self.text}, 'T', ' ')"
        if self.dialect == "sqlite":
            zoned = f"strftime('%Y-%m-%d %H:%M:%f', {self.name})"
            self.value = f"CASE WHEN {text} GLOB '*:*[Z+-]*' THEN {zoned} ELSE {text} END"
        else:  # The two share no function for offsets, so only UTC's can be read.
            self.value = f"REPLACE(REPLACE(REPLACE({text}, '+00:00', ''), '+00', ''), 'Z', '')"
        month, day = f"SUBSTR({text}, 6, 2)", f"SUBSTR({text}, 9, 2)"
        leap = f"{text} GLOB '??[02468][048]*' OR {text} GLOB '??[13579][26]*'"
        last = (
            f"CASE WHEN {month} IN ('04', '06', '09', '11') THEN '30' "
            f"WHEN {month} <> '02' THEN '31' WHEN {leap} THEN '29' ELSE '28' END"
        )
        rest, seconds = f"SUBSTR({self.value}, 11)", f"SUBSTR({self.value}, 17)"
        clock = (
            f"{rest} GLOB ' {_CLOCK}*' AND {rest} < ' 24' AND ({seconds} = '' "
            f"OR {seconds} GLOB ':[0-5][0-9]' OR {seconds} GLOB ':[0-5][0-9].[0-9]*' "
            f"AND LENGTH(RTRIM({seconds}, '0123456789')) = 4)"
        )
        fits = (
            f"{text} GLOB '{_DAY}*' AND {month} BETWEEN '01' AND '12' "
            f"AND {day} BETWEEN '01' AND {last} AND ({rest} = '' OR {clock})"
        )
        return [f"{self.name} IS NOT NULL AND ({fits}) IS NOT TRUE"], f"{self.name} IS NULL"

    def _compare(self, op: str, limit: Any) -> str:
        """Of a moment's spellings, the shortest sorts first and the longest last."""
        moment: datetime = self.field.plain(limit)
        longest = moment.isoformat(" ", "microseconds") + "000"
        shortest = longest.rstrip("0").rstrip(".").removesuffix(":00").removesuffix(" 00:00")
        return f"{self.value} {op} {sql_text(longest if op == '<=' else shortest, self.dialect)}"

    def _amount(self) -> str:
        """SQLite and DuckDB share no function for it. Here a year ends with its leap day."""
        if self.dialect == "sqlite":
            fraction = f"CAST('0' || SUBSTR({self.value}, 20) AS DOUBLE)"
            return f"(strftime('%s', SUBSTR({self.value}, 1, 19)) + {fraction})"

        def part(start: int, length: int, kind: str = "INTEGER") -> str:
            text = self.text if start < 12 else self.value
            return f"CAST('0' || SUBSTR({text}, {start}, {length}) AS {kind})"

        month = part(6, 2)
        year = f"({part(1, 4)} - CAST({month} < 3 AS INTEGER))"
        leaps = [f"({year} - {year} % {every}) / {every}" for every in (4, 100, 400)]
        before = f"CAST(SUBSTR('{_DAYS_BEFORE}', 3 * {month} - 2, 3) AS INTEGER)"
        days = f"365 * {year} + {leaps[0]} - {leaps[1]} + {leaps[2]} + {before} + {part(9, 2)}"
        clock = f"3600 * {part(12, 2)} + 60 * {part(15, 2)} + {part(18, 9, 'DOUBLE')}"
        return f"(86400e0 * ({days} - 719469) + {clock})"
