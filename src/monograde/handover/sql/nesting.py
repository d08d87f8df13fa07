"""The expressions of a hierarchy's parts, as one expression."""

from collections.abc import Mapping
from typing import Any

from monograde.handover.sql.literals import sql_name
from monograde.tables.parts import FINAL, Part


def through_parts(parts: Mapping[str, Part], expressions: Mapping[str, str], dialect: Any) -> str:
    """A subquery for each storey of the tree. Each expression reads other parts by their names."""
    storeys: dict[str, int] = {}
    for name, part in parts.items():
        storeys[name] = max(storeys.get(one, 0) for one in part.inputs) + 1
    below = ""
    for storey in range(1, storeys[FINAL]):
        own = [f"{expressions[n]} AS {sql_name(n, dialect)}" for n in parts if storeys[n] == storey]
        selected = ",\n".join(["*"] * bool(below) + own)
        # An OFFSET keeps a database from copying a part's expression into each test of it.
        below = f"\nFROM (SELECT\n{selected}{below}\nLIMIT 1 OFFSET 0) AS parts_{storey}"
    return f"(SELECT\n{expressions[FINAL]}{below})"
