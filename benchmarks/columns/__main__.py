"""Measure formulas, best ranges and blanks. Run as `python -m benchmarks.columns DIR`."""

import argparse
import sqlite3
import time
from contextlib import closing
from pathlib import Path
from tempfile import TemporaryDirectory
from unittest.mock import patch

import numpy as np
import polars as pl

from benchmarks.columns.policies import GRADES, PLAIN, Problem, halves, made_up, teach
from monograde import Learner, Project, Spec
from monograde.handover.scorecard import Scorecard
from monograde.handover.scorecard.fitting import make_scorecard
from monograde.models.policy import stances
from monograde.tables.formulas import written

ANSWERS = 50


def problem(folder: Path, seed: int, ratio: str = "", bend: bool = False) -> Problem:
    return made_up(folder, seed, PLAIN[(seed + seed // 6) % 3], ratio, bend)


def taught(frame: pl.DataFrame, spec: Spec, truth: np.ndarray, seed: int) -> Learner:
    pool = halves(len(frame), seed)[0]
    return teach(Learner(frame[pool], spec=spec, random_state=seed), truth[pool], ANSWERS)


def sql_grades(card: Scorecard, frame: pl.DataFrame) -> list[str]:
    with closing(sqlite3.connect(":memory:")) as db:
        db.execute(f"CREATE TABLE t ({', '.join(f'`{name}`' for name in frame.columns)})")
        db.executemany(f"INSERT INTO t VALUES ({', '.join('?' * frame.width)})", frame.rows())
        return [grade for (grade,) in db.execute(f"SELECT {card.sql('sqlite')} FROM t")]


def by_spec(folder: Path, seed: int) -> dict[str, float]:
    """A knock-out on a ratio and a column that is best in the middle, said in three ways."""
    own = problem(folder, seed, "knock-out", bend=True)
    (over, under), (bent, low, high), frame = own.ratio, own.bend, own.frame
    burden = {"order": "down", "formula": f"{written(over)} / {written(under)}"}
    spec = own.spec(burden=burden, **{bent: {"best": [low, high]}})
    by_hand = frame.with_columns(
        burden=pl.col(over) / pl.col(under),
        below=pl.col(bent).clip(upper_bound=low),
        above=pl.col(bent).clip(lower_bound=high),
    )
    ways = {
        "raw columns": (frame, own.spec()),
        "by hand": (by_hand, own.spec(burden="down", below="up", above="down").without(bent)),
        "by the spec": (frame, spec),
    }
    (pool, test), found = halves(len(frame), seed), {}
    for way, (table, its_spec) in ways.items():
        learner = taught(table, its_spec, own.truth, seed)
        found[f"wrong, {way}"] = np.mean(learner.grading(table[test]).predicted != own.truth[test])
        if way == "raw columns":
            doubts = {each["column"]: each["verdict"] for each in learner.suspects()}
            found["said to bend"] = doubts.get(bent) == "best in the middle"
    card = make_scorecard(learner, frame[pool], spec)
    return found | {"SQL equals the card": np.mean(sql_grades(card, frame) == card.predict(frame))}


def with_blanks(own: Problem, share: float, columns: int, seed: int) -> pl.DataFrame:
    rng = np.random.default_rng(seed)
    return own.frame.with_columns(
        own.frame[str(name)].set(pl.Series(rng.random(len(own.frame)) < share), None)
        for name in rng.permutation(own.frame.columns)[:columns]
    )


def failing_blanks(folder: Path, seed: int) -> dict[str, float]:
    """From 5% to 20% of one column is blank, and those rows get the lowest grade."""
    own = problem(folder, seed)
    frame = with_blanks(own, (0.05, 0.1, 0.2)[seed % 5 % 3], 1, seed)
    blank = np.isnan(frame.to_numpy()).any(axis=1)
    learner = taught(frame, own.spec(), np.where(blank, 0, own.truth), seed)
    pool, test = halves(len(frame), seed)
    rows, card = frame[test[blank[test]]], make_scorecard(learner, frame[pool], own.spec())
    return {
        "right, model": np.mean(learner.grading(rows).predicted == 0),
        "right, card": np.mean(card.predict(rows) == GRADES[0]),
    }


def random_blanks(folder: Path, seed: int) -> dict[str, float]:
    """A fifth of one column, or 6% of all, is blank for no reason. The peer only averages."""
    own = problem(folder, seed)
    frame = with_blanks(own, *((0.2, 1) if seed // 6 % 2 else (0.06, own.frame.width)), seed)
    test, found = halves(len(frame), seed)[1], {}
    for way, telling in (("learned", stances.TELLING), ("averaged", 1e-12)):
        with patch.object(stances, "TELLING", telling):
            grading = taught(frame, own.spec(), own.truth, seed).grading(frame[test])
        right = np.mean(grading.predicted == own.truth[test])
        found |= {f"wrong, {way}": 1 - right, f"too sure, {way}": grading.confidence.mean() - right}
    return found


def suggestions(own: Problem, seed: int) -> list[set[str]]:
    """The pairs of columns that are suggested after 20, 30, 40, 50 and 60 answers."""
    learner, found = Learner(own.frame, spec=own.spec(), random_state=seed), []
    for answers in range(20, 61, 10):
        for each in teach(learner, own.truth, answers).suggested_formulas():
            if " / " in each["formula"] or not own.ratio:
                found.append(set(own.spec(new=_entry(each)).formulas.inputs_of("new")))
    return found


def _entry(suggestion: dict[str, str]) -> dict[str, str]:
    return {key: suggestion[key] for key in ("order", "formula")}


def with_ratio(folder: Path, seed: int) -> dict[str, float]:
    own = problem(folder, seed, "term" if seed // 6 % 3 == 2 else "knock-out")
    return {"its ratio is suggested": set(own.ratio) in suggestions(own, seed)}


def without_ratio(folder: Path, seed: int) -> dict[str, float]:
    return {"a formula is suggested": bool(suggestions(problem(folder, seed), seed))}


def speed(rows: int = 1_000_000) -> None:
    """Processor time with three formulas, against none and against the same columns in the file."""
    rng, names = np.random.default_rng(0), list("abcdefghij")
    frame = pl.DataFrame(rng.lognormal(5, 1, (rows, len(names))).round(2), names)
    formulas, plain = {"x": "a / b", "y": "c - d", "z": "(e + f) / g"}, dict.fromkeys(names, "up")
    made = frame.with_columns(pl.sql_expr(text).alias(name) for name, text in formulas.items())
    ways = {
        "formulas": (frame, {n: {"order": "up", "formula": f} for n, f in formulas.items()}),
        "none": (frame, {}),
        "by hand": (made, dict.fromkeys(formulas, "up")),
    }
    taken: dict[str, np.ndarray] = {}
    for way, (table, more) in [*ways.items()] * 2:
        with TemporaryDirectory() as folder:
            table.write_csv(path := f"{folder}/table.csv")
            spec = Spec.from_dict({"grades": GRADES, "columns": plain | more})
            start = time.process_time()
            project = Project.init(f"{folder}/p.monograde", path, spec)
            made_at = time.process_time()
            for row, values in enumerate(frame.head(20).rows(), 1):
                project.answer(row, GRADES[np.digitize(sum(values[:3]), [450, 750])])
            answered_at = time.process_time()
            project.apply(path, f"{folder}/graded.csv")
            own = np.array([made_at - start, time.process_time() - answered_at])
        taken[way] = np.minimum(own, taken.get(way, own))
    for way in ("none", "by hand"):
        init, apply = taken["formulas"] / taken[way]
        print(f"speed against {way}: init {init:.2f}, apply {apply:.2f}")


PARTS = {
    each.__name__: (each, seeds)
    for each, seeds in [
        (by_spec, 12),
        (failing_blanks, 18),
        (random_blanks, 24),
        (with_ratio, 36),
        (without_ratio, 36),
    ]
}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path, help="the folder of public tables")
    parser.add_argument("--only", nargs="+", choices=[*PARTS, "speed"], default=[*PARTS, "speed"])
    parser.add_argument("--first-seed", type=int, default=0)
    given = parser.parse_args()
    for name in given.only:
        if name == "speed":
            speed()
            continue
        measure, seeds = PARTS[name]
        runs = [measure(given.data, given.first_seed + seed) for seed in range(seeds)]
        for figure in runs[0]:
            values = 100 * np.array([run[figure] for run in runs], float)
            error = values.std(ddof=1) / len(values) ** 0.5
            print(f"{name}, {seeds} runs, {figure}: {values.mean():.1f}% ± {error:.1f}", flush=True)


if __name__ == "__main__":
    main()
