"""Decision tables: a grade for every combination of levels, and what an SSVC file said of them."""

import json
from pathlib import Path

import numpy as np
import polars as pl

from monograde.errors import ProjectError
from monograde.figures import counted
from monograde.handover.export import free_names
from monograde.handover.origins import Origin
from monograde.handover.ssvc import deciding, ssvc_document
from monograde.models.frozen import SOURCES
from monograde.project.log.casebook import Casebook
from monograde.project.shapes import ColumnDefinition, Definitions
from monograde.tables import cells_of, column_key, match_key, write_table
from monograde.tables.names import listed

FORMATS = ("ssvc", "decision-table")


def definitions(book: Casebook) -> Definitions:
    spec, (origins, outcome) = book.spec, _origins(book)

    def meaning(item: dict[str, str]) -> str | None:
        text = item.get("definition", "")
        return None if match_key(text) in ("", match_key(item.get("name", ""))) else text

    def meanings(levels: tuple[str, ...], origin: Origin) -> dict[str, str]:
        found = ((level, meaning(origin.values.get(match_key(level), {}))) for level in levels)
        return {level: text for level, text in found if text}

    columns = {
        name: ColumnDefinition(
            definition=meaning(origin.point), levels=meanings(spec.columns[name].levels, origin)
        )
        for name, origin in origins.items()
    }
    return Definitions(columns=columns, grades=meanings(spec.grades, outcome) if outcome else {})


def _check_finished(book: Casebook, *, ssvc: bool) -> None:
    """Refuse all but a finished decision table, since that has no place for a guess."""
    if not book.edition.is_grid:
        raise ProjectError(
            "A decision table has a row for every combination of its columns' levels, and this "
            "table has not.",
            remedy="Start from a grid, or hand over a scorecard.",
        )
    columns = book.spec.columns
    if ssvc and (odd := [name for name, column in columns.items() if len(column.chains) != 1]):
        raise ProjectError(
            f"SSVC puts each column's levels in one order, which {listed(odd)} lacks.",
            remedy="Write a plain decision table, with --format decision-table.",
            setting="format",
        )
    learner = book.learner
    if pairs := learner.n_clashes:
        some = counted(pairs, "pair of cells clashes", "pairs of cells clash")
        raise ProjectError(
            f"{some}, so the decision table would break its own order.",
            remedy="`monograde ask --resolve` goes through the clashes.",
            setting="format",
        )
    estimated = learner.sources() == SOURCES.index("estimated")
    if cells := int(np.count_nonzero(estimated & ~book.edition.cases.blank)):
        some = counted(cells, "cell is", "cells are")
        raise ProjectError(
            f"{some} only estimated, and a decision table could not show that.",
            remedy="`monograde ask` settles the rest. An export with no --format marks estimates.",
            setting="format",
        )


def write(book: Casebook, out: Path, name: str, format: str) -> tuple[int, list[str]]:
    """Fill the draft `out` with SSVC's JSON or with plain rows.

    Returns how many rows it has, and the columns that SSVC has no place for.
    """
    if format not in FORMATS:
        raise ProjectError(f"There is no format {format!r}.", remedy=f"Use {' or '.join(FORMATS)}.")
    ssvc = format == "ssvc"
    if ssvc and out.suffix.lower() != ".json":
        raise ProjectError(f"Cannot write SSVC to {out.name}.", remedy="End its name in .json.")
    _check_finished(book, ssvc=ssvc)
    edition, spec, (origins, outcome) = book.edition, book.spec, _origins(book)
    grade = free_names(["grade"], list(spec.columns))["grade"]
    grades = pl.Series(grade, spec.grades).gather(book.learner.lower)
    cells = edition.plain.cast(pl.String).with_columns(grades).drop_nulls()
    cells = cells.unique(maintain_order=True)
    if not ssvc:
        write_table(cells, out, edition.look)
        return len(cells), []
    levels = {name: c.chains[0] for name, c in spec.columns.items()} | {grade: spec.grades}
    ranks = np.column_stack(
        [cells_of(cells, n).cast(pl.Enum(own)).to_physical() for n, own in levels.items()]
    )
    ranks = ranks.astype(np.int64)
    kept = [*deciding(ranks), len(spec.columns)]
    levels = {name: own for j, (name, own) in enumerate(levels.items()) if j in kept}
    origins |= {grade: outcome} if outcome else {}
    document = ssvc_document(ranks[:, kept], levels, origins, edition.about.get("ssvc"), name)
    out.write_text(json.dumps(document, indent=2) + "\n", encoding="utf-8")
    return len(document["mapping"]), [name for name in spec.columns if name not in levels]


def _origins(book: Casebook) -> tuple[dict[str, Origin], Origin | None]:
    """The decision points behind today's columns, and the one behind the grades.

    The file is kept as it came, so its names are those of the project's first entry.
    """
    if (document := book.edition.about.get("ssvc")) is None:
        return {}, None
    from monograde.tables.ssvc import distinct_names, value_names

    renames, points = book.history.renames_since(1), document["decision_points"]
    key = column_key(book.spec.columns)
    today = {key(name): name for name in book.spec.columns}
    origins, outcome = {}, None
    for id, name in distinct_names(points).items():
        point, is_outcome, values = points[id], id == document["outcome"], {}
        for value, level in zip(point["values"], value_names(point).values(), strict=True):
            now = renames.grade(level) if is_outcome else level
            values[match_key(now)] = value if now == level else value | {"name": now}
        if is_outcome:
            outcome = Origin(id, point, point["name"], values)
        elif column := today.get(key(now := renames.column(name))):
            origins[column] = Origin(id, point, point["name"] if now == name else now, values)
    return origins, outcome
