"""A small table for each kind of column, with awkward names, and a learner told some grades."""

from datetime import date, datetime, timedelta

import numpy as np
import polars as pl

from monograde import Learner, Spec
from monograde.learning import Answer

GRADES = ["won't", '=say "maybe" \\', "go */ --"]
NAME = """=the "odd" `one's` @"""
CHAINS = [["none", "car", "house"], ["none", "o'guard"]]
DAYS = [date(2024, 1, 9) + timedelta(days) for days in range(5)]
MOMENTS = [datetime(2024, 1, 10) + timedelta(seconds=s) for s in (-0.5, 0, 0.25, 10, 600, 36_000)]
SPANS = [timedelta(seconds=s) for s in (30, 60, 600, 3600, 5400, 90_000)]

# Each kind of column: its entry in the spec, the table's cells, and cells only new rows have.
KINDS = {
    "integers": ("up", [-3, 0, 2, 10, None], [-7, -1, 1, 5, 11]),
    "floats": ("down", [0.1, 0.1 + 0.2, 0.3, -1e-7, 2.5e20, float("nan")], [0.2, -4.0, 0.0, 3e20]),
    "tenths": ("down", [0.6, 0.7, 0.8, 0.9], [0.65, 0.75]),
    "float32": ("down", [0.6, 0.7, 0.8, 0.9], [0.65, 0.75]),
    "huge": ("up", [2**60, 2**60 + 2, 2**60 + 4], [2**60 + 1, 2**60 + 3]),
    "number text": ("up", ["9", " 10 ", "1e2", "-0.5", "", "NA", "?"], ["9.5", "50", "n/a"]),
    "percents": ("up", ["7%", "12.5%", "30%", ""], ["10%", "20%"]),
    "truth": ("up", [False, True, None], []),
    "missing codes": ({"order": "up", "missing": [-1, "x"]}, [-1, 0, 3], [-2]),
    "codes": ({"order": "up", "codes": {"999": 1}}, [0, 2, 5, 999], [998]),
    "blank lowest": ({"order": "up", "blank": "lowest", "missing": [9]}, [1, 3, 9, None], [0, 12]),
    "blank highest": ({"order": "down", "blank": "highest"}, [1, 3, None], [0, 2]),
    "dates": ("up", [*DAYS[::2], None], DAYS[1::2]),
    "moments": ("down", MOMENTS[1::2], MOMENTS[::2]),
    "durations": ("up", [*SPANS[::2], None], SPANS[1::2]),
    "date codes": (
        {"order": "down", "blank": "lowest", "missing": ["1950-01-01"]},
        [DAYS[0], DAYS[3], date(1950, 1, 1), None],
        DAYS[1:3],
    ),
    "levels": (["poor", "it's ok", "Good"], ["poor", "IT'S  OK", "good ", None], ["GOOD", " Poor"]),
    "wildcards": (["*", "=1+1", "a\\b", "<5"], ["*", "=1+1", "a\\b", "<5"], ["A\\B", "?"]),
    "accents": (["bas", "Élevé", "groß"], ["BAS", "élevé", "GROSS"], ["ÉLEVÉ", "Élevé", "Groß"]),
    "numbered levels": ([3, 1, 2], [1.0, 2.0, 3.0], []),
    "word truth": ([False, True], [False, True], []),
    "levels and blanks": (
        {"order": ["none", "NA", "b"], "blank": "lowest", "missing": ["x"]},
        ["none", "na", "b", "x", "", None],
        ["?", "X"],
    ),
    "best": ({"best": [2, 4.5]}, [0, 1, 3, 4, 6, 9, None], [-1, 2, 5, 7]),
    "worst": ({"worst": 3, "blank": "lowest"}, [0.5, 2.0, 4.0, 7.5, None], [0.0, 3.0, 5.0]),
    "best levels": ({"levels": [*"abcde"], "best": ["b", "c"]}, [*"abde", None], ["c"]),
    "worst levels": ({"levels": [*"abcd"], "worst": "c", "blank": "highest"}, [*"abcd", ""], []),
    "same": ("same", ["north", "NORTH", "o'south", None], ["west", "North"]),
    "same numbers": ("same", [1, 2], [3]),
    "chains": ({"chains": CHAINS}, ["none", "car", "o'guard", None], ["house"]),
    "chains and blanks": ({"chains": CHAINS, "blank": "highest"}, ["car", "o'guard", ""], ["none"]),
}


def answered(table, spec, rng, answers, slips=0):
    """A learner told a monotone grading of some rows, a few of them as ranges, and some slips."""
    learner = Learner(table, spec=spec, strategy="random")
    ranks = learner.cases.ranks
    score = (ranks[None] <= ranks[:, None]).all(axis=2).sum(axis=1)
    truth = np.searchsorted(np.quantile(score, [0.35, 0.65]), score)
    for turn, row in enumerate(rng.permutation(len(ranks))[:answers].tolist()):
        grade = int(rng.integers(3) if turn < slips else truth[row])
        learner.replay([Answer(row, grade, min(grade + (turn % 7 == 6), 2))])
    return learner


def tables(kind):
    """A table and its spec, and new rows."""
    entry, cells, unseen = KINDS[kind]
    spec = Spec.from_dict({"grades": GRADES, "columns": {NAME.upper(): entry, "select": "up"}})

    def rows(choices, step):
        column = pl.Series(NAME, choices, dtype=pl.Float32 if kind == "float32" else None)
        return column.to_frame().join(pl.DataFrame({"select": np.arange(0, 7, step)}), how="cross")

    return rows(cells, 2), spec, rows(cells + unseen, 1)


def example(kind, seed):
    table, spec, new = tables(kind)
    rng = np.random.default_rng(seed)
    return answered(table, spec, rng, len(table) * 2 // 3, slips=2 * (seed % 2)), table, spec, new


def typed(new, kind):
    """New rows as a database or a sheet would hold them: numbers as numbers."""
    if kind not in ("number text", "percents"):
        return new
    digits = pl.col(NAME).str.strip_chars().str.replace("%", "e-2")
    return new.with_columns(digits.cast(pl.Float64, strict=False))
