"""Is a stricter grader named, and nobody else? python -m benchmarks.learning.graders --data DIR

Three graders give 120 answers: by turns, or on two rounds of dealt sheets. Each knows the table's
monotone grades. In a team with a *strict* grader, that one answers a grade lower on 30% of the
cases. In a *noisy* team all three slip by a grade, either way, on 10%; in a *harsh* one all three
are strict. A run ends early if its table is settled. It is right if it names the strict grader
alone, as the lower one; and in the other teams, nobody.
"""

import argparse
from collections.abc import Iterator
from itertools import product
from pathlib import Path

import numpy as np
import polars as pl
from joblib import Parallel, delayed

from benchmarks.datasets import load, make_grades, make_table
from monograde import Learner
from monograde.learning.claims.graders import compare_graders, tally_graders
from monograde.learning.evidence.log import Answer
from monograde.learning.hands import deal

NAMES = ("ann", "bob", "cy")
ANSWERS, SHEET = 120, 20
# Each grader's chance of answering a grade lower, and a grade higher. The odd one comes first.
TEAMS = {
    "strict": [(0.3, 0), (0, 0), (0, 0)],
    "exact": [(0, 0)] * 3,
    "noisy": [(0.05, 0.05)] * 3,
    "harsh": [(0.3, 0)] * 3,
}
WAYS = ("turns", "sheets")
TABLES = ("loans_points", "car_evaluation", "auto_mpg", "grid", "made up")


def table(name: str, data: Path) -> tuple[np.ndarray, np.ndarray]:
    if name == "grid":
        X = np.array(list(product(*map(range, (4, 4, 3, 3, 2)))), float)
    elif name == "made up":
        X = make_table("correlated", 1000, 5)
    else:
        dataset = load(data, name)
        return dataset.X, dataset.y
    return X, make_grades(X, 4)


def play(X: np.ndarray, y: np.ndarray, team: str, way: str, seed: int) -> tuple[Learner, str]:
    """A learner with the team's answers, and the name of its odd grader."""
    rng, top = np.random.default_rng(seed), int(y.max())
    learner = Learner(X, top + 1, random_state=seed)
    slips = dict(zip(np.roll(NAMES, -seed).tolist(), TEAMS[team], strict=True))
    while len(learner.log) < ANSWERS and (asked := list(_ask(learner, way))):
        for row, by in asked[: ANSWERS - len(learner.log)]:
            lower, higher = slips[by]
            grade = y[row] + rng.choice([-1, 1, 0], p=[lower, higher, 1 - lower - higher])
            grade = min(max(int(grade), 0), top)
            learner.replay([Answer(row, grade, grade, by)])
    return learner, next(iter(slips))


def _ask(learner: Learner, way: str) -> Iterator[tuple[int, str]]:
    if way == "sheets":
        for by, hand in zip(NAMES, deal(learner, len(NAMES), SHEET)[0], strict=False):
            yield from ((row, by) for row in hand)
    elif (row := learner.ask()) is not None:
        yield row, NAMES[len(learner.log) % len(NAMES)]


def _run(name: str, data: Path, team: str, way: str, seed: int) -> dict[str, object]:
    learner, odd = play(*table(name, data), team, way, seed)
    leans = {
        own.by: own.lean
        for own in compare_graders(tally_graders(learner.state.standing))
        if own.lean
    }
    named = {by: lean.share < 0 for by, lean in leans.items() if lean.shown}
    right = named == ({odd: True} if team == "strict" else {})
    covered = leans[odd].low <= -0.3 * (team == "strict") <= leans[odd].high
    return {"table": name, "team": team, "way": way, "right": right, "covered": covered}


def main(arguments: list[str] | None = None) -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--data", type=Path, required=True, help="NAME.csv and NAME.toml files")
    parser.add_argument("--tables", nargs="+", default=TABLES)
    parser.add_argument("--teams", nargs="+", choices=TEAMS, default=TEAMS)
    parser.add_argument("--repetitions", type=int, default=20)
    parser.add_argument("--first-seed", type=int, default=0, help="use 1000 or more when tuning")
    parser.add_argument("--jobs", type=int, default=-1, help="processes; by default one per core")
    options = parser.parse_args(arguments)
    seeds = range(options.first_seed, options.first_seed + options.repetitions)
    tasks = product(options.tables, [options.data], options.teams, WAYS, seeds)
    raw = pl.DataFrame(Parallel(options.jobs)(delayed(_run)(*task) for task in tasks))
    heads = ["Named rightly", *options.tables, "All", "The interval holds the true lean"]
    print(f"| {' | '.join(heads)} |\n{'|---' * len(heads)}|")
    for (team, way), part in raw.group_by("team", "way", maintain_order=True):
        shares = [part.filter(table=name)["right"].mean() for name in options.tables]
        shares += [part["right"].mean(), part["covered"].mean()]
        print(f"| {team}, {way} | {' | '.join(f'{share:.0%}' for share in shares)} |")


if __name__ == "__main__":
    main()
