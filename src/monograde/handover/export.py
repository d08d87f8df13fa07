"""The columns that `export` and `apply` add to a table."""

from collections.abc import Iterable
from typing import TYPE_CHECKING

import numpy as np
import polars as pl

from monograde.learning import SOURCES
from monograde.tables import Spec, match_key

if TYPE_CHECKING:
    from monograde.learning import Grading

COLUMNS = ("grade", "source", "predicted", "lowest", "highest", "confidence", "because", "clash")


def free_names(wanted: Iterable[str], taken: Iterable[str]) -> dict[str, str]:
    """A name for each wanted column that no column of the user's has, in any letter case.

    >>> free_names(["grade", "source"], ["Grade", "income"])
    {'grade': 'monograde_grade', 'source': 'source'}
    """
    used = {match_key(name) for name in taken}
    names = {}
    for name in wanted:
        free = name
        while free in used:
            free = f"monograde_{free}"
        names[name] = free
    return names


def with_grades(
    table: pl.DataFrame, spec: Spec, grading: "Grading", ids: pl.Series
) -> pl.DataFrame:
    """The table as it came, followed by `COLUMNS` under their `free_names`.

    `grading` has one entry for each row of `table`. `ids` are those of the project's own rows,
    which `because` cites.
    """
    added = grade_columns(spec, grading, ids)
    return table.hstack(added.rename(free_names(COLUMNS, table.columns)))


def grade_columns(spec: Spec, grading: "Grading", ids: pl.Series) -> pl.DataFrame:
    """`COLUMNS` alone, in the user's words."""
    grades = pl.Series(spec.grades, dtype=pl.String)
    columns = pl.DataFrame(
        {
            "grade": grades.gather(grading.grade),
            "source": pl.Series(SOURCES).gather(grading.source),
            "predicted": grades.gather(grading.predicted),
            "lowest": grades.gather(grading.lowest),
            "highest": grades.gather(grading.highest),
            "confidence": np.round(grading.confidence.astype(np.float64), 3),
            "floor": _ids_at(ids, grading.floor),
            "ceiling": _ids_at(ids, grading.ceiling),
            "clash": grading.clash,
        }
    )
    reasons = pl.concat_str(
        pl.format("at least {}, like case {}", "lowest", "floor"),
        pl.format("at most {}, like case {}", "highest", "ceiling"),
        separator="; ",
        ignore_nulls=True,
    )
    because = pl.when((pl.col("source") != "answered") & (reasons != "")).then(reasons)
    return columns.with_columns(because=because).select(COLUMNS)


def _ids_at(ids: pl.Series, rows: np.ndarray) -> pl.Series:
    """The ids of these rows, and null for -1."""
    return ids.gather(pl.Series(rows).replace(-1, None))
