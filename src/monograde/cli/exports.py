"""The commands that hand over the result: export, apply, rules and report."""

from pathlib import Path
from typing import Annotated, Any, Literal

from typer import Argument, Option

from monograde.cli import wording
from monograde.cli.options import Dialect, Force, Json, OutFile, Part, ProjectPath, TablePath
from monograde.cli.output import print_code, print_json, progress_bar, safe, say
from monograde.errors import MonogradeError
from monograde.figures import counted
from monograde.project import Project

Changes = Annotated[
    bool,
    Option("--changes", help="Add the smallest change that alters each estimated grade. Slower."),
]


def export(
    path: ProjectPath,
    out: OutFile,
    format: Annotated[
        str | None,
        Option(metavar="NAME", help="dmn or dxi; for a finished grid, ssvc or decision-table."),
    ] = None,
    part: Part = None,
    graders: Annotated[
        bool, Option("--graders", help="Add each grader's own grade and note.")
    ] = False,
    changes: Changes = False,
    force: Force = False,
    as_json: Json = False,
) -> None:
    """Write the table with each row's grade and its source.

    \b
      monograde export loans.monograde graded.xlsx
      monograde export policy.monograde policy.json --format ssvc
      monograde export policy.monograde policy.dmn --format dmn
    """
    with progress_bar("Grading"):
        project = Project(path)
        written = project.export(
            out, format=format, part=part, graders=graders, changes=changes, force=force
        )
    _show_written(written, as_json)
    if not as_json:
        say(wording.progress_line(project.progress()))


def apply(
    path: Annotated[Path, Argument(metavar="PROJECT", help="A project, or a scorecard's JSON.")],
    table: TablePath,
    out: OutFile,
    changes: Changes = False,
    scheduler: Annotated[
        str | None, Option(metavar="ADDRESS", help="Share the work out on this Dask scheduler.")
    ] = None,
    force: Force = False,
    as_json: Json = False,
) -> None:
    """Grade new rows. CSV and Parquet files of any length are streamed.

    \b
      monograde apply loans.monograde new-loans.csv graded.csv
      monograde apply scorecard.json new-loans.csv graded.csv
    """
    if _is_card(path):
        if changes or scheduler:
            raise MonogradeError(
                "--changes and --scheduler are for a project, not for a scorecard."
            )
        with progress_bar("Grading rows") as report:
            scored = Project.apply_card(path, table, out, progress=report, force=force)
        _show_written(scored, as_json)
        return
    with progress_bar("Grading rows") as report:
        written = Project(path).apply(
            table, out, changes=changes, scheduler=scheduler, progress=report, force=force
        )
    _show_written(written, as_json)


def _is_card(path: Path) -> bool:
    if not path.is_file():
        return path.suffix.lower() == ".json"
    with path.open("rb") as file:
        return file.read(64).strip(b"\xef\xbb\xbf\xfe\xff\0 \t\r\n").startswith(b"{")


def _show_written(written: Any, as_json: bool) -> None:
    if as_json:
        print_json(written)
        return
    size = counted(written["rows"], "row")
    if "tables" in written:
        size = f"{counted(written['tables'], 'table')} with {size}"
        say(safe(f"Wrote {size} to {written['out']}. {written['note']}".rstrip()))
        return
    say(f"Wrote {size} to {written['out']}.")
    say(", ".join(f"{safe(grade)} {rows:,}" for grade, rows in written["grades"].items()) + ".")
    if top := written.get("top", [])[-4:]:
        counts = ", ".join(f"{own['expected']:,.0f} of the top {own['rows']:,}" for own in top)
        say(f"By the column rank, expect {safe(top[0]['grade'])} for {counts}.")
    if clashing := written.get("clashing"):
        say(
            f"{counted(clashing, 'grade is an answer', 'grades are answers')} in a clash; the "
            "column clash marks them, and predicted never breaks the order. See `status`.",
            "yellow",
        )
    for column, values in written["unseen"].items():
        rows, some = counted(sum(values.values()), "row"), ", ".join(list(values)[:5])
        say(
            safe(f"In {column}, values that the project lacks count as blank ({rows}): {some}."),
            "yellow",
        )
    if drift := written.get("drift"):
        shifts = [f"  {shift['message']}" for shift in drift["columns"]]
        lines = ["These columns have shifted from the project's table:"] * bool(shifts) + shifts
        for line in filter(None, [*lines, drift["message"]]):
            say(safe(line), "yellow")
    if names := ", ".join(written.get("left_out", [])):
        say(
            safe(f"SSVC allows no column that never changes the grade. Left out: {names}."),
            "yellow",
        )
    if renamed := list(written["renamed"].items()):
        (usual, name), others = renamed[0], ", ".join(usual for usual, _ in renamed[1:])
        also = f" So it is with {others}." if others else ""
        said = f"The table has a column {usual} of its own, so the added one is {name}.{also}"
        say(safe(said), "yellow")


RuleFormat = Literal["text", "sql", "json"]


def rules(
    path: ProjectPath,
    form: Annotated[RuleFormat, Option("--format", help="The rules' form.")] = "text",
    dialect: Dialect = None,
    as_json: Json = False,
) -> None:
    """Print what is certain as minimal if-then rules.

    \b
      monograde rules loans.monograde
      monograde rules loans.monograde --format sql > grade.sql
    """
    with progress_bar("Finding the rules"):
        found = Project(path).rules()
    if as_json or form == "json":
        print_json(found.to_dict())
    elif form == "sql" or dialect:
        print_code(found.sql(dialect))
    else:
        say(found.text())


def report(
    path: ProjectPath,
    out: Annotated[Path, Argument(metavar="OUT.html", help="The page to write.")],
    title: Annotated[
        str | None, Option(metavar="TEXT", help="The heading; by default the project's name.")
    ] = None,
    force: Force = False,
    as_json: Json = False,
) -> None:
    """Write one page for a reviewer: grades, accuracy, the scorecard, clashes and plots.

    \b
      monograde report loans.monograde report.html
    """
    with progress_bar("Writing the report"):
        Project(path).report(out, title=title, force=force)
    if as_json:
        print_json({"out": str(out)})
    else:
        say(f"Wrote {out}.")
