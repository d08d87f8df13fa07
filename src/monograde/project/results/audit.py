"""Audit a table that is graded already: its clashes, the smallest repair and doubtful columns."""

from contextlib import nullcontext
from dataclasses import dataclass, field, fields, replace
from pathlib import Path
from typing import Any, NamedTuple, NotRequired, TypedDict

import numpy as np
import polars as pl

from monograde.errors import MonogradeError, TableError
from monograde.handover.export import followed_by
from monograde.learning.claims.directions import Suspect, names_with, suspect_columns
from monograde.learning.evidence.noise import largest_excused, loosened, noise_margin
from monograde.models.points import Points
from monograde.order import clash_pairs, fewest_to_drop
from monograde.order.relabelling import mend
from monograde.project.editions.decisions import (
    Decisions,
    cell_places,
    in_words,
    is_decision_table,
    read_decisions,
)
from monograde.project.editions.edition import Edition
from monograde.project.editions.inputs import as_graded
from monograde.project.editions.known_grades import refuse_if_ordered
from monograde.project.editions.part_ids import part_id
from monograde.project.editions.renames import Renames
from monograde.project.results.origins import origins_in
from monograde.project.shapes import Difference, for_json
from monograde.project.store.outputs import guarded
from monograde.tables import (
    FilePath,
    Look,
    Spec,
    cells_of,
    known_answers,
    known_grades,
    to_polars,
    write_table,
)
from monograde.tables.frames import as_text
from monograde.tables.names import quoted
from monograde.tables.parts import FINAL, title

ADDED_COLUMNS = ("repaired", "changed", "clashes")


class KnownColumn(NamedTuple):
    """For each row, as `known_answers` gives them, and as the table has them."""

    low: np.ndarray
    high: np.ndarray
    number: np.ndarray
    cells: pl.Series

    @classmethod
    def of(cls, edition: Edition, name: str) -> "KnownColumn":
        return cls(*known_answers(edition.table, name, edition.spec), cells_of(edition.table, name))


class Graded(TypedDict):
    id: str
    grade: str  # or a range, "low..high"
    number: NotRequired[float]  # if it was given as one
    number_text: NotRequired[str]  # as the table shows it


class GradedClash(TypedDict):
    lower: Graded  # the lower (or equal) case, which has the higher grade or number
    higher: Graded
    gap: int  # in grades: 0 if two numbers of one grade clash
    columns: list[Difference]  # those in which the two differ


class Change(Graded):
    repaired: str
    repaired_number: NotRequired[float]
    repaired_number_text: NotRequired[str]
    clashes: int


@dataclass(frozen=True, eq=False)
class Audit:
    """What `check` found."""

    rows: int
    graded: int  # rows with a known grade
    blank_rows: int  # of those, the ones that a blank in an ordered column leaves unchecked
    clashes: int  # pairs
    within_noise: int  # further pairs, whose numbers break the order by no more than `noise`
    noise: float
    noise_text: str  # as the table shows its numbers
    rows_in_clashes: int
    min_changes: int  # the fewest rows whose grades must change to leave no clash
    suspect_columns: list[str]  # those that look reversed, the clearest first
    unfounded_columns: list[str]
    column_evidence: list[Suspect]  # for both kinds
    worst_clashes: list[GradedClash]  # the widest gap first
    changes: list[Change]  # the first of the repair's changes, the row with most clashes first
    repaired: pl.DataFrame = field(repr=False)  # the table as it came, then `ADDED_COLUMNS`
    look: Look = field(repr=False)  # how the table showed its values
    other_trees: list[str] = field(default_factory=list)  # of a DEXi file; they were not checked

    @property
    def added_columns(self) -> list[str]:
        """The names that `ADDED_COLUMNS` have in `repaired`."""
        return self.repaired.columns[-len(ADDED_COLUMNS) :]

    def to_dict(self) -> dict[str, Any]:
        """All but `repaired` and `look`, in plain JSON types."""
        return {part.name: getattr(self, part.name) for part in fields(self) if part.repr}


def check_file(
    table: Any,
    spec: Spec | FilePath | None,
    known: str | None,
    limit: int,
    repair: FilePath | None,
    force: bool,
) -> Audit:
    """`check` for a file or a frame, with the repaired table written to `repair`."""
    guard = nullcontext() if repair is None else guarded(repair, inputs=[table, spec], force=force)
    with guard as draft:
        if is_decision_table(table):
            return _check_decisions(read_decisions(table, spec, known), limit, draft)
        edition, known = as_graded(table, spec, known)
        found = check(edition.table, edition.spec, known, limit=limit, look=edition.look)
        if draft is not None:
            write_table(found.repaired, draft, found.look)
    return found


