"""Names, text and numbers as SQL that each database reads exactly."""

import sqlite3
import string
from collections.abc import Iterable
from contextlib import closing
from typing import Literal

import numpy as np

from monograde.handover.thresholds import roundest

Dialect = Literal["sqlite", "duckdb", "postgres"] | None  # None: what SQLite and DuckDB share

_ASCII_LOWER = str.maketrans(string.ascii_uppercase, string.ascii_lowercase)


def sql_name(name: str, dialect: Dialect) -> str:
    # SQLite takes a name in double quotes for text if no column has it.
    mark = "`" if dialect == "sqlite" else '"'
    return mark + name.replace(mark, 2 * mark) + mark


def sql_text(text: str, dialect: Dialect) -> str:
    quoted = "'" + text.replace("'", "''") + "'"
    if dialect == "postgres" and "\\" in text:  # A server's setting decides what '\' means.
        return "E" + quoted.replace("\\", "\\\\")
    return quoted


def sql_words(forms: Iterable[str], dialect: Dialect) -> str:
    """The forms as LOWER(TRIM()) leaves them, whether it lowers A to Z or every letter."""
    words = (
        word
        for form in forms
        for trimmed in (form.strip(" "), form.strip())
        for word in (trimmed.translate(_ASCII_LOWER), "".join(c.lower()[0] for c in trimmed))
    )
    return f"({', '.join(sql_text(word, dialect) for word in dict.fromkeys(words))})"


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


def for_float32(limit: int | float, op: str) -> int | float:
    """A limit that parts 32-bit floats as `limit` parts their digits, even once they are widened.

    >>> for_float32(0.1, "<="), for_float32(0.1, ">="), for_float32(0.5, "<=")
    (0.100000005, 0.1, 0.5)
    """
    if op == "<=":
        return -for_float32(-limit, ">=") + 0
    first = np.float32(limit)
    if float(str(first)) < limit:
        first = np.nextafter(first, np.float32(np.inf))
    before = np.nextafter(first, np.float32(-np.inf))
    low, high = max(float(before), float(str(before))), min(float(first), float(str(first)))
    return limit if low < limit <= high else roundest(low, high)
