"""A small lender for the scorecard's tests: its rows, its policy, and a card written by hand."""

import numpy as np
import polars as pl

from monograde import Project, Spec

GRADES = ["decline", "refer", "accept"]
HOMES = ["rent", "mortgage", "own"]
COLUMNS = {"income": "up", "amount": "down", "late": "down", "home": HOMES, "region": "same"}


def applicants(count=300, seed=0):
    rng = np.random.default_rng(seed)
    return pl.DataFrame(
        {
            "id": [f"A{seed}-{number}" for number in range(count)],
            "income": rng.integers(10_000, 100_000, count),
            "amount": rng.lognormal(9.2, 0.5, count).round(),
            "late": rng.choice(5, count, p=[0.5, 0.25, 0.15, 0.05, 0.05]),
            "home": rng.choice(HOMES, count),
            "region": rng.choice(["north", "south", "east"], count),
        }
    )


def policy(case):
    total = 20 * (case["income"] >= 40_000) + 10 * (case["amount"] < 10_000)
    total += 10 * (case["home"] != "rent")
    return GRADES[0 if case["late"] >= 3 else (total >= 20) + (total >= 40)]


def rule(bound, grade, *conditions):
    tests = [dict(zip(["column", "op", "value"], each, strict=True)) for each in conditions]
    return {"bound": bound, "grade": grade, "conditions": tests}


def by_hand():
    """The policy, with no more than a person has to write."""
    return {
        "scorecard": 2,
        "grades": GRADES,
        "points": [
            {"column": "income", "breaks": [40_000], "points": [0, 20], "blank": 10},
            {"column": "amount", "breaks": [10_000], "points": [10, 0], "blank": 5},
            {"column": "home", "levels": HOMES, "points": [0, 10, 10], "blank": 0},
        ],
        "cutoffs": [20, 40],
        "overrides": [rule("at most", "decline", ("late", ">=", 3))],
    }


def lender(folder, answers=40, name="p.monograde"):
    table, spec = applicants(), Spec.from_dict({"grades": GRADES, "id": "id", "columns": COLUMNS})
    known = [policy(case) for case in table.to_dicts()[:answers]] + [None] * (len(table) - answers)
    table = table.with_columns(known=pl.Series(known, dtype=pl.String))
    return Project.init(folder / name, table, spec, known="known")
