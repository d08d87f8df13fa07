"""The answers that come from a column of known grades: at the start, or with a newer table."""

import math

import numpy as np

from monograde.project.editions.edition import Edition
from monograde.project.editions.known_grades import given_grades
from monograde.project.log.answers import on_rows
from monograde.project.log.casebook import Casebook
from monograde.project.store.entries import FROM_COLUMN, Entry
from monograde.tables import match_key


def known_drafts(
    edition: Edition, given: tuple[np.ndarray, ...], known: str, grader: str | None
) -> list[Entry]:
    """An answer for each row to which `given_grades` gives one."""
    low, high, numbers = given
    grades, rows = edition.spec.grades, np.flatnonzero(low >= 0)
    ranges = list(zip(low[rows].tolist(), high[rows].tolist(), strict=True))
    # Marked as peeked: nobody knows that these were given blind, so none is a spot check.
    draft = Entry(grader=grader, note=f"{FROM_COLUMN}{known}", peeked=True)
    drafts = {
        ends: draft._replace(low=grades[ends[0]], high=grades[ends[1]]) for ends in set(ranges)
    }
    answers = [
        drafts[ends] if math.isnan(number) else drafts[ends].with_facts(number=number)
        for ends, number in zip(ranges, numbers[rows].tolist(), strict=True)
    ]
    return on_rows(edition, rows.tolist(), answers)


def new_known(book: Casebook, known: str) -> list[Entry]:
    """Those on rows without an answer, and those that correct one which came from a column.

    What a person answered in the project is never overruled by a cell.
    """
    edition, found = book.edition, []
    for draft in known_drafts(
        edition, given_grades(edition.table, known, edition.spec), known, None
    ):
        standing = list(book.answers_on(draft.position).values())
        if (
            all(_column_of(own) and own.said != draft.said for own in standing)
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
