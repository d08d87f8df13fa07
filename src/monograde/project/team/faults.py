"""From a sheet's lines to answers on today's cases, under today's names. Or else why not."""

import re
from collections import defaultdict
from collections.abc import Callable, Iterator, Sequence
from functools import cache
from typing import NamedTuple

import polars as pl

from monograde.errors import MonogradeError, ProjectError
from monograde.learning.evidence.log import Case, grader_key
from monograde.project.editions.edition import Edition
from monograde.project.editions.matches import follow
from monograde.project.editions.part_ids import find_part, part_of_id
from monograde.project.editions.seen_values import seen_values
from monograde.project.log.answers import Why, reason_drafts, with_grade
from monograde.project.log.casebook import Casebook
from monograde.project.log.places import cuts_moved
from monograde.project.store.entries import Entry, typed_values
from monograde.project.team.absentees import Absentee, absentees
from monograde.project.team.edits import edited, other_ids
from monograde.project.team.lines import Filled
from monograde.project.team.tickets import digests
from monograde.tables import Spec, cells_of, column_key, match_key
from monograde.tables.cells import CellError
from monograde.tables.cuts import required
from monograde.tables.numbers import read_numbers
from monograde.tables.rows import cell_numbers, has_numerals

FAULTS_SHOWN = 10
FOREIGN = "Its ticket is not from this project, or was edited."
UNREADABLE = "Its row is gone, and the spec can no longer read the values that it had."
OTHER_INPUTS = "Its part has other inputs than when the sheet was written."

SAID = ("low", "high", "number")

Faults = dict[int, str]  # by the index among a sheet's filled lines


class Fault(NamedTuple):
    file: str
    line: int
    id: str | None
    message: str


def check(
    book: Casebook, sheets: list[Filled], by: str | None, edition_at: Callable[[int], Edition]
) -> list["Checked"]:
    """The lines of each casebook, found by their ids; or an error that lists the faulty ones."""
    by_book: dict[Casebook | None, list[Filled]] = defaultdict(list)
    for sheet in sheets:
        for own, lines in _by_part(book, sheet, edition_at(sheet.revision).spec):
            by_book[own].append(lines)
    faults = [
        Fault(sheet.path.name, line, id, "Its part has left since the sheet was written.")
        for sheet in by_book.pop(None, [])
        for line, id in sheet.lines["line", "id"].rows()
    ]
    spellings: dict[str, str | None] = {}
    found = [Checked(b, own, by, edition_at, spellings) for b, own in by_book.items() if b]
    if faults := faults + [fault for checked in found for fault in checked.faults]:
        raise _refusal(sheets, sorted(faults))
    return found


def _by_part(book: Casebook, sheet: Filled, then: Spec) -> Iterator[tuple[Casebook | None, Filled]]:
    """The casebook is None for a part that has left."""
    if not then.parts:
        yield book, sheet
        return
    rename = book.history.renames_since(sheet.revision).column
    parts = [part_of_id(then, id or "") for id in sheet.lines["id"]]
    for part in dict.fromkeys(parts):
        now = find_part(book.spec, part and rename(part))
        own = book if part is None else None if now is None else book.parts[now]
        yield own, sheet.only(pl.Series([each == part for each in parts]))


