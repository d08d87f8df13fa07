"""From a DEXi file to a spec, its parts' tables, and what is kept for writing it back."""

import math
from collections import Counter
from collections.abc import Iterable
from graphlib import CycleError, TopologicalSorter
from pathlib import Path
from typing import Any, NamedTuple
from xml.etree import ElementTree

from monograde.errors import MonogradeError, TableError
from monograde.tables.dexi.attributes import Attribute, description, link
from monograde.tables.dexi.functions import Function, read_function
from monograde.tables.files.xml_tree import read_xml
from monograde.tables.limits import MAX_GRID_ROWS, MAX_PARTS, check_limit
from monograde.tables.names import listed, match_key, quoted, spelling
from monograde.tables.parts import FINAL
from monograde.tables.spec import Spec


class DexiModel(NamedTuple):
    """A model with one table has a flat spec. Its table is then that of `FINAL`."""

    spec: Spec
    functions: dict[str, Function]
    document: dict[str, Any]  # the names, descriptions and scales, and the trees that were left out


def read_dexi(path: Path, *, afresh: bool = False) -> DexiModel:
    """The final grade is the root that depends on the most attributes.

    `afresh` leaves the tables out, and any fault in them.
    """
    try:
        return _model(read_xml(path), afresh)
    except MonogradeError as error:
        error.place = error.place or path.name
        raise


def _model(file: ElementTree.Element, afresh: bool) -> DexiModel:
    roots = [Attribute(element) for element in file.findall("ATTRIBUTE")]
    if file.tag != "DEXi" or not any(root.children for root in roots):
        raise TableError(
            "This is no DEXi model with an attribute that depends on others.",
            remedy="Give a file that DEXi or DEXiWin saved, with a tree in it.",
        )
    count = sum(bool(attribute.children) for root in roots for attribute in root.tree())
    check_limit(count - 1, MAX_PARTS, "parts", "Split the model into several.")
    if linking := file.findtext("SETTINGS/LINKING", "").strip().lower() in ("true", "1"):
        link(roots)
    final, *others = max((root.reach() for root in roots if root.children), key=len)
    _check_links([final, *others])
    _check_scales([final, *others])
    taken = {match_key(one.name) for one in others if one.children} & {"final"}
    distinct = _distinct([*taken, *(one.name for one in others)])[len(taken) :]
    names = {final: FINAL} | dict(zip(others, distinct, strict=True))
    spec = _spec(final, names)
    parts = [attribute for attribute in names if attribute.children]
    cells = sum(math.prod(len(one.values) for one in part.inputs) for part in parts)
    check_limit(cells, MAX_GRID_ROWS, "rows in the tables", "Give each table fewer inputs.")
    left_out = [root for root in roots if (root.link or root) not in names]
    again = [root.link or root for root in roots if not root.children and root not in left_out]
    document = {
        "name": file.findtext("NAME", ""),
        "definition": description(file),
        "linking": linking,
        "attributes": {name: _described(attribute) for attribute, name in names.items()},
        "listed": [names[attribute] for attribute in again],  # as roots too, for entering cases
        "left_out": [{"name": root.name, "xml": _without_cases(root)} for root in left_out],
    }
    functions = {names[part]: read_function(part, afresh=afresh) for part in parts}
    return DexiModel(spec, functions, document)


def _check_links(attributes: list[Attribute]) -> None:
    for part in attributes:
        if twice := [one.name for one, times in Counter(part.inputs).items() if times > 1]:
            raise TableError(
                f"The table of {quoted(part.name)} takes the linked {listed(twice)} twice.",
                remedy="In DEXi, delete one of the two, or give it another name.",
            )
    try:
        TopologicalSorter({part: part.inputs for part in attributes}).prepare()
    except CycleError as error:
        circle = " takes ".join(quoted(part.name) for part in reversed(error.args[1]))
        raise TableError(
            f"The links go round in a circle: {circle}.",
            remedy="In DEXi, give one of the linked attributes another name.",
        ) from None


def _check_scales(attributes: list[Attribute]) -> None:
    if measured := [a.name for a in attributes if a.element.find("SCALE/CONTINUOUS") is not None]:
        raise TableError(
            f"A continuous scale cannot be read, and that is the scale of {listed(measured)}.",
            remedy="In DEXiWin, delete each such attribute, so that the one above it is basic.",
        )
    if bare := [attribute.name for attribute in attributes if not attribute.values]:
        raise TableError(
            f"There is no scale for {listed(bare)}.", remedy="Give each its values in DEXi."
        )


def _spec(final: Attribute, names: dict[Attribute, str]) -> Spec:
    """A part whose own scale has no order claims none for its inputs."""
    columns, parts, is_flat = {}, {}, not any(one.children for one in final.inputs)
    for attribute, name in names.items():
        levels = _levels(attribute)[:: -1 if attribute.order == "DESC" else 1]
        if not attribute.children:
            loose = attribute.order == "NONE" or (is_flat and final.order == "NONE")
            columns[name] = {"order": "same", "levels": levels} if loose else levels
            continue
        inputs = attribute.inputs
        unordered = [
            names[one]
            for one in inputs
            if attribute.order == "NONE" or (one.children and one.order == "NONE")
        ]
        parts[name] = {"from": [names[i] for i in inputs], "grades": levels, "unordered": unordered}
    entries: dict[str, Any] = parts.pop(FINAL)
    entries = {"grades": entries["grades"]} if is_flat else entries | {"parts": parts}
    return Spec.from_dict(entries | {"columns": columns})


def _levels(attribute: Attribute) -> list[str]:
    """In the order of the file."""
    return _distinct(value.name for value in attribute.values)


def _distinct(names: Iterable[str]) -> list[str]:
    """A name that would be taken for an earlier one gets a number.

    >>> _distinct(["Cost", " cost", ""])
    ['Cost', 'cost (2)', 'unnamed']
    """
    found: dict[str, str] = {}
    numbers: dict[str, int] = {}
    for given in names:
        name = stem = spelling(given) if match_key(given) else "unnamed"
        while match_key(name) in found:
            numbers[stem] = numbers.get(stem, 1) + 1
            name = f"{stem} ({numbers[stem]})"
        found[match_key(name)] = name
    return list(found.values())


def _described(attribute: Attribute) -> dict[str, Any]:
    values = (value._asdict() for value in attribute.values)
    return {
        "name": attribute.name,
        "definition": description(attribute.element),
        "order": attribute.order,
        "values": dict(zip(_levels(attribute), values, strict=True)),
    }


def _without_cases(root: Attribute) -> str:
    for attribute in root.tree():
        element = attribute.element
        element[:] = [child for child in element if child.tag not in ("OPTION", "ALTERNATIVE")]
    return ElementTree.tostring(root.element, encoding="unicode").strip()
