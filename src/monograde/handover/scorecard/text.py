"""The scorecard in words: as parts that a page can lay out, and as one page of text."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import replace
from itertools import pairwise
from typing import TypedDict

from monograde.figures import counted
from monograde.handover.conditions import as_limit
from monograde.handover.scorecard.bands import Bands
from monograde.handover.scorecard.structure import LAST, ColumnPoints, Override, Structure
from monograde.handover.words import Phrasing, either, word
from monograde.tables.names import quoted

WIDTH = 100
WORKING = "Work out these. A blank input or 0/0 gives a blank; anything else over 0 is infinite:"
COSTS = "Expected loss of accuracy against the model, in percentage points"
LONGEST_LABEL = 24  # a longer name of a column does not widen the others


class Band(TypedDict):
    label: str  # "under 20", "20 to under 35", "fair or good", "blank"
    points: int


class Banded(TypedDict):
    column: str
    bands: list[Band]


class Cutoff(TypedDict):
    grade: str
    label: str  # "40 to 59"


class Overriding(TypedDict):
    bound: str  # "at least" or "at most"; or "" if that leaves only this grade
    grade: str
    conditions: list[str]
    stated: bool


class Outline(TypedDict):
    """A scorecard with every part in the user's words."""

    grades: list[str]
    name: str  # "Scorecard 3f9a12c0, with 9 terms"
    agreement: str
    by_grade: list[str]  # "decline 248 of 293": its agreement on the rows of each predicted grade
    formulas: list[str]  # "burden = amount / income"
    points: list[Banded]
    cutoffs: list[Cutoff]  # the highest grade first
    overrides: list[Overriding]  # in the order in which they apply
    unused: list[str]
    costs: list[str]  # "5 terms: 3.1", for itself and for cards of other lengths
    parts: list[tuple[str, "Outline"]]  # of a hierarchy: each section, with its heading


def outline(card: Structure) -> Outline:
    say, found = phrasing(card), card.agreement
    counts = zip(card.grades, found.agreeing, found.predicted, strict=False) if found else ()
    inputs = {each.column for field in card.fields for each in field.inputs}
    return Outline(
        grades=list(card.grades),
        name=f"Scorecard {card.fingerprint}, with {counted(card.terms, 'term')}",
        agreement=" ".join([_agreement(card) + _never_given(card), *_unseen(card)]),
        by_grade=[f"{word(grade)} {same:,} of {rows:,}" for grade, same, rows in counts if rows],
        formulas=[f"{word(f.column)} = {f.declared.formula}" for f in card.fields if f.inputs],
        points=[Banded(column=each.column, bands=_bands(each, say)) for each in card.points],
        cutoffs=list(_cutoffs(card)),
        overrides=[_overriding(card, rule, say) for rule in card.overrides],
        unused=[name for name in card.unused if name not in inputs],
        costs=_costs(card),
        parts=[(_heading(name), outline(section)) for name, section in card.parts.items()],
    )


def as_text(card: Structure) -> str:
    parts = outline(card)
    lead = f"{parts['name']}. Grades, lowest first: "
    lines = [*_filled(lead, [word(grade) for grade in card.grades], ", "), parts["agreement"]]
    if parts["by_grade"]:
        lines += _filled("By predicted grade: ", parts["by_grade"], " | ")
    lines.append("")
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
            lines += _filled(f"  {name:<{width}}  ", _labelled(each["bands"]), " | ")
        cutoffs = [f"{cutoff['label']}: {word(cutoff['grade'])}" for cutoff in parts["cutoffs"]]
        lines += ["", "The total gives the grade:", *_filled("  ", cutoffs, " | ")]
    else:
        start = "Start from" if card.overrides else "Every case gets"
        lines.append(f"{start} the grade {word(parts['cutoffs'][0]['grade'])}.")
    if card.overrides:
        lines += ["", "Then apply these rules, in order:"]
    for number, rule in enumerate(parts["overrides"], 1):
        lines += _filled(f"  {number}. {_lead(rule)}", rule["conditions"], " and ")
        lines[-1] += " (stated)" * rule["stated"]
    if unused := parts["unused"]:
        listing = f"Not used: {', '.join(map(word, unused))}."
        others = f"{len(unused)} other columns are not used."
        lines += ["", listing if len(listing) <= WIDTH else others]
    if parts["costs"]:
        lines += ["", f"{COSTS}:", *_filled("  ", parts["costs"], " | ")]
    return "\n".join(lines)


