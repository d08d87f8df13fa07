"""What other cuts do to the grades of the answers and of the rows."""

from collections import Counter
from collections.abc import Iterable

from monograde.project.editions.renames import Renames
from monograde.project.log.casebook import Casebook
from monograde.project.shapes import Move, Regraded


def regraded(before: Casebook, after: Casebook, renames: Renames) -> Regraded:
    """A grade that only has a new name has not moved."""

    def moves(pairs: Iterable[tuple[str, str]]) -> list[Move]:
        counts = ((renames.grade(old), new, n) for (old, new), n in Counter(pairs).most_common())
        return [Move(old=old, new=new, count=n) for old, new, n in counts if old != new]

    old, new = ({e.number: e.grade for e in book.standing("answer")} for book in (before, after))
    answers = ((was, now) for n, was in old.items() if was and (now := new.get(n)))
    same_rows = after.edition.is_stored_like(before.edition)
    rows = moves(zip(_grades(before), _grades(after), strict=True)) if same_rows else None
    return Regraded(answers=moves(answers), rows=rows)


def _grades(book: Casebook) -> Iterable[str]:
    return map(book.spec.grades.__getitem__, book.learner.grading().grade.tolist())
