"""Sheets of questions, for grading offline or in a team.

Each line carries a *ticket*: the log's revision when the sheet was written, the row's position
then, and a digest of its values. A ticket finds its case however the sheet was sorted and the
table updated, or shows that the case has changed.
"""

import json
import math
import re
import zlib
from collections.abc import Callable, Sequence
from pathlib import Path
from typing import Any, NamedTuple

import polars as pl

from monograde.errors import AmbiguousFileError, MonogradeError, ProjectError
from monograde.handover.export import free_names
from monograde.learning.log import grader_key
from monograde.project.cache import Cache
from monograde.project.edition import Edition
from monograde.project.entries import Entry
from monograde.project.matching import follow
from monograde.project.recording import case_entries, with_grade
from monograde.tables import find_column, match_key, read_table, write_table
from monograde.tables.names import spelling

FIELDS = ("id", "grade", "by", "note", "ticket")
TICKET = r"^q([1-9]\d{0,11})-(\d{1,12})-[0-9a-f]{8}$"
FAULTS_SHOWN = 10


class Line(NamedTuple):
    """A filled-in line of a sheet."""

    number: int
    id: str
    grade: str
    by: str
    note: str
    ticket: str
    cells: dict[str, Any]  # by the `match_key` of the column's name


class Found(NamedTuple):
    """A line's case, as it was when the sheet was written."""

    revision: int
    edition: Edition
    row: int


def write_sheet(cache: Cache, ids: Sequence[str], path: Path, by: str | None) -> None:
    edition = cache.edition
    rows = [row for row in edition.rows(ids) if row is not None]
    sheet = edition.shown[rows]
    names = free_names(FIELDS, sheet.columns)
    tickets = [_ticket(Found(cache.log.revision, edition, row)) for row in rows]
    if edition.spec.id is None:
        sheet = sheet.insert_column(0, edition.ids.gather(rows).alias(names["id"]))
    sheet = sheet.with_columns(
        pl.lit(None, pl.String).alias(names["grade"]),
        pl.lit(by, pl.String).alias(names["by"]),
        pl.lit(None, pl.String).alias(names["note"]),
        pl.Series(names["ticket"], tickets, pl.String),
    )
    write_table(sheet, path)


def _ticket(case: Found) -> str:
    content = [case.edition.ids[case.row], *case.edition.ordered_values([case.row])]
    return f"q{case.revision}-{case.row}-{zlib.crc32(json.dumps(content).encode()):08x}"


def record_sheet(cache: Cache, path: Path, by: str | None) -> tuple[int, int, int]:
    """Record every filled line, or none. Returns how many were recorded, blank and repeated."""
    try:
        sheet = read_table(path)
    except AmbiguousFileError as error:  # its own remedy is a spec, which a sheet does not have
        raise ProjectError(
            f"{path} can be read in several ways (its {error.setting} is unclear), so nothing was "
            "recorded. Save the questions alone as a workbook, with the header in the first row."
        ) from error
    faults: dict[int, str] = {}
    with cache.writing() as store:
        editions = {cache.log.editions[-1]: cache.edition}

        def edition_at(revision: int) -> Edition:
            then = cache.log.edition_at(revision)
            if then not in editions:
                editions[then] = cache.edition_at(revision, store)
            return editions[then]

        lines = _filled_lines(sheet, edition_at(_written_at(sheet) or cache.log.revision), path)
        found, drafts = {}, {}
        for line, row in zip(lines, cache.edition.rows([line.id for line in lines]), strict=True):
            try:
                if line.ticket:
                    found[line.number] = _by_ticket(line, cache.log.revision, edition_at)
                elif row is None:
                    raise ProjectError(cache.edition.unknown_id(line.id))
                else:
                    found[line.number] = Found(cache.log.revision, cache.edition, row)
                _check_values(line, found[line.number])
                grader = cache.log.grader(line.by or by)
                draft = Entry(grader=grader, note=line.note or None)
                drafts[line.number] = with_grade(draft, cache.edition, line.grade)
            except MonogradeError as error:
                faults[line.number] = str(error)
        rows = _rows_now(found, cache, faults)
        faults |= _contradictions(drafts, rows)
        if faults:
            raise ProjectError(_refusal(path, lines, faults))
        new = [n for n in drafts if not _recorded(cache, drafts[n], rows[n], found[n].revision)]
        entries = case_entries(cache.edition, [rows[n] for n in new], [drafts[n] for n in new])
        cache.append(store, _one_spelling_each(entries))
    return len(new), len(sheet) - len(lines), len(lines) - len(new)


def _written_at(sheet: pl.DataFrame) -> int | None:
    """The revision on the sheet's first ticket. Its table decided the columns' names."""
    for cells in sheet.select(pl.col(pl.String)):
        if match_key(cells.name).endswith("ticket"):
            for revision in cells.str.extract(TICKET).drop_nulls().head(1):
                return int(revision)
    return None


