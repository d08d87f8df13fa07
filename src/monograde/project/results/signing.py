"""Signing a scorecard, and how the signed one stands with what has come since."""

import numpy as np
import polars as pl

from monograde.figures import counted
from monograde.handover.scorecard import Scorecard
from monograde.handover.scorecard.text import rule_line
from monograde.learning.claims.validation import share_interval
from monograde.project.log import accuracy
from monograde.project.log.casebook import Casebook, grade_range
from monograde.project.log.descriptions import at_indices
from monograde.project.log.project_file import ProjectFile
from monograde.project.log.signatures import card_in, signed_card, with_card
from monograde.project.results import scorecards
from monograde.project.results.scorecards import Given, is_newer, sections, yardstick
from monograde.project.shapes import CardValidation, Signed, Signing
from monograde.project.store.entries import Entry

LISTED = 20  # answers against the card


def sign(file: ProjectFile, given: Given | None, draft: Entry) -> Signing:
    """The card is made before the file is held, and again if another process wrote meanwhile."""

    def make(book: Casebook) -> Scorecard:
        if given is None and book.history.signature is None:
            return scorecards.scorecard(book)
        scorecards.require_fit(book, scorecards.scorecard(book) if given is None else given)
        if given is None:
            return scorecards.checked(book, scorecards.scorecard(book))
        return scorecards.edited(book, given)

    card, revision = make(book := file.refreshed()), book.history.revision
    with file.writing() as book:
        card = card if book.history.revision == revision else make(book)
        now = standing(book)
        same = now and now["card"] == card.fingerprint and not now["contradicted"]
        signer = book.history.grader(draft.grader)
        repeated = bool(file.repeated(draft) or (now and same and signer in (None, now["by"])))
        if not repeated:
            file.append([with_card(draft._replace(grader=signer), card)])
    return {**(standing(file.book) or {}), "repeated": repeated}  # type: ignore[typeddict-item]


def standing(book: Casebook) -> Signed | None:
    """It needs no model."""
    entry, card = book.history.signature, book.once(signed_card)
    if entry is None or card is None:
        return None
    misfit = scorecards.misfit(book, card)
    newer, against = (0, []) if misfit else _newer_answers(book, card)
    found = Signed(
        entry=entry.number,
        time=entry.first_made,
        by=entry.grader,
        note=entry.note,
        card=card.fingerprint,
        signed_as=entry.facts["card"],
        terms=card.terms,
        misfit=misfit,
        broken_rules=[] if misfit else list(scorecards.broken_rules(book, card)),
        withdrawn_rules=[] if misfit else _withdrawn(book, card),
        newer_answers=newer,
        answers_against=len(against),
        against=[at_indices(own, [index])[0] for own, index in against[-LISTED:]],
        contradicted=False,
        validation=None if misfit else _validation(book, card),
        message="",
        warnings=[],
    )
    by = f" by {entry.grader}" if entry.grader else ""
    found["message"] = f"Scorecard {found['signed_as']} was signed{by} on {found['time'][:10]}."
    if found["signed_as"] != card.fingerprint:
        found["message"] += f" Under today's names it is {card.fingerprint}."
    found["warnings"] = _warnings(found)
    found["contradicted"] = bool(found["warnings"])
    return found


def _validation(book: Casebook, card: Scorecard) -> CardValidation | None:
    """Answers count from its first signing, since it may have been fitted to the earlier ones."""
    own = (e for e in book.history.signatures if card_in(book, e).fingerprint == card.fingerprint)
    replies, drawn = accuracy.drawn_since(book, next(own).number)
    blind = [(r.first[0], r.kept[0]) for r in replies if r.kept and not r.first[0].peeked]
    known = [(pair, case) for pair in blind if (case := book.case(pair[1])) is not None]
    cases = [book.plain(case) for _, case in known]
    columns = {name: [case[name] for case in cases] for name in book.spec.columns}
    confusion = {name: dict.fromkeys(card.grades, 0) for name in card.grades}
    right = wrong = 0
    for (pair, _), grade in zip(
        known, card.positions(pl.DataFrame(columns, strict=False)), strict=True
    ):
        ranges = [grade_range(book.history.as_now(answer), book.spec) for answer in pair]
        hit, missed = set(ranges) == {(grade, grade)}, not any(a <= grade <= b for a, b in ranges)
        if (hit or missed) and not pair[1].peeked:  # Any other widens the interval.
            right, wrong = right + hit, wrong + missed
            confusion[card.grades[np.clip(grade, *ranges[1])]][card.grades[grade]] += 1
    if not (asked := right + wrong):
        return None
    low, high = share_interval(right, drawn - wrong, drawn)
    message = (
        f"Validation of the signed scorecard: it gave {right:,} of {asked:,} random rows the right "
        f"grade ({right / asked:.0%}; 95% interval {low:.0%} to {high:.0%})."
    )
    return CardValidation(
        asked=asked, right=right, low=low, high=high, confusion=confusion, message=message
    )


def _newer_answers(book: Casebook, card: Scorecard) -> tuple[int, list[tuple[Casebook, int]]]:
    """How many there are, and the places in their logs of those that the card goes against."""
    count, against = 0, []
    cards = {own: card.sections[name] for name, own in sections(book).items()} | {book: card}
    for own, section in cards.items():
        if (newer := is_newer(own)).any():
            count += int(newer.sum())
            entries = yardstick(own).answers.entry[newer & ~yardstick(own).agreed(section)]
            against += [(own, index) for index in entries.tolist()]
    return count, against


def _withdrawn(book: Casebook, card: Scorecard) -> list[str]:
    found = []
    for name, own in sections(book).items():
        section, stated = card.sections[name], {r.gist for r in yardstick(own).empty.overrides}
        gone = (rule for rule in section.overrides if rule.stated and rule.gist not in stated)
        found += [rule_line(section, rule) for rule in gone]
    return found


def _warnings(found: Signed) -> list[str]:
    lines = [f"It breaks a newer stated rule: {rule}." for rule in found["broken_rules"]]
    lines += [f"It has a rule that is no longer stated: {r}." for r in found["withdrawn_rules"]]
    if found["misfit"]:
        lines.append(f"It no longer fits the spec: {found['misfit']}.")
    if against := found["answers_against"]:
        newer = counted(found["newer_answers"], "newer answer")
        lines.append(f"It disagrees with {against:,} of {newer}.")
    return lines
