"""Taking steps back, by adding entries that say so."""

from monograde.errors import ProjectError, StaleError
from monograde.project.editions.edition import Edition
from monograde.project.editions.renames import standing_updates
from monograde.project.log.casebook import Casebook
from monograde.project.log.descriptions import each_logged, logged, progress
from monograde.project.log.history import History
from monograde.project.log.places import places_in, unusable_rules
from monograde.project.log.project_file import ProjectFile
from monograde.project.shapes import Undone
from monograde.project.store.entries import Entry, Place


def undo(
    file: ProjectFile, draft: Entry, seen: int | None, whole_step: bool, dry_run: bool
) -> Undone:
    """Log that `draft.target` is taken back, or without one the last step. Or only try it."""
    after = None
    with file.writing(dry_run=dry_run) as book:
        history, aside = book.history, {entry.number for entry in book.set_aside()}
        on_rows = [e for e in book.standing("answer") if history.place(e).row is not None]
        if (entry := file.repeated(draft)) is None:
            if draft.target is None and seen not in (None, history.revision):
                raise StaleError(
                    "The project has changed meanwhile, so nothing was undone.",
                    remedy="Look again.",
                )
            entry, after = _take_back(file, book, draft, whole_step, dry_run)
    after = after or file.book
    freed = (after.history[number] for number in sorted(aside))
    return Undone(
        entry=None if dry_run else entry.number,
        undone=logged(after, after.history[entry.target or 0]),
        flagged=each_logged(after, (e for e in after.set_aside() if e.number not in aside)),
        restored=each_logged(after, (e for e in freed if after.state(e) == "standing")),
        outlived=sum(after.history.place(e).values is not None for e in on_rows if entry.table_id),
        progress=progress(after),
    )


def _take_back(
    file: ProjectFile, book: Casebook, draft: Entry, whole_step: bool, dry_run: bool
) -> tuple[Entry, Casebook | None]:
    """The entry that does it; and for a dry run, the casebook as it would be.

    Two reasons that were given together are one step, though each can be withdrawn alone.
    """
    history = book.history
    grader, whole_step = history.grader(draft.grader), whole_step or draft.target is None
    target = _last(history, grader) if draft.target is None else _numbered(history, draft.target)
    draft = draft._replace(target=target.number, grader=grader)
    if target.kind == "undo":  # what is brought back is a step again, so this need not be one
        draft = draft._replace(detail=None)
    if target.table_id is not None:
        begin = _earlier_edition if target.kind == "update" else _withdrawn_edition
        draft, edition, places = begin(book, draft, target)
        brought = history[target.target or 0].brought if target.kind == "undo" else ()
        again = [history[number] for number in brought]
        if dry_run:
            return draft, file.supposing([draft, *again], edition, places)
        return file.begin(edition, [draft, *again], places), None
    if target.kind == "undo":
        _check_can_return(book, target)
    if target.kind == "rule" and (freed := _freed_by(book, target)):
        draft = draft.with_facts(restores=freed)
    drafts = [draft] + [
        draft._replace(target=entry.number, request_key=None)
        for entry in history.entries[target.number :][:1]
        if whole_step and target.kind == "reason" and entry.is_joint and history.can_undo(entry)
    ]
    if dry_run:
        return draft, file.supposing(drafts, book.edition, history.places)
    return file.append(drafts)[0], None


def _earlier_edition(
    book: Casebook, draft: Entry, update: Entry
) -> tuple[Entry, Edition, dict[int, Place]]:
    """The entry that brings back what stood before an update, that edition, and its places."""
    history = book.history
    *_, previous, latest = history[1], *standing_updates(history.editions, history.editions[-1])
    if update.facts.get("final"):
        raise ProjectError(
            f"Entry {update.number} cannot be undone, since what came before it was damaged.",
            remedy="Bring in the earlier table and spec by an update.",
        )
    if update != latest:
        raise ProjectError(f"Undo the later update (entry {latest.number}) before this one.")
    draft = draft._replace(table_id=previous.table_id, spec_id=previous.spec_id)
    edition = book.edition_at(previous.number)
    before = book.places_at(history.edition_at(update.number - 1).number)
    before |= {number: place for number, place in history.places.items() if number > update.number}
    places = places_in(history, draft, edition, book.edition_at, book.places_at, before)
    gone = update.brought
    return draft, edition, {number: at for number, at in places.items() if number not in gone}


def _withdrawn_edition(
    book: Casebook, draft: Entry, withdrawal: Entry
) -> tuple[Entry, Edition, dict[int, Place]]:
    """The same for an update that was withdrawn, and is now made again."""
    update = book.history[withdrawal.target or 0]
    draft = draft._replace(kind="update", table_id=update.table_id, detail=update.detail)
    edition = book.edition_at(update.number)
    return draft, edition, places_in(book.history, draft, edition, book.edition_at, book.places_at)


def _check_can_return(book: Casebook, withdrawal: Entry) -> None:
    """A withdrawn rule must not contradict one that was stated while it was away."""
    rule = book.history.as_now(book.history[withdrawal.target or 0])
    if rule.kind != "rule" or book.history.place(rule).flag:
        return
    freed = withdrawal.facts.get("restores", ())
    others = [entry for entry in book.standing("rule") if entry.number not in freed]
    if unusable_rules([*others, rule], book.edition):
        raise ProjectError(
            "That rule cannot come back, since it contradicts a rule that was stated after it.",
            remedy="Withdraw the newer rule first.",
        )


def _freed_by(book: Casebook, withdrawn: Entry) -> list[int]:
    """The rules that were set aside as contradictions, and contradict nothing without this one."""
    waiting = [e for e in book.set_aside() if book.history.place(e).flag == "contradiction"]
    if not (waiting := [entry for entry in waiting if entry.number != withdrawn.number]):
        return []
    rest = [entry for entry in book.standing("rule") if entry.number != withdrawn.number]
    refused = unusable_rules(rest + waiting, book.edition)
    return [entry.number for entry in waiting if entry.number not in refused]


def unskip(file: ProjectFile, by: str | None, *kinds: str) -> int:
    """Take back every entry of these kinds that counts, in one step. Returns how many."""
    with file.writing() as book:
        if targets := [entry.number for entry in book.standing(*kinds)]:
            draft = Entry(kind="unskip", grader=book.history.grader(by))
            file.append([draft.with_facts(entries=targets)])
    return len(targets)


def _last(history: History, grader: str | None) -> Entry:
    if (entry := history.last_step(grader, of_anyone=grader is None)) is None:
        whose = "" if grader is None else f" by {grader!r}"
        raise ProjectError(f"There is nothing to undo: no answer or other step{whose} stands.")
    return entry


def _numbered(history: History, number: int) -> Entry:
    if number in history.undone:
        raise StaleError(f"That step (entry {number}) is undone already.")
    if not (1 <= number <= history.revision and history.can_undo(history[number])):
        raise ProjectError(
            f"Entry {number} is no answer, reason, rule, skip, update or signing, so it "
            "cannot be undone.",
            remedy="`monograde history` lists the entries.",
            setting="entry",
        )
    return history[number]
