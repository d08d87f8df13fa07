"""The parts of one SQL expression, in one dialect."""

from collections.abc import Iterable, Sequence
from typing import Any

from monograde.errors import MonogradeError
from monograde.handover.conditions import Condition
from monograde.handover.fields import Field
from monograde.handover.sql.cells import Cell
from monograde.handover.sql.formula_cells import FormulaCell
from monograde.handover.sql.grade_cells import GradeCell
from monograde.handover.sql.literals import sql_text
from monograde.handover.sql.measured_cells import (
    NumberCell,
    PostgresNumberCell,
    TextDateCell,
    TypedDateCell,
)
from monograde.handover.sql.steps import Steps
from monograde.handover.sql.word_cells import WordCell
from monograde.handover.vocabulary import Vocabulary
from monograde.tables.names import listed, quoted, twins

DIALECTS = ("sqlite", "duckdb", "postgres")
TYPED = "Numbers need a numeric type: text gives NULL. 15% is 0.15, and durations are in seconds."
ROUNDED = "A formula's limits lie just off their round values, in place of rounding its result."


class Writer:
    """Without a dialect, it writes what SQLite and DuckDB both run.

    `tests` are all that the expression will make of the `fields`.
    """

    def __init__(self, fields: Iterable[Field], tests: Sequence[Condition], dialect: Any) -> None:
        if dialect not in (None, *DIALECTS):
            raise MonogradeError(
                f"There is no SQL dialect {quoted(dialect)}.",
                remedy=f"Choose one of {listed(DIALECTS)}.",
                setting="dialect",
            )
        fields = list(fields)
        self.sources = [each for field in fields for each in field.sources]
        if dialect != "postgres" and (alike := twins(each.header for each in self.sources)):
            raise MonogradeError(
                f"SQLite and DuckDB take the columns {listed(alike)} for one.",
                remedy="Rename one with `monograde update --rename-column`, or write for postgres.",
                setting="dialect",
            )
        self.dialect, self.steps = dialect, Steps(dialect, (each.header for each in self.sources))
        self.cells = {field.column: _cell(field, tests, self.steps) for field in fields}

    def text(self, text: str) -> str:
        return sql_text(text, self.dialect)

    def all_of(self, tests: Iterable[Condition], filled: Iterable[str] = ()) -> str:
        """Whether every test holds. The columns `filled` are known to have no blank."""
        parts = (
            (cell.passes if test.column in filled else cell.holds)(test)
            for test in tests
            for cell in [self.cells[test.column]]
        )
        return " AND ".join(parts) or "TRUE"

    def expression(self, branches: Sequence[str], notes: Iterable[str] = ()) -> str:
        """A CASE that gives NULL for a cell that cannot be read, and else takes the `branches`.

        The `notes` become comments, so they must hold no text of the user's.
        """
        comments = "".join(f"/* {note} */\n" for note in notes)
        if not branches:
            return f"{comments}CAST(NULL AS TEXT)"
        if any(each.holds in ("number", "duration") for each in self.sources):
            comments += f"/* {TYPED} */\n"
        if any(cell.field.inputs for cell in self.cells.values()):
            comments += f"/* {ROUNDED} */\n"
        faults = dict.fromkeys(test for cell in self.cells.values() for test in cell.unreadable)
        guards = [f"WHEN {test} THEN NULL" for test in faults]
        first = [] if guards or branches[0].startswith("WHEN") else ["WHEN FALSE THEN NULL"]
        case = "\n  ".join(["CASE", *first, *guards, *branches]) + "\nEND"
        return comments + self.steps.around(case)


def _cell(field: Field, tests: Iterable[Condition], steps: Steps) -> Cell:
    known, dialect = Vocabulary(field, field.levels_in(tests)), steps.dialect
    if field.inputs:
        inputs = {each.column: _cell(each, (), steps) for each in field.inputs}
        return FormulaCell(known, dialect, inputs, steps)
    if field.is_part:
        return GradeCell(known, dialect)
    if field.holds in ("level", "truth"):
        return WordCell(known, dialect)
    if field.holds == "date":
        return (TextDateCell if dialect in (None, "sqlite") else TypedDateCell)(known, dialect)
    return (PostgresNumberCell if dialect == "postgres" else NumberCell)(known, dialect)
