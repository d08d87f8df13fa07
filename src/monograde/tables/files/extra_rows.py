"""Rows that are no cases: sums and averages, headings among the rows, and notes under them.

They are refused, and left out once `skip_rows` lists them. That setting names a row by its text and
not by its number, since a spec is used again for next month's file.
"""

import json
import re
from collections.abc import Callable, Iterable, Iterator, Sequence

import numpy as np
import polars as pl

from monograde.errors import TableError
from monograde.tables.cells import BLANK_WORDS, choice_error, without_blanks
from monograde.tables.column import Column
from monograde.tables.files.source import Batch, Source, rows_per_batch
from monograde.tables.frames import as_text, escaped, find_column
from monograde.tables.names import listed, match_key, quoted
from monograde.tables.numbers import read_numbers
from monograde.tables.spec import Spec

Summary = Callable[..., np.ndarray]

_SUM = (
    r"\b(?:(?:sub-?)?total[se]?|(?:zwischen|gesamt)?summe|sum(?:m?a)?|gesamt|totaal|razem|итого)\b"
    r"|合計|合计"
)
_MEAN = r"\b(?:average|avg|mean|mittelwert|durchschnitt|moyenne|promedio|media|gemiddelde)\b"
_SUMMARIES: dict[str, Summary] = {
    _SUM: np.nansum,
    _MEAN: np.nanmean,
    r"^median$": np.nanmedian,
    r"^max(?:imum)?$": np.nanmax,
    r"^min(?:imum)?$": np.nanmin,
}
_NOTE = re.compile(r"(?i)[*†©]|(?:notes?|sources?)\s*:|(?:\S+\s+){4}")
_UNIT = re.compile(r"[(\[].*[)\]]|[^\s0-9]{1,8}")
_LETTER = re.compile(r"[^\W\d]")
_LAST_ROWS = 30  # in which notes and most summaries are looked for
_MOST_SUBTOTALS = 2_000
_ADDED_UP_BY_HAND = 20_000  # rows; a longer table comes from a program


def skipped(frame: pl.DataFrame, skip_rows: Sequence[str] | None) -> pl.Series:
    """Which rows `skip_rows` names, by their first cell or by all their cells."""
    if not skip_rows:
        return pl.repeat(False, frame.height, eager=True)
    keys = [" ".join(text.lower().split()) for text in skip_rows]
    first, whole = (text.str.to_lowercase().is_in(keys) for text in _texts(frame))
    return (first | whole).fill_null(False)


def only_cases(batches: Iterable[Batch], source: Source, spec: Spec) -> Iterator[Batch]:
    """Pass the batches on, but refuse the rows that are no cases: all at once, in a short table.

    The last rows are held back until the table ends, since that is where notes and sums stand.
    """
    held: list[Batch] = []
    passed, kept_back = False, min(_ADDED_UP_BY_HAND, rows_per_batch(source.width))
    for batch in batches:
        spec.formulas.check(batch.frame.columns)
        held.append(batch)
        while sum(later.frame.height for later in held[1:]) >= kept_back:
            _refuse(held[0], _headings(held[0], source, spec, not passed), source, spec)
            passed = True
            yield held.pop(0)
    rows = Batch.joined(held)
    rows = Batch(escaped(rows.frame), rows.lines)
    found = _headings(rows, source, spec, not passed)
    if source.look.sheet:
        found |= dict.fromkeys(_second_table(rows, spec), "stands apart, under the table")
    found |= dict.fromkeys(_notes(rows, spec), "is a note under the table")
    found |= dict.fromkeys(_summaries(rows.frame, spec, set(found), passed), "sums up other rows")
    _refuse(rows, found, source, spec)
    yield from held


def _headings(rows: Batch, source: Source, spec: Spec, is_first: bool) -> dict[int, str]:
    found = dict.fromkeys(rows.lines.is_in(source.headings).arg_true(), "is a heading")
    return found | {0: "gives the units"} if is_first and _has_units(rows.frame, spec) else found


def _refuse(rows: Batch, found: dict[int, str], source: Source, spec: Spec) -> None:
    if found and len(found) < rows.frame.height:
        first, *_ = numbers = sorted(found)
        place = f"{source.place} {rows.lines[first]}"
        raise extra_rows_error(rows.frame, numbers, found[first], place, spec.file.skip_rows)


