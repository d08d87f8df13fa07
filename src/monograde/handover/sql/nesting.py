"""The expressions of a hierarchy's parts, as one expression."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import replace
from typing import Any

from monograde.handover.fields import Field
from monograde.handover.sql.literals import sql_name
from monograde.handover.sql.writer import Writer


def through_parts(
    parts: Mapping[str, Sequence[Field]],
    expression: Callable[[str, tuple[Field, ...]], str],
    dialect: Any,
) -> str:
    """A subquery, each of whose steps adds the grades of the parts that can be worked out by then.

    `parts` has each one's inputs, and `expression` gives its grade from those. The last one's is
    the result. An OFFSET keeps a database from writing an expression out at each use of its name.
    """
    columns = {f.column: f for fields in parts.values() for f in fields if not f.is_part}.values()
    headers = [each.header.casefold() for field in columns for each in field.sources]
    Writer(columns, (), dialect)  # It refuses columns that the database takes for one.
    mark = "part "
    while any(header.startswith(mark) for header in headers):
        mark = f"_{mark}"
    names = {name: f"{mark}{number}: {name}" for number, name in enumerate(parts, 1)}
    heights: dict[str, int] = {}
    steps: dict[int, list[str]] = {}
    for name, inputs in parts.items():
        heights[name] = max((heights[f.column] for f in inputs if f.is_part), default=0) + 1
        fields = tuple(replace(f, header=names[f.column]) if f.is_part else f for f in inputs)
        grade = f"{expression(name, fields)} AS {sql_name(names[name], dialect)}"
        steps.setdefault(heights[name], []).append(grade)
    queries = []
    for height, grades in sorted(steps.items()):
        earlier, source = ("*,", f"\nFROM step_{height - 1}") if height > 1 else ("", "")
        added = ",\n".join(grades)
        queries.append(f"step_{height} AS (SELECT {earlier}\n{added}{source} LIMIT 1 OFFSET 0)")
    chain, last = ",\n".join(queries), sql_name([*names.values()][-1], dialect)
    return f"(WITH {chain}\nSELECT {last} FROM step_{max(steps)})"
