"""An audit as the page shows it: with each clash's cells as the file had them."""

from pathlib import Path

from monograde.project.editions.decisions import read_decisions
from monograde.project.editions.edition import Edition
from monograde.project.results.audit import Audit, Graded, check_each
from monograde.tables import Spec, cells_of, plain_values, row_ids
from monograde.tables.parts import label
from monograde.web.views import Json
from monograde.web.views.columns import cell_text

CLASHES_SHOWN = 4
CLASHES_OF_A_PART, CHANGES_OF_A_PART = 2, 8


def shown_audit(audit: Audit, spec: Spec) -> Json:
    """`to_dict`, with the `added` columns, and every ordered column in the first clashes."""
    ids = row_ids(audit.repaired, spec)
    plain = plain_values(audit.repaired, spec) if spec.formulas.texts else audit.repaired

    def text(name: str, case: Graded) -> str | None:
        cells = cells_of(plain if name in spec.formulas.texts else audit.repaired, name)
        return cell_text(audit.look, cells.name, cells[ids.index_of(case["id"]) or 0])

    worst = []
    for clash in audit.worst_clashes[:CLASHES_SHOWN]:
        lower = clash["lower"]
        others = {difference["column"]: clash["higher"] for difference in clash["columns"]}
        columns = [
            {
                "column": name,
                "lower": text(name, lower),
                "higher": text(name, others.get(name, lower)),
            }
            for name in spec.columns
        ]
        worst.append({**clash, "columns": columns})
    return audit.to_dict() | {"worst_clashes": worst, "added": audit.added_columns}


def shown_model(path: Path) -> Json:
    """The audit of a file that brings its own spec, table by table."""
    decisions = read_decisions(path)
    whole, audits = decisions.edition, check_each(decisions, CHANGES_OF_A_PART)
    counts = ("graded", "clashes", "min_changes")
    return {
        **{name: sum(getattr(audit, name) for audit in audits.values()) for name in counts},
        "other_trees": whole.other_trees,
        "tables": [_shown_table(whole.of_part(part), audit) for part, audit in audits.items()],
    }


def _shown_table(edition: Edition, audit: Audit) -> Json:
    def inputs(cell: Graded) -> dict[str, str]:
        return edition.table.row(edition.row(cell["id"]), named=True)

    def sides(lower: Graded, higher: Graded) -> Json:
        pairs = zip(inputs(lower).items(), inputs(higher).values(), strict=True)
        columns = [{"column": name, "lower": low, "higher": high} for (name, low), high in pairs]
        return {"lower": lower, "higher": higher, "columns": columns}

    return {
        "label": label(edition.part or ""),
        "grades": edition.spec.grades,
        "clashes": audit.clashes,
        "min_changes": audit.min_changes,
        "turned": audit.suspect_columns,
        "worst": [sides(c["lower"], c["higher"]) for c in audit.worst_clashes[:CLASHES_OF_A_PART]],
        "changes": [
            {**change, "inputs": ", ".join(map(" is ".join, inputs(change).items()))}
            for change in audit.changes
        ],
    }
