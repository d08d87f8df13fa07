"""Bringing in another table or spec, or new names. The earlier ones stay in the file."""

from collections.abc import Mapping
from dataclasses import replace
from typing import Any

from monograde.errors import SpecError, StaleError
from monograde.project.editions.edition import Edition
from monograde.project.editions.inputs import as_edition
from monograde.project.editions.renames import Renames
from monograde.project.log import descriptions
from monograde.project.log.places import places_in
from monograde.project.log.project_file import Cache
from monograde.project.shapes import Progress, Updated
from monograde.project.store import Store, transaction
from monograde.project.store.entries import Entry, Place
from monograde.tables import Spec, find_column, make_grid, match_key
from monograde.tables.names import column_key, quoted, spelling, twins


def read_renames(
    edition: Edition, grades: Mapping[str, str] | None, columns: Mapping[str, str] | None
) -> Renames:
    """The renames, with their old names spelt as the edition has them."""
    spec, table = edition.spec, edition.table
    renames = Renames(
        {spec.grades[spec.grade_index(old)]: spelling(new) for old, new in (grades or {}).items()},
        {find_column(table, old): spelling(new) for old, new in (columns or {}).items()},
        tuple(twins(table.columns)),
    )
    kinds = ("grade", spec.grades, renames.grade), ("column", table.columns, renames.column)
    for kind, names, rename in kinds:
        taken: dict[str, str] = {}
        for name in names:
            if not (key := match_key(rename(name))):
                raise SpecError(f"The {kind} {quoted(name)} needs a name that is not empty.")
            if key in taken and (rename(name), rename(taken[key])) != (name, taken[key]):
                raise SpecError(
                    f"The {kind}s {quoted(taken[key])} and {quoted(name)} would both be called "
                    f"{quoted(rename(name))}.",
                    remedy="Give each a name of its own.",
                )
            taken[key] = name
    return renames


def next_edition(old: Edition, table: Any, spec: Spec | None, renames: Renames) -> Edition:
    """What an update brings in. A given table or spec may have the old names or the new."""
    current = old.renamed(renames)
    if spec is None:
        spec = current.spec
    else:
        spec = spec.renamed(
            _still_to_do(renames.grades, spec.grades),
            _still_to_do(renames.columns, [*spec.columns, *filter(None, [spec.id])]),
        )
        for name in renames.grades.values():
            spec.grade_index(name)
    if table is None:
        if old.grid and _levels(spec) != _levels(current.spec):
            return Edition(make_grid(spec), spec, grid=True, about=old.about)
        if any(current.spec.columns.get(name) != column for name, column in spec.columns.items()):
            current.look.check(current.table, spec)
        return current.under(spec)
    if not renames.columns:
        return as_edition(table, spec, about=old.about)
    try:
        new = as_edition(table, spec, about=old.about)
        new.validate()
    except SpecError as error:  # the file may still have the old names
        back = _still_to_do(renames.undone().columns, [*spec.columns, *filter(None, [spec.id])])
        try:
            new = as_edition(table, spec.renamed(columns=back), about=old.about)
            new.validate()
        except SpecError:
            raise error from None
        return new.renamed(replace(renames, grades={}))
    return new


def _still_to_do(renames: Mapping[str, str], names: Any) -> dict[str, str]:
    """The renames of which `names` has the old name and lacks the new."""
    key = column_key(names)
    keys = set(map(key, names))
    return {
        old: new
        for old, new in renames.items()
        if key(old) in keys and (key(new) not in keys or key(new) == key(old))
    }


def _levels(spec: Spec) -> tuple[str | None, dict[str, set[str]]]:
    """What makes a grid's rows. Their order does not, so cases keep their numbers."""
    return spec.id, {name: set(column.levels) for name, column in spec.columns.items()}


def update(
    cache: Cache, new: Edition, renames: Renames, by: str | None, seen: int | None, dry_run: bool
) -> Updated:
    """Make `new` the edition in force, or only say what that would do."""
    new.validate()
    log, old, before = cache.log, cache.edition, descriptions.progress(cache)
    current = log.editions[-1]
    draft = Entry(kind="update", grader=log.grader(by), table_id=current.table_id)
    if renames:
        draft = draft.with_facts(grades=renames.grades, columns=renames.columns)
    if renames and renames.twins:
        draft = draft.with_facts(twins=renames.twins)

    def placed(store: Store) -> dict[int, Place]:
        if log.editions[-1] != current or (seen is not None and current.number > seen):
            raise StaleError(
                "Another update came first, so nothing was changed.", remedy="Try again."
            )
        return places_in(log, draft, new, lambda number: cache.edition_at(number, store))

    if dry_run:
        with transaction(cache.path) as store:
            places = placed(store)
        return _result(cache.supposing([draft], new, places), None, before)
    with cache.writing() as store:
        places = placed(store)
        if not new.is_stored_like(old):
            draft = draft._replace(table_id=store.add_table(new.table, new.grid, new.detail))
        (entry,) = cache.append(store, [draft._replace(spec_id=store.add_spec(new.spec))])
        store.add_places(entry.number, places)
    return _result(cache, entry.number, before)


def _result(cache: Cache, entry: int | None, before: Progress) -> Updated:
    learner = cache.learner()
    return Updated(
        entry=entry,
        kept=len(learner.state.standing.answers),
        rules_kept=len(learner.stated_rules),
        flagged=descriptions.flagged(cache),
        blank_rows=int(cache.edition.cases.blank.sum()),
        before=before,
        progress=descriptions.progress(cache),
    )
