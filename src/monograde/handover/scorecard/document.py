"""The scorecard's JSON, which people edit. What decides the grades comes first, a line for each."""

import json
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import asdict, dataclass, replace
from functools import cache
from itertools import chain, pairwise
from math import isfinite
from typing import Any

from monograde.errors import MonogradeError, SpecError
from monograde.handover.conditions import BLANK, COMPARISONS, Condition
from monograde.handover.drift import Spread
from monograde.handover.fields import Field
from monograde.handover.scorecard.breaches import disorders
from monograde.handover.scorecard.sections import joined, misfits
from monograde.handover.scorecard.structure import LAST, Agreement, ColumnPoints, Structure
from monograde.tables import match_key
from monograde.tables.formulas import names_in, parse
from monograde.tables.names import find_name, listed, quoted

VERSION = 2  # earlier ones are read too
MOST_POINTS = 10**9
ENDS = {"lowest": min, "highest": max}
COMPLAINTS = {
    "unexpected_keyword_argument": "there is no such key",
    "missing": "this key is missing",
    "int_from_float": "it must be a whole number, so scale all points and cut-offs up",
}

Columns = Mapping[str, Sequence[Field]]  # by section


@dataclass
class _Listing:
    """The top of a hierarchy's JSON. Its parts are a list, since their order matters."""

    parts: list[dict[str, Any]]
    agreement: Agreement | None = None
    profile: tuple[Spread, ...] = ()


def as_json(card: Structure) -> str:
    return _written({"scorecard": VERSION} | _data(card), "")


def _data(card: Structure) -> dict[str, Any]:
    own = asdict(replace(card, parts={}))
    figures = {"agreement": card.agreement and asdict(card.agreement), "profile": own["profile"]}
    if card.parts:
        return {"parts": [{"part": n} | _data(each) for n, each in card.parts.items()]} | figures
    points = [_points_entry(each, card.by_column[each.column]) for each in card.points]
    data = {"grades": card.grades, "points": points, "cutoffs": card.cutoffs}
    data |= {"overrides": own["overrides"], "fields": own["columns"]}
    return data | figures | {"file": card.file, "decimal": card.decimal}


def _written(value: Any, indent: str) -> str:
    inner = f"{indent}  "
    if isinstance(value, dict) and ("cutoffs" in value or "parts" in value):
        lines = (f'{inner}"{key}": {_written(own, inner)}' for key, own in value.items())
        return "{\n" + ",\n".join(lines) + f"\n{indent}}}"
    if isinstance(value, list | tuple) and value and isinstance(value[0], dict):
        return "[\n" + ",\n".join(inner + _written(own, inner) for own in value) + f"\n{indent}]"
    return json.dumps(value, ensure_ascii=False)


def _points_entry(each: ColumnPoints, field: Field) -> dict[str, Any]:
    """A blank that stands with the lowest or highest band says so, and follows it when edited."""
    end = field.declared.blank
    blank = end if end and each.blank == ENDS[end](each.points) else each.blank
    bands = {"levels": each.levels, "breaks": each.breaks}
    return {"column": each.column, **bands, "points": each.points, "blank": blank}


def parse_json(text: bytes) -> Any:
    try:
        return json.loads(text)
    except json.JSONDecodeError as error:
        if not error.doc.lstrip().startswith("{"):
            raise _no_scorecard("it is not JSON") from None
        place = f"line {error.lineno}, character {error.colno}"
        raise _faulty(f"it stops being JSON at {place} ({error.msg})") from None
    except (ValueError, RecursionError):
        raise _no_scorecard("it is not JSON") from None


def from_data(data: Any, columns: Columns | None = None) -> Structure:
    """Check a card's data. A project's `columns` take the place of the card's own."""
    if not isinstance(data, dict) or "scorecard" not in data:
        raise _no_scorecard("it lacks the key 'scorecard'")
    if type(version := data["scorecard"]) not in (int, float) or version < 1 or version % 1:
        raise _faulty(f"at scorecard: it must be the format's number, {VERSION}, without quotes")
    if version > VERSION:
        raise MonogradeError(
            f"This scorecard has format {quoted(version)}; the newest known is {VERSION}.",
            remedy="Upgrade monograde.",
        )
    # Version 1 said these of the card as it was fitted, and nothing shows that it still is.
    dropped = ("agreement", "unused", "stand_ins") if version == 1 else ()
    data = {key: own for key, own in data.items() if key not in ("scorecard", *dropped)}
    listing = _typed(_Listing, data) if "parts" in data else _Listing([{"part": LAST} | data])
    names = [str(section.get("part", "")) for section in listing.parts]
    if names[-1:] != [LAST] or len(set(names) - {""}) < len(names):
        raise _faulty(f"each part needs a name of its own, and the last be {quoted(LAST)}")
    if columns is not None and set(names) != set(columns):
        raise _faulty(f"its parts are {listed(names)}, and the project's are {listed(columns)}")
    sections = {}
    for name, own in zip(names, listing.parts, strict=True):
        try:
            sections[name] = _section(own, columns[name] if columns else own.get("fields"))
        except MonogradeError as error:
            where = f": in the part {quoted(name)}, " if "parts" in data else ": "
            error.cause = error.cause.replace(": ", where, 1)
            raise
    card = sections[LAST]
    if "parts" in data:
        card = replace(joined(sections), agreement=listing.agreement, profile=listing.profile)
    if fault := next(
        chain(misfits(card), *map(_faulty_figures, [card, *card.parts.values()])), None
    ):
        raise _faulty(fault)
    return card


