"""A case as it is asked, and any result with its values as the user wrote them."""

from typing import Any, TypedDict, TypeVar, cast

from monograde.project.editions.edition import Edition
from monograde.project.log.descriptions import rule_text
from monograde.project.log.project_file import Cache
from monograde.project.shapes import Logged
from monograde.project.views.columns import axes, cell_text, id_heading

Result = TypeVar("Result")


class ShownValue(TypedDict):
    text: str | None  # None for a blank
    at: float | None  # from 0 at the lowest grade's end to 1; None if it has no place


class Carried(TypedDict):
    name: str
    text: str


class ShownCase(TypedDict):
    """Nothing here tells the case's grade, or why it is asked."""

    id: str
    revision: int
    values: list[ShownValue]  # one for each column of the spec
    carried: list[Carried]  # the other cells that are filled


def shown_case(edition: Edition, row: int, revision: int) -> ShownCase:
    ordered, look = axes(edition).values(), edition.look
    taken = {axis.heading for axis in ordered} | {id_heading(edition)}
    others = (cells for cells in edition.table if cells.name not in taken)
    carried = ((cells.name, cell_text(look, cells.name, cells[row])) for cells in others)
    return ShownCase(
        id=edition.ids[row],
        revision=revision,
        values=[
            ShownValue(
                text=edition.code_at(row, axis.name) or axis.text(row), at=axis.position(row)
            )
            for axis in ordered
        ],
        carried=[Carried(name=name, text=text) for name, text in carried if text],
    )


def spelt(cache: Cache, result: Result) -> Result:
    """A copy of a result in which each value of an ordered column is text, as the user saw it.

    Results hold such values in two shapes: `values`, by column name, and `lower`, `higher` or
    `value` beside a `column`. A stated rule or a reason also gets its wording, as `text`.
    """
    columns = axes(cache.edition)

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
            found["text"] = rule_text(cache, cast(Logged, part))
        return found

    return copy(result)
