"""Numbers as people write them: decimal commas, thousands marks, percent and currency signs."""

import re
from dataclasses import replace

import polars as pl

from monograde.tables.cells import CellError, Readings, first_true
from monograde.tables.names import spelling

CURRENCY = (
    r"(?:US|CA|AU|NZ|HK|[ACR])?\p{Sc}|(?:zł|Kč|Ft|kr)\.?"
    r"|USD|EUR|GBP|CHF|JPY|CNY|INR|CAD|AUD|NZD|SEK|NOK|DKK|PLN|CZK|HUF|BRL|MXN|ZAR"
)
# These signs, set in front, go with a decimal point.
_THOUSANDS_OF_MONEY = r"^[-(]?(?:US|CA|AU|NZ|HK)?[$£¥₹]-?[0-9]{1,3},[0-9]{3}\b"
TWO_WAYS = r"^[+-]?[1-9][0-9]{0,2}\.[0-9]{3}$"  # 1.234: a little over one, or over a thousand


def read_numbers(text: pl.Series, one_unit: bool = True) -> Readings:
    """Read trimmed text with a decimal point and with a decimal comma. 12% is 0.12."""
    plain = read_plain_numbers(text)
    if plain is not None:
        return plain
    if not text.str.contains(".", literal=True).any():
        mirrored = read_plain_numbers(text.str.replace(",", ".", literal=True))
        if mirrored is not None:
            shown = frozenset("," if mirrored.shown else "")
            return Readings(mirrored.second, mirrored.first, shown)
    if one_unit:
        _check_one_unit(text)
    percent = text.str.contains("%", literal=True)
    bare = (
        text.str.replace_all(r"[\u2212\u2013]", "-")
        .str.replace_all(r"[\s'\u2019]", " ")
        .str.replace(rf" ?(?:{CURRENCY}|%) ?", "")
        .str.replace(r"^\( ?(.*?) ?\)$", "-$1")
        .str.replace(r"^(.*[0-9])-$", "-$1")
        .str.replace(r"^([+-]) ", "$1")
        .str.replace(r"(?i)^true$", "1")
        .str.replace(r"(?i)^false$", "0")
    )
    point, comma = _digits(bare, ".", ","), _digits(bare, ",", ".")
    if percent.any():  # An exponent, because dividing by 100 rounds: 0.07 must equal 7%.
        point, comma = ((digits + "e-2").zip_with(percent, digits) for digits in (point, comma))
    rivals = [digits.cast(pl.Float64, strict=False) for digits in (point, comma)]
    whole = [_whole_numbers(digits) for digits in (point, comma)]
    if whole[0] is not None and whole[1] is not None:
        rivals = [whole[0].cast(pl.Int128), whole[1].cast(pl.Int128)]
    found = Readings.of_rivals({".": rivals[0], ",": rivals[1]})
    thousands = not found.shown and text.str.contains(_THOUSANDS_OF_MONEY).any()
    return replace(found, shown=frozenset(".")) if thousands else found


def read_plain_numbers(text: pl.Series) -> Readings | None:
    """The quick way, for text that holds nothing but numbers as programs write them."""
    floats = text.cast(pl.Float64, strict=False)
    if floats.null_count() > text.null_count() or floats.is_nan().any():
        return None
    points = text.str.contains(".", literal=True).sum()
    if not points:
        whole = _whole_numbers(text)
        values = floats if whole is None else whole
        return Readings(values, values)
    two_ways = text.str.contains(TWO_WAYS)
    shown = frozenset("." if points > two_ways.sum() else "")
    if not two_ways.any():
        return Readings(floats, floats, shown)
    return Readings(floats, (floats * 1000).round().zip_with(two_ways, floats), shown)


def unmistakable(value: object) -> str:
    """A value as text. The number 1.234 becomes "1.2340", which is no thousand anywhere."""
    text = spelling(value)
    return text + "0" if isinstance(value, float) and re.match(TWO_WAYS, text) else text


def _digits(text: pl.Series, decimal: str, thousands: str) -> pl.Series:
    """The text as programs write it, or null if it is no number with these marks."""
    grouped = rf"[1-9][0-9]{{0,2}}(?:[{thousands} ][0-9]{{3}})+"
    if thousands == ",":
        grouped += "|[1-9][0-9]?(?:,[0-9]{2})+,[0-9]{3}"  # lakhs and crores
    number = rf"(?:{grouped}|[0-9]+)(?:[{decimal}][0-9]*)?|[{decimal}][0-9]+"
    valid = text.set(~text.str.contains(rf"^[+-]?(?:{number})(?:[eE][+-]?[0-9]+)?$"), None)
    return valid.str.replace_many([thousands, " ", decimal], ["", "", "."])


def _whole_numbers(digits: pl.Series) -> pl.Series | None:
    """Exact integers, which floats cannot hold beyond 2**53; None unless every cell is one."""
    for dtype in (pl.Int64, pl.Int128):
        whole = digits.cast(dtype, strict=False)
        if whole.null_count() == digits.null_count():
            return whole
    return None


def _check_one_unit(text: pl.Series) -> None:
    """Refuse 5 beside 7%, and $5 beside €7: neither pair has an order."""
    signs = text.str.extract(f"({CURRENCY}|%)")
    first = first_true(signs.is_not_null() & text.str.contains("[0-9]"))
    if first is None:
        return
    other = signs.ne_missing(signs[first]) if signs[first] == "%" else signs != signs[first]
    row = first_true(other & text.str.contains("[1-9]"))
    if row is not None:
        problem = f"lacks the {signs[first]} of other cells."
        raise CellError.at(text, row, problem, "Write the whole column in one unit.")
