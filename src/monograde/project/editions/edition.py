"""A table with its spec: the cases by id, and their values as people and programs see them."""

import json
import math
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import cache, cached_property, reduce
from operator import and_
from typing import Any

import numpy as np
import polars as pl

from monograde.errors import MonogradeError, ProjectError, TableError
from monograde.project.editions.part_ids import find_part, part_id, part_of_id
from monograde.project.editions.renames import Renames, named_columns
from monograde.project.shapes import for_json
from monograde.project.store import Store
from monograde.project.store.entries import Entry
from monograde.tables import (
    Cases,
    Column,
    Look,
    Spec,
    cells_of,
    column_key,
    encode,
    find_column,
    match_key,
    row_ids,
)
from monograde.tables.formulas import parse, rewritten, written
from monograde.tables.grid import grade_counts, source_rows, table_of_rows
from monograde.tables.measures import Measure, measure_of
from monograde.tables.names import quoted
from monograde.tables.parts import title
from monograde.tables.values import ValueReader, with_hours_first

FEW_ROWS = 100  # below which Python is quicker than Polars
_as_json = json.JSONEncoder(ensure_ascii=False).encode


@dataclass(eq=False, repr=False)
class Edition:
    """What follows from a table and a spec alone. Each part is worked out once, when needed.

    `generated` says that the table was made from the spec's levels, and `source` names its file.
    `about` holds whatever else that file said, in JSON's types.

    Each of a hierarchy's `parts` is an edition too: its own table, under a flat spec. That table
    holds the results of the `whole_formulas`, and its cells may have `names`.
    """

    table: pl.DataFrame
    spec: Spec
    given_look: Look | None = None
    generated: bool = False
    source: str = ""
    about: dict[str, Any] = field(default_factory=dict)
    part: str | None = None
    whole_formulas: Mapping[str, str] = field(default_factory=dict)
    names: pl.Series | None = None

    def __post_init__(self) -> None:
        texts = self.whole_formulas or self.spec.formulas.texts
        self.formulas = {name: text for name, text in texts.items() if name in self.spec.columns}
        self.grade_index = cache(self.spec.grade_index)  # asked twice for each answer in the log

    @cached_property
    def look(self) -> Look:
        return self._table_look.with_formulas(self.spec)

    @cached_property
    def _table_look(self) -> Look:
        return self.given_look or Look.of(self.table, self.spec)

    @cached_property
    def parts(self) -> dict[str, "Edition"]:
        return {name: self._edition_of(name) for name in self.spec.parts}

    def _edition_of(self, part: str) -> "Edition":
        rows = source_rows(self.spec, part, self.plain)
        return Edition(
            table_of_rows(self.spec, part, self.plain, rows),
            self.spec.of_part(part),
            self.look,
            part=part,
            whole_formulas=self.formulas,
            names=None if rows is None else self._cell_names(part, rows),
        )

    def _cell_names(self, part: str, rows: np.ndarray) -> pl.Series:
        """A cell whose values come from a row is named after that, since its number would mean
        another case once the table changes. Cells that share a row are told apart: "Ada/2"."""
        each = math.prod(grade_counts(self.spec, part))
        names = self.ids.gather(rows.repeat(each))
        numbers = pl.int_range(len(names), eager=True) % each + 1
        return names if each == 1 else names + "/" + numbers.cast(pl.String)

    def of_part(self, part: str | None) -> "Edition":
        """That part's edition; or this one, if it has no such part."""
        name = find_part(self.spec, part)
        return self if name is None else self.parts[name]

    def has_inputs_of(self, other: "Edition") -> bool:
        """Whether two editions of a part take the same inputs, worked out in the same way."""
        own, others = ({match_key(name): name for name in e.spec.columns} for e in (self, other))
        return own.keys() == others.keys() and not any(
            self.has_other_formula(name, other, others[key]) for key, name in own.items()
        )

    def has_other_formula(self, column: str, other: "Edition", its_column: str) -> bool:
        """A column of the table may give way to a formula of its name, and the reverse."""
        one, two = self.formulas.get(column), other.formulas.get(its_column)
        return bool(one and two and parse(one.casefold()) != parse(two.casefold()))

    @property
    def detail(self) -> dict[str, Any]:
        """What the project file keeps beside the table."""
        look, rows = self._table_look.to_dict(), len(self.table)
        return {"rows": rows, "source": self.source, "look": look, "about": self.about}

    def is_stored_like(self, other: "Edition") -> bool:
        """Whether the two differ in their specs alone."""
        same = self.table.schema == other.table.schema and self.table.equals(other.table)
        return same and (self.generated, self.detail) == (other.generated, other.detail)

    def renamed(self, renames: Renames) -> "Edition":
        """The same under new names. A column gives way to one that takes its name."""
        if not renames:
            return self
        formulas = self.spec.formulas
        names = {name: renames.column(name) for name in [*self.table.columns, *formulas.texts]}
        moved = {old: new for old, new in names.items() if old != new}
        key = column_key(renames.twins)
        taken = set(map(key, moved.values()))
        ousted = [name for name in names if name not in moved and key(name) in taken]
        gone = {name for name in self.spec.sources if find_column(self.table, name) in ousted}
        gone |= {n for n in formulas.texts if n in ousted or gone & set(formulas.inputs_of(n))}
        ordered = [name for name in self.spec.columns if name not in gone]
        table = self.table[[name for name in self.table.columns if name not in ousted]]
        columns = {name: self.spec.columns[name] for name in ordered}
        for name in filter(renames.levels, ordered):
            if levels := _apart(columns[name].levels, renames.of_part(name).grade):
                columns[name] = columns[name].with_levels(levels)
                cells = cells_of(self.plain, name).cast(pl.String).replace(levels)
                table = table.with_columns(cells.alias(find_column(table, name)))
        spec, renames = replace(self.spec, columns=columns), renames.of_part(self.part)
        if ousted or not _are_distinct(map(renames.column, [*ordered, *spec.parts])):
            spec = replace(spec, parts={})  # this is an earlier edition, read for its rows alone
        grades = {grade: renames.grade(grade) for grade in spec.grades}
        spec = spec.renamed(
            grades if _are_distinct(grades.values()) else {},
            {name: renames.column(name) for name in named_columns(spec)},
            {n: _apart(p.grades, renames.of_part(n).grade) for n, p in spec.parts.items() if n},
        )
        texts = {
            renames.column(name): rewritten(text, lambda used: written(renames.column(used)))
            for name, text in self.formulas.items()
            if self.part is not None
        }
        table, look = table.rename(moved, strict=False), self._table_look.renamed(moved)
        return replace(self, table=table, spec=spec, given_look=look, whole_formulas=texts)

    def assuming(self, levels: Mapping[str, str], later: "Edition") -> "Edition":
        """With those columns of a `later` edition that it lacks, each holding one of its levels."""
        had = set(map(match_key, self.table.columns))
        if not (added := [name for name in levels if match_key(name) not in had]):
            return self
        table = self.table.with_columns(pl.lit(levels[name]).alias(name) for name in added)
        columns = self.spec.columns | {name: later.spec.columns[name] for name in added}
        return replace(self, table=table, spec=replace(self.spec, columns=columns))

    def store_in(self, store: Store, entry: Entry) -> Entry:
        """Store the spec, and the table unless the entry names one. Returns it naming both."""
        table_id = entry.table_id or store.add_table(self.table, self.generated, self.detail)
        return entry._replace(table_id=table_id, spec_id=store.add_spec(self.spec))

    @cached_property
    def ids(self) -> pl.Series:
        ids = row_ids(self.table, self.spec) if self.names is None else self.names
        return ids if self.part is None else (part_id(self.part, "") + ids).alias(ids.name)

    @cached_property
    def parsed(self) -> pl.DataFrame:
        """The plain values of the spec's columns, and then of its formulas' other inputs."""
        return ValueReader(self.spec.columns, self.spec.file).plain(self.table, inputs=True)

    @cached_property
    def plain(self) -> pl.DataFrame:
        return self.parsed[:, : len(self.spec.columns)]

    @cached_property
    def cases(self) -> Cases:
        cases = encode(self.table, self.spec)
        return replace(
            cases, coding=replace(cases.coding, reader=self.look.guiding(cases.coding.reader))
        )

    @cached_property
    def is_grid(self) -> bool:
        """Whether the table has every combination of the levels that the spec lists."""
        cells = math.prod(len(column.levels) for column in self.spec.sources.values())
        if not 0 < cells <= len(self.table):
            return False
        return cells == self.parsed[list(self.spec.sources)].drop_nulls().n_unique()

    @property
    def other_trees(self) -> list[str]:
        """The roots of its DEXi file on which the final grade does not depend."""
        return [root["name"] for root in self.about.get("dexi", {}).get("left_out", [])]

    @property
    def is_sample(self) -> bool:
        """Whether the rows only stand in for a hierarchy's grid, which is too large to list."""
        return self.generated and bool(self.spec.parts) and not self.is_grid

    def measure(self, column: str) -> Measure | None:
        """What an ordered column holds: "number", "date" or "duration"; None for levels."""
        cells = self.plain[column]
        own = measure_of(cells.dtype)
        return self.look.measures.get(column, own) if own and not cells.count() else own

    def after(self, old: "Edition") -> "Edition":
        """The same, but that a column of blanks holds what it held in the `old` edition."""
        look = self._table_look
        for name in self.spec.columns:
            if name in old.spec.columns and not self.plain[name].count():
                known = old.plain[name].count() or name in old.look.measures
                if known and self.measure(name) and (measure := old.measure(name)):
                    look = look.knowing(name, measure, old.look.format(name))
        return self if look is self._table_look else replace(self, given_look=look)

    @cached_property
    def shown(self) -> pl.DataFrame:
        """The table with what the spec reads parsed, under the spec's names, and its formulas."""
        names = {find_column(self.table, name): name for name in self.spec.sources}
        return self.table.rename(names).with_columns(self.parsed.get_columns())

    def working(self, column: str, values: Mapping[str, Any]) -> str | None:
        """A column's formula beside a case's inputs: "amount / income = 9,000 / 42,000"."""
        if (formula := self.spec.formulas.texts.get(column)) is None:
            return None
        filled = rewritten(formula, lambda name: self.look.text(name, values[name]) or "blank")
        return f"{formula} = {filled}"

    def code_at(self, row: int, column: str) -> str | None:
        """An ordered column's cell, if it is one that only counts as a value, such as "65+"."""
        if not (codes := self.spec.sources.get(column, Column()).codes):
            return None
        cell = self.table[find_column(self.table, column)][row]
        return str(cell) if match_key(cell) in {match_key(code) for code, _ in codes} else None

    def validated(self) -> "Edition":
        """Raise whatever is wrong with the ids and the ordered columns."""
        if self.table.is_empty():
            raise TableError("The table has no rows. Give one with a case on each row.")
        for name, dtype in self.table.schema.items():
            if dtype == pl.Object:
                raise TableError(f"Column {name!r} holds Python objects. Drop it, or make it text.")
        _ = self.ids, self.cases
        for id in self.ids.filter(self.ids.str.contains(":")) if self.spec.parts else ():
            if (part := part_of_id(self.spec, id)) is not None:
                raise TableError(
                    f"The id {quoted(id)} is also that of a case of {title(part)}.",
                    remedy="Give the row another id.",
                )
        return self

    def row(self, id: str | int) -> int:
        """The position of the case with this id."""
        wanted = str(id).strip()
        row = self.ids.index_of(wanted) if is_text(wanted) else None
        if row is None:
            raise ProjectError(self.unknown_id(wanted))
        return row

    def cell(self, values: Mapping[str, Any]) -> int | None:
        """The row with these plain values, if the table is a grid or a part's, and has one."""
        values = {name: values[name] for name in self.spec.sources}
        if self.part is None and (not self.is_grid or None in values.values()):
            return None
        tests = (cells_of(self.plain, name).eq_missing(value) for name, value in values.items())
        return next(iter(reduce(and_, tests).arg_true()), None)

    def rows(self, ids: Sequence[str]) -> list[int | None]:
        """The positions of many ids, in one pass over the table; None for an unknown id."""
        rows = self.ids.is_in(list(ids)).arg_true()
        found = dict(zip(self.ids.gather(rows), rows, strict=True))
        return [found.get(id) for id in ids]

    def unknown_id(self, id: str) -> str:
        if self.part is not None:
            span = f"{self.ids[0]} to {self.ids[-1]}"
            span = span if self.names is None else f"named after rows, as {self.ids[0]} is"
            return f"No case has the id {id!r}. Those of {title(self.part)} are {span}."
        if self.spec.id is None:
            return f"No case has the id {id!r}. The ids are the row numbers, 1 to {len(self.ids)}."
        some = ", ".join(map(repr, self.ids.head(3)))
        return f"No case has the id {id!r}. Use one from column {self.spec.id!r}, such as {some}."

    def has_range(self, low: str | None, high: str | None) -> bool:
        """Does the spec have both grades, in this order?"""
        try:
            return self.grade_index(low) <= self.grade_index(high)
        except MonogradeError:
            return False

    def ordered_json(self, rows: Sequence[int]) -> list[str]:
        """The ordered columns of each of these rows, as an entry keeps them."""
        return json_lines(self.plain[list(rows)], for_json)


