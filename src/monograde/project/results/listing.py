"""What a list of projects says of each. It reads neither the table nor the whole log."""

from pathlib import Path
from typing import Any

from monograde.project.store import transaction


def outline(path: Path) -> dict[str, Any]:
    with transaction(path) as store:
        edition, named = store.latest(), store.latest("name")
        assert edition and edition.table_id and edition.spec_id
        detail = store.table_detail(edition.table_id) or {}
        return {
            "title": named.facts["name"] if named else path.stem,
            "source": detail.get("source", ""),  # the name of its table's file, if that is known
            "rows": detail.get("rows"),  # None in format 1
            "answered": store.count_answered(edition.number),
            "grades": len(store.spec(edition.spec_id).grades),
        }
