"""Find the header among the first rows of a text file or a sheet."""

import re
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from itertools import count as counted
from itertools import pairwise

from monograde.errors import TableError
from monograde.tables.cells import BLANK_WORDS, choice_error
from monograde.tables.files.source import Guide, empty
from monograde.tables.names import listed, match_key, quoted

_FIGURE = re.compile(r"[^\w]*[0-9][-+0-9.,:/'’ \xa0eET]*[^\w]*")  # a number or a date
_DAY = re.compile(r"[0-9]{4}-[0-9]{2}-[0-9]{2}|[0-9]{1,2}([/.])[0-9]{1,2}\1[0-9]{4}")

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
        raise empty(place)
    declared, names = guide.settings.header_row, guide.settings.names
    named = row_with_names(head, guide.wanted or names or ())
    if named and names and [cell.strip() for cell in head[named]] in ([*names[1:]], [*names[:-1]]):
        return Layout(named, named + 1, dict(enumerate(names)))  # The header lacks one name.
    # The settings do not hold for a file that has all the names elsewhere, such as an export.
    if named and guide.wanted and _has_names(head[named], guide):
        as_declared = _has_names(head.get(declared or 0, []), guide)
        if not as_declared and not (names and _continues(head, named, guide)):
            return _layout(head, named, None, guide, place)
    if declared and declared not in head:
        remedy = "Mend `header_row` under [file]."
        raise TableError(
            f"{place} has nothing in row {declared}.", remedy=remedy, setting="header_row"
        )
    if declared is not None or names:
        return _layout(head, declared or None, names, guide, place)
    return _layout(head, named or _guess_header(head, place), None, guide, place)


def count_names(cells: Sequence[str], wanted: Sequence[str]) -> int:
    """How many of the wanted names are among the cells."""
    keys = set(map(match_key, cells))
    return sum(match_key(name) in keys for name in wanted)


def row_with_names(head: Head, wanted: Sequence[str]) -> int | None:
    """The row that holds most of the wanted names. Of equals, the fullest and then the first."""
    rows = (number for number in head if wanted and not _is_plainly_a_case(head, number))
    counts = {number: count_names(head[number], wanted) for number in rows}
    if not any(counts.values()):
        return None
    return max(counts, key=lambda number: (counts[number], len(_filled(head[number])), -number))


def _is_plainly_a_case(head: Head, number: int) -> bool:
    """Figures alone, as years, can be names only if they differ and no figures stand above them."""

    def figures(cells: Sequence[str]) -> bool:
        return all(_FIGURE.fullmatch(cells[j].strip()) for j in _filled(cells))

    cells = [head[number][j] for j in _filled(head[number])]
    above = (row for other, row in head.items() if other < number and len(_filled(row)) > 1)
    return figures(cells) and (len(set(cells)) < len(cells) or any(map(figures, above)))


def _has_names(cells: Sequence[str], guide: Guide) -> bool:
    return count_names(cells, guide.wanted) == len(guide.wanted)


def _continues(head: Head, named: int, guide: Guide) -> bool:
    """Whether the header goes on to `header_row`, as a survey's does: no value stands before it."""
    last = guide.settings.header_row or 0
    places = [j for j, cell in enumerate(head[named]) if count_names([cell], guide.wanted)]
    rows = [row for number, row in head.items() if named < number <= last]
    cells = [row[j].strip() for row in rows for j in places if j < len(row)]
    is_value = (_FIGURE.fullmatch(cell) or match_key(cell) in guide.levels for cell in cells)
    return any(cells) and not any(is_value)


