"""A file that brings its own spec and grades: a decision table of SSVC, or a model of DEXi."""

import json
import os
import re
from pathlib import Path
from typing import TYPE_CHECKING, Any, NamedTuple

import numpy as np
import polars as pl

from monograde.errors import SpecError
from monograde.handover.export import free_names
from monograde.project.editions.edition import Edition
from monograde.tables import Spec, cells_of, make_grid
from monograde.tables.limits import check_limit
from monograde.tables.parts import FINAL, title
from monograde.tables.spec import MOST_CELLS

if TYPE_CHECKING:
    from monograde.tables.dexi import Function

HEAD = 2_000_000  # bytes, within which a file shows what it is


class Decisions(NamedTuple):
    """By part, or under `FINAL` if there are none: each row's grade, range or null."""

    edition: Edition
    outcomes: dict[str, pl.Series]


def is_decision_table(table: Any) -> bool:
    """Whether it is a file of SSVC or DEXi, or is meant to be."""
    return _format(table) is not None


def _format(table: Any) -> str | None:
    if not isinstance(table, str | os.PathLike) or not Path(table).is_file():
        return None
    if not os.access(table, os.R_OK):
        return None
    with Path(table).open("rb") as file:
        head = file.read(HEAD)
    text = head.decode(json.detect_encoding(head), "ignore").lstrip()
    if Path(table).suffix.lower() == ".dxi" or re.match(r"(<\?xml[^>]*>\s*)?<DEXi\b", text):
        return "dexi"
    return "ssvc" if text.startswith("{") and '"decision_points"' in text else None


def read_decisions(
    table: Any,
    spec: object = None,
    known: str | None = None,
    *,
    afresh: bool = False,
    implied: bool = True,
) -> Decisions:
    """`afresh` leaves the grades out. So does `implied=False` those that the file only implies."""
    path = Path(table)
    if spec is not None or known is not None:
        raise SpecError(
            f"{path.name} is a decision table, which brings its own spec and grades.",
            remedy="Give neither a spec nor a column of known grades.",
        )
    if _format(path) == "dexi":
        return _of_dexi(path, afresh, implied)
    from monograde.tables.ssvc import read_decision_table

    rows, outcomes, own, document = read_decision_table(path, afresh=afresh)
    edition = Edition(rows, own, generated=True, source=path.name, about={"ssvc": document})
    return Decisions(edition, {FINAL: outcomes})


def _of_dexi(path: Path, afresh: bool, implied: bool) -> Decisions:
    from monograde.tables.dexi import read_dexi

    spec, functions, document = read_dexi(path, afresh=afresh)
    about = {"dexi": document}
    edition = Edition(make_grid(spec), spec, generated=True, source=path.name, about=about)
    outcomes = {}
    for name in spec.parts or [FINAL]:
        if spec.parts and functions[name].entered.any():
            rows, remedy = functions[name].low.size, "In DEXi, group its inputs."
            check_limit(rows, MOST_CELLS, f"rows in the table of {title(name)}", remedy)
        outcomes[name] = _outcomes(edition.of_part(name), functions[name], implied)
    return Decisions(edition, outcomes)


def cell_places(edition: Edition) -> tuple[np.ndarray, ...]:
    """For each column of a grid, the place of each row's level."""
    return tuple(
        cells_of(edition.table, name).cast(pl.Enum(column.levels)).to_physical().to_numpy()
        for name, column in edition.spec.columns.items()
    )


def _outcomes(edition: Edition, function: "Function", implied: bool) -> pl.Series:
    places, spec = cell_places(edition), edition.spec
    low, high, entered = (cells[places].astype(np.int64) for cells in function)
    given = high - low < len(spec.grades) - 1 if implied else entered > 0
    name = free_names(["grade"], list(spec.columns))["grade"]
    return in_words(spec, np.where(given, low, -1), np.where(given, high, -1)).alias(name)


def in_words(spec: Spec, low: np.ndarray, high: np.ndarray) -> pl.Series:
    """A grade's name, or "low..high", or null for -1."""
    names = pl.Series([*spec.grades, None], dtype=pl.String)
    lowest, highest = names.gather(low), names.gather(high)
    return lowest.zip_with(pl.Series(low == high), lowest + ".." + highest)
