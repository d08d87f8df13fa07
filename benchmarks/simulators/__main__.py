"""Numbers, shares and focused validation, beside kriging: python -m benchmarks.simulators"""

import argparse
from itertools import product

import polars as pl
from threadpoolctl import threadpool_limits

from benchmarks.simulators import experiments
from benchmarks.simulators.problems import MADE_UP, STANDARD

REPETITIONS = {"accuracy": 5, "noisy": 5, "intervals": 3, "shares": 3, "focus": 3, "speed": 1}


def scores(raw: pl.DataFrame) -> pl.DataFrame:
    """After each number of runs, for each simulator and on average over the standard ones."""
    standard = raw.filter(pl.col("simulator").is_in([own.__name__ for own in STANDARD]))
    raw = pl.concat([raw, standard.with_columns(simulator=pl.lit("mean of the first eight"))])
    means = raw.group_by("simulator", "method", "runs", maintain_order=True).mean()
    cell = pl.col("score").round(1).cast(pl.String).str.join(" / ")
    cells = means.group_by("simulator", "method", maintain_order=True).agg(cell)
    return cells.pivot("method", index="simulator")


def summary(raw: pl.DataFrame) -> pl.DataFrame:
    """How often the intervals held, and the median of all else."""
    raw = raw.drop("simulator")
    figures = [name for name in raw.columns if raw[name].dtype.is_float()]
    ways = {"held": pl.mean, "held at worst": pl.min}
    middles = (ways.get(name, pl.median)(name) for name in figures)
    keys = [name for name in raw.columns if name not in figures]
    return raw.group_by(keys, maintain_order=True).agg(own.round(1) for own in middles)


def main(arguments: list[str] | None = None) -> None:
    simulators = {own.__name__: own for own in STANDARD + MADE_UP}
    standard = [own.__name__ for own in STANDARD]
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--only", nargs="+", choices=REPETITIONS, default=REPETITIONS)
    parser.add_argument("--simulators", nargs="+", choices=simulators)
    parser.add_argument("--repetitions", type=int, help="in place of each experiment's own")
    parser.add_argument("--first-seed", type=int, default=0, help="use 1000 or more when tuning")
    options = parser.parse_args(arguments)
    for name in options.only:
        experiment, first = getattr(experiments, name), options.first_seed
        seeds = range(first, first + (options.repetitions or REPETITIONS[name]))
        usual = simulators if name in ("accuracy", "intervals") else standard
        with threadpool_limits(1):
            raw = pl.DataFrame(
                {"simulator": simulator, **row}
                for simulator, seed in product(options.simulators or usual, seeds)
                for row in experiment(simulators[simulator], seed)
            )
        with pl.Config(tbl_formatting="MARKDOWN", tbl_rows=-1, fmt_str_lengths=60):
            print(f"## {name}\n\n{scores(raw) if 'score' in raw else summary(raw)}\n", flush=True)


if __name__ == "__main__":
    main()
