"""Small projects for tests: columns a and b are "up", and grades are low < medium < high."""

import itertools

import polars as pl

from monograde import Project, Spec
from monograde.project.log.words import conditions

GRADES = ["low", "medium", "high"]


def spec(**entries):
    return Spec.from_dict({"grades": GRADES, "columns": {"a": "up", "b": "up"}} | entries)


def square(side=5):
    """Every (a, b) from 1 to `side`, named "ab": the case "23" has a = 2 and b = 3."""
    rows = [(f"{a}{b}", a, b) for a, b in itertools.product(range(1, side + 1), repeat=2)]
    return pl.DataFrame(rows, schema=["name", "a", "b"], orient="row")


def truth(values):
    return GRADES[(values["a"] + values["b"] > 4) + (values["a"] + values["b"] > 7)]


def start(folder, table=None, named=True, **options):
    table = square() if table is None else table
    ordered = spec(id="name") if named else spec()
    return Project.init(folder / "p.monograde", table, ordered, **options)


def answered(project, column="name"):
    """The grade of each answered row, by its value in `column`."""
    graded = project.graded().filter(pl.col("source") == "answered")
    return dict(graded.select(column, "grade").rows())


def reasons_on(project, id):
    """The reasons that stand on a case."""
    standing = (entry for entry in project.history() if entry["state"] == "standing")
    return [entry for entry in standing if (entry["kind"], entry["id"]) == ("reason", id)]


def in_words(project, entry):
    return conditions(project.casebook, entry)
