"""Values as the user wrote them: in a case that is asked, in any result, and when typed."""

from collections.abc import Mapping
from dataclasses import replace
from typing import Any, TypeVar, cast

from monograde.learning.evidence.intake import BLANK
from monograde.project import Casebook
from monograde.project.editions.edition import Edition
from monograde.project.log.words import CAUSES, conditions
from monograde.project.shapes import Logged
from monograde.tables.cells import CellError
from monograde.web.views import Json
from monograde.web.views.columns import axes, every_axis, id_heading, shown_text

Result = TypeVar("Result")


def shown_case(book: Casebook, id: str) -> Json:
    """Its values on their scales, and its other filled cells. Nothing tells its grade."""
    book = book.of_id(id)
    edition, case, ordered = book.edition, book.find(id), axes(book.edition).values()
    plain = book.plain(case)
    texts = {axis.name: axis.show(plain[axis.name]) for axis in ordered}
    carried: dict[str, str | None] = {}
    if isinstance(case, int):
        texts = {name: edition.code_at(case, name) or text for name, text in texts.items()}
        taken = {axis.heading for axis in ordered} | {id_heading(edition)}
        others = (cells for cells in edition.table if cells.name not in taken)
        carried = {c.name: shown_text(edition.look, c.name, c[case]) for c in others}

    def working(name: str) -> Json:
        return {"working": text} if (text := edition.working(name, plain)) else {}

    return {
        "id": book.id_of(case),
        "revision": book.history.revision,
        "values": [
            {"text": texts[a.name], "at": a.position(plain[a.name])} | working(a.name)
            for a in ordered
        ],
        "carried": [{"name": name, "text": text} for name, text in carried.items() if text],
    }


def spelt(book: Casebook, result: Result) -> Result:
    """A copy of a result in which each value of an ordered column is text, as the user saw it.

    Results hold such values in two shapes: `values`, by column name, and `lower`, `higher` or
    `value` beside a `column`. A stated rule or a reason also gets its wording, as `text`, and a
    flag its `cause`.
    """
    columns = {n: axis for own in book.books[::-1] for n, axis in every_axis(own.edition).items()}

    def copy(part: Any) -> Any:
        if isinstance(part, list):
            return list(map(copy, part))
        if not isinstance(part, dict):
            return part
        if isinstance(part.get("column"), str) and part["column"] in columns:
            spell = columns[part["column"]].spell
            return part | {k: spell(part[k]) for k in ("lower", "higher", "value") if k in part}
        found = {key: copy(item) for key, item in part.items() if key != "values"}
        if "values" in part:
            values = part["values"] or {}
            found["values"] = {n: columns[n].spell(values[n]) for n in columns if n in values}
        if "entry" in part and part.get("kind") in ("rule", "reason"):
            found["text"] = conditions(book, cast(Logged, part))
        return found | {"cause": CAUSES[part["flag"]]} if part.get("flag") else found

    return copy(result)


def understood(edition: Edition, typed: Mapping[str, str | None]) -> dict[str, Any]:
    """The plain value of each text. An error is placed at its column, since it has no row."""
    look, reader = edition.look, edition.cases.coding.reader
    reader = replace(reader, columns=edition.spec.columns | edition.spec.sources)
    try:
        return {
            name: text if text == BLANK else look.read(name, text, reader)
            for name, text in typed.items()
        }
    except CellError as error:
        error.place = error.column
        if error.setting in ("missing", "levels"):  # their remedies are for a file's cells
            typical = every_axis(edition)[error.column].shown["typical"]
            error.setting, error.remedy = "", f"Type it like {typical}." if typical else ""
        raise
