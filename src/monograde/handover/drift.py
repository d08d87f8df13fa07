"""Whether new rows are spread as the project's table was, by the population stability index."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from math import prod
from statistics import NormalDist

import numpy as np
import polars as pl

from monograde.figures import percent
from monograde.findings import Drift, Shift
from monograde.handover.thresholds import roundest
from monograde.handover.words import word
from monograde.tables import cells_of, match_key
from monograde.tables.frames import escaped

BANDS = 10
LEAST_INDEX = 0.05  # a smaller shift is not worth a notice, however sure it is
FALSE_ALARMS = 0.02  # the share of files with no drift that may get a notice


@dataclass(frozen=True)
class Spread:
    """One column's `rows`: for each of its `levels`, or up to each of its `edges`; then the other
    values; and then the blanks. Dates and durations are in seconds."""

    column: str
    edges: tuple[float, ...]
    levels: tuple[str, ...]
    rows: tuple[int, ...]

    @classmethod
    def of(cls, cells: pl.Series) -> "Spread":
        """In bands of about a tenth of these plain values each."""
        name, cells = cells.name, cells.alias("cells")  # Polars takes some names for patterns.
        edges: set[float] = set()
        levels: list[str] = []
        if cells.dtype in (pl.String, pl.Enum):
            counts = cells.cast(pl.String).drop_nulls().alias("level").value_counts()
            counts = counts.sort("count", "level", descending=[True, False]).head(BANDS)
            levels = counts.filter(pl.col("count") >= len(cells) / 100)["level"].to_list()
        elif len(values := _numbers(cells).filter(_numbers(cells).is_finite()).to_numpy()):
            shares = np.arange(1, BANDS)[:, None] / BANDS + [-0.01, 0.01]
            near = np.quantile(values, shares, method="lower").tolist()
            edges = {low if low == high else float(roundest(low, high)) for low, high in near}
        bands = cls(name, tuple(sorted(edges)), tuple(levels), ())
        return cls(bands.column, bands.edges, bands.levels, tuple(bands.count(cells).tolist()))

    def count(self, cells: pl.Series) -> np.ndarray:
        """The like of `rows` for other plain values."""
        known, counts = cells.count(), np.zeros(len(self.levels), int)
        if self.levels and known:
            places = {match_key(level): place for place, level in enumerate(self.levels)}
            for level, rows in cells.drop_nulls().alias("level").value_counts().iter_rows():
                if (place := places.get(match_key(level))) is not None:
                    counts[place] += rows
        elif self.edges:
            numbers = _numbers(cells).to_numpy()
            counts = np.diff([0, *(np.count_nonzero(numbers <= edge) for edge in self.edges)])
        return np.array([*counts, known - counts.sum(), cells.null_count()])


def profile_of(sample: pl.DataFrame, table_rows: int) -> tuple[Spread, ...]:
    """None for a grid of every combination, which says nothing of how real cases are spread."""
    if sample.width > 1 and prod(cells.n_unique() for cells in escaped(sample)) == table_rows:
        return ()
    return tuple(map(Spread.of, sample))


def count_all(profile: Sequence[Spread], plain: pl.DataFrame) -> np.ndarray:
    """Every column's counts in one array, so that those of several batches can be added."""
    counts = (spread.count(cells_of(plain, spread.column)) for spread in profile)
    return np.concatenate([np.zeros(0, int), *counts])


def drift(
    profile: Sequence[Spread], counts: np.ndarray, then: Mapping[str, int], now: Mapping[str, int]
) -> Drift:
    """`then` and `now` count the grades: of the table, if that is known, and of the new rows."""
    shifts, tests = [], len(profile) + 1
    ends = np.cumsum([len(spread.rows) for spread in profile], dtype=int)
    for spread, new in zip(profile, np.split(counts, ends), strict=False):
        if (parts := _index_by_band(np.array(spread.rows), new, tests)) is not None:
            index = round(float(parts.sum()), 2)
            said = f"{word(spread.column)}: {_how(spread, new, int(parts.argmax()))}"
            message = f"{said} (stability index {index:.2f})"
            shifts.append(Shift(column=spread.column, index=index, message=message))
    found = Drift(columns=sorted(shifts, key=lambda s: -s["index"]), shares={}, message=None)
    if profile and then:
        old, new = np.array(list(then.values())), np.array([now[grade] for grade in then])
        pairs = zip(then, (old / old.sum()).tolist(), (new / new.sum()).tolist(), strict=True)
        found["shares"] = {grade: {"table": a, "now": b} for grade, a, b in pairs}
        if shifts or _index_by_band(old, new, tests) is not None:
            changes = (
                f"{word(grade)} from {percent(own['table'])} to {percent(own['now'])}"
                for grade, own in found["shares"].items()
            )
            found["message"] = f"From the project's table to these rows: {'; '.join(changes)}."
    return found


def _numbers(cells: pl.Series) -> pl.Series:
    if cells.dtype.is_temporal():
        unit = pl.Duration("us") if cells.dtype == pl.Duration else pl.Datetime("us")
        return cells.cast(unit).to_physical() / 1e6
    return cells.cast(pl.Float64)


def _index_by_band(old: np.ndarray, new: np.ndarray, tests: int) -> np.ndarray | None:
    """Each band's part of the index; or None if the shift is small, or could be chance.

    Chance is judged by the G-test, with Wilson and Hilferty's quantile of chi-squared.
    """
    counts = np.array([old, new], float)
    filled = counts.sum(axis=0) > 0
    expected = np.outer(counts.sum(axis=1), counts.sum(axis=0)) / counts.sum()
    seen = counts > 0
    g, freedom = 2 * counts[seen] @ np.log(counts[seen] / expected[seen]), max(filled.sum() - 1, 1)
    z, spread = NormalDist().inv_cdf(1 - FALSE_ALARMS / tests), 2 / (9 * freedom)
    if g <= freedom * (1 - spread + z * spread**0.5) ** 3:
        return None
    before, after = (counts + 0.5) / (counts + 0.5 * filled).sum(axis=1, keepdims=True)
    parts = filled * (after - before) * np.log(after / before)
    return parts if parts.sum() >= LEAST_INDEX else None


def _how(spread: Spread, new: np.ndarray, band: int) -> str:
    """The shift in words, given the band that tells most."""
    before, after = np.array(spread.rows) / sum(spread.rows), new / new.sum()
    if spread.edges and band < len(new) - 1:
        reached = [own[:-1].cumsum() / max(own[:-1].sum(), 1e-9) for own in (before, after)]
        gaps = reached[0] - reached[1]
        if abs(gaps.sum()) < np.abs(gaps).sum() / 2:
            return "its values are spread differently"
        return f"its values are {'higher' if gaps.sum() > 0 else 'lower'}"
    other = "another value" if spread.levels else "not blank"
    what = "blank" if band == len(new) - 1 else [*map(word, spread.levels), other][band]
    return f"{percent(after[band])} of the rows are {what}, against {percent(before[band])}"