def _filled_lines(sheet: pl.DataFrame, edition: Edition, path: Path) -> list[Line]:
    columns = [match_key(name) for name in sheet.columns]
    own = {match_key(name) for name in edition.table.columns}
    names = free_names(FIELDS, own)
    by_hand = names["ticket"] not in columns
    if by_hand and {"source", "predicted"} <= set(columns):
        raise ProjectError(
            f"{path} is an export, so its estimates would be taken for answers. Fill in a sheet "
            "from `monograde next --out`, or give a file with only the columns id and grade."
        )
    if by_hand:  # the plain names will do
        names |= {field: field for field in FIELDS[:-1] if names[field] not in columns}
        if names["by"] not in columns and "grader" not in own:
            names["by"] = "grader"
    if edition.spec.id is not None and match_key(edition.spec.id) in columns:
        names["id"] = match_key(edition.spec.id)
    for field in ("id", "grade"):
        if names[field] not in columns:
            raise ProjectError(
                f"{path} has no column {names[field]!r}, so nothing was recorded. A sheet needs "
                "the columns id and grade; `monograde next --out` writes one."
            )
    lines = []
    for number, row in enumerate(sheet.iter_rows(), 1):
        cells = dict(zip(columns, row, strict=True))
        id, grade, by, note, ticket = (_text(cells.get(names[field])) for field in FIELDS)
        if grade:
            lines.append(Line(number, id, grade, by, note, ticket, cells))
    return lines


def _text(cell: object) -> str:
    return "" if cell is None else spelling(cell)


def _by_ticket(line: Line, revision: int, edition_at: Callable[[int], Edition]) -> Found:
    foreign = ProjectError("Its ticket is not from this project, or was edited.")
    parts = re.match(TICKET, line.ticket)
    if parts is None or int(parts[1]) > revision:
        raise foreign
    case = Found(int(parts[1]), edition_at(int(parts[1])), int(parts[2]))
    if case.row >= len(case.edition.table) or _ticket(case) != line.ticket:
        raise foreign
    if not _same(line.id, case.edition.ids[case.row], precision=0):
        raise ProjectError(f"Its ticket is for the id {case.edition.ids[case.row]!r}.")
    return case


def _check_values(line: Line, case: Found) -> None:
    """Refuse a line that shows other values than its case has: its grade is for those."""
    table, plain = case.edition.table, case.edition.plain
    for name, value in case.edition.ordered_values([case.row])[0].items():
        folded = match_key(name)
        # A spreadsheet program respells dates, which the ticket covers in any case.
        if folded not in line.cells or (line.ticket and plain[name].dtype.is_temporal()):
            continue
        cell, written = line.cells[folded], table[case.row, find_column(table, name)]
        if not any(_same(cell, form) for form in (value, written, plain[case.row, name])):
            raise ProjectError(
                f"Its {name} is {_text(cell)!r}, but the case has {_text(value)!r}. "
                "To change a case, use `monograde update`."
            )


def _same(cell: object, value: object, precision: float = 1e-6) -> bool:
    """Equal but for what a spreadsheet program does to a cell that it opens and saves."""
    one, other = (match_key(_text(item).removeprefix("'")) for item in (cell, value))
    try:
        numbers = float(one.replace(",", ".")), float(other)
    except ValueError:
        return one == other
    return one == other or math.isclose(*numbers, rel_tol=precision)


def _rows_now(found: dict[int, Found], cache: Cache, faults: dict[int, str]) -> dict[int, int]:
    rows = {}
    for edition in {case.edition for case in found.values()}:
        numbers = [number for number, case in found.items() if case.edition is edition]
        then = edition.renamed(cache.log.renames_since(found[numbers[0]].revision))
        places = follow([found[number].row for number in numbers], then, cache.edition)
        for number, (row, flag) in zip(numbers, places, strict=True):
            if row is None:
                faults[number] = f"Its case has {flag} since the sheet was written."
            else:
                rows[number] = row
    return rows


def _contradictions(drafts: dict[int, Entry], rows: dict[int, int]) -> dict[int, str]:
    """Two grades for one case under one name: the second would silently replace the first."""
    first: dict[tuple[int, str], int] = {}
    faults = {}
    for number in sorted(drafts.keys() & rows.keys()):
        earlier = first.setdefault((rows[number], grader_key(drafts[number].grader)), number)
        if drafts[earlier].grade != drafts[number].grade:
            faults[number] = (
                f"Data row {earlier} gives the same case another grade. Keep one, or name each "
                "line's grader in the column `by`."
            )
    return faults


def _recorded(cache: Cache, draft: Entry, row: int, revision: int) -> bool:
    """Has this grader given this grade since the sheet was written, as in an earlier import?

    It counts even if they have revised it since: importing again must not bring it back.
    """
    log = cache.log
    standing = log.answers_on(row).get(draft.grader)
    if standing is None or standing.number <= revision:
        return False
    return standing.grade == draft.grade or any(
        (log.row(entry), entry.grader, entry.grade) == (row, draft.grader, draft.grade)
        for entry in log.counted
        if entry.number > revision
    )


def _one_spelling_each(entries: list[Entry]) -> list[Entry]:
    spellings: dict[str, str | None] = {}
    return [
        entry._replace(grader=spellings.setdefault(grader_key(entry.grader), entry.grader))
        for entry in entries
    ]


def _refusal(path: Path, lines: list[Line], faults: dict[int, str]) -> str:
    ids = {line.number: line.id for line in lines}
    listed = [f"  data row {n} (id {ids[n]}): {faults[n]}" for n in sorted(faults)[:FAULTS_SHOWN]]
    if len(faults) > FAULTS_SHOWN:
        listed.append(f"  and {len(faults) - FAULTS_SHOWN:,} more")
    head = f"Nothing in {path} was recorded. Mend these rows, or clear their grades, and try again:"
    return "\n".join([head, *listed])
