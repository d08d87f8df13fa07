"""The experiments: which runs each makes, on which tables, and how it reports them."""

from collections.abc import Callable, Sequence
from functools import partial
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
import polars as pl

from benchmarks.datasets import GROUPS, load
from benchmarks.learning import reports, runs
from benchmarks.learning.problems import KINDS
from benchmarks.learning.unseen import OUTCOMES, UNSEEN, load_unseen

SETTLED = (
    *("ssvc_deployer", "ssvc_coordinator_triage", "auto_mpg", "breast_wisconsin"),
    *("balance_scale", "pima", "car_evaluation"),
)
FULL = ("era", "lev", "swd", "esl", "auto_mpg", "cpu", "windsor_housing", "car_evaluation")
SSVC = ("ssvc_cisa", "ssvc_coordinator_triage", "ssvc_deployer", "ssvc_supplier")
BLANKED = ("car_evaluation", "diamonds", "colleges", "loans_points", "auto_mpg", "pima")
EVERY_FIVE = range(10, 71, 5)


class Experiment(NamedTuple):
    tables: Sequence[Any]
    runs: Sequence[Callable[[Any, int], runs.Rows]]  # each takes a table's problem, and a seed
    report: Callable[[pl.DataFrame], str]
    repetitions: int
    known: str = "truth_monotone"  # the column that answers


def _few(scored: Sequence[int], *methods: str, **options: Any) -> list[Any]:
    return [partial(runs.few_answers, scored=scored, method=m, **options) for m in methods]


EXPERIMENTS = {
    "shapes": Experiment(
        GROUPS["shapes"],
        _few(EVERY_FIVE, "monograde") + _few((10, 20, 50), "logistic", "paper"),
        reports.shapes,
        10,
    ),
    "unseen": Experiment(list(UNSEEN), _few((10, 20, 50), *runs.METHODS), reports.errors, 5),
    "outcomes": Experiment(list(OUTCOMES), _few((20, 50), "monograde"), reports.confidence, 10),
    "made-up": Experiment(
        list(KINDS), _few((10, 20, 50), "monograde", "logistic"), reports.errors, 10
    ),
    "consistent": Experiment(
        GROUPS["consistent"], _few((5, 10, 20), *runs.METHODS), reports.accuracy, 50
    ),
    "human": Experiment(
        GROUPS["human"], _few((5, 10, 20), *runs.METHODS), reports.accuracy, 50, "truth"
    ),
    "noisy": Experiment(
        GROUPS["human"] + GROUPS["outcomes"],
        _few((20, 50), "monograde"),
        reports.confidence,
        10,
        "truth",
    ),
    "slips": Experiment(
        GROUPS["shapes"], _few((10, 20, 50), "monograde", "logistic", slips=0.1), reports.errors, 5
    ),
    "shares": Experiment(
        GROUPS["shapes"],
        _few([10], "monograde", shares="right") + _few((10, 50), "monograde", shares="wrong"),
        reports.shares,
        5,
    ),
    "blanks": Experiment(BLANKED, _few((20, 50), "monograde", blanks=0.3), reports.blanks, 5),
    "reversed": Experiment(
        (3, 5),
        [partial(runs.reversed_column, turned=turned) for turned in (True, False)],
        reports.reversals,
        30,
    ),
    "caught": Experiment(SSVC, [runs.caught], reports.caught, 20),
    "settling": Experiment(
        SETTLED, [partial(runs.settle, strategy=s) for s in ("auto", "greedy")], reports.settling, 3
    ),
    "full": Experiment(FULL, [runs.fully_graded], reports.full, 15, "truth"),
}


def repeat(experiment: Experiment, folder: Path, table: Any, seed: int) -> runs.Rows:
    """Each of the experiment's runs, once. A table is a file's name, a made-up kind or a width."""
    if table in KINDS:
        problem = KINDS[table](np.random.default_rng(seed))
    elif table in UNSEEN | OUTCOMES:
        problem = load_unseen(folder, table)
    elif isinstance(table, str):
        data = load(folder, table, experiment.known)
        problem = data.X, data.y, data.n_grades
    else:
        problem = table
    return [{"table": str(table), **row} for run in experiment.runs for row in run(problem, seed)]