def row_texts(frame: pl.DataFrame, rows: list[int]) -> list[str]:
    """How `skip_rows` names these rows: by a first cell that no other row has, or in full."""
    first, whole = _texts(frame)
    others = first.clone().scatter(rows, None).str.to_lowercase()

    def is_telling(text: str) -> bool:
        return bool(_LETTER.search(text)) and others.index_of(text.lower()) is None

    return [first[row] if is_telling(first[row]) else whole[row] for row in rows]


def extra_rows_error(
    frame: pl.DataFrame, rows: list[int], problem: str, place: str, earlier: Sequence[str] | None
) -> TableError:
    """The error that offers to leave `rows` out. `problem` is that of the first."""
    names = row_texts(frame, rows)
    skip_rows = list(dict.fromkeys([*(earlier or ()), *names]))
    more = f" Nor {'is' if len(names) == 2 else 'are'} {listed(names[1:], 4)}." if rows[1:] else ""
    return choice_error(
        f"{quoted(names[0])} {problem}, and is no case.{more}",
        place,
        "skip_rows",
        {"Leave them out" if more else "Leave it out": skip_rows},
        f"Remove {'those rows' if more else 'the row'}, or add to [file] in the spec: "
        f"skip_rows = {json.dumps(skip_rows, ensure_ascii=False)}",
    )


def _texts(frame: pl.DataFrame) -> pl.DataFrame:
    """Each row's first filled cell, and all its filled cells with a space between them."""
    texts = (as_text(cells).str.strip_suffix(".0") for cells in frame)
    cells = [t.str.replace_all(r"\s+", " ").str.strip_chars().replace("", None) for t in texts]
    return pl.select(
        first=pl.coalesce(cells), whole=pl.concat_str(cells, separator=" ", ignore_nulls=True)
    )


def _has_units(frame: pl.DataFrame, spec: Spec) -> bool:
    """Whether the first row has only units such as "(kg)", "$" or "-", and only above figures."""
    head = pl.DataFrame([as_text(cells).str.strip_chars() for cells in frame.head(3)])
    filled = [cells for cells in head if cells[0]]
    ordered = [find_column(frame, name) for name in spec.sources]
    nameless = frame.columns[0] not in ordered and not head[0, 0]
    return (
        head.height == 3
        and all(cells[1:].str.contains("[0-9]").all(ignore_nulls=False) for cells in filled)
        and all(_UNIT.fullmatch(cells[0]) for cells in filled)
        and (nameless or all(cells[0].lower() not in BLANK_WORDS for cells in filled))
        and (nameless or len(filled) > 1)
    )


