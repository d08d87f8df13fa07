"""What a column's own cells show of how it is written: its marks, its format and its decimals."""

from contextlib import suppress
from dataclasses import replace
from decimal import Decimal

import polars as pl

from monograde.errors import MonogradeError
from monograde.tables.dates import read_dates
from monograde.tables.formats import TRUTH, NumberFormat, number_format
from monograde.tables.numbers import CURRENCY, read_numbers

_NUMBER = rf"^[-+−(]?(?:(?:{CURRENCY})\s?)?[-−]?[0-9.,'’\s]*[0-9](?:\s?(?:{CURRENCY}|%))?[-)]?$"
_EXPONENT = r"^[-+]?[0-9.,]+[eE][-+]?[0-9]+$"
# 1.2.10 is the number of a section or a version.
_DATE = r"^(?:\d{1,2}[-/]\d{1,2}[-/]|\d{2}\.\d{2}\.|\d{1,2}\.\d{1,2}\.\d{2})\d{2}"


def shown_conventions(text: pl.Series) -> frozenset[str]:
    """The decimal mark that a column of numbers shows, or the order that one of dates does."""
    with suppress(MonogradeError):
        if text.str.contains(_DATE).all() and not (found := read_dates(text)).first.has_nulls():
            return found.shown
        if 2 * text.str.contains(f"{_NUMBER}|{_EXPONENT}").sum() > len(text):
            return read_numbers(text, one_unit=False).shown
    return frozenset()


def format_like(text: pl.Series, decimal: str, shown: frozenset[str]) -> str:
    """The code under which values would look like these cells, or "" if they need none."""
    if text.str.to_lowercase().is_in(["true", "false"]).all():
        return TRUTH
    if text.str.contains("^[0-9]+:[0-9]{2}$").all() and "m:ss" not in shown:
        return "[h]:mm"
    if text.str.contains("^[0-9]{4}-[0-9]{2}-[0-9]{2}$").all():
        return "yyyy-mm-dd"
    if text.str.contains(_DATE).all() and len(order := shown & {"day", "month"}) == 1:
        parts = ["dd", "mm", "yyyy"] if "day" in order else ["mm", "dd", "yyyy"]
        return text.str.extract("([-/.])")[0].join(parts)
    numbers = text.filter(text.str.contains(_NUMBER))
    if 2 * len(numbers) <= len(text):
        return ""
    shapes = numbers.str.replace_all("[0-9]", "0").unique(maintain_order=True)
    styles = [NumberFormat.like(shape, decimal) for shape in shapes]
    places = {style.places for style in styles}
    code = replace(
        max(styles, key=lambda style: len(style.before + style.after)),
        grouped=any(style.grouped for style in styles),
        places=places.pop() if len(places) == 1 else 0,
    ).code
    return "" if code == "0" else code


def telling_places(numbers: pl.Series, code: str) -> int:
    """The fewest decimals that keep all values apart, and no fewer than the format shows."""
    style, distinct = number_format(code), numbers.filter(numbers.is_finite()).unique().sort()
    gap = distinct.diff().min() if len(distinct) > 1 else 1
    needed = 1 - Decimal(str(gap)).adjusted() if len(distinct) > 10_000 else 0
    places = max(needed, style.places + 2 * style.percent if code else 4)
    while places < 17 and distinct.round(places).n_unique() < len(distinct):
        places += 1
    return places if places < 17 else 330
