"""Keep text that looks like a formula from running when a spreadsheet opens a text file.

Such a cell is written with an apostrophe in front, and read back without it.
"""

import polars as pl

_FORMULA = r"^'*(?:[\t\r]|\s*[=+\-@])"
_DIGITS = r"(?:[0-9]+(?:[.,'’\s][0-9]{2,3})*(?:[.,][0-9]*)?|[.,][0-9]+)(?:[eE][+-]?[0-9]+)?"
_HARMLESS = rf"^'* *(?:-|[+-]\p{{Sc}}?{_DIGITS}\s?[%\p{{Sc}}]?) *$"  # a dash, or a signed number
_TELEPHONE = r"^'* *\+[0-9]+\s[0-9]"  # +49 171 555 could pass for a number with thousands marks


def guard(text: pl.Series) -> pl.Series:
    """Put an apostrophe before what a spreadsheet would take for a formula."""
    risky = _is_risky(text)
    return ("'" + text).zip_with(risky, text).alias(text.name) if risky.any() else text


def unguard(text: pl.Series) -> pl.Series:
    """Undo `guard`."""
    marked = text.str.starts_with("'")
    return text.str.slice(1).zip_with(marked & _is_risky(text), text) if marked.any() else text


def _is_risky(text: pl.Series) -> pl.Series:
    signed = text.str.contains(_FORMULA)
    if text.filter(signed).cast(pl.Float64, strict=False).is_finite().fill_null(False).all():
        return signed & False  # None, or only plain negative numbers.
    return signed & (~text.str.contains(_HARMLESS) | text.str.contains(_TELEPHONE))
