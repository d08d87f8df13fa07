"""Dates, times and durations as people write them."""

import re

import polars as pl

from monograde.errors import SpecError
from monograde.tables.cells import CellError, Readings, first_true
from monograde.tables.names import quoted

_MONTHS = ["jan", "feb", "mar", "apr", "may", "jun", "jul", "aug", "sep", "oct", "nov", "dec"]
_MONTH = (
    r"(?<name>jan(?:uary)?|feb(?:ruary)?|mar(?:ch)?|apr(?:il)?|may|june?|july?|aug(?:ust)?"
    r"|sep(?:t|tember)?|oct(?:ober)?|nov(?:ember)?|dec(?:ember)?)\.?"
)
_DAY = r"(?<day>[0-9]{1,2})(?:st|nd|rd|th|\.)?"
_YEAR = r"(?<year>[0-9]{4}|[0-9]{2})"
_WEEKDAY = r"(?:(?:mon|tue|wed|thu|fri|sat|sun)[a-z]*\.?,? )?"
_CLOCK = (
    r"(?<hour>[0-9]{1,4}):(?<minute>[0-5][0-9])"
    r"(?::(?<second>[0-5][0-9])(?:[.,](?<fraction>[0-9]{1,9}))?)? ?(?<half>[ap]m)?"
)
_ZONE = r" ?(?:z|utc|gmt)?(?:(?<zone_hour>[+-][0-9]{2}):?(?<zone_minute>[0-9]{2})?)?"
_TIME = rf"(?:(?:t|,? ){_CLOCK}{_ZONE})?"

# The spellings that have one reading, and the one that has two.
_CLEAR = (
    r"(?<year>[0-9]{4})[-/.](?<month>[0-9]{1,2})[-/.](?<day>[0-9]{1,2})",
    r"(?<year>[0-9]{4})[-/](?<month>[0-9]{2})",
    r"(?<month>[0-9]{1,2})/(?<year>[0-9]{4})",
    rf"{_DAY}[-/ ]?{_MONTH},?[-/ ]?{_YEAR}",
    rf"{_MONTH}[-/ ]{_DAY},?[-/ ]{_YEAR}",
    rf"{_MONTH},?[-/ ](?<year>[0-9]{{4}})",
)
_DAY_OR_MONTH_FIRST = (
    rf"(?<day>[0-9]{{1,2}})(?:[-/]|\. ?)(?<month>[0-9]{{1,2}})(?:[-/]|\. ?){_YEAR}"
)

_ISO = r"^[0-9]{4}-[0-9]{2}-[0-9]{2}$"  # the commonest spelling, which has a quick way
_USUAL_FORMAT = re.compile(r"%[dm][-/.]%[dm][-/.]%[yY]")  # It only chooses between two readings.
_YEAR_FIRST = (
    "may begin with its year. Write years with four digits, or set `date_format` in [file], such "
    'as "%y/%m/%d" or "%d/%m/%y".'
)
_CENTURY = "could be in either of two centuries. Write its year with four digits."


def read_dates(text: pl.Series, date_format: str | None = None) -> Readings:
    """Read trimmed text with the day first and with the month first. Time zones become UTC."""
    distinct = text.drop_nulls().unique(maintain_order=True)  # Dates repeat: read each once.
    try:
        found = _read_distinct(distinct, date_format)
    except CellError as error:
        raise CellError.at(text, text.index_of(distinct[error.row]) or 0, _CENTURY) from None
    if date_format is None and _year_may_come_first(distinct, found.first):
        raise CellError.at(text, text.index_of(distinct[0]) or 0, _YEAR_FIRST)
    places = text.cast(pl.Enum(distinct)).to_physical()
    return Readings(found.first.gather(places), found.second.gather(places), found.shown)


def _read_distinct(text: pl.Series, date_format: str | None) -> Readings:
    found = _by_format(text.set(~text.str.contains(_ISO), None), "%Y-%m-%d")
    if date_format and not _USUAL_FORMAT.match(date_format):
        found = _by_format(text, date_format).fill_null(found)
    lower = text.str.to_lowercase().str.replace_all(r"\s+", " ")

    def filled(parts: pl.DataFrame) -> pl.Series:
        if "%y" not in (date_format or ""):
            _refuse_unsure_century(parts["year"].set(found.is_not_null(), None), text)
        return found.fill_null(_moments(parts))

    for pattern in _CLEAR:
        if not found.has_nulls():
            return Readings(found, found)
        found = filled(_parts(lower, pattern))
    parts = _parts(lower, _DAY_OR_MONTH_FIRST)
    swapped = parts.rename({"day": "month", "month": "day"})
    return Readings.of_rivals({"day": filled(parts), "month": filled(swapped)})


