"""A finished grid as an SSVC decision table, schema version 2.0.0."""

import hashlib
import json
import re
import unicodedata
from collections.abc import Collection, Mapping, Sequence

import numpy as np

from monograde.handover.origins import Json, Origin
from monograde.tables import match_key

# For what no registry knows. Private namespaces are reversed domains, and .invalid is nobody's.
DOMAIN = "x_invalid.monograde"
SCHEMA, VERSION = "2.0.0", "1.0.0"


def deciding(cells: np.ndarray) -> list[int]:
    """The columns in which a step can change the outcome; the first, if none can.

    `cells` has a row for each cell of a grid: the place of each level, and last the outcome's.
    CERT/CC's package refuses a table with any other column.
    """
    grid = np.empty(cells[:, :-1].max(axis=0) + 1, cells.dtype)
    grid[tuple(cells[:, :-1].T)] = cells[:, -1]
    return [j for j in range(grid.ndim) if np.diff(grid, axis=j).any()] or [0]


def ssvc_document(
    cells: np.ndarray,
    levels: Mapping[str, Sequence[str]],
    origins: Mapping[str, Origin],
    head: Json | None,
    name: str,
) -> Json:
    """`cells` has the places of the `levels` of each column, of which the last is the outcome.

    What came from a file, its `head` and the `origins` by column, goes back as it came. An id
    stands for one content, so a decision point that has changed gets another, and its table too.
    """
    points: dict[str, Json] = {}
    taken = {origin.point["key"] for origin in origins.values()}
    for column, own in levels.items():
        origin = origins.get(column)
        known = origin.point if origin else _described(_new_key(column, taken), column)
        point = known | {"name": origin.name if origin else column}
        point = _complete(point) | {"values": _values(own, origin.values if origin else {})}
        taken.add(point["key"])
        if origin and "namespace" in known and _wording(point) == _wording(known):
            points[origin.id] = point
        else:
            point = _private(point)
            points[f"{point['namespace']}:{point['key']}:{VERSION}"] = point
    keys = {id: [value["key"] for value in point["values"]] for id, point in points.items()}
    mapping = [
        {id: keys[id][place] for id, place in zip(keys, line, strict=True)}
        for line in _lines(cells)
    ]
    table = _complete(head or _described(f"DT_{_new_key(name, ())}", name))
    table |= {"decision_points": points, "outcome": list(points)[-1], "mapping": mapping}
    is_same = head and "namespace" in head and set(head["decision_points"]) == set(points)
    return table if is_same else _private(table)


def _lines(cells: np.ndarray) -> list[list[int]]:
    """Each cell once. CERT/CC's package takes the order of levels from where they first appear."""
    lines, first = np.unique(cells, axis=0, return_index=True)
    given = lines[np.argsort(first)]
    reached = np.maximum.accumulate(given[:, :-1], axis=0)
    return (lines if (np.diff(reached, axis=0, prepend=-1) > 1).any() else given).tolist()


def _wording(point: Json) -> tuple[str, list[tuple[str, str]]]:
    return point["name"], [(value["key"], value["name"]) for value in point["values"]]


def _private(item: Json) -> Json:
    """Under a namespace that is made from its content, and so is no other's."""
    content = item | {"namespace": DOMAIN, "version": VERSION}
    digest = hashlib.sha256(json.dumps(content, sort_keys=True).encode()).hexdigest()
    return content | {"namespace": f"{DOMAIN}#{digest[:12]}"}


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
    return _defined(item) | {"schemaVersion": SCHEMA}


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