def phrasing(card: Structure) -> Phrasing:
    """A limit is round, so it needs none of the decimals that its column always shows."""
    fields = {
        name: replace(each, format=re.sub(r"(?<=0)\.0+", "", each.format))
        if each.holds == "number"
        else each
        for name, each in card.by_column.items()
    }
    return Phrasing(fields, card.decimal)


def points_line(card: Structure, each: ColumnPoints) -> str:
    return " | ".join(_labelled(_bands(each, phrasing(card))))


def rule_line(card: Structure, rule: Override) -> str:
    said = _overriding(card, rule, phrasing(card))
    return _lead(said) + " and ".join(said["conditions"])


def band_labels(bands: Bands, say: Phrasing) -> list[str]:
    """One for each band, the blanks' too."""
    field = bands.field
    if field.holds == "level":
        labels = [say.levels(field.column, [level])[0] for level in bands.levels]
        return [*labels, "blank or unlisted" if field.is_open else "blank"]
    if field.holds == "truth" and bands.edges in (((1, False),), ((0, True),)):
        return ["FALSE", "TRUE", "blank"]
    under, over, less, more = ("under", "over", "less", "more")
    if field.holds == "date":
        under, over, less, more = ("before", "after", "earlier", "later")
    ends = [(say.value(field.column, as_limit(edge)), below) for edge, below in bands.edges]
    if not ends:
        return ["any value", "blank"]
    (first, within), (last, beyond) = ends[0], ends[-1]
    labels = [f"{first} or {less}" if within else f"{under} {first}"]
    for (low, opens), (high, closes) in pairwise(ends):
        start, end = f"{over} {low}" if opens else low, high if closes else f"{under} {high}"
        labels.append(low if low == high else f"{start} to {end}")
    return [*labels, f"{over} {last}" if beyond else f"{last} or {more}", "blank"]


def _unseen(card: Structure) -> list[str]:
    return [
        f"It names {either([*map(quoted, levels)])} in {word(name)}, which no row of the table has."
        for name, levels in (card.agreement.unseen if card.agreement else {}).items()
    ]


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


def _agreement(card: Structure) -> str:
    if (found := card.agreement) is None:
        return "This version of it has not been measured."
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
    card = card.sections[LAST]
    given = {card.grades[grade] for grade, _ in card.ranges()}
    given |= {rule.grade for rule in card.overrides}
    others = [word(grade) for grade in card.grades if grade not in given]
    return f" It never gives {either(others)}." if others else ""


def _costs(card: Structure) -> list[str]:
    if (found := card.agreement) is None or not (found.cost or found.other_lengths):
        return []
    costs = [(other.terms, "", other.cost) for other in found.other_lengths]
    costs.append((card.terms, " (this card)", found.cost))
    return [f"{counted(terms, 'term')}{note}: {cost:.1f}" for terms, note, cost in sorted(costs)]


def _bands(each: ColumnPoints, say: Phrasing) -> list[Band]:
    *labels, blank = band_labels(Bands.told_by(say.fields[each.column], each.tests()), say)
    if each.levels:
        groups: dict[int, list[str]] = {}
        for level, points in zip(each.levels, each.points, strict=True):
            groups.setdefault(points, []).append(level)
        labelled = [(either(say.levels(each.column, groups[p])), p) for p in sorted(groups)]
    else:
        labelled = list(zip(labels, each.points, strict=False))
    if not say.fields[each.column].is_part:
        labelled.append((blank, each.blank))
    return [Band(label=label, points=points) for label, points in labelled]


def _labelled(bands: list[Band]) -> list[str]:
    return [f"{band['label']}: {band['points']}" for band in bands]


def _overriding(card: Structure, rule: Override, say: Phrasing) -> Overriding:
    *others, last = say.conditions(rule.conditions)
    return Overriding(
        bound="" if rule.grade == card.grades[-rule.raises] else rule.bound,
        grade=rule.grade,
        conditions=[*(said + "," * said.endswith(" or blank") for said in others), last],
        stated=rule.stated,
    )


def _lead(rule: Overriding) -> str:
    return f"{rule['bound']} {word(rule['grade'])} if ".lstrip()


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
