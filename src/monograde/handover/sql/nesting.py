"""The expressions of a hierarchy's parts, as one expression."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import replace
from typing import Any

from monograde.handover.fields import Field
from monograde.handover.sql.literals import sql_name
from monograde.handover.sql.steps import Steps
from monograde.handover.sql.writer import Writer


def through_parts(
    parts: Mapping[str, Sequence[Field]],
    expression: Callable[[str, tuple[Field, ...]], str],
    dialect: Any,
) -> str:
    """A subquery that works out each part once.

    `parts` has each one's inputs, and `expression` gives its grade from those. The last one's is
    the result.
    """
    columns = {f.column: f for fields in parts.values() for f in fields if not f.is_part}.values()
    sources = Writer(columns, (), dialect).sources  # It refuses names that would be mixed up.
    steps = Steps(dialect, (each.header for each in sources))
    names: dict[str, str] = {}
    for name, inputs in parts.items():
        fields = tuple(replace(f, header=names[f.column]) if f.is_part else f for f in inputs)
        names[name] = steps.add(expression(name, fields), name)
    return steps.around(sql_name([*names.values()][-1], dialect))
