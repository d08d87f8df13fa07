"""The grades in a column, in the order that the table suggests."""

import re
from collections.abc import Mapping, Sequence
from contextlib import suppress
from dataclasses import replace
from itertools import combinations

import numpy as np
import polars as pl

from monograde.errors import MonogradeError
from monograde.project.editions.known_grades import answered_rows
from monograde.tables import (
    Column,
    FileSettings,
    Spec,
    encode,
    find_column,
    known_grades,
    match_key,
    profile,
)
from monograde.tables.limits import MAX_GRADES, check_limit
from monograde.web.views import Json

SAMPLE_ROWS = 1_000  # graded rows that tell the order


def find_grades(
    table: pl.DataFrame,
    known: str,
    columns: Mapping[str, Column],
    settings: FileSettings,
    aliases: Mapping[str, str] | None = None,
) -> Json:
    """The grades in the column `known`, in the order that best fits the `columns`' directions.

    Grades that are numbered keep that order or its reverse. Words start in the order
    of their rows' mean rank, and neighbours swap while that lowers the count of clashing pairs.
    """
    name = find_column(table, known)
    (column,) = profile(table[[name]], settings)
    spec = Spec((), {}, file=settings, aliases=dict(aliases or {}))
    values = list(map(spec.unaliased, column.values))
    alone = set(map(match_key, values))

    def ends_of(value: str) -> list[str]:
        """Of a range. With neither end in another cell, "0..50" is taken for a grade's name."""
        pieces = [piece.strip() for piece in value.split("..")]
        return pieces if alone.intersection(map(match_key, pieces)) else [value]

    ends = (end for value in values for end in ends_of(value))
    grades = list({match_key(end): end for end in ends if end}.values())
    check_limit(len(grades) or column.distinct, MAX_GRADES, "grades", "Choose another column.")
    ordered = {key: c for key, c in columns.items() if c.formula or find_column(table, key) != name}
    spec = replace(spec, grades=tuple(grades), columns=ordered)
    low, high = known_grades(table, name, spec)
    answered = answered_rows(table, name)
    order = _fitting_order(table, spec, np.where(low == high, low, -1))
    return {
        "grades": grades if order is None else [grades[at] for at in order],
        "fitted": order is not None,  # whether the columns' directions had a say
        "answers": int(((low >= 0) & answered).sum()),
        "estimates": int(((low >= 0) & ~answered).sum()),  # of an export
    }


def _fitting_order(table: pl.DataFrame, spec: Spec, grades: np.ndarray) -> list[int] | None:
    """The indices of `spec.grades`, lowest first; None if no column has a usable direction."""
    rows = np.random.default_rng(0).permutation(np.flatnonzero(grades >= 0))
    each = SAMPLE_ROWS // max(len(spec.grades), 1)  # so that a rare grade is heard too
    rows = rows[pl.DataFrame({"grade": grades[rows]}).select(_among_first(each)).to_series()]
    heights, below = [], np.ones((len(rows), len(rows)), bool)
    for name, column in spec.columns.items():
        with suppress(MonogradeError):  # such a column is mended before the project starts
            cases = encode(table[rows], Spec(spec.grades, {name: column}, file=spec.file))
            at_most = (cases.ranks[:, None] <= cases.ranks[None]).all(axis=2)
            below &= at_most
            if column.kind != "same":
                heights.append(at_most.sum(axis=0) - at_most.sum(axis=1))
    if not heights or not len(rows):
        return None
    has = (grades[rows, None] == np.arange(len(spec.grades))).astype(np.float32)
    pairs = has.T @ below.astype(np.float32) @ has  # [a, b]: rows of grade a below rows of grade b
    mean = np.sum(heights, axis=0) @ has / np.maximum(has.sum(axis=0), 1)
    order = list(range(len(spec.grades)))
    if _have_own_order(spec.grades):
        lean = sum(pairs[a, b] - pairs[b, a] for a, b in combinations(order, 2))
        return order if (lean or mean[-1] - mean[0]) >= 0 else order[::-1]
    order.sort(key=mean.__getitem__)
    for _ in order:
        for at in range(len(order) - 1):
            a, b = order[at : at + 2]
            if pairs[b, a] > pairs[a, b]:
                order[at : at + 2] = b, a
    return order


def _have_own_order(grades: Sequence[str]) -> bool:
    """True of "1 low, 2 high", "P1, P2" and "-, 0, +", but not of "Aa2, B1"."""
    stems = {re.sub(r"[-+0-9].*", "", grade).casefold() for grade in grades}
    return len(stems) == 1


def _among_first(count: int) -> pl.Expr:
    return pl.int_range(pl.len()).over("grade") < count
