"""A matrix of grades: one column's levels down the side, and the other's across the top."""

import re
from collections.abc import Iterable, Iterator, Mapping

import polars as pl

from monograde.errors import TableError
from monograde.tables.column import Column
from monograde.tables.files.header import Head, count_names
from monograde.tables.files.source import Batch, Guide, Source
from monograde.tables.names import match_key, quoted


def find_matrix(head: Head, guide: Guide, place: str) -> Source | None:
    """A row for each of the matrix's cells, with its two levels and its grade. None for a table."""
    if len(guide.columns) != 2 or guide.settings.names or len(head) >= guide.head_rows:
        return None
    for number, side, places in _tops(head, guide):
        top = head[number]
        rows = _body(head, (n for n in head if n > number), side, places, guide)
        rows = rows or _body(head, (n for n in reversed(head) if n < number), side, places, guide)
        if names := _axes(top, rows, side, places, guide.columns, f"{place} {number}"):
            break
    else:
        return None
    grades = guide.known or next(name for name in ("grade", "outcome", "cell") if name not in names)
    cells = [(n, j) for n in sorted(rows) for j in places]
    cases = [(rows[n][side], top[j], rows[n][j].strip() or None) for n, j in cells]
    frame = pl.DataFrame(cases, dict.fromkeys([*names, grades], pl.String), orient="row")
    batch = Batch(frame, pl.Series([n for n, _ in cells]))
    return Source(lambda: iter([batch]), frame.width, place, grades=grades)


def _tops(head: Head, guide: Guide) -> Iterator[tuple[int, int, list[int]]]:
    """Each row that may hold the levels across, with the place of the side and those of the levels.

    Other words in it head remarks. If a level is lacking, though, they are taken for misspellings.
    """
    is_headed = any(count_names(cells, guide.wanted) == 2 for cells in head.values())
    for number, cells in head.items():
        levels = [j for j, cell in enumerate(cells) if match_key(cell) in guide.levels]
        is_whole = any(
            count_names(cells, c.levels) == len(c.levels) for c in guide.columns.values()
        )
        for side in [*reversed(range(levels[0])), levels[-1] + 1] if len(levels) > 1 else ():
            words = [j for j, cell in enumerate(cells) if j > side and cell.strip()]
            if not (is_headed and "".join(cells[side : side + 1]).strip()):  # That would be a case.
                yield number, side, levels if is_whole else words


def _body(head: Head, numbers: Iterable[int], side: int, places: list[int], guide: Guide) -> Head:
    """These rows, for as long as they have a level at the side, or grades and adjoin the last."""
    rows: Head = {}
    for number in numbers:
        row = head[number] + [""] * max([side + 1, *places])
        adjoins = not rows or number - 1 in rows or number + 1 in rows
        is_graded = row[side].strip() and any(row[j].strip() for j in places)
        if match_key(row[side]) not in guide.levels and not (adjoins and is_graded):
            break
        rows[number] = row
    return rows


def _axes(
    top: list[str],
    rows: Head,
    side: int,
    places: list[int],
    columns: Mapping[str, Column],
    place: str,
) -> tuple[str, str] | None:
    """The column that runs down the side, and the one across. Their levels tell, or else a name."""
    one, other = columns
    ways = [
        (down, across)
        for down, across in ((one, other), (other, one))
        if _are_levels([row[side] for row in rows.values()], columns[down])
        and _are_levels([top[j] for j in places], columns[across])
    ]
    if len(ways) < 2:
        return next(iter(ways), None)
    beside = [*top[: side + 1], *(cell for row in rows.values() for cell in row[:side])]
    named = [re.split(r"[\\/]", cell)[0] for cell in beside]  # as in "likelihood \ impact"
    if len(ways := [way for way in ways if count_names(named, way[:1])]) == 1:
        return ways[0]
    raise TableError(
        "both sides of this matrix have the same levels, so it can be read in two ways.",
        place=place,
        remedy=f"In its corner, name the column that runs down the side, such as {quoted(one)}.",
    )


def _are_levels(cells: list[str], column: Column) -> bool:
    """Whether no cell repeats another and most are levels. A misspelt one is then told by name."""
    keys, levels = set(map(match_key, cells)), set(map(match_key, column.levels))
    return len(keys) == len(cells) > 1 and 2 * len(keys & levels) > len(keys)
