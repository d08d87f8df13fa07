"""Measure the default learner: python -m benchmarks.learning --data DIR"""

import argparse
from itertools import product
from pathlib import Path

import polars as pl
from joblib import Parallel, delayed

from benchmarks.learning.experiments import EXPERIMENTS, repeat


def main(arguments: list[str] | None = None) -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--data", type=Path, required=True, help="NAME.csv and NAME.toml files")
    parser.add_argument("--only", nargs="+", choices=EXPERIMENTS, default=EXPERIMENTS)
    parser.add_argument("--repetitions", type=int, help="in place of each experiment's own")
    parser.add_argument("--first-seed", type=int, default=0, help="use 1000 or more when tuning")
    parser.add_argument("--jobs", type=int, default=-1, help="processes; by default one per core")
    options = parser.parse_args(arguments)
    if not options.data.is_dir():
        parser.error(f"{options.data} is no folder")
    for name in options.only:
        experiment, first = EXPERIMENTS[name], options.first_seed
        seeds = range(first, first + (options.repetitions or experiment.repetitions))
        results = Parallel(options.jobs)(
            delayed(repeat)(experiment, options.data, table, seed)
            for table, seed in product(experiment.tables, seeds)
        )
        raw = pl.DataFrame([row for rows in results for row in rows], infer_schema_length=None)
        print(f"## {name}\n\n{experiment.report(raw)}\n", flush=True)


if __name__ == "__main__":
    main()
