"""How one scorecard differs from another, term by term."""

from collections.abc import Iterator
from itertools import groupby

from monograde.figures import counted
from monograde.findings import Edit
from monograde.handover.scorecard.bands import Bands
from monograde.handover.scorecard.structure import ColumnPoints, Structure
from monograde.handover.scorecard.text import band_labels, phrasing, points_line, rule_line
from monograde.handover.words import word


def changes(old: Structure, new: Structure) -> list[Edit]:
    if not (old.parts or new.parts):
        return _of_section(old, new)
    found = []
    for name in dict.fromkeys([*old.sections, *new.sections]):
        if name in old.sections and name in new.sections:
            for own in _of_section(old.sections[name], new.sections[name]):
                found.append(own | {"text": f"In the part {word(name)}: {own['text']}"})
        else:
            said = f"{'New part' if name in new.sections else 'Part dropped'}: {word(name)}"
            found.append(Edit(kind="part", column=name, text=said))
    return found


def _of_section(old: Structure, new: Structure) -> list[Edit]:
    found: list[Edit] = []

    def note(kind: str, texts: list[str] | Iterator[str], column: str | None = None) -> None:
        found.extend(Edit(kind=kind, column=column, text=text) for text in texts)

    if old.grades != new.grades:
        before, after = (", ".join(map(word, card.grades)) for card in (old, new))
        note("grades", [f"The grades were {before}, and are now {after}"])
    for name in dict.fromkeys([*old.by_column, *new.by_column]):
        fields = [card.by_column[name] for card in (old, new) if name in card.by_column]
        if otherwise := fields[0].reading != fields[-1].reading:
            note("reading", [f"{word(name)} is ordered or read in another way"], name)
        note("points", _points(old, new, name, otherwise), name)
    note("cutoff", _cutoffs(old, new))
    note("rule", _rules(old, new))
    return found


def _points(old: Structure, new: Structure, column: str, otherwise: bool) -> Iterator[str]:
    one, other = (next((p for p in c.points if p.column == column), None) for c in (old, new))
    if one and other and not otherwise:
        yield from _bands(new, one, other)
        return
    if one:
        yield f"Points dropped for {word(column)}: {points_line(old, one)}"
    if other:
        yield f"New points for {word(column)}: {points_line(new, other)}"


def _bands(card: Structure, old: ColumnPoints, new: ColumnPoints) -> Iterator[str]:
    bands = Bands.told_by(card.by_column[new.column], [*old.tests(), *new.tests()])
    labels = band_labels(bands, phrasing(card))
    for label, was, now in zip(labels, old.by_band(bands), new.by_band(bands), strict=True):
        if was != now:
            yield f"{word(new.column)}, {label}: {counted(int(now), 'point')}, where it had {was}"


def _cutoffs(old: Structure, new: Structure) -> Iterator[str]:
    before = dict(zip(old.grades[1:], old.cutoffs, strict=True))
    for grade, cutoff in zip(new.grades[1:], new.cutoffs, strict=True):
        if before.get(grade, cutoff) != cutoff:
            was, now = ("none" if each is None else each for each in (before[grade], cutoff))
            yield f"The cut-off for {word(grade)}: {now}, where it was {was}"


def _rules(old: Structure, new: Structure) -> Iterator[str]:
    before, after = ({rule.gist: rule for rule in card.overrides} for card in (old, new))
    yield from (f"Rule dropped: {rule_line(old, r)}" for g, r in before.items() if g not in after)
    yield from (f"New rule: {rule_line(new, r)}" for g, r in after.items() if g not in before)

    def runs(card: Structure) -> list[set[object]]:
        """Among rules that all raise, or all lower, the order does not matter."""
        kept = (rule for rule in card.overrides if rule.gist in before and rule.gist in after)
        return [{rule.gist for rule in run} for _, run in groupby(kept, lambda rule: rule.bound)]

    if runs(old) != runs(new):
        yield "The rules apply in another order"