def check_each(decisions: Decisions, limit: int) -> dict[str, Audit]:
    """Each part's table, checked by itself."""
    whole, audits = decisions.edition, {}
    if not any(grades.count() for grades in decisions.outcomes.values()):
        raise TableError(f"{whole.source} gives no grades, so there is nothing to check.")
    for part, grades in decisions.outcomes.items():
        own = whole.of_part(part)
        graded = Edition(own.table.with_columns(grades), own.spec, part=own.part)
        audits[part] = _audit(graded, KnownColumn.of(graded, grades.name), limit)
    return audits


def _check_decisions(decisions: Decisions, limit: int, draft: Path | None) -> Audit:
    """The repair can go as a DEXi file too."""
    whole, audits = decisions.edition, check_each(decisions, limit)
    found = _of_parts(audits, limit) if whole.parts else audits[FINAL]
    if draft is not None and draft.suffix.lower() == ".dxi":
        draft.write_bytes(_repaired_model(whole, audits))
    elif draft is not None:
        write_table(found.repaired, draft, found.look)
    return replace(found, other_trees=whole.other_trees)


def _of_parts(audits: dict[str, Audit], limit: int) -> Audit:
    """Its `repaired` table has each part's cases, with their inputs in words."""
    tables, suspects = [], []
    for part, audit in audits.items():
        inputs = audit.repaired.columns[: -len(ADDED_COLUMNS) - 1]
        words = [pl.lit(f"{name} is ") + pl.nth(j) for j, name in enumerate(inputs)]
        number = pl.int_range(1, pl.len() + 1).cast(pl.String)
        table = audit.repaired.select(
            pl.concat_str(pl.lit(part_id(part, "")), number).alias("case"),
            pl.concat_str(words, separator=", ").alias("inputs"),
            *(pl.nth(j).alias(n) for j, n in enumerate(("grade", *ADDED_COLUMNS), len(inputs))),
        )
        tables.append(table)
        for suspect in audit.column_evidence:
            suspects.append(suspect | {"message": f"In {title(part)}: {suspect['message']}"})
    each = list(audits.values())
    counts = ("rows", "graded", "clashes", "rows_in_clashes", "min_changes")
    sums: dict[str, Any] = {name: sum(getattr(audit, name) for audit in each) for name in counts}
    clashes = [clash for audit in each for clash in audit.worst_clashes]
    changes = [change for audit in each for change in audit.changes]
    return replace(
        audits[FINAL],
        **sums,
        suspect_columns=names_with("reversed", suspects),
        unfounded_columns=names_with("unfounded", suspects),
        column_evidence=suspects,
        worst_clashes=sorted(clashes, key=lambda clash: -clash["gap"])[:limit],
        changes=sorted(changes, key=lambda change: -change["clashes"])[:limit],
        repaired=pl.concat(tables),
    )


def _repaired_model(whole: Edition, audits: dict[str, Audit]) -> bytes:
    from monograde.handover.dexi import DexiWriter, Function

    functions = {}
    for part, audit in audits.items():
        own = whole.of_part(part)
        low, high = known_grades(audit.repaired, audit.added_columns[0], own.spec)
        cells = low.clip(0), np.where(low < 0, len(own.spec.grades) - 1, high), low >= 0
        shape = [len(column.levels) for column in own.spec.columns.values()]
        rows = np.zeros(shape, int)
        rows[cell_places(own)] = np.arange(len(low))
        functions[part] = Function(*(each[rows] for each in cells))
    known, head = origins_in(whole, "dexi", Renames()), whole.about.get("dexi", {})
    return DexiWriter(whole.spec, functions, known, head).file(Path(whole.source).stem)


def check(
    table: Any, spec: Spec, known: str, *, limit: int = 10, look: Look | None = None
) -> Audit:
    """Audit the grades or numbers in the column `known` of a pandas or Polars frame, blanks apart.

    The counts and the repair are always whole; `limit` only cuts the two lists short. The rows
    are whole cases, so a spec with parts is read as `flattened`.

    >>> spec = Spec.from_flags(up="a", grades="low,high")
    >>> audit = check(pl.DataFrame({"a": [1, 2, 3], "g": ["high", "low", "low"]}), spec, "g")
    >>> audit.clashes, audit.changes
    (2, [{'id': '1', 'grade': 'high', 'repaired': 'low', 'clashes': 2}])
    """
    edition = Edition(to_polars(table), spec.flattened(), look).validated()
    return _audit(edition, _read_answers(edition, known), limit)