def _section(data: dict[str, Any], columns: Any) -> Structure:
    data = {key: own for key, own in data.items() if key not in ("part", "parts", "fields")}
    if isinstance(data.get("points"), list):
        data["points"] = list(map(_with_blank_points, data["points"]))
    card = _respelt(_typed(Structure, data | {"columns": columns}))
    if fault := next(_faults(card), None):
        raise _faulty(fault)
    if disorder := next(disorders(card), None):
        raise MonogradeError(
            f"This scorecard could give a better case a lower grade: {disorder}.",
            remedy="Mend that, or write the scorecard again from its project.",
        )
    return card


def _typed(kind: Any, data: dict[str, Any]) -> Any:
    from pydantic import ValidationError

    try:
        return _adapter(kind).validate_python([data])[0]
    except ValidationError as error:
        raise _faulty(_misshapen(error.errors()[0], data)) from None


@cache
def _adapter(kind: Any) -> Any:
    """For a list, since only that lets a dataclass be given these settings."""
    from pydantic import ConfigDict, TypeAdapter

    return TypeAdapter(list[kind], config=ConfigDict(extra="forbid", coerce_numbers_to_str=True))


def _with_blank_points(entry: Any) -> Any:
    match entry:
        case {"blank": "lowest" | "highest" as end, "points": [*points]}:
            numbers = [number for number in points if isinstance(number, int | float)]
            return entry | {"blank": ENDS[end](numbers, default=0)}
    return entry


def _misshapen(error: Any, part: Any) -> str:
    """Pydantic's first complaint, at a place that a person can find."""
    steps = []
    for step in error["loc"][1:]:
        if isinstance(step, int) and isinstance(part, list):
            part = part[step]
            name = part.get("column") if isinstance(part, dict) else None
            steps.append(quoted(name) if name else f"number {step + 1}")
        elif isinstance(part, dict):
            part = part.get(str(step))
            steps.append("fields" if step == "columns" else str(step))
    return f"at {' > '.join(steps)}: {COMPLAINTS.get(error['type'], error['msg'])}"


def _respelt(card: Structure) -> Structure:
    """With each name in one spelling, and each blank at the end where the spec puts it."""
    fields = {each.column: each for each in card.columns}
    grades = {match_key(grade): grade for grade in card.grades}
    spelt = {
        name: {match_key(level): level for level in each.declared.levels or each.spellings}
        for name, each in fields.items()
    }

    def known(name: str) -> str:
        try:
            return find_name(list(fields), name, "scorecard")
        except SpecError:
            raise _faulty(
                f"the column {quoted(name)} is not among the fields, which are {listed(fields)}"
            ) from None

    def levels(name: str, given: tuple[str, ...]) -> tuple[str, ...]:
        return tuple(spelt[name].setdefault(match_key(level), level) for level in given)

    def condition(test: Condition, raises: bool) -> Condition:
        name = known(test.column)
        value = levels(name, test.value) if isinstance(test.value, tuple) else test.value
        at_that_end = fields[name].declared.blank == ("highest" if raises else "lowest")
        unlisted = test.op == "not in" and fields[name].is_open  # Those count as blanks.
        or_blank = test.or_blank or at_that_end or unlisted
        if BLANK in test.levels and not fields[name].is_open:  # Blanks have a band to themselves.
            value = levels(name, tuple(level for level in test.levels if level != BLANK))
            or_blank = or_blank or test.op == "in"
        return Condition(name, test.op, value, or_blank)

    named = (replace(each, column=known(each.column)) for each in card.points)
    points = tuple(replace(each, levels=levels(each.column, each.levels)) for each in named)
    overrides = tuple(
        replace(
            rule,
            grade=grades.get(match_key(rule.grade), rule.grade),
            conditions=tuple(condition(test, rule.raises) for test in rule.conditions),
        )
        for rule in card.overrides
    )
    return replace(card, points=points, overrides=overrides)


