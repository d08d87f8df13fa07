"""The whole job on a bundled table, with its recorded grades answering."""

from collections.abc import Callable
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import TypedDict

import polars as pl

from monograde import examples
from monograde.project.project import Project
from monograde.project.shapes import Progress, Validation
from monograde.project.store.outputs import refuse_to_destroy

INPUTS = ("loans.csv", "loans.toml", "cars.csv", "cars.toml", "incidents.toml")
STEPS = (5, 10, 20, 30, 50, 100)
VALIDATED = 100  # rows

# Each table, its column of recorded grades, and what it is.
EXAMPLES = {
    "loans": (
        examples.loans,
        "decision",
        "1,500 made-up loan applications: decline, refer or accept?",
    ),
    "cars": (examples.cars, "economy", f"392 cars, by fuel economy. {examples.CARS_CREDIT}"),
}


class Checkpoint(TypedDict):
    questions: int
    settled: int
    accuracy: float  # on all rows
    found: int  # rows of the rarest grade that have it
    false_alarms: int  # other rows that have it


class Demonstration(TypedDict):
    about: str
    known: str
    rarest: str
    rare: int  # the rows that have it
    commonest: float  # the share of the commonest grade
    steps: list[Checkpoint]
    progress: Progress  # before the validation, as are the scorecard and the export
    scorecard: str
    validation: Validation
    out: str


def demonstrate(
    example: str, folder: Path, budget: int, force: bool, report: Callable[[int, int], None]
) -> Demonstration:
    """Ask `budget` questions, export the grades to `folder`, make a scorecard and validate.

    The bundled files are written there too, unless they are there already.
    """
    load, known, about = EXAMPLES[example]
    table, spec = load()
    out = folder / f"{example}-graded.csv"
    refuse_to_destroy(out, force=force)
    folder.mkdir(parents=True, exist_ok=True)
    for name in INPUTS:
        if not (folder / name).exists():
            (folder / name).write_bytes(examples.read_file(name))

    counts = table[known].value_counts(sort=True).rows()
    (_, most), (rarest, rare) = counts[0], counts[-1]
    with TemporaryDirectory() as scratch:
        project = Project.init(Path(scratch) / "demo.monograde", table, spec)
        steps, asked = [], 0
        for step in [*(step for step in STEPS if step < budget), budget]:
            run = project.run(lambda case: case[known], step - asked)
            report(asked := asked + run["asked"], budget)
            steps.append(_checkpoint(project.graded(), known, rarest, asked))
            if run["stopped"] == "done":
                break
        project.export(out, force=force)
        progress, scorecard = project.progress(), project.scorecard().text()
        for question in project.next(VALIDATED, validate=True)["questions"]:
            project.answer(question["id"], question["values"][known], validate=True)
        return Demonstration(
            about=about,
            known=known,
            rarest=rarest,
            rare=rare,
            commonest=most / len(table),
            steps=steps,
            progress=progress,
            scorecard=scorecard,
            validation=project.validation(),
            out=str(out),
        )


def _checkpoint(graded: pl.DataFrame, known: str, rarest: str, asked: int) -> Checkpoint:
    right, rare = graded["grade"] == graded[known], graded["grade"] == rarest
    return Checkpoint(
        questions=asked,
        settled=int((graded["source"] != "estimated").sum()),
        accuracy=round(int(right.sum()) / len(graded), 4),
        found=int((rare & right).sum()),
        false_alarms=int((rare & ~right).sum()),
    )