def _audit(edition: Edition, given: KnownColumn, limit: int) -> Audit:
    if limit < 0:
        raise MonogradeError(f"limit must be 0 or more, not {limit}.")
    spec, cases, graded = edition.spec, edition.cases, given.low >= 0
    rows = np.flatnonzero(graded & ~cases.blank)
    known = cases.take(np.flatnonzero(graded))
    suspects = suspect_columns(known, given.low[graded], given.high[graded], bool(graded.all()))
    as_said, points = _points(edition, given, rows)
    if turned := names_with("reversed", suspects):  # which then explains the breaches, not noise
        points = as_said

    clashes, changed = np.zeros(len(cases), np.int64), np.zeros(len(cases), bool)
    clashes[rows] = points.clash_counts
    clashing = rows[points.in_clash]
    ranks, low, high = (each[points.in_clash] for each in (points.ranks, *points.ends))
    changed[clashing] = fewest_to_drop(ranks, low, high)
    mended = _mended(given, rows, as_said, changed)

    before, after = in_words(spec, *given[:2]), in_words(spec, *mended[:2])
    added = [_cells(after, mended), pl.Series(changed), pl.Series(clashes)]
    repaired = followed_by(edition.table, pl.DataFrame(added, schema=ADDED_COLUMNS))
    look, noise = edition.look, float(f"{largest_excused(points):.12g}")
    if not np.isnan(mended.number).all():
        look = look.with_copy(given.cells.name, repaired.columns[-len(ADDED_COLUMNS)])
    to_change = np.flatnonzero(changed)
    to_change = to_change[np.argsort(-clashes[to_change], kind="stable")]

    def number(key: str, answers: KnownColumn, row: int) -> Any:
        if np.isnan(value := answers.number[row]):
            return {}
        return {key: float(value), f"{key}_text": look.text(given.cells.name, answers.cells[row])}

    def case(row: int) -> Graded:
        return Graded(id=edition.ids[row], grade=before[row], **number("number", given, row))

    return Audit(
        rows=len(cases),
        graded=int(graded.sum()),
        blank_rows=int((graded & cases.blank).sum()),
        clashes=int(clashes.sum()) // 2,
        within_noise=int(as_said.clash_counts.sum() - clashes.sum()) // 2,
        noise=noise,
        noise_text=look.text(given.cells.name, noise),
        rows_in_clashes=len(clashing),
        min_changes=len(to_change),
        suspect_columns=turned,
        unfounded_columns=names_with("unfounded", suspects),
        column_evidence=suspects,
        worst_clashes=[
            GradedClash(
                lower=case(lower),
                higher=case(higher),
                gap=int(given.low[lower] - given.high[higher]),
                columns=_differences(edition, lower, higher),
            )
            for lower, higher in clashing[clash_pairs(ranks, low, high, limit)].tolist()
        ],
        changes=[
            Change(
                **case(row),
                repaired=after[row],
                **number("repaired_number", mended, row),
                clashes=int(clashes[row]),
            )
            for row in to_change[:limit].tolist()
        ],
        look=look,
        repaired=repaired,
    )


def _points(edition: Edition, given: KnownColumn, rows: np.ndarray) -> tuple[Points, Points]:
    """Those of some rows: as they were given, and allowing for noise as a project does."""
    cases, cuts = edition.cases.take(rows), edition.spec.number
    points = Points.of_rows(cases, len(edition.spec.grades), given.low[rows], given.high[rows])
    if cuts is None:
        return points, points
    points = replace(points, height=cuts.sign * given.number[rows])
    return points, loosened(points, np.array(cuts.heights), noise_margin(points))


def _mended(
    given: KnownColumn, rows: np.ndarray, points: Points, changed: np.ndarray
) -> KnownColumn:
    """Each changed row takes an end of some row's answer. A grade never becomes a number."""
    ends = np.concatenate(points.ends)
    steps, first = np.unique(ends, return_index=True)
    source = first[steps.searchsorted(mend(points.ranks, *points.ends, changed[rows]))]
    low, high, taken = given.low.copy(), given.high.copy(), np.arange(len(changed))
    low[changed] = high[changed] = np.concatenate([points.low, points.high])[source]
    taken[changed] = np.tile(rows, 2)[source]
    number = np.where(np.isnan(given.number), np.nan, given.number[taken])
    return KnownColumn(low, high, number, given.cells.gather(taken))


def _cells(grades: pl.Series, answers: KnownColumn) -> pl.Series:
    """Each row's number as the table has it, or else its grade."""
    is_number = pl.Series(~np.isnan(answers.number))
    if not is_number.any():
        return grades
    if answers.cells.dtype.is_numeric():
        return answers.cells
    return as_text(answers.cells).zip_with(is_number, grades)


def _read_answers(edition: Edition, known: str) -> KnownColumn:
    refuse_if_ordered(edition.table, known, edition.spec)
    given = KnownColumn.of(edition, known)
    if (given.low < 0).all():
        raise TableError(f"The column {quoted(known)} is empty. Name the one that holds grades.")
    return given


def _differences(edition: Edition, lower: int, higher: int) -> list[Difference]:
    below, above = for_json(edition.plain[[lower, higher]].rows(named=True))
    return [
        Difference(column=name, lower=below[name], higher=above[name])
        for name, column in edition.spec.columns.items()
        if below[name] != above[name]
        and not (column.in_middle(below[name]) and column.in_middle(above[name]))
    ]