def _faults(card: Structure) -> Iterator[str]:
    """What an edit by hand may have broken, beyond the types. Only the first is to be taken."""
    given = [cutoff for cutoff in card.cutoffs if cutoff is not None]
    if len(card.cutoffs) != len(card.grades) - 1:
        yield "there must be a cut-off for each grade but the lowest"
    if list(card.cutoffs[: len(given)]) != sorted(given):
        yield "the cut-offs must rise, with any null last"
    numbers = [*given, *(number for each in card.points for number in (*each.points, each.blank))]
    if max(map(abs, numbers), default=0) > MOST_POINTS:
        yield f"points and cut-offs must lie within {MOST_POINTS:,} of 0"
    for each in card.fields:
        named = set(names_in(parse(formula))) if (formula := each.declared.formula) else set()
        if named != {used.column for used in each.inputs if used.holds != "level"}:
            yield f"the inputs of {quoted(each.column)} must be the columns that its formula names"
        if any(used.is_part for used in each.inputs):
            yield f"the inputs of {quoted(each.column)} are columns, so `is_part` must be false"
    for number, own in enumerate(card.points):
        yield from _faulty_points(own, card.by_column[own.column])
        if any(other.column == own.column for other in card.points[:number]):
            yield f"{quoted(own.column)} has points twice"
    for number, rule in enumerate(card.overrides, 1):
        if rule.grade not in card.grades:
            yield f"rule {number} gives the unknown grade {quoted(rule.grade)}"
        for test in rule.conditions:
            faults = _faulty_test(test, card.by_column[test.column])
            yield from (f"in rule {number}, {fault}" for fault in faults)


def _faulty_figures(card: Structure) -> Iterator[str]:
    if found := card.agreement:
        counts = found.predicted, found.agreeing, found.given
        whole = all(len(own) == len(card.grades) and min(own) >= 0 for own in counts)
        if not (whole and sum(found.predicted) == sum(found.given) == found.rows > 0):
            yield "the counts in `agreement` do not add up, so delete that key"
    for spread in card.profile:
        name, field = quoted(spread.column), card.by_column.get(spread.column)
        bands = len(spread.edges) + len(spread.levels) + 2
        if len(spread.rows) != bands or sum(spread.rows) < 1 or min(spread.rows) < 0:
            yield f"the profile of {name} must count the rows of each band"
        other = "edges" if field and field.holds == "level" else "levels"
        if field and getattr(spread, other):
            yield f"the profile of {name} must have no {other}"
        if list(spread.edges) != sorted(spread.edges):
            yield f"the edges in the profile of {name} must rise"


def _faulty_points(each: ColumnPoints, field: Field) -> Iterator[str]:
    name = quoted(each.column)
    yield from _faulty_values(field, each.levels, each.breaks)
    if len(each.points) != (bands := len(each.levels) or len(each.breaks) + 1):
        yield f"{name} must have points for each level or band: {bands}, not {len(each.points)}"
    if len(set(each.levels)) < len(each.levels):
        yield f"{name} lists a level twice"
    if lacking := [level for level in field.declared.levels if level not in each.levels]:
        yield f"{name} has no points for {listed(lacking)}"


def _faulty_test(test: Condition, field: Field) -> Iterator[str]:
    name = quoted(test.column)
    if test.op in ("in", "not in") and not isinstance(test.value, tuple):
        yield f"{quoted(test.op)} needs a list of the levels of {name}, in square brackets"
    if test.op in COMPARISONS and field.holds == "level":
        yield f"{name} has levels, so it needs the op 'in' and a list of them"
    yield from _faulty_values(field, test.levels, [test.value] * (test.op in COMPARISONS))


def _faulty_values(field: Field, levels: Sequence[str], limits: Sequence[Any]) -> Iterator[str]:
    name = quoted(field.column)
    if not field.is_open and (unknown := set(levels) - set(field.declared.levels)):
        yield f"{name} has no level {listed(sorted(unknown))}"
    plain = [_plain(field, limit) for limit in limits]
    if None in plain or any(a >= b for a, b in pairwise(plain)):
        kinds = {"date": 'dates like "2024-03-25"', "duration": "seconds"}
        kind = kinds.get(field.holds, "plain numbers")
        yield f"the limits of {name} must be rising values: {kind}"


def _plain(field: Field, limit: Any) -> Any:
    """None if it is no value of this column."""
    try:
        if field.holds == "date":
            return None if field.plain(limit).tzinfo else field.plain(limit)
        endless = field.inputs and limit in ("inf", "-inf")
        return (
            field.plain(limit) if field.holds != "level" and (endless or isfinite(limit)) else None
        )
    except (ValueError, TypeError, OverflowError):
        return None


def _faulty(why: str) -> MonogradeError:
    return MonogradeError(
        f"This scorecard cannot be used: {why}.", remedy="Mend that, and try again."
    )


def _no_scorecard(why: str) -> MonogradeError:
    return MonogradeError(
        f"This is no scorecard: {why}.",
        remedy="Write one with `monograde scorecard PROJECT --format json`.",
        setting="card",
    )
