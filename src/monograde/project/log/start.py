"""Making a project file, once everything that goes into it has proved usable."""

from pathlib import Path

import numpy as np
import polars as pl

from monograde.errors import ProjectError
from monograde.learning.strategies import STRATEGIES
from monograde.project.editions.edition import Edition
from monograde.project.editions.known_grades import given_grades
from monograde.project.log.answers import case_entries
from monograde.project.log.history import History
from monograde.project.store import create
from monograde.project.store.entries import FROM_COLUMN, Entry, stamped
from monograde.tables import known_grades

LONGEST_NAME = 200


def start(
    path: Path,
    edition: Edition,
    *,
    known: str | None,
    by: str | None,
    strategy: str,
    seed: int,
    name: str | None,
    outcomes: pl.Series | None = None,
) -> None:
    """The answers come from the table's column `known`, or else from `outcomes`, one to a row."""
    edition.validate()
    if not 0 <= seed < 2**32:
        raise ProjectError(
            f"The seed {seed} is out of range.", remedy=f"Give one from 0 to {2**32 - 1}."
        )
    if strategy not in STRATEGIES:
        raise ProjectError(
            f"There is no strategy {strategy!r}.", remedy=f"Use {', '.join(STRATEGIES)}."
        )
    entries = [] if name is None else [naming(name)]
    if known is not None:
        given = given_grades(edition.table, known, edition.spec)
        entries += _known_answers(edition, *given, known, by)
    elif outcomes is not None:
        given = known_grades(outcomes.to_frame(), outcomes.name, edition.spec)
        entries += _known_answers(edition, *given, "outcome", by)
    with create(path, strategy, seed) as store:
        table_id = store.add_table(edition.table, edition.grid, edition.detail)
        first = Entry(kind="start", table_id=table_id, spec_id=store.add_spec(edition.spec))
        store.append(stamped([first, *entries], 0))


def naming(name: str) -> Entry:
    """The entry that gives a project its name."""
    name = " ".join(name.split())
    if not 0 < len(name) <= LONGEST_NAME:
        raise ProjectError(f"A project's name has 1 to {LONGEST_NAME} characters.", setting="name")
    return Entry(kind="name").with_facts(name=name)


def _known_answers(
    edition: Edition, low: np.ndarray, high: np.ndarray, known: str, by: str | None
) -> list[Entry]:
    grades, grader = edition.spec.grades, History().grader(by)
    rows = np.flatnonzero(low >= 0)
    ranges = list(zip(low[rows].tolist(), high[rows].tolist(), strict=True))
    # Marked as peeked: nobody knows that these were given blind, so none is a spot check.
    draft = Entry(grader=grader, note=f"{FROM_COLUMN}{known}", peeked=True)
    drafts = {
        ends: draft._replace(low=grades[ends[0]], high=grades[ends[1]]) for ends in set(ranges)
    }
    return case_entries(edition, rows.tolist(), [drafts[ends] for ends in ranges])
