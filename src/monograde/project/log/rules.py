"""Stating a rule, or trying what it would do."""

from collections.abc import Mapping
from typing import Any

import numpy as np

from monograde.errors import ContradictionError
from monograde.learning.evidence import slips
from monograde.learning.evidence.log import StatedRule
from monograde.project.log import answers, descriptions
from monograde.project.log.project_file import Cache
from monograde.project.shapes import Stated
from monograde.project.store.entries import Entry, stamped

CONTRADICTED = 100  # answers and reasons that a result lists, the worst first


def state_rule(
    cache: Cache,
    when: Mapping[str, Any],
    ends: tuple[object, object],
    draft: Entry,
    *,
    seen: int | None,
    dry_run: bool,
) -> Stated:
    """Log the rule, unless it stands already. `ends` are its "at least" and its "at most"."""
    if dry_run:
        cache.refresh()
        return _try(cache, when, ends, draft)[1]
    with cache.writing() as store:
        answers.check_same_edition(cache.log, seen)
        if draft.request_key in cache.log.by_key:
            entry = cache.log.as_now(answers.repeated(cache.log, draft))
            return _unchanged(cache, entry)
        entry, stated = _try(cache, when, ends, draft)
        if not stated["repeated"]:
            cache.append(store, [entry])
            stated["entry"] = entry.number
            stated["progress"]["revision"] = entry.number
    return stated


def _try(
    cache: Cache, when: Mapping[str, Any], ends: tuple[object, object], draft: Entry
) -> tuple[Entry, Stated]:
    log, learner, grades = cache.log, cache.learner(), cache.edition.spec.grades
    rule = learner.draft_rule(when, *ends, by=log.grader(draft.grader), look=cache.edition.look)
    standing = {
        told[:3]: entry
        for entry, told in zip(log.counted, log.told.entries, strict=True)
        if isinstance(told, StatedRule)
    }
    if rule[:3] in standing:
        return draft, _unchanged(cache, standing[rule[:3]])
    try:
        after = learner.supposing([rule])
    except ContradictionError as error:
        assert isinstance(error.rule, StatedRule)
        earlier = descriptions.logged(cache, standing[error.rule[:3]])
        wording = f"{descriptions.rule_text(cache, earlier)} (entry {earlier['entry']})"
        raise ContradictionError(wording, earlier) from None

    bound = {"low": grades[rule.low]} if rule.low else {"high": grades[rule.high]}
    entry = draft._replace(grader=rule.by, **bound).with_when(dict(rule.when))  # type: ignore[arg-type]
    (entry,) = stamped([entry], log.revision)
    place = len(log.told)
    settled, _ = after.outcome(place, place + 1)
    against = slips.clashes_of(after.state.standing, [place], CONTRADICTED).min(axis=1)
    _, _, floor, ceiling = after.points[-1:].bounds(after.cases)
    return entry, Stated(
        entry=None,
        rule=descriptions.logged(cache, entry),
        settled=settled,
        covers=int(np.count_nonzero((floor >= 0) | (ceiling >= 0))),
        clashes=int(after.points.clash_counts[-1]),
        contradicts=descriptions.told(cache, against),
        repeated=False,
        progress=descriptions.progress(cache, after),
    )


def _unchanged(cache: Cache, entry: Entry) -> Stated:
    return Stated(
        entry=entry.number,
        rule=descriptions.logged(cache, entry),
        settled=0,
        covers=0,
        clashes=0,
        contradicts=[],
        repeated=True,
        progress=descriptions.progress(cache),
    )
