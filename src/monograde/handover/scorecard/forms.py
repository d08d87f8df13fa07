"""`Scorecard`: the structure, with each of its forms."""

import json
from collections.abc import Callable, Iterator
from dataclasses import asdict, dataclass, fields, replace
from itertools import pairwise
from pathlib import Path
from typing import Any, Self

import numpy as np

from monograde.errors import MonogradeError
from monograde.handover.conditions import COMPARISONS
from monograde.handover.fields import reader_for
from monograde.handover.scorecard.sections import joined, misfits
from monograde.handover.scorecard.sql import as_sql
from monograde.handover.scorecard.structure import LAST, Agreement, Structure
from monograde.handover.scorecard.text import Outline, as_text, outline
from monograde.tables import FilePath, to_polars
from monograde.tables.formulas import names_in, parse
from monograde.tables.names import listed, quoted

SUFFIXES = {".txt": "text", ".sql": "sql", ".json": "json", ".xlsx": "xlsx", ".dmn": "dmn"}
VERSION = 2  # of the JSON; earlier ones are read too


class Scorecard(Structure):
    """Points for each column, cut-offs, and rules that override them. It needs no project.

    `Project.scorecard()` makes one, and `Scorecard.load` reads one from its JSON.
    """

    @classmethod
    def of(cls, structure: Structure) -> Self:
        return cls(**{part.name: getattr(structure, part.name) for part in fields(structure)})

    @classmethod
    def load(cls, path: FilePath) -> Self:
        """Read the JSON that `monograde scorecard --format json` wrote."""
        try:
            return cls.from_dict(json.loads(Path(path).read_bytes()))
        except OSError as error:
            raise MonogradeError(f"Cannot read {path}: {error.strerror}.") from None
        except MonogradeError as error:
            raise MonogradeError(error.cause, place=str(path), remedy=error.remedy) from None
        except (ValueError, RecursionError):
            raise _no_scorecard("it is not JSON", str(path)) from None

    @classmethod
    def from_dict(cls, data: Any) -> Self:
        """Check what `to_dict` gave."""
        if not isinstance(data, dict) or "scorecard" not in data:
            raise _no_scorecard("it lacks the key 'scorecard'")
        if data["scorecard"] not in range(1, VERSION + 1):
            raise MonogradeError(
                f"This scorecard has format {quoted(data['scorecard'])}; the newest known "
                f"is {VERSION}.",
                remedy="Upgrade monograde.",
            )
        if "parts" in data:
            listing = _typed(_Listing, data)
            named = zip((each.part for each in listing.parts), data["parts"], strict=True)
            parts = {name: cls._section(own, name) for name, own in named}
            if list(parts)[-1:] != [LAST] or len(parts) < len(listing.parts):
                raise _no_scorecard(f"its parts' names must differ, and the last be {quoted(LAST)}")
            card = cls.of(joined(parts, listing.agreement or Agreement()))
        else:
            card = cls._section(data)
        if fault := next(misfits(card), None):
            raise _no_scorecard(fault)
        return card

    @classmethod
    def _section(cls, data: Any, part: str | None = None) -> Self:
        where = "" if part is None else f"in the part {quoted(part)}, "
        card = cls.of(replace(_typed(Structure, data, where), parts={}))
        if fault := next(_faults(card), None):
            raise _no_scorecard(where + fault)
        if disorder := next(_disorders(card), None):
            raise MonogradeError(
                f"This scorecard could give a better case a lower grade: {where}{disorder}.",
                remedy="Mend that, or write the scorecard again from its project.",
            )
        return card

    def predict(self, frame: Any) -> np.ndarray:
        """(rows,): the name of each row's grade, for a pandas or Polars frame.

        Cells are read as the project reads them, and one that cannot be read raises an error that
        names it. Columns that the scorecard does not use may be absent.
        """
        table = to_polars(frame)
        plain = reader_for(self.fields, self.file).read(table)[0] if self.fields else table
        return np.array(self.grades, dtype=object)[self.positions(plain)]

    def outline(self) -> Outline:
        """Every part in the user's words, for laying out."""
        return outline(self)

    def text(self) -> str:
        """One page for people."""
        return as_text(self)

    def sql(self, dialect: str | None = None) -> str:
        """One expression that gives the grade's name, or NULL if a cell cannot be read.

        `dialect` is "sqlite", "duckdb" or "postgres". With none, SQLite and DuckDB both run it.
        """
        return as_sql(self, dialect)

    def to_dict(self) -> dict[str, Any]:
        """The scorecard as plain data."""
        return json.loads(self.json())

    def json(self) -> str:
        """The scorecard as JSON text, which `load` reads."""
        data = _plain(self)
        if self.parts:
            parts = [{"part": name} | _plain(section) for name, section in self.parts.items()]
            data = {"agreement": data["agreement"], "parts": parts}
        return json.dumps({"scorecard": VERSION} | data, indent=2, ensure_ascii=False)

    def xlsx(self) -> bytes:
        """A workbook whose formulas grade the cases that are typed or pasted into it."""
        from monograde.handover.scorecard.workbook import as_workbook

        return as_workbook(self)

    def dmn(self, title: str = "Scorecard") -> str:
        """Linked decision tables in DMN 1.3, as XML. The last decision gives the grade's name."""
        from monograde.handover.scorecard.dmn import as_dmn

        return as_dmn(self, title)

    def file_bytes(self, form: str, dialect: str | None = None) -> bytes:
        """The contents of a file in one of the forms "text", "sql", "json", "xlsx" and "dmn"."""
        if form == "xlsx":
            return self.xlsx()
        writers: dict[str, Callable[[], str]] = {"sql": lambda: self.sql(dialect)}
        writers |= {"text": self.text, "json": self.json, "dmn": self.dmn}
        if form not in writers:
            raise MonogradeError(
                f"A scorecard has no form {quoted(form)}.",
                remedy=f"Choose one of {listed(SUFFIXES.values())}.",
                setting="format",
            )
        return f"{writers[form]()}\n".encode()

    def __str__(self) -> str:
        return self.text()


