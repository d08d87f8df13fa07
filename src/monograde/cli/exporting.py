"""The commands that hand over the result: export, apply, rules and report."""

from enum import StrEnum
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

from typer import Argument, Option

from monograde.cli import wording
from monograde.cli.options import Json, OutFile, ProjectFile, TableFile, open_project
from monograde.cli.show import count, print_code, print_json, progress_bar, say

if TYPE_CHECKING:
    from monograde.project.results import Written


def export(path: ProjectFile, out: OutFile, as_json: Json = False) -> None:
    """Write the table with each row's grade and its source.

    \b
      monograde export loans.monograde graded.xlsx
    """
    with progress_bar("Grading"):
        project = open_project(path)
        written = project.export(out)
    _show_written(written, as_json)
    if not as_json:
        say(wording.progress_line(project.progress()))


def apply(
    path: ProjectFile,
    table: TableFile,
    out: OutFile,
    scheduler: Annotated[
        str | None, Option(metavar="ADDRESS", help="Share the work out on this Dask scheduler.")
    ] = None,
    as_json: Json = False,
) -> None:
    """Grade new rows. CSV and Parquet files of any length are streamed.

    \b
      monograde apply loans.monograde new-loans.csv graded.csv
    """
    with progress_bar("Grading rows") as report:
        written = open_project(path).apply(table, out, scheduler=scheduler, progress=report)
    _show_written(written, as_json)


def _show_written(written: "Written", as_json: bool) -> None:
    if as_json:
        print_json(written)
        return
    say(f"Wrote {count(written['rows'], 'row')} to {written['out']}.")
    for usual, name in written["renamed"].items():
        say(f"The table has a column {usual} of its own, so the added one is {name}.", "yellow")


class RuleFormat(StrEnum):
    text = "text"
    sql = "sql"
    json = "json"


def rules(
    path: ProjectFile,
    form: Annotated[RuleFormat, Option("--format", help="The rules' form.")] = RuleFormat.text,
    as_json: Json = False,
) -> None:
    """Print the grading as minimal if-then rules.

    \b
      monograde rules loans.monograde
      monograde rules loans.monograde --format sql > grade.sql
    """
    with progress_bar("Finding the rules"):
        found = open_project(path).rules()
    if as_json or form is RuleFormat.json:
        print_json(found.to_dict())
    elif form is RuleFormat.sql:
        print_code(found.sql())
    else:
        say(found.text())


def report(
    path: ProjectFile,
    out: Annotated[Path, Argument(metavar="OUT.html", help="The page to write.")],
    title: Annotated[
        str | None, Option(metavar="TEXT", help="The heading; by default the project's name.")
    ] = None,
    as_json: Json = False,
) -> None:
    """Write one page with progress, clashes, rules and plots.

    \b
      monograde report loans.monograde report.html
    """
    with progress_bar("Writing the report"):
        open_project(path).report(out, title=title)
    if as_json:
        print_json({"out": str(out)})
    else:
        say(f"Wrote {out}.")
