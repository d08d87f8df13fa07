"""The command `simulate`: compare strategies on a table whose grades are known."""

from pathlib import Path
from typing import TYPE_CHECKING, Annotated

from typer import Option

from monograde.cli.options import (
    Down,
    Force,
    Grades,
    Json,
    Known,
    SpecFile,
    TablePath,
    Up,
    load_spec,
)
from monograde.cli.output import print_json, print_table, progress_bar, say
from monograde.figures import counted
from monograde.project import Project

if TYPE_CHECKING:
    from monograde.project.results.simulation import Simulation


def simulate(
    table: TablePath,
    known: Known,
    spec: SpecFile = None,
    up: Up = None,
    down: Down = None,
    grades: Grades = None,
    strategies: Annotated[
        str, Option("--strategies", "--strategy", metavar="A,B", help="The strategies to compare.")
    ] = "auto,greedy,random",
    budget: Annotated[int, Option(metavar="N", help="Questions in each run.")] = 50,
    repeats: Annotated[int, Option(metavar="N", help="Runs of each strategy.")] = 5,
    max_rows: Annotated[int, Option(metavar="N", help="Sample a table with more rows.")] = 2000,
    seed: Annotated[int, Option(metavar="N", min=0, help="The first run's seed.")] = 0,
    plot: Annotated[
        Path | None, Option(metavar="FILE", help="Draw the learning curves: .png, .svg or .pdf.")
    ] = None,
    jobs: Annotated[int, Option(metavar="N", help="Processes to share the runs among.")] = 1,
    scheduler: Annotated[
        str | None, Option(metavar="ADDRESS", help="Share the runs out on this Dask scheduler.")
    ] = None,
    force: Force = False,
    as_json: Json = False,
) -> None:
    """Replay strategies against known grades, and show how fast each one learns.

    \b
      monograde simulate loans.csv --spec loans.toml --known decision
      monograde simulate loans.csv --spec loans.toml --known decision --plot curves.png
    """
    order = load_spec(spec, up, down, grades)
    with progress_bar("Simulating") as report:
        result = Project.simulate(
            table,
            order,
            known,
            strategies=[name.strip() for name in strategies.split(",")],
            plot=plot,
            force=force,
            budget=budget,
            repeats=repeats,
            max_rows=max_rows,
            random_state=seed,
            jobs=jobs,
            scheduler=scheduler,
            progress=report,
        )
    if as_json:
        print_json(result.to_dict())
    else:
        _show(result)
    if plot is not None:
        say(f"Wrote {plot}.", error=as_json)


def _show(result: "Simulation") -> None:
    rows, runs = counted(result.rows, "row"), counted(len(result.curves[0].asked), "run")
    if result.rows < result.table_rows:
        rows += f" of the table's {result.table_rows:,}"
    say(f"{rows}; means of {runs}, with standard errors.")
    header = ["questions", *(curve.strategy for curve in result.curves)]
    right = [
        [f"{mean:6.1%} ± {100 * error:.1f}" for mean, error in zip(*figures, strict=True)]
        for figures in ((curve.right.mean(axis=0), curve.standard_error) for curve in result.curves)
    ]
    settled = [[f"{mean:6.1%}" for mean in curve.settled.mean(axis=0)] for curve in result.curves]
    for heading, columns in (("Rows graded right", right), ("Rows answered or implied", settled)):
        say(f"\n{heading}", "bold")
        print_table(header, zip(result.questions, *columns, strict=True))
    for curve in result.curves:
        if curve.asked.max() < result.questions[-1]:
            say(f"{curve.strategy} was done after {curve.asked.mean():.1f} questions.")