def _layout(
    head: Head, header: int | None, given: Sequence[str] | None, guide: Guide, place: str
) -> Layout:
    start = header + 1 if header else _first_case(head)
    rows = [cells for number, cells in head.items() if number >= start]
    titles = head[header] if header else [""] * len(head[_first_full_row(head)])
    used = {j for cells in (titles, *rows) for j in _filled(cells) if j < len(titles)}
    if given:
        places = range(len(titles)) if len(given) == len(titles) else sorted(used)
        if len(given) != len(places):
            raise TableError(
                f"{place} has {len(places)} columns, but the list of names has {len(given)}.",
                remedy="List one for each column as `names` under [file].",
                setting="names",
            )
        return Layout(header, start, dict(zip(places, given, strict=True)))
    names = {j: titles[j].strip() or f"column_{n}" for n, j in enumerate(sorted(used), start=1)}
    return Layout(header, start, _without_repeats(names, guide, place))


def _without_repeats(names: dict[int, str], guide: Guide, place: str) -> dict[int, str]:
    """Number the repeats of a name. If the spec orders by it, `repeated` says which keeps it."""
    taken, keeper = set(names.values()), guide.settings.repeated
    for name, count in Counter(names.values()).items():
        places = [j for j, other in names.items() if other == name] if count > 1 else []
        both = count_names([f"{name}_2"], guide.wanted)
        if places and count_names([name], guide.wanted) and not (keeper or both):
            raise choice_error(
                f"{place} has {count} columns called {quoted(name)}.",
                "",
                "repeated",
                {f"The one in column {j + 1}": n for n, j in enumerate(places, start=1)},
                "Rename one, or choose under [file] in the spec: repeated = 1 for the first, "
                "repeated = 2 for the second.",
            )
        for number, j in enumerate(places, start=1):
            if number != min(keeper or 1, count):
                names[j] = next(new for n in counted(number) if (new := f"{name}_{n}") not in taken)
                taken.add(names[j])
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


def _first_case(head: Head) -> int:
    """Where a table with no header begins. A title is a lone cell that is like none below it."""
    start = _first_full_row(head)
    for number in sorted((number for number in head if number < start), reverse=True):
        (j, *others), cells = _filled(head[number]), head[number]
        recurs = any(row[j : j + 1] == [cells[j]] for n, row in head.items() if n > number)
        if not (others or recurs or _FIGURE.fullmatch(cells[j].strip())):
            break
        start = number
    return start


def _guess_header(head: Head, place: str) -> int | None:
    """The first full row, or else the first that is no title, unless it is like those below it."""
    rows = _first_full_row(head), _first_case(head)
    return next((number for number in rows if _is_header(head, number, place)), None)


def _is_header(head: Head, number: int, place: str) -> bool:
    below = [cells for other, cells in head.items() if other > number]
    above_figures, recurring = [], 0
    for j in _filled(head[number]):
        cell = head[number][j].strip()
        column = [cells[j].strip() for cells in below if j < len(cells)]
        column = [other for other in column if other.lower() not in BLANK_WORDS]
        recurring += cell in column
        if column and all(map(_FIGURE.fullmatch, column)) and cell.lower() not in BLANK_WORDS:
            if _DAY.match(cell) and not any(map(_DAY.match, column)):
                return True
            above_figures.append(cell)
    if not above_figures:
        return 2 * recurring <= len(_filled(head[number]))
    if not all(map(_FIGURE.fullmatch, above_figures)):
        return True
    if len(above_figures) > 1 and _count_up(above_figures):
        raise choice_error(
            f"row {number} ({listed(head[number], 6)}) can be the header or a case.",
            place,
            "header_row",
            {"It is the header": number, "It is a case": 0},
            f"Under [file] in the spec, set header_row = {number}, or 0 for no header.",
        )
    return False


def _count_up(cells: Sequence[str]) -> bool:
    """Whether the cells rise in equal steps, as years or the numbers of questions do."""
    if not all(cell.isdecimal() and len(cell) <= 4 for cell in cells):
        return False
    steps = {later - earlier for earlier, later in pairwise(map(int, cells))}
    return steps == {1} or (len(steps) == 1 and min(steps) > 0 and len(cells) > 2)
