"""Dates, times and durations as people write them."""

import re

import polars as pl

from monograde.errors import SpecError
from monograde.tables.cells import CellError, Readings, first_true
from monograde.tables.names import quoted

_CLOCK = (
    r"(?<hour>[0-9]{1,4}):(?<minute>[0-5][0-9])"
    r"(?::(?<second>[0-5][0-9]))?(?:[.,](?<fraction>[0-9]{1,9}))? ?(?<half>[ap]m)?"
)
_MOMENT = (
    r"^(?:(?:mon|tue|wed|thu|fri|sat|sun)[a-z]*\.?,? )?(?<date>.+?)"
    rf"(?:(?:t|,? ){_CLOCK} ?(?:z|utc|gmt)?(?<zone>[+-][0-9]{{2}}(?::?[0-9]{{2}})?)?)?$"
)
# These rewrite any spelling of a day as three parts, of which a year has four digits.
_REWRITES = (
    (r"^([0-9]{4})[-/]([0-9]{2})$", "$1-$2-1"),
    (r"^([0-9]{1,2})/([0-9]{4})$", "$2-$1-1"),
    (r"^([a-z]+)\W+([0-9]{4})$", "1-$1-$2"),
    (r"([0-9])(?:st|nd|rd|th)\b|(sep)t\b", "$1$2"),
    (r"([a-z]+)", "-$1-"),
    (r"[-/., ]+", "-"),
    (r"^-", ""),
    (r"^(.{1,2}|[a-z]+)-(\w+)-(69|[7-9][0-9])$", "$1-$2-19$3"),
    (r"^(.{1,2}|[a-z]+)-(\w+)-([0-9]{2})$", "$1-$2-20$3"),
)
_UNSURE_YEAR = r"^(?:[0-9]{1,2}|[a-z]+)\D.*\D(?:[345][0-9]|6[0-8])$"  # Programs disagree on these.
_USUAL_FORMAT = re.compile(r"%[dm][-/.]%[dm][-/.]%[yY]")  # It only chooses between two readings.


def read_dates(text: pl.Series, date_format: str | None = None) -> Readings:
    """Read trimmed text with the day first and with the month first. Time zones become UTC."""
    distinct = text.drop_nulls().unique(maintain_order=True)  # Dates repeat: read each once.
    found = _by_format(distinct.set(distinct.str.find("-").ne_missing(4), None), "%Y-%m-%d")
    if date_format and not _USUAL_FORMAT.match(date_format):
        found = _by_format(distinct, date_format).fill_null(found)
    both = Readings(found, found)
    if found.has_nulls():
        lower = distinct.str.to_lowercase().str.replace_all(r"\s+", " ")
        parts = lower.str.extract_groups(_MOMENT).struct.unnest()
        orders = {"day": "%d-%m-%Y", "month": "%m-%d-%Y"}
        both = Readings.of_rivals({o: found.fill_null(_moments(parts, orders[o])) for o in orders})
        unsure = (
            parts["date"].str.contains(_UNSURE_YEAR) & found.is_null() & both.first.is_not_null()
        )
        if "%y" not in (date_format or "") and (row := first_true(unsure)) is not None:
            raise _short_year(text, distinct[row], "could be in either of two centuries.")
    if date_format is None and _year_may_come_first(distinct, both.first):
        raise _short_year(text, distinct[0], "may begin with its year.")
    places = text.cast(pl.Enum(distinct)).to_physical()
    return Readings(both.first.gather(places), both.second.gather(places), both.shown)


def read_durations(text: pl.Series) -> Readings:
    """Read 55:35 as hours and as minutes; 1:12:40 and 9:30 pm (from midnight) have one reading.

    `shown` tells whether the column has cells of "two parts", and cells of "three parts".
    """
    parts = text.str.to_lowercase().str.extract_groups(f"^{_CLOCK}$").struct.unnest()
    spans = parts.select(pl.when(pl.col("hour").is_not_null()).then(_clock())).to_series()
    short = spans.is_not_null() & parts["second"].is_null() & parts["half"].is_null()
    minutes = parts.select(_clock(hour="", minute="hour", second="minute")).to_series()
    hours = spans.zip_with(~short | parts["fraction"].is_null(), minutes)  # 1:23.5 has seconds.
    shown = {"two parts": short.any(), "three parts": parts["second"].is_not_null().any()}
    return Readings(hours, minutes.zip_with(short, spans), frozenset(filter(shown.get, shown)))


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
            f"{quoted(date_format)} is no usable format for dates.",
            remedy='Under [file] in the spec, try date_format = "%d/%m/%Y".',
            setting="date_format",
        ) from None
    return found.dt.replace_time_zone(None)


def _short_year(text: pl.Series, cell: str, problem: str) -> CellError:
    remedy = 'Write years with four digits, or set a `date_format` such as "%d/%m/%y" under [file].'
    return CellError.at(text, text.index_of(cell) or 0, problem, remedy, "date_format")


def _year_may_come_first(text: pl.Series, found: pl.Series) -> bool:
    """Whether cells like 24/01/15 span fewer years, and sort otherwise, if the year comes first."""
    if not text.str.contains(r"^[0-9]{2}[-/.][0-9]{2}[-/.][0-9]{2}$").all() or found.has_nulls():
        return False
    other = text.str.replace_all(r"[/.]", "-").str.to_date("%y-%m-%d", strict=False)
    if other.has_nulls() or other.rank().equals(found.rank()):
        return False
    return other.dt.year().n_unique() < found.dt.year().n_unique()


def _moments(parts: pl.DataFrame, numeric_order: str) -> pl.Series:
    """The date and time that each row of `parts` spells, or null if there is no such day."""
    day = parts["date"].set(parts["date"].str.contains(r"^[0-9 ,]*$|^\W|^[^a-z]*,"), None)
    for pattern, new in _REWRITES:
        day = day.str.replace_all(pattern, new)
    spellings = {"%Y-%m-%d": "^[0-9]{4}"} | dict.fromkeys(
        ("%d-%B-%Y", "%B-%d-%Y", numeric_order), "-[0-9]{4}$"
    )
    days = (_by_format(day.set(~day.str.contains(spellings[f]), None), f) for f in spellings)
    zone = pl.col("zone").str.replace(":", "").str.pad_end(5, "0").cast(pl.Int64).fill_null(0)
    offset = pl.duration(minutes=zone.sign() * (zone.abs() // 100 * 60 + zone.abs() % 100))
    moment = pl.coalesce(*days) + _clock() - offset
    return parts.select(
        pl.when(
            _number("hour") <= 24, pl.col("fraction").is_null() | pl.col("second").is_not_null()
        ).then(moment)
    ).to_series()


def _clock(hour: str = "hour", minute: str = "minute", second: str = "second") -> pl.Expr:
    hours, half = _number(hour) if hour else pl.lit(0), pl.col("half")
    return pl.duration(
        hours=pl.when(half.is_null()).then(hours).otherwise(hours % 12 + 12 * (half == "pm")),
        minutes=_number(minute),
        seconds=_number(second),
        microseconds=pl.col("fraction").str.pad_end(6, "0").str.head(6).cast(pl.Int64).fill_null(0),
        time_unit="us",
    )


def _number(part: str) -> pl.Expr:
    return pl.col(part).cast(pl.Int64).fill_null(0)
