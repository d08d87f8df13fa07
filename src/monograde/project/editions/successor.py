"""The edition that an update brings in, and the new names that lead to it."""

from collections.abc import Mapping
from dataclasses import replace
from typing import Any

from monograde.errors import SpecError
from monograde.project.editions.edition import Edition
from monograde.project.editions.inputs import as_edition
from monograde.project.editions.renames import Renames, named_columns
from monograde.tables import Spec, make_grid, match_key
from monograde.tables.column import read_words
from monograde.tables.names import column_key, find_name, quoted, spelling, twins


def read_renames(
    edition: Edition,
    grades: Mapping[str, str] | None,
    columns: Mapping[str, str] | None,
    part: str | None,
    levels: Mapping[str, Mapping[str, str]] | None = None,
) -> Renames:
    """The renames, with their old names as the edition spells them. `grades` are the `part`'s."""
    table, others = edition.table, [*filter(None, edition.spec.parts), *edition.spec.formulas.texts]
    keys = set(map(match_key, table.columns))
    known = [*table.columns, *(name for name in others if match_key(name) not in keys)]
    part = part if part is None else edition.spec.part_name(part)
    spec = edition.spec.of_part(part) if part else edition.spec
    words = {spec.grades[spec.grade_index(old)]: spelling(n) for old, n in (grades or {}).items()}
    renames = Renames(
        {} if part else words,
        {find_name(known, old): spelling(new) for old, new in (columns or {}).items()},
        tuple(twins(table.columns)),
        ({part: words} if part and words else {}) | _read_levels(edition.spec, levels or {}),
    )
    kinds = ("grade", spec.grades, renames.of_part(part).grade), ("column", known, renames.column)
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


def _read_levels(spec: Spec, given: Mapping[str, Mapping[str, str]]) -> dict[str, dict[str, str]]:
    """New names for a column's levels or a part's grades. The old are spelt as in the spec."""
    found, scales = {}, {name: column.levels for name, column in spec.columns.items()}
    scales |= {name: part.grades for name, part in spec.parts.items() if name}
    for column, names in given.items():
        levels = scales[name := find_name(list(scales), column, "spec")]
        known = {match_key(level): level for level in levels}
        if unknown := [old for old in names if match_key(old) not in known]:
            raise SpecError(f"The column {quoted(name)} has no level {quoted(unknown[0])}.")
        if own := {known[match_key(old)]: spelling(new) for old, new in names.items()}:
            read_words([own.get(level, level) for level in levels], f"the levels of {quoted(name)}")
            found[name] = own
    return found


def next_edition(old: Edition, table: Any, spec: Spec | None, renames: Renames) -> Edition:
    """What an update brings in. A given table or spec may have the old names or the new."""
    current = old.renamed(renames)
    if spec is None:
        spec = current.spec
    else:
        spec = spec.renamed(
            _still_to_do(renames.grades, spec.grades),
            _still_to_do(renames.columns, named_columns(spec)),
        )
        for name in renames.grades.values():
            spec.grade_index(name)
        for old_name in filter(old.spec.parts.__contains__, renames.part_grades):
            grades = renames.part_grades[old_name]
            own = spec.of_part(part := spec.part_name(renames.column(old_name)))
            spec = spec.renamed(part_grades={part: _still_to_do(grades, own.grades)})
            for name in grades.values():
                spec.of_part(part).grade_index(name)
    if table is None:
        outgrown = old.is_sample and not spec.parts
        if outgrown or (old.generated and _levels(spec) != _levels(current.spec)):
            return Edition(make_grid(spec), spec, generated=True, about=old.about)
        if any(current.spec.columns.get(name) != column for name, column in spec.columns.items()):
            current.look.check(current.table, spec)
        return replace(current, spec=spec)
    if not renames.columns:
        return as_edition(table, spec, about=old.about)
    try:
        return as_edition(table, spec, about=old.about).validated()
    except SpecError as error:  # the file may still have the old names
        back = _still_to_do(renames.undone().columns, named_columns(spec))
        try:
            new = as_edition(table, spec.renamed(columns=back), about=old.about).validated()
        except SpecError:
            raise error from None
        return new.renamed(replace(renames, grades={}, part_grades={}))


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
    return spec.id, {name: set(column.levels) for name, column in spec.sources.items()}
