"""Each grader's answers, count, agreement and lean."""

from collections import Counter, defaultdict

import polars as pl

from monograde.learning.claims.graders import Comparison, compare_graders, tally_graders
from monograde.learning.claims.validation import share_interval
from monograde.learning.evidence.log import NEVER, Answer, grader_key
from monograde.learning.evidence.medians import medians
from monograde.project.log.casebook import Casebook
from monograde.project.shapes import Estimate, Grader

OWN_COLUMNS = {"grade": pl.String, "number": pl.Float64, "note": pl.String}
UNTOLD = 0.3  # a lean so large that, while it cannot be ruled out, nothing is said


def answers_by_grader(book: Casebook) -> pl.DataFrame:
    """For each row of the table, each grader's standing answer and its note."""
    said = defaultdict(list)
    for entry in book.standing("answer"):
        if isinstance(row := book.case(entry), int):
            said[entry.grader].append((row, entry.grade, entry.given_number, entry.note))
    columns = []
    for by in sorted(said, key=grader_key):
        rows, *given = zip(*said[by], strict=True)
        for (what, dtype), cells in zip(OWN_COLUMNS.items(), given, strict=True):
            if what != "number" or book.spec.number:
                column = pl.Series(f"{what}_{by}" if by else f"unnamed_{what}", dtype=dtype)
                columns.append(column.clear(len(book.edition.table)).scatter(rows, cells))
    return pl.DataFrame(columns)


def graders(book: Casebook) -> list[Grader]:
    """In the order of their first answers."""
    alone = len({entry.grader for entry in book.history.entries if entry.kind == "answer"}) < 2
    counts, lost, tallies = Counter[str | None](), Counter[str | None](), []
    for own in book.books:
        standing = own.learner.state.standing
        counts.update(standing.log.graders[number] for number in standing.answers.grader.tolist())
        views, overruled = ([], set()) if alone else _own_views(own)
        lost.update(answer.by for answer in overruled)
        if views:
            tallies += tally_graders(standing, views, overruled)
    found = compare_graders(tallies)
    judged = {own.by for own in found}
    found += [Comparison(by, 0, 0, 0, 0, None) for by in counts if by not in judged]
    team = [own.by for own in found if own.lean is not None]
    return [_described(own, counts[own.by], lost[own.by], team) for own in found]


def _own_views(book: Casebook) -> tuple[list[Answer], set[Answer]]:
    """What each grader made of each case before any clash was talked over, and which of those
    answers were overruled in favour of another grade.

    Neither a ruling counts, nor a revision after one or with the bounds in view. Otherwise
    resolving the clashes would leave every team in full agreement.
    """
    index, answers = book.edition.grade_index, book.learner.state.standing.answers
    first, low, high = medians(answers.case, answers.low, answers.high)
    views, overruled = {}, set()  # the views by the number of their first answers
    for at, least, most in zip(answers.entry[first].tolist(), low, high, strict=True):
        case = book.case(book.counted[at])
        assert case is not None
        own = defaultdict(list)
        for entry in book.past(case):
            if not entry.target and entry.number not in book.history.undone:
                own[entry.grader].append(entry)
        for by, (earliest, *revisions) in own.items():
            ruled_at = min((e.number for e in book.rulings.get((case, by), ())), default=NEVER)
            unswayed = [e for e in revisions if not e.peeked and e.number < ruled_at]
            entry = unswayed[-1] if unswayed else earliest
            view = views[earliest.number] = Answer(case, index(entry.low), index(entry.high), by)
            if ruled_at < NEVER and (view.high < least or view.low > most):
                overruled.add(view)
    return [views[number] for number in sorted(views)], overruled


def _described(own: Comparison, answers: int, overruled: int, team: list[str | None]) -> Grader:
    agreement = direction = size = None
    if own.compared:
        interval = share_interval(own.agreed, own.agreed, own.compared)
        agreement = _estimate(own.agreed / own.compared, *interval)
    if own.lean is None:
        message = "Not compared with other graders."
    elif own.lean.shown:
        direction = "higher" if own.lean.share > 0 else "lower"
        sizes = [max(end if direction == "higher" else -end, 0) for end in own.lean[:3]]
        size = _estimate(sizes[0], *sorted(sizes[1:]))
        others = [by or "the unnamed grader" for by in team if by != own.by]
        message = (
            f"One grade {direction} than {others[0] if len(others) == 1 else 'the others'} on "
            f"about {round(size['share'] * 20) / 20:.0%} of cases "
            f"(95% interval {size['low']:.0%} to {size['high']:.0%})."
        )
    elif (most := max(-own.lean.low, own.lean.high)) >= UNTOLD:
        message = "Too few answers to say whether this grader gives lower or higher grades."
    else:
        message = f"No lean shows. If there is one, it is on at most {most:.0%} of cases."
    return Grader(
        by=own.by,
        answers=answers,
        overruled=overruled,
        compared=own.compared,
        agreed=own.agreed,
        agreement=agreement,
        shared=own.shared,
        shared_agreed=own.shared_agreed,
        lean=direction,
        lean_share=size,
        message=message,
    )


def _estimate(share: float, low: float, high: float) -> Estimate:
    return Estimate(share=round(share, 4), low=round(low, 4), high=round(high, 4))
