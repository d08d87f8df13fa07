"""The id of a part's case: the part's name, and a number or the id of one of the user's rows."""

import re

from monograde.tables.names import match_key
from monograde.tables.parts import label
from monograde.tables.spec import Spec

_NUMBER = re.compile("[0-9]+|(?:[0-9]+|new)@[0-9]+")


def part_id(part: str | None, name: str) -> str:
    """With no part, it is a whole case's."""
    return name if part is None else f"{label(part)}:{name}"


def part_of_id(spec: Spec, id: str) -> str | None:
    """The part that an id names, or None if it is no part's."""
    for colon in re.finditer(":(?=.)", id):
        part = find_part(spec, id[: colon.start()] or None)
        if part is not None and (_NUMBER.fullmatch(id, colon.end()) or not spec.lists_cells(part)):
            return part
    return None


def find_part(spec: Spec, name: str | None) -> str | None:
    """A part's name as the spec spells it, or None if the spec lacks it."""
    if name is None or name in spec.parts:
        return name
    key = match_key(label(name))
    return next((part for part in spec.parts if match_key(label(part)) == key), None)
