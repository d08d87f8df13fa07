"""What the readers of single cells share: blanks, rival readings, and errors with a place."""

from collections.abc import Mapping
from dataclasses import dataclass, field

import polars as pl

from monograde.errors import AmbiguousFileError, TableError
from monograde.tables.names import quoted, spelling

_SHEET_ERRORS = ["#n/a", "#div/0!", "#name?", "#null!", "#num!", "#ref!", "#spill!", "#value!"]
BLANK_WORDS = frozenset(
    ["", "?", "na", "n/a", "n.a.", "<na>", "nan", "nat", "null", *"-–—.", *_SHEET_ERRORS]
)


class CellError(TableError):
    """A fault in one cell, whose text is `value`. `row` counts the frame's rows from 0."""

    row: int
    column: str
    value: str

    @classmethod
    def at(
        cls, cells: pl.Series, row: int, problem: str, remedy: str = "", setting: str = ""
    ) -> "CellError":
        """The error for `cells[row]`. `problem` goes on from the cell's value: "is no number"."""
        cell = cells[row]
        subject = "the cell" if cell is None else quoted(cell)
        error = cls(f"{subject} {problem}", remedy=remedy, setting=setting)
        error.row, error.column = row, cells.name.strip()
        error.value = "" if cell is None else spelling(cell)
        return error.placed(f"Data row {row + 1}")

    def placed(self, place: str) -> "CellError":
        """Say where the row is, now that more is known: "loans.csv, line 7"."""
        self.place = f"{place}, column {quoted(self.column)}"
        return self


class AmbiguousCellError(CellError, AmbiguousFileError):
    """A cell with two readings, and nothing to decide between them."""


def choice_error(
    cause: str, place: str, setting: str, choices: Mapping[str, object], remedy: str
) -> AmbiguousFileError:
    """The error that a value of a `[file]` setting mends. `choices` has each under its label."""
    values, labels = list(choices.values()), list(choices)
    return AmbiguousFileError(cause, setting, values, labels=labels, place=place, remedy=remedy)


@dataclass(frozen=True)
class Readings:
    """A column read under two rival conventions: "." and ",", or "day" and "month" first.

    A cell that only one convention can read has that reading in both series, and the convention
    is then in `shown`. So the series differ exactly at the ambiguous cells, and are null exactly
    at the blank and the unreadable ones.
    """

    first: pl.Series
    second: pl.Series
    shown: frozenset[str] = field(default_factory=frozenset)
    bare: bool = False  # whether it is known that no cell has a unit

    @classmethod
    def of_rivals(cls, rivals: dict[str, pl.Series]) -> "Readings":
        """Join the readings under two conventions, each null where it fails."""
        (one, first), (other, second) = rivals.items()
        first_filled, second_filled = first.fill_null(second), second.fill_null(first)
        needed = {one: second.null_count(), other: first.null_count()}
        shown = (name for name, nulls in needed.items() if nulls > first_filled.null_count())
        return cls(first_filled, second_filled, frozenset(shown))

    def first_ambiguous(self) -> int | None:
        """The first row whose two readings differ."""
        return None if self.first is self.second else first_true(self.first != self.second)


def first_true(mask: pl.Series) -> int | None:
    """The first row at which `mask` holds."""
    return mask.arg_true()[0] if mask.any() else None


def without_blanks(text: pl.Series, codes: frozenset[str] = frozenset()) -> pl.Series:
    """Trimmed text, null where it is one of the usual words for a blank or one of `codes`."""
    text = text.str.strip_chars()
    return text.set(text.str.to_lowercase().is_in(list(BLANK_WORDS | codes)).fill_null(False), None)
