"""How many questions a hierarchy takes: python -m benchmarks.hierarchies [--dex FOLDER]

An exact expert answers from the tables. The final grade is tested on 3,000 random cases. The first
figure counts all questions until 95% of those are right for good, and the second those that settle
every table, spot checks apart. Both are given as a share of the tables' cells too. Without a folder
of published models, it runs on made-up ones.

The peer stands in for filling tables in DEXi: it asks random open cells, and fills the rest from
dominance and a fitted plane.
"""

import argparse
from pathlib import Path

import numpy as np
from joblib import Parallel, delayed

from benchmarks.trees import Policy, made_up, published
from monograde.learning import Hierarchy, PartCell
from monograde.models.tree import Paths
from monograde.tables.parts import FINAL

MODELS = ("car", "nursery", "employ", "enterprise", "ipsim", "masc")
TESTED, GOOD = 3000, 0.95


def ours(policy: Policy, seed: int) -> tuple[int, int]:
    learner = Hierarchy(None, spec=policy.spec, random_state=seed)
    test = policy.cases(TESTED, np.random.default_rng([seed, 1]))
    paths, truth = Paths(policy.spec, test), policy.grades(test)[FINAL]
    right, new = [], 0
    while True:
        right.append(
            np.mean(
                learner.tree.frozen(learner.parts[FINAL].cases).grading_along(paths).grade == truth
            )
        )
        if not (questions := learner.questions(1)):
            assert right[-1] == 1
            return _until_good(right), new
        cell, kind = questions[0]
        learner.tell(cell, policy.answer(cell.part, learner.values(cell)))
        new += kind == "new"


def peer(policy: Policy, seed: int) -> tuple[int, int]:
    rng, spec = np.random.default_rng(seed), policy.spec
    learner = Hierarchy(None, spec=spec, strategy="random", random_state=seed)
    test = policy.cases(TESTED, np.random.default_rng([seed, 1]))
    truth, right, guess = policy.grades(test)[FINAL], [], {}
    changed = list(spec.parts)
    while True:
        guess |= {name: _plane(learner, name, policy.tables[name].shape) for name in changed}
        right.append(np.mean(policy._replace(tables=guess).grades(test)[FINAL] == truth))
        cells = [
            PartCell(n, int(p.state.pool.first[r]))
            for n, p in learner.parts.items()
            for r in p.state.open
        ]
        if not cells:
            return _until_good(right), len(right) - 1
        cell = cells[rng.integers(len(cells))]
        learner.tell(cell, policy.answer(cell.part, learner.values(cell)))
        changed = [cell.part]


def _plane(learner: Hierarchy, name: str, shape: tuple[int, ...]) -> np.ndarray:
    """A ridge regression, drawn towards equal weights and held within the bounds."""
    part, table = learner.parts[name], np.empty(shape, int)
    values, answers = part.cases.values, part.state.standing.answers
    X = np.column_stack([values / values.max(axis=0), np.ones(len(values))])
    even, asked = (
        np.append(np.full(len(shape), (part.n_grades - 1) / len(shape)), 0),
        X[answers.row],
    )
    ridge = asked.T @ asked + 0.3 * np.eye(len(even))
    slopes = even + np.linalg.solve(ridge, asked.T @ (answers.low - asked @ even))
    cells = [list(map(int, learner.values(PartCell(name, row)).values())) for row in range(len(X))]
    table[*np.transpose(cells)] = np.round(X @ slopes).clip(part.lower, part.upper)
    return table


def _until_good(right: list[float]) -> int:
    return int(np.flatnonzero(np.r_[True, np.less(right, GOOD)])[-1])


def main(arguments: list[str] | None = None) -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--dex", type=Path, help="the folder of published models")
    parser.add_argument("--trees", type=int, default=20, help="how many to make up")
    parser.add_argument("--seeds", type=int, default=5)
    parser.add_argument("--jobs", type=int, default=-1, help="processes; by default one per core")
    options = parser.parse_args(arguments)
    if options.dex:
        policies = {name: published(options.dex / f"{name}.dxi") for name in MODELS}
    else:
        policies = {f"made-up {seed}": made_up(seed) for seed in range(options.trees)}
    print("| Model | Cells | Until 95% is right | Peer | Until all is settled | Peer |")
    print("|---" * 6 + "|")
    shares = []
    for name, policy in policies.items():
        runs = (delayed(run)(policy, seed) for run in (ours, peer) for seed in range(options.seeds))
        found = np.reshape(Parallel(options.jobs)(runs), (2, -1, 2)).mean(axis=1).T.ravel()
        shares.append(found.clip(1) / policy.cells)
        print(f"| {name} | {policy.cells} | {' | '.join(f'{n:.0f}' for n in found)} |", flush=True)
    means = " | ".join(f"{share:.3f}" for share in np.exp(np.log(shares).mean(axis=0)))
    print(f"| Geometric mean, as a share of the cells | | {means} |")


if __name__ == "__main__":
    main()
