"""Measure speed and memory, each as a ratio within one run: python -m benchmarks.speed"""

import argparse
import pkgutil
from importlib import import_module
from pathlib import Path

PARTS = [
    module.name
    for module in pkgutil.iter_modules([str(Path(__file__).parent)])
    if module.name not in ("__main__", "timing")
]


def main(arguments: list[str] | None = None) -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--only", nargs="+", choices=PARTS, default=PARTS)
    parser.add_argument("--scale", type=float, default=1.0, help="below 1, smaller tables")
    options = parser.parse_args(arguments)
    print("| Work | Measured | Target | Met |\n|---|---|---|---|")
    for part in options.only:
        for figure in import_module(f"benchmarks.speed.{part}").measure(options.scale):
            met = "yes" if figure.met else "**no**"
            print(f"| {figure.work} | {figure.measured} | {figure.target} | {met} |", flush=True)


if __name__ == "__main__":
    main()
