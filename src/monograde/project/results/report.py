"""Gather what the report says, from the results that the other methods give."""

import hashlib
from pathlib import Path

import numpy as np
import polars as pl

from monograde.errors import ProjectError
from monograde.handover.report import Facts, PartFacts, report_html
from monograde.models.frozen import SOURCES
from monograde.project.log.casebook import Casebook
from monograde.project.log.words import signed
from monograde.project.results.handover import own_rules
from monograde.project.results.scorecards import scorecard
from monograde.project.results.status import status
from monograde.project.shapes import Clash, PartStatus
from monograde.project.store.outputs import guarded, refuse_to_destroy
from monograde.tables import Column, FilePath, as_text

MOST_DIFFERENCES = 8  # columns that are shown for one clash
MOST_CELLS = 400  # of a part whose table is shown


def write_report(book: Casebook, out: FilePath, title: str, force: bool) -> None:
    if Path(out).suffix.lower() not in (".html", ".htm"):
        refuse_to_destroy(out, force=True)
        raise ProjectError(f"Cannot write the report as {out}.", remedy="End its name in .html.")
    with guarded(out, force=force) as draft:
        draft.write_text(_page(book, title), encoding="utf-8", errors="replace")


def _page(book: Casebook, title: str) -> str:
    edition, learner, now = book.edition, book.learner, status(book)
    grading, grades = learner.grading(), edition.spec.grades
    counts = np.zeros((len(grades), len(SOURCES)), int)
    np.add.at(counts, (grading.grade, grading.source), 1)
    facts = Facts(
        title=title,
        source=edition.source,
        fingerprint=fingerprint(edition.table),
        orders={name: _order(column) for name, column in edition.spec.flattened().columns.items()},
        status=now,
        counts={
            g: dict(zip(SOURCES, n, strict=True))
            for g, n in zip(grades, counts.tolist(), strict=True)
        },
        stated=[signed(book, rule).removeprefix("the rule: ") for rule in now["stated_rules"]],
        clashes=[_clash(book, clash) for clash in now["worst_clashes"]],
        reconsider=[signed(book, entry) for entry in now["reconsider"]],
        scorecard=scorecard(book).outline(),
        rules=None if book.parts else own_rules(book),
        parts=list(map(_part, book.parts.values(), now["parts"])),
    )
    return report_html(facts, book.books[-1].learner, edition.look)


def _part(book: Casebook, now: PartStatus) -> PartFacts:
    edition, cells = book.edition, []
    if now["cells"] <= MOST_CELLS:
        grading = book.learner.grading()
        for row, case in enumerate(edition.plain.iter_rows(named=True)):
            shown = [edition.look.text(name, value) or "blank" for name, value in case.items()]
            cells.append([*shown, now["grades"][grading.grade[row]], SOURCES[grading.source[row]]])
    orders = {name: _order(column) for name, column in book.spec.columns.items()}
    return PartFacts(now, orders, cells, own_rules(book))


def fingerprint(table: pl.DataFrame) -> str:
    """The SHA-256 of the table as UTF-8 CSV: a header, commas, line feeds, and quotes only where
    needed. For a file that was written so, it is the file's own."""
    digest = hashlib.sha256()
    for number, part in enumerate(table.iter_slices(50_000)):
        text = pl.DataFrame([as_text(cells).replace("", None) for cells in part])
        digest.update(text.write_csv(include_header=number == 0).encode())
    return digest.hexdigest()


def _order(column: Column) -> str:
    plain = {"up": "more never lowers the grade", "down": "more never raises the grade"}
    order = "; ".join(" < ".join(chain) for chain in column.chains)
    if column.middle:
        order = f"{column.kind} at {' to '.join(dict.fromkeys(map(str, column.middle)))}"
    formula = f"{column.formula}; " if column.formula else ""
    blank = f"; a blank is {column.blank}" if column.blank else ""
    return formula + (order or plain.get(column.kind, "unordered")) + blank


def _clash(book: Casebook, clash: Clash) -> tuple[str, str, str]:
    look = book.edition.look
    differing = [
        f"{name} {look.spell(name, each['lower']) or 'blank'} "
        f"against {look.spell(name, each['higher']) or 'blank'}"
        for each in clash["columns"]
        if each["lower"] != each["higher"] and (name := each["column"])
    ]
    if more := differing[MOST_DIFFERENCES:]:
        differing[MOST_DIFFERENCES:] = [f"and {len(more)} more"]
    first, second = (signed(book, entry) for entry in (clash["lower"], clash["higher"]))
    return first, second, "; ".join(differing) or "nowhere"
