"""Signed scorecards. An entry holds its card's JSON, under the names of its time."""

from monograde.handover.scorecard import Scorecard
from monograde.handover.scorecard.renaming import Renaming
from monograde.handover.scorecard.structure import Structure
from monograde.project.editions.renames import Renames
from monograde.project.log.casebook import Casebook
from monograde.project.store.entries import Entry


def with_card(draft: Entry, card: Scorecard) -> Entry:
    """`names` are those on which its meaning rests."""
    sections = card.sections.values()
    names = [name for own in sections for name in (*own.grades, *own.by_column)]
    facts = {"card": card.fingerprint, "terms": card.terms, "names": [*dict.fromkeys(names)]}
    return draft._replace(kind="sign").with_facts(**facts, scorecard=card.to_dict())


def card_in(book: Casebook, entry: Entry) -> Scorecard:
    """Under today's names."""
    card = Scorecard.from_dict(entry.facts["scorecard"])
    return renamed(card, book.history.renames_since(entry.number))


def signed_card(book: Casebook) -> Scorecard | None:
    return book.history.signature and card_in(book, book.history.signature)


def renamed(card: Structure, renames: Renames) -> Scorecard:
    renaming = Renaming(renames.column, lambda part, grade: renames.of_part(part).grade(grade))
    return Scorecard.of(renaming.card(card) if renames else card)
