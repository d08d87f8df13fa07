"""What a scorecard loses to the model: python -m benchmarks.scorecard DATA [--seeds N]

For each seed, two thirds of a table's rows are the pool, of which the learner asks 60, and the rest
are the test set. Accuracy is against `truth_monotone`, in percent.
"""

import argparse
from pathlib import Path

import numpy as np

from benchmarks.datasets import GROUPS, Dataset, load
from monograde import Learner
from monograde.handover.scorecard.fitting import make_scorecard

ANSWERS = 60


def run(data: Dataset, seed: int) -> tuple[float, float, float, int]:
    """The accuracy of `predicted` and of the scorecard, their agreement, and its lines."""
    order = np.random.default_rng(seed).permutation(len(data.y))
    pool, test = np.split(order, [len(order) * 2 // 3])
    learner, names = Learner(data.frame[pool], spec=data.spec, random_state=seed), data.spec.grades
    while len(learner.answers) < ANSWERS and (row := learner.ask()) is not None:
        learner.tell(row, names[data.y[pool[row]]])
    card = make_scorecard(learner, data.frame[pool], data.spec)
    truth = np.array(names, dtype=object)[data.y[test]]
    model, ours = learner.predict(data.frame[test]), card.predict(data.frame[test])
    shares = [
        100 * float(np.mean(a == b)) for a, b in ((model, truth), (ours, truth), (ours, model))
    ]
    return *shares, len(card.text().splitlines())


def main(arguments: list[str] | None = None) -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path, help="the folder of public tables")
    parser.add_argument("--seeds", type=int, default=3)
    parser.add_argument("--only", nargs="+", default=GROUPS["shapes"])
    options = parser.parse_args(arguments)
    print("| Table | `predicted` | Scorecard | They agree | Most lines |\n|---|---|---|---|---|")

    def show(name: str, runs: np.ndarray) -> None:
        means = " | ".join(f"{mean:.1f}" for mean in runs[:, :3].mean(axis=0))
        print(f"| {name} | {means} | {runs[:, 3].max():.0f} |", flush=True)

    every = []
    for name in options.only:
        every.append(np.array([run(load(options.data, name), s) for s in range(options.seeds)]))
        show(name, every[-1])
    show("**all**", np.vstack(every))


if __name__ == "__main__":
    main()
