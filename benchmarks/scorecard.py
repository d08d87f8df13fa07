"""A scorecard's length and loss, its revision, and drift: python -m benchmarks.scorecard DATA

For each seed, two thirds of a table's rows are the pool, and the rest are the test set. The learner
asks 70 questions of a made-up policy, and 60 of a table of the shapes suite. Figures are means over
the runs, and shares are in percent. The rare grade is the rarest that has ten test rows.

For a policy, one column's worst tenth is then ruled to be declined, and the card is revised: once
at once, and once after ten more answers. Files of 500 test rows are checked for drift as they are,
and with one column 30% larger.
"""

import argparse
from pathlib import Path

import numpy as np
import polars as pl
from sklearn.metrics import f1_score

from benchmarks.datasets import GROUPS, Dataset, load
from benchmarks.policies import make_policy
from monograde import Learner, Scorecard
from monograde.handover.drift import count_all, drift
from monograde.handover.scorecard.fitting import make_scorecard
from monograde.handover.scorecard.fitting.revising import revised
from monograde.handover.scorecard.yardstick import Yardstick

FILES, FILE_ROWS = 20, 500


class Run:
    def __init__(self, data: Dataset, seed: int, answers: int) -> None:
        self.data, self.rng = data, np.random.default_rng(seed)
        self.pool, self.test = np.split(self.rng.permutation(len(data.y)), [len(data.y) * 2 // 3])
        self.table, self.new = data.frame[self.pool], data.frame[self.test]
        self.learner = Learner(self.table, spec=data.spec, random_state=seed)
        self.ask(answers, data.y)
        self.card = make_scorecard(self.learner, self.table, data.spec)

    def ask(self, count: int, truth: np.ndarray) -> None:
        for _ in range(count):
            if (row := self.learner.ask()) is not None:
                self.learner.tell(row, self.data.spec.grades[truth[self.pool[row]]])

    def grades(self, card: Scorecard) -> np.ndarray:
        return card.positions(card.plain(self.new))

    def accuracy(self) -> dict[str, float]:
        truth, found = self.data.y[self.test], {"Terms": float(self.card.terms)}
        counts = np.bincount(truth)
        rare = np.where(counts >= 10, counts, np.inf).argmin()
        model = self.learner.grading(self.new).predicted
        for name, given in (("Model", model), ("Card", self.grades(self.card))):
            found[f"{name}: accuracy"] = 100 * (given == truth).mean()
            found[f"{name}: rare F1"] = 100 * f1_score(truth == rare, given == rare)
        return found

    def drift(self) -> dict[str, float]:
        card, plain = self.card, self.learner.cases.coding.reader.read(self.new)[0]
        then = dict(zip(card.grades, card.agreement.given, strict=True))

        def noticed(change: pl.Expr) -> bool:
            rows = plain[self.rng.permutation(len(plain))[:FILE_ROWS]].with_columns(change)
            now = np.bincount(card.positions(rows), minlength=len(then))
            counts = count_all(card.profile, rows)
            return bool(
                drift(card.profile, counts, then, dict(zip(then, now, strict=True)))["message"]
            )

        finest = pl.col(max(plain.columns, key=lambda name: plain[name].n_unique()))
        changes = {"Notices, no drift": finest, "Notices, 30% larger": finest * 1.3}
        return {n: 100 * np.mean([noticed(c) for _ in range(FILES)]) for n, c in changes.items()}

    def revision(self) -> dict[str, float]:
        spec, learner = self.data.spec, self.learner
        name = self.rng.choice([n for n, own in spec.columns.items() if own.kind != "same"])
        sign = 1 if spec.columns[name].kind == "up" else -1
        values = sign * self.data.frame[name].to_numpy()
        limit = values[values <= max(np.quantile(values, 0.1), values.min())].max()
        accepted = ~Yardstick(learner, self.table, spec).agreed(self.card)
        known = {each.row for each, own in zip(learner.answers, accepted, strict=True) if own}
        learner.add_rule({name: sign * limit.item()}, at_most=spec.grades[0])
        outside, found = values[self.test] > limit, {}
        for label, more in (("Moved by a revision", 0), ("The same, 10 answers on", 10)):
            self.ask(more, np.where(values <= limit, 0, self.data.y))
            accepted = np.array([each.row in known for each in learner.answers])
            card = revised(self.card, Yardstick(learner, self.table, spec), accepted)
            found[label] = 100 * (self.grades(card) != self.grades(self.card))[outside].mean()
        card = make_scorecard(learner, self.table, spec)
        moved = self.grades(card) != self.grades(self.card)
        return found | {"Moved by a fresh fit": 100 * moved[outside].mean()}


def of_policy(folder: Path, seed: int) -> dict[str, float]:
    data, idle = make_policy(folder, seed)
    run = Run(data, seed, 70)
    found = run.accuracy() | {"Idle columns": len(set(idle) - set(run.card.unused))}
    return found | run.drift() | run.revision()


def show(groups: dict[str, list[dict[str, float]]]) -> None:
    titles = list(next(iter(groups.values()))[0])
    print(f"\n| | {' | '.join(titles)} |\n|{'---|' * (len(titles) + 1)}")
    for name, runs in groups.items():
        means = (f"{np.mean([run[title] for run in runs]):.2f}" for title in titles)
        print(f"| {name} | {' | '.join(means)} |", flush=True)


def main(arguments: list[str] | None = None) -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path, help="the folder of public tables")
    parser.add_argument("--policies", type=int, default=20)
    parser.add_argument("--seeds", type=int, default=3, help="for each table")
    parser.add_argument("--first-seed", type=int, default=0)
    parser.add_argument("--only", nargs="*", default=GROUPS["shapes"], help="tables")
    options = parser.parse_args(arguments)
    first, folder = options.first_seed, options.data
    if options.policies:
        show({"policies": [of_policy(folder, first + n) for n in range(options.policies)]})
    tables = {
        name: [Run(load(folder, name), first + n, 60).accuracy() for n in range(options.seeds)]
        for name in options.only
    }
    if tables:
        show(tables | {"**all**": [run for runs in tables.values() for run in runs]})


if __name__ == "__main__":
    main()
