"""How long a grader waits for `auto`, on tables of 8 columns and 5 grades.

A turn is `tell` and then `ask`; the figure is the median of the first 50. What is compared runs by
turns, so that both sides meet the same load. A pass is NumPy's
`(X <= X[i]).all(axis=1)` on the same column-major table. The first question includes building the
`Learner`. Each large table gets a new process, after a rehearsal on 1,000 rows, and its peak memory
includes the table. Margin sampling is scikit-activeml's, with logistic regression, at 25
answers; its Parzen window would need a rows-by-rows matrix.

Against MaxHerding, the pool has 1,000 rows, and both figures are medians of ten turns from the
20th answer and from the 200th. Each turn follows a pause, as a grader's does: OpenBLAS keeps its
threads spinning for a while after MaxHerding's turn, and they would take the cores from the next.
"""

from collections.abc import Iterator
from functools import partial
from itertools import islice
from time import sleep

import numpy as np

from benchmarks.datasets import SHAPES, make_grades, make_table
from benchmarks.speed.timing import Figure, in_new_process, peak_bytes, seconds, timed
from monograde import Learner

N_GRADES = 5
QUESTIONS = 50
PAUSE = 0.2  # seconds


def measure(scale: float = 1.0) -> Iterator[Figure]:
    for shape in SHAPES:
        yield from _against_herding(shape)
    yield _batches()
    for shape in SHAPES:
        for size in (100_000, 1_000_000):
            rows = max(round(size * scale), 1000)
            small, first, turn, one_pass, peak = in_new_process(_costs, shape, rows)
            more = (turn - small) / one_pass
            yield Figure(
                f"Answer to next question, `auto`, {rows:,} rows, {shape}",
                f"{more:.1f} passes more ({1000 * turn:.0f} ms against {1000 * small:.0f} ms)",
                "at most 30 more than on 1,000 rows",
                more <= 30,
            )
        margin = _margin_sampling(shape, rows)
        yield Figure(
            f"The same against margin sampling, {rows:,} rows, {shape}",
            f"{margin / turn:.0f} times as fast (it takes {margin:.2f} s)",
            "faster",
            turn < margin,
        )
        yield Figure(
            f"First question, `auto`, {rows:,} rows, {shape}",
            f"{first / one_pass:.0f} passes ({first:.2f} s), peak memory {peak / 1e6:,.0f} MB",
            "at most 300 passes, under 2 GB",
            first <= 300 * one_pass and peak < 2e9,
        )


def turns(learner: Learner, y: np.ndarray, pause: float = 0.0) -> Iterator[float]:
    """The seconds from each answer to the next question."""

    def turn(row: int) -> int | None:
        learner.tell(row, y[row])
        return learner.ask()

    row = learner.ask()
    while row is not None:
        sleep(pause)
        row, time = timed(partial(turn, row))
        yield time


def _batches() -> Figure:
    """After 50 answers on 20,000 rows. The model is fitted already."""
    X = make_table("independent", 20_000)
    learner = Learner(X, N_GRADES)
    list(islice(turns(learner, make_grades(X)), QUESTIONS))
    small, large = (seconds(partial(learner.questions, n), 2) for n in (100, 1000))
    return Figure(
        "A batch of 1,000 questions",
        f"{large / small:.1f} times one of 100 ({large:.1f} s against {small:.1f} s)",
        "at most 4 times",
        large <= 4 * small,
    )


def _costs(shape: str, rows: int) -> tuple[float, float, float, float, int]:
    """A turn on 1,000 rows; then on `rows`: the first question, a turn, a pass, and the memory."""

    def start(X: np.ndarray) -> Learner:
        learner = Learner(X, N_GRADES)
        learner.ask()
        return learner

    few, X = make_table(shape, 1000), make_table(shape, rows)
    list(islice(turns(start(few), make_grades(few)), QUESTIONS))
    learner, first = timed(partial(start, X))
    in_turns = zip(
        turns(start(few), make_grades(few)), turns(learner, make_grades(X)), strict=False
    )
    small, turn = np.median(list(islice(in_turns, QUESTIONS)), axis=0)
    one_pass = np.median([timed(lambda i=i: (X[i] >= X).all(axis=1))[1] for i in range(21)])
    return float(small), first, float(turn), float(one_pass), peak_bytes()


def _margin_sampling(shape: str, rows: int) -> float:
    # Imported here, so that the processes whose memory is measured do not load them.
    from skactiveml.classifier import SklearnClassifier
    from skactiveml.pool import UncertaintySampling
    from sklearn.linear_model import LogisticRegression

    X = make_table(shape, rows)
    y = np.where(np.arange(rows) < QUESTIONS // 2, make_grades(X), np.nan)
    strategy = UncertaintySampling(method="margin_sampling", random_state=0)
    model = SklearnClassifier(LogisticRegression(), classes=range(N_GRADES))
    return seconds(partial(strategy.query, X, y, model))


def _against_herding(shape: str) -> Iterator[Figure]:
    from benchmarks.learning.rivals import Herding

    X = make_table(shape, 1000)
    y = make_grades(X)
    learner, herding = Learner(X, N_GRADES), Herding(X, N_GRADES, random_state=0)
    for answers in (20, 200):
        list(islice(turns(learner, y), answers - len(learner.log)))
        for answer in learner.answers:
            herding.tell(answer.row, answer.low)
        in_turns = zip(turns(learner, y, PAUSE), turns(herding, y, PAUSE), strict=False)
        ours, theirs = np.median(list(islice(in_turns, 10)), axis=0)
        yield Figure(
            f"Answer to next question, `auto`, 1,000 rows, {answers} answers, {shape}",
            f"{ours / theirs:.1f} times MaxHerding's ({1000 * ours:.0f} ms against "
            f"{1000 * theirs:.0f} ms)",
            "at most 5 times",
            bool(ours <= 5 * theirs),
        )
