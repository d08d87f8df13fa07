"""A finished grid as an SSVC decision table, schema version 2.0.0."""

import re
import unicodedata
from collections.abc import Collection, Mapping, Sequence
from typing import Any, NamedTuple

import polars as pl

from monograde.tables import match_key

# For what no registry knows. Private namespaces are reversed domains, and .invalid is nobody's.
NAMESPACE = "x_invalid.monograde#local"
SCHEMA, VERSION = "2.0.0", "1.0.0"

Json = dict[str, Any]


class Origin(NamedTuple):
    """The decision point that a column, or the outcome, came from: under today's names."""

    id: str
    point: Json
    values: dict[str, Json]  # by the `match_key` of each level


def ssvc_document(
    cells: pl.DataFrame,
    levels: Mapping[str, Sequence[str]],
    origins: Mapping[str, Origin],
    head: Json | None,
    name: str,
) -> Json:
    """`cells` has a column for each of `levels`, of which the last is the outcome.

    What came from a file, its `head` and the `origins` by column, goes back as it came. A decision
    point whose values have changed is no longer the one that its id names, so it gets another.
    """
    points: dict[str, Json] = {}
    mapping = {}
    taken = {origin.point["key"] for origin in origins.values()}
    for column, own in levels.items():
        origin = origins.get(column)
        values = _values(own, origin.values if origin else {})
        point = origin.point if origin else _described(_new_key(column, taken), column)
        taken.add(point["key"])
        keys = [value["key"] for value in values]
        if origin and keys == [value["key"] for value in point["values"]]:
            id = origin.id
        else:
            if any(other["key"] == point["key"] for other in points.values()):
                point = point | {"key": _new_key(point["key"], taken)}
            point = point | {"namespace": NAMESPACE, "version": VERSION}
            id = f"{NAMESPACE}:{point['key']}:{VERSION}"
        points[id] = _complete(point) | {"values": values}
        mapping[id] = cells[column].replace_strict(list(own), keys)
    head = _complete(head or _described(f"DT_{_new_key(name, ())}", name))
    return head | {
        "decision_points": points,
        "outcome": list(points)[-1],
        "mapping": pl.DataFrame(mapping).to_dicts(),
    }


def _values(levels: Sequence[str], known: Mapping[str, Json]) -> list[Json]:
    values, taken = [], {value["key"] for value in known.values()}
    for level in levels:
        value = known.get(match_key(level)) or _described(_new_key(level, taken), level)
        taken.add(value["key"])
        values.append(_defined(value))
    return values


def _described(key: str, name: str) -> Json:
    return {"key": key, "name": name}


def _defined(item: Json) -> Json:
    return item | {"definition": item.get("definition") or item["name"]}


def _complete(item: Json) -> Json:
    """With all that the schema asks of a table or a decision point."""
    new = {} if "namespace" in item else {"namespace": NAMESPACE, "version": VERSION}
    return new | _defined(item) | {"schemaVersion": SCHEMA}


def _new_key(name: str, taken: Collection[str]) -> str:
    """ASCII letters and digits, with underscores between.

    >>> _new_key("très élevé!", ["TRES_ELEVE"])
    'TRES_ELEVE_2'
    """
    plain = unicodedata.normalize("NFKD", name).encode("ascii", "ignore").decode()
    stem = key = "_".join(re.findall("[A-Z0-9]+", plain.upper())) or "V"
    number = 1
    while key in taken:
        key = f"{stem}_{(number := number + 1)}"
    return key
