"""Where the work stands, in one result."""

from monograde.figures import counted
from monograde.learning.claims.directions import names_with
from monograde.learning.evidence import slips
from monograde.learning.evidence.trust import Trust
from monograde.models.points import REASON
from monograde.project.log import validation
from monograde.project.log.casebook import Casebook
from monograde.project.log.descriptions import (
    answers_in_no_row,
    at_indices,
    clash_message,
    clashes,
    each_logged,
    progress,
)
from monograde.project.log.questions import count_to_review
from monograde.project.results.graders import graders
from monograde.project.shapes import Advice, Clash, Logged, Share, Status

WORST_CLASHES = 20


def status(book: Casebook) -> Status:
    learner, counts = book.learner, progress(book)
    standing, left_open = learner.state.standing, learner.state.open_by_clashes
    evidence = learner.suspects()
    passed = {book.case(entry): entry for entry in book.standing("skip", "failure")}
    passed_over = each_logged(book, (e for case, e in passed.items() if not book.answers_on(case)))
    return Status(
        **counts,
        grades=list(book.spec.grades),
        answers=len(standing.answers),
        answers_in_no_row=answers_in_no_row(book),
        reasons=int((standing.points.kind == REASON).sum()),
        stated_rules=each_logged(book, book.standing("rule")),
        blank_rows=len(book.edition.cases.blank_rows),
        spot_checks={"asked": learner.spot_checks.asked, "held": learner.spot_checks.held},
        trusted=learner.trusted,
        to_restore_trust=_to_restore(standing.trust),
        advice=advice(book),
        validation=validation.figure(book),
        shares=shares(book),
        graders=graders(book),
        open_by_clashes=left_open,
        clash_message=clash_message(book, left_open, done=not counts["estimated"]),
        worst_clashes=worst_clashes(book, WORST_CLASHES),
        reconsider=to_reconsider(book),
        to_review=count_to_review(book),
        suspect_columns=names_with("reversed", evidence),
        unfounded_columns=names_with("unfounded", evidence),
        column_evidence=evidence,
        skipped=[entry["id"] or "" for entry in passed_over if entry["kind"] == "skip"],
        failures=[entry for entry in passed_over if entry["kind"] == "failure"],
        flagged=each_logged(book, book.set_aside()),
    )


def advice(book: Casebook) -> Advice:
    found = book.learner.advice()._asdict()
    return {key: round(v, 4) if isinstance(v, float) else v for key, v in found.items()}  # type: ignore[return-value]


def shares(book: Casebook) -> dict[str, Share]:
    found = book.learner.shares()
    return {
        grade: Share(share=share, low=low, high=high, least=least, most=most)
        for grade, share, low, high, least, most in zip(
            book.spec.grades, *(part.tolist() for part in found), strict=True
        )
    }


def worst_clashes(book: Casebook, limit: int, entry: int | None = None) -> list[Clash]:
    """All, or those that take in the numbered `entry`."""
    standing = book.learner.state.standing
    if entry is None:
        return clashes(book, slips.worst_clashes(standing, limit))
    indices = [index for index, own in enumerate(book.counted) if own.number == entry]
    return clashes(book, slips.clashes_of(standing, indices, limit))


def to_reconsider(book: Casebook) -> list[Logged]:
    return at_indices(book, slips.to_reconsider(book.learner.state.standing))


def _to_restore(trust: Trust) -> str | None:
    steps = []
    if trust.clashes_to_resolve:
        some = counted(trust.clashes_to_resolve, "clash is", "clashes are")
        steps.append(f"at least {some} resolved")
    if trust.checks_needed:
        some = counted(trust.checks_needed, "more spot check holds", "more spot checks hold")
        steps.append(f"{some} (they come among the next questions)")
    return f"Implication will count again once {', and '.join(steps)}." if steps else None
