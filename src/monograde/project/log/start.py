"""Making a project file, once everything that goes into it has proved usable."""

import os
from pathlib import Path
from typing import Any

from monograde.errors import ProjectError
from monograde.learning.strategies import STRATEGIES
from monograde.project.editions.decisions import is_decision_table, read_decisions
from monograde.project.editions.edition import Edition
from monograde.project.editions.inputs import as_spec, with_grades
from monograde.project.log.history import History
from monograde.project.log.known_answers import cell_drafts, column_drafts
from monograde.project.store import already_there, create
from monograde.project.store.entries import Entry, stamped
from monograde.tables import FilePath, Spec
from monograde.tables.parts import FINAL

LONGEST_NAME = 200


def start(
    path: Path,
    table: Any,
    spec: Spec | FilePath | None,
    grid: bool,
    known: str | None,
    by: str | None,
    strategy: str,
    seed: int,
    name: str | None,
) -> Edition:
    """The answers come from the column `known`, or from a decision table's or matrix's cells."""
    if os.path.lexists(path):
        raise already_there(path)
    if is_decision_table(table):
        edition, outcomes = read_decisions(table, spec, known, afresh=grid, implied=False)
    elif grid and table is not None:
        raise ProjectError("A grid is made from a spec or a decision table, not from rows.")
    else:
        edition, cells = with_grades(table, as_spec(spec), known, about={})
        outcomes = {} if cells is None else {FINAL: cells}
    edition.validated()
    if not 0 <= seed < 2**32:
        raise ProjectError(
            f"The seed {seed} is out of range.", remedy=f"Give one from 0 to {2**32 - 1}."
        )
    if strategy not in STRATEGIES:
        raise ProjectError(
            f"There is no strategy {strategy!r}.", remedy=f"Use {', '.join(STRATEGIES)}."
        )
    entries, by = [] if name is None else [naming(name)], History().grader(by)
    if known is not None:
        entries += column_drafts(edition, known, by)
    for part, grades in outcomes.items():
        entries += cell_drafts(edition, part, grades, by)
    with create(path, strategy, seed) as store:
        store.append(stamped([edition.store_in(store, Entry(kind="start")), *entries], 0))
    return edition


def naming(name: str) -> Entry:
    """The entry that gives a project its name."""
    name = " ".join(name.split())
    if not 0 < len(name) <= LONGEST_NAME:
        raise ProjectError(f"A project's name has 1 to {LONGEST_NAME} characters.", setting="name")
    return Entry(kind="name").with_facts(name=name)