class Checked:
    """The filled lines of some sheets that are for one casebook, and their `faults`.

    `answers` has each line's `row`, `low`, `high`, `number`, `grader` and `note`, and the
    `revision` at which it was asked: null without a ticket. `reasons` go by the index there.
    A `row` below 0 stands for a case in `absent`, whose row has since changed or left.
    """

    def __init__(
        self,
        book: Casebook,
        sheets: list[Filled],
        by: str | None,
        edition_at: Callable[[int], Edition],
        spellings: dict[str, str | None],
    ) -> None:
        self.book, self._whole_at, self._spellings = book, edition_at, spellings
        self.reasons: dict[int, list[Entry]] = {}
        self.absent: dict[int, Absentee] = {}
        faults: Faults = {}
        frames, start = [], 0
        for sheet in sheets:
            found: Faults = {}
            lines = sheet.lines.with_columns(row=self._rows(sheet, found))
            lines = self._with_grades(_numbers_apart(lines, book.spec), sheet, found)
            lines = self._with_graders(_with_numbers(lines, book.spec, found), by)
            self.reasons |= {start + i: r for i, r in self._reasons(lines, sheet, found).items()}
            faults |= {start + index: fault for index, fault in found.items()}
            frames.append(lines.with_columns(file=pl.lit(sheet.path.name)))
            start += len(lines)
        self.answers = pl.concat(frames)
        faults = _contradictions(self.answers, len(sheets) > 1) | faults
        places = self.answers["file", "line", "id"][list(faults)].rows() if faults else []
        self.faults = [Fault._make([*at, m]) for at, m in zip(places, faults.values(), strict=True)]

    def case(self, row: int) -> Case:
        """The case that a line's `row` stands for. One that is new here has no id yet."""
        if row >= 0:
            return row
        _, _, values, answer = self.absent[row]
        return (answer and self.book.case(answer)) or tuple(typed_values(values).items())

    def _edition_at(self, revision: int) -> Edition:
        return self.book.within(self._whole_at(revision), revision)

    def _rows(self, sheet: Filled, faults: Faults) -> pl.Series:
        history, now = self.book.history, self.book.edition
        lines = sheet.lines.with_row_index("index")
        rows = pl.repeat(None, len(lines), dtype=pl.Int64, eager=True)

        by_id = lines.filter(pl.col("ticket").is_null())
        if len(by_id):
            known = now.ids.to_frame("id").with_row_index("row")
            by_id = by_id.join(known, on="id", how="left", maintain_order="left")
            for index, id in by_id.filter(pl.col("row").is_null()).select("index", "id").rows():
                faults[index] = now.unknown_id(id or "")
            by_id = by_id.drop_nulls("row").with_columns(position="row")
            self._check_values(sheet, by_id, now, faults)
            rows.scatter(by_id["index"], by_id["row"].cast(pl.Int64))

        ticketed = lines.drop_nulls("ticket")
        usable = (pl.col("revision") <= history.revision).fill_null(False)
        faults |= dict.fromkeys(ticketed.filter(~usable)["index"], FOREIGN)
        ticketed = ticketed.filter(usable)
        starts = pl.Series([entry.number for entry in history.editions])
        ticketed = ticketed.with_columns(
            edition=starts.search_sorted(ticketed["revision"], "right")
        )
        for part in ticketed.partition_by("edition"):
            then = self._edition_at(revision := part["revision"][0])
            part = _with_true_tickets(part, then, faults)
            self._check_values(sheet, part, then, faults)
            if then is not now and len(part):
                then = then.renamed(history.renames_since(revision))
                if now.part is not None and not then.has_inputs_of(now):
                    faults |= dict.fromkeys(part["index"], OTHER_INPUTS)
                    continue
                part = part.with_columns(position=self._followed(part, then, faults))
            rows.scatter(part["index"], part["position"])
        return rows

    def _followed(self, lines: pl.DataFrame, then: Edition, faults: Faults) -> pl.Series:
        """The `row` of each line of an earlier edition."""
        now, was = self.book.edition, lines["position"].to_list()

        def find(edition: Edition, cases: Sequence[int]) -> list[int | None]:
            return [place.row for place in follow([was[case] for case in cases], then, edition)]

        rows = find(now, range(len(was)))
        gone = [case for case, row in enumerate(rows) if row is None]
        read = seen_values(then.shown[[was[case] for case in gone]], then, now) if gone else []
        seen = {case: values for case, values in zip(gone, read, strict=True) if values}
        found = absentees(self.book, seen, find)
        known = {absentee.had: row for row, absentee in self.absent.items()}
        for case in gone:
            if (absentee := found.get(case)) is None:
                faults[lines["index"][case]] = UNREADABLE
            else:
                rows[case] = row = known.setdefault(absentee.had, -1 - len(known))
                self.absent[row] = absentee
        return pl.Series(rows, dtype=pl.Int64)

    def _check_values(
        self, sheet: Filled, lines: pl.DataFrame, edition: Edition, faults: Faults
    ) -> None:
        ticketed = not lines["ticket"].has_nulls()
        renames = self.book.history.renames_since(sheet.revision)
        key = column_key(sheet.cells.columns)
        for name in edition.spec.sources:
            header = key(name if ticketed else renames.undone().column(name))
            # A spreadsheet program respells dates, which the ticket covers in any case.
            if header in sheet.cells and not (
                ticketed and edition.parsed[name].dtype.is_temporal()
            ):
                cells = cells_of(sheet.cells, header).gather(lines["index"])
                for at, fault in edited(cells, edition, name, lines["position"]).items():
                    faults.setdefault(lines["index"][at], fault)

    def _with_grades(self, lines: pl.DataFrame, sheet: Filled, faults: Faults) -> pl.DataFrame:
        """A grade goes by its name on the sheet's day, or failing that by today's."""
        now, then = self.book.edition, self._edition_at(sheet.revision)
        renames = self.book.history.renames_since(sheet.revision)
        ranges, wrong, rename = [], {}, renames.of_part(then.part).grade
        for text in lines["grade"].drop_nulls().unique():
            try:
                was = with_grade(Entry(), then.spec, text)
                meant: object = rename(was.low or ""), rename(was.high or "")
            except MonogradeError:
                meant = text
            try:
                entry = with_grade(Entry(), now.spec, meant)
                ranges.append((text, entry.low, entry.high))
                if cuts_moved(entry, then.renamed(renames).spec, now.spec):
                    wrong[text] = "The cuts have changed since the sheet was written."
            except MonogradeError as error:
                wrong[text] = str(error)
        for index in lines["grade"].is_in(list(wrong)).arg_true():
            faults.setdefault(index, wrong[lines["grade"][index]])
        known = pl.DataFrame(
            ranges, dict.fromkeys(["grade", "low", "high"], pl.String), orient="row"
        )
        return lines.join(known, on="grade", how="left", maintain_order="left")

    def _with_graders(self, lines: pl.DataFrame, by: str | None) -> pl.DataFrame:
        typed, names = lines["by"].fill_null(by or ""), {}
        for text in typed.unique(maintain_order=True):
            names[text] = self._spellings.setdefault(
                grader_key(text), self.book.history.grader(text)
            )
        return lines.with_columns(grader=typed.replace_strict(names, return_dtype=pl.String))

    def _reasons(
        self, lines: pl.DataFrame, sheet: Filled, faults: Faults
    ) -> dict[int, list[Entry]]:
        book, then = self.book, self._edition_at(sheet.revision)
        rename = book.history.renames_since(sheet.revision).column
        whole = set(map(match_key, [*then.spec.columns, *book.edition.spec.columns]))

        @cache
        def columns(text: str | None) -> tuple[str, ...]:
            names = [text] if match_key(text) in whole else re.split("[,;\n]", text or "")
            return tuple(rename(name.strip()) for name in names if name and name.strip())

        given = lines.with_row_index("index").drop_nulls(["row", "low"])
        given = given.filter(pl.any_horizontal(pl.col("raised_by", "capped_by").is_not_null()))
        found: dict[int, list[Entry]] = {}
        drafts: dict[tuple[object, ...], list[Entry]] = {}
        for index, row, *said in given[
            "index", "row", "low", "high", "raised_by", "capped_by"
        ].rows():
            alone = row < 0 or book.edition.cases.blank[row]  # a blank cannot be a reason
            key = *said, row if alone else None
            try:
                if key not in drafts:
                    why = Why(columns(said[2]), columns(said[3]))
                    answer = Entry(low=said[0], high=said[1])
                    drafts[key] = reason_drafts(book, answer, self.case(row), why)
                found[index] = drafts[key]
            except MonogradeError as error:
                faults.setdefault(index, f"Its reason cannot be used. {error}")
        return found


