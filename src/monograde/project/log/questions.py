"""The questions that a casebook has now."""

from collections.abc import Mapping, Sequence

from monograde.learning.evidence import slips
from monograde.learning.evidence.log import Case, StatedRule
from monograde.project.log.casebook import Casebook
from monograde.project.log.descriptions import clash_message
from monograde.project.shapes import Question, Questions


def questions(book: Casebook, n: int, review: bool, *, rows_only: bool = False) -> Questions:
    """Up to `n`. Once nothing new is left, clashes that leave rows open are put again."""

    def askable(cases: list[Case]) -> list[Case]:
        return [case for case in dict.fromkeys(cases) if isinstance(case, int) or not rows_only]

    learner = book.learner
    chosen = learner.review() if review else learner.questions(n)
    cases = askable([item.row for item in chosen if not isinstance(item.row, Mapping)])
    left_open = 0 if cases else learner.state.open_by_clashes
    if left_open and not review:
        seen_again = set(learner.state.standing.seen_again.tolist())
        slipped = (slip.row for slip in learner.reconsider() if not isinstance(slip, StatedRule))
        cases = askable([case for case in slipped if book.log.number(case) not in seen_again])
    return as_questions(book, cases[:n], left_open)


def as_questions(book: Casebook, cases: Sequence[Case], left_open: int = 0) -> Questions:
    """These cases as questions. `left_open` counts the rows that only clashes leave open."""
    return Questions(
        done=not cases,
        questions=[Question(id=book.id_of(case), values=book.values(case)) for case in cases],
        revision=book.history.revision,
        to_review=None if cases else count_to_review(book),
        open_by_clashes=left_open,
        message=clash_message(book, left_open, done=not cases),
    )


def count_to_review(book: Casebook) -> int:
    """The answers that a review would ask again, for their own sake or for a reason's."""
    standing = book.learner.state.standing
    among, _ = slips.unconfirmed(standing)
    cases, graders = standing.points.case[among].tolist(), standing.points.grader[among].tolist()
    return len(set(zip(cases, graders, strict=True)))
