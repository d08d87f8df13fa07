"""A casebook's rules."""

from monograde.handover.fields import make_fields
from monograde.handover.rules import PartRules, Rules, make_rules
from monograde.project.log.casebook import Casebook


def rules(book: Casebook) -> Rules | PartRules:
    if not book.parts:
        return own_rules(book)
    edition, reader = book.edition, book.learner.cases.coding.reader
    fields = make_fields(edition.table, edition.plain, reader, edition.look)
    return PartRules({name: own_rules(own) for name, own in book.parts.items()}, book.spec, fields)


def own_rules(book: Casebook) -> Rules:
    """Of a flat project, or of one part."""
    edition = book.edition
    return make_rules(book.learner, edition.table, edition.spec, edition.look, edition.ids)