def _numbers_apart(lines: pl.DataFrame, spec: Spec) -> pl.DataFrame:
    """The lines, with any number that was typed in the place of a grade moved to its own."""
    if spec.number is None or has_numerals(spec):
        return lines
    moved = read_numbers(lines["grade"], False).first.is_not_null() & lines["number"].is_null()
    return lines.with_columns(
        number=pl.when(moved).then("grade").otherwise("number"), grade=pl.when(~moved).then("grade")
    )


def _with_numbers(lines: pl.DataFrame, spec: Spec, faults: Faults) -> pl.DataFrame:
    """Each number read, and its grade filled in. A grade beside it must be the same."""
    if not lines["number"].count():
        return lines.with_columns(pl.col("number").cast(pl.Float64))
    try:
        numbers = pl.Series(cell_numbers(lines["number"], spec.file), nan_to_null=True)
    except CellError as error:
        faults.setdefault(error.row, f"Its number {error.cause} {error.remedy}".strip())
        return lines.with_columns(number=pl.lit(None, pl.Float64))
    low, high = lines["low"].to_list(), lines["high"].to_list()
    for index in (lines["number"].is_not_null() & numbers.is_null()).arg_true():
        faults.setdefault(index, f"Its number {lines['number'][index]!r} is no finite number.")
    for index in numbers.is_not_null().arg_true():
        grade = spec.grades[required(spec.number).grade(numbers[index])]
        if low[index] is not None and not low[index] == grade == high[index]:
            faults.setdefault(index, f"Its number has the grade {grade}. Clear one of the two.")
        low[index] = high[index] = grade
    ends = pl.Series("low", low, pl.String), pl.Series("high", high, pl.String)
    return lines.with_columns(*ends, number=numbers)