def _are_distinct(names: Iterable[str]) -> bool:
    keys = list(map(match_key, names))
    return len(set(keys)) == len(keys)


def _apart(names: Sequence[str], rename: Callable[[str], str]) -> dict[str, str]:
    """Each one's new name. One whose own name was since given to another gets a spare one."""
    taken = {match_key(rename(name)) for name in names if rename(name) != name}
    ousted = [name for name in names if rename(name) == name and match_key(name) in taken]
    return {name: f"{name} (earlier)" if name in ousted else rename(name) for name in names}


def json_lines(plain: pl.DataFrame, spell: Callable[[Any], Any]) -> list[str]:
    """Each row as a JSON object, exactly as `json.dumps` gives its values after `spell`."""
    if len(plain) < FEW_ROWS:
        rows = plain.iter_rows(named=True)
        return [_as_json({name: spell(value) for name, value in row.items()}) for row in rows]
    cells = [f"{_as_json(n)}: " + _json_cells(cells_of(plain, n), spell) for n in plain.columns]
    return ("{" + pl.select(pl.concat_str(cells, separator=", ")).to_series() + "}").to_list()


def _json_cells(cells: pl.Series, spell: Callable[[Any], Any]) -> pl.Series:
    """Polars writes the numbers that it spells as Python does, and Python each other value once."""
    text = pl.repeat(None, len(cells), dtype=pl.String, eager=True)
    if cells.dtype.is_integer():
        text = cells.cast(pl.String)
    elif cells.dtype == pl.Float64:
        usual = cells.abs().is_between(1e-4, 1e15).fill_null(False)
        text = cells.cast(pl.String).str.strip_suffix(".0").zip_with(usual, text)
    rest = text.is_null().arg_true()
    spelt = cache(lambda value: _as_json(spell(value)))
    return text.scatter(rest, list(map(spelt, cells.gather(rest)))) if len(rest) else text


def load_edition(store: Store, entry: Entry, spec: Spec | None = None) -> Edition:
    """The edition that an entry brought in, or its table under another `spec`."""
    table_id, detail = entry.table_id or 0, store.table_detail(entry.table_id or 0) or {}
    table, spec = store.table(table_id), spec or store.spec(entry.spec_id or 0)
    return Edition(
        table,
        spec if detail else with_hours_first(table, spec),
        Look.from_dict(detail["look"]) if detail else None,
        generated=store.is_generated(table_id),
        source=detail.get("source", ""),
        about=detail.get("about", {}),
    )


def is_text(text: str) -> bool:
    """False for an argument that held bytes of another encoding than the terminal's."""
    return not any("\ud800" <= letter <= "\udfff" for letter in text)
