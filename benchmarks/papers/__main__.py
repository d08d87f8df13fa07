"""Repeat both papers' experiments: python -m benchmarks.papers --data DIR"""

import argparse
from pathlib import Path

import polars as pl
from joblib import Parallel, delayed
from rich.progress import track

from benchmarks.papers import experiments, figures, tables


def run(data: Path, repetitions: int, jobs: int) -> pl.DataFrame:
    """Every measurement of every repetition, one to a row."""
    tasks = experiments.tasks(data, repetitions)
    results = Parallel(jobs, return_as="generator")(delayed(task)() for task in tasks)
    rows = [row for result in track(results, "Experiments", len(tasks)) for row in result]
    return pl.DataFrame(rows, infer_schema_length=None)


def main(arguments: list[str] | None = None) -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    source = parser.add_mutually_exclusive_group(required=True)
    source.add_argument("--data", type=Path, help="the folder of NAME.csv and NAME.toml files")
    source.add_argument("--redraw", action="store_true", help="reuse the raw results in OUT")
    parser.add_argument("--out", type=Path, default=Path("results/papers"))
    parser.add_argument("--repetitions", type=int, default=100)
    parser.add_argument("--jobs", type=int, default=-1, help="processes; by default one per core")
    options = parser.parse_args(arguments)

    raw = options.out / "raw.parquet"
    needed = [raw] if options.redraw else experiments.files(options.data)
    if missing := [str(path) for path in needed if not path.is_file()]:
        parser.error(f"cannot find {', '.join(missing)}")
    if options.repetitions < 2:
        parser.error("a standard error needs at least 2 repetitions")
    if not options.redraw:
        options.out.mkdir(parents=True, exist_ok=True)
        run(options.data, options.repetitions, options.jobs).write_parquet(raw)

    summary = tables.summarize(pl.read_parquet(raw))
    text = tables.markdown(summary)
    (options.out / "tables.md").write_text(text, encoding="utf-8")
    figures.draw(summary, options.out)
    print(f"{text}\nThe tables, figures and raw results are in {options.out}.")


if __name__ == "__main__":
    main()
