"""A case as it is asked, and any result with its values as the user wrote them."""

from collections.abc import Mapping
from typing import Any, TypedDict, TypeVar

from monograde.project.edition import Edition
from monograde.project.views.columns import Axis, axes, cell_text, id_heading, look_of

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
    ordered, look = axes(edition).values(), look_of(edition)
    taken = {axis.heading for axis in ordered} | {id_heading(edition)}
    others = (cells for cells in edition.table if cells.name not in taken)
    carried = ((cells.name, cell_text(look, cells.name, cells[row])) for cells in others)
    return ShownCase(
        id=edition.ids[row],
        revision=revision,
        values=[ShownValue(text=axis.text(row), at=axis.position(row)) for axis in ordered],
        carried=[Carried(name=name, text=text) for name, text in carried if text],
    )


def spelt(edition: Edition, result: Result) -> Result:
    """A copy of a result in which each value of an ordered column is text, as the user saw it.

    Results hold such values in two shapes: `values`, by column name, and `lower`, `higher` or
    `value` beside a `column`. An entry that an update set aside keeps the values of its time.
    """
    return _spelt(axes(edition), result)


def _spelt(columns: Mapping[str, Axis], part: Any) -> Any:
    if isinstance(part, list):
        return [_spelt(columns, item) for item in part]
    if not isinstance(part, dict) or part.get("state") in ("flagged", "undone"):
        return part
    if isinstance(part.get("column"), str) and part["column"] in columns:
        spell = columns[part["column"]].spell
        return part | {key: spell(part[key]) for key in ("lower", "higher", "value") if key in part}
    found = {key: _spelt(columns, item) for key, item in part.items() if key != "values"}
    if "values" in part:
        values = part["values"] or {}
        found["values"] = {
            name: columns[name].spell(values[name]) for name in columns if name in values
        }
    return found
