"""The scorecard in words: as parts that a page can lay out, and as one page of text."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from typing import TypedDict

from monograde.figures import counted
from monograde.handover.scorecard.structure import LAST, Agreement, ColumnPoints, Structure
from monograde.handover.words import Phrasing, either, word

WIDTH = 100
WORKING = "Work out these. A blank input or 0/0 gives a blank; anything else over 0 is infinite:"
LONGEST_LABEL = 24  # a longer name of a column does not widen the others


class Band(TypedDict):
    label: str  # "under 20", "from 20", "fair or good", "blank"
    points: int


class Banded(TypedDict):
    column: str
    bands: list[Band]


class Cutoff(TypedDict):
    grade: str
    label: str  # "40 to 59 points"


class Overriding(TypedDict):
    bound: str  # "at least" or "at most"
    grade: str
    conditions: list[str]
    stated: bool


class Outline(TypedDict):
    """A scorecard with every part in the user's words."""

    grades: list[str]
    agreement: str
    formulas: list[str]  # "burden = amount / income"
    points: list[Banded]
    cutoffs: list[Cutoff]  # the highest grade first
    overrides: list[Overriding]  # in the order in which they apply
    stand_ins: list[str]  # "income 35,000": what a blank counts as in rules that are not stated
    unused: list[str]
    parts: list[tuple[str, "Outline"]]  # under headings. A hierarchy has no points of its own


def outline(card: Structure) -> Outline:
    say = Phrasing(card.by_column, card.decimal)
    return Outline(
        grades=list(card.grades),
        agreement=_agreement(card.agreement) + _never_given(card.sections[LAST]),
        formulas=[f"{word(f.column)} = {f.declared.formula}" for f in card.fields if f.inputs],
        points=[Banded(column=each.column, bands=_bands(each, say)) for each in card.points],
        cutoffs=list(_cutoffs(card)),
        overrides=[
            Overriding(
                bound=rule.bound,
                grade=rule.grade,
                conditions=say.conditions(
                    replace(test, or_blank=False)
                    if test.column in card.stand_ins and not rule.stated
                    else test
                    for test in rule.conditions
                ),
                stated=rule.stated,
            )
            for rule in card.overrides
        ],
        stand_ins=[
            f"{word(name)} {say.value(name, value)}" for name, value in card.stand_ins.items()
        ],
        unused=list(card.unused),
        parts=[(_heading(name), outline(section)) for name, section in card.parts.items()],
    )


def as_text(card: Structure) -> str:
    parts = outline(card)
    lines = _filled("Grades, lowest first: ", [word(grade) for grade in card.grades], ", ")
    lines += [parts["agreement"], ""]
    if card.parts:
        lines.append("Work out each part in turn. A later one takes the grades of earlier ones.")
        for name, section in card.parts.items():
            heading = _heading(name)
            lines += ["", "", heading, "-" * min(len(heading), WIDTH), as_text(section)]
        return "\n".join(lines)
    if parts["formulas"]:
        lines += [WORKING, *(f"  {' '.join(line.split())}" for line in parts["formulas"]), ""]
    if card.points:
        lines.append("Add up the points:")
        names = [word(each.column) for each in card.points]
        width = max((len(name) for name in names if len(name) <= LONGEST_LABEL), default=0)
        for name, each in zip(names, parts["points"], strict=True):
            bands = [f"{band['label']}: {band['points']}" for band in each["bands"]]
            lines += _filled(f"  {name:<{width}}  ", bands, " | ")
        cutoffs = [f"{cutoff['label']}: {word(cutoff['grade'])}" for cutoff in parts["cutoffs"]]
        lines += ["", "The total gives the grade:", *_filled("  ", cutoffs, " | ")]
    else:
        start = "Start from" if card.overrides else "Every case gets"
        lines.append(f"{start} the grade {word(parts['cutoffs'][0]['grade'])}.")
    if card.overrides:
        lines += ["", "Then apply these rules, in order:"]
    for rule in parts["overrides"]:
        lead = f"  {'Stated: ' + rule['bound'] if rule['stated'] else rule['bound'].capitalize()}"
        lines += _filled(f"{lead} {word(rule['grade'])} if ", rule["conditions"], " and ")
    if card.stand_ins:
        which = "the rules that are not stated" if card.overrides[-1].stated else "these rules"
        lines += _filled(f"  In {which}, a blank counts as: ", parts["stand_ins"], " | ")
    if card.unused:
        names = [word(name) for name in card.unused]
        listing = f"Not used: {', '.join(names)}."
        lines += [
            "",
            listing if len(listing) <= WIDTH else f"{len(names)} other columns are not used.",
        ]
    return "\n".join(lines)


def _heading(part: str) -> str:
    return "The final grade" if part == LAST else f"The part {word(part)}"


def _filled(lead: str, items: Sequence[str], joint: str) -> list[str]:
    """The items after `lead`, on as few lines as hold them. No item is split."""
    lines = [lead + items[0]]
    for item in items[1:]:
        if len(lines[-1] + joint + item + joint.rstrip()) <= WIDTH:
            lines[-1] += joint + item
        else:
            lines[-1] += joint.rstrip()
            lines.append(" " * min(len(lead), LONGEST_LABEL + 4) + item)
    return lines


def _agreement(found: Agreement) -> str:
    if found.rows_agreeing == found.rows:
        share = "all"
    else:
        share = f"{min(found.rows_agreeing / found.rows, 0.999):.1%} of"
    rows = counted(found.rows, "row" if found.rows == found.table_rows else "sampled row")
    if not found.answers:
        return f"It gives the predicted grade on {share} {rows}. No answer stands behind it yet."
    answers = f"{found.answers_agreeing:,} of {counted(found.answers, 'answer')}"
    return f"It gives the predicted grade on {share} {rows}, and agrees with {answers}."


def _never_given(card: Structure) -> str:
    given = {card.grades[grade] for grade, _ in card.ranges()}
    given |= {rule.grade for rule in card.overrides}
    others = [word(grade) for grade in card.grades if grade not in given]
    return f" It never gives {either(others)}." if others else ""


def _bands(each: ColumnPoints, say: Phrasing) -> list[Band]:
    field = say.fields[each.column]
    if each.levels:
        groups: dict[int, list[str]] = {}
        for level, points in zip(each.levels, each.points, strict=True):
            groups.setdefault(points, []).append(level)
        labelled = [(either(say.levels(each.column, groups[p])), p) for p in sorted(groups)]
    else:
        limits = [say.value(each.column, limit) for limit in each.breaks]
        labels = [f"from {limit}" for limit in limits]
        if field.holds == "truth" and each.breaks == (1,):
            labels = ["FALSE", "TRUE"]
        elif limits:
            labels.insert(0, f"{'before' if field.holds == 'date' else 'under'} {limits[0]}")
        labelled = list(zip(labels or ["any value"], each.points, strict=True))
    if not field.is_part:
        labelled.append(("blank or unlisted" if field.is_open else "blank", each.blank))
    return [Band(label=label, points=points) for label, points in labelled]


def _cutoffs(card: Structure) -> Iterator[Cutoff]:
    above = None
    for grade, least in card.ranges():
        if least is None:
            label = "any total" if above is None else f"under {above}"
        elif above is None:
            label = f"{least} or more"
        else:
            label = str(least) if above == least + 1 else f"{least} to {above - 1}"
        yield Cutoff(grade=card.grades[grade], label=label)
        above = least
