"""Writing a project as decision tables: plain rows, SSVC, DEXi or DMN."""

import json
from pathlib import Path
from typing import Any

import numpy as np
import polars as pl

from monograde.errors import ProjectError
from monograde.figures import counted
from monograde.handover.export import free_names
from monograde.handover.ssvc import deciding, ssvc_document
from monograde.models.frozen import SOURCES
from monograde.project.log.casebook import Casebook
from monograde.project.results.origins import origins
from monograde.project.results.scorecards import scorecard
from monograde.tables import FilePath, cells_of, write_table
from monograde.tables.names import listed, quoted
from monograde.tables.parts import FINAL

# Each format, with the suffixes that its files may have.
SUFFIXES = {"ssvc": (".json",), "decision-table": (), "dxi": (".dxi",), "dmn": (".dmn", ".xml")}


def format_for(out: FilePath, format: str | None) -> str | None:
    """The one that was asked for, or that the suffix names. None is the graded table."""
    suffix = Path(out).suffix.lower()
    if format is None and suffix == ".json":
        raise ProjectError(
            f"Cannot write {out}: the graded table does not go as JSON.",
            remedy="For an SSVC decision table, add --format ssvc (format= in Python).",
            setting="format",
        )
    if format is None:
        return suffix[1:] if suffix in (".dxi", ".dmn") else None
    if format not in SUFFIXES:
        raise ProjectError(
            f"There is no format {quoted(format)}.", remedy=f"Use one of {listed(SUFFIXES)}."
        )
    if SUFFIXES[format] and suffix not in SUFFIXES[format]:
        raise ProjectError(
            f"Cannot write {format.upper()} to {Path(out).name}.",
            remedy=f"End its name in {SUFFIXES[format][0]}.",
        )
    return format


def write(book: Casebook, out: Path, name: str, format: str) -> dict[str, Any]:
    """Fill the draft `out`. Returns what `Written` says of such a file."""
    if format == "dxi":
        return _write_dexi(book, out, name)
    if format != "dmn":
        return _write_grid(book, out, name, ssvc=format == "ssvc")
    card = scorecard(book)
    text = card.dmn(name)
    out.write_text(f"{text}\n", encoding="utf-8")
    note = f"The file holds the scorecard. {card.outline()['agreement']}"
    return {"rows": text.count("</rule>"), "tables": text.count("</decision>"), "note": note}


def _write_dexi(book: Casebook, out: Path, name: str) -> dict[str, Any]:
    from monograde.handover.dexi import DexiWriter, check_levels, function_of

    check_levels(book.spec)
    functions, clashes = {}, 0
    for part, own in (book.parts or {FINAL: book}).items():
        state = own.learner.state
        points, clashes = state.standing.points, clashes + own.learner.n_clashes
        relied_on = points.sound if state.trusted else points.rules
        functions[part] = function_of(own.spec, state.standing.answers, relied_on)
    head = book.edition.about.get("dexi", {})
    out.write_bytes(DexiWriter(book.spec, functions, origins(book, "dexi"), head).file(name))
    notes = []
    if ranges := sum(int((low < high).sum()) for low, high, _ in functions.values()):
        notes.append(f"{counted(ranges, 'row is', 'rows are')} unsettled, and went as a range.")
    if clashes:
        some = counted(clashes, "pair of answers clashes", "pairs of answers clash")
        notes.append(f"{some}. Those went as they were given, so they break the order.")
    rows = sum(function.low.size for function in functions.values())
    return {"rows": rows, "tables": len(functions), "note": " ".join(notes)}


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


def _write_grid(book: Casebook, out: Path, name: str, *, ssvc: bool) -> dict[str, Any]:
    _check_finished(book, ssvc=ssvc)
    edition, spec = book.edition, book.spec
    grade = free_names(["grade"], list(spec.columns))["grade"]
    grades = pl.Series(grade, spec.grades).gather(book.learner.lower)
    cells = edition.plain.cast(pl.String).with_columns(grades).drop_nulls()
    cells = cells.unique(maintain_order=True)
    if not ssvc:
        write_table(cells, out, edition.look)
        return {"rows": len(cells), "left_out": []}
    levels = {name: c.chains[0] for name, c in spec.columns.items()} | {grade: spec.grades}
    ranks = np.column_stack(
        [cells_of(cells, n).cast(pl.Enum(own)).to_physical() for n, own in levels.items()]
    )
    ranks = ranks.astype(np.int64)
    kept = [*deciding(ranks), len(spec.columns)]
    levels = {name: own for j, (name, own) in enumerate(levels.items()) if j in kept}
    known = {own or grade: origin for own, origin in origins(book, "ssvc").items()}
    document = ssvc_document(ranks[:, kept], levels, known, edition.about.get("ssvc"), name)
    out.write_text(json.dumps(document, indent=2) + "\n", encoding="utf-8")
    left_out = [name for name in spec.columns if name not in levels]
    return {"rows": len(document["mapping"]), "left_out": left_out}
