"""What every method shares: the file, and its contents as they are now."""

from __future__ import annotations

from pathlib import Path
from typing import TYPE_CHECKING

from monograde.project.log import descriptions
from monograde.project.log.project_file import Cache
from monograde.project.shapes import (
    Progress,
    Values,
)
from monograde.tables import Spec

if TYPE_CHECKING:
    import polars as pl

    from monograde.learning.learner import Learner
    from monograde.project.editions.edition import Edition
    from monograde.tables import FilePath, Look


class Opened:
    def __init__(self, path: FilePath, *, _edition: Edition | None = None) -> None:
        self.path = Path(path)
        self._cache = Cache(self.path.absolute(), _edition)

    @property
    def _now(self) -> Cache:
        self._cache.refresh()
        return self._cache

    @property
    def revision(self) -> int:
        """The number of the log's last entry. It grows with every change, by any process."""
        return self._now.log.revision

    @property
    def edition(self) -> int:
        """The entry that brought in the present table and spec."""
        return self._now.log.editions[-1].number

    @property
    def table(self) -> pl.DataFrame:
        """The table as it came."""
        return self._now.edition.table

    @property
    def plain(self) -> pl.DataFrame:
        """The ordered columns, parsed."""
        return self._now.edition.plain

    @property
    def spec(self) -> Spec:
        return self._now.log.spec

    @property
    def look(self) -> Look:
        """How the table showed its values."""
        return self._now.edition.look

    @property
    def name(self) -> str:
        """The name that it was given, or else its file's."""
        named = (entry for entry in reversed(self._now.log.entries) if entry.kind == "name")
        return next((entry.facts["name"] for entry in named), self.path.stem)

    @property
    def ids(self) -> pl.Series:
        return self._now.edition.ids

    @property
    def learner(self) -> Learner:
        """The learner that follows from the log. Only read it: answers go through `answer`."""
        return self._now.learner()

    def row(self, id: str | int) -> int:
        """A case's position in `table` and in the learner's arrays."""
        return self._now.edition.row(id)

    def values(self, id: str | int) -> Values:
        """Every column of a case: the ordered ones parsed, the others as they came."""
        edition = self._now.edition
        return edition.values(edition.row(id))

    def shown_values(self, id: str | int) -> dict[str, str]:
        """The same as text, as the table showed them. A blank is empty."""
        edition = self._now.edition
        row = edition.row(id)
        cells = edition.shown.row(row, named=True)
        codes = {
            name: code for name in edition.spec.columns if (code := edition.code_at(row, name))
        }
        return {name: edition.look.text(name, value) for name, value in cells.items()} | codes

    def progress(self) -> Progress:
        """The counts of `status` alone, which need no model."""
        return descriptions.progress(self._now)
