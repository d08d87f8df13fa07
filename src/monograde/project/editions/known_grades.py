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
from monograde.tables.names import quoted


def given_grades(table: pl.DataFrame, known: str, spec: Spec) -> tuple[np.ndarray, ...]:
    """The answers in the column `known`, as (low, high, number); `low` is -1 where there is none.

    In an export only the answered rows hold answers: the others hold what was made of those.
    """
    refuse_if_ordered(table, known, spec)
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
    for source in table.columns:
        if match_key(source).replace("monograde_", "") != "source":
            continue
        before = table.columns[: max(table.get_column_index(source) - 1, 0)]
        added = free_names(["grade", "predicted", "number"], before).values()
        text = as_text(table[source]).str.strip_chars().str.to_lowercase()
        if match_key(known) in added and text.drop_nulls().is_in(list(SOURCES)).all():
            return (text == "answered").fill_null(True).to_numpy()
    return np.ones(len(table), bool)
