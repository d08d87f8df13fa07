"""Taking steps back, by adding entries that say so."""

from collections.abc import Sequence

from monograde.errors import ProjectError, StaleError
from monograde.project.cache import Cache
from monograde.project.entries import STEPS, Entry
from monograde.project.history import History
from monograde.project.placing import places_in
from monograde.project.recording import repeated
from monograde.project.renames import Renames


def undo(cache: Cache, draft: Entry, seen: int | None, whole_step: bool = False) -> Entry:
    """Log that `draft.target` is taken back, or without one the last step.

    Two reasons that were given together are one step, though each can be withdrawn alone.
    """
    log = cache.log
    with cache.writing() as store:
        if draft.request_key in log.by_key:
            return repeated(log, draft)
        if draft.target is None and seen not in (None, log.revision):
            raise StaleError(
                "The project has changed meanwhile, so nothing was undone.", remedy="Look again."
            )
        grader = log.grader(draft.grader)
        target = _last(log, grader) if draft.target is None else _numbered(log, draft.target)
        whole_step = whole_step or draft.target is None
        draft = draft._replace(target=target.number, grader=grader)
        if target.kind != "update":
            twins = [
                draft._replace(target=entry.number, request_key=None)
                for entry in log.entries[target.number :][:1]
                if whole_step
                and target.kind == "reason"
                and _is_joint(entry)
                and _can_undo(log, entry)
            ]
            return cache.append(store, [draft, *twins])[0]
        *_, previous, latest = (e for e in log.editions if _can_undo(log, e) or e.kind == "start")
        if target != latest:
            raise ProjectError(f"Undo the later update, entry {latest.number}, before this one.")
        draft = draft._replace(table_id=previous.table_id, spec_id=previous.spec_id)
        editions = [*log.editions, draft._replace(number=log.revision + 1)]
        renames = {e.number: Renames.between(editions, e) for e in log.editions}
        places = places_in(cache, store, cache.edition_at(previous.number, store), renames)
        (entry,) = cache.append(store, [draft])
        store.add_places(entry.number, places)
    return entry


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
