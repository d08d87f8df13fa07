"""The questions that a project has now."""

from monograde.learning import StatedRule
from monograde.learning.evidence import slips
from monograde.project.log import descriptions
from monograde.project.log.project_file import Cache
from monograde.project.shapes import Question, Questions


def questions(cache: Cache, n: int, review: bool) -> Questions:
    """Up to `n`. Once nothing new is left, clashes that leave rows open are put again."""
    learner = cache.learner()
    chosen = learner.review() if review else learner.questions(n)
    rows = [item.row for item in chosen if isinstance(item.row, int)]
    left_open = 0 if rows else learner.state.open_by_clashes
    if left_open and not review:
        seen_again = set(learner.state.standing.seen_again.tolist())
        slipped = (slip.row for slip in learner.reconsider() if not isinstance(slip, StatedRule))
        rows = [row for row in slipped if isinstance(row, int) and row not in seen_again]
    return as_questions(cache, list(dict.fromkeys(rows))[:n], left_open)


def as_questions(cache: Cache, rows: list[int], left_open: int = 0) -> Questions:
    """These rows as questions. `left_open` counts the rows that wait for clashes to be resolved."""
    edition = cache.edition
    return Questions(
        done=not rows,
        questions=[Question(id=edition.ids[row], values=edition.values(row)) for row in rows],
        revision=cache.log.revision,
        to_review=None if rows else count_to_review(cache),
        open_by_clashes=left_open,
        message=descriptions.clash_message(cache, left_open, done=not rows),
    )


def count_to_review(cache: Cache) -> int:
    """The answers that a review would ask again, for their own sake or for a reason's."""
    standing = cache.learner().state.standing
    among, _ = slips.unconfirmed(standing)
    rows, graders = standing.points.row[among].tolist(), standing.points.grader[among].tolist()
    return len(set(zip(rows, graders, strict=True)))
