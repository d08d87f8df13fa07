"""A project for a colleague, which holds nothing of this one's past."""

from pathlib import Path

from monograde.project.log.project_file import Cache
from monograde.project.store import create
from monograde.project.store.entries import Entry, stamped
from monograde.project.team.merge import merge


def share(cache: Cache, name: str, out: Path) -> None:
    """Start `out` from the present table and spec, and merge what stands here into it."""
    edition, settings = cache.edition, cache.settings
    with create(out, settings.strategy, settings.seed) as store:
        table_id = store.add_table(edition.table, edition.grid, edition.detail)
        first = Entry(kind="start", table_id=table_id, spec_id=store.add_spec(edition.spec))
        source = [settings.uid, cache.log.editions[-1].number]
        store.append(stamped([first.with_facts(shared_from=source)], 0))
    merge(Cache(out, edition), cache, name, None)
