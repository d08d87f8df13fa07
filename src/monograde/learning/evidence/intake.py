"""From what a caller gives to entries of the log. Whatever is wrong is refused here."""

from collections.abc import Iterable, Mapping
from dataclasses import replace
from datetime import date, datetime, time
from numbers import Real
from typing import Any

import numpy as np
import polars as pl

from monograde.errors import MonogradeError, SpecError
from monograde.learning.evidence.log import (
    Answer,
    Case,
    LogEntry,
    Number,
    Reason,
    Skip,
    StatedRule,
    Values,
)
from monograde.tables.cells import CellError
from monograde.tables.coding import Cases, Coding
from monograde.tables.column import Column
from monograde.tables.corners import rank_together, unknown_cells
from monograde.tables.cuts import finite
from monograde.tables.frames import as_cell
from monograde.tables.look import Look
from monograde.tables.names import column_key, find_name, listed, match_key, quoted
from monograde.tables.scales import SameScale
from monograde.tables.values import ValueReader

BLANK = "blank"  # in a rule's condition

Columns = Iterable[str | int] | str | None


def checked(entry: LogEntry, table: Cases, grades: tuple[str, ...]) -> LogEntry:
    """The entry in plain types, if its row and grades exist."""
    if not isinstance(entry, LogEntry):
        raise MonogradeError(f"{entry!r} is no entry.", remedy="Give an Answer or a Skip.")
    if isinstance(entry, Skip):
        return Skip(_case(entry.row, table))
    row = -1 if isinstance(entry, StatedRule) else _case(entry.row, table)
    by = None if entry.by is None else str(entry.by)
    if isinstance(entry, Number):
        return Number(row, finite(entry.number), by, bool(entry.peeked))
    low, high = (_index(end, len(grades), "grade") for end in (entry.low, entry.high))
    if low > high:
        raise MonogradeError(
            f"The range {grades[low]}..{grades[high]} runs backwards.",
            remedy="Give the lower grade first.",
        )
    if isinstance(entry, Answer):
        return Answer(row, low, high, by, bool(entry.peeked))
    if (low > 0) == (high < len(grades) - 1):
        raise MonogradeError(f'{entry!r} must say either "at least" or "at most" some grade.')
    if isinstance(entry, Reason):
        return Reason(row, low, high, by, column_names(entry.columns, table.coding))
    when = tuple((column_names([n], table.coding)[0], value) for n, value in entry.when)
    return StatedRule(when, low, high, by)


def reasons_for(
    answer: Answer, raised_by: Columns, capped_by: Columns, table: Cases, n_grades: int
) -> list[Reason]:
    """The reasons that say more than the answer does.

    Nothing is needed to reach the lowest grade, or to stay under the highest; and to name every
    column only repeats the answer.
    """
    row, low, high, by, _ = answer
    coding, top, reasons = table.coding, n_grades - 1, []
    for named, ends in ((raised_by, (low, top)), (capped_by, (0, high))):
        if columns := column_names(named, coding):
            _refuse_blanks(_alone(row, table), columns)
            if ends != (0, top) and len(columns) < len(coding.scales):
                reasons.append(Reason(row, *ends, by, columns))
    return reasons


def case_values(given: Mapping[Any, Any], coding: Coding, look: Look) -> Values:
    """A case that is in no row: its columns, and then its formulas' other inputs.

    Its values are read as a new row's. Formulas are worked out, and other keys are ignored.
    """
    if not coding.named:
        given = {column_names([key], coding)[0]: value for key, value in _widened(given).items()}
    reader, sources = coding.reader, coding.reader.formulas.sources
    key = column_key(sources)
    keys = {key(name): name for name in given}
    if missing := [name for name in sources if key(name) not in keys]:
        raise SpecError(
            f"The case has no value for {listed(missing)}.",
            remedy="Give every column of the spec, and for a formula its inputs. An empty value, "
            "or None, is a blank.",
        )

    def read(columns: Mapping[str, Column]) -> dict[str, Any]:
        own = replace(reader, columns=columns)
        return {n: _plain_value(n, given[keys[key(n)]], own, look, "The case") for n in columns}

    values = read(sources)
    amounts = {name: pl.Series([value]) for name, value in read(reader.formulas.inputs).items()}
    values |= {name: cells.item() for name, cells in reader.work_out(amounts).items()}
    return tuple((name, values[name]) for name in {**reader.columns, **sources})


def column_names(named: Columns, coding: Coding) -> tuple[str, ...]:
    """Ordered columns, given by name or position, in the spec's spelling and order."""
    names = list(coding.scales)
    if isinstance(named, str | Real):
        named = [named]
    found = {
        find_name(names, name, "spec")
        if isinstance(name, str)
        else names[_index(name, len(names), "column position")]
        for name in (() if named is None else named)
    }
    return tuple(name for name in names if name in found)


