"""How often the 95% intervals hold the truth: python -m benchmarks.coverage [--data DIR]"""

import argparse
from collections.abc import Callable, Iterator
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
import polars as pl

from benchmarks.datasets import GROUPS
from monograde import Learner, Spec
from monograde.learning.claims.validation import share_interval
from monograde.tables import known_grades, read_table

STOPS = (10, 30, 80)  # answers, at each of which a copy of the learner is validated
VALIDATION = 30
ROWS = 3000
RARE = 0.03

# Each is a number of columns, a score, and the shares of the rows that lie below each cut.
GENERATED: dict[str, tuple[int, Callable[[np.ndarray], np.ndarray], list[float]]] = {
    "product, 2% high": (3, lambda x: x[:, 0] * x[:, 1] + x[:, 2] / 2, [0.98]),
    "weakest link, 2% low": (6, lambda x: x[:, :3].min(axis=1), [0.02, 0.5]),
    "wide sum, 2% high": (12, lambda x: x @ 0.8 ** np.arange(12), [0.7, 0.98]),
    "two of five": (5, lambda x: np.sort(x, axis=1)[:, -2], [0.2, 0.4, 0.6, 0.8]),
    "length, 2% middle": (4, lambda x: (x**3).sum(axis=1), [0.6, 0.62]),
    "noisy sum": (4, lambda x: x.sum(axis=1) + np.sin(1e4 * x[:, 0]) / 3, [0.3, 0.9]),
}


class Problem(NamedTuple):
    table: Any
    truth: np.ndarray
    options: dict[str, Any]  # for the learner


class Moment(NamedTuple):
    answers: int  # before any validation
    learner: Learner
    sampled: np.ndarray  # the validation's rows, which the learner has been told
    before: np.ndarray  # every row's grade before that


def problem(name: str, seed: int, data: Path | None) -> Problem:
    if name in GENERATED:
        columns, score, cuts = GENERATED[name]
        table = np.random.default_rng(seed).random((ROWS, columns))
        truth = np.quantile(score(table), cuts).searchsorted(score(table))
        return Problem(table, truth, {"n_grades": len(cuts) + 1})
    spec = Spec.load(f"{data}/{name}.toml")
    frame = read_table(f"{data}/{name}.csv", spec)
    return Problem(frame, known_grades(frame, "truth_monotone", spec)[0], {"spec": spec})


def moments(case: Problem, seed: int) -> Iterator[Moment]:
    """The learner at each stop, without a validation and with one."""
    learner = Learner(case.table, random_state=seed, **case.options)

    def tell(whom: Learner, rows: Any) -> None:
        for row in rows:
            whom.tell(row, whom.grades[case.truth[row]] if whom.spec else case.truth[row])

    for stop in STOPS:
        while (given := len(learner.answers)) < stop:
            if not (batch := learner.questions(min(given // 10 + 1, stop - given))):
                return
            tell(learner, [question.row for question in batch])
        before, rows = learner.grading().grade, learner.random_rows(VALIDATION)
        yield Moment(stop, learner, rows[:0], before)
        copy = Learner(case.table, random_state=seed, **case.options)
        tell(copy, [*(answer.row for answer in learner.answers), *rows])
        yield Moment(stop, copy, rows, before)


def measure(case: Problem, moment: Moment) -> Iterator[dict[str, Any]]:
    """One row for each interval. Validation's own is of the share of right grades."""
    answers, learner, sampled, before = moment
    shares = learner.shares()
    truth = np.bincount(case.truth, minlength=learner.n_grades) / len(case.truth)
    after = " after validation" if len(sampled) else ""
    found = [
        (f"{'rare' if 0 < true <= RARE else 'other'} share{after}", true, low, high)
        for true, low, high in zip(truth, shares.low, shares.high, strict=True)
    ]
    if len(sampled):
        right = before == case.truth
        unanswered = np.delete(right, [answer.row for answer in learner.answers[:answers]])
        hits = int(right[sampled].sum())
        found.append(("validation", unanswered.mean(), *share_interval(hits, hits, len(sampled))))
    for kind, true, low, high in found:
        covered = bool(low - 1e-9 <= true <= high + 1e-9)
        yield {"interval": kind, "answers": answers, "covered": covered, "width": high - low}


def main(arguments: list[str] | None = None) -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--data", type=Path, help="adds the shapes suite: NAME.csv and NAME.toml")
    parser.add_argument("--repetitions", type=int, default=20)
    parser.add_argument("--first-seed", type=int, default=0, help="use 1000 or more when tuning")
    options = parser.parse_args(arguments)
    rows = []
    for name in [*GENERATED, *(GROUPS["shapes"] if options.data else [])]:
        for seed in range(options.first_seed, options.first_seed + options.repetitions):
            case = problem(name, seed, options.data)
            for moment in moments(case, seed):
                rows += [{"table": name, **row} for row in measure(case, moment)]
    summary = pl.col("covered", "width").mean().round(3), pl.len().alias("intervals")
    with pl.Config(tbl_formatting="MARKDOWN", tbl_rows=-1, tbl_hide_column_data_types=True):
        for keys in (["interval", "answers"], ["table"]):
            print(pl.DataFrame(rows).group_by(keys).agg(*summary).sort(keys))


if __name__ == "__main__":
    main()
