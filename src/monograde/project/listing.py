"""What a list of projects says of each. It reads neither the table nor the whole log."""

from dataclasses import dataclass
from pathlib import Path

from monograde.project.store import transaction


@dataclass(frozen=True)
class Listing:
    title: str  # the project's name
    source: str  # the name of its table's file, if that is known
    rows: int | None  # None in format 1
    answered: int  # cases
    grades: int


def outline(path: Path) -> Listing:
    with transaction(path) as store:
        edition, named = store.latest(), store.latest("name")
        assert edition and edition.table_id and edition.spec_id
        detail = store.table_detail(edition.table_id) or {}
        return Listing(
            title=named.facts["name"] if named else path.stem,
            source=detail.get("source", ""),
            rows=detail.get("rows"),
            answered=store.count_answered(),
            grades=len(store.spec(edition.spec_id).grades),
        )
