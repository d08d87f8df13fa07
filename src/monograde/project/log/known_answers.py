"""The answers that come from known grades: at the start, or with a newer table."""

import math

import numpy as np
import polars as pl

from monograde.project.editions.edition import Edition
from monograde.project.editions.known_grades import given_grades
from monograde.project.log.answers import on_rows
from monograde.project.log.casebook import Casebook
from monograde.project.store.entries import FROM_COLUMN, FROM_FILE, Entry
from monograde.tables import known_answers, match_key


def _drafts(
    edition: Edition, given: tuple[np.ndarray, ...], note: str, grader: str | None
) -> list[Entry]:
    low, high, numbers = given
    grades, rows = edition.spec.grades, np.flatnonzero(low >= 0)
    ranges = list(zip(low[rows].tolist(), high[rows].tolist(), strict=True))
    # Marked as peeked: nobody knows that these were given blind, so none is a spot check.
    draft = Entry(grader=grader, note=note, peeked=True)
    drafts = {
        ends: draft._replace(low=grades[ends[0]], high=grades[ends[1]]) for ends in set(ranges)
    }
    answers = [
        drafts[ends] if math.isnan(number) else drafts[ends].with_facts(number=number)
        for ends, number in zip(ranges, numbers[rows].tolist(), strict=True)
    ]
    return on_rows(edition, rows.tolist(), answers)


def column_drafts(edition: Edition, known: str, grader: str | None) -> list[Entry]:
    """An answer for each row that has one in the column `known`."""
    given = given_grades(edition.table, known, edition.spec)
    return _drafts(edition, given, FROM_COLUMN + known, grader)


def cell_drafts(whole: Edition, part: str, grades: pl.Series, grader: str | None) -> list[Entry]:
    """An answer for each cell that has one in a decision table or a matrix."""
    own = whole.of_part(part)
    given = known_answers(grades.to_frame(), grades.name, own.spec)
    return _drafts(own, given, FROM_FILE + whole.source, grader)


def new_known(book: Casebook, known: str) -> list[Entry]:
    """Those on rows without an answer, and those that correct a known grade.

    What a person answered in the project is never overruled by a cell.
    """
    found = []
    for draft in column_drafts(book.edition, known, None):
        standing = list(book.answers_on(draft.position).values())
        if (
            all(own.is_known_grade and own.said != draft.said for own in standing)
            and len(standing) < 2
        ):
            grader = standing[0].grader if standing else None
            found.append(draft._replace(grader=grader).with_facts(joint=True))
    return found


def known_columns(book: Casebook) -> list[str]:
    """The table's columns that answers came from, under today's names."""
    history = book.history
    last = {name: e.number for e in book.counted if (name := _column_of(e))}
    keys = {match_key(history.renames_since(number).column(name)) for name, number in last.items()}
    return [name for name in book.edition.table.columns if match_key(name) in keys]


def _column_of(answer: Entry) -> str | None:
    note = answer.note or ""
    return (
        note.removeprefix(FROM_COLUMN) if answer.peeked and note.startswith(FROM_COLUMN) else None
    )
