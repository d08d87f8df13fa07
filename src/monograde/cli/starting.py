"""The commands that bring in a table: init and update."""

import shlex
from pathlib import Path
from typing import Annotated

from typer import Argument, Option

from monograde.cli import wording
from monograde.cli.options import (
    By,
    Down,
    Grades,
    Json,
    ProjectFile,
    SpecFile,
    Up,
    load_spec,
    open_project,
)
from monograde.cli.show import count, print_json, progress_bar, say
from monograde.errors import MonogradeError

AnyTable = Annotated[
    Path | None, Argument(metavar="TABLE", help="A CSV, TSV, xlsx or Parquet file.")
]


def init(
    path: ProjectFile,
    table: AnyTable = None,
    spec: SpecFile = None,
    up: Up = None,
    down: Down = None,
    grades: Grades = None,
    grid: Annotated[
        bool, Option("--grid", help="In place of TABLE: every combination of the spec's levels.")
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
    """
    if grid == (table is not None):
        raise MonogradeError(
            "Give the project file, then either a table or --grid: "
            "monograde init loans.monograde loans.csv --spec loans.toml"
        )
    with progress_bar("Reading the table"):
        from monograde.project import Project

        ordered = load_spec(spec, up, down, grades)
        project = Project.init(
            path, table, ordered, known=known, by=by, strategy=strategy, seed=seed
        )
        progress, blank_rows = project.progress(), int(project.learner.cases.blank.sum())
    if as_json:
        print_json({"project": str(path), **progress, "blank_rows": blank_rows})
        return
    say(f"Started {path}. {wording.progress_line(progress)}")
    wording.show_blank_rows(blank_rows)
    name = shlex.quote(str(path))
    say(f"Grade in the terminal with `monograde ask {name}`, or on a page with `serve`.")


def update(
    path: ProjectFile,
    table: AnyTable = None,
    spec: SpecFile = None,
    up: Up = None,
    down: Down = None,
    grades: Grades = None,
    by: By = None,
    as_json: Json = False,
) -> None:
    """Bring in a new table or spec. Answers stay with their cases.

    An answer whose case changed or left is kept and flagged. `undo` takes an update back.

    \b
      monograde update loans.monograde loans-june.xlsx
      monograde update loans.monograde --spec loans.toml
    """
    with progress_bar("Matching answers to cases"):
        project = open_project(path)
        ordered = load_spec(spec, up, down, grades) if spec or up or down or grades else None
        updated = project.update(table, ordered, by=by)
    if as_json:
        print_json(updated)
        return
    say(f"Updated {path}. {count(updated['kept'], 'answer')} kept in force.")
    say(wording.progress_line(updated["progress"]))
    wording.show_blank_rows(updated["blank_rows"])
    wording.show_flagged(updated["flagged"])
    if any(entry["flag"] == "changed or left" for entry in updated["flagged"]):
        say(
            "\nWithout an id column, an edit to any column makes a row another case. Name one as "
            "`id` in the spec, and answers will survive edits to the unordered columns."
        )
    if updated["flagged"]:
        say("`monograde undo` takes this update back.")
