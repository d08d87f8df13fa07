"""How a table looked to its user, so that its values can be shown and written that way again."""

import math
import re
from collections.abc import Mapping
from contextlib import suppress
from dataclasses import asdict, dataclass, field, replace
from datetime import date, time, timedelta
from decimal import Decimal
from typing import Any

import polars as pl

from monograde.errors import MonogradeError
from monograde.tables.cells import without_blanks
from monograde.tables.dates import read_dates
from monograde.tables.formats import TRUTH, clock_text, date_text, number_format
from monograde.tables.names import find_name, match_key
from monograde.tables.numbers import CURRENCY, read_numbers
from monograde.tables.spec import FileSettings, Spec
from monograde.tables.values import Habits, ValueReader

_SAMPLE_ROWS = 1_000
_TYPED_DIGITS = 10  # A number with more was worked out, and its last digits mean nothing.
_NUMBER = (
    rf"^[-+−(]?(?<before>(?:{CURRENCY})\s?)?[-−]?(?<digits>[0-9.,'’\s]*[0-9])"
    rf"(?<after>\s?(?:{CURRENCY}|%))?[-)]?$"
)
_DATE = r"^[0-9]{1,2}([-/.])[0-9]{1,2}[-/.][0-9]{2}"


@dataclass(frozen=True)
class Look:
    """Each column's number format, a text file's marks, and a workbook's chosen sheet.

    >>> look = Look({"chance": "0%", "loan": '"$"#,##0'})
    >>> look.text("chance", 0.92), look.text("chance", 0.925), look.text("loan", 39500)
    ('92%', '92.5%', '$39,500')
    """

    formats: Mapping[str, str] = field(default_factory=dict)  # a spreadsheet's codes, by column
    places: Mapping[str, int] = field(default_factory=dict)  # decimals that tell all values apart
    separator: str | None = None
    decimal: str = "."
    sheet: str | None = None
    sheets: tuple[str, ...] = ()  # all that the workbook has

    @classmethod
    def of(cls, frame: pl.DataFrame, spec: Spec | FileSettings | None = None) -> "Look":
        """The look that a frame's own cells show, such as the % of "92%"."""
        return cls().completed(frame, spec)

    @classmethod
    def from_dict(cls, entries: Mapping[str, Any]) -> "Look":
        """Read what `to_dict` gave."""
        return replace(cls(**entries), sheets=tuple(entries.get("sheets", ())))

    def to_dict(self) -> dict[str, Any]:
        """The look in plain JSON types."""
        return asdict(self) | {"sheets": list(self.sheets)}

    def renamed(self, columns: Mapping[str, str]) -> "Look":
        """The look under new names for some columns, each given as old: new."""
        new = {match_key(old): name for old, name in columns.items()}
        return replace(
            self,
            formats={new.get(match_key(name), name): code for name, code in self.formats.items()},
            places={new.get(match_key(name), name): n for name, n in self.places.items()},
        )

    def format(self, column: str) -> str:
        """A column's code, under the table's or the spec's spelling of its name; "" for none."""
        return _under(self.formats, column) or ""

    def text(self, column: str, value: object) -> str:
        """One parsed value as the user saw it, with any digits that tell it from another.

        A blank is "", and text stays as it is.
        """
        code = self.format(column)
        if value is None or (isinstance(value, float) and math.isnan(value)):
            return ""
        if isinstance(value, bool) or (code == TRUTH and value in (0, 1)):
            return "TRUE" if value else "FALSE"
        if isinstance(value, date):
            return date_text(value, code)
        if isinstance(value, time):
            return value.isoformat().removesuffix("" if "s" in code else ":00")
        if isinstance(value, timedelta):
            return clock_text(value, seconds=not code or "s" in code)
        if not isinstance(value, int | float | Decimal) or not math.isfinite(value):
            return str(value)
        number, places = Decimal(str(value)), _under(self.places, column)
        if number and not -9 < number.adjusted() < 21 and not isinstance(value, int):
            return str(value).replace(".", self.decimal)
        if places is not None and len(number.as_tuple().digits) > _TYPED_DIGITS:
            number = Decimal(f"{number:.{places}f}")
        return number_format(code).text(number, self.decimal)

    def read(self, column: str, typed: object, reader: ValueReader) -> Any:
        """The plain value of what a user typed for a column of `reader`, a `Coding`'s.

        It undoes `text`. A bare 25 for a column of percents raises a `CellError`, and so does all
        else that a new row would be refused for.
        """
        name, style = (
            find_name(list(reader.columns), column, "spec"),
            number_format(self.format(column)),
        )
        if isinstance(typed, str) and not style.percent and not reader.columns[name].levels:
            typed = typed.strip().replace(style.before, "", 1).removesuffix(style.after.strip())
        reader = replace(self.guiding(reader), columns={name: reader.columns[name]})
        shown = frozenset([self.decimal] if style.grouped or self.decimal == "," else [])
        if order := re.match("d+[-/.]m|m+[-/.]d", self.format(column).replace("\\", "")):
            shown = frozenset(["day" if order[0][0] == "d" else "month"])
        return (
            replace(reader, rest_of_file={name: shown})
            .read(pl.DataFrame({name: [typed]}))[0]
            .item()
        )

    def guiding(self, reader: ValueReader) -> ValueReader:
        """The reader of new rows, told which columns the table showed as percents."""
        percent = {name for name in reader.columns if number_format(self.format(name)).percent}
        habits = reader.original or Habits()
        told = replace(
            habits, percent=habits.percent | percent, above_one=habits.above_one - percent
        )
        return replace(reader, original=told) if percent else reader

    def completed(self, frame: pl.DataFrame, spec: Spec | FileSettings | None = None) -> "Look":
        """This look, with what the frame's cells add to it."""
        settings = spec.file if isinstance(spec, Spec) else spec or FileSettings()
        head = frame.gather_every(1 + frame.height // _SAMPLE_ROWS)
        texts = [without_blanks(cells).drop_nulls() for cells in head.select(pl.col(pl.String))]
        shown = {cells.name: _conventions(cells) for cells in texts if len(cells)}
        marks = {".", ","} & frozenset().union(*shown.values())
        usual = "," if self.separator == ";" else "."
        decimal = marks.pop() if len(marks) == 1 else settings.decimal or usual
        formats = {cells.name: TRUTH for cells in head if cells.dtype == pl.Boolean}
        for cells in filter(len, texts):
            if code := _code(cells, decimal, shown[cells.name] or settings.conventions):
                formats[cells.name] = code
        formats |= self.formats
        places = {
            cells.name: _telling_places(cells, formats.get(cells.name, ""))
            for cells in frame.select(pl.col(pl.Float64))
            if any(len(repr(value)) > _TYPED_DIGITS for value in head[cells.name])
        }
        return replace(self, formats=formats, places=places, decimal=decimal)


def _under(by_name: Mapping[str, Any], column: str) -> Any:
    if column in by_name:
        return by_name[column]
    return next((v for name, v in by_name.items() if match_key(name) == match_key(column)), None)


def _conventions(text: pl.Series) -> frozenset[str]:
    """The decimal mark that a column of numbers shows, or the order that one of dates does."""
    with suppress(MonogradeError):
        if text.str.contains(_DATE).all() and not (found := read_dates(text)).first.has_nulls():
            return found.shown
        if text.str.contains(_NUMBER).all():
            return read_numbers(text).shown
    return frozenset()


def _code(text: pl.Series, decimal: str, shown: frozenset[str]) -> str:
    """The code under which values would look like these cells, or "" if they need none."""
    if text.str.to_lowercase().is_in(["true", "false"]).all():
        return TRUTH
    if text.str.contains("^[0-9]+:[0-9]{2}$").all():
        return "[h]:mm"
    if text.str.contains(_DATE).all() and len(order := shown & {"day", "month"}) == 1:
        parts = ["dd", "mm", "yyyy"] if "day" in order else ["mm", "dd", "yyyy"]
        return text.str.extract(_DATE)[0].join(parts)
    parts_of = text.str.extract_groups(_NUMBER).struct.unnest().drop_nulls("digits")
    if 2 * len(parts_of) <= len(text):
        return ""
    before, after = (next(iter(parts_of[side].drop_nulls()), "") for side in ("before", "after"))
    digits = parts_of["digits"].str.split_exact(decimal, 1).struct.unnest()
    places = digits[:, 1].str.len_chars().fill_null(0)
    code = "#,##0" if digits[:, 0].str.contains("[^0-9]").any() else "0"
    code += "." + "0" * places[0] if places.n_unique() == 1 and places[0] else ""
    after = after if after.endswith("%") else f'"{after}"'
    code = f'"{before}"{code}{after}'.replace('""', "")
    return "" if code == "0" else code


def _telling_places(numbers: pl.Series, code: str) -> int:
    """The fewest decimals that keep all values apart, and no fewer than the format shows."""
    style, distinct = number_format(code), numbers.filter(numbers.is_finite()).unique().sort()
    gap = distinct.diff().min() if len(distinct) > 1 else 1
    needed = 1 - Decimal(str(gap)).adjusted() if len(distinct) > 10_000 else 0
    places = max(needed, style.places + 2 * style.percent if code else 4)
    while places < 17 and distinct.round(places).n_unique() < len(distinct):
        places += 1
    return places if places < 17 else 330
