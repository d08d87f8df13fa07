"""The scorecard's screen: the project's card, what its editor offers, and what an edit does."""

import numpy as np

from monograde.errors import MonogradeError, ProjectError
from monograde.handover.scorecard import Scorecard
from monograde.handover.scorecard.document import parse_json
from monograde.project import Casebook, Project
from monograde.project.results.scorecards import misfit, sections, yardstick
from monograde.project.results.scoring import in_same_names
from monograde.web.mistakes import in_page_words
from monograde.web.views import Json
from monograde.web.views.card_forms import FaultyCardError, SectionForm, card_from, end
from monograde.web.views.cases import spelt
from monograde.web.views.columns import axes

PAGE_SIZE = 10


def current(project: Project) -> Json:
    """The signed card, or else the fitted one. An edit is compared with its `json`."""
    card, signed = project.scorecard(), spelt(project.casebook, project.signature())
    return {**card.outline(), "signed": signed, "json": card.json()}


def offers(book: Casebook) -> list[Json]:
    """For each section, its grades and the columns that it may read."""
    shown = {name: axis.shown for name, axis in axes(book.edition).items()}
    return [
        {
            "part": part,
            "grades": own.spec.grades,
            "columns": [
                {
                    "name": field.column,
                    "holds": field.holds,
                    "kind": field.declared.kind,
                    "formula": field.declared.formula,
                    "levels": field.declared.levels,
                    "unlisted": shown[field.column]["choices"] if field.is_open else None,
                    "typical": shown.get(field.column, {}).get("typical"),
                    "blank": None if field.is_part else end(field),
                }
                for field in yardstick(own).columns
            ],
        }
        for part, own in sections(book).items()
    ]


def draft(book: Casebook, card: Scorecard) -> Json:
    """The card as the editor takes it, and what other lengths would cost if it was fitted."""
    if cause := misfit(book, card):
        raise ProjectError(f"This scorecard does not fit the project, since {cause}.")
    forms = [SectionForm.of(part, card.sections[part]) for part in sections(book)]
    return {"sections": forms, "costs": card.outline()["costs"]}


def from_json(text: str) -> Scorecard:
    return Scorecard.from_dict(parse_json(text.encode()))


def effect(project: Project, forms: list[SectionForm], against: str) -> Json:
    """The card's `faults`; or else its figures, and how it differs from the card `against`."""
    try:
        card = project.scorecard(card=card_from(project.casebook, forms))
    except FaultyCardError as error:
        return {"faults": error.faults}
    outline, figures = card.outline(), card.agreement
    counts = zip(card.grades, figures.agreeing, figures.predicted, strict=True) if figures else ()
    found = {
        "faults": [],
        "card": card.fingerprint,
        "name": outline["name"],
        "agreement": outline["agreement"],
        "by_grade": [{"grade": g, "agreeing": same, "rows": rows} for g, same, rows in counts],
        "sections": [
            {"agreement": own["agreement"], "stated": [r["stated"] for r in own["overrides"]]}
            for own in [part for _, part in outline["parts"]] or [outline]
        ],
    }
    try:
        return found | {"compared": Project.compare(from_json(against), card, project)}
    except MonogradeError as error:  # The other card may need a column that the table lacks.
        return found | {"compared": None, "incomparable": in_page_words(error).cause}


def moved_rows(book: Casebook, old: Scorecard, new: Scorecard, page: int) -> Json:
    """One page of the rows whose grade differs, with their values in the cards' columns."""
    edition, (old, new) = book.edition, in_same_names(old, new, [book])
    was, now = (
        np.array(card.grades)[
            card.positions(card.plain(edition.table) if misfit(book, card) else edition.plain)
        ]
        for card in (old, new)
    )
    rows = np.flatnonzero(was != now)
    page = min(page, max(len(rows) - 1, 0) // PAGE_SIZE)
    columns = [a for name, a in axes(edition).items() if name in old.by_column | new.by_column]
    return {
        "page": page,
        "page_size": PAGE_SIZE,
        "total": len(rows),
        "columns": [axis.name for axis in columns],
        "rows": [
            {
                "id": edition.ids[row],
                "was": was[row],
                "now": now[row],
                "cells": [axis.text(row) for axis in columns],
            }
            for row in rows[page * PAGE_SIZE :][:PAGE_SIZE].tolist()
        ],
    }
