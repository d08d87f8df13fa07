"""The spec: the grades, and how each column is ordered."""

import math
import os
import re
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field, replace
from functools import cached_property
from numbers import Real
from pathlib import Path
from typing import Any

from monograde.errors import MonogradeError, SpecError
from monograde.tables.column import Column, check_keys, read_names, read_words
from monograde.tables.cuts import Cuts
from monograde.tables.formulas import names_in, parse, rewritten, written
from monograde.tables.inputs import Formulas
from monograde.tables.limits import MAX_GRADES, MAX_SPEC_BYTES, MAX_SPEC_COLUMNS, check_limit
from monograde.tables.names import (
    column_key,
    find_name,
    listed,
    match_key,
    quoted,
    spelling,
    suggestion,
)
from monograde.tables.parts import (
    FINAL,
    KEYS,
    Part,
    input_columns,
    label,
    net_signs,
    read_parts,
    turned,
    untaken,
)
from monograde.tables.settings import FileSettings
from monograde.tables.spec_text import toml_entries, toml_text

MOST_CELLS = 20_000  # of a part's table, unless they are the rows of the user's own


@dataclass(frozen=True)
class Spec:
    """The grades (lowest first), the order of each column, and the column of ids, if any.

    `shares` holds the share of the cases that the user expects of some grades: a prior, no quota.
    `number` holds the cuts, if a number may be given in place of a grade.
    `aliases` gives the grade that another word stands for among known grades, or "" for none.
    `parts` is empty unless the spec is a hierarchy. Its last part, `FINAL`, gives the final grade.

    >>> spec = Spec.from_dict({"grades": ["low", "high"], "columns": {"debt": "down"}})
    >>> spec.grade_index(" High ")
    1
    """

    grades: tuple[str, ...]
    columns: dict[str, Column]
    id: str | None = None
    file: FileSettings = field(default_factory=FileSettings)
    shares: dict[str, float] = field(default_factory=dict)
    number: Cuts | None = None
    parts: dict[str, Part] = field(default_factory=dict)
    aliases: dict[str, str] = field(default_factory=dict)

    @classmethod
    def load(cls, path: str | os.PathLike[str]) -> "Spec":
        """Read a TOML file."""
        try:
            with Path(path).open("rb") as file:
                data = file.read(MAX_SPEC_BYTES + 1)
            check_limit(len(data), MAX_SPEC_BYTES, "bytes for a spec", "Is this the table?")
            return cls.from_toml(data.decode("utf-8-sig"))
        except OSError as error:
            raise SpecError(f"Cannot read the spec {path}: {error.strerror}.") from None
        except UnicodeDecodeError:
            raise SpecError(
                f"The spec {path} is not UTF-8 text.", remedy="Save it as UTF-8."
            ) from None
        except MonogradeError as error:
            error.place = error.place or str(path)
            raise

    @classmethod
    def from_toml(cls, text: str) -> "Spec":
        """Read the text of a TOML file."""
        return cls.from_dict(toml_entries(text))

    @classmethod
    def from_dict(cls, entries: Mapping[str, Any]) -> "Spec":
        """Check a dictionary shaped like the TOML file."""
        if not isinstance(entries, Mapping):
            raise SpecError(
                "The spec is no dictionary.",
                remedy="Give one with `grades` and `columns`.",
                setting="spec",
            )
        sections = ("columns", "aliases", "shares", "number", "file", "parts")
        check_keys(entries, ("grades", "id", *sections, *KEYS), "the spec")
        if "grades" not in entries:
            raise SpecError(
                "The spec has no grades.",
                remedy='Begin it with: grades = ["low", "high"]',
                setting="spec",
            )
        grades = read_words(entries["grades"], "the grades")
        if len(grades) < 2:
            raise SpecError(
                f"There is only one grade, {listed(grades)}.", remedy="Give at least two."
            )
        check_limit(len(grades), MAX_GRADES, "grades", "Group them into bands.")
        id_column = entries.get("id")
        if id_column is not None and not (isinstance(id_column, str) and id_column.strip()):
            raise SpecError(
                f"The ids must have the name of one column, not {quoted(id_column)}.",
                remedy='Write it like: id = "code"',
                setting="spec",
            )
        settings = FileSettings.from_dict(entries.get("file") or {})
        spec = cls(grades, _read_columns(entries.get("columns")), id_column, settings)
        spec = replace(spec, aliases=_read_aliases(entries.get("aliases") or {}, spec))
        if entries.get("number") is not None:
            spec = replace(spec, number=Cuts.from_entry(entries["number"], len(grades)))
        spec = replace(spec, parts=read_parts(entries, spec.columns, grades))
        if spec.parts and (spec.number or entries.get("shares")):
            raise SpecError(
                "A spec with parts takes neither numbers nor expected shares: each part learns "
                "from the grades for its own table.",
                remedy="Take that section out.",
                setting="spec",
            )
        return replace(spec, shares=_read_shares(entries.get("shares") or {}, spec))

    @classmethod
    def from_flags(
        cls,
        up: str | Iterable[str] | None = None,
        down: str | Iterable[str] | None = None,
        grades: str | Iterable[str] | None = None,
    ) -> "Spec":
        """The spec that `--up a,b --down c --grades x,y,z` stands for."""
        rising, falling = _split(up), _split(down)
        if not rising + falling or not _split(grades):
            raise SpecError(
                "The grades and at least one ordered column are needed.",
                remedy="Give --spec, or --grades (lowest first) with --up or --down: "
                "--up income --down debt --grades low,high",
                setting="spec",
            )
        read_names(rising + falling, "the ordered columns")
        columns = dict.fromkeys(rising, "up") | dict.fromkeys(falling, "down")
        return cls.from_dict({"grades": _split(grades), "columns": columns})

    def to_dict(self) -> dict[str, Any]:
        """What `from_dict` reads, in plain JSON types."""
        entries: dict[str, Any] = {"grades": list(self.grades)}
        if self.id is not None:
            entries["id"] = self.id
        entries["columns"] = {name: column.to_entry() for name, column in self.columns.items()}
        if self.aliases:
            entries["aliases"] = dict(self.aliases)
        if self.shares:
            entries["shares"] = dict(self.shares)
        if self.number:
            entries["number"] = self.number.to_entry()
        if settings := self.file.to_dict():
            entries["file"] = settings
        if self.parts:
            *others, (_, final) = self.parts.items()
            entries |= final.to_entry()
            if entries["from"] == untaken([*self.columns, *dict(others)], dict(others)):
                del entries["from"]
            entries["parts"] = {n: p.to_entry() | {"grades": list(p.grades)} for n, p in others}
        return entries

    def to_toml(self) -> str:
        """What `from_toml` reads."""
        return toml_text(self.to_dict())

    @cached_property
    def formulas(self) -> Formulas:
        """The columns that are worked out, and their inputs."""
        return Formulas.of(self.columns)

    @property
    def sources(self) -> dict[str, Column]:
        """What a table must have: the columns with no formula, and then the formulas' inputs."""
        return self.formulas.sources

    def with_column(self, name: str, entry: Any) -> "Spec":
        """The spec with one more column, or with another entry for one that it has."""
        entries = self.to_dict()
        return Spec.from_dict(entries | {"columns": entries["columns"] | {name: entry}})

    def part_name(self, name: str | None) -> str:
        """A part's name as the spec spells it. None, or "final", is the final grade."""
        named = {match_key(label(part)): part for part in self.parts}
        if (key := match_key(label(name or FINAL))) not in named:
            others = list(map(label, self.parts))
            raise SpecError(
                f"The spec has no part {quoted(name)}."
                + (f"{suggestion(name, others)} Choose from {listed(others)}." * bool(self.parts)),
                setting="part",
            )
        return named[key]

    def lists_cells(self, part: str) -> bool:
        """Whether a part's table has every combination of its inputs: all have levels, and few."""
        inputs = [self.columns.get(name) or self.parts[name] for name in self.parts[part].inputs]
        sizes = [
            len(one.levels) and len(one.levels) + bool(one.blank)
            if isinstance(one, Column)
            else len(one.grades)
            for one in inputs
        ]
        return 0 < math.prod(sizes) <= MOST_CELLS

    def of_part(self, name: str) -> "Spec":
        """The flat spec of one part's own table."""
        part = self.parts[name]
        aliases = self.aliases if name == FINAL else {}
        return Spec(part.grades, input_columns(part, self.parts, self.columns), aliases=aliases)

    def flattened(self) -> "Spec":
        """With no parts, and each column pushing the final grade as it does through them."""
        signs = net_signs(self.parts)
        columns = {n: turned(column, signs.get(n, 1)) for n, column in self.columns.items()}
        return replace(self, columns=columns, parts={})

    def reversed(self, column: str) -> "Spec":
        """The spec with one column pushing the grade the other way."""
        name = self._column_name(column)
        if self.columns[name].kind == "same":
            raise SpecError(f"The column {quoted(name)} has no order, so it cannot be reversed.")
        return replace(self, columns=self.columns | {name: self.columns[name].reversed()})

    def without(self, column: str) -> "Spec":
        """The spec in which one column is only carried along. Formulas read it as they did."""
        name = self._column_name(column)
        if len(self.columns) == 1:
            raise SpecError(f"{quoted(name)} is the only ordered column, so it cannot be left out.")
        key, gone = column_key(self.columns), self.formulas.inputs.get(name, self.columns[name])

        def put(used: str) -> str:
            return f"({gone.formula})" if gone.formula and key(used) == key(name) else written(used)

        def kept(column: Column) -> Column:
            if not column.formula or key(name) not in map(key, names_in(parse(column.formula))):
                return column
            missing, codes = {*column.missing, *gone.missing}, dict([*gone.codes, *column.codes])
            return replace(
                column,
                formula=rewritten(column.formula, put),
                missing=tuple(sorted(missing, key=str)),
                codes=tuple(codes.items()),
            )

        parts = {
            own: part.renamed(lambda n: None if n == name else n)
            for own, part in self.parts.items()
        }
        columns = {n: kept(column) for n, column in self.columns.items() if n != name}
        return Spec.from_dict(replace(self, columns=columns, parts=parts).to_dict())

    def renamed(
        self,
        grades: Mapping[str, str] | None = None,
        columns: Mapping[str, str] | None = None,
        part_grades: Mapping[str, Mapping[str, str]] | None = None,
    ) -> "Spec":
        """The spec under new names, each given as old: new. `columns` may name the id or a part.

        `part_grades` go by the parts' old names.
        """
        words = {self.grades[self.grade_index(old)]: new for old, new in (grades or {}).items()}
        known = list(
            dict.fromkeys([*self.columns, *self.sources, *filter(None, [self.id, *self.parts])])
        )
        key = column_key(self.columns, self.sources, self.file.names or ())
        names = {key(self._column_name(old, known)): n for old, n in (columns or {}).items()}

        def name(old: str) -> str:
            return names.get(key(old), old)

        read_names([name(old) for old in self.columns], "the columns")
        read_words([name(old) for old in self.parts if old] or ["none"], "the parts")
        parts = {name(old): part.renamed(name) for old, part in self.parts.items()}
        for given, own in (part_grades or {}).items():
            old = self.part_name(given)
            parts[name(old)] = replace(
                parts[name(old)], grades=self.of_part(old).renamed(own).grades
            )
        entries = replace(self, parts=parts).to_dict()
        entries |= parts[FINAL].to_entry() if parts else {}
        entries["grades"] = [words.get(grade, grade) for grade in self.grades]
        entries["aliases"] = {word: words.get(grade, grade) for word, grade in self.aliases.items()}
        entries["shares"] = {words.get(grade, grade): s for grade, s in self.shares.items()}
        entries["columns"] = {
            name(old): column.using(name).to_entry() for old, column in self.columns.items()
        }
        entries["id"] = self.id and name(self.id)
        if self.file.names:
            entries["file"]["names"] = [name(old) for old in self.file.names]
        if self.file.headings:
            entries["file"]["headings"] = {name(old): own for old, own in self.file.headings}
        spec = Spec.from_dict(entries)
        results = {
            name(old): c for old, c in self.columns.items() if c.worked_out and not c.formula
        }
        return replace(spec, columns=spec.columns | results)  # No entry can say what those are.

    def _column_name(self, column: str, among: list[str] | None = None) -> str:
        return find_name(among or list(self.columns), column, owner="spec")

    @property
    def shares_by_index(self) -> dict[int, float]:
        """`shares`, with the grades as 0 to k-1."""
        return {self.grade_index(grade): share for grade, share in self.shares.items()}

    def unaliased(self, word: str) -> str:
        """The grade that an alias stands for, which may be "". Any other word stays as it is."""
        key = match_key(word)
        return next((own for alias, own in self.aliases.items() if match_key(alias) == key), word)

    def grade_index(self, value: object) -> int:
        """The place of the grade named `value`, from 0. A number is a name too, never a place."""
        keys = [match_key(grade) for grade in self.grades]
        if match_key(value) not in keys:
            raise SpecError(
                f"{quoted(value)} is not a grade.{suggestion(value, self.grades)} "
                f"The grades are {listed(self.grades)}."
            )
        return keys.index(match_key(value))

    def grade_range(self, value: object) -> tuple[int, int]:
        """The lowest and the highest place that one grade, "low..high" or (low, high) allows."""
        low, high = value if isinstance(value, tuple) else self._ends(value)
        first, last = (self.unaliased(spelling(end)) or end for end in (low, high))
        bounds = self.grade_index(first), self.grade_index(last)
        if bounds[0] > bounds[1]:
            raise SpecError(
                f"The range {quoted(f'{low}..{high}')} runs backwards.",
                remedy="Put the lower grade first.",
            )
        return bounds

    def _ends(self, value: object) -> tuple[object, object]:
        """A grade's own name may hold dots, as "0..50" does."""
        text, keys = spelling(value), set(map(match_key, self.grades))
        cuts = [
            (text[: at.start()], text[at.start() + 2 :]) for at in re.finditer(r"(?=\.\.)", text)
        ]
        if not cuts or match_key(value) in keys:
            return value, value
        return next((ends for ends in cuts if keys.issuperset(map(match_key, ends))), cuts[0])


