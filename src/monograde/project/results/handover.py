"""A casebook's rules and its scorecard."""

from monograde.handover.rules import Rules, make_rules
from monograde.handover.scorecard import Scorecard, form_for
from monograde.project.log.casebook import Casebook
from monograde.project.store.outputs import guarded
from monograde.tables import FilePath


def rules(book: Casebook) -> Rules:
    return make_rules(book.learner, book.edition.table, book.edition.spec, book.edition.look)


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
    return make_scorecard(book.learner, edition.table, edition.spec, edition.look, edition.plain)
