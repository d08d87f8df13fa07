"""Each grader's count, agreement and lean."""

from collections import Counter

from monograde.learning.graders import Comparison, compare_graders
from monograde.learning.log import Answer
from monograde.learning.validation import share_interval
from monograde.project.cache import Cache
from monograde.project.habits import Estimate, Grader

UNTOLD = 0.3  # a lean so large that, while it cannot be ruled out, nothing is said


def graders(cache: Cache) -> list[Grader]:
    """In the order of their first answers."""
    standing = cache.learner().state.standing
    counts = Counter(standing.log.graders[number] for number in standing.answers.grader.tolist())
    alone = len({entry.grader for entry in cache.log.entries if entry.kind == "answer"}) < 2
    if alone:
        found = [Comparison(by, 0, 0, 0, 0, None) for by in counts]
    else:
        found = compare_graders(standing, _own_views(cache))
    judged = {own.by for own in found}
    found += [Comparison(by, 0, 0, 0, 0, None) for by in counts if by not in judged]
    team = [own.by for own in found if own.lean is not None]
    return [_described(own, counts[own.by], team) for own in found]


def _own_views(cache: Cache) -> list[Answer]:
    """What each grader made of each case, before any clash was talked over.

    An overruled answer counts, and neither the ruling does, nor a revision with the bounds in view.
    Otherwise resolving the clashes would leave every team in full agreement.
    """
    log, index = cache.log, cache.edition.grade_index
    views: dict[tuple[int, str | None], Answer] = {}
    for entry in log.entries:
        if entry.kind != "answer" or entry.target or entry.number in log.undone:
            continue
        if (row := log.row(entry)) is not None:
            now = log.as_now(entry)
            if not (now.peeked and (row, now.grader) in views):
                views[row, now.grader] = Answer(row, index(now.low), index(now.high), now.grader)
    return list(views.values())


def _described(own: Comparison, answers: int, team: list[str | None]) -> Grader:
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
        message = "Too few telling answers to say whether there is a lean."
    else:
        message = f"No lean shows. If there is one, it is on at most {most:.0%} of cases."
    return Grader(
        by=own.by,
        answers=answers,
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
