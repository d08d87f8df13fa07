"""The spec's columns, each laid on one line and spelt as the user's table spells it."""

from dataclasses import dataclass
from functools import cached_property
from weakref import WeakKeyDictionary

import numpy as np
import polars as pl

from monograde.project.editions.edition import Edition
from monograde.tables import Column, Look, cells_of, find_column
from monograde.web.views import Json

SAMPLE = 1_000  # rows that tell a column's typical value
MOST_CHOICES = 1_000  # values of an unordered column that a menu offers
FEW_NUMBERS = 20  # a measured column with no more values than this lists them too
LONGEST_TEXT = 2_000  # characters of one cell that are shown


def cell_text(look: Look, column: str, cell: object, longest: int = LONGEST_TEXT) -> str | None:
    """A cell as the user saw it, cut to a length that a screen can hold; None for a blank."""
    whole = look.text(column, cell.to_list() if isinstance(cell, pl.Series) else cell)
    return (whole if len(whole) <= longest else whole[:longest] + "…") or None


def shown_text(look: Look, column: str, cell: object, longest: int = LONGEST_TEXT) -> str | None:
    """The same, with no more decimals than its format has. It is not to be read back."""
    return cell_text(look, column, look.rounded(column, cell), longest)


@dataclass(frozen=True)
class Axis:
    """One column of the spec. `heading` is its name in the table, and `plain` its parsed cells."""

    name: str
    heading: str
    column: Column
    plain: pl.Series
    look: Look

    @property
    def measured(self) -> bool:
        return self.column.measured

    def text(self, row: int) -> str | None:
        return self.show(self.plain[row])

    def show(self, value: object) -> str | None:
        """As its cell shows it. `spell` gives the digits that tell it from every other value."""
        return self.spell(self.look.rounded(self.name, value))

    def spell(self, value: object) -> str | None:
        """A parsed value, or one from a result, where dates and spans are text."""
        if self.plain.dtype.is_temporal():
            return self.look.spell(self.name, value) or None
        return cell_text(self.look, self.name, value)

    def heights(self, plain: pl.Series) -> np.ndarray:
        """float64: rising with the value itself, or with the level; NaN for a blank."""
        if self.column.levels:
            plain = plain.cast(pl.Enum(self._levels))
        elif not self.measured:
            plain = plain.str.to_lowercase().rank("dense")
        return plain.to_physical().cast(pl.Float64).to_numpy()

    @cached_property
    def _levels(self) -> list[str]:
        """The levels in a line that keeps their order, even if that order is partial."""
        if not self.column.chains or self.column.middle:
            return list(self.column.levels)
        return sorted(self.column.levels, key=lambda level: sum(self.column.heights[level]))

    @cached_property
    def _sample(self) -> np.ndarray:
        filled = self.plain.is_not_null().arg_true()
        return filled.gather_every(len(filled) // SAMPLE + 1).to_numpy()

    @cached_property
    def _typical(self) -> int | None:
        """A row that holds the median of an even sample; None if all are blank."""
        by_value = self._sample[np.argsort(self.heights(self.plain.gather(self._sample)))].tolist()
        return by_value[len(by_value) // 2] if by_value else None

    @cached_property
    def _landmarks(self) -> list[int]:
        """The rows at a measured scale's left end, middle and right end; none if all are blank.

        The median is put in the middle, or one huge income would push all others to the left end.
        A median that is itself at an end is left out.
        """
        finite = (
            self.plain.set(self.plain.is_infinite(), None)
            if self.plain.dtype.is_float()
            else self.plain
        )
        least, most, typical = finite.arg_min(), finite.arg_max(), self._typical
        if least is None or most is None or typical is None:
            return []
        inside = self.plain[least] < self.plain[typical] < self.plain[most]
        rows = [least, typical, most] if inside else [least, most]
        return rows[::-1] if self.column.kind == "down" else rows

    def position(self, value: object) -> float | None:
        """Where a plain value lies, from 0 at the lowest grade's end to 1 at the highest's."""
        if self.column.kind == "same" or self.column.middle:
            return None
        if value is None:
            return {"lowest": 0.0, "highest": 1.0, None: None}[self.column.blank]
        if self.measured:
            sign = -1 if self.column.kind == "down" else 1
            values = pl.Series([value, *self.plain.gather(self._landmarks)], strict=False)
            here, *marks = sign * self.heights(values)
        else:
            here, marks = self._levels.index(str(value)), [0, len(self._levels) - 1]
        if not marks or marks[0] == marks[-1]:
            return 0.5
        return float(np.interp(here, marks, np.linspace(0, 1, len(marks))))

    @cached_property
    def shown(self) -> Json:
        """What a screen needs to draw the column's scale, and to ask for a value of it."""
        marks = list(map(self.text, self._landmarks)) if self.measured else self._levels
        distinct = self.plain.gather(self._sample).n_unique()
        return {
            "name": self.name,
            "kind": self.column.kind,
            "measured": self.measured,
            "formula": self.column.formula,
            "range": list(dict.fromkeys(map(self.spell, self.column.middle))),  # best or worst
            "dated": self.plain.dtype in (pl.Date, pl.Datetime),
            "choices": self._levels or self._few_values(distinct),
            "chains": [list(chain) for chain in self.column.chains],
            "lowest": marks[0] if marks else None,  # at the lowest grade's end
            "middle": marks[1] if self.measured and len(marks) == 3 else None,
            "highest": marks[-1] if marks else None,
            "typical": None if self._typical is None else self.text(self._typical),
            "distinct": distinct,  # in a sample
        }

    def _few_values(self, in_sample: int) -> list[str]:
        most = FEW_NUMBERS if self.measured else MOST_CHOICES
        if in_sample > most or len(values := self.plain.drop_nulls().unique()) > most:
            return []
        if not self.measured:
            return sorted(values, key=str.casefold)
        return [self.spell(v) or "" for v in values.sort(descending=self.column.kind == "down")]


_AXES: WeakKeyDictionary[Edition, dict[str, Axis]] = WeakKeyDictionary()


def axes(edition: Edition) -> dict[str, Axis]:
    """An axis for each column of the spec."""
    return {name: every_axis(edition)[name] for name in edition.spec.columns}


def every_axis(edition: Edition) -> dict[str, Axis]:
    """Those, and one for each input of a formula. They last as long as their edition."""
    if edition not in _AXES:
        _AXES[edition] = {
            name: Axis(
                name,
                name if column.formula else find_column(edition.table, name),
                column,
                cells_of(edition.parsed, name),
                edition.look,
            )
            for name, column in (edition.spec.columns | edition.spec.sources).items()
        }
    return _AXES[edition]


def id_heading(edition: Edition) -> str | None:
    """The table's own name for the column of ids."""
    return edition.spec.id and find_column(edition.table, edition.spec.id)
