"""A column of grades given already, and which of them are answers."""

import numpy as np
import polars as pl

from monograde.errors import SpecError
from monograde.handover.export import free_names
from monograde.models.frozen import SOURCES
from monograde.tables import (
    Spec,
    as_text,
    find_column,
    known_answers,
    match_key,
)
from monograde.tables.cuts import required
from monograde.tables.names import quoted
from monograde.tables.rows import cell_numbers

ADDED = ("grade", "predicted", "number", "number_low", "number_high")  # by an export, among others


def given_grades(table: pl.DataFrame, known: str, spec: Spec) -> tuple[np.ndarray, ...]:
    """The answers in the column `known`, as (low, high, number); `low` is -1 where there is none.

    In an export only the answered rows hold answers: the others hold what was made of those.
    """
    refuse_if_ordered(table, known, spec)
    if spec.number and (added := _added_with(table, known)).keys() >= set(ADDED):
        low, high, number = _exported_answers(added, known, spec)
    else:
        low, high, number = known_answers(table, known, spec)
    answered = answered_rows(table, known)
    return np.where(answered, low, -1), np.where(answered, high, -1), number


def refuse_if_ordered(table: pl.DataFrame, known: str, spec: Spec) -> None:
    """Grades that also order the rows would imply nothing, and hide every clash."""
    if find_column(table, known) in {find_column(table, name) for name in spec.sources}:
        raise SpecError(
            f"The column {quoted(known)} holds the grades, so it cannot order the rows too.",
            remedy="Take it out of the spec's columns.",
            setting="known",
        )


def answered_rows(table: pl.DataFrame, known: str) -> np.ndarray:
    """bool (n,): all rows, unless `known` is one that an export added."""
    if not (added := _added_with(table, known)):
        return np.ones(len(table), bool)
    return (_words(added["source"]) == "answered").fill_null(True).to_numpy()


def _added_with(table: pl.DataFrame, known: str) -> dict[str, pl.Series]:
    """If an export added the column `known`: those that it added too, by their usual names."""
    columns = {match_key(cells.name): cells for cells in table}
    for place, source in enumerate(table):
        if match_key(source.name).replace("monograde_", "") != "source":
            continue
        names = free_names(ADDED, table.columns[: max(place - 1, 0)])
        is_added = match_key(known) in (names["grade"], names["predicted"], names["number"])
        if is_added and _words(source).drop_nulls().is_in(list(SOURCES)).all():
            found = {usual: columns[name] for usual, name in names.items() if name in columns}
            return found | {"source": source}
    return {}


def _exported_answers(
    added: dict[str, pl.Series], known: str, spec: Spec
) -> tuple[np.ndarray, ...]:
    """Each row's number if that is no estimate, and otherwise its grade.

    New cuts grade a number anew. But a grade that was changed by hand stands in its place.
    """
    low, high, typed = known_answers(added["grade"].to_frame(), added["grade"].name, spec)
    number, least, most = (cell_numbers(added[name], spec.file) for name in ADDED[2:])
    grade = required(spec.number).grades(number)
    counts = (least == most) & ~np.isnan(number)
    if match_key(known) != match_key(added["number"].name):
        as_written = _words(added["grade"]).eq_missing(_words(added["predicted"])).to_numpy()
        counts &= as_written | ((low == grade) & (high == grade) & np.isnan(typed))
    return (
        np.where(counts, grade, low),
        np.where(counts, grade, high),
        np.where(counts, number, typed),
    )


def _words(cells: pl.Series) -> pl.Series:
    return as_text(cells).str.strip_chars().str.to_lowercase()
