"""`Scorecard`: the structure, with each of its forms."""

import json
from collections.abc import Callable
from dataclasses import fields
from pathlib import Path
from typing import Any, Self

import numpy as np
import polars as pl

from monograde.errors import MonogradeError
from monograde.handover.fields import reader_for
from monograde.handover.scorecard.document import Columns, as_json, from_data, parse_json
from monograde.handover.scorecard.reasons import scores
from monograde.handover.scorecard.sql import as_sql, as_sql_columns
from monograde.handover.scorecard.structure import Structure
from monograde.handover.scorecard.text import Outline, as_text, outline
from monograde.tables import FilePath, to_polars
from monograde.tables.names import listed, quoted
from monograde.tables.values import ValueReader

SUFFIXES = {".txt": "text", ".sql": "sql", ".json": "json", ".xlsx": "xlsx", ".dmn": "dmn"}


class Scorecard(Structure):
    """Points for each column, cut-offs, and rules that override them. It needs no project.

    `Project.scorecard()` makes one, and `Scorecard.load` reads one from its JSON.
    """

    @classmethod
    def of(cls, structure: Structure) -> Self:
        own = {part.name: getattr(structure, part.name) for part in fields(structure)}
        own["parts"] = {name: cls.of(each) for name, each in structure.parts.items()}
        return cls(**own)

    @classmethod
    def load(cls, path: FilePath, columns: Columns | None = None) -> Self:
        """Read the JSON that `monograde scorecard --format json` wrote, or an edit of it."""
        try:
            return cls.from_dict(parse_json(Path(path).read_bytes()), columns)
        except OSError as error:
            raise MonogradeError(f"Cannot read {path}: {error.strerror}.") from None
        except MonogradeError as error:
            error.place = str(path)
            raise

    @classmethod
    def from_dict(cls, data: Any, columns: Columns | None = None) -> Self:
        """Check what `to_dict` gave. A project's `columns` take the place of the card's own."""
        return cls.of(from_data(data, columns))

    @property
    def reader(self) -> ValueReader:
        return reader_for(self.fields, self.file)

    def plain(self, frame: Any) -> pl.DataFrame:
        """The plain values of the columns that it uses, in a pandas or Polars frame."""
        table = to_polars(frame)
        return self.reader.read(table)[0] if self.fields else table

    def predict(self, frame: Any) -> np.ndarray:
        """(rows,): the name of each row's grade, for a pandas or Polars frame.

        Cells are read as the project reads them, and one that cannot be read raises an error that
        names it. Columns that the scorecard does not use may be absent.
        """
        return np.array(self.grades, dtype=object)[self.positions(self.plain(frame))]

    def score(self, frame: Any) -> pl.DataFrame:
        """Likewise each row's grade, total, points for each column, and reason codes."""
        return scores(self, self.plain(frame))

    def outline(self) -> Outline:
        """Every part in the user's words, for laying out."""
        return outline(self)

    def text(self) -> str:
        """One page for people."""
        return as_text(self)

    def sql(self, dialect: str | None = None, reasons: bool = False) -> str:
        """One expression that gives the grade's name, or NULL if a cell cannot be read.

        `dialect` is "sqlite", "duckdb" or "postgres". With none, SQLite and DuckDB both run it.
        With `reasons`, it is a list of named expressions: the columns of `score`.
        """
        return (as_sql_columns if reasons else as_sql)(self, dialect)

    def to_dict(self) -> dict[str, Any]:
        """The scorecard as plain data."""
        return json.loads(self.json())

    def json(self) -> str:
        """The scorecard as JSON text, which `load` reads."""
        return as_json(self)

    def xlsx(self) -> bytes:
        """A workbook whose formulas grade the cases that are typed or pasted into it."""
        from monograde.handover.scorecard.workbook import as_workbook

        return as_workbook(self)

    def dmn(self, title: str = "Scorecard") -> str:
        """Linked decision tables in DMN 1.3, as XML. The last decision gives the grade's name."""
        from monograde.handover.scorecard.dmn import as_dmn

        return as_dmn(self, title)

    def file_bytes(self, form: str, dialect: str | None = None, reasons: bool = False) -> bytes:
        """The contents of a file in one of the forms "text", "sql", "json", "xlsx" and "dmn"."""
        if form == "xlsx":
            return self.xlsx()
        writers: dict[str, Callable[[], str]] = {"sql": lambda: self.sql(dialect, reasons)}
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
