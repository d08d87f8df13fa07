"""Find the header among the first rows of a text file or a sheet."""

import re
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from itertools import pairwise

import polars as pl

from monograde.errors import AmbiguousFileError, TableError
from monograde.tables.cells import BLANK_WORDS
from monograde.tables.files.source import Guide
from monograde.tables.names import listed, match_key, quoted, refuse_patterns

HEAD_ROWS = 100

_FIGURE = re.compile(r"[^\w]*[0-9][-+0-9.,:/'’ \xa0eET]*[^\w]*")  # a number or a date

# The first rows that are not empty, by their number in the file.
Head = dict[int, list[str]]


@dataclass(frozen=True)
class Layout:
    """Where a table lies in its file."""

    header: int | None  # the number of the header's row
    start: int  # the number of the first row that may hold data
    names: dict[int, str]  # by position; a column with no name and no values is left out


def find_layout(head: Head, guide: Guide, place: str) -> Layout:
    """Skip titles, and name the columns from the header, from `[file]`, or by number."""
    if not head:
        raise TableError(f"{place} is empty. It needs a row of names, then a row for each case.")
    settings, named = guide.settings, row_with_names(head, guide.wanted)
    complete = named is not None and count_names(head[named], guide.wanted) == len(guide.wanted)
    declared = settings.header_row
    # The settings do not hold for a file that has all the names elsewhere, such as an export.
    if complete and count_names(head.get(declared or 0, []), guide.wanted) < len(guide.wanted):
        return _layout(head, named, None, guide, place)
    if declared and declared not in head:
        raise TableError(f"{place} has nothing in row {declared}. Mend `header_row` under [file].")
    if declared is not None or settings.names:
        return _layout(head, declared or None, settings.names, guide, place)
    return _layout(head, named or _guess_header(head, place), None, guide, place)


def count_names(cells: Sequence[str], wanted: Sequence[str]) -> int:
    """How many of the wanted names are among the cells."""
    keys = set(map(match_key, cells))
    return sum(match_key(name) in keys for name in wanted)


def row_with_names(head: Head, wanted: Sequence[str]) -> int | None:
    """The row that holds most of the wanted names. Of equals, the fullest and then the first."""
    counts = {number: count_names(cells, wanted) for number, cells in head.items() if wanted}
    if not any(counts.values()):
        return None
    return max(counts, key=lambda number: (counts[number], len(_filled(head[number])), -number))


def filled_rows(frame: pl.DataFrame) -> pl.Series:
    """Which rows hold anything but spaces."""
    tests = (
        pl.lit(cells).str.contains(r"\S") if cells.dtype == pl.String else cells.is_not_null()
        for cells in frame
    )
    return frame.select(pl.any_horizontal(tests).fill_null(False)).to_series()


def _layout(
    head: Head, header: int | None, given: Sequence[str] | None, guide: Guide, place: str
) -> Layout:
    start = header + 1 if header else _first_full_row(head)
    rows = [cells for number, cells in head.items() if number >= start]
    titles = head[header] if header else [""] * len(head[start])
    used = {j for cells in (titles, *rows) for j in _filled(cells) if j < len(titles)}
    if given:
        places = range(len(titles)) if len(given) == len(titles) else sorted(used)
        if len(given) != len(places):
            raise TableError(
                f"{place} has {len(places)} columns, but `names` under [file] lists {len(given)}. "
                "Give one name for each column."
            )
        return Layout(header, start, dict(zip(places, given, strict=True)))
    names = {j: titles[j].strip() or f"column_{n}" for n, j in enumerate(sorted(used), start=1)}
    refuse_patterns(names.values(), place)
    return Layout(header, start, _without_repeats(names, guide.wanted, place))


def _without_repeats(names: dict[int, str], wanted: Sequence[str], place: str) -> dict[int, str]:
    """Number the repeats of a name, unless the spec orders by it."""
    taken, seen = set(names.values()), set()
    for j, name in names.items():
        if name in seen:
            if count_names([name], wanted):
                raise TableError(f"{place} has two columns called {quoted(name)}. Rename one.")
            names[j] = next(
                f"{name}_{n}" for n in range(2, j + 3 + len(taken)) if f"{name}_{n}" not in taken
            )
            taken.add(names[j])
        seen.add(name)
    return names


def _filled(cells: Sequence[str]) -> list[int]:
    return [j for j, cell in enumerate(cells) if cell.strip()]


def _first_full_row(head: Head) -> int:
    """The first row that is about as wide and as full as most are, which a title is not."""
    filled = {number: _filled(cells) for number, cells in head.items()}
    ends = Counter(places[-1] for places in filled.values())
    end = max(ends, key=lambda end: (ends[end] * (end + 1), end))
    usual = sorted(len(places) for places in filled.values() if places[-1] == end)[ends[end] // 2]
    return next(n for n, places in filled.items() if places[-1] >= end and 2 * len(places) > usual)


def _guess_header(head: Head, place: str) -> int | None:
    """The first full row, unless it looks like the rows below it."""
    number = _first_full_row(head)
    below = [cells for other, cells in head.items() if other > number]
    above_figures, recurring = [], 0
    for j in _filled(head[number]):
        cell = head[number][j].strip()
        column = [cells[j].strip() for cells in below if j < len(cells)]
        column = [other for other in column if other.lower() not in BLANK_WORDS]
        recurring += cell in column
        if column and all(map(_FIGURE.fullmatch, column)) and cell.lower() not in BLANK_WORDS:
            above_figures.append(cell)
    if not above_figures:
        return None if 2 * recurring > len(_filled(head[number])) else number
    if not all(map(_FIGURE.fullmatch, above_figures)):
        return number
    if len(above_figures) > 1 and _count_up(above_figures):
        raise AmbiguousFileError(
            f"{place}: row {number} ({listed(head[number], 6)}) can be the header or a case. Under "
            f"[file] in the spec, set header_row = {number}, or header_row = 0 for no header.",
            "header_row",
            [number, 0],
        )
    return None


def _count_up(cells: Sequence[str]) -> bool:
    """Whether the cells rise in equal steps, as years or the numbers of questions do."""
    if not all(cell.isdecimal() and len(cell) <= 4 for cell in cells):
        return False
    steps = {later - earlier for earlier, later in pairwise(map(int, cells))}
    return steps == {1} or (len(steps) == 1 and min(steps) > 0 and len(cells) > 2)
