"""Reading an SSVC decision table: CERT/CC's JSON format, schema version 2.0.0."""

import json
from collections import Counter
from collections.abc import Mapping
from contextlib import nullcontext, suppress
from pathlib import Path
from typing import Any, NamedTuple

import polars as pl
from pydantic import BaseModel, Field, ValidationError

from monograde.errors import MonogradeError, TableError
from monograde.tables.grid import make_grid
from monograde.tables.limits import check_limit
from monograde.tables.names import listed, match_key, quoted, spelling
from monograde.tables.spec import Spec

MAX_BYTES = 100_000_000


class _Named(BaseModel):
    key: str = Field(min_length=1)
    name: str = Field(pattern=r"\S")
    definition: str = ""


class _DecisionPoint(_Named):
    values: list[_Named] = Field(min_length=1)


class _Document(_Named):
    decision_points: dict[str, _DecisionPoint] = Field(min_length=2)
    outcome: str


class DecisionTable(NamedTuple):
    """A row for each line of the file's mapping, in its order, then the cells that it lacks."""

    table: pl.DataFrame
    outcomes: pl.Series  # for each row a grade, or null
    spec: Spec
    document: dict[str, Any]  # the file, with its mapping emptied


def read_decision_table(path: Path, *, afresh: bool = False) -> DecisionTable:
    """Each decision point is a column whose values are its levels, lowest first. Their keys are
    aliases.

    `afresh` leaves the outcomes out, and any fault of the mapping with them.
    """
    try:
        document = _load(path)
        points, outcome = document["decision_points"], document["outcome"]
        names = distinct_names(points)
        levels = {id: value_names(point) for id, point in points.items()}
        columns = {names[id]: _entry(levels[id]) for id in points if id != outcome}
        spec = Spec.from_dict({"grades": list(levels[outcome].values()), "columns": columns})
        grid, lines = make_grid(spec), []
        with suppress(TableError) if afresh else nullcontext():
            lines = _lines(document.get("mapping", []), levels, outcome)
    except MonogradeError as error:
        error.place = error.place or path.name
        raise
    given = pl.DataFrame(lines, dict.fromkeys(names.values(), pl.String), orient="row")
    if afresh:
        given = given.with_columns(pl.lit(None, pl.String).alias(names[outcome]))
    given = given.unique(maintain_order=True)
    rest = grid.join(given, on=pl.nth(range(grid.width)), how="anti", maintain_order="left")
    table = pl.concat([given, rest], how="diagonal")
    return DecisionTable(
        table[grid.columns], table[names[outcome]], spec, document | {"mapping": []}
    )


def distinct_names(items: Mapping[str, Mapping[str, Any]]) -> dict[str, str]:
    """The name of each decision point or value, by its id. Those that share one add their ids."""
    uses = Counter(match_key(item["name"]) for item in items.values())
    return {
        id: spelling(item["name"]) + (f" ({id})" if uses[match_key(item["name"])] > 1 else "")
        for id, item in items.items()
    }


def value_names(point: Mapping[str, Any]) -> dict[str, str]:
    """The same for a decision point's values, by their keys."""
    return distinct_names({value["key"]: value for value in point["values"]})


def _entry(names: dict[str, str]) -> dict[str, Any]:
    """A column, given its levels by key. A key that reads like a level or a key is no alias."""
    uses = Counter(map(match_key, [*names, *names.values(), ""]))
    aliases = {key: name for key, name in names.items() if uses[match_key(key)] == 1}
    return {"levels": list(names.values()), "aliases": aliases}


def _load(path: Path) -> dict[str, Any]:
    check_limit(path.stat().st_size, MAX_BYTES, "bytes for a decision table", "Split it.")
    try:
        document = json.loads(path.read_bytes())
        read = _Document.model_validate(document)
    except ValidationError as error:
        if isinstance(document, dict) and "decisions_table" in document:
            raise TableError(
                "This is a decision tree in the older form of CERT/CC's SSVC calculator, which "
                "is not read.",
                remedy="Give a decision table that follows schema 2.0.0, or save the lines of "
                "`decisions_table` as CSV and write a spec for them.",
                setting="table",
            ) from None
        fault = error.errors()[0]
        raise TableError(
            f"This is no SSVC decision table: {quoted(' > '.join(map(str, fault['loc'])))}: "
            f"{fault['msg']}.",
            remedy="Give one that follows schema 2.0.0.",
        ) from None
    except (ValueError, RecursionError) as error:
        raise TableError(f"The decision table is not valid JSON: {error}.") from None
    if read.outcome not in read.decision_points:
        raise TableError(
            f"The outcome {quoted(read.outcome)} is none of the decision points "
            f"{listed(read.decision_points)}."
        )
    for point in read.decision_points.values():
        ((key, uses),) = Counter(value.key for value in point.values).most_common(1)
        if uses > 1:
            raise TableError(f"Two values of {quoted(point.name)} have the key {quoted(key)}.")
    return document


def _lines(mapping: Any, levels: dict[str, dict[str, str]], outcome: str) -> list[list[str | None]]:
    """The mapping in the values' names. A line may leave its outcome open."""
    if not isinstance(mapping, list) or not all(isinstance(line, dict) for line in mapping):
        raise TableError("The mapping is not a list of lines, each with a key for every point.")
    lines = []
    for number, line in enumerate(mapping, 1):
        if strangers := [id for id in line if id not in levels]:
            raise TableError(
                f"In line {number} of the mapping, {listed(strangers)} is no decision point."
            )
        for id, names in levels.items():
            key = line.get(id) or ""
            if str(key) not in names and (key or id != outcome):
                raise TableError(
                    f"Line {number} of the mapping has {quoted(key) if key else 'nothing'} for "
                    f"{quoted(id)}, whose keys are {listed(names)}."
                )
        lines.append([names.get(str(line.get(id))) for id, names in levels.items()])
    return lines
