"""All that one screen shows, gathered in one result."""

from monograde.handover.export import added_names, free_names
from monograde.project import Casebook, Project
from monograde.project.log import validation
from monograde.project.log.descriptions import each_logged, progress
from monograde.project.log.questions import to_review
from monograde.project.shapes import Logged, Status
from monograde.project.warm_up import opening_question
from monograde.tables.parts import label
from monograde.web.mistakes import unnumbered
from monograde.web.views import Json
from monograde.web.views.cases import shown_case, spelt
from monograde.web.views.columns import axes, every_axis
from monograde.web.views.maps import is_product
from monograde.web.views.mosaic import tiles
from monograde.web.views.rounds import validation_round
from monograde.web.views.steps import last_step

CLASHES_SHOWN = 4
SLIPS_SHOWN = 5


def layout(project: Project) -> Json:
    """What stays the same while the table and the spec do."""
    book = project.casebook
    edition, cuts = book.edition, book.spec.number
    names = free_names(added_names(book.spec.grades), edition.table.columns)
    return {
        "edition": book.history.editions[-1].number,
        "title": project.name,
        "path": str(project.path.absolute()),
        "grades": list(book.spec.grades),
        "number": cuts and {"order": cuts.order, "cuts": cuts.at},
        "ranked": bool(cuts or book.spec.shares),  # whether its top rows are likely to be wanted
        "sample": edition.is_sample,  # whether its rows only stand in for a grid
        "grid": is_product(edition),
        "decision_table": edition.is_grid,  # whether it can be exported as one, once finished
        "dexi": all(column.levels for column in book.spec.columns.values()),  # and for DEXi
        "definitions": project.definitions(),
        "columns": [axis.shown for axis in axes(edition).values()],
        "sources": [every_axis(edition)[name].shown for name in book.spec.sources],  # of a new case
        "parts": [
            {
                "label": label(name),  # with which the ids of its cases begin
                "numbered": book.spec.lists_cells(name),  # or else they go on with a row's id
                "grades": list(own.spec.grades),
                "columns": [axis.shown for axis in axes(own.edition).values()],
            }
            for name, own in book.parts.items()
        ],
        "renamed": {usual: name for usual, name in names.items() if name != usual},  # in an export
    }


def turn(
    project: Project,
    review: bool = False,
    validate: bool = False,
    by: str | None = None,
    part: str | None = None,
) -> Json:
    """The next question, and how far the grading has come. It waits for no plot or advice.

    A case in a clash is not put as a question: a screen shows the clash itself.
    """
    opening = None if review or validate or part else opening_question(project.casebook)
    focus = validation.focus_of(project.casebook) if validate else None
    asked = opening or project.next(review=review, validate=validate, focus=focus, part=part)
    book, question = project.casebook, None
    if asked["questions"] and (review or not asked["open_by_clashes"]):
        question = shown_case(book, asked["questions"][0]["id"]) | {"revision": asked["revision"]}
    return {
        "question": question,
        "clash_message": asked["message"],
        "to_review": asked["to_review"],
        "skipped": sum(len(own.learner.skipped) for own in book.of_part(part).books),
        "progress": progress(book),
        "tiles": tiles(book.learner),
        "last_step": last_step(book, by),
        "round": validation_round(book) if validate else None,
    }


def status(project: Project) -> Status:
    found = project.status()
    for answer in found["worst_against_parts"]:
        answer["text"] = unnumbered(answer["text"])
        for ground in answer["path"]:
            ground["text"] = unnumbered(ground["text"])
    return found


def worst_clashes(project: Project) -> Json:
    """The first few, and the fewest entries that account for all."""
    return {
        "total": project.progress()["clashes"],
        "likely_slips": [entry["entry"] for entry in project.reconsider()],
        "clashes": spelt(project.casebook, project.clashes(CLASHES_SHOWN)),
    }


def second_looks(book: Casebook) -> Json:
    """The first few answers and reasons that nothing confirms."""
    entries = to_review(book)
    return {"total": len(entries), "entries": spelt(book, each_logged(book, entries[:SLIPS_SHOWN]))}


def rulebook(book: Casebook) -> list[Logged]:
    """The stated rules, with those that an update has set aside."""
    rules = (e for e in (*book.standing("rule"), *book.set_aside()) if e.kind == "rule")
    return spelt(book, each_logged(book, sorted(rules)))
