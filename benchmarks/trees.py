"""Hierarchies with known tables: made-up ones, and published ones in DEXi's format."""

from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
import polars as pl

from monograde import Spec
from monograde.tables.dexi import read_dexi
from monograde.tables.parts import FINAL


class Policy(NamedTuple):
    """Levels and grades are named "0", "1" and so on. Each table has an axis for each input."""

    spec: Spec
    tables: dict[str, np.ndarray]

    @property
    def cells(self) -> int:
        return sum(table.size for table in self.tables.values())

    def answer(self, part: str, values: dict[str, Any]) -> str:
        at = tuple(int(values[name]) for name in self.spec.parts[part].inputs)
        return str(self.tables[part][at])

    def cases(self, rows: int, rng: np.random.Generator) -> pl.DataFrame:
        sizes = {name: len(column.levels) for name, column in self.spec.columns.items()}
        codes = {name: rng.integers(size, size=rows) for name, size in sizes.items()}
        return pl.DataFrame(codes).cast(pl.String)

    def grades(self, cases: pl.DataFrame) -> dict[str, np.ndarray]:
        """Each case's grade in each part."""
        found = {name: cases[name].cast(int).to_numpy() for name in self.spec.columns}
        for name, part in self.spec.parts.items():
            found[name] = self.tables[name][tuple(found[one] for one in part.inputs)]
        return {name: found[name] for name in self.spec.parts}


def policy(sizes: dict[str, int], parts: dict[str, tuple[list[str], np.ndarray]]) -> Policy:
    """The last part is the final grade. An input along which a table mostly falls is reversed,
    and each table is raised as little as makes it monotone."""
    entries, tables, last = {}, {}, list(parts)[-1]
    for name, (inputs, table) in parts.items():
        falling = [axis for axis in range(table.ndim) if np.diff(table, axis=axis).sum() < 0]
        table = np.flip(table, falling)
        for axis in range(table.ndim):
            table = np.maximum.accumulate(table, axis)
        tables[FINAL if name == last else name] = np.flip(table, falling)
        entries[name] = {"from": inputs, "grades": list(range(sizes[name]))}
        entries[name]["reversed"] = [inputs[axis] for axis in falling]
    columns = {name: list(range(size)) for name, size in sizes.items() if name not in parts}
    return Policy(
        Spec.from_dict(entries.pop(last) | {"columns": columns, "parts": entries}), tables
    )


def published(path: Path) -> Policy:
    spec, functions, _ = read_dexi(path)
    sizes = {name: len(column.levels) for name, column in spec.columns.items()}
    sizes |= {name: len(part.grades) for name, part in spec.parts.items()}
    return policy(sizes, {n: (list(p.inputs), functions[n].low) for n, p in spec.parts.items()})


def made_up(seed: int, columns: int | None = None) -> Policy:
    """Tables of two or three inputs: a rough mean, product, minimum or maximum, edited a little."""
    rng = np.random.default_rng(seed)
    sizes = {
        f"c{n}": int(rng.choice([2, 3, 3, 3, 4, 4, 5]))
        for n in range(columns or rng.integers(6, 14))
    }
    waiting, parts = list(sizes), {}
    while len(waiting) > 1:
        count = min(rng.choice([2, 2, 2, 3]), len(waiting))
        inputs, waiting, k = waiting[:count], waiting[count:], int(rng.choice([3, 3, 3, 4, 4, 5]))
        shape = [sizes[one] for one in inputs]
        scores = (np.array(list(np.ndindex(*shape))) / np.subtract(shape, 1)) ** rng.lognormal(
            0, 0.3, count
        )
        weights = rng.dirichlet(np.full(count, 4))
        mean = scores @ weights
        ways = (
            mean,
            ((scores + 0.1) ** weights).prod(axis=1) - 0.1,
            (mean + scores.min(axis=1)) / 2,
            (mean + scores.max(axis=1)) / 2,
        )
        score = ways[rng.choice(4, p=[0.45, 0.25, 0.2, 0.1])]
        score = score + rng.normal(size=len(score)) * rng.choice([0, 0.03, 0.07])
        table = (score * k).astype(int).clip(0, k - 1)
        table[0], table[-1] = 0, k - 1
        waiting.append(name := f"p{len(parts)}")
        parts[name], sizes[name] = (inputs, table.reshape(shape)), k
    return policy(sizes, parts)
