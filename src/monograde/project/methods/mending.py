"""What a change of table or spec would do, before it is made."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Callable, Mapping
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any

from monograde.project.log import descriptions
from monograde.project.methods.base import Opened
from monograde.project.shapes import Logged, Progress, Updated
from monograde.tables import Spec, column_key

if TYPE_CHECKING:
    from monograde.project.previewing import Preview

MOST_EXAMPLES = 5


@dataclass(frozen=True)
class SetAside:
    """Entries of one kind that an update sets aside for one cause."""

    kind: str  # answer, reason or rule
    flag: str  # the cause, as in `Logged`
    count: int
    examples: list[str]


@dataclass(frozen=True)
class Tally:
    rows: int
    answered: int
    implied: int
    clashes: int

    @classmethod
    def of(cls, progress: Progress) -> Tally:
        return cls(progress["rows"], progress["answered"], progress["implied"], progress["clashes"])


@dataclass(frozen=True)
class Mended:
    entry: int | None  # None for a dry run
    changes: list[str]  # of the spec and the names, in words
    kept: int  # answers
    rules_kept: int
    set_aside: list[SetAside]  # by this update, and not by an earlier one
    returned: int  # entries that an earlier update had set aside, and that count again
    blank_rows: int
    before: Tally
    after: Tally


class Mending(Opened):
    update: Callable[..., Updated]  # of `Changing`

    @property
    def is_grid(self) -> bool:
        """Whether the table was made from the spec's levels, and so follows them."""
        return self._now.edition.grid

    def preview(self) -> Preview:
        """The table as a first look at its file would show it."""
        from monograde.project.previewing import preview

        return preview(self.table, self.spec.file, self.look, self.name)

    def mend(
        self,
        table: Any,
        spec: Spec,
        grades: Mapping[str, str],
        columns: Mapping[str, str],
        **options: Any,
    ) -> Mended:
        """`update` with its outcome summed up. `grades` and `columns` are renames, as old: new."""
        old = self.spec
        earlier = {entry["entry"] for entry in descriptions.flagged(self._now)}
        result = self.update(table, spec, rename_grades=grades, rename_columns=columns, **options)
        groups: dict[tuple[str, str], list[Logged]] = defaultdict(list)
        for entry in result["flagged"]:
            if entry["entry"] not in earlier:
                groups[entry["kind"], entry["flag"] or ""].append(entry)
        return Mended(
            entry=result["entry"],
            changes=_changes(old, spec, grades, columns),
            kept=result["kept"],
            rules_kept=result["rules_kept"],
            set_aside=[
                SetAside(*cause, len(entries), list(map(_example, entries[:MOST_EXAMPLES])))
                for cause, entries in groups.items()
            ],
            returned=len(earlier - {entry["entry"] for entry in result["flagged"]}),
            blank_rows=result["blank_rows"],
            before=Tally.of(result["before"]),
            after=Tally.of(result["progress"]),
        )


def _changes(
    old: Spec, new: Spec, grades: Mapping[str, str], columns: Mapping[str, str]
) -> list[str]:
    from monograde.project.views.history import spec_changes

    key = column_key(old.columns)
    named = {key(name) for name in (*old.columns, old.id or "")}
    in_spec = {was: now for was, now in columns.items() if key(was) in named}
    renames = [f"Renamed “{was}” to “{now}”" for was, now in (*grades.items(), *columns.items())]
    return renames + spec_changes(old.renamed(grades, in_spec), new)


def _example(entry: Logged) -> str:
    grade = (entry["grade"] or "").replace("..", " to ")
    if entry["kind"] == "rule":
        return f"{entry['bound']} {grade}, by {' and '.join(entry['values'] or ())}"
    return f"case {entry['id']} ({grade})"