def _with_true_tickets(lines: pl.DataFrame, then: Edition, faults: Faults) -> pl.DataFrame:
    """The lines whose ticket is one of this edition's, and is for the id beside it."""
    rows = lines["position"].clip(0, len(then.table) - 1)
    true = (rows == lines["position"]) & (
        lines["digest"] == pl.Series(digests(then, rows.to_list()))
    )
    faults |= dict.fromkeys(lines["index"].filter(~true), FOREIGN)
    lines = lines.filter(true)
    ids = then.ids.gather(lines["position"])
    for at in other_ids(lines["id"], ids):
        faults[lines["index"][at]] = f"Its ticket is for the id {ids[at]!r}."
    return lines


def _contradictions(answers: pl.DataFrame, several: bool) -> Faults:
    """Two grades for one case under one name: the second would silently replace the first."""
    lines = answers.with_row_index("index").drop_nulls(["row", "low"])
    if lines["row"].n_unique() == len(lines):
        return {}
    first = pl.col("low", "high", "number", "line", "file").first().over("row", "grader")
    lines = lines.with_columns(first.name.prefix("first_")).filter(
        pl.any_horizontal(pl.col(f).ne_missing(pl.col(f"first_{f}")) for f in SAID)
    )
    return {
        index: f"Data row {line}{f' of {file}' if several else ''} gives the same case another "
        'grade. Keep one, or name each line\'s grader in the column "by".'
        for index, line, file in lines["index", "first_line", "first_file"].rows()
    }


def _refusal(sheets: list[Filled], faults: list[Fault]) -> ProjectError:
    several, listed = len(sheets) > 1, []
    for file, line, id, message in faults[:FAULTS_SHOWN]:
        where = f"{file}, " if several else ""
        listed.append(f"  {where}data row {line} (id {id or 'blank'}): {message}")
    if len(faults) > FAULTS_SHOWN:
        listed.append(f"  and {len(faults) - FAULTS_SHOWN:,} more")
    source = sheets[0].path.parent if several else sheets[0].path
    head = (
        f"Nothing in {source} was recorded. Mend these rows, or clear their grades, and try again:"
    )
    return ProjectError("\n".join([head, *listed]))
