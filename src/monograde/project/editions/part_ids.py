"""The id of a part's case: the part's name and a row of its own table, such as "stability:7"."""

import re

from monograde.tables.names import match_key
from monograde.tables.parts import label
from monograde.tables.spec import Spec

_ID = re.compile(r"(.+):(?:[0-9]+|(?:[0-9]+|new)@[0-9]+)", re.DOTALL)


def part_id(part: str | None, name: str) -> str:
    """With no part, it is a whole case's."""
    return name if part is None else f"{label(part)}:{name}"


def part_of_id(spec: Spec, id: str) -> str | None:
    """The part that an id names, or None if it is no part's."""
    found = _ID.fullmatch(id)
    return None if found is None else find_part(spec, found[1])


def find_part(spec: Spec, name: str | None) -> str | None:
    """A part's name as the spec spells it, or None if the spec lacks it."""
    if name is None or name in spec.parts:
        return name
    key = match_key(label(name))
    return next((part for part in spec.parts if match_key(label(part)) == key), None)
