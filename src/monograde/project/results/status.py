"""Where the work stands, in one result."""

from collections.abc import Iterable

from monograde.figures import counted
from monograde.learning.claims.directions import names_with
from monograde.learning.evidence import slips
from monograde.learning.evidence.trust import Trust
from monograde.project.log import accuracy
from monograde.project.log.casebook import Casebook
from monograde.project.log.descriptions import (
    at_indices,
    clash,
    clash_message,
    count_answers,
    each_logged,
    progress,
)
from monograde.project.log.questions import count_to_review, open_by_clashes
from monograde.project.results.graders import graders
from monograde.project.results.whole_cases import against_parts, count_against_parts
from monograde.project.shapes import Advice, Clash, Logged, PartStatus, Share, Signed, Status

WORST_CLASHES = 20


def status(book: Casebook) -> Status:
    learner, counts = book.learner, progress(book)
    standing, left_open = learner.state.standing, open_by_clashes(book)
    answers, in_no_row = count_answers(book)
    evidence = learner.suspects()
    passed = {(own := book.of(e), own.case(e)): e for e in book.standing("skip", "failure")}
    passed_over = each_logged(
        book, (e for (b, case), e in passed.items() if not b.answers_on(case))
    )
    return Status(
        **counts,
        grades=list(book.spec.grades),
        answers=answers,
        answers_in_no_row=in_no_row,
        reasons=len(book.standing("reason")),
        stated_rules=each_logged(book, book.standing("rule")),
        blank_rows=len(book.edition.cases.blank_rows),
        spot_checks={"asked": learner.spot_checks.asked, "held": learner.spot_checks.held},
        trusted=learner.trusted,
        to_restore_trust=_to_restore(standing.trust),
        advice=advice(book),
        validation=accuracy.figure(book),
        scorecard=signature(book),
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
        suggested_formulas=learner.suggested_formulas(),
        skipped=[entry["id"] or "" for entry in passed_over if entry["kind"] == "skip"],
        failures=[entry for entry in passed_over if entry["kind"] == "failure"],
        flagged=each_logged(book, book.set_aside()),
        parts=list(map(_part_status, book.parts.values())),
        against_parts=count_against_parts(book),
        worst_against_parts=against_parts(book),
    )


def _part_status(book: Casebook) -> PartStatus:
    learner = book.learner
    cells, answered, implied, estimated, pairs = learner.progress()
    return PartStatus(
        part=book.part or None,
        inputs=list(book.spec.columns),
        grades=list(book.spec.grades),
        cells=cells,
        answered=answered,
        implied=implied,
        estimated=estimated,
        clashes=pairs,
        trusted=learner.trusted,
        to_restore_trust=_to_restore(learner.state.standing.trust),
        to_review=count_to_review(book),
        column_evidence=learner.suspects(),
    )


def signature(book: Casebook) -> Signed | None:
    if book.history.signature is None:
        return None
    from monograde.project.results.signing import standing

    return standing(book)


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


def worst_clashes(book: Casebook, limit: int) -> list[Clash]:
    found: list[tuple[int, Casebook, Iterable[int]]] = []
    for own in book.books:
        standing = own.learner.state.standing
        pairs = slips.worst_clashes(standing, limit)
        gaps = (one.low - other.high for one, other in map(standing.entries, pairs))
        found += zip(gaps, [own] * len(pairs), pairs, strict=True)
    if book.parts:
        found.sort(key=lambda each: -each[0])
    return [clash(own, pair) for _, own, pair in found[:limit]]


def to_reconsider(book: Casebook) -> list[Logged]:
    """In a hierarchy, part by part."""
    each = (at_indices(own, slips.to_reconsider(own.learner.state.standing)) for own in book.books)
    return [entry for entries in each for entry in entries]


def _to_restore(trust: Trust) -> str | None:
    steps = []
    if trust.clashes_to_resolve:
        some = counted(trust.clashes_to_resolve, "clash is", "clashes are")
        steps.append(f"at least {some} resolved")
    if trust.checks_needed:
        some = counted(trust.checks_needed, "more spot check holds", "more spot checks hold")
        steps.append(f"{some} (they come among the next questions)")
    return f"Rows will count as implied again once {', and '.join(steps)}." if steps else None
