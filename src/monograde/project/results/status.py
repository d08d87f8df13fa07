"""Where the work stands, in one result."""

from monograde.figures import counted
from monograde.learning.claims.directions import names_with
from monograde.learning.evidence import slips
from monograde.learning.evidence.trust import Trust
from monograde.models.points import REASON
from monograde.project.log import descriptions, validation
from monograde.project.log.project_file import Cache
from monograde.project.log.questions import count_to_review
from monograde.project.results import graders, shares
from monograde.project.shapes import Advice, Blanks, Logged, Status
from monograde.project.store.entries import Entry

WORST_CLASHES = 20


def status(cache: Cache) -> Status:
    learner, edition = cache.learner(), cache.edition
    standing, left_open = learner.state.standing, learner.state.open_by_clashes
    evidence, progress = learner.suspects(), descriptions.progress(cache)
    return Status(
        **progress,
        grades=list(edition.spec.grades),
        answers=len(standing.answers),
        reasons=int((standing.points.kind == REASON).sum()),
        stated_rules=stated_rules(cache),
        blank_rows=blanks(cache)["rows"],
        spot_checks={"asked": learner.spot_checks.asked, "held": learner.spot_checks.held},
        trusted=learner.trusted,
        to_restore_trust=_to_restore(standing.trust),
        advice=advice(cache),
        validation=validation.figure(cache),
        shares=shares.shares(cache),
        graders=graders.graders(cache),
        open_by_clashes=left_open,
        clash_message=descriptions.clash_message(cache, left_open, done=not progress["estimated"]),
        worst_clashes=descriptions.clashes(cache, slips.worst_clashes(standing, WORST_CLASHES)),
        reconsider=descriptions.told(cache, slips.to_reconsider(standing)),
        to_review=count_to_review(cache),
        suspect_columns=names_with("reversed", evidence),
        unfounded_columns=names_with("unfounded", evidence),
        column_evidence=evidence,
        skipped=[edition.ids[row] for row in _unanswered(cache, "skip")],
        failures=[descriptions.logged(cache, e) for e in _unanswered(cache, "failure").values()],
        flagged=descriptions.flagged(cache),
    )


def advice(cache: Cache) -> Advice:
    found = cache.learner().advice()._asdict()
    return {key: round(v, 4) if isinstance(v, float) else v for key, v in found.items()}  # type: ignore[return-value]


def stated_rules(cache: Cache) -> list[Logged]:
    return [
        descriptions.logged(cache, entry) for entry in cache.log.counted if entry.kind == "rule"
    ]


def blanks(cache: Cache) -> Blanks:
    edition = cache.edition
    rows, columns = len(edition.cases.blank_rows), edition.spec.columns
    names = (
        [c.name for c in edition.plain if c.has_nulls() and not columns[c.name].blank]
        if rows
        else []
    )
    return Blanks(rows=rows, columns=names)


def _to_restore(trust: Trust) -> str | None:
    steps = []
    if trust.clashes_to_resolve:
        some = counted(trust.clashes_to_resolve, "clash is", "clashes are")
        steps.append(f"at least {some} resolved")
    if trust.checks_needed:
        some = counted(trust.checks_needed, "more spot check holds", "more spot checks hold")
        steps.append(f"{some} (they come among the next questions)")
    return f"Implication will count again once {', and '.join(steps)}." if steps else None


def _unanswered(cache: Cache, kind: str) -> dict[int, Entry]:
    """The rows whose last entry is a skip, or a failure, with that entry."""
    log = cache.log
    last = {log.row(e) or 0: e for e in log.counted if e.kind in ("skip", "failure")}
    return {row: e for row, e in last.items() if e.kind == kind and not log.answers_on(row)}
