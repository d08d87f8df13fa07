"""What reasons save on full policy tables: python -m benchmarks.learning.reasons --data FOLDER

A scripted expert answers from the table. With each answer it names a smallest set of columns whose
values alone make the grade at least, and at most, what it is. A reason that is *too bold* leaves
out one of them. The questions are counted until none is left, spot checks apart.
"""

import argparse
from pathlib import Path
from typing import NamedTuple

import numpy as np

from benchmarks.datasets import load
from monograde import Learner
from monograde.learning import Reason

TABLES = ("ssvc_deployer", "ssvc_supplier", "ssvc_coordinator_triage", "car_evaluation")


class Settling(NamedTuple):
    questions: int
    wrong: int  # cells, at the end
    bold: int  # reasons that were too bold
    unlisted: int  # of those, the ones that neither the review nor `reconsider` lists


def smallest_reason(
    X: np.ndarray, y: np.ndarray, row: int, side: int, rng: np.random.Generator
) -> list[int]:
    """Columns, none of them spare, that keep the grade at least (1) or at most (-1) its own."""
    beyond, fails = side * X >= side * X[row], side * y < side * y[row]
    kept = rng.permutation(X.shape[1]).tolist()
    for column in list(kept):
        rest = [other for other in kept if other != column]
        if not beyond[fails][:, rest].all(axis=1).any():
            kept = rest
    return kept


def settle(X: np.ndarray, y: np.ndarray, seed: int, too_bold: float | None) -> Settling:
    """Answer until done: with no reasons, or with this share of them too bold."""
    learner, rng = Learner(X, int(y.max()) + 1, random_state=seed), np.random.default_rng(seed)
    questions, bold = 0, set()
    while asked := learner.questions(1):
        row, kind = asked[0]
        why = {}
        for name, side in (("raised_by", 1), ("capped_by", -1)) if too_bold is not None else ():
            why[name] = smallest_reason(X, y, row, side, rng)
            if len(why[name]) > 1 and rng.random() < too_bold:
                why[name].pop()
                bold.add((row, side > 0))
        learner.tell(row, y[row], **why)
        questions += kind == "new"
    listed = [*learner.review(), *learner.reconsider()]
    unlisted = bold - {(r.row, r.low > 0) for r in listed if isinstance(r, Reason)}
    return Settling(questions, int((learner.grading().grade != y).sum()), len(bold), len(unlisted))


def main(arguments: list[str] | None = None) -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--data", type=Path, required=True, help="the folder of public tables")
    parser.add_argument("--seeds", type=int, default=3)
    options = parser.parse_args(arguments)
    print("| Table | Cells | Without reasons | With them | Ratio | Cells wrong ", end="")
    print("| One in ten too bold: questions | Cells wrong | Bold reasons | Not listed |")
    print("|---" * 10 + "|")
    for name in TABLES:
        data = load(options.data, name)
        plain, sound, bold = (
            np.mean([settle(data.X, data.y, seed, share) for seed in range(options.seeds)], axis=0)
            for share in (None, 0.0, 0.1)
        )
        figures = [plain[0], sound[0], sound[0] / plain[0], sound[1], *bold]
        cells = " | ".join(f"{figure:.3g}" for figure in figures)
        print(f"| {name} | {len(data.y):,} | {cells} |", flush=True)


if __name__ == "__main__":
    main()
