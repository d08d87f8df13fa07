"""Names, text and numbers as SQL that each database reads exactly."""

import math
import sqlite3
from collections.abc import Iterable
from contextlib import closing
from typing import Literal

import numpy as np

from monograde.handover.thresholds import least_float, roundest

Dialect = Literal["sqlite", "duckdb", "postgres"] | None  # None: what SQLite and DuckDB share


def sql_name(name: str, dialect: Dialect) -> str:
    # SQLite takes a name in double quotes for text if no column has it.
    mark = "`" if dialect == "sqlite" else '"'
    return mark + name.replace(mark, 2 * mark) + mark


def sql_text(text: str, dialect: Dialect) -> str:
    quoted = "'" + text.replace("'", "''") + "'"
    if dialect == "postgres" and "\\" in text:  # A server's setting decides what '\' means.
        return "E" + quoted.replace("\\", "\\\\")
    return quoted


def sql_list(texts: Iterable[str], dialect: Dialect) -> str:
    return f"({', '.join(sql_text(text, dialect) for text in dict.fromkeys(texts))})"


def sql_number(value: int | float, dialect: Dialect) -> str:
    text = repr(value)
    if isinstance(value, int) or len(text) <= 6 or dialect == "postgres":
        return text.removesuffix(".0")
    if dialect != "duckdb":
        # SQLite reads about one long decimal in 3,000 as the neighbouring float, and 19 digits
        # exactly.
        with closing(sqlite3.connect(":memory:")) as sqlite:
            if sqlite.execute("SELECT CAST(? AS REAL)", [text]).fetchone() != (value,):
                return f"{value:.18e}"
    # Without an exponent, DuckDB takes a long number for a decimal, and may round it twice.
    return f"{text}e0" if len(text) > 16 and "e" not in text else text.removesuffix(".0")


def sql_float(value: float, dialect: Dialect) -> str:
    """Of the type that floats have, so that nothing is worked out in whole numbers."""
    if dialect == "postgres":
        return f"FLOAT8 '{str(value).replace('inf', 'Infinity')}'"
    text = str(value).replace("inf", "9e999") if math.isinf(value) else sql_number(value, dialect)
    return text if "e" in text else f"{text}e0"


def as_float(limit: int | float, op: str) -> int | float:
    """A limit that a float can hold, and that parts floats as `limit` does."""
    if abs(limit) < 2**53:
        return limit
    return -least_float(-limit, False) if op == "<=" else least_float(limit, False)


def as_float32(limit: int | float, op: str) -> np.float32:
    """The 32-bit float that parts the others as `limit` parts their digits."""
    if op == "<=":
        return -as_float32(-limit, ">=")
    with np.errstate(over="ignore"):
        first = np.float32(limit)
    return np.nextafter(first, np.float32(np.inf)) if float(str(first)) < limit else first


def for_float32(limit: int | float, op: str) -> int | float:
    """A limit that parts 32-bit floats as `limit` parts their digits, even once they are widened.

    >>> for_float32(0.1, "<="), for_float32(0.1, ">="), for_float32(0.5, "<=")
    (0.100000005, 0.1, 0.5)
    """
    if op == "<=":
        return -for_float32(-limit, ">=") + 0
    first = as_float32(limit, op)
    before = np.nextafter(first, np.float32(-np.inf))
    low, high = max(float(before), float(str(before))), min(float(first), float(str(first)))
    return limit if low < limit <= high else roundest(low, high)