def rule_conditions(when: Mapping[Any, Any], coding: Coding, look: Look) -> Values:
    """A rule's columns, each with its plain value. Values are read as a new row's would be.

    None, or the word "blank" unless the column has such a level, is a blank.
    """
    if not isinstance(when, Mapping):
        raise SpecError(
            f"A rule's conditions map columns to values, which {when!r} does not.",
            remedy='Write them like {"debt": 5000}.',
        )
    if not when:
        raise SpecError(
            "A rule needs at least one condition.", remedy="Give a column and its value."
        )
    found: dict[str, Any] = {}
    for column, typed in (when if coding.named else _widened(when)).items():
        (name,) = column_names([column], coding)
        if name in found:
            raise SpecError(f"The rule names {quoted(name)} twice.", remedy="Give it one value.")
        scale, own = coding.scales[name], coding.reader.columns[name]
        values = scale.codes if isinstance(scale, SameScale) else {}
        if typed is None or match_key(typed) in {BLANK} - {*values, *map(match_key, own.words)}:
            found[name] = None
            continue
        found[name] = value = _plain_value(name, typed, coding.reader, look, "The rule")
        if value is None and not own.blank:
            raise SpecError(
                f"The rule gives {quoted(name)} no value.",
                remedy=f'Give one, or "{BLANK}" for the cases that have none.',
            )
        if isinstance(scale, SameScale) and match_key(value) not in values:
            raise SpecError(f"No row has the value {quoted(value)} in {quoted(name)}.")
    return tuple((name, found[name]) for name in coding.scales if name in found)


def _plain_value(name: str, typed: Any, reader: ValueReader, look: Look, whose: str) -> Any:
    if np.ndim(typed) or isinstance(typed, set | Mapping):
        raise SpecError(
            f"{whose} gives {quoted(name)} several values.",
            remedy="Give one. A rule covers the values beyond it too.",
        )
    try:
        value = look.read(name, as_cell(typed), reader)
    except CellError as error:
        raise error.placed(whose) from None
    return datetime.combine(value, time()) if type(value) is date else value


def _widened(values: Mapping[Any, Any]) -> dict[Any, Any]:
    """An array's single-precision numbers count by their bits, and not by their digits."""
    return {key: float(v) if isinstance(v, np.float32) else v for key, v in values.items()}


def rule_range(
    at_least: int | None, at_most: int | None, grades: tuple[str, ...]
) -> tuple[int, int]:
    """The grades, 0 to k-1, that a rule allows."""
    top = len(grades) - 1
    if (at_least is None) == (at_most is None):
        raise SpecError('A rule says either "at least" a grade or "at most" a grade.')
    low = 0 if at_least is None else _index(at_least, top + 1, "grade")
    high = top if at_most is None else _index(at_most, top + 1, "grade")
    if (low, high) == (0, top):
        said, other, end = ("least", "most", 0) if at_most is None else ("most", "least", top)
        raise SpecError(
            f"Every case is at {said} {grades[end]}, so the rule would say nothing.",
            remedy=f'Did you mean "at {other} {grades[end]}"?',
        )
    return low, high


def _case(case: Any, table: Cases) -> Case:
    if not isinstance(case, tuple):
        return _index(case, len(table), "row position")
    names = [pair[0] for pair in case if isinstance(pair, tuple) and pair[0] is not None]
    if names[: len(table.coding.scales)] != list(table.coding.scales):
        raise MonogradeError(
            f"{case!r} is no case.",
            remedy="Give a row's position, or a pair (column, value) for each column in turn.",
        )
    return case


def _refuse_blanks(case: Cases, columns: tuple[str, ...]) -> None:
    for name, unknown in zip(case.coding.scales, unknown_cells(case)[0], strict=True):
        if unknown and name in columns:
            raise SpecError(
                f"The case is blank in {quoted(name)}, so that column accounts for nothing.",
                remedy="Name columns in which it has a value.",
            )


def _alone(case: Case, table: Cases) -> Cases:
    if isinstance(case, tuple):
        return rank_together(table, [dict(case)])[1]
    return table.take(np.array([case]))


def _index(value: Any, size: int, name: str) -> int:
    number = type(value) is int or isinstance(value, Real | np.bool_)
    if number and 0 <= value < size and value == int(value):
        return int(value)
    raise MonogradeError(
        f"{value!r} is no {name} here.", remedy=f"Give a whole number from 0 to {size - 1}."
    )
