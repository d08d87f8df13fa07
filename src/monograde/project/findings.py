"""An audit of a file, with values as its user saw them, and its repair as a file."""

from dataclasses import dataclass
from pathlib import Path

from monograde.project.previewing import cell_text, read_rows
from monograde.project.results.audit import Graded, check
from monograde.tables import Spec, find_column, row_ids, write_table

MOST_CLASHES = 4
MOST_CHANGES = 10


@dataclass(frozen=True)
class DoubtedColumn:
    column: str
    reversed: bool  # or else its direction looks unfounded
    clash_rate: float
    clash_rate_if_reversed: float


@dataclass(frozen=True)
class GradedCase:
    id: str
    grade: str


@dataclass(frozen=True)
class TwoCells:
    column: str
    lower: str
    higher: str


@dataclass(frozen=True)
class ClashingRows:
    lower: GradedCase  # it has the higher grade
    higher: GradedCase
    columns: list[TwoCells]


@dataclass(frozen=True)
class RepairedCase(GradedCase):
    repaired: str
    clashes: int


@dataclass(frozen=True)
class FileAudit:
    """The counts are those of `Audit`; the lists are cut short."""

    rows: int
    graded: int
    blank_rows: int
    clashes: int
    rows_in_clashes: int
    min_changes: int
    doubted: list[DoubtedColumn]
    worst: list[ClashingRows]
    changes: list[RepairedCase]
    added: list[str]  # the columns that the repaired file has beyond the table's


def findings(path: Path, spec: Spec, known: str) -> FileAudit:
    table, look = read_rows(path, spec, known)
    audit, ids = check(table, spec, known, limit=MOST_CHANGES), row_ids(table, spec)

    def text(name: str, case: Graded) -> str:
        return cell_text(table, look, find_column(table, name), ids.index_of(case["id"]) or 0)

    worst = []
    for clash in audit.worst_clashes[:MOST_CLASHES]:
        lower, higher = clash["lower"], clash["higher"]
        differing = {difference["column"] for difference in clash["columns"]}
        columns = [
            TwoCells(name, text(name, lower), text(name, higher if name in differing else lower))
            for name in spec.columns
        ]
        worst.append(ClashingRows(GradedCase(**lower), GradedCase(**higher), columns))
    return FileAudit(
        rows=audit.rows,
        graded=audit.graded,
        blank_rows=audit.blank_rows,
        clashes=audit.clashes,
        rows_in_clashes=audit.rows_in_clashes,
        min_changes=audit.min_changes,
        doubted=[
            DoubtedColumn(
                c["column"], c["reversible"], c["clash_rate"], c["clash_rate_if_reversed"]
            )
            for c in audit.column_evidence
        ],
        worst=worst,
        changes=[RepairedCase(**change) for change in audit.changes],
        added=audit.added_columns,
    )


def write_repair(path: Path, spec: Spec, known: str, out: Path) -> None:
    table, look = read_rows(path, spec, known)
    write_table(check(table, spec, known, limit=0).repaired, out, look=look)
