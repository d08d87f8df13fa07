"""A casebook's scorecard: fitted, edited by hand, signed, or revised. Each goes part by part."""

from collections.abc import Callable, Iterator, Mapping
from dataclasses import replace
from os import PathLike
from typing import Any

import numpy as np

from monograde.errors import MonogradeError, ProjectError
from monograde.handover.fields import Field
from monograde.handover.scorecard import Scorecard, form_for
from monograde.handover.scorecard.breaches import breach
from monograde.handover.scorecard.document import Columns
from monograde.handover.scorecard.sections import joined
from monograde.handover.scorecard.structure import LAST, Structure
from monograde.handover.scorecard.yardstick import Yardstick
from monograde.project.log.casebook import Casebook
from monograde.project.log.signatures import signed_card
from monograde.project.log.words import REFIT
from monograde.project.store.outputs import guarded
from monograde.tables import FilePath
from monograde.tables.names import listed, quoted
from monograde.tables.parts import FINAL, label

Given = Scorecard | Mapping[str, Any] | FilePath  # a card, its data, or its file


def scorecard(book: Casebook) -> Scorecard:
    """The signed one, or else the default fit."""
    return book.once(signed_card) or book.once(_fitted)


def chosen(
    book: Casebook, card: Given | None, terms: int | None, revise: bool, fresh: bool
) -> Scorecard:
    if fresh or terms is not None:
        if card is not None or revise:
            raise ProjectError(
                "A scorecard is either fitted afresh, or made from another one.",
                remedy="Give --fresh and --terms without --card and --revise.",
                setting="fresh",
            )
        return book.once(_fitted) if terms is None else _fitted(book, terms)
    if revise:
        return _revised(book, card)
    return scorecard(book) if card is None else edited(book, card)


def write(
    make: Callable[[], Scorecard],
    out: FilePath,
    format: str | None,
    dialect: str | None,
    reasons: bool,
    force: bool,
) -> Scorecard:
    form = form_for(out, format)
    with guarded(out, force=force) as draft:
        draft.write_bytes((card := make()).file_bytes(form, dialect, reasons))
    return card


def edited(book: Casebook, given: Given) -> Scorecard:
    """The card as this project reads its columns, measured anew. It must obey the stated rules."""
    return checked(book, _adopted(book, given), given)


def checked(book: Casebook, card: Scorecard, given: Given | None = None) -> Scorecard:
    """Measured anew, if it obeys the stated rules. `given` is where it came from."""
    if broken := next(broken_rules(book, card), None):
        raise ProjectError(
            f"This scorecard breaks a stated rule: {broken}.",
            place=_place(given),
            remedy="Put the rule on the card with `scorecard --revise`, or withdraw the rule.",
            setting="revise",
        )
    marked = {name: _marked(own, card.sections[name]) for name, own in sections(book).items()}
    return _by_section(book, lambda name, own: yardstick(own).measured(marked[name]))


def yardstick(book: Casebook) -> Yardstick:
    return book.once(_yardstick)


def sections(book: Casebook) -> dict[str, Casebook]:
    return {label(name): own for name, own in book.parts.items()} or {LAST: book}


def broken_rules(book: Casebook, card: Structure) -> Iterator[str]:
    """Each stated rule that the card can go against, with a case."""
    for name, own in sections(book).items():
        empty, where = yardstick(own).empty, f"in the part {quoted(name)}, " * bool(book.parts)
        section = replace(card.sections[name], columns=empty.columns, agreement=None)
        yield from (where + found for rule in empty.overrides if (found := breach(section, rule)))


def misfit(book: Casebook, card: Structure) -> str | None:
    """Why the card, as it is, cannot be held against this project's spec."""
    if set(card.sections) != set(books := sections(book)):
        return f"the project's parts are {listed(books)}"
    for name, own in books.items():
        section, columns = card.sections[name], yardstick(own).columns
        if section.grades != own.spec.grades:
            return f"the project's grades are {listed(own.spec.grades)}"
        by_name = {each.column: each for each in columns}
        for each in section.fields:
            if each.column not in by_name:
                return f"the project has no column {quoted(each.column)}"
            if each.reading != _as_known_to(each, by_name[each.column]).reading:
                return f"the project orders or reads {quoted(each.column)} in another way"
    return None


