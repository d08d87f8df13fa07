"""Gather what the report says, from the results that the other methods give."""

import hashlib

import numpy as np
import polars as pl

from monograde.handover.report import Facts, report_html
from monograde.handover.rules import Rules
from monograde.handover.scorecard import Scorecard
from monograde.models.frozen import SOURCES
from monograde.project.log import descriptions
from monograde.project.log.project_file import Cache
from monograde.project.results.status import status
from monograde.project.shapes import Clash, Logged
from monograde.tables import Column, as_text

MOST_DIFFERENCES = 8  # columns that are shown for one clash


def report(cache: Cache, title: str, card: Scorecard, rules: Rules) -> str:
    """The report's HTML."""
    edition, learner, now = cache.edition, cache.learner(), status(cache)
    grading, grades = learner.grading(), edition.spec.grades
    counts = np.zeros((len(grades), len(SOURCES)), int)
    np.add.at(counts, (grading.grade, grading.source), 1)
    facts = Facts(
        title=title,
        source=edition.source,
        fingerprint=fingerprint(edition.table),
        orders={name: _order(column) for name, column in edition.spec.columns.items()},
        status=now,
        counts={
            g: dict(zip(SOURCES, n, strict=True))
            for g, n in zip(grades, counts.tolist(), strict=True)
        },
        stated=[_statement(cache, rule).removeprefix("rule: ") for rule in now["stated_rules"]],
        clashes=[_clash(cache, clash) for clash in now["worst_clashes"]],
        reconsider=[_statement(cache, entry) for entry in now["reconsider"]],
        scorecard=card.outline(),
        rules=rules,
    )
    return report_html(facts, learner)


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
    blank = f"; a blank is {column.blank}" if column.blank else ""
    return (order or plain.get(column.kind, "unordered")) + blank


def _statement(cache: Cache, entry: Logged) -> str:
    by = f" (by {entry['by']})" if entry["by"] else ""
    if not entry["bound"]:
        return f"case {entry['id']} is {entry['grade']}{by}"
    what = "rule" if entry["kind"] == "rule" else f"reason for case {entry['id']}"
    return f"{what}: {descriptions.rule_text(cache, entry)}{by}"


def _clash(cache: Cache, clash: Clash) -> tuple[str, str, str]:
    look = cache.edition.look
    differing = [
        f"{name} {look.spell(name, each['lower']) or 'blank'} "
        f"against {look.spell(name, each['higher']) or 'blank'}"
        for each in clash["columns"]
        if each["lower"] != each["higher"] and (name := each["column"])
    ]
    if more := differing[MOST_DIFFERENCES:]:
        differing[MOST_DIFFERENCES:] = [f"and {len(more)} more"]
    first, second = (_statement(cache, entry) for entry in (clash["lower"], clash["higher"]))
    return first, second, "; ".join(differing) or "nowhere"
