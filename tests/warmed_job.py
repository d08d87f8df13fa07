"""Run by test_platforms: warms up, does several jobs, and prints the kernels that those added."""

import json

import numpy as np
import polars as pl

from monograde import Project, Spec, examples
from monograde.order.kernels import KERNELS
from monograde.project.warm_up import warm_up


def loaded():
    return {f"{kernel.__name__}{types}" for kernel in KERNELS for types in kernel.signatures}


def job(name, table, spec, strategy="auto"):
    project = Project.init(name, table, spec, strategy=strategy)
    for turn in range(6):
        for question in project.next(2)["questions"]:
            project.answer(question["id"], spec.grades[turn % len(spec.grades)])
    project.undo()
    project = Project(name)
    project.status(), project.next(), project.explain(project.ids[0]), project.rules()
    project.graded(), project.graded(table.head(1))


def untidy(rows, columns):
    values = np.random.default_rng(0).random((rows, columns)).round(3)
    values[::50, 0] = np.nan
    table = pl.DataFrame(values).fill_nan(None)
    order = dict.fromkeys(table.columns, "up")
    return table, Spec.from_dict({"grades": ["no", "yes"], "columns": order})


if __name__ == "__main__":
    warm_up()
    warmed = loaded()
    job("cars", *examples.cars())
    job("narrow", *untidy(3000, 1))
    job("wide", *untidy(3000, 6))
    job("counted", *untidy(60, 2), strategy="gbs")
    job("drawn", *untidy(60, 4), strategy="gbs")
    doubled = [kernel.__name__ for kernel in KERNELS if len(kernel.signatures) > 1]
    print(
        json.dumps({"warmed": len(warmed), "late": sorted(loaded() - warmed), "doubled": doubled})
    )
