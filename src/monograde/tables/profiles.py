"""A first look at each column, for someone who is about to say how it is ordered."""

import re
from collections.abc import Callable
from dataclasses import dataclass, field, replace
from decimal import Decimal
from typing import Any, Literal

import polars as pl

from monograde.errors import AmbiguousFileError, TableError
from monograde.tables.cells import CellError, Readings, without_blanks
from monograde.tables.column import Column
from monograde.tables.frames import as_text, cells_of, to_polars
from monograde.tables.limits import MAX_LEVELS
from monograde.tables.look import Look
from monograde.tables.measures import measure_of, measure_readers
from monograde.tables.names import match_key
from monograde.tables.settings import FileSettings
from monograde.tables.values import ValueReader

FEW_VALUES = 30  # a measured column with no more can also be put in order as levels
MOST_STRAYS = 20
SAMPLE_ROWS = 300

_SIGNS = ["--", "-", "0", "+", "++"]  # a scale, in which the dash is no blank
_OPEN_ENDED = re.compile(
    r"(?i)(?P<sign>[<>]=?|[≤≥~]|under|over|below|above|less than|more than|up to)? ?"
    r"(?P<before>[^\w\s<>-]?)(?P<digits>-?[0-9]+(?:[.,][0-9]+)*)(?P<after> ?%?) ?\+?"
)
_STEPS = dict.fromkeys(["<", "under", "below", "less than"], -1) | dict.fromkeys(
    [">", "over", "above", "more than"], 1
)


@dataclass(frozen=True)
class Stray:
    """A cell such as "65+" or "TBD" among numbers or dates."""

    text: str
    near: str | None  # the nearest value that it allows, if it names one


@dataclass(frozen=True)
class Profile:
    """What a column looks like, with values as its user saw them."""

    name: str
    kind: Literal["number", "date", "duration", "words"]
    distinct: int
    values: list[str]  # if few, to be declared as levels; in their own order if they have one
    blanks: int
    blank_words: list[str]  # such as "NA": blanks, unless they are declared as levels
    unique: bool  # whether it could serve as the id
    min: str | None = None
    max: str | None = None
    strays: list[Stray] = field(default_factory=list)
    ambiguous: str | None = None  # a cell with two readings, which leaves min and max open


def profile(
    frame: Any, settings: FileSettings | None = None, look: Look | None = None
) -> list[Profile]:
    """Describe every column of a frame, read under these settings.

    >>> (age,) = profile({"age": ["40", "<18", "23", "NA"]})
    >>> age.min, age.max, age.strays, age.blank_words
    ('23', '40', [Stray(text='<18', near='17')], ['NA'])
    """
    table, settings = to_polars(frame), settings or FileSettings()
    look = look or Look.of(table, settings)
    return [replace(_describe(cells_of(table, n), settings, look), name=n) for n in table.columns]


def _describe(cells: pl.Series, settings: FileSettings, look: Look) -> Profile:
    if measure_of(cells.dtype):
        filled = (cells.fill_nan(None) if cells.dtype.is_float() else cells).drop_nulls()
        distinct, blanks, blank_words = filled.unique(), len(cells) - len(filled), []
    else:
        text = as_text(cells).str.strip_chars()
        seen = text.drop_nulls().unique(maintain_order=True)
        is_blank = without_blanks(seen).is_null()
        distinct, blank_words = seen.filter(~is_blank), seen.filter(is_blank).to_list()
        blanks = text.null_count() + int(text.is_in(blank_words).sum())
    found = Profile(
        name=cells.name,
        kind="words",
        distinct=len(distinct),
        values=[],
        blanks=blanks,
        blank_words=_one_spelling(filter(None, blank_words)),
        unique=len(distinct) == len(cells),
    )
    if distinct.is_empty():
        return found
    if "-" in blank_words and "+" in distinct and set(distinct.head(6)) <= set(_SIGNS):
        others = [word for word in found.blank_words if word != "-"]
        found = replace(found, blanks=blanks - int((text == "-").sum()), blank_words=others)
        return _as_words(found, pl.Series(["-", *distinct]))
    strays = [] if measure_of(cells.dtype) else _strays(text, distinct, settings)
    try:
        if strays is not None:
            return _as_measured(found, distinct, strays, settings, look)
    except TableError:
        pass
    return _as_words(found, as_text(distinct))


def _as_words(found: Profile, distinct: pl.Series) -> Profile:
    if len(distinct) > 10 * MAX_LEVELS:
        return found
    words = _one_spelling(distinct)
    if set(words) <= set(_SIGNS):
        words.sort(key=_SIGNS.index)
    elif all(re.search("[0-9]", word) for word in words):
        words.sort(key=_band_place)
    return replace(found, distinct=len(words), values=words if len(words) <= MAX_LEVELS else [])


