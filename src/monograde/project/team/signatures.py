"""Whether another project's signed scorecard comes along. It never replaces one signed here."""

from dataclasses import replace

from monograde.handover.scorecard import Scorecard
from monograde.project.editions.renames import Renames
from monograde.project.log.casebook import Casebook
from monograde.project.log.signatures import card_in, renamed, signed_card, with_card
from monograde.project.results.scorecards import misfit
from monograde.project.shapes import LeftOut
from monograde.project.store.entries import Entry
from monograde.project.team.plan import Plan


def plan_card(plan: Plan, here: Casebook, there: Casebook, theirs: Entry, renames: Renames) -> None:
    """Plan its entry, or say why it is left out; unless this project has had that card."""
    card = renamed(card_in(there, theirs), renames)
    had = (card_in(here, entry) for entry in here.history.entries if entry.kind == "sign")
    if card.fingerprint in {own.fingerprint for own in had}:
        return
    cause = "another scorecard is signed here" if signed_card(here) else misfit(here, card)
    if cause:
        what = f"the signed scorecard {card.fingerprint}"
        left_out = LeftOut(kind="sign", entry=theirs.number, id=None, what=what, cause=cause)
        plan.unmatched.append(left_out)
        return
    draft = Entry(grader=here.history.grader(theirs.grader), note=theirs.note)
    card = _within(card, {*here.spec.columns, *here.spec.parts})
    plan.entries.append(with_card(draft.with_facts(given=theirs.first_made), card))


def _within(card: Scorecard, names: set[str]) -> Scorecard:
    """It tells nothing of a column that it does not use and that the project no longer has."""
    return replace(
        card,
        columns=tuple(each for each in card.columns if each.column in names),
        profile=tuple(each for each in card.profile if each.column in names),
        parts={name: _within(Scorecard.of(own), names) for name, own in card.parts.items()},
    )
