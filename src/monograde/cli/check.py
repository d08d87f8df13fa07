"""The command that audits a graded table."""

from pathlib import Path
from typing import TYPE_CHECKING, Annotated

from typer import Exit, Option

from monograde.cli import wording
from monograde.cli.options import (
    Down,
    Force,
    Grades,
    Json,
    SpecFile,
    TablePath,
    Up,
    spec_for,
)
from monograde.cli.output import print_json, print_table, progress_bar, safe, say
from monograde.figures import counted
from monograde.project import Project
from monograde.project.log.words import answered

if TYPE_CHECKING:
    from monograde.project.results.audit import Audit, GradedClash


def check(
    table: TablePath,
    known: Annotated[
        str | None, Option(metavar="COLUMN", help="The column that holds the known grades.")
    ] = None,
    spec: SpecFile = None,
    up: Up = None,
    down: Down = None,
    grades: Grades = None,
    repair: Annotated[
        Path | None,
        Option(metavar="OUT", help="Write the table with repaired grades in an added column."),
    ] = None,
    limit: Annotated[
        int, Option(metavar="N", min=0, help="How many clashes, and changes, to list.")
    ] = 10,
    force: Force = False,
    as_json: Json = False,
) -> None:
    """Audit a graded table. Exits with status 1 if grades or numbers clash.

    Lists the worst clashes, the fewest changes that mend all of them, and the columns whose
    direction looks reversed or unfounded.

    \b
      monograde check loans.csv --spec loans.toml --known decision
      monograde check loans.csv --spec loans.toml --known decision --repair repaired.csv
      monograde check deployer.json
      monograde check cars.dxi --repair mended.dxi
    """
    with progress_bar("Checking"):
        ordered = spec_for(table, spec, up, down, grades)
        found = Project.check(table, ordered, known, limit=limit, repair=repair, force=force)

    if as_json:
        print_json(found.to_dict())
    else:
        _show(found)
        if repair is not None:
            added = ", ".join(found.added_columns)
            how = "" if repair.suffix.lower() == ".dxi" else f", with the added columns {added}"
            say(f"\nWrote {safe(repair)}{how}.")
        elif found.clashes:
            say("\n--repair OUT writes the table with those changes.")
    raise Exit(1 if found.clashes else 0)


def _show(found: "Audit") -> None:
    checked = counted(found.graded - found.blank_rows, "graded row")
    if found.clashes:
        clashes = counted(found.clashes, "clash", "clashes")
        say(f"{clashes}, involving {found.rows_in_clashes:,} of {checked}.", "bold")
    else:
        say(f"No clashes in {checked}.", "bold green")
    if found.within_noise:
        pairs = counted(found.within_noise, "pair breaks", "pairs break")
        say(f"Taken as noise: {pairs} the order by {safe(found.noise_text)} or less.")
    if ungraded := found.rows - found.graded:
        say(f"Left out: {counted(ungraded, 'row')} with no grade.")
    if found.blank_rows:
        say(
            f"Left out: {counted(found.blank_rows, 'graded row')} with a blank, which cannot be "
            'compared. Fill it in, or give its column blank = "lowest" or "highest" in the spec.',
            "yellow",
        )
    wording.show_other_trees(found.other_trees)
    wording.show_list("Columns to check:", [s["message"] for s in found.column_evidence])
    if not found.clashes:
        return

    if found.worst_clashes:
        say("\nClashes, worst first:", "bold")
        for clash in found.worst_clashes:
            say(f"  {safe(_sentence(found, clash))}")
        _show_rest(found.clashes - len(found.worst_clashes))

    only_grades = found.changes and not any("number" in row for row in found.changes)
    what = "grade" if only_grades else "answer"
    say(f"\nChanging {counted(found.min_changes, what)} mends them all; no fewer will do.", "bold")
    if found.changes:
        print_table(
            ["case", "grade", "repaired", "clashes"],
            [
                (
                    row["id"],
                    answered(row["grade"], row.get("number_text")),
                    answered(row["repaired"], row.get("repaired_number_text")),
                    row["clashes"],
                )
                for row in found.changes
            ],
        )
        _show_rest(found.min_changes - len(found.changes))


def _sentence(found: "Audit", clash: "GradedClash") -> str:
    lower, higher = (
        f"case {case['id']} is {answered(case['grade'], case.get('number_text'))}"
        for case in (clash["lower"], clash["higher"])
    )
    return wording.clash_line(lower, higher, clash["columns"], found.look)


def _show_rest(unlisted: int) -> None:
    if unlisted:
        say(f"  and {unlisted:,} more (see --limit)")
