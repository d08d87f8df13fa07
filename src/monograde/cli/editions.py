"""The commands that bring in a table: init and update."""

from dataclasses import replace
from typing import Annotated

from typer import Option

from monograde.cli import wording
from monograde.cli.options import (
    AnyTable,
    By,
    Down,
    Grades,
    Json,
    Part,
    ProjectPath,
    SpecFile,
    Up,
    input_names,
    load_spec,
    read_pairs,
    spec_for,
)
from monograde.cli.output import print_json, progress_bar, safe, say
from monograde.errors import MonogradeError
from monograde.figures import counted
from monograde.project import Project
from monograde.tables.spec_text import toml_line


def init(
    path: ProjectPath,
    table: AnyTable = None,
    spec: SpecFile = None,
    up: Up = None,
    down: Down = None,
    grades: Grades = None,
    grid: Annotated[
        bool,
        Option("--grid", help="Every combination of the levels in a spec, SSVC or DEXi file."),
    ] = False,
    known: Annotated[
        str | None, Option(metavar="COLUMN", help="Take this column's grades as answers.")
    ] = None,
    by: By = None,
    strategy: Annotated[
        str, Option(metavar="NAME", help="auto, greedy, gbs, random or random-no-inference.")
    ] = "auto",
    seed: Annotated[int, Option(help="The seed of every random choice.")] = 0,
    as_json: Json = False,
) -> None:
    """Start a project. Never overwrites a file.

    \b
      monograde init loans.monograde loans.xlsx --spec loans.toml
      monograde init loans.monograde loans.csv --up income --down debt --grades no,maybe,yes
      monograde init policy.monograde --grid --spec policy.toml
      monograde init deployer.monograde deployer.json
      monograde init cars.monograde cars.dxi
    """
    ordered = spec_for(table, spec, up, down, grades) if table else None
    own_spec = table is not None and ordered is None
    if grid == (table is not None) and not own_spec:
        raise MonogradeError(
            "Give the project file, then either a table or --grid: "
            "monograde init loans.monograde loans.csv --spec loans.toml"
        )
    with progress_bar("Reading the table"):
        ordered = ordered if table else load_spec(spec, up, down, grades)
        project = Project.init(
            path, table, ordered, grid=grid, known=known, by=by, strategy=strategy, seed=seed
        )
        progress, blank_rows = project.progress(), len(project.casebook.edition.cases.blank_rows)
    others = project.casebook.edition.other_trees
    if as_json:
        found = {"blank_rows": blank_rows, **({"other_trees": others} if others else {})}
        print_json({"project": str(path), **progress, **found})
        return
    say(f"Started {path}. {wording.progress_line(progress)}")
    wording.show_blank_rows(project)
    _warn_of_unused_ids(project)
    wording.show_other_trees(others)
    if own_spec and not progress["estimated"]:
        say(f"To change a cell: `{wording.command('answer', path, 'ID', 'GRADE')}`, or `serve`.")
        return
    say(f"Grade in the terminal with `{wording.command('ask', path)}`, or on a page with `serve`.")


def _warn_of_unused_ids(project: Project) -> None:
    """Whoever has a column called id would take `answer 17` to mean its 17."""
    if project.spec.id is not None:
        return
    for cells in project.table:
        if cells.name.casefold() == "id" and list(map(str, cells)) != project.ids.to_list():
            say(
                f"Cases go by their row numbers, not by the column {safe(cells.name)}. To use that "
                f'column, begin a spec with id = "{safe(cells.name)}".',
                "yellow",
            )


def update(
    path: ProjectPath,
    table: AnyTable = None,
    spec: SpecFile = None,
    up: Up = None,
    down: Down = None,
    grades: Grades = None,
    rename_grade: Annotated[
        list[str] | None,
        Option(metavar="OLD=NEW", help="Give a grade a new name. May be repeated."),
    ] = None,
    rename_column: Annotated[
        list[str] | None,
        Option(metavar="OLD=NEW", help="Give a column or a part a new name. May be repeated."),
    ] = None,
    part: Part = None,
    suggested: Annotated[
        bool, Option("--suggested", help="Add the formula that `status` suggests.")
    ] = False,
    dry_run: Annotated[bool, Option("--dry-run", help="Only say what would happen.")] = False,
    by: By = None,
    as_json: Json = False,
) -> None:
    """Bring in a new table, spec or names. Answers stay with their cases.

    An answer whose row changed or left still counts, by its own values. `undo` takes this back.

    \b
      monograde update loans.monograde loans-june.xlsx
      monograde update loans.monograde --spec loans.toml
      monograde update loans.monograde --rename-grade review=refer --rename-column debt=loans
    """
    with progress_bar("Matching answers to cases"):
        project = Project(path)
        ordered = load_spec(spec, up, down, grades) if spec or up or down or grades else None
        if ordered is not None and spec is None:  # flags cannot say these, so they stay
            if (old := project.spec).parts:
                raise MonogradeError("Only a spec file can say this project's parts. Give --spec.")
            shares = old.shares if old.grades == ordered.grades else {}
            ordered = replace(ordered, id=old.id, file=old.file, shares=shares)
        updated = project.update(
            table,
            ordered,
            rename_grades=read_pairs(
                rename_grade, "--rename-grade", project.casebook.of_part(part).spec.grades
            ),
            rename_columns=read_pairs(rename_column, "--rename-column", input_names(project.spec)),
            part=part,
            by=by,
            dry_run=dry_run,
            suggested=suggested,
        )
    if as_json:
        print_json(updated)
        return
    kept = counted(updated["kept"] + updated["outlived"], "answer")
    if updated["rules_kept"]:
        kept += f" and {counted(updated['rules_kept'], 'stated rule')}"
    say(
        f"Nothing was changed. The update would keep {kept} in force."
        if dry_run
        else f"Updated {path}. {kept} kept in force."
    )
    if suggested and not dry_run:
        line = toml_line(*project.spec.to_dict()["columns"].popitem())
        say(f"If you keep a spec file, add this line under [columns]:\n  {safe(line)}")
    if updated["outlived"]:
        on_rows = counted(updated["kept"], "answer is", "answers are")
        others = counted(
            updated["outlived"], "has no row there, and counts", "have no row there, and count"
        )
        say(f"{on_rows} on a row of the new table. {others} by the values that the grader saw.")
    say(wording.progress_line(updated["progress"]))
    if not dry_run:
        wording.show_blank_rows(project)
    wording.show_flagged(project, updated["flagged"])
    if table and updated["outlived"] and (ordered or project.spec).id is None:
        say(
            "\nWithout an id column, an edit to any column makes a row another case. Name one as "
            "`id` in the spec, and answers will survive edits to the unordered columns."
        )
    if updated["flagged"] and not dry_run:
        say("`monograde undo` takes this update back.")