def _notes(table: Batch, spec: Spec) -> range:
    """The last rows, if they stand apart or read like a note, and none of them could be a case."""
    frame, steps = table.frame, table.lines.diff()
    ordered = {find_column(frame, name): column for name, column in spec.sources.items()}
    start, usual_step = frame.height, steps.min()
    for row in range(frame.height - 1, max(frame.height - _LAST_ROWS, 0), -1):
        cells = {
            n: c for n, c in frame.row(row, named=True).items() if str(c or "").strip() or c == 0
        }
        name, text = next(((name, str(cell)) for name, cell in cells.items()), ("", ""))
        if len(cells) == 1 and name == frame.columns[0] and name in ordered:
            is_note = bool(_NOTE.match(text)) and not _is_declared(text, ordered[name])
        else:
            is_note = not ordered.keys() & cells and len(cells) <= max(2, frame.width // 2)
        is_labelled = any(  # by a word where the table has numbers, as in "MIN 1"
            _is_label(cells.get(n), column) and not _is_label(frame[n][0], column)
            for n, column in ordered.items()
        )
        if not (is_note or is_labelled):
            break
        wordy = frame.width > 2 and len(cells) == 1 and _NOTE.match(text)
        if (steps[row] > usual_step and _LETTER.search(text)) or wordy:
            start = row
    return range(start, frame.height)


def _is_label(cell: object, column: Column) -> bool:
    is_word = isinstance(cell, str) and _LETTER.search(cell) and not re.search("[0-9]", cell)
    return bool(is_word) and column.measured and not _is_declared(cell, column)


def _is_declared(cell: object, column: Column) -> bool:
    words = [*column.words, *column.missing, *BLANK_WORDS, "true", "false"]
    return match_key(cell) in map(match_key, words)


def _second_table(table: Batch, spec: Spec) -> range:
    """A sheet's last rows, such as a legend, if its only gap and then a title come before them."""
    frame, steps = table.frame, table.lines.diff()
    gaps = (steps > 1).arg_true()
    if len(gaps) != 1 or steps[gaps[0]] < 3 or frame.height - gaps[0] > _LAST_ROWS:
        return range(0)
    filled = [name for name, cell in frame.row(gaps[0], named=True).items() if cell is not None]
    is_title = len(filled) == 1 and filled[0] not in (find_column(frame, n) for n in spec.sources)
    return range(gaps[0] if is_title else frame.height, frame.height)


def _summaries(frame: pl.DataFrame, spec: Spec, extra: set[int], is_part: bool) -> list[int]:
    """The rows that are called a sum or the like and are one, and a nameless last row of sums.

    If the frame `is_part` of a longer table, it holds the last rows of that.
    """
    ordered = {find_column(frame, name): column for name, column in spec.sources.items()}
    levelled = [name for name, column in ordered.items() if column.levels]
    labels = [cells for cells in frame.select(pl.col(pl.String)) if cells.name not in levelled]
    end = frame.height - len(extra & set(range(frame.height - _LAST_ROWS, frame.height)))
    called = {row: summary for cells in labels for row, summary in _called(cells, end).items()}
    last = max(set(range(max(end - _LAST_ROWS, 0), end)) - called.keys(), default=0)
    nameless = any(
        cells.null_count() <= len(extra) + len(called) + 1 and cells[last] is None
        for cells in labels
        if cells.name not in ordered
    )
    if not (called or nameless or frame.height <= _ADDED_UP_BY_HAND):
        return []
    measured = [name for name, column in ordered.items() if column.measured]
    readings = [read_numbers(without_blanks(as_text(frame[n])), one_unit=False) for n in measured]
    found: set[int] = set()
    for way in ("first", "second") if readings else ():
        numbers = np.column_stack([getattr(r, way).cast(pl.Float64).to_numpy() for r in readings])
        cases = numbers.copy()
        cases[[*extra, *called]] = np.nan
        above = cases[:last]
        if _is_summary(numbers[last], above, np.nansum, is_part):
            large = np.abs(numbers[last]) > 2 * np.abs(np.nan_to_num(above)).max(axis=0)
            unlikely = large.any() or np.nansum(np.abs(numbers[last])) >= 10  # as a coincidence
            if (nameless and unlikely) or (last >= 5 and large.sum() >= 2):
                found.add(last)
                cases[last] = np.nan
        for before, row in zip([-1, *sorted(called)], sorted(called), strict=False):
            since = cases[before + 1 : row]
            if any(
                _is_summary(numbers[row], rows, called[row], is_part) for rows in (since, cases)
            ):
                found.add(row)
    return sorted(found)


def _called(cells: pl.Series, end: int) -> dict[int, Summary]:
    """The rows that a column calls a summary. Only a sum may recur, or stand far from the end."""
    found: dict[int, Summary] = {}
    start = len(cells) - _LAST_ROWS if len(cells) > _ADDED_UP_BY_HAND else 0
    for pattern, summary in _SUMMARIES.items():
        rows = cells[start:].str.strip_chars().str.contains(f"(?i){pattern}").arg_true() + start
        if len(rows) <= (_MOST_SUBTOTALS if pattern == _SUM else 1):
            found |= {row: summary for row in rows if pattern == _SUM or row >= end - 6}
    return found


def _is_summary(row: np.ndarray, others: np.ndarray, summary: Summary, is_part: bool) -> bool:
    """Whether most of the row's numbers are, but for rounding, the `summary` of those of others.

    Where those are only a part of the table, its sums and extremes may lie beyond theirs.
    """
    usable = ~np.isnan(row) & ((~np.isnan(others)).sum(axis=0) >= 2)
    if not usable.any() or not row[usable].any():
        return False
    own, theirs = row[usable], summary(others[:, usable], axis=0)
    fits = np.isclose(own, theirs, rtol=0.1 if is_part else 0.02)
    if is_part:
        beyond = {
            np.nansum: abs(own) > abs(theirs),
            np.nanmax: own > theirs,
            np.nanmin: own < theirs,
        }
        fits |= beyond.get(summary, False)
    if summary is np.nansum and fits.any():  # Percents and prices are averaged beside the sums.
        fits |= np.isclose(own, np.nanmean(others[:, usable], axis=0), rtol=0.1)
    share = fits.mean()
    return bool(share >= 0.5 if summary is np.nansum else share > 0.5)
