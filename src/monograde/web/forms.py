"""A spec as the set-up form holds it: in lists, since JavaScript reorders an object's keys."""

from collections.abc import Callable
from dataclasses import asdict
from itertools import pairwise
from typing import Annotated, Any, Literal

from fastapi import Body, Depends
from pydantic import BaseModel, Field

from monograde.errors import SpecError
from monograde.project.editions.renames import Renames
from monograde.tables import Column, FileSettings, Look, Spec
from monograde.tables.column import Kind, read_names, read_words
from monograde.tables.formats import number_format
from monograde.tables.numbers import unmistakable
from monograde.tables.rows import read_number

Cell = str | int | float


class ColumnForm(BaseModel):
    name: str
    kind: Kind
    levels: list[str] = []
    chains: list[list[str]] = []
    blank: Literal["lowest", "highest"] | None = None
    missing: list[Cell] = []
    codes: list[tuple[str, Cell]] = []
    aliases: list[tuple[str, str]] = []
    middle: list[Cell] = []
    formula: str | None = None

    def to_column(self) -> Column:
        entry: dict[str, Any] = {
            "blank": self.blank,
            "missing": self.missing,
            "formula": self.formula,
        }
        if self.kind == "chains":
            entry["chains"] = self.chains
        elif self.kind == "levels" or self.levels:
            entry["levels"] = self.levels
        if self.kind in ("best", "worst"):
            entry[self.kind] = self.middle if self.levels else self._ends()
        elif self.kind not in ("chains", "levels"):
            entry["order"] = self.kind
        entry |= {"codes": dict(self.codes), "aliases": dict(self.aliases)}
        return Column.from_entry(self.name, entry)

    def _ends(self) -> list[float]:
        """Of the middle. They may be typed as the table has them: "25%" or "$1,200"."""
        try:
            return list(map(read_number, self.middle))
        except SpecError as error:
            error.place = f"The range in {self.name}"
            raise


class ColumnTrial(BaseModel):
    """A column to try, and then those that it may use, by `names` that may not be theirs yet."""

    columns: Annotated[list[ColumnForm], Field(min_length=1)]
    names: list[tuple[str, str]] = []

    def to_columns(self) -> dict[str, Column]:
        rename = Renames(columns=dict(self.names)).column
        read_names([form.name for form in self.columns], "the columns")
        return {form.name: form.to_column().using(rename) for form in self.columns}


class PartForm(BaseModel):
    name: str
    inputs: list[str]
    grades: list[str] = []
    reversed: list[str] = []
    unordered: list[str] = []

    def to_entry(self) -> dict[str, list[str]]:
        return {"from": self.inputs, "reversed": self.reversed, "unordered": self.unordered}


class CutsForm(BaseModel):
    order: str  # "up" or "down"
    cuts: list[Cell]  # where each grade but the lowest begins, as it was typed

    def added_to(self, spec: Spec) -> Spec:
        cuts, rising = list(map(read_number, self.cuts)), self.order == "up"
        for (grade, cut), (higher, its_cut) in pairwise(zip(spec.grades[1:], cuts, strict=False)):
            if its_cut <= cut if rising else its_cut >= cut:
                raise SpecError(
                    f"“{higher}” is a higher grade than “{grade}”, so it must begin at a "
                    f"{'larger' if rising else 'smaller'} number than {cut:.12g}.",
                    remedy="Change its cut, or the way in which the number goes.",
                )
        return Spec.from_dict(spec.to_dict() | {"number": {"cuts": cuts, "order": self.order}})


class SpecForm(BaseModel):
    grades: list[str]
    aliases: list[tuple[str, str]] = []
    shares: list[tuple[str, float]] = []
    columns: list[ColumnForm]
    parts: list[PartForm] = []  # the last gives the final grade
    id: str | None = None
    file: dict[str, Any] = {}
    number: CutsForm | None = None

    @classmethod
    def of(cls, spec: Spec, look: Look | None = None) -> "SpecForm":
        fields = ColumnForm.model_fields.keys() - {"name"}
        columns = [
            ColumnForm(name=name, **{field: getattr(column, field) for field in fields})
            for name, column in spec.columns.items()
        ]
        for form in (form for form in columns if not form.levels):
            form.middle = [_as_typed(end, form.name, look) for end in form.middle]
        return cls(
            grades=list(spec.grades),
            aliases=list(spec.aliases.items()),
            shares=list(spec.shares.items()),
            columns=columns,
            parts=[PartForm(name=name, **asdict(part)) for name, part in spec.parts.items()],
            id=spec.id,
            file=spec.file.to_dict(),
            number=CutsForm(order=cuts.order, cuts=list(map(_as_typed, cuts.at)))
            if (cuts := spec.number)
            else None,
        )

    def to_spec(self, rename: Callable[[str], str] = str) -> Spec:
        """The form renames columns, and leaves it to `rename` to do so in formulas."""
        if self.columns:
            read_names([column.name for column in self.columns], "the columns")
        columns = {
            column.name: column.to_column().using(rename).to_entry() for column in self.columns
        }
        sections = {"columns": columns, "aliases": dict(self.aliases), "shares": dict(self.shares)}
        spec = Spec.from_dict(self.model_dump(exclude={"number"}) | sections | self._hierarchy())
        return self.number.added_to(spec) if self.number else spec

    def _hierarchy(self) -> dict[str, Any]:
        if not self.parts:
            return {}
        *parts, final = self.parts
        read_words([part.name for part in parts], "the parts")
        entries = {part.name: part.to_entry() | {"grades": part.grades} for part in parts}
        return final.to_entry() | {"parts": entries}


def _as_typed(number: Cell, column: str = "", look: Look | None = None) -> Cell:
    """A percent as the table shows it; and 1.125 as "1.1250", which has only one reading."""
    if look is not None and number_format(look.format(column)).percent:
        return look.text(column, number)
    text = unmistakable(number)
    return text if text.endswith("0") and "." in text else number


def _spec(spec: Annotated[SpecForm, Body(embed=True)]) -> Spec:
    return spec.to_spec()


def _settings(file: Annotated[dict[str, Any] | None, Body(embed=True)] = None) -> FileSettings:
    return FileSettings.from_dict(file or {})


GivenSpec = Annotated[Spec, Depends(_spec)]  # the body's `spec`
GivenSettings = Annotated[FileSettings, Depends(_settings)]  # the body's `file`
