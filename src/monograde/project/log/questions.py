"""The questions that a casebook has now."""

from collections.abc import Iterable, Iterator, Mapping, Sequence

from monograde.learning.evidence import slips
from monograde.learning.evidence.log import Case, StatedRule
from monograde.project.log.casebook import Casebook
from monograde.project.log.descriptions import clash_message
from monograde.project.shapes import Question, Questions
from monograde.project.store.entries import Entry

Asked = tuple[Casebook, Case]  # a case, in the whole casebook or in one of its parts


def to_ask(book: Casebook, n: int, review: bool, rows_only: bool) -> tuple[list[Asked], int]:
    """Up to `n`. Once nothing new is left, clashes are put again; the count is of the rows that
    those leave open."""

    def askable(cases: Iterable[Asked]) -> list[Asked]:
        return [one for one in dict.fromkeys(cases) if isinstance(one[1], int) or not rows_only]

    cases = askable(_to_review(book) if review else _new(book, n))
    left_open = 0 if cases else open_by_clashes(book)
    if left_open and not review:
        cases = askable(_slipped(book))
    return cases[:n], left_open


def count_in_no_row(book: Casebook, review: bool) -> int:
    """The cases in no row that wait for a review, or else to be put again for their clashes."""
    cases = _to_review(book) if review else _slipped(book)
    return sum(not isinstance(case, int) for _, case in set(cases))


def learning(book: Casebook) -> list[Casebook]:
    """The casebooks whose answers imply others: a hierarchy's parts, or else this one."""
    return list(book.parts.values()) or [book]


def _new(book: Casebook, n: int) -> list[Asked]:
    if not book.whole.parts:
        return [(book, q.row) for q in book.learner.questions(n) if not isinstance(q.row, Mapping)]
    cells = (question.row for question in book.hierarchy.questions(n, book.part))
    return [(book.whole.parts[part], row) for part, row in cells]


def _to_review(book: Casebook) -> list[Asked]:
    cases = ((book.of(entry), book.of(entry).case(entry)) for entry in to_review(book))
    return [(own, case) for own, case in cases if case is not None]


def _slipped(book: Casebook) -> Iterator[Asked]:
    """The likely slips that were not asked again yet."""
    for own in learning(book):
        seen_again = set(own.learner.state.standing.seen_again.tolist())
        cases = (slip.row for slip in own.learner.reconsider() if not isinstance(slip, StatedRule))
        yield from ((own, case) for case in cases if own.log.number(case) not in seen_again)


def as_questions(book: Casebook, cases: Sequence[Asked], left_open: int = 0) -> Questions:
    """These cases as questions. `left_open` counts the rows that only clashes leave open."""
    return Questions(
        done=not cases,
        questions=[
            Question(
                id=own.id_of(case),
                values=own.values(case),
                part=own.part or None,
                grades=list(own.spec.grades),
            )
            for own, case in cases
        ],
        revision=book.history.revision,
        to_review=None if cases else count_to_review(book),
        open_by_clashes=left_open,
        message=clash_message(book, left_open, done=not cases),
    )


def open_by_clashes(book: Casebook) -> int:
    return sum(own.learner.state.open_by_clashes for own in learning(book))


def to_review(book: Casebook) -> list[Entry]:
    """The answers and reasons that no others imply, likeliest slip first."""
    found = [pair for own in learning(book) for pair in own.once(_with_odds)]
    return [entry for _, entry in sorted(found, key=lambda pair: -pair[0])]


def _with_odds(book: Casebook) -> list[tuple[float, Entry]]:
    indices, odds = slips.review_odds(book.learner.state.standing)
    return [(own, book.counted[i]) for own, i in zip(odds.tolist(), indices.tolist(), strict=True)]


def count_to_review(book: Casebook) -> int:
    """The answers that a review would ask again, for their own sake or for a reason's."""
    if book.parts:
        return sum(map(count_to_review, book.parts.values()))
    standing = book.learner.state.standing
    among, _ = slips.unconfirmed(standing)
    cases, graders = standing.points.case[among].tolist(), standing.points.grader[among].tolist()
    return len(set(zip(cases, graders, strict=True)))