def form_for(path: FilePath, form: str | None) -> str:
    """The form to write to a file: the one asked for, or else the one that its suffix names."""
    named = SUFFIXES.get(Path(path).suffix.lower())
    if form is None and named is None:
        raise MonogradeError(
            f"The name {path} does not say which form to write.",
            remedy=f"End it in one of {', '.join(SUFFIXES)}, or give --format (format= in Python).",
            setting="format",
        )
    if form and named and (form == "xlsx") != (named == "xlsx"):
        raise MonogradeError(
            f"A file named {path} cannot hold the form {quoted(form)}.",
            remedy="Only a workbook's name ends in .xlsx.",
            setting="format",
        )
    return str(form or named)


@dataclass
class _Named:
    part: str


@dataclass
class _Listing:
    """The top of a hierarchy's JSON. Its parts are a list, since their order matters."""

    parts: list[_Named]
    agreement: Agreement | None = None


def _plain(card: Structure) -> dict[str, Any]:
    return {key: value for key, value in asdict(replace(card, parts={})).items() if key != "parts"}


def _typed(kind: type, data: Any, where: str = "") -> Any:
    from pydantic import TypeAdapter, ValidationError

    try:
        return TypeAdapter(kind).validate_python(data)
    except ValidationError as error:
        first = error.errors()[0]
        place = ".".join(map(str, first["loc"]))
        raise _no_scorecard(f"{where}at {place}: {first['msg']}") from None


def _faults(card: Structure) -> Iterator[str]:
    """What an edit by hand may have broken, beyond the types."""
    given = [cutoff for cutoff in card.cutoffs if cutoff is not None]
    if len(card.cutoffs) != len(card.grades) - 1:
        yield "there must be a cut-off for each grade but the lowest"
    if list(card.cutoffs[: len(given)]) != sorted(given) or min(given, default=0) < 0:
        yield "the cut-offs must rise from 0 or more, with any null last"
    for field in card.fields:
        named = set(names_in(parse(formula))) if (formula := field.declared.formula) else set()
        if named != {used.column for used in field.inputs if used.holds != "level"}:
            yield f"the inputs of {quoted(field.column)} must be the columns that its formula names"
    for rule in card.overrides:
        if rule.grade not in card.grades:
            yield f"an override gives the unknown grade {quoted(rule.grade)}"
    tests = [test for rule in card.overrides for test in rule.conditions]
    uses: list[Any] = [(each.column, each.levels, each.breaks) for each in card.points]
    uses += [(t.column, t.levels, [] if t.op not in COMPARISONS else [t.value]) for t in tests]
    uses += [(name, (), ()) for name in card.stand_ins]
    for column, levels, limits in uses:
        if column not in card.by_column:
            yield f"the column {quoted(column)} is not among the fields"
        field = card.by_column[column]
        if not field.is_open and (unknown := set(levels) - set(field.declared.levels)):
            yield f"{quoted(column)} has no level {listed(sorted(unknown))}"
        kinds: Any = {"date": str, "level": ()}.get(field.holds, int | float)
        try:
            own = (
                field.plain(end) if end in ("inf", "-inf") and field.inputs else end
                for end in limits
            )
            plain = [field.plain(limit) for limit in own if isinstance(limit, kinds)]
        except (ValueError, OverflowError):
            plain = []
        if len(plain) < len(limits) or any(a >= b for a, b in pairwise(plain)):
            yield f"the limits of {quoted(column)} must be rising values of its kind"
    for each in card.points:
        if len(each.points) != (len(each.levels) or len(each.breaks) + 1):
            yield f"{quoted(each.column)} must have points for each level or band"
        if min(*each.points, each.blank) < 0:
            yield f"{quoted(each.column)} has points below 0"


def _disorders(card: Structure) -> Iterator[str]:
    """The places where a better case could get a lower grade."""
    for each in card.points:
        bands = card.bands[each.column]
        if not bands.rise(each.by_band(bands)):
            yield f"the points of {quoted(each.column)} fall as a case gets better"
    for number, rule in enumerate(card.overrides, 1):
        for test in rule.conditions:
            bands, raises = card.bands[test.column], rule.bound == "at least"
            if not bands.rise(bands.passing(test) == raises):
                yield (
                    f"override {number} gives {rule.bound} {quoted(rule.grade)} for some values of "
                    f"{quoted(test.column)}, but not for {'better' if raises else 'worse'} ones"
                )


def _no_scorecard(why: str, place: str = "") -> MonogradeError:
    return MonogradeError(
        f"This is no scorecard: {why}.",
        place=place,
        remedy="Write one with `monograde scorecard PROJECT --format json`.",
        setting="card",
    )
