"""Each grader's answers, count, agreement and lean."""

from collections import Counter, defaultdict

import polars as pl

from monograde.learning.claims.graders import Comparison, compare_graders
from monograde.learning.claims.validation import share_interval
from monograde.learning.evidence.log import Answer, grader_key
from monograde.learning.evidence.standing import Standing
from monograde.project.habits import Estimate, Grader
from monograde.project.log.project_file import Cache

UNTOLD = 0.3  # a lean so large that, while it cannot be ruled out, nothing is said


def answers_by_grader(cache: Cache) -> pl.DataFrame:
    """For each row of the table, each grader's standing answer and its note."""
    log, said = cache.log, defaultdict(list)
    for place, entry in enumerate(log.counted):
        if entry.kind == "answer" and log.told.stands(place):
            said[entry.grader].append((log.row(entry), entry.grade, entry.note))
    columns = []
    for by in sorted(said, key=grader_key):
        rows, grades, notes = zip(*said[by], strict=True)
        for what, cells in (("grade", grades), ("note", notes)):
            column = pl.Series(f"{what}_{by}" if by else f"unnamed_{what}", dtype=pl.String)
            columns.append(column.clear(len(cache.edition.table)).scatter(rows, cells))
    return pl.DataFrame(columns)


def graders(cache: Cache) -> list[Grader]:
    """In the order of their first answers."""
    standing = cache.learner().state.standing
    counts = Counter(standing.log.graders[number] for number in standing.answers.grader.tolist())
    alone = len({entry.grader for entry in cache.log.entries if entry.kind == "answer"}) < 2
    views, overruled = ([], set()) if alone else _own_views(cache, standing)
    found = compare_graders(standing, views, overruled)
    judged = {own.by for own in found}
    found += [Comparison(by, 0, 0, 0, 0, None) for by in counts if by not in judged]
    team = [own.by for own in found if own.lean is not None]
    lost = Counter(answer.by for answer in overruled)
    return [_described(own, counts[own.by], lost[own.by], team) for own in found]


def _own_views(cache: Cache, standing: Standing) -> tuple[list[Answer], set[Answer]]:
    """What each grader made of each case before any clash was talked over, and which of those
    answers were overruled in favour of another grade.

    Neither a ruling counts, nor a revision after one or with the bounds in view. Otherwise
    resolving the clashes would leave every team in full agreement.
    """
    log, index = cache.log, cache.edition.grade_index
    views: dict[tuple[int, str | None], Answer] = {}
    ruled_on = set()
    for entry in log.entries:
        if entry.kind != "answer" or entry.number in log.undone or (row := log.row(entry)) is None:
            continue
        now = log.as_now(entry)
        key = row, now.grader
        if entry.target:
            ruled_on.add((row, log.as_now(log[entry.target]).grader))
        elif key not in views or not (now.peeked or key in ruled_on):
            views[key] = Answer(row, index(now.low), index(now.high), now.grader)

    def differs(view: Answer) -> bool:
        at = standing.own.row.searchsorted(view.row)
        return bool(view.high < standing.own.low[at] or view.low > standing.own.high[at])

    return list(views.values()), {views[k] for k in ruled_on & set(views) if differs(views[k])}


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
