"""The spec's columns as the page draws them: each on one line, in the user's own spelling."""

from dataclasses import dataclass

import numpy as np
import polars as pl

from monograde.project import Project
from monograde.tables import Column, find_column
from monograde.tables.names import spelling
from monograde.web import Json

SAMPLE = 1_000  # rows that tell a column's typical value
LONGEST_TEXT = 2_000  # characters of one cell that are sent to the page


def text(cell: object) -> str | None:
    """A cell as the page shows it."""
    if cell is None:
        return None
    if isinstance(cell, pl.Series):  # a list in a Parquet file
        cell = cell.to_list()
    rounded = isinstance(cell, float) and not cell.is_integer()
    whole = f"{cell:.12g}" if rounded else spelling(cell)
    return whole if len(whole) <= LONGEST_TEXT else whole[:LONGEST_TEXT] + "…"


@dataclass(frozen=True)
class Axis:
    """One column of the spec, with its cells as they came and parsed."""

    name: str
    column: Column
    cells: pl.Series
    plain: pl.Series

    @property
    def measured(self) -> bool:
        return self.column.kind in ("up", "down")

    def text(self, row: int) -> str | None:
        """A number as it was written (15%, $1,200), or a level as it was declared."""
        if self.plain[row] is None:
            return None
        return text(self.cells[row] if self.measured else self.plain[row])

    def places(self, rows: np.ndarray | None = None) -> np.ndarray:
        """float64: rising with the value itself, or with the level; NaN for a blank."""
        plain = self.plain if rows is None else self.plain.gather(rows)
        if self.column.levels:
            plain = plain.cast(pl.Enum(self._levels()))
        elif not self.measured:
            plain = plain.rank("dense")
        return plain.to_physical().cast(pl.Float64).to_numpy()

    def _levels(self) -> list[str]:
        """The levels in a line that keeps their order, even if that order is partial."""
        if not self.column.chains:
            return list(self.column.levels)
        return sorted(self.column.levels, key=lambda level: sum(self.column.heights[level]))

    def _typical(self) -> int | None:
        """A row that holds the median of an even sample; None if all are blank."""
        sample = self._sample()
        by_value = sample[np.argsort(self.places(sample))].tolist()
        return by_value[len(by_value) // 2] if by_value else None

    def _sample(self) -> np.ndarray:
        filled = self.plain.is_not_null().arg_true()
        return filled.gather_every(len(filled) // SAMPLE + 1).to_numpy()

    def _landmarks(self) -> list[int]:
        """The rows at a measured scale's left end, middle and right end; none if all are blank.

        The median is put in the middle, or one huge income would push all others to the left end.
        A median that is itself at an end is left out.
        """
        least, most, typical = self.plain.arg_min(), self.plain.arg_max(), self._typical()
        if least is None or most is None or typical is None:
            return []
        inside = self.plain[least] < self.plain[typical] < self.plain[most]
        rows = [least, typical, most] if inside else [least, most]
        return rows[::-1] if self.column.kind == "down" else rows

    def position(self, row: int) -> float | None:
        """Where a row's value lies, from 0 at the lowest grade's end to 1 at the highest's."""
        if self.column.kind == "same":
            return None
        if self.plain[row] is None:
            return {"lowest": 0.0, "highest": 1.0, None: None}[self.column.blank]
        if self.measured:
            sign = -1 if self.column.kind == "down" else 1
            here, *marks = sign * self.places(np.array([row, *self._landmarks()]))
        else:
            here, marks = self.places(np.array([row]))[0], [0, len(self.column.levels) - 1]
        if marks[0] == marks[-1]:
            return 0.5
        return float(np.interp(here, marks, np.linspace(0, 1, len(marks))))

    def describe(self) -> Json:
        """What the page needs to draw this column's scale, and to ask for a value of it."""
        marks = [self.text(row) for row in self._landmarks()] if self.measured else self._levels()
        typical = self._typical()
        return {
            "name": self.name,
            "kind": self.column.kind,
            "levels": self._levels(),
            "chains": self.column.chains,
            "lowest": marks[0] if marks else None,
            "middle": marks[1] if self.measured and len(marks) == 3 else None,
            "highest": marks[-1] if marks else None,
            "typical": None if typical is None else self.text(typical),
            "distinct": self.plain.gather(self._sample()).n_unique(),
        }


def axes(project: Project) -> dict[str, Axis]:
    table, plain = project.table, project.plain
    return {
        name: Axis(name, column, table[find_column(table, name)], plain[name])
        for name, column in project.spec.columns.items()
    }


def is_grid(project: Project) -> bool:
    """Whether the table is every combination of its columns' values, each once."""
    plain, combinations = project.plain, 1
    for values in plain:
        combinations *= values.n_unique()
        if combinations > len(plain):
            return False
    return combinations == len(plain) == plain.n_unique()
