"""A casebook's rules and its scorecard."""

from monograde.handover.fields import make_fields
from monograde.handover.rules import PartRules, Rules, make_rules
from monograde.handover.scorecard import Scorecard, form_for
from monograde.project.log.casebook import Casebook
from monograde.project.store.outputs import guarded
from monograde.tables import FilePath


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


def scorecard(book: Casebook) -> Scorecard:
    return book.once(_fitted)


def write_scorecard(
    book: Casebook, out: FilePath, format: str | None, dialect: str | None, force: bool
) -> None:
    form = form_for(out, format)
    with guarded(out, force=force) as draft:
        draft.write_bytes(scorecard(book).file_bytes(form, dialect))


def _fitted(book: Casebook) -> Scorecard:
    from monograde.handover.scorecard.fitting import make_scorecard  # It loads SciPy's solvers.

    edition = book.edition
    if book.parts:
        from monograde.handover.scorecard.fitting.hierarchies import join_scorecards

        cards = {name: scorecard(part) for name, part in book.parts.items()}
        return join_scorecards(cards, book.hierarchy, edition.table, edition.look, edition.plain)
    return make_scorecard(book.learner, edition.table, edition.spec, edition.look, edition.plain)
