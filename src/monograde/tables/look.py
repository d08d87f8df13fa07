"""How a table looked to its user, so that its values can be shown and written that way again.

Showing a value loads no table library, so what reads cells imports its own.
"""

from __future__ import annotations

import math
import re
from collections.abc import Mapping
from contextlib import suppress
from dataclasses import asdict, dataclass, field, replace
from datetime import date, datetime, time, timedelta
from decimal import ROUND_HALF_UP, Decimal
from typing import TYPE_CHECKING, Any

from monograde.tables.formats import (
    TEXT,
    TRUTH,
    WORKED_OUT,
    clock_text,
    conventions_of,
    date_text,
    infinite_text,
    is_fixed,
    number_format,
)
from monograde.tables.names import column_key, find_name, match_key, twins
from monograde.tables.settings import FileSettings
from monograde.tables.spec import Spec

if TYPE_CHECKING:
    import polars as pl

    from monograde.tables.measures import Measure
    from monograde.tables.values import ValueReader

_SAMPLE_ROWS = 1_000
_TYPED_DIGITS = 10  # A number with more was worked out, and its last digits mean nothing.
_WORKED_DIGITS = 4  # that are shown of a formula's long number
_STORED = re.compile(r"-?(?:0|[1-9][0-9]{0,14})(?:\.[0-9]+)?")
_MOMENT = re.compile(r"[0-9]{4}-[0-9]{2}-[0-9]{2}(?:[T ][0-9:.]+)?")
_CLOCK = r"([0-9]{1,2}):([0-9]{2}):([0-9]{2}(?:\.[0-9]+)?)"
_SPAN = re.compile(rf"(?:(-?[0-9]{{1,8}}) days?, )?{_CLOCK}")
_DAYS = re.compile(rf"(-?[0-9]{{1,7}}(?:\.[0-9]+)?)(?: ?d(?:ays?)?(?:,? {_CLOCK})?)?")
_NEGATIVE = re.compile(r"-([0-9]{1,8}):([0-9]{2}):([0-9]{2}(?:\.[0-9]+)?)")
_INFINITE = re.compile(r"(-?)(?:inf(?:init[ey])?|∞)")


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
    decided: bool = False  # whether the cells or the settings show that mark
    point_by_default: bool = True  # whether 1.234 is a fraction where nothing else speaks
    sheet: str | None = None
    sheets: tuple[str, ...] = ()  # all that the workbook has
    measures: Mapping[str, Measure] = field(default_factory=dict)  # of columns that are all blank

    @classmethod
    def of(cls, frame: pl.DataFrame, spec: Spec | FileSettings | None = None) -> Look:
        """The look that a frame's own cells show, such as the % of "92%"."""
        return cls().completed(frame, spec)

    @classmethod
    def from_dict(cls, entries: Mapping[str, Any]) -> Look:
        """Read what `to_dict` gave."""
        return replace(cls(**entries), sheets=tuple(entries.get("sheets", ())))

    def to_dict(self) -> dict[str, Any]:
        """The look in plain JSON types."""
        return asdict(self) | {"sheets": list(self.sheets)}

    def renamed(self, columns: Mapping[str, str]) -> Look:
        """The look under new names for some columns, each given as old: new."""
        key = column_key(self.formats)
        new = {key(old): name for old, name in columns.items()}
        return replace(
            self,
            formats={new.get(key(name), name): code for name, code in self.formats.items()},
            places={new.get(key(name), name): n for name, n in self.places.items()},
            measures={new.get(key(name), name): m for name, m in self.measures.items()},
        )

    def knowing(self, column: str, measure: Measure, code: str) -> Look:
        """The look, told what a blank column held and how it was shown in an earlier table."""
        formats = {**self.formats, **({self._own_name(column): code} if code else {})}
        return replace(self, formats=formats, measures={**self.measures, column: measure})

    def with_copy(self, column: str, copy: str) -> Look:
        """The look, told of an added column that holds cells of another."""
        return replace(self, formats={**self.formats, copy: self.format(column)})

    def with_formulas(self, spec: Spec) -> Look:
        """The look, told which columns are worked out."""
        names = spec.formulas.texts
        return replace(
            self,
            formats={**self.formats, **dict.fromkeys(names, WORKED_OUT)},
            places={**self.places, **dict.fromkeys(names, _WORKED_DIGITS)},
        )

    def format(self, column: str) -> str:
        """A column's code, under the table's or the spec's spelling of its name; "" for none."""
        return self.formats.get(self._own_name(column), "")

    def _own_name(self, column: str) -> str:
        if column in self.formats or column in self.places:
            return column
        names = [*self.formats, *self.places]
        return next((name for name in names if match_key(name) == match_key(column)), column)

    def text(self, column: str, value: object) -> str:
        """One parsed value as the user saw it, with any digits that tell it from another.

        A blank is "", and text stays as it is.
        """
        code = self.format(column)
        if isinstance(value, str) and self.sheet and _STORED.fullmatch(value) and code != TEXT:
            value = float(value)  # a workbook's number among words
            code = "" if number_format(code).percent else code
        if value is None or (isinstance(value, float) and math.isnan(value)):
            return ""
        if isinstance(value, bool) or (code == TRUTH and value in (0, 1)):
            return "TRUE" if value else "FALSE"
        if isinstance(value, date):
            return date_text(value, code)
        if isinstance(value, time):
            return value.isoformat().removesuffix("" if "s" in code else ":00")
        if isinstance(value, timedelta) and code == WORKED_OUT and _reads_in_days(value):
            return str(value).removesuffix(", 0:00:00")
        if isinstance(value, timedelta):
            return clock_text(value, seconds=not code or "s" in code or code == WORKED_OUT)
        if code == WORKED_OUT and str(value) in ("inf", "-inf"):
            return infinite_text(float(str(value)))
        if not isinstance(value, int | float | Decimal) or not math.isfinite(value):
            return str(value)
        number, places = Decimal(str(value)), self.places.get(self._own_name(column))
        if number and not -9 < number.adjusted() < 16 and not isinstance(value, int):
            return str(value).replace(".", self.decimal)
        if places is not None and len(number.as_tuple().digits) > _TYPED_DIGITS:
            if code == WORKED_OUT:
                places = max(places - 1 - number.adjusted(), 2)
            number = Decimal(f"{number:.{places}f}")
        return number_format(code).text(number, self.decimal)

    def rounded(self, column: str, value: object) -> object:
        """A workbook's calculated number, cut as its cell shows it. This is for reading only.

        A number with a digit or two more than its format has was typed, and stays whole.

        >>> look = Look({"used": "0.0%"}, sheet="Loans")
        >>> look.rounded("used", 0.96158816), look.rounded("used", 0.9625)
        (0.962, 0.9625)
        """
        code = self.format(column)
        if not (
            self.sheet and isinstance(value, float) and math.isfinite(value) and is_fixed(code)
        ):
            return value
        style, number = number_format(code), Decimal(f"{value:.15g}")
        places = style.places + 2 * style.percent
        if -int(number.as_tuple().exponent) <= places + 2:
            return value
        return float(number.quantize(Decimal(1).scaleb(-places), ROUND_HALF_UP))

    def spell(self, column: str, value: object) -> str:
        """The same for an ordered column's value in a result, where dates and spans are text.

        >>> look = Look({"due": "dd/mm/yyyy"})
        >>> look.spell("due", "2024-03-25"), look.spell("outage", "1 day, 6:00:00")
        ('25/03/2024', '30:00:00')
        """
        if isinstance(value, str) and (span := _SPAN.fullmatch(value)):
            days, hours, minutes, seconds = (float(part or 0) for part in span.groups())
            if days or "h" in self.format(column):
                value = timedelta(days=days, hours=hours, minutes=minutes, seconds=seconds)
        elif isinstance(value, str) and _MOMENT.fullmatch(value):
            with suppress(ValueError):
                value = datetime.fromisoformat(value)
        return self.text(column, value)

    def read(self, column: str, typed: object, reader: ValueReader) -> Any:
        """The plain value of what a user typed for a column of `reader`, a `Coding`'s.

        It undoes `text`. A bare 25 for a column of percents raises a `CellError`, and so does all
        else that a new row would be refused for.
        """
        import polars as pl

        from monograde.tables.values import Habits

        name = find_name(list(reader.columns), column, "spec")
        own, style = reader.columns[name], number_format(self.format(column))
        if own.worked_out:
            measure = reader.original and reader.original.measures.get(name)
            if (value := _formula_value(typed, measure == "duration", self.decimal)) is not None:
                return value
            own = own.for_plain_values()
        if isinstance(typed, str) and not style.percent and not own.levels:
            typed = typed.strip().replace(style.before, "", 1).removesuffix(style.after.strip())
        habits = replace(self.guiding(reader).original or Habits())
        if name in habits.percent:  # What is typed needs its sign, however large the table's are.
            habits.largest = {}
        shown = frozenset([self.decimal] if style.grouped or self.decimal == "," else [])
        shown |= conventions_of(self.format(column))
        reader = replace(reader, columns={name: own}, original=habits, rest_of_file={name: shown})
        return reader.read(pl.DataFrame({name: [typed]}))[0].item()

    def guiding(self, reader: ValueReader) -> ValueReader:
        """The reader of new rows, told which columns were percents and what blank ones hold."""
        from monograde.tables.values import Habits

        sources = reader.formulas.sources
        percent = {name for name in sources if number_format(self.format(name)).percent}
        habits = reader.original or Habits()
        measures = {**self.measures, **habits.measures}
        told = replace(habits, percent=habits.percent | percent, measures=measures)
        return replace(reader, original=told) if percent or self.measures else reader

    def reading(self, reader: ValueReader) -> ValueReader:
        """The reader, set for the very table that has this look."""
        percent = frozenset(
            name for name, code in self.formats.items() if number_format(code).percent
        )
        return replace(
            reader,
            point_by_default=self.point_by_default,
            in_percent=percent if self.sheet else frozenset(),
        )

    def check(self, frame: pl.DataFrame, spec: Spec) -> None:
        """Refuse what `read_table` would: a 1.250 between semicolons is no fraction by custom."""
        from monograde.tables.values import ValueReader

        self.reading(ValueReader(spec.columns, spec.file)).read(frame)

    def completed(self, frame: pl.DataFrame, spec: Spec | FileSettings | None = None) -> Look:
        """This look, with what the frame's cells add to it."""
        import polars as pl

        from monograde.tables.cells import without_blanks
        from monograde.tables.frames import escaped
        from monograde.tables.notation import format_like, shown_conventions, telling_places

        settings = spec.file if isinstance(spec, Spec) else spec or FileSettings()
        frame = escaped(frame)
        head = frame.gather_every(1 + frame.height // _SAMPLE_ROWS)
        texts = [without_blanks(cells).drop_nulls() for cells in head.select(pl.col(pl.String))]
        shown = {cells.name: shown_conventions(cells) for cells in texts if len(cells)}
        ordered = set(map(match_key, spec.sources)) if isinstance(spec, Spec) else set()
        first = [marks for name, marks in shown.items() if match_key(name) in ordered]
        marks = {".", ","} & set().union(*first) or {".", ","} & set().union(*shown.values())
        usual = "," if self.separator == ";" else "."
        decided = len(marks) == 1 or settings.decimal is not None
        decimal = next(iter(marks)) if len(marks) == 1 else settings.decimal or usual
        formats = {cells.name: TRUTH for cells in head if cells.dtype == pl.Boolean}
        for cells in filter(len, texts):
            conventions = shown[cells.name] or settings.conventions
            if code := format_like(cells, decimal, conventions | (settings.conventions & {"m:ss"})):
                formats[cells.name] = code
        formats = {name.strip(): code for name, code in formats.items()}
        formats |= {n: code for n, code in self.formats.items() if code != TEXT or n not in formats}
        places = {
            cells.name.strip(): telling_places(cells, formats.get(cells.name.strip(), ""))
            for cells in frame.select(pl.col(pl.Float64))
            if any(len(repr(value)) > _TYPED_DIGITS for value in head[cells.name])
        }
        for name in twins(frame.columns):  # so that T does not take after t
            formats.setdefault(name.strip(), "")
        return replace(self, formats=formats, places=places, decimal=decimal, decided=decided)


def _reads_in_days(span: timedelta) -> bool:
    """Python writes minus 30 hours as "-2 days, 18:00:00", which people would misread."""
    return span.days > 0 or (span.days < 0 and span == timedelta(span.days))


def _formula_value(typed: object, is_duration: bool, decimal: str) -> float | timedelta | None:
    """What only a formula's column can be given: "infinite", "30 days", 30 or "-6:00:00"."""
    text = str(typed).strip().lower()
    if is_duration and (span := _DAYS.fullmatch(text.replace(decimal, ".", ":" not in text))):
        days, hours, minutes, seconds = (float(part or 0) for part in span.groups())
        return timedelta(days=days, hours=hours, minutes=minutes, seconds=seconds)
    if is_duration and (span := _NEGATIVE.fullmatch(text)):
        hours, minutes, seconds = map(float, span.groups())
        return -timedelta(hours=hours, minutes=minutes, seconds=seconds)
    end = not is_duration and _INFINITE.fullmatch(text)
    return float(f"{end[1]}inf") if end else None