def require_fit(book: Casebook, given: Given) -> None:
    """A card's breaks were chosen for its own fields, and may mean something else in others."""
    try:
        card = loaded(given)
    except MonogradeError:  # It has no fields of its own, or a fault that `_adopted` names.
        return
    if cause := misfit(book, card):
        raise ProjectError(
            f"Scorecard {card.fingerprint} no longer fits the spec: {cause}.",
            place=_place(given),
            remedy=REFIT,
            setting="fresh",
        )


def loaded(given: Given, columns: Columns | None = None) -> Scorecard:
    if isinstance(given, str | PathLike):
        return Scorecard.load(given, columns)
    return Scorecard.from_dict(given.to_dict() if isinstance(given, Scorecard) else given, columns)


def is_newer(book: Casebook) -> np.ndarray:
    """For each of its own answers, whether it came after the signed card."""
    since = book.history.signature.number if book.history.signature else book.history.revision
    return np.array([book.counted[i].number > since for i in yardstick(book).answers.entry], bool)


def _place(given: Given | None) -> str:
    return str(given) if isinstance(given, str | PathLike) else ""


def _as_known_to(own: Field, projects: Field) -> Field:
    """Without newer spellings of declared levels. The card refuses those, so it misreads none."""
    column = projects.declared
    known = tuple(pair for pair in column.aliases if pair[0] in dict(own.declared.aliases))
    order = replace(column, aliases=known).to_entry()
    return projects if projects.is_open else replace(projects, order=order)


def _yardstick(book: Casebook) -> Yardstick:
    edition, whole = book.edition, None if book.part is None else yardstick(book.whole)
    table = edition.table, edition.spec, edition.look, edition.plain
    return Yardstick(book.learner, *table, whole, book.part or FINAL)


def _by_section(book: Casebook, make: Callable[[str, Casebook], Structure]) -> Scorecard:
    made = {name: Scorecard.of(make(name, own)) for name, own in sections(book).items()}
    return yardstick(book).measured(Scorecard.of(joined(made))) if book.parts else made[LAST]


def _fitted(book: Casebook, terms: int | None = None) -> Scorecard:
    from monograde.handover.scorecard.fitting.making import fitted  # It loads SciPy's solvers.

    if book.parts and terms is None:  # A part that has no new answers keeps its card.
        return _by_section(book, lambda _, own: own.once(_fitted))
    return _by_section(book, lambda _, own: fitted(yardstick(own), terms))


def _marked(book: Casebook, section: Structure) -> Structure:
    """Only a rule that the project states may say that it is stated."""
    stated = {rule.gist for rule in yardstick(book).empty.overrides}
    rules = tuple(replace(rule, stated=rule.gist in stated) for rule in section.overrides)
    return replace(section, overrides=rules)


def _adopted(book: Casebook, given: Given) -> Scorecard:
    """With the project's columns."""
    card = loaded(given, {name: yardstick(own).columns for name, own in sections(book).items()})
    made = {}
    for name, own in sections(book).items():
        section, empty = card.sections[name], yardstick(own).empty
        if section.grades != empty.grades:
            raise ProjectError(
                f"This scorecard's grades are {listed(section.grades)}, and the project's are "
                f"{listed(empty.grades)}.",
                remedy="Give it the project's grades, and a cut-off for each but the lowest.",
            )
        section = replace(section, file=empty.file, decimal=empty.decimal)
        made[name] = section.reading(empty.columns)
    return Scorecard.of(joined(made) if book.parts else made[LAST])


def _revised(book: Casebook, given: Given | None) -> Scorecard:
    from monograde.handover.scorecard.fitting.revising import revised

    if given is None and (given := book.once(signed_card)) is None:
        raise ProjectError(
            "No scorecard is signed, so there is none to revise.",
            remedy="`monograde sign` signs one. Without --revise, it is fitted afresh.",
            setting="revise",
        )
    require_fit(book, given)
    card = _adopted(book, given)

    def section(name: str, own: Casebook) -> Structure:
        """A withdrawn rule stays as the card's own, but answers that it overruled count again."""
        was, agreed = card.sections[name], yardstick(own).agreed
        now = _marked(own, was)
        rules = zip(now.overrides, was.overrides, strict=True)
        rest = replace(now, overrides=tuple(r for r, old in rules if r.stated or not old.stated))
        return revised(now, yardstick(own), ~agreed(now) & ~agreed(rest) & ~is_newer(own))

    made = {name: section(name, own) for name, own in sections(book).items()}
    return checked(book, Scorecard.of(joined(made) if book.parts else made[LAST]))