def read_durations(text: pl.Series) -> Readings:
    """Read times of day, such as 9:30 pm, and spans, such as 36:15:00, as time from midnight."""
    parts = text.str.to_lowercase().str.extract_groups(f"^{_CLOCK}$").struct.unnest()
    spans = parts.select(pl.when(pl.col("hour").is_not_null()).then(_clock())).to_series()
    return Readings(spans, spans)


def formats_like(cell: str) -> list[str]:
    """The two values of `date_format` that would read an ambiguous date."""
    mark = next(character for character in cell if not character.isdigit())
    year = "%Y" if cell.split(mark)[-1].strip()[:4].isdigit() else "%y"
    return [mark.join(["%d", "%m", year]), mark.join(["%m", "%d", year])]


def _by_format(text: pl.Series, date_format: str) -> pl.Series:
    try:
        found = text.str.to_datetime(date_format, time_unit="us", strict=False)
    except pl.exceptions.PolarsError:
        raise SpecError(
            f'In [file], {quoted(date_format)} is no usable `date_format`. Try "%d/%m/%Y".'
        ) from None
    return found.dt.replace_time_zone(None)


def _parts(lower: pl.Series, pattern: str) -> pl.DataFrame:
    return lower.str.extract_groups(f"^{_WEEKDAY}{pattern}{_TIME}$").struct.unnest()


def _year_may_come_first(text: pl.Series, found: pl.Series) -> bool:
    """Whether cells like 24/01/15 span fewer years, and sort otherwise, if the year comes first."""
    if not text.str.contains(r"^[0-9]{2}[-/.][0-9]{2}[-/.][0-9]{2}$").all() or found.has_nulls():
        return False
    other = text.str.replace_all(r"[/.]", "-").str.to_date("%y-%m-%d", strict=False)
    if other.has_nulls() or other.rank().equals(found.rank()):
        return False
    return other.dt.year().n_unique() < found.dt.year().n_unique()


def _refuse_unsure_century(years: pl.Series, text: pl.Series) -> None:
    """Spreadsheets and POSIX disagree about the century of the years 30 to 68."""
    row = first_true((years.str.len_bytes() == 2) & years.cast(pl.Int32).is_between(30, 68))
    if row is not None:
        raise CellError.at(text, row, _CENTURY)


def _moments(parts: pl.DataFrame) -> pl.Series:
    """The date and time that each row of `parts` spells, or null if there is no such day."""
    year = pl.col("year").cast(pl.Int32)
    century = pl.when(pl.col("year").str.len_bytes() > 2).then(0).when(year < 69).then(2000)
    year = year + century.otherwise(1900)
    if "name" in parts.columns:
        month = pl.col("name").str.head(3).replace_strict(_MONTHS, range(1, 13))
    else:
        month = pl.col("month")
    day = pl.col("day") if "day" in parts.columns else pl.lit(1)
    date = pl.format("{}-{}-{}", year, month, day).str.to_date("%Y-%m-%d", strict=False)
    west = pl.col("zone_hour").str.starts_with("-").fill_null(False).cast(pl.Int64)
    zone = pl.duration(hours=_number("zone_hour"), minutes=_number("zone_minute") * (1 - 2 * west))
    moment = date.cast(pl.Datetime("us")) + _clock() - zone
    return parts.select(pl.when(_number("hour") <= 24).then(moment)).to_series()


def _clock() -> pl.Expr:
    hour, half = _number("hour"), pl.col("half")
    return pl.duration(
        hours=pl.when(half.is_null()).then(hour).otherwise(hour % 12 + 12 * (half == "pm")),
        minutes=_number("minute"),
        seconds=_number("second"),
        microseconds=pl.col("fraction").str.pad_end(6, "0").str.head(6).cast(pl.Int64).fill_null(0),
        time_unit="us",
    )


def _number(part: str) -> pl.Expr:
    return pl.col(part).cast(pl.Int64).fill_null(0)