def _read_columns(entries: Any) -> dict[str, Column]:
    if not isinstance(entries, Mapping) or not entries:
        raise SpecError(
            "The spec orders no column.",
            remedy='Add [columns], then lines like: income = "up"',
            setting="spec",
        )
    names = read_names(list(entries), "the ordered columns")
    columns = {
        name: Column.from_entry(name, entry)
        for name, entry in zip(names, entries.values(), strict=True)
    }
    width = sum(len(column.chains or column.middle) or 1 for column in columns.values())
    remedy = "Name only those that bear on the grade; a partial order counts once for each chain."
    check_limit(width, MAX_SPEC_COLUMNS, "columns in the spec", remedy)
    Formulas.of(columns)
    return columns


def _read_aliases(entries: Any, spec: Spec) -> dict[str, str]:
    if not isinstance(entries, Mapping):
        raise SpecError(
            "The grades' aliases must be a section.",
            remedy='Write a line [aliases], then lines like: acept = "accept"',
            setting="spec",
        )
    words = read_words([*spec.grades, *entries], "the grades and their aliases")[len(spec.grades) :]
    meant = ("" if own == "" else spec.grades[spec.grade_index(own)] for own in entries.values())
    return dict(zip(words, meant, strict=True))


def _read_shares(entries: Any, spec: Spec) -> dict[str, float]:
    if not isinstance(entries, Mapping):
        raise SpecError(
            "The shares must be a section.",
            remedy="Write a line [shares], then lines like: fail = 0.02",
            setting="spec",
        )
    shares: dict[int, float] = {}
    for grade, share in entries.items():
        place = spec.grade_index(grade)
        if place in shares:
            raise SpecError(f"The grade {quoted(grade)} has two shares.", remedy="Keep one.")
        if not isinstance(share, Real) or not 0 < float(share) < 1:
            raise SpecError(
                f"The share of {quoted(grade)} must be a number between 0 and 1, not "
                f"{quoted(share)}.",
                remedy="Write 2% as 0.02.",
            )
        shares[place] = float(share)
    total = round(sum(shares.values()), 9)
    if total > 1:
        raise SpecError(
            f"The shares add up to {total:g}, which is more than 1.", remedy="Lower some."
        )
    if total == 1 and (rest := [g for place, g in enumerate(spec.grades) if place not in shares]):
        raise SpecError(
            f"The shares add up to 1, leaving nothing for {listed(rest)}.", remedy="Lower some."
        )
    return {spec.grades[place]: shares[place] for place in sorted(shares)}


def _split(flag: str | Iterable[str] | None) -> list[str]:
    parts = [flag] if isinstance(flag, str) else flag or []
    return [word.strip() for part in parts for word in str(part).split(",") if word.strip()]


def check_is_spec(spec: object) -> None:
    """Refuse a path or a dictionary that was given in a spec's place."""
    if not isinstance(spec, Spec):
        raise SpecError(
            "spec must be a Spec.", remedy="Use Spec.load(path) or Spec.from_dict(...)."
        )
