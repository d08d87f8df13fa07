"""The columns that `export` and `apply` add to a table."""

from collections.abc import Iterable, Sequence

import numpy as np
import polars as pl

from monograde.learning.claims.ranking import Ranking
from monograde.models.estimates import Numbers
from monograde.models.frozen import SOURCES, Grading
from monograde.models.tree import TreeGrading
from monograde.tables import Spec, match_key

COLUMNS = ("grade", "source", "predicted", "lowest", "highest", "confidence", "because", "clash")
PLACES = 4  # of a chance


def added_names(grades: Sequence[str]) -> list[str]:
    """`COLUMNS`, and one for each grade's chance."""
    return [*COLUMNS, *(f"chance_{grade}" for grade in grades)]


def free_names(wanted: Iterable[str], taken: Iterable[str]) -> dict[str, str]:
    """A name for each wanted column that no column of the user's has, in any letter case.

    >>> free_names(["grade", "source"], ["Grade", "income"])
    {'grade': 'monograde_grade', 'source': 'source'}
    """
    used = {match_key(name) for name in taken}
    names = {}
    for name in wanted:
        free = name
        while match_key(free) in used:
            free = f"monograde_{free}"
        names[name] = free
        used.add(match_key(free))
    return names


def rounded_chances(chances: np.ndarray) -> np.ndarray:
    """(rows, k) chances to `PLACES` decimals. They still add up to 1, and since their running sums
    are what is rounded, a better case still has no lower chance of reaching a grade."""
    sums = np.rint(chances.cumsum(axis=1, dtype=np.float64) * 10**PLACES)
    return np.diff(sums, prepend=0) / 10**PLACES


def grade_columns(grades: Sequence[str], grading: Grading, because: pl.Series) -> pl.DataFrame:
    """The added columns alone, under their usual names."""
    names, chances = pl.Series(grades, dtype=pl.String), rounded_chances(grading.chances)
    columns = [
        names.gather(grading.grade),
        pl.Series(SOURCES).gather(grading.source),
        names.gather(grading.predicted),
        names.gather(grading.lowest),
        names.gather(grading.highest),
        chances[np.arange(len(chances)), grading.grade],
        because,
        grading.clash,
        *chances.T,
    ]
    return pl.DataFrame(dict(zip(added_names(grades), columns, strict=True)))


def part_columns(spec: Spec, grading: Grading) -> pl.DataFrame:
    """Each part's grade, under that part's name."""
    grades = grading.parts if isinstance(grading, TreeGrading) else {}
    named = filter(None, grades)
    return pl.DataFrame({n: pl.Series(spec.parts[n].grades).gather(grades[n]) for n in named})


def number_columns(numbers: Numbers | None) -> pl.DataFrame:
    """Each row's number and its interval, if the spec has cuts."""
    named = zip(("number", "number_low", "number_high"), numbers or (), strict=False)
    return pl.DataFrame([pl.Series(name, cells, nan_to_null=True) for name, cells in named])


def rank_columns(ranking: Ranking) -> pl.DataFrame:
    return pl.DataFrame({"rank": ranking.rank, "expected_top": ranking.expected_top.round(1)})


def followed_by(table: pl.DataFrame, added: pl.DataFrame) -> pl.DataFrame:
    """The table as it came, and then the added columns under their `free_names`."""
    return table.hstack(added.rename(free_names(added.columns, table.columns)))
