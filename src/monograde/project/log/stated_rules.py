"""Stating a rule, or trying what it would do."""

from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np

from monograde.errors import ContradictionError
from monograde.learning.evidence import slips
from monograde.learning.evidence.log import Reason, StatedRule
from monograde.project.log.casebook import Casebook, stated_rule
from monograde.project.log.descriptions import at_indices, logged, progress
from monograde.project.log.part_choice import for_rule, naming_part
from monograde.project.log.project_file import ProjectFile
from monograde.project.log.words import conditions
from monograde.project.shapes import Stated
from monograde.project.store.entries import Entry, stamped

CONTRADICTED = 100  # answers and reasons that a result lists, the worst first


def state(
    file: ProjectFile,
    when: Mapping[str, Any],
    ends: tuple[object, object],
    draft: Entry,
    dry_run: bool,
    part: str | None,
) -> Stated:
    """Log the rule, unless it stands already. `ends` are its "at least" and its "at most"."""
    with file.writing(dry_run=dry_run) as book:
        if not dry_run and (earlier := file.repeated(draft)):
            return _unchanged(book, earlier)
        book = for_rule(book, when, part)
        by, draft = book.history.grader(draft.grader), draft.in_part(book.part)
        with naming_part(book):
            rule = book.learner.draft_rule(when, *ends, by=by, look=book.edition.look)
        standing = {stated_rule(entry, book.spec)[:3]: entry for entry in book.standing("rule")}
        if rule[:3] in standing:
            return _unchanged(book, standing[rule[:3]])
        (entry,) = stamped([rule_draft(draft, rule, book.spec.grades)], book.history.revision)
        try:
            stated = tried(book, [rule], entry)
        except ContradictionError as error:
            assert isinstance(error.rule, StatedRule)
            rival = logged(book, standing[error.rule[:3]])
            wording = f"{conditions(book, rival)} (entry {rival['entry']})"
            raise ContradictionError(wording, rival) from None
        if not dry_run:
            file.append([entry])
            stated["entry"] = stated["progress"]["revision"] = entry.number
    return stated


def rule_draft(draft: Entry, rule: StatedRule, grades: tuple[str, ...]) -> Entry:
    low, high = (grades[rule.low], None) if rule.low else (None, grades[rule.high])
    return draft._replace(grader=rule.by, low=low, high=high).with_when(dict(rule.when))


def tried(book: Casebook, told: Sequence[StatedRule | Reason], entry: Entry) -> Stated:
    """What a rule, or the reasons of one answer, would do. `entry` stands for them."""
    after, index = book.learner.supposing(told), len(book.log)
    added = list(range(index, index + len(told)))
    against = slips.clashes_of(after.state.standing, added, CONTRADICTED).min(axis=1)
    _, _, floor, ceiling = after.points[-len(told) :].bounds(after.cases)
    return Stated(
        entry=None,
        rule=logged(book, entry),
        settled=after.outcome(index, index + len(told)).settled,
        covers=int(np.count_nonzero((floor >= 0) | (ceiling >= 0))),
        clashes=int(after.points.clash_counts[-len(told) :].sum()),
        contradicts=at_indices(book, against),
        repeated=False,
        progress=progress(book, after),
    )


def _unchanged(book: Casebook, entry: Entry) -> Stated:
    return Stated(
        entry=entry.number,
        rule=logged(book, entry),
        settled=0,
        covers=0,
        clashes=0,
        contradicts=[],
        repeated=True,
        progress=progress(book),
    )
