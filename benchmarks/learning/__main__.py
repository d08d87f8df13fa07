"""Measure the default learner: python -m benchmarks.learning --data DIR"""

import argparse
from pathlib import Path

import polars as pl
from joblib import Parallel, delayed

from benchmarks.learning import experiments, tables

REPETITIONS = {"answers": 100, "slips": 100, "settling": 10, "full": 15}


def run(experiment: str, data: Path, seeds: range, jobs: int) -> pl.DataFrame:
    """Every measurement of every repetition, one to a row."""
    tasks = [(*task, seed) for task in experiments.tasks(experiment, data) for seed in seeds]
    results = Parallel(jobs)(delayed(task)(seed) for _, task, seed in tasks)
    rows = [
        {"table": name, **row}
        for (name, _, _), result in zip(tasks, results, strict=True)
        for row in result
    ]
    return pl.DataFrame(rows, infer_schema_length=None)


def main(arguments: list[str] | None = None) -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--data", type=Path, required=True, help="NAME.csv and NAME.toml files")
    parser.add_argument("--only", nargs="+", choices=REPETITIONS, default=REPETITIONS)
    parser.add_argument("--repetitions", type=int, help=f"by default {REPETITIONS}")
    parser.add_argument("--first-seed", type=int, default=0, help="use 1000 or more when tuning")
    parser.add_argument("--jobs", type=int, default=-1, help="processes; by default one per core")
    options = parser.parse_args(arguments)
    if not options.data.is_dir():
        parser.error(f"{options.data} is no folder")
    for experiment in options.only:
        repetitions = options.repetitions or REPETITIONS[experiment]
        seeds = range(options.first_seed, options.first_seed + repetitions)
        raw = run(experiment, options.data, seeds, options.jobs)
        print(getattr(tables, experiment)(raw), end="\n\n", flush=True)


if __name__ == "__main__":
    main()