def _as_measured(
    found: Profile, distinct: pl.Series, strays: list[str], settings: FileSettings, look: Look
) -> Profile:
    cells = distinct.filter(~distinct.is_in(strays)) if strays else distinct
    values, ambiguous = _read(cells, settings)
    kind = measure_of(values.dtype) or "number"
    ends = [values.arg_min() or 0, values.arg_max() or 0]
    rounded = (look.rounded(found.name, cells[end]) for end in ends)
    low, high = (None if ambiguous else look.text(found.name, cell) for cell in rounded)
    found = replace(found, kind=kind, min=low, max=high, ambiguous=ambiguous)
    if len(distinct) <= FEW_VALUES:
        rising = cells.gather(values.arg_sort())
        if rising.dtype.is_temporal():  # a format such as mmm-yy would not tell them apart
            rising = as_text(rising)
        shown = [look.text(found.name, cell) for cell in rising]
        below = [stray for stray in strays if _step(stray) < 0]
        found = replace(found, values=_one_spelling([*below, *shown, *strays]))
    nearest = [_nearest(stray) if kind == "number" else None for stray in strays]
    if "%" in (high or ""):  # a bare 15 is most likely 15%
        nearest = [
            f"{s}%" if s.isdecimal() else near for s, near in zip(strays, nearest, strict=True)
        ]
    return replace(found, strays=list(map(Stray, strays, nearest)))


def _read(cells: pl.Series, settings: FileSettings) -> tuple[pl.Series, str | None]:
    """The values, under the first reading if there are two; and then a cell that shows it."""
    try:
        plain, _ = ValueReader({cells.name: Column("up")}, settings).read(cells.to_frame())
    except AmbiguousFileError as error:
        chosen = settings.to_dict() | {error.setting: error.choices[0]}
        values, _ = _read(cells, FileSettings.from_dict(chosen))
        return values, str(cells[getattr(error, "row", 0)])
    return plain.to_series(), None


def _strays(text: pl.Series, distinct: pl.Series, settings: FileSettings) -> list[str] | None:
    """The cells that keep a column from being numbers, dates or times; None if it is words."""
    sample = without_blanks(text.gather_every(1 + len(text) // SAMPLE_ROWS)).drop_nulls()
    sample = sample if len(sample) else distinct.head(SAMPLE_ROWS)
    for read in measure_readers(settings.date_format).values():
        unread = _unread(sample.unique(maintain_order=True), read)
        if unread is not None and 2 * sample.is_in(unread).sum() < len(sample):
            return _unread(distinct, read)
    return None


def _unread(cells: pl.Series, read: Callable[[pl.Series], Readings]) -> list[str] | None:
    """The distinct cells that `read` refuses, or None if there are too many to go through."""
    refused: list[str] = []
    while len(refused) <= MOST_STRAYS:
        try:
            failed = cells.filter(read(cells).first.is_null())
        except AmbiguousFileError:
            return refused
        except CellError as error:
            refused.append(cells[error.row])
            cells = cells.filter(cells != refused[-1])
        else:
            return refused + failed.to_list() if len(refused) + len(failed) <= MOST_STRAYS else None
    return None


def _step(word: str) -> int:
    """-1 for "<5", 1 for ">5", and otherwise 0."""
    found = _OPEN_ENDED.match(word)
    return _STEPS.get((found["sign"] or "").lower(), 0) if found else 0


def _nearest(word: str) -> str | None:
    """65 for "65+", and one unit of the last digit less for "<0.5", written as it was."""
    found = _OPEN_ENDED.fullmatch(word)
    if found is None:
        return None
    digits = found["digits"]
    if step := _step(word):
        bare = re.sub("[.,]", "", digits)
        marks = [(len(digits) - m.start(), m[0]) for m in re.finditer("[.,]", digits)]
        moved = str(abs(int(bare) + step)).zfill(len(marks) and marks[0][0] - len(marks) + 1)
        for from_end, mark in reversed(marks):
            moved = f"{moved[: 1 - from_end]}{mark}{moved[1 - from_end :]}"
        moved = re.sub("^0[.,](?=[0-9]{3})", "", moved) if bare[0] == "1" else moved
        digits = f"-{moved}" if int(bare) + step < 0 else moved
    near = f"{found['before']}{digits}{found['after']}".strip()
    return None if near == word else near


def _band_place(word: str) -> tuple[Decimal, int]:
    """Bands such as "<18", "18-24" and "65+" go by their first number."""
    return Decimal(re.findall("[0-9]+", re.sub(r"(?<=\d),(?=\d{3})", "", word))[0]), _step(word)


def _one_spelling(words: Any) -> list[str]:
    spelt: dict[str, str] = {}
    for word in words:
        spelt.setdefault(match_key(word), word)
    return [word for key, word in spelt.items() if key]
