"""Taking steps back, by adding entries that say so."""

from collections.abc import Sequence

from monograde.errors import ProjectError, StaleError
from monograde.project.log import descriptions
from monograde.project.log.answers import repeated
from monograde.project.log.history import History
from monograde.project.log.places import places_in, unusable_rules
from monograde.project.log.project_file import Cache
from monograde.project.shapes import Undone
from monograde.project.store import Store, transaction
from monograde.project.store.entries import STEPS, Entry


def undo(cache: Cache, draft: Entry, seen: int | None, whole_step: bool, dry_run: bool) -> Undone:
    """Log that `draft.target` is taken back, or without one the last step. Or only try it."""
    log = cache.log
    if dry_run:
        cache.refresh()
    with transaction(cache.path) if dry_run else cache.writing() as store:
        aside = {entry["entry"] for entry in descriptions.flagged(cache)}
        if draft.request_key in log.by_key:
            entry, after = repeated(log, draft), cache
        else:
            if draft.target is None and seen not in (None, log.revision):
                raise StaleError(
                    "The project has changed meanwhile, so nothing was undone.",
                    remedy="Look again.",
                )
            entry, after = _take_back(cache, store, draft, whole_step, dry_run)
    before = (after.log[number] for number in sorted(aside))
    return Undone(
        entry=None if dry_run else entry.number,
        undone=descriptions.logged(after, after.log[entry.target or 0]),
        flagged=[e for e in descriptions.flagged(after) if e["entry"] not in aside],
        restored=[
            descriptions.logged(after, e) for e in before if after.log.state(e) == "standing"
        ],
        progress=descriptions.progress(after),
    )


def _take_back(
    cache: Cache, store: Store, draft: Entry, whole_step: bool, dry_run: bool
) -> tuple[Entry, Cache]:
    """The entry that does it, and the cache that shows the outcome once the transaction ends.

    Two reasons that were given together are one step, though each can be withdrawn alone.
    """
    log, edition, places = cache.log, cache.edition, cache.log.places
    grader, whole_step = log.grader(draft.grader), whole_step or draft.target is None
    target = _last(log, grader) if draft.target is None else _numbered(log, draft.target)
    draft = draft._replace(target=target.number, grader=grader)
    if target.kind == "update":
        *_, previous, latest = (e for e in log.editions if _can_undo(log, e) or e.kind == "start")
        if target.facts.get("final"):
            raise ProjectError(
                f"Entry {target.number} cannot be undone, since what came before it was damaged.",
                remedy="Bring in the earlier table and spec with `monograde update`.",
            )
        if target != latest:
            raise ProjectError(f"Undo the later update, entry {latest.number}, before this one.")
        draft = draft._replace(table_id=previous.table_id, spec_id=previous.spec_id)
        edition = cache.edition_at(previous.number, store)
        places = places_in(log, draft, edition, lambda number: cache.edition_at(number, store))
    elif target.kind == "rule" and (freed := _freed_by(cache, target)):
        draft = draft.with_facts(restores=freed)
    drafts = [draft] + [
        draft._replace(target=entry.number, request_key=None)
        for entry in log.entries[target.number :][:1]
        if whole_step and target.kind == "reason" and _is_joint(entry) and _can_undo(log, entry)
    ]
    if dry_run:
        return draft, cache.supposing(drafts, edition, places)
    entry = cache.append(store, drafts)[0]
    if target.kind == "update":
        store.add_places(entry.number, places)
    return entry, cache


def _freed_by(cache: Cache, withdrawn: Entry) -> list[int]:
    """The rules that were set aside as contradictions, and contradict nothing without this one."""
    log = cache.log
    waiting = [
        log.as_now(log[number])
        for number, place in sorted(log.places.items())
        if place.flag == "contradiction" and number not in (withdrawn.number, *log.undone)
    ]
    if not waiting:
        return []
    rest = [e for e in log.counted if e.kind == "rule" and e.number != withdrawn.number]
    refused = unusable_rules(rest + waiting, cache.edition)
    return [entry.number for entry in waiting if entry.number not in refused]


def unskip(cache: Cache, kinds: Sequence[str], by: str | None) -> int:
    """Take back every entry of these kinds that counts, in one step. Returns how many."""
    with cache.writing() as store:
        targets = [entry.number for entry in cache.log.counted if entry.kind in kinds]
        if targets:
            draft = Entry(kind="unskip", grader=cache.log.grader(by))
            cache.append(store, [draft.with_facts(entries=targets)])
    return len(targets)


def last_step(log: History, graders: Sequence[str | None] | None) -> Entry | None:
    """The last step of one of these graders, or of anyone. An answer's reasons are part of it."""
    for entry in reversed(log.entries):
        joint = _is_joint(entry) and entry.number - 1 not in log.undone
        own = graders is None or log.as_now(entry).grader in graders
        if _can_undo(log, entry) and own and not joint:
            return entry
    return None


def _is_joint(entry: Entry) -> bool:
    """Whether it is a reason that came with the entry before it."""
    return entry.kind == "reason" and bool(entry.facts.get("joint"))


def _can_undo(log: History, entry: Entry) -> bool:
    return entry.kind in STEPS and entry.number not in log.undone


def _last(log: History, grader: str | None) -> Entry:
    if (entry := last_step(log, None if grader is None else [grader])) is None:
        whose = "" if grader is None else f" by {grader!r}"
        raise ProjectError(f"There is nothing to undo: no answer or other step{whose} stands.")
    return entry


def _numbered(log: History, number: int) -> Entry:
    if number in log.undone:
        raise StaleError(f"Entry {number} is undone already.")
    if not (1 <= number <= log.revision and _can_undo(log, log[number])):
        raise ProjectError(
            f"Entry {number} is no answer, reason, rule, skip or update, so it cannot be undone.",
            remedy="`monograde history` lists the entries.",
        )
    return log[number]
