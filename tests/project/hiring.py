"""A small hierarchy for tests, with a measured input, a reversed part and a part of parts."""

import numpy as np
import polars as pl

from monograde import Project, Spec

SPEC = """
grades = ["decline", "refer", "accept"]
id = "name"
reversed = ["risk"]

[columns]
years = "up"
job = ["temporary", "freelance", "fixed"]
savings = ["none", "some", "much"]
defaults = ["no", "yes"]
debt = ["small", "large"]

[parts.stability]
from = ["years", "job"]
grades = ["weak", "fair", "strong"]

[parts.means]
from = ["stability", "savings"]
grades = ["poor", "good"]

[parts.risk]
from = ["defaults", "debt"]
grades = ["low", "high"]
"""


def spec(*changes):
    """With each text, given as old and then new, replaced."""
    text = SPEC
    for old, new in zip(changes[::2], changes[1::2], strict=True):
        assert old in text
        text = text.replace(old, new)
    return Spec.from_toml(text)


def table(rows=60, seed=0):
    rng = np.random.default_rng(seed)
    levels = {n: rng.choice(c.levels, rows) for n, c in spec().columns.items() if c.levels}
    names = [f"A{n}" for n in range(rows)]
    return pl.DataFrame({"name": names, "years": rng.choice([0, 1, 3, 8], rows), **levels})


def expert(case):
    """The grade of a part's case, which its inputs tell."""
    if "job" in case:
        return ["weak", "fair", "strong"][(case["years"] >= 3) + (case["job"] == "fixed")]
    if "savings" in case:
        good = case["savings"] == "much" or case["stability"] == "strong"
        return "good" if good and case["stability"] != "weak" else "poor"
    if "debt" in case:
        return "high" if case["defaults"] == "yes" else "low"
    return ["decline", "refer", "accept"][(case["means"] == "good") + (case["risk"] == "low")]


def truth(row):
    """A whole case's grade in each part, and its final one."""
    found = dict(row)
    for name, part in spec().parts.items():
        found[name or "grade"] = expert({one: found[one] for one in part.inputs})
    return {name: found[name] for name in ("stability", "means", "risk", "grade")}


def start(folder, name="p", **options):
    return Project.init(folder / f"{name}.monograde", table(), spec(), **options)


def settled(folder):
    project = start(folder)
    assert project.run(expert, 100)["stopped"] == "done"
    return project


def is_right(project, names=None):
    """Whether every row has its true grades. `names` are the columns' of `truth`, if others."""
    wanted = [tuple(truth(row).values()) for row in table().iter_rows(named=True)]
    return (
        project.graded().select(names or ["stability", "means", "risk", "grade"]).rows() == wanted
    )
